package games

import (
	"slices"
	"time"
)

const (
	goPlyPrice = 650 * time.Nanosecond
	goPass     = goPoints // its code; any other move's is its point
	// A move gets replies in the tree after so many playouts.
	goExpandAfter = 6
	// At about so many playouts, a move's own results count as much as its results later in other lines.
	goTrustAfter = 300
	// The playouts that the judgement of a move at sight is worth.
	goPriorWeight = 12
	// The least playouts, whatever the budget.
	goLeastPlayouts = 4
)

// goTree is a move in a Monte Carlo tree search with rapid action value estimation.
// Its results are from the side of the seat that makes it.
type goTree struct {
	code           int
	direct, anyhow tally // of the playouts that made the move here, and here or later
	replies        []goTree
}

type tally struct{ playouts, won float64 }

func (t *tally) add(result float64) { t.playouts, t.won = t.playouts+1, t.won+result }

func (t *goTree) value() float64 {
	borrowed := t.anyhow.playouts / (t.anyhow.playouts + t.direct.playouts*(1+t.anyhow.playouts/goTrustAfter))
	return borrowed*t.anyhow.won/t.anyhow.playouts + (1-borrowed)*t.direct.won/max(t.direct.playouts, 1)
}

func (t *goTree) favourite() *goTree {
	var best *goTree
	top := -1.0
	for i := range t.replies {
		if value := t.replies[i].value(); value > top {
			best, top = &t.replies[i], value
		}
	}
	return best
}

func goCode(m Move) (int, bool) {
	if m.isPass() {
		return goPass, true
	}
	return m.cell(goPoints)
}

func searchGo(g *Go, offered []Move, m *meter) (index int, ok bool) {
	if g.over() {
		return 0, false
	}
	indexes := map[int]int{}
	for i, move := range offered {
		if code, ok := goCode(move); ok {
			indexes[code] = i
		}
	}
	pass, mayPass := indexes[goPass]
	if mayPass && g.passes == 1 && (g.lead() > 0) == (g.Turn() == 0) {
		return pass, true // which ends the game, won
	}
	var root goTree
	root.expand(g, m)
	root.replies = slices.DeleteFunc(root.replies, func(t goTree) bool { _, open := indexes[t.code]; return !open })
	if len(root.replies) == 0 {
		return pass, mayPass
	}
	for len(root.replies) > 1 && (!m.exhausted() || root.direct.playouts < goLeastPlayouts) {
		line := goLine{Go: *g, meter: m, last: goPass}
		root.explore(&line)
	}
	best := root.favourite()
	for i := range root.replies {
		if reply := &root.replies[i]; reply.direct.playouts > best.direct.playouts {
			best = reply
		}
	}
	return indexes[best.code], true
}

// expand lists the replies. None fills an eye, and passing is one only when few others are left.
func (t *goTree) expand(g *Go, m *meter) {
	m.spend(goPoints * goPlyPrice / 2)
	add := func(code int, prior float64) {
		t.replies = append(t.replies, goTree{code: code, anyhow: tally{goPriorWeight, goPriorWeight * prior}})
	}
	for _, at := range m.random.Perm(goPoints) {
		if stones, legal := g.after(at); legal && !g.isEye(at) {
			add(at, g.prior(at, stones))
		}
	}
	if len(t.replies) < 6 {
		add(goPass, 0.3)
	}
}

// explore plays one game out from the position after t, and returns its result for seat 0.
func (t *goTree) explore(line *goLine) (result float64) {
	seat := line.Turn()
	if t.replies == nil && t.direct.playouts >= goExpandAfter && !line.over() {
		t.expand(&line.Go, line.meter)
	}
	if t.replies == nil {
		result = line.playOut()
	} else {
		reply := t.favourite()
		line.play(reply.code)
		result = reply.explore(line)
		line.first[reply.code] = uint8(seat + 1)
		for i := range t.replies {
			if other := &t.replies[i]; int(line.first[other.code]) == seat+1 {
				other.anyhow.add(resultFor(seat, result))
			}
		}
	}
	t.direct.add(resultFor(1-seat, result))
	return result
}

func resultFor(seat int, result float64) float64 {
	if seat == 0 {
		return result
	}
	return 1 - result
}
