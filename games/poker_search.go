package games

import (
	"cmp"
	"slices"
	"time"
)

const (
	pokerPrice      = 1200 * time.Nanosecond // for one deal, tried with every discard
	pokerLeastDeals = 20
)

// BestDiscard picks the offered draw that wins most often over seeded deals of the unseen cards.
// It reports false if own is not a hand, or if no offer is a draw.
func BestDiscard(own []int, offered []Move, budget Budget) (index int, ok bool) {
	var unseen, draws []int
	for card := range DeckSize {
		if !slices.Contains(own, card) {
			unseen = append(unseen, card)
		}
	}
	legal := new(Poker).Legal()
	for i, move := range offered {
		if slices.ContainsFunc(legal, move.Equal) {
			draws = append(draws, i)
		}
	}
	if len(own) != HandSize || len(unseen) != DeckSize-HandSize || len(draws) == 0 {
		return 0, false
	}
	m, lead := newMeter(budget), make([]int, len(offered))
	for deals := 0; deals < pokerLeastDeals || !m.exhausted(); deals++ {
		m.spend(pokerPrice)
		for i := range 3 * HandSize {
			j := i + m.random.IntN(len(unseen)-i)
			unseen[i], unseen[j] = unseen[j], unseen[i]
		}
		rival := plainDraw(Hand(unseen[HandSize:]), Hand(unseen[2*HandSize:])).Rank()
		for _, i := range draws {
			hand := Hand(own)
			for _, place := range offered[i].Discard {
				hand[place] = unseen[place]
			}
			lead[i] += cmp.Compare(hand.Rank(), rival)
		}
	}
	return slices.MaxFunc(draws, func(a, b int) int { return cmp.Compare(lead[a], lead[b]) }), true
}

// plainDraw is how the rival is taken to play: it keeps a made hand, its pairs, or else its kings and aces.
func plainDraw(hand, fresh Hand) Hand {
	category := hand.Rank().Category()
	if category >= Straight {
		return hand
	}
	var held [cardRanks]int
	for _, card := range hand {
		held[card%cardRanks]++
	}
	for i, card := range hand {
		if rank := card % cardRanks; held[rank] == 1 && (category != HighCard || rank < cardRanks-2) {
			hand[i] = fresh[i]
		}
	}
	return hand
}
