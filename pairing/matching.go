package pairing

import "slices"

const unmatched = -1

// matching holds each vertex's partner, or unmatched.
type matching []int

// graph reports whether two different vertices may be partners.
type graph func(a, b int) bool

func newMatching(vertices int) matching { return slices.Repeat(matching{unmatched}, vertices) }

func (m matching) join(a, b int) { m[a], m[b] = b, a }

func (m matching) perfect() bool { return !slices.Contains(m, unmatched) }

// maximise matches as many vertices as the graph allows, by Edmonds' blossom algorithm.
// It moves only the pairs that lie on a path between two unmatched vertices.
func (m matching) maximise(allowed graph) {
	for root := range m {
		if m[root] == unmatched {
			newAlternatingTree(m, root).augment(allowed)
		}
	}
}

// alternatingTree is a search from an unmatched root, along edges in turn outside and inside the matching.
type alternatingTree struct {
	mate    matching
	from    []int  // the vertex that leads back towards the root by an edge outside the matching
	base    []int  // the base of the odd cycle (blossom) that a vertex has been shrunk into, or itself
	outer   []bool // at an even distance from the root
	pending []int  // outer vertices whose edges are yet to be tried
}

func newAlternatingTree(m matching, root int) *alternatingTree {
	t := &alternatingTree{mate: m, from: newMatching(len(m)), base: indexes(len(m)), outer: make([]bool, len(m))}
	t.reach(root)
	return t
}

func (t *alternatingTree) reach(v int) {
	if !t.outer[v] {
		t.outer[v] = true
		t.pending = append(t.pending, v)
	}
}

// augment grows the tree until it finds another unmatched vertex, and then flips the path to it.
func (t *alternatingTree) augment(allowed graph) {
	for next := 0; next < len(t.pending); next++ {
		v := t.pending[next]
		for w := range t.mate {
			switch {
			case t.base[v] == t.base[w] || t.mate[v] == w || !allowed(v, w):
			case t.outer[w]:
				t.shrink(v, w)
			case t.from[w] != unmatched:
			case t.mate[w] == unmatched:
				t.from[w] = v
				t.flip(w)
				return
			default:
				t.from[w] = v
				t.reach(t.mate[w])
			}
		}
	}
}

func (t *alternatingTree) flip(end int) {
	for end != unmatched {
		v := t.from[end]
		displaced := t.mate[v]
		t.mate.join(v, end)
		end = displaced
	}
}

// shrink treats the odd cycle that the edge from v to w closes as one outer vertex.
func (t *alternatingTree) shrink(v, w int) {
	base := t.commonBase(v, w)
	inCycle := make([]bool, len(t.mate))
	for _, side := range [][2]int{{v, w}, {w, v}} {
		for at, across := side[0], side[1]; t.base[at] != base; at = t.from[across] {
			t.from[at], across = across, t.mate[at]
			inCycle[t.base[at]], inCycle[t.base[across]] = true, true
		}
	}
	for u := range t.base {
		if inCycle[t.base[u]] {
			t.base[u] = base
			t.reach(u)
		}
	}
}

// commonBase is where the ways from v and w to the root meet.
func (t *alternatingTree) commonBase(v, w int) int {
	up := func(base int) int { return t.base[t.from[t.mate[base]]] }
	aboveV := make([]bool, len(t.mate))
	for v = t.base[v]; t.mate[v] != unmatched; v = up(v) {
		aboveV[v] = true
	}
	aboveV[v] = true
	for w = t.base[w]; !aboveV[w]; {
		w = up(w)
	}
	return w
}

// improve lets two pairs swap partners for as long as that lowers their cost.
func (m matching) improve(allowed graph, cost func(a, b int) int64) {
	for improved := true; improved; {
		improved = false
		for a := range m {
			for c := a + 1; c < len(m) && m[a] != unmatched; c++ {
				b, d := m[a], m[c]
				if c == b || d == unmatched || !allowed(a, c) {
					continue
				}
				if gain := cost(a, b) + cost(c, d) - cost(a, c); gain > 0 && allowed(b, d) && gain > cost(b, d) {
					m.join(a, c)
					m.join(b, d)
					improved = true
				}
			}
		}
	}
}

// indexes returns 0 to n-1.
func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
