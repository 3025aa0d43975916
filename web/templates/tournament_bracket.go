package templates

import (
	"fmt"
	"math/bits"
	"strconv"

	"cradle-gateway/orchestrator/tournaments"
)

// roundsInABracket is as many as are drawn together, which is 16 ties high.
const roundsInABracket = 5

// bracket is the part of a knockout that is drawn. A large one is split into sections, whose winners meet in the finals.
type bracket struct {
	// sections is 0 if it is not split, and section is 0 for the finals.
	sections, section int
	rounds            []bracketRound
}

type bracketRound struct {
	name string
	// Its ties are numbered from first up to, but without, end.
	first, end int
}

func bracketOf(v TournamentView) bracket {
	var b bracket
	rounds := bits.Len(uint(len(v.Ties) - 1))
	root, depth := 1, rounds
	if rounds > roundsInABracket {
		finals := max(rounds-roundsInABracket, 3)
		b.sections, depth = 1<<finals, finals
		if asked, err := strconv.Atoi(v.Query.Get("section")); err == nil {
			b.section = min(max(asked, 0), b.sections)
		} else if v.Round <= rounds-finals {
			b.section = 1
		}
		if b.section > 0 {
			root, depth = b.sections+b.section-1, rounds-finals
		}
	}
	for level := depth - 1; level >= 0; level-- {
		first := root << level
		b.rounds = append(b.rounds, bracketRound{nameRound(1 << bits.Len(uint(first))), first, first + 1<<level})
	}
	return b
}

func nameRound(places int) string {
	if name, named := map[int]string{2: "Final", 4: "Semi-finals", 8: "Quarter-finals"}[places]; named {
		return name
	}
	return fmt.Sprint("Round of ", number(places))
}

// tieGames gives a tie's games as one of its sides saw them.
func tieGames(o tournaments.Overview, tie tournaments.Tie, side int) (games []encounter) {
	for _, game := range tie.Games {
		seen := encounter{Game: game, opponent: o.Players[tie.Sides[1-side]]}
		if game.Sides[1] == tie.Sides[side] {
			seen.side = 1
		}
		games = append(games, seen)
	}
	return games
}

// stillIn counts the entrants that have neither lost a tie nor withdrawn.
func stillIn(o tournaments.Overview) int {
	out := map[string]bool{}
	for _, s := range o.Standings {
		if s.Withdrawn {
			out[s.Agent] = true
		}
	}
	for _, tie := range o.Ties {
		for _, side := range tie.Sides {
			if tie.Winner != tournaments.NoOne && side != tournaments.NoOne && side != tie.Winner {
				out[o.Players[side]] = true
			}
		}
	}
	return o.Entrants - len(out)
}
