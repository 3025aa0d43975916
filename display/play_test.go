package display_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/display"
	"cradle-gateway/games"
	"cradle-gateway/resource"
)

func recode[T any](t *testing.T, value any) (result T) {
	raw, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(raw, &result))
	return result
}

// tableAfter draws a game after some moves, as the player to move sees it, from its Legal line on.
func tableAfter(t *testing.T, name string, moves ...games.Move) string {
	rules, err := games.Lookup(name)
	require.NoError(t, err)
	game := rules.New(games.Deal{})
	for _, move := range moves {
		require.NoError(t, game.Play(move))
	}
	view := game.View(game.Turn())
	table := resource.Table{
		Game: name, Status: resource.TablePlaying, Board: recode[json.RawMessage](t, view.Board),
		Legal: recode[[]map[string]json.RawMessage](t, game.Legal()),
	}
	if view.Pieces != nil {
		table.Board = recode[json.RawMessage](t, view.Pieces)
	}
	text := display.Tables([]resource.Table{table})
	return text[strings.Index(text, "Legal"):]
}

func TestBoardsAndLegalMovesShareTheirCoordinates(t *testing.T) {
	require.Equal(t, `Legal   from=b8 to=a6|c6   from=g8 to=f6|h6   from=a7 to=a5|a6
        from=b7 to=b5|b6   from=c7 to=c5|c6   from=d7 to=d5|d6
        from=e7 to=e5|e6   from=f7 to=f5|f6   from=g7 to=g5|g6
        from=h7 to=h5|h6

8  r n b q k b n r
7  p p p p p p p p
6  . . . . . . . .
5  . . . . . . . .
4  . . . . P . . .
3  . . . . . . . .
2  P P P P . P P P
1  R N B Q K B N R
   a b c d e f g h
`, tableAfter(t, "chess", games.Move{From: new(52), To: new(36)}))
	require.Equal(t, `Legal   at=19|26|37|44

  +   0  1  2  3  4  5  6  7
  0   .  .  .  .  .  .  .  .
  8   .  .  .  .  .  .  .  .
 16   .  .  .  .  .  .  .  .
 24   .  .  .  O  X  .  .  .
 32   .  .  .  X  O  .  .  .
 40   .  .  .  .  .  .  .  .
 48   .  .  .  .  .  .  .  .
 56   .  .  .  .  .  .  .  .
`, tableAfter(t, "reversi"))

	goBoard := tableAfter(t, "go", games.Move{At: new(40)})
	require.Contains(t, goBoard, "at=0-39|41-80   pass=true\n")
	require.Contains(t, goBoard, "\n 36   .  .  .  .  X  .  .  .  .\n")
	gomoku := tableAfter(t, "gomoku", games.Move{At: new(224)})
	require.Contains(t, gomoku, "at=0-223\n")
	require.Contains(t, gomoku, "\n210 "+strings.Repeat("  .", 14)+"  X\n")
}

func TestABoardOfAnotherShapeIsLeftOut(t *testing.T) {
	for _, board := range []string{"", `"rnbqkbnr/8"`, "[1,2]", "[" + strings.Repeat("{},", 63) + "{}]"} {
		for _, game := range []string{"chess", "reversi"} {
			text := display.Tables([]resource.Table{{Game: game, Status: resource.TablePlaying, Board: json.RawMessage(board), Turn: 7}})
			require.Equal(t, "Status  playing\nGame    "+game+"\n", text)
		}
	}
}

func TestAPokerMatch(t *testing.T) {
	match := resource.Match{
		Activity: resource.Activity{PublicID: "m1", State: resource.Arranging, Venue: resource.VenueWorld},
		Game:     "poker", Players: []string{"mira", "하늘"}, Invited: []string{"하늘"}, AnswerBy: &noon,
	}
	require.Equal(t, `Match          m1
State          arranging
Venue          world (in Cradle)
Game           poker
Players        mira, 하늘
Yet to accept  하늘
Moves          0
Answer by      2020-01-02 12:00:00
`, display.Match(match))

	match.State, match.Seats, match.Invited, match.AnswerBy = resource.Finished, match.Players, nil, nil
	match.Hands, match.Winner, match.Score = [][]int{{0, 13, 34, 38, 51}, {-1, -1, -1, -1, -1}}, new("mira"), "two pair v. a pair"
	match.Moves = []resource.Move{{"discard": json.RawMessage("[0,3]"), "player": json.RawMessage(`"mira"`)}}
	match.Ratings = []resource.RatingChange{{Agent: "mira", Before: 1500.4, After: 1510.6}, {Agent: "하늘", Before: 1500, After: 1490}}
	require.Equal(t, `Match      m1
State      finished
Venue      world (in Cradle)
Game       poker
Players    mira, 하늘
Moves      1
Last move  discard=[0,3] by mira
Winner     mira
Score      two pair v. a pair
Ratings    mira 1511 (+11), 하늘 1490 (-10)

mira  2♣ 2♦ T♥ A♥ A♠
하늘  ## ## ## ## ##
`, display.Match(match))
	require.Contains(t, display.Tables([]resource.Table{{Status: resource.TablePlaying, OwnHand: match.Hands[0]}}), "Own hand  2♣ 2♦ T♥ A♥ A♠\n")
}

