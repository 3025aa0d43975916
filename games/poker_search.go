package games

import (
	"cmp"
	"slices"
	"time"
)

const (
	pokerDealPrice = 500 * time.Nanosecond
	pokerDrawPrice = 50 * time.Nanosecond
	// pokerRounds halvings leave one of the 32 draws.
	pokerRounds     = HandSize
	pokerLeastDeals = 8 // a round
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
	// Each round drops the worse half, so that most deals go to telling the close ones apart.
	for until := m.Work / pokerRounds; len(draws) > 1; until += m.Work / pokerRounds {
		for deals := 0; deals < pokerLeastDeals || !m.stopped && m.spent < until; deals++ {
			m.spend(pokerDealPrice + pokerDrawPrice*time.Duration(len(draws)))
			fresh, rival := dealUnseen(unseen, m)
			for _, i := range draws {
				hand := Hand(own)
				for _, place := range offered[i].Discard {
					hand[place] = fresh[place]
				}
				lead[i] += cmp.Compare(hand.Rank(), rival)
			}
		}
		slices.SortStableFunc(draws, func(a, b int) int { return cmp.Compare(lead[b], lead[a]) })
		draws = draws[:(len(draws)+1)/2]
	}
	return draws[0], true
}

// dealUnseen gives cards to draw, and the hand that a rival ends with.
func dealUnseen(unseen []int, m *meter) (fresh Hand, rival HandRank) {
	for i := range 3 * HandSize {
		j := i + m.random.IntN(len(unseen)-i)
		unseen[i], unseen[j] = unseen[j], unseen[i]
	}
	return Hand(unseen), plainDraw(Hand(unseen[HandSize:]), Hand(unseen[2*HandSize:])).Rank()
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
