package games

import (
	"fmt"
	"math"
	"slices"
)

// The side of a go board, and the points that White is given.
const (
	GoSize = 9
	Komi   = 5.5
)

const (
	goPoints = GoSize * GoSize
	goPlyCap = 120
)

// Go is a position of 9×9 go. Suicide is illegal, as is a stone that brings back any earlier board,
// whoever was to move then. Two passes in a row or 120 moves, passes included, end the game,
// which is scored by area with no stone taken for dead. The zero value is the empty board.
type Go struct {
	stones  [2]points // by seat
	plies   int
	passes  int                 // in a row
	earlier [goPlyCap][2]points // the board before each ply
}

// Turn implements Game.
func (g *Go) Turn() int { return g.plies % 2 }

func (g *Go) over() bool { return g.passes == 2 || g.plies == goPlyCap }

func (g *Go) vacant() points { return allPoints.without(g.stones[0].or(g.stones[1])) }

// after gives the board that a stone of the seat to move would leave, if it is legal.
func (g *Go) after(at int) (stones [2]points, legal bool) {
	seat, stone, vacant := g.Turn(), point(at), g.vacant()
	if vacant.and(stone).none() {
		return stones, false
	}
	own, other, around := g.stones[seat].or(stone), g.stones[1-seat], stone.neighbours()
	vacant = vacant.without(stone)
	if !around.and(other).none() {
		breathing := vacant.reach(other)
		vacant, other = vacant.or(other.without(breathing)), breathing
	}
	if around.and(vacant).none() && !vacant.reach(own).has(at) {
		return stones, false
	}
	stones[seat], stones[1-seat] = own, other
	return stones, !slices.Contains(g.earlier[:g.plies], stones)
}

// place plays a stone, if it is legal, in a game that is not over.
func (g *Go) place(at int) (legal bool) {
	stones, legal := g.after(at)
	if legal {
		g.advance(stones, 0)
	}
	return legal
}

func (g *Go) pass() { g.advance(g.stones, g.passes+1) }

func (g *Go) advance(stones [2]points, passes int) {
	g.earlier[g.plies] = g.stones
	g.stones, g.passes, g.plies = stones, passes, g.plies+1
}

// Legal implements Game. The pass comes last.
func (g *Go) Legal() []Move {
	if g.over() {
		return nil
	}
	moves := make([]Move, 0, g.vacant().count()+1)
	for at := range goPoints {
		if _, legal := g.after(at); legal {
			moves = append(moves, Move{At: new(at)})
		}
	}
	return append(moves, Move{Pass: true})
}

// Play implements Game.
func (g *Go) Play(m Move) error {
	switch at, ok := m.cell(goPoints); {
	case g.over():
		return ErrIllegalMove
	case m.isPass():
		g.pass()
	case !ok || !g.place(at):
		return ErrIllegalMove
	}
	return nil
}

// View implements Game.
func (g *Go) View(int) View {
	return View{Board: boardOf(goPoints, func(seat, at int) bool { return g.stones[seat].has(at) })}
}

// lead is Black's area less White's and the komi. Vacant points that both colours reach cancel out.
func (g *Go) lead() float64 {
	area := func(stones points) int { return stones.count() + stones.reach(g.vacant()).count() }
	return float64(area(g.stones[0])-area(g.stones[1])) - Komi
}

// Outcome implements Game.
func (g *Go) Outcome() (Outcome, bool) {
	if !g.over() {
		return Outcome{}, false
	}
	outcome, lead := Outcome{Reason: "move limit"}, g.lead()
	if g.passes == 2 {
		outcome.Reason = "two passes"
	}
	if lead < 0 {
		outcome.Winner = 1
	}
	outcome.Score = fmt.Sprintf("%c+%.1f", "BW"[outcome.Winner], math.Abs(lead))
	return outcome, true
}
