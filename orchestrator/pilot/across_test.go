package pilot_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func invite(t *testing.T, g *gatewaytest.Gateway, game string, venue resource.Venue, players ...string) resource.Match {
	request := resource.NewMatch{Players: players}
	request.Game, request.Venue = game, venue
	match, err := g.Client.StartMatch(t.Context(), request, "")
	require.NoError(t, err)
	return match
}

// requireSameResult compares the table that a program saw with the gateway's own record.
func requireSameResult(t *testing.T, g *gatewaytest.Gateway, table, play object) resource.Match {
	match, err := g.Client.Match(t.Context(), table["id"].(string), gatewaytest.Patience)
	require.NoError(t, err)
	require.Equal(t, []any{resource.Finished, "completed", string(match.Venue)}, []any{match.State, play["phase"], table["venue"]})
	if match.Winner == nil {
		require.Nil(t, table["winner"])
	} else {
		require.Equal(t, *match.Winner, table["players"].([]any)[int(table["winner"].(float64))].(object)["name"])
	}
	return match
}

func TestAProgramPlaysABotInAnotherWorld(t *testing.T) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) {
		ari, bot := g.AddWorld("Ari")[0], g.AddWorld("Bot")[0]
		p := connect(t, g, "Ari")
		invite(t, g, "connect4", resource.VenueGateway, "Bot", "Ari")
		table, play := p.playOut("")
		require.NotEmpty(t, requireSameResult(t, g, table, play).Moves)
		require.Empty(t, g.Ledger(ari).Commands, "the game cost none of Cradle's budget")
		require.Len(t, g.Ledger(bot).Calls, 1, "the bot's character was left alone")
	})
}

func TestAProgramInvitesABotInAnotherWorld(t *testing.T) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) {
		g.AddWorld("Ari")
		bot := g.AddWorld("Bot")[0]
		p := connect(t, g, "Ari")
		challenge := object{"op": "actions", "commands": []object{{"id": "go", "verb": "play", "args": object{"game": "poker", "target": bot.ID}}}}
		p.op(challenge)
		p.op(challenge)
		table, play := p.playOut("go")
		require.Equal(t, []string{"Ari", "Bot"}, requireSameResult(t, g, table, play).Players)
	})
}

func TestAMatchInTheWorldIsOneTableToTheProgram(t *testing.T) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) {
		accounts := g.AddWorld("Ari", "Bot")
		p := connect(t, g, "Ari")
		invite(t, g, "connect4", resource.VenueWorld, "Bot", "Ari")
		table, play := p.playOut("")
		require.Len(t, g.Ledger(accounts[0]).Tables[0].Moves, len(requireSameResult(t, g, table, play).Moves))
	})
}

func TestAProgramPlaysAtTheGatewayWithNoBrowserOpen(t *testing.T) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) {
		g.Sandbox.SetOnline(time.Now(), g.AddWorld("Ari")[0].ID, false)
		g.AddWorld("Bot")
		p := connect(t, g, "Ari")
		invite(t, g, "poker", resource.VenueGateway, "Bot", "Ari")
		table, play := p.playOut("")
		requireSameResult(t, g, table, play)
	})
}

func TestAGatewayTableTakesNoControl(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, roomy)
	ari := g.AddWorld("Ari", "Bot")[0]
	p := connect(t, g, "Ari")
	match := invite(t, g, "poker", resource.VenueGateway, "Bot", "Ari")
	play := p.send("play", object{"game": "poker", "match": match.PublicID})
	gatewaytest.Until(t, func() (resource.TableList, error) { return g.Client.Tables(t.Context(), "Ari", time.Minute) },
		func(list resource.TableList) bool { return len(list.Tables[0].Legal) > 0 })
	p.send("gameMove", object{"match": match.PublicID, "discard": []int{}})
	require.Equal(t, "completed", p.ended(play)["phase"])
	require.Len(t, g.Ledger(ari).Calls, 1, "only the check of the key")
}

func (p *program) hears(text string) (line, observation object) {
	p.t.Helper()
	observation = p.look(func(o object) bool {
		at := slices.IndexFunc(linesIn(o), func(line object) bool { return line["text"] == text })
		if at >= 0 {
			line = linesIn(o)[at]
		}
		return at >= 0
	})
	return line, observation
}

func TestProgramsTalkAcrossWorlds(t *testing.T) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) {
		accounts := append(g.AddWorld("Ari"), g.AddWorld("보라")...)
		ari, bora := connect(t, g, "Ari"), connect(t, g, "보라")
		bora.send("say", object{"text": "aloud"})
		aloud, _ := bora.hears("aloud")

		require.Equal(t, "completed", ari.ended(ari.send("talk", object{"target": "보라", "text": "안녕?"}))["phase"])
		heard, observation := bora.hears("안녕?")
		require.Equal(t, []any{"gateway-relay", "Ari", self(observation)}, []any{heard["source"], heard["name"], heard["target"]})
		aloud["target"] = "" // a line to no one has none
		require.Equal(t, shape(aloud), shape(heard))
		require.Equal(t, "안녕?", linesIn(observation)[len(linesIn(observation))-1]["text"], "the latest line is last")
		again, _ := bora.hears("안녕?")
		require.Equal(t, heard["id"], again["id"])

		bora.send("talk", object{"target": heard["speaker"], "text": "hello!"})
		answer, observation := ari.hears("hello!")
		own, _ := ari.hears("안녕?")
		require.Equal(t, []any{accounts[1].ID, self(observation)}, []any{answer["speaker"], own["speaker"]})
		require.Empty(t, g.Ledger(accounts[0]).Commands)

		g.Sandbox.Reload(time.Now(), accounts[0].ID)
		stream := observation["speech"].(object)["stream"]
		for _, line := range linesIn(ari.look(func(o object) bool { return o["speech"].(object)["stream"] != stream })) {
			require.Equal(t, "simulation", line["source"], "no old line passes for new")
		}

		g.SetPolicy("보라", resource.Policy{From: []string{}})
		require.Equal(t, "NO_TARGET", ari.ended(ari.send("talk", object{"target": "보라", "text": "let me in"}))["reason"])
	})
}

