package display_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"cradle-gateway/cradle"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

var noon = time.Date(2020, 1, 2, 12, 0, 0, 0, time.Local)

func TestATranscriptAlignsKoreanNames(t *testing.T) {
	decomposed := norm.NFD.String("하늘")
	talk := resource.Talk{
		Activity: resource.Activity{PublicID: "t1", State: resource.Failed, Reason: new("TIMEOUT"), Venue: resource.VenueGateway},
		Turns:    3,
		Lines: []resource.Line{
			{Turn: 1, Agent: "하늘", Text: "안녕", SpokenAt: new(noon.UTC())},
			{Agent: "mirae", Text: "a\x1b[2J\nb\u202e"},
			{Agent: decomposed, Text: "👩‍🌾"},
		},
	}
	require.Equal(t, `Talk   t1
State  failed (TIMEOUT)
Venue  gateway (held by the gateway, not in Cradle)
Turns  1 of 3

2020-01-02 12:00:00  하늘   안녕
unspoken             mirae  a\x1b[2J\nb\u202e
unspoken             `+decomposed+"   👩‍🌾\n", display.Talk(talk))
}

func TestTheQueueSaysWhatEachCommandWaitsFor(t *testing.T) {
	require.Equal(t, `ID  VERB  ARGS           PHASE    WAITING FOR
a   rest  -              started  -
b   say   {"text":"hi"}  pending  the minute's actions, until 2020-01-02 12:00:00
c   eat   -              pending  the agent to be resumed
`, display.Queue([]resource.Command{
		{ID: "a", Verb: "rest", Args: json.RawMessage("null"), Phase: cradle.Started},
		{ID: "b", Verb: "say", Args: json.RawMessage(`{"text":"hi"}`), Phase: cradle.Pending,
			Wait: resource.Wait{WaitingFor: new(resource.WaitActionBudget), WaitingUntil: &noon}},
		{ID: "c", Verb: "eat", Phase: cradle.Pending, Wait: resource.Wait{WaitingFor: new(resource.WaitResume)}},
	}))
}

func TestABoardIsMarkedBySeat(t *testing.T) {
	board := make([]int, 42)
	board[38], board[31] = 1, 2
	require.Equal(t, `Match    m1
State    running
Venue    world (in Cradle)
Game     connect4
Players  juno (X), mira (O)
Moves    2
To move  juno

. . . . . . .
. . . . . . .
. . . . . . .
. . . . . . .
. . . O . . .
. . . X . . .
0 1 2 3 4 5 6
`, display.Match(resource.Match{
		Activity: resource.Activity{PublicID: "m1", State: resource.Running, Venue: resource.VenueWorld},
		Game:     "connect4", Players: []string{"mira", "juno"}, Seats: []string{"juno", "mira"},
		Turn: new("juno"), Moves: make([]resource.Move, 2), Position: resource.Position{Board: board},
	}))
}

func TestNoTextReachesTheTerminalAsAControl(t *testing.T) {
	draw := func(s string) string {
		activity := resource.Activity{PublicID: s, Reason: &s, Detail: s, Scene: s, Venue: resource.Venue(s)}
		agent := resource.Agent{Name: s, Tags: []string{s}, Place: s, Action: s}
		command := resource.Command{ID: s, Verb: s, Args: json.RawMessage(s), Note: s, Reason: &s, Detail: s}
		talk := resource.Talk{Activity: activity, Agents: []string{s}, Lines: []resource.Line{{Agent: s, Text: s}}}
		talk.Topic, talk.Awaited, talk.Ending = s, []string{s}, new(resource.TalkEnding(s))
		command.Advice, command.Decision = &resource.Advice{Reason: s}, &resource.Decision{Brain: s, Reason: s}
		brains := display.TalkLine(talk.Lines[0], talk.Agents) + display.AdviceOn(*command.Advice) +
			display.Journal([]resource.JournalEntry{{Text: s}}) + display.Brains([]resource.BrainInfo{{Name: s}}) +
			display.Usage(resource.Usage{Agents: []resource.AgentUsage{{Agent: s}}}) + display.Idleness(resource.Idleness{Summary: s}) +
			display.Idleness(resource.Idleness{Summary: "Idle.", Decisions: []resource.Step{{Text: s}}}) +
			display.Event(resource.Event{Talk: &resource.TalkNews{Topic: s, Agents: []string{s}}})
		match := resource.Match{Activity: activity, Game: s, Players: []string{s}, Seats: []string{s}, Turn: &s, Winner: &s}
		move := resource.Move{s: json.RawMessage(s), "player": json.RawMessage(s)}
		match.Moves, match.Invited, match.Score, match.Ratings = []resource.Move{move}, []string{s}, s, []resource.RatingChange{{Agent: s}}
		chess := resource.Match{Game: "chess", Seats: []string{s}, Position: resource.Position{Pieces: slices.Repeat([]string{s}, 64)}}
		poker := resource.Match{Game: "poker", Seats: []string{s}, Position: resource.Position{Hands: [][]int{{0}}}}
		players := []resource.TablePlayer{{Name: s}}
		tables := []resource.Table{
			{ID: s, Game: s, Status: resource.TablePlaying, Players: players, Legal: []map[string]json.RawMessage{move}},
			{ID: s, Game: s, Status: s, Players: players, Over: true, Reason: s},
		}
		tournament := resource.Tournament{
			Activity: activity, Name: s, Game: s, Format: s, Winner: &s, TieBreaks: []string{s},
			Standings: []resource.Standing{{Agent: s, TieBreaks: []float64{1}}},
		}
		return brains + display.Match(chess) + display.Match(poker) + display.Tables(tables) +
			display.Tournament(tournament) + display.Tournaments([]resource.Tournament{tournament}) +
			display.Pairings([]resource.Pairing{{Players: []string{s}, Result: &s, Match: &s}}) +
			display.Forecast(resource.Forecast{Detail: s, Spend: []resource.Spend{{Agent: s}}}, resource.Venue(s)) +
			display.Leaderboard(resource.Leaderboard{Game: s}) + display.Leaderboard(resource.Leaderboard{Ratings: []resource.Rating{{Agent: s}}}) +
			display.Agent(agent) + display.Agents([]resource.Agent{agent}) +
			display.Command(command) + display.Queue([]resource.Command{command}) + display.History([]resource.Command{command}) +
			display.Talk(talk) + display.Talks([]resource.Talk{talk}) + display.Match(match) + display.Matches([]resource.Match{match})
	}
	const controls = "\x00\a\b\t\r\x1b\x7f\u0085\u009b\u2028\u202e\u2066"
	lines := strings.Count(draw("plain"), "\n")
	rapid.Check(t, func(t *rapid.T) {
		output := draw(rapid.StringOfN(rapid.RuneFrom([]rune(controls+"\n가[m")), 1, 8, -1).Draw(t, "text"))
		require.False(t, strings.ContainsAny(output, controls), "%q", output)
		require.Equal(t, lines, strings.Count(output, "\n"))
	})
}
