package tournaments_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/redistest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestMain(m *testing.M) { gatewaytest.Main(m) }

// league is a gateway with quick bots, each in a browser of its own.
type league struct {
	*gatewaytest.Gateway
	t     *testing.T
	names []string
}

func newLeague(t *testing.T, size int, options gatewaytest.Options) *league {
	t.Parallel()
	l := &league{Gateway: gatewaytest.Start(t, options), t: t}
	for i := range size {
		l.add(fmt.Sprint("p", i))
	}
	return l
}

func (l *league) add(names ...string) []sandbox.Account {
	accounts := l.AddWorld(names...)
	l.SetBrain("bot-easy", names...)
	l.names = append(l.names, names...)
	return accounts
}

func (l *league) request(format, game string, venue resource.Venue) resource.NewTournament {
	return resource.NewTournament{Format: format, Players: l.names, Play: resource.Play{Game: game, Staging: resource.Staging{Venue: venue}}}
}

func (l *league) start(request resource.NewTournament) resource.Tournament {
	l.t.Helper()
	started, err := l.Client.StartTournament(l.t.Context(), request, "")
	require.NoError(l.t, err)
	return started
}

func (l *league) until(id string, done func(resource.Tournament) bool) resource.Tournament {
	l.t.Helper()
	return gatewaytest.Until(l.t, func() (resource.Tournament, error) { return l.Client.Tournament(l.t.Context(), id, 0) }, done)
}

func (l *league) finished(started resource.Tournament) resource.Tournament {
	l.t.Helper()
	ended, err := l.Client.Tournament(l.t.Context(), started.PublicID, gatewaytest.Patience)
	require.NoError(l.t, err)
	require.Equal(l.t, resource.Finished, ended.State, ended.Detail)
	require.Equal(l.t, resource.Progress{Ended: ended.Progress.Total, Total: ended.Progress.Total}, ended.Progress)
	return ended
}

func (l *league) record(id, format string) []byte {
	l.t.Helper()
	var file bytes.Buffer
	require.NoError(l.t, l.Client.TournamentRecord(l.t.Context(), &file, id, format))
	return file.Bytes()
}

type fullRecord struct {
	Tournament resource.Tournament
	Games      []resource.Pairing
	Matches    []resource.Match
}

func (l *league) fullRecord(id string) (record fullRecord) {
	require.NoError(l.t, json.Unmarshal(l.record(id, "json"), &record))
	return record
}

func standingOf(t resource.Tournament, agent string) resource.Standing {
	return t.Standings[slices.IndexFunc(t.Standings, func(s resource.Standing) bool { return s.Agent == agent })]
}

func TestEachFormatIsPlayedToStandingsThatItsMatchesBearOut(t *testing.T) {
	t.Parallel()
	for format, c := range map[string]struct{ games, want, byes int }{"round_robin": {2, 20, 0}, "swiss": {1, 6, 3}, "knockout": {1, 4, 0}} {
		t.Run(format, func(t *testing.T) {
			l := newLeague(t, 5, gatewaytest.Options{})
			request := l.request(format, "gomoku", resource.VenueGateway)
			request.Games = &c.games
			ended := l.finished(l.start(request))
			record, points, played := l.fullRecord(ended.PublicID), map[string]float64{}, map[string]int{}
			require.GreaterOrEqual(t, len(record.Matches), c.want)
			require.Len(t, record.Matches, ended.Progress.Total)
			for _, match := range record.Matches {
				require.Equal(t, ended.PublicID, match.Tournament)
				for _, player := range match.Players {
					if played[player]++; match.Winner == nil {
						points[player] += 0.5
					} else if *match.Winner == player {
						points[player]++
					}
				}
			}
			board, err := l.Client.Leaderboard(t.Context(), "gomoku", resource.Page{})
			require.NoError(t, err)
			require.Len(t, board.Ratings, 5)
			for _, rating := range board.Ratings {
				standing := standingOf(ended, rating.Agent)
				if c.byes > 0 {
					points[rating.Agent] += float64(standing.Byes)
				}
				require.Equal(t, points[rating.Agent], standing.Points)
				require.Equal(t, played[rating.Agent], standing.Played)
				require.Equal(t, played[rating.Agent], rating.Played)
			}
			if format == "knockout" {
				require.Equal(t, ended.Standings[0].Agent, *ended.Winner)
			}
		})
	}
}

