package games

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// The sizes of a deck and of a hand.
const (
	DeckSize = 52
	HandSize = 5
)

// FaceDown stands for a card that may not be seen.
const FaceDown = -1

// Poker is a hand of five-card draw with no betting: each seat draws once, then both show.
// It knows every card, so whatever decides for a seat must be given that seat's View instead.
type Poker struct {
	hands [2]Hand
	stock [2 * HandSize]int // as much of the deck as can be drawn
	drawn int
	plies int
}

// NewPoker deals five cards to seat 0, then five to seat 1.
//
// A match is stored as its deal and its moves, so the shuffle and the order of dealing must never change.
// That is why it is not rand.Shuffle: only ChaCha8's own output is fixed by a specification.
func NewPoker(deal Deal) *Poker {
	var deck [DeckSize]int
	for card := range deck {
		deck[card] = card
	}
	random := rand.NewChaCha8(deal)
	for last := DeckSize - 1; last > 0; last-- {
		other := random.Uint64() % uint64(last+1) // biased by less than 2^-58
		deck[last], deck[other] = deck[other], deck[last]
	}
	return &Poker{hands: [2]Hand{Hand(deck[:]), Hand(deck[HandSize:])}, stock: [2 * HandSize]int(deck[2*HandSize:])}
}

// Turn implements Game.
func (p *Poker) Turn() int { return p.plies % 2 }

func (p *Poker) over() bool { return p.plies == 2 }

// Legal implements Game. Bit i of a move's index in the list says whether it discards card i.
func (p *Poker) Legal() []Move {
	if p.over() {
		return nil
	}
	moves := make([]Move, 1<<HandSize)
	for chosen := range moves {
		discard := []int{}
		for i := range HandSize {
			if chosen>>i&1 != 0 {
				discard = append(discard, i)
			}
		}
		moves[chosen].Discard = discard
	}
	return moves
}

// Play implements Game. Each new card takes the place of the one discarded.
func (p *Poker) Play(m Move) error {
	if !slices.ContainsFunc(p.Legal(), m.Equal) {
		return ErrIllegalMove
	}
	for _, i := range m.Discard {
		p.hands[p.Turn()][i] = p.stock[p.drawn]
		p.drawn++
	}
	p.plies++
	return nil
}

// View implements Game.
func (p *Poker) View(seat int) (view View) {
	for owner, hand := range p.hands {
		if owner == seat {
			view.OwnHand = slices.Clone(hand[:])
		}
		if !p.over() {
			hand = Hand{FaceDown, FaceDown, FaceDown, FaceDown, FaceDown}
		}
		view.Hands = append(view.Hands, hand[:])
	}
	return view
}

// Outcome implements Game.
func (p *Poker) Outcome() (Outcome, bool) {
	if !p.over() {
		return Outcome{}, false
	}
	first, second := p.hands[0].Rank(), p.hands[1].Rank()
	return Outcome{
		Winner: winnerBy(cmp.Compare(first, second)), Reason: "showdown",
		Score: first.Category().String() + " v. " + second.Category().String(),
	}, true
}
