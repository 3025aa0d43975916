package games

import "math/bits"

// Hand is five different cards, each 0 to 51: its suit is card/13 in ♣♦♥♠, and its rank card%13+2, with the ace 14.
type Hand [HandSize]int

// HandCategory is a kind of poker hand. A greater one wins.
type HandCategory int

// The categories.
const (
	HighCard HandCategory = iota
	OnePair
	TwoPair
	ThreeOfAKind
	Straight
	Flush
	FullHouse
	FourOfAKind
	StraightFlush
)

func (c HandCategory) String() string {
	return [...]string{
		"high card", "a pair", "two pair", "three of a kind", "a straight", "a flush", "a full house", "four of a kind", "a straight flush",
	}[c]
}

// HandRank orders hands: the greater wins, and equal ones tie. Suits never break a tie.
type HandRank uint32

const (
	cardRanks = 13
	wheel     = 1<<12 | 0b1111 // A-2-3-4-5, the lowest straight
)

// Category is the kind of hand that has this rank.
func (r HandRank) Category() HandCategory { return HandCategory(r >> (2 * cardRanks)) }

// rankOf packs two sets of ranks, a bit for each, under a category. Sets of one size compare as their highest cards do.
func rankOf(category HandCategory, deciding, kickers uint32) HandRank {
	return HandRank(uint32(category)<<(2*cardRanks) | deciding<<cardRanks | kickers)
}

// Rank values the hand.
func (h Hand) Rank() HandRank {
	var held, pairs, threes, fours, suits uint32 // each rank that is held at least so many times
	for _, card := range h {
		rank := uint32(1) << (card % cardRanks)
		fours |= threes & rank
		threes |= pairs & rank
		pairs |= held & rank
		held |= rank
		suits |= 1 << (card / cardRanks)
	}
	straight, flush := held>>bits.TrailingZeros32(held) == 0b11111, bits.OnesCount32(suits) == 1
	if held == wheel {
		straight, held = true, 0b1111
	}
	switch {
	case straight && flush:
		return rankOf(StraightFlush, held, 0)
	case fours != 0:
		return rankOf(FourOfAKind, fours, held&^fours)
	case threes != 0 && pairs != threes:
		return rankOf(FullHouse, threes, pairs&^threes)
	case flush:
		return rankOf(Flush, held, 0)
	case straight:
		return rankOf(Straight, held, 0)
	case threes != 0:
		return rankOf(ThreeOfAKind, threes, held&^threes)
	case bits.OnesCount32(pairs) == 2:
		return rankOf(TwoPair, pairs, held&^pairs)
	case pairs != 0:
		return rankOf(OnePair, pairs, held&^pairs)
	}
	return rankOf(HighCard, held, 0)
}