func TestAutoPlaysInTheWorldOnlyThoseWhoShareOne(t *testing.T) {
	l := newLeague(t, 1, gatewaytest.Options{})
	neighbours := l.add("Ari", "보라")
	request := l.request("round_robin", "poker", "")
	forecast, err := l.Client.Forecast(t.Context(), request)
	require.NoError(t, err)
	require.Contains(t, forecast.Detail, "3 have never been observed")
	require.Len(t, l.Ledger(neighbours[0]).Calls, 1, "a forecast calls no one")

	for _, match := range l.fullRecord(l.finished(l.start(request)).PublicID).Matches {
		require.Equal(t, slices.Contains(match.Players, "p0"), match.Venue == resource.VenueGateway)
	}
	forecast, err = l.Client.Forecast(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, []int{0, 1, 1}, []int{forecast.Spend[0].WorldGames, forecast.Spend[1].WorldGames, forecast.Spend[2].WorldGames})
	require.LessOrEqual(t, len(l.Ledger(neighbours[0]).Commands), forecast.Spend[1].Commands)
}

func TestAGameThatItsVenueLetsDownTwiceIsVoid(t *testing.T) {
	l := newLeague(t, 2, gatewaytest.Options{})
	request := l.request("round_robin", "poker", resource.VenueWorld)
	ended := l.until(l.start(request).PublicID, func(t resource.Tournament) bool { return t.State.Ended() })
	require.Equal(t, resource.Failed, ended.State)
	require.Equal(t, "NO_GAME_PLAYED", *ended.Reason)
	forecast, err := l.Client.Forecast(t.Context(), request)
	require.NoError(t, err)
	require.Contains(t, forecast.Detail, "different pages")
	record := l.fullRecord(ended.PublicID)
	require.Equal(t, "void", *record.Games[0].Result)
	require.Equal(t, "DIFFERENT_WORLDS", *record.Matches[0].Reason)
	require.Nil(t, ended.Winner)
	require.Zero(t, ended.Standings[0].Points)
}

func TestAPlanThatTheDayCannotCoverIsToldSoBeforeItStarts(t *testing.T) {
	l := newLeague(t, 0, gatewaytest.Options{})
	l.add("Ari", "보라", "Cy")
	request := l.request("round_robin", "chess", resource.VenueWorld)
	forecast, err := l.Client.Forecast(t.Context(), request)
	require.NoError(t, err)
	require.True(t, forecast.Fits)
	require.Equal(t, 3, forecast.Games)
	require.Equal(t, resource.Spend{Agent: "Ari", WorldGames: 2, Commands: forecast.Spend[0].Commands, MostCommands: 2*95 + 16, DayLeft: 1000, Fits: true}, forecast.Spend[0])
	require.Greater(t, forecast.Seconds, 3*40*5.0, "three rounds of at least 40 plies, a tick each")

	request.Games = new(6)
	forecast, err = l.Client.Forecast(t.Context(), request)
	require.NoError(t, err)
	require.False(t, forecast.Fits)
	_, err = l.Client.StartTournament(t.Context(), request, "")
	require.Equal(t, resource.BudgetExhausted, gatewaytest.CodeOf(err))
	require.ErrorContains(t, err, "Ari has 1000 commands left today, and its games may take 1156")
	list, err := l.Client.Tournaments(t.Context(), resource.Page{})
	require.NoError(t, err)
	require.Empty(t, list.Tournaments)
}

