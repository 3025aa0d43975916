package games

import (
	"fmt"
	"math/bits"
)

// ReversiSize is the side of a reversi board.
const ReversiSize = 8

const (
	reversiCells = ReversiSize * ReversiSize
	// A disc on the left or right edge cannot be flanked sideways, and leaving those out stops a line from wrapping.
	reversiInnerColumns = 0x7e7e7e7e7e7e7e7e
)

// reversiLines gives, for each direction, the distance in bits between neighbours and the cells that can be flanked.
var reversiLines = [...]struct {
	step      uint
	flankable uint64
}{{1, reversiInnerColumns}, {7, reversiInnerColumns}, {9, reversiInnerColumns}, {8, ^uint64(0)}}

// Reversi is a reversi position. A seat with no move must pass, and the game ends as soon as neither has one.
type Reversi struct {
	discs [2]uint64 // by seat; bit n is cell n
	turn  int
}

// NewReversi gives the usual opening, with White on the diagonal from the top left.
func NewReversi() *Reversi { return &Reversi{discs: [2]uint64{1<<28 | 1<<35, 1<<27 | 1<<36}} }

// runs follows the unbroken rows of discs that lead away from the given cells, to higher bits and to lower.
func runs(from, discs uint64, step uint) (up, down uint64) {
	up, down = from<<step&discs, from>>step&discs
	for range ReversiSize - 3 {
		up |= up << step & discs
		down |= down >> step & discs
	}
	return up, down
}

// openings are the cells where a seat could place a disc.
func (r *Reversi) openings(seat int) (cells uint64) {
	for _, line := range reversiLines {
		up, down := runs(r.discs[seat], r.discs[1-seat]&line.flankable, line.step)
		cells |= up<<line.step | down>>line.step
	}
	return cells &^ (r.discs[0] | r.discs[1])
}

// place takes one of the openings of the seat to move.
func (r *Reversi) place(at int) {
	own, other, disc := r.discs[r.turn], r.discs[1-r.turn], uint64(1)<<at
	var flipped uint64
	for _, line := range reversiLines {
		up, down := runs(disc, other&line.flankable, line.step)
		if up<<line.step&own != 0 {
			flipped |= up
		}
		if down>>line.step&own != 0 {
			flipped |= down
		}
	}
	r.discs[r.turn], r.discs[1-r.turn] = own|flipped|disc, other&^flipped
	r.pass()
}

func (r *Reversi) pass() { r.turn = 1 - r.turn }

func (r *Reversi) mustPass() bool { return r.openings(r.turn) == 0 && r.openings(1-r.turn) != 0 }

// Turn implements Game.
func (r *Reversi) Turn() int { return r.turn }

// Legal implements Game.
func (r *Reversi) Legal() (moves []Move) {
	if r.mustPass() {
		return []Move{{Pass: true}}
	}
	for cells := r.openings(r.turn); cells != 0; cells &= cells - 1 {
		moves = append(moves, Move{At: new(bits.TrailingZeros64(cells))})
	}
	return moves
}

// Play implements Game.
func (r *Reversi) Play(m Move) error {
	switch at, ok := m.cell(reversiCells); {
	case ok && r.openings(r.turn)>>at&1 != 0:
		r.place(at)
	case m.isPass() && r.mustPass():
		r.pass()
	default:
		return ErrIllegalMove
	}
	return nil
}

// View implements Game.
func (r *Reversi) View(int) View {
	return View{Board: boardOf(reversiCells, func(seat, cell int) bool { return r.discs[seat]>>cell&1 != 0 })}
}

// Outcome implements Game. Empty cells count for nobody.
func (r *Reversi) Outcome() (Outcome, bool) {
	if r.openings(0)|r.openings(1) != 0 {
		return Outcome{}, false
	}
	black, white := bits.OnesCount64(r.discs[0]), bits.OnesCount64(r.discs[1])
	return Outcome{Winner: winnerBy(black - white), Reason: "no moves left", Score: fmt.Sprintf("%d-%d", black, white)}, true
}