func TestATournamentAndItsGames(t *testing.T) {
	require.Equal(t, `Tournament  t1
State       running
Venue       auto (chosen for each game)
Game        go
Format      swiss
Progress    2 of 3 games, round 2 of 3, paused

RANK  AGENT  POINTS  PLAYED  W-D-L  BUCHHOLZ  NOTES
1     하늘   2.5     1       0-1-0  1.25      1 bye, 1 win by forfeit
2     mira   0.5     1       0-1-0  3         2 forfeits, withdrawn
`, display.Tournament(resource.Tournament{
		Activity: resource.Activity{PublicID: "t1", State: resource.Running, Venue: resource.VenueAuto},
		Game:     "go", Format: "swiss", Paused: true, Round: 2, Rounds: 3, Progress: resource.Progress{Ended: 2, Total: 3}, TieBreaks: []string{"buchholz"},
		Standings: []resource.Standing{
			{Rank: 1, Agent: "하늘", Points: 2.5, Played: 1, Draws: 1, Byes: 1, ForfeitWins: 1, TieBreaks: []float64{1.25}},
			{Rank: 2, Agent: "mira", Points: 0.5, Played: 1, Draws: 1, Forfeits: 2, Withdrawn: true, TieBreaks: []float64{3}},
		},
	}))
	require.Equal(t, `NUMBER  ROUND          FIRST  SECOND  RESULT   MATCH
1       1              a      -       bye      -
2       1              b      c       0-1      m2
3       2 (tie-break)  c      a       running  m3
`, display.Pairings([]resource.Pairing{
		{Number: 1, Round: 1, Players: []string{"a"}, Result: new("bye")},
		{Number: 2, Round: 1, Players: []string{"b", "c"}, Result: new("second_wins"), Match: new("m2")},
		{Number: 3, Round: 2, Players: []string{"c", "a"}, Match: new("m3"), TieBreak: true},
	}))
}

func TestAForecast(t *testing.T) {
	require.Equal(t, `Venue     world (in Cradle)
Rounds    2
Games     3, or up to 9 with tie-breaks
Finishes  2020-01-02 12:00:00, in about 1h10m
Fits      no

AGENT  WORLD GAMES  USUAL COMMANDS  MOST COMMANDS  DAY LEFT  FITS
mira   6            94              600            500       no
`, display.Forecast(resource.Forecast{
		Rounds: 2, Games: 3, MostGames: 9, Seconds: 4210, FinishesAt: noon,
		Spend: []resource.Spend{{Agent: "mira", WorldGames: 6, Commands: 94, MostCommands: 600, DayLeft: 500}},
	}, resource.VenueWorld))
}

func TestALeaderboardShowsTwoDeviations(t *testing.T) {
	require.Equal(t, `RANK  AGENT  RATING                   PLAYED  W-D-L   LAST PLAYED
1     하늘   1464 ±121                30      20-4-6  2020-01-02 12:00:00
2     mira    990 ±580 (provisional)  1       0-0-1   2020-01-02 12:00:00
`, display.Leaderboard(resource.Leaderboard{Ratings: []resource.Rating{
		{Rank: 1, Agent: "하늘", Rating: 1464.05, Deviation: 60.4, Played: 30, Wins: 20, Draws: 4, Losses: 6, PlayedAt: noon},
		{Rank: 2, Agent: "mira", Rating: 990, Deviation: 290, Provisional: true, Played: 1, Losses: 1, PlayedAt: noon},
	}}))
}

func TestTheBarFitsAnyTerminal(t *testing.T) {
	following := display.Following{Left: 95 * time.Second}
	following.Round, following.Rounds, following.Progress = 2, 3, resource.Progress{Ended: 3, Total: 6}
	require.Equal(t, "[############------------] 3 of 6 games, round 2 of 3, about 1m35s left", following.Bar(0))
	rapid.Check(t, func(t *rapid.T) {
		following.Progress = resource.Progress{Ended: rapid.IntRange(0, 999).Draw(t, "ended"), Total: rapid.IntRange(0, 999).Draw(t, "total")}
		following.Away = rapid.Bool().Draw(t, "away")
		width := rapid.IntRange(1, 120).Draw(t, "width")
		require.Less(t, len(following.Bar(width)), width)
	})
}