func TestAFleetMateInSightIsSpokenToInTheWorld(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, roomy)
	accounts := g.Enrol(g.Sandbox.AddWorld(time.Now(), sandbox.Original, sandbox.Character{Name: "Ari"}, sandbox.Character{Name: "Bo"}))
	ari, bo := connect(t, g, "Ari"), connect(t, g, "Bo")
	for _, p := range []*program{ari, bo} {
		p.ended(p.send("move", object{"scene": "f3"}))
	}
	ari.look(func(o object) bool {
		return o["agent"].(object)["scene"] == "f3" &&
			slices.ContainsFunc(o["here"].(object)["people"].([]any), func(person any) bool { return person.(object)["name"] == "Bo" })
	})
	ari.send("talk", object{"target": accounts[1].ID, "text": "hello"})
	heard, _ := bo.hears("hello")
	require.Equal(t, "direct-input", heard["source"])
}

func TestARelayedLineIsShownOnceHoweverAReloadFalls(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, roomy)
	g.AddWorld("Ari")
	listener := g.AddWorld("Bo")[0]
	ari, bo := connect(t, g, "Ari"), connect(t, g, "Bo")
	streamOf := func(o object) any { return o["speech"].(object)["stream"] }
	first := streamOf(bo.look(nil))

	// The gateway sees the new page before the program next looks.
	ari.ended(ari.send("talk", object{"target": "Bo", "text": "before"}))
	g.Sandbox.Reload(time.Now(), listener.ID)
	gatewaytest.Until(t, func() (resource.Observation, error) { return g.Client.Observation(t.Context(), "Bo") },
		func(seen resource.Observation) bool {
			return !strings.Contains(string(seen.Observation), first.(string))
		})
	_, second := bo.hears("before")

	// The program first gets the observation from before its release.
	bo.op(object{"op": "release"})
	g.Sandbox.Reload(time.Now(), listener.ID)
	ari.ended(ari.send("talk", object{"target": "Bo", "text": "after"}))
	shownUnder := map[any]bool{}
	bo.look(func(o object) bool {
		if slices.ContainsFunc(linesIn(o), func(line object) bool { return line["text"] == "after" }) {
			shownUnder[streamOf(o)] = true
		}
		return streamOf(o) != streamOf(second)
	})
	require.Len(t, shownUnder, 1)
}

func TestAProgramThatLeavesAGatewayTableHasResigned(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]object{
		"release":   {"op": "release"},
		"interrupt": {"op": "actions", "commands": []object{{"id": "up", "verb": "rest", "interrupt": true}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := gatewaytest.Start(t, roomy)
			g.AddWorld("Ari", "Bot")
			p := connect(t, g, "Ari")
			match := invite(t, g, "chess", resource.VenueGateway, "Bot", "Ari")
			play := p.send("play", object{"game": "chess", "match": match.PublicID})
			gatewaytest.Until(t, func() (resource.TableList, error) { return g.Client.Tables(t.Context(), "Ari", time.Minute) },
				func(list resource.TableList) bool { return len(list.Tables[0].Legal) > 0 })

			status, _ := (&program{t: t, url: g.URL, secret: g.AgentToken("Ari", "say")}).post(object{"op": "release"})
			require.Equal(t, 403, status, "a token that may not play may not resign")
			p.op(leave)
			match, err := g.Client.Match(t.Context(), match.PublicID, gatewaytest.Patience)
			require.NoError(t, err)
			require.Equal(t, []any{"RESIGNED", "Bot"}, []any{*match.Reason, *match.Winner})
			if name == "interrupt" {
				require.Equal(t, "cancelled", p.ended(play)["phase"])
			}
		})
	}
}

func TestATokenWithdrawsOnlyWhatItCouldHaveGiven(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, roomy)
	ari := g.AddWorld("Ari")[0]
	_, err := g.Client.Pause(t.Context(), "Ari")
	require.NoError(t, err)
	g.Submit("Ari", `{"id":"rest","verb":"rest"}`, `{"id":"say","verb":"say","args":{"text":"hi"}}`)
	speaker := &program{t: t, url: g.URL, secret: g.AgentToken("Ari", "say")}
	for id, want := range map[string]int{"rest": 403, "say": 200} {
		status, _ := speaker.request("POST", "/api/v1/agents/Ari/commands/"+id+"/cancel", nil)
		require.Equal(t, want, status, id)
	}
	reader := &program{t: t, url: g.URL, secret: g.AgentToken("Ari", []string{}...)}
	for _, op := range []string{"observe", "release"} {
		status, _ := reader.post(object{"op": op})
		require.Equal(t, 403, status, op)
	}
	require.Equal(t, "queued", reader.result("rest")["phase"])
	require.Len(t, g.Ledger(ari).Calls, 1, "only the check of the key")
}