func TestPauseResumeWithdrawAndCancel(t *testing.T) {
	l, ctx := newLeague(t, 4, gatewaytest.Options{}), t.Context()
	// p3 never answers, so its games stay running until something is done about it.
	l.SetBrain(resource.BrainExternal, "p3")
	request := l.request("round_robin", "poker", resource.VenueGateway)
	request.InvitationTime = 3600
	id := l.start(request).PublicID
	l.until(id, func(t resource.Tournament) bool { return t.Progress.Ended > 0 })

	_, err := l.Client.PauseTournament(ctx, id)
	require.NoError(t, err)
	l.until(id, func(t resource.Tournament) bool { return t.Paused && t.Progress.Running == 1 })
	_, err = l.Client.Withdraw(ctx, id, "p3")
	require.NoError(t, err)
	paused := l.until(id, func(t resource.Tournament) bool { return t.Progress.Running == 0 })
	l.Restart()
	require.Equal(t, paused, l.until(id, func(resource.Tournament) bool { return true }))
	require.Less(t, paused.Progress.Ended, 6)

	resumed, err := l.Client.ResumeTournament(ctx, id)
	require.NoError(t, err)
	ended := l.finished(resumed)
	require.Equal(t, resource.Standing{Rank: 4, Agent: "p3", Forfeits: 3, Withdrawn: true, TieBreaks: ended.Standings[3].TieBreaks}, ended.Standings[3])
	require.Equal(t, 2, standingOf(ended, "p0").Played)
	_, err = l.Client.PauseTournament(ctx, id)
	require.Equal(t, resource.AlreadyEnded, gatewaytest.CodeOf(err))

	id = l.start(request).PublicID
	l.until(id, func(t resource.Tournament) bool { return t.Progress.Ended > 0 })
	_, err = l.Client.CancelTournament(ctx, id)
	require.NoError(t, err)
	require.Equal(t, resource.Cancelled, l.until(id, func(t resource.Tournament) bool { return t.State.Ended() }).State)
	matches, err := l.Client.Matches(ctx, resource.Page{})
	require.NoError(t, err)
	require.False(t, slices.ContainsFunc(matches.Matches, func(m resource.Match) bool { return !m.State.Ended() }))
}

func TestEntrantsThatDoNotAnswerForfeit(t *testing.T) {
	l := newLeague(t, 3, gatewaytest.Options{})
	l.SetBrain(resource.BrainExternal, "p1", "p2")
	request := l.request("round_robin", "poker", resource.VenueGateway)
	request.InvitationTime = 1
	ended := l.finished(l.start(request))
	require.Equal(t, "p0", *ended.Winner)
	require.Equal(t, 2, ended.Standings[0].ForfeitWins)
	require.Equal(t, 2, standingOf(ended, "p1").Forfeits)
	require.Zero(t, standingOf(ended, "p2").Points)
}

func TestGamesRunInParallelUpToTheLimit(t *testing.T) {
	l := newLeague(t, 8, gatewaytest.Options{})
	l.SetBrain(resource.BrainExternal, l.names...)
	request := l.request("swiss", "go", resource.VenueGateway)
	for want, parallel := range map[int]*int{4: nil, 3: new(3)} {
		request.Parallel = parallel
		require.Equal(t, want, l.until(l.start(request).PublicID, func(t resource.Tournament) bool { return t.Progress.Running > 0 }).Progress.Running)
	}
}

func TestEntrantsByTagFollowTheNamedOnesByRating(t *testing.T) {
	l := newLeague(t, 4, gatewaytest.Options{Profiles: gatewaytest.Steady})
	for _, name := range l.names[:3] {
		_, err := l.Client.ChangeAgent(t.Context(), name, resource.AgentChange{Tags: &[]string{"리그"}})
		require.NoError(t, err)
	}
	l.SetBrain("bot-random", "p0")
	l.SetBrain("steady", "p1")
	request := l.request("knockout", "connect4", resource.VenueGateway)
	request.Players, request.Seed = []string{"p0", "p1"}, new(uint64(1))
	require.Equal(t, "p1", *l.finished(l.start(request)).Winner)

	request.Players, request.Tags = []string{"p3", "p2"}, []string{"리그"}
	first, err := l.Client.StartTournament(t.Context(), request, "key")
	require.NoError(t, err)
	require.Equal(t, []string{"p3", "p2", "p1", "p0"}, first.Players)
	again, err := l.Client.StartTournament(t.Context(), request, "key")
	require.NoError(t, err)
	require.Equal(t, first.PublicID, again.PublicID)
}

