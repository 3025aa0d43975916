package board

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

var (
	suits     = [...]string{"clubs", "diamonds", "hearts", "spades"}
	cardRanks = strings.Fields("2 3 4 5 6 7 8 9 10 J Q K A")
)

func faceOf(card int) (rank, suit string) {
	return cardRanks[card%len(cardRanks)], suits[card/len(cardRanks)]
}

func nameCard(card int) string {
	if card == games.FaceDown {
		return "face down"
	}
	rank, suit := faceOf(card)
	return rank + " of " + suit
}

// hand is what the viewer sees of a seat's cards.
func (v View) hand(seat int) []int {
	if seat == v.near() && v.OwnHand != nil {
		return v.OwnHand
	}
	return v.Hands[seat]
}

// drawOf gives the places of the cards that a seat changed. It is nil until that seat is known to have drawn.
func drawOf(m resource.Match, seat int) []int {
	for _, move := range m.Moves {
		var name string
		if json.Unmarshal(move["player"], &name) == nil && slices.Index(m.Seats, name) == seat {
			return read(move).Discard
		}
	}
	return nil
}

// NameDiscard spells the move that changes the cards in some places, counted from 1.
func NameDiscard(places []string) string {
	if len(places) == 0 {
		return "keep all"
	}
	return "discard " + strings.Join(places, " ")
}

func nameDraw(move games.Move) string {
	if move.Discard == nil {
		return ""
	}
	var places []string
	for _, i := range move.Discard {
		places = append(places, fmt.Sprint(i+1))
	}
	return NameDiscard(places)
}

// sayHand says what a seat drew, and what it holds if the viewer can see that.
func (v View) sayHand(seat int) string {
	var words []string
	if hand := v.hand(seat); len(hand) == games.HandSize && !slices.Contains(hand, games.FaceDown) {
		words = append(words, games.Hand(hand).Rank().Category().String())
	}
	if drawn := drawOf(v.Match, seat); len(drawn) > 0 {
		words = append(words, fmt.Sprint("drew ", len(drawn)))
	} else if drawn != nil {
		words = append(words, "kept all")
	}
	return strings.Join(words, " · ")
}

// describePoker gives the table in words, for someone who cannot see it.
func describePoker(v View) string {
	words := []string{"Poker table"}
	for seat := range v.Hands {
		var cards []string
		for _, card := range v.hand(seat) {
			cards = append(cards, nameCard(card))
		}
		words = append(words, fmt.Sprintf("Seat %d: %s", seat+1, strings.Join(slices.Compact(cards), ", ")))
	}
	return strings.Join(words, ". ")
}
