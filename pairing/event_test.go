package pairing

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNewNamesWhatItRefuses(t *testing.T) {
	for config, want := range map[Config]string{
		{Format: "league", Entrants: 4}:                     "format must be round_robin, swiss or knockout",
		{Format: Swiss, Entrants: 1}:                        "players must number from 2 to 1000, not 1",
		{Format: Knockout, Entrants: 1001}:                  "players must number from 2 to 1000, not 1001",
		{Format: RoundRobin, Entrants: 448}:                 "players would make up to 100128 games in all",
		{Format: RoundRobin, Entrants: 400, Games: 2}:       "games would make up to 159600 games in all",
		{Format: Knockout, Entrants: 1000, Games: 99}:       "games would make up to 100899 games in all",
		{Format: Knockout, Entrants: 4, Games: -1}:          "games must be from 1 to 100000",
		{Format: Knockout, Entrants: 4, Games: math.MaxInt}: "games must be from 1 to 100000",
		{Format: Swiss, Entrants: 4, Games: 2}:              "games must be 1",
		{Format: Knockout, Entrants: 4, Rounds: 2}:          "rounds can be chosen only in a Swiss",
		{Format: Swiss, Entrants: 6, Rounds: 6}:             "rounds must be from 1 to 5",
		{Format: Swiss, Entrants: 7, Rounds: 8}:             "rounds must be from 1 to 7",
		{Format: Swiss, Entrants: 7, Rounds: -1}:            "rounds must be from 1 to 7",
		{Format: Swiss, Entrants: 1000, Rounds: 201}:        "rounds would make up to 100500 games in all",
	} {
		_, err := New(config)
		require.IsType(t, &ConfigError{}, err)
		require.ErrorContains(t, err, want)
	}
}

func TestOutlook(t *testing.T) {
	for config, want := range map[Config]Outlook{
		{Format: RoundRobin, Entrants: 5, Games: 2}: {Rounds: 10, Games: 20, MostGames: 20, GamesEach: 8, MostGamesEach: 8, Depth: 10},
		{Format: Swiss, Entrants: 9}:                {Rounds: 4, Games: 16, MostGames: 16, GamesEach: 4, MostGamesEach: 4, Depth: 4},
		{Format: Knockout, Entrants: 6, Games: 2}:   {Rounds: 3, Games: 10, MostGames: 20, GamesEach: 6, MostGamesEach: 12, Depth: 6},
	} {
		r := newRun(t, config, 0)
		require.Equal(t, want, r.Outlook())
		ended, total := r.play(FirstWins).Progress()
		require.Equal(t, []int{1, want.Games}, []int{ended, total})
	}
}

func TestARefusedEventChangesNothing(t *testing.T) {
	for _, format := range formats {
		r := newRun(t, Config{Format: format, Entrants: 8}, 0).play(FirstWins)
		r.advance(1)
		r.apply(Withdrew(5))
		before := r.view()
		require.ErrorIs(t, r.Apply(Ended(1, SecondWins)), ErrDuplicate)
		require.ErrorIs(t, r.Apply(Withdrew(5)), ErrDuplicate)
		for _, e := range []Event{
			{}, {Kind: KindFinished}, r.journal[0],
			Ended(0, Void), Ended(99, Void), Ended(2, ""), Ended(2, Bye), Ended(3, Draw),
			Withdrew(-1), Withdrew(8),
			{Kind: KindStarted, Game: 1}, {Kind: KindStarted, Game: 2}, {Kind: KindStarted, Game: 8},
			{Kind: KindPaired, Round: r.rounds() + 1},
			{Kind: KindPaired, Round: r.rounds() + 1, Pairs: []Pair{{0, 1}, {2, 8}}},
			{Kind: KindPaired, Round: r.rounds() + 1, Pairs: []Pair{{0, 0}}},
			{Kind: KindWonTie, Tie: 1}, {Kind: KindWonTie, Tie: 99},
		} {
			require.Error(t, r.Apply(e), "%s: %+v", format, e)
		}
		require.Equal(t, before, r.view())

		r.finish()
		require.ErrorIs(t, r.Apply(Withdrew(0)), ErrFinished)
		require.ErrorIs(t, r.Apply(Ended(1, Draw)), ErrDuplicate)
	}
}

// Stored journals must stay readable. These decisions are not the ones that Advance would make.
func TestStoredJournalsAreFollowedAsWritten(t *testing.T) {
	for format, stored := range map[Format]string{
		Knockout: `[{"kind":"seeded","pairs":[[2,-1],[0,1]]},
			{"kind":"paired","round":1,"pairs":[[1,0]],"tie":3},
			{"kind":"started","game":2}, {"kind":"ended","game":2,"result":"draw"},
			{"kind":"won_tie","entrant":1,"tie":3},
			{"kind":"paired","round":2,"pairs":[[1,2]],"tie":1,"tie_break":true},
			{"kind":"withdrew","entrant":1}, {"kind":"ended","game":3,"result":"second_wins_by_forfeit"},
			{"kind":"won_tie","entrant":2,"tie":1}, {"kind":"finished"}]`,
		Swiss: `[{"kind":"paired","round":1,"pairs":[[1,0],[2,-1]],"reserve":[[[0,2],[1,-1]]]},
			{"kind":"started","game":1}, {"kind":"ended","game":1,"result":"first_wins"},
			{"kind":"paired","round":2,"pairs":[[2,1]]},
			{"kind":"started","game":3}, {"kind":"ended","game":3,"result":"first_wins"}, {"kind":"finished"}]`,
	} {
		var journal []Event
		require.NoError(t, json.Unmarshal([]byte(stored), &journal))
		r := newRun(t, Config{Format: format, Entrants: 3}, 0).rebuilt(journal)
		require.True(t, r.Done())
		require.Equal(t, []int{3, 2, 1}, r.ranks())
		written, err := json.Marshal(r.journal)
		require.NoError(t, err)
		require.JSONEq(t, stored, string(written))
	}
}