func TestABadTournamentNamesItsCauseAndStartsNothing(t *testing.T) {
	l := newLeague(t, 4, gatewaytest.Options{})
	l.SetPolicy("p3", resource.Policy{Games: []string{"poker"}})
	for cause, spoil := range map[string]func(*resource.NewTournament){
		"game must be one of":          func(r *resource.NewTournament) { r.Game = "draughts" },
		"format must be":               func(r *resource.NewTournament) { r.Format = "ladder" },
		"players[1]: no agent":         func(r *resource.NewTournament) { r.Players = []string{"p0", "nobody"} },
		"players names p0 twice":       func(r *resource.NewTournament) { r.Players = []string{"p0", "p1", "P0"} },
		"players ":                     func(r *resource.NewTournament) { r.Players = r.Players[:1] },
		"rounds ":                      func(r *resource.NewTournament) { r.Rounds = new(4) },
		"games must be at least 1":     func(r *resource.NewTournament) { r.Games = new(0) },
		"which no agent has":           func(r *resource.NewTournament) { r.Tags = []string{"nobody's"} },
		"policy does not allow gomoku": func(r *resource.NewTournament) { r.Game = "gomoku" },
		"venue must be one of":         func(r *resource.NewTournament) { r.Venue = "moon" },
		"name must be one line of":     func(r *resource.NewTournament) { r.Name = "a\nb" },
	} {
		request := l.request("swiss", "poker", resource.VenueGateway)
		spoil(&request)
		_, err := l.Client.StartTournament(t.Context(), request, "")
		require.ErrorContains(t, err, cause)
	}
	list, err := l.Client.Tournaments(t.Context(), resource.Page{})
	require.NoError(t, err)
	require.Empty(t, list.Tournaments)
}

func TestRecordsOpenInOtherProgramsAndNamesStayText(t *testing.T) {
	extract, gnugo := redistest.Program(t, "pgn-extract", "/usr/games/pgn-extract"), redistest.Program(t, "gnugo", "/usr/games/gnugo")
	l := newLeague(t, 0, gatewaytest.Options{})
	cells := map[string]string{`=HYPERLINK("x")`: `'=HYPERLINK("x")`, "보라, ]": "보라, ]", "007": "'007", "a;=1+1": "a;'=1+1"}
	for name := range cells {
		l.add(name)
	}
	l.SetBrain("bot-random", l.names...)
	run := func(data []byte, program string, args ...string) string {
		file := filepath.Join(t.TempDir(), "record")
		require.NoError(t, os.WriteFile(file, data, 0o600))
		output, err := exec.CommandContext(t.Context(), program, append(args, file)...).CombinedOutput()
		require.NoError(t, err, string(output))
		return string(output)
	}

	request := l.request("swiss", "chess", resource.VenueGateway)
	request.Rounds = new(1)
	id := l.finished(l.start(request)).PublicID
	require.Contains(t, run(l.record(id, ""), extract, "-r"), "2 games matched out of 2")
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(l.record(id, "csv")), "\uFEFF"))).ReadAll()
	require.NoError(t, err)
	for i, standing := range l.fullRecord(id).Tournament.Standings {
		require.Equal(t, []string{fmt.Sprint(standing.Rank), cells[standing.Agent], fmt.Sprint(standing.Points)}, rows[i+1][:3])
	}

	request.Game, request.Players = "go", l.names[:2]
	printed := filepath.Join(t.TempDir(), "position.sgf")
	run(l.record(l.finished(l.start(request)).PublicID, ""), gnugo, "--quiet", "--printsgf", printed, "-l")
	position, err := os.ReadFile(printed)
	require.NoError(t, err)
	require.Regexp(t, `(?s)SZ\[9\].*A[BW]\[`, string(position))
}

func TestACancelledMatchOfATournamentIsVoid(t *testing.T) {
	l := newLeague(t, 2, gatewaytest.Options{})
	l.SetBrain(resource.BrainExternal, "p0")
	started := l.start(l.request("knockout", "poker", resource.VenueGateway))
	for !started.State.Ended() {
		tables, err := l.Client.Tables(t.Context(), "p0", time.Second)
		require.NoError(t, err)
		for _, table := range tables.Tables {
			if table.Invited {
				_, err = l.Client.CancelMatch(t.Context(), table.ID)
				require.NoError(t, err)
			}
		}
		started = l.until(started.PublicID, func(resource.Tournament) bool { return true })
	}
	for _, game := range l.fullRecord(started.PublicID).Games {
		require.Equal(t, "void", *game.Result)
	}
	require.Nil(t, started.Winner)
}
