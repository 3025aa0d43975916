package mcp_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

// choose picks a move from nothing but the text, as a model has to.
func choose(t testing.TB, text string) string {
	legal := find(t, `Legal moves: (.*)`, text)
	if !strings.HasPrefix(legal, "any empty point") {
		return strings.Trim(strings.Fields(legal)[0], ",")
	}
	for _, row := range regexp.MustCompile(`(?m)^ ?(\d+)((?: [.XO])+)$`).FindAllStringSubmatch(text, -1) {
		for column, cell := range strings.Fields(row[2]) {
			if point := string(rune('a'+column)) + row[1]; cell == "." && !slices.Contains(strings.Fields(strings.ReplaceAll(legal, ",", "")), point) {
				return point
			}
		}
	}
	require.FailNow(t, "no empty point", text)
	return ""
}

// play goes on from an answer until the game is over, or so many moves are made.
func (m model) play(text string, moves int) string {
	for deadline := time.Now().Add(gatewaytest.Patience); !strings.Contains(text, "Game over") && !strings.Contains(text, " ended: ") && moves > 0; {
		require.True(m.t, time.Now().Before(deadline), text)
		if strings.Contains(text, "Your move. ") {
			text, moves = m.call("move", args{"move": choose(m.t, text)}), moves-1
		} else {
			text = m.call("wait", nil)
		}
	}
	return text
}

func TestEachGameAtAGatewayTable(t *testing.T) {
	g := start(t)
	for _, game := range games.Names() {
		t.Run(game, func(t *testing.T) {
			t.Parallel()
			m, account := player(t, g, "Ada-"+game)
			g.AddWorld("Bot-" + game)
			g.SetBrain("bot-random", "Bot-"+game)
			text := m.call("invite", args{"game": game, "opponent": "Bot-" + game})
			require.Less(t, len(text), 1000)
			require.Contains(t, m.refused("MOVE_REJECTED", "move", args{"move": "z99"}), "Legal moves: ")
			if text = m.play(text, 3); game != "poker" {
				require.Contains(t, text, "Last move: ")
				text = m.call("answer", args{"answer": "resign"})
				require.Contains(t, text, "Game over: you lost.")
			} else {
				require.Contains(t, text, "You held ")
			}
			require.Contains(t, m.call("wait", now), "Nothing happened")
			m.refused("NOT_FOUND", "move", args{"move": "pass"})
			require.Empty(t, g.Ledger(account).Calls[1:], "a gateway table takes no control")
		})
	}
}

func TestTwoModelsMeet(t *testing.T) {
	g := start(t)
	ada, _ := player(t, g, "Ada")
	bo, _ := player(t, g, "Bo")
	invite := func(game string) string {
		text := ada.call("invite", args{"game": game, "opponent": "Bo", "id": game, "seconds": 0})
		require.Contains(t, text, "has not begun")
		bo.hear(`"game":"` + game)
		return find(t, `"match":"(\w+)"`, text)
	}
	chess, other := invite("chess"), invite("go")
	require.Equal(t, chess, invite("chess"))
	bo.refused("VALIDATION_FAILED", "answer", args{"answer": "accept"})
	require.Contains(t, bo.call("answer", args{"answer": "decline", "match": other}), "not played out")
	bo.call("answer", args{"answer": "accept", "seconds": 0})

	for i, move := range []string{"f2f3", "e7e5", "G2G4", "d8h4"} {
		m := []model{ada, bo}[i%2]
		m.hear([]string{"Your move. ", "Last move: f2f3", "Last move: e7e5", "Last move: g2g4"}[i])
		m.call("move", args{"move": move, "seconds": 0})
	}
	ada.hear(`"outcome":"lost"`)
	match, err := g.Client.Match(t.Context(), chess, 0)
	require.NoError(t, err)
	require.Equal(t, "Bo", *match.Winner)
}

func TestTablesInCradle(t *testing.T) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) {
		for name, begin := range map[string]func(model, sandbox.Account) string{
			"invite": func(m model, _ sandbox.Account) string {
				return m.call("invite", args{"game": "connect4", "character": "any"})
			},
			"own play": func(m model, _ sandbox.Account) string {
				return m.call("act", args{"verb": "play", "args": args{"game": "connect4"}})
			},
			"stranger": func(m model, account sandbox.Account) string {
				m.call("look", nil)
				require.True(m.t, g.Sandbox.Invite(time.Now(), account.ID, "poker"))
				require.Equal(m.t, 1, strings.Count(m.hear("You are invited"), "table: "))
				return m.call("answer", args{"answer": "accept"})
			},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				m, account := player(t, g, name)
				require.Contains(t, m.play(begin(m, account), 30), "Game over")
				require.Len(t, g.Ledger(account).Tables, 1)
				for _, command := range g.Ledger(account).Commands {
					require.Empty(t, command.Reason, "%+v", command)
				}
			})
		}
	})
}

func TestWaitWakesForATurnAtAnOwnTable(t *testing.T) {
	g := start(t)
	m, _ := player(t, g, "Ada")
	m.call("act", args{"verb": "play", "args": args{"game": "chess"}, "seconds": 0})
	require.Contains(t, m.hear("Your move. "), " 8 r n b q k b n r")
	m.refused(string(resource.ValidationFailed), "answer", args{"answer": "resign"})
}
