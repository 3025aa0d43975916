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

// improve passes partners round among a few pairs for as long as that lowers their cost.
// The smaller the graph, the more pairs it can afford to move at once.
func (m matching) improve(allowed graph, cost func(a, b int) int64) {
	// swap finds a, whose pair is being split, a new partner, and leaves the two displaced together.
	// That last pair is a candidate to split in turn. Every chain that saves has a start from which
	// it is in credit at each step, so a chain that falls into debt is dropped.
	var swap func(a int, credit int64, swaps int) bool
	swap = func(a int, credit int64, swaps int) bool {
		b := m[a]
		for c, d := range m {
			if c == a || c == b || d == unmatched {
				continue
			}
			left := credit - cost(a, c)
			if left <= 0 || !allowed(a, c) {
				continue
			}
			left += cost(c, d)
			m.join(a, c)
			m.join(b, d)
			if (left > cost(b, d) && allowed(b, d)) || (swaps > 1 && swap(d, left, swaps-1)) {
				return true
			}
			m.join(a, b)
			m.join(c, d)
		}
		return false
	}
	for swaps, improved := affordableSwaps(len(m)), true; improved; {
		improved = false
		for a := range m {
			if m[a] != unmatched && swap(a, cost(a, m[a]), swaps) {
				improved = true
			}
		}
	}
}

func affordableSwaps(vertices int) int {
	switch {
	case vertices <= 20:
		return 4
	case vertices <= 40:
		return 3
	case vertices <= 100:
		return 2
	}
	return 1
}

// indexes returns 0 to n-1.
func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
