package missions_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/brain/modeltest"
	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestEachKindIsPostedOnceAndReportedThroughLostRepliesAndRestarts(t *testing.T) {
	gatewaytest.EachDialect(t, quick, func(t *testing.T, gateway *gatewaytest.Gateway) {
		guilds := []guild{open(t, gateway, "1"), open(t, gateway, "2"), open(t, gateway, "3")}
		requests := []resource.NewMission{guilds[0].message(), guilds[1].task("gather", "out", "약초", 2), guilds[2].task("hunt", "ruins", "slime", 2)}
		var ids []string
		for i, g := range guilds {
			g.Sandbox.SetFaults(g.client.ID, sandbox.Faults{LoseReply: 1, Ops: []cradle.Op{cradle.OpActions}, Count: 1})
			ids = append(ids, g.start(requests[i]))
		}
		guilds[0].untilSent(guilds[0].client, cradle.VerbRequestMission)
		gateway.Restart()
		guilds[0].untilSent(guilds[0].worker, cradle.VerbAcceptMission)
		gateway.Restart()
		for i, g := range guilds {
			mission := g.reported(ids[i])
			require.Equal(t, []string{"reported"}, g.states())
			require.Len(t, g.sent(g.client, cradle.VerbRequestMission), 1)
			require.Equal(t, requests[i].Body, g.board()[0].Body)
			require.Equal(t, []int{requests[i].Quantity, requests[i].Quantity}, []int{mission.Board.Progress, g.board()[0].Progress})
			require.Equal(t, string(cradle.Encode(g.board()[0].ID)), string(mission.Board.ID))
			require.Equal(t, resource.VenueWorld, mission.Venue)
			require.Empty(t, g.sent(g.worker, cradle.VerbMove), "a mission needs no common scene")
		}
		require.Equal(t, []string{requests[0].Reply}, guilds[0].board()[0].Replies)

		list, err := gateway.Client.Boards(t.Context(), "보라2", resource.Page{})
		require.NoError(t, err)
		require.Len(t, list.Boards, 1)
		request := list.Boards[0].Requests[0]
		require.Equal(t, []any{"Ari2", "약초", "reported", 2}, []any{request.Client, request.Target, request.State, request.Progress})
	})
}

func TestNothingMovesOnBeforeASlowReceptionistHas(t *testing.T) {
	gatewaytest.EachDialect(t, quick, func(t *testing.T, gateway *gatewaytest.Gateway) {
		g := open(t, gateway, "")
		g.Sandbox.SlowReception(g.client.ID, 15*tick)
		request := g.message()
		request.Reply = ""
		id := g.start(request)
		g.untilSent(g.client, cradle.VerbConfirmMission)
		g.until(id, func(m resource.Mission) bool { return m.Board.State != "accepted" })
		g.Sandbox.SlowReception(g.client.ID, 0)

		mission := g.reported(id)
		for _, verb := range []string{cradle.VerbAcceptMission, cradle.VerbReplyMission, cradle.VerbReportMission} {
			require.Equal(t, []cradle.Phase{cradle.Completed}, g.sent(g.worker, verb), verb)
		}
		require.LessOrEqual(t, len(g.sent(g.client, cradle.VerbConfirmMission)), 4)
		require.NotEmpty(t, mission.Reply, "the bot answers")
		require.Equal(t, []string{mission.Reply}, g.board()[0].Replies)
	})
}

func TestTwinsAreNeverConfused(t *testing.T) {
	gatewaytest.EachDialect(t, quick, func(t *testing.T, gateway *gatewaytest.Gateway) {
		g := open(t, gateway, "")
		first, second := g.message(), g.message()
		second.Reply = "In the cellar."
		// More than a board can show are left from earlier, and the last is still being handed in.
		twin := command(cradle.VerbRequestMission, map[string]any{"title": first.Title, "body": first.Body, "kind": "message"})
		earlier := g.Submit(g.client.Name, slices.Repeat([]string{twin}, cradle.BoardSize+1)...)
		gatewaytest.Until(t, func() (int, error) { return len(g.sent(g.client, cradle.VerbRequestMission)), nil }, func(n int) bool { return n == len(earlier) })

		ids := []string{g.start(first), g.start(second)}
		replies := map[string][]string{}
		for _, id := range ids {
			mission := g.reported(id)
			replies[string(mission.Board.ID)] = []string{mission.Reply}
		}
		require.Equal(t, append(slices.Repeat([]string{"posted"}, len(earlier)), "reported", "reported"), g.states())
		for _, request := range g.board()[len(earlier):] {
			require.Equal(t, replies[string(cradle.Encode(request.ID))], request.Replies)
		}

		deleted := g.delete(ids[0])
		for _, request := range g.board() {
			require.Equal(t, string(cradle.Encode(request.ID)) == string(deleted.Board.ID), request.Deleted)
		}
	})
}

func TestARequestThatAReloadLosesIsHandedInAgainOnceTheBoardShowsThatItNeverArrived(t *testing.T) {
	options := quick
	options.Sandbox.OnReload = sandbox.ReloadForgets
	g := alone(t, options)
	g.Sandbox.Delay(g.client.ID, cradle.VerbRequestMission, time.Hour)
	id := g.start(g.message())
	gatewaytest.Until(t, func() ([]cradle.Phase, error) { return g.sent(g.client, cradle.VerbRequestMission), nil },
		func(phases []cradle.Phase) bool { return slices.Contains(phases, cradle.Started) })
	g.Sandbox.Delay(g.client.ID, cradle.VerbRequestMission, 0)
	g.Sandbox.Reload(time.Now(), g.client.ID)
	g.reported(id)
	require.Equal(t, []string{"reported"}, g.states())
}

func TestCancelWithdrawsAndDeleteRemoves(t *testing.T) {
	gatewaytest.EachDialect(t, quick, func(t *testing.T, gateway *gatewaytest.Gateway) {
		g, other := open(t, gateway, "1"), open(t, gateway, "2")
		g.Sandbox.Delay(g.client.ID, cradle.VerbRequestMission, 5*tick)
		other.Sandbox.Delay(other.worker.ID, cradle.VerbGather, time.Hour)
		id, otherID := g.start(g.message()), other.start(other.task("gather", "out", "약초", 1))

		g.untilSent(g.client, cradle.VerbRequestMission) // the request has no ID yet
		g.cancel(id)
		cancelled := g.ends(id, resource.Cancelled, "STOPPED")
		require.Equal(t, []string{"failed"}, g.states())
		require.Equal(t, "stopped on request; the request was withdrawn", cancelled.Detail)
		require.False(t, cancelled.LeftOpen)

		other.untilSent(other.worker, cradle.VerbGather)
		require.Equal(t, "DELETED", *other.delete(otherID).Reason)
		require.True(t, other.board()[0].Deleted)

		require.Equal(t, cancelled.Activity, g.delete(id).Activity, "its end stands")
		require.True(t, g.board()[0].Deleted)
		g.delete(id)
		require.Len(t, g.sent(g.client, cradle.VerbDeleteMission), 1)
		list, err := g.Client.FindMissions(t.Context(), resource.ActivityFilter{Agent: g.worker.Name, States: []resource.ActivityState{resource.Cancelled}}, resource.Page{})
		require.NoError(t, err)
		require.Len(t, list.Missions, 1)
	})
}

func TestARequestThatCannotBeWithdrawnIsSaidToBeOpenAndCanBeDeletedLater(t *testing.T) {
	g := alone(t, quick)
	g.Sandbox.SlowReception(g.client.ID, time.Hour)
	id := g.start(g.message())
	g.until(id, onBoard)
	_, err := g.Client.Release(t.Context(), g.client.Name)
	require.NoError(t, err)
	mission := g.ends(id, resource.Cancelled, "AGENT_RELEASED")
	require.True(t, mission.LeftOpen)
	require.Contains(t, mission.Detail, "last seen as submitted, could not be withdrawn")
	require.Empty(t, g.sent(g.client, cradle.VerbCancelMission))

	g.Sandbox.SlowReception(g.client.ID, 0)
	require.False(t, g.delete(id).LeftOpen)
	require.True(t, g.board()[0].Deleted)
}

func TestWorkThatCannotSucceedEndsWithItsReasonAndIsWithdrawn(t *testing.T) {
	barren := alone(t, quick)
	danger := open(t, barren.Gateway, "2")
	sowing := barren.task("gather", "hill", "쌀", 1) // these gathers complete, but only sow and water
	sowing.Attempts = 2
	ids := []string{barren.start(sowing), danger.start(danger.task("hunt", "cavern", "golem", 1))}

	require.Zero(t, barren.ends(ids[0], resource.Failed, "ATTEMPTS_EXHAUSTED").Board.Progress)
	require.Equal(t, []cradle.Phase{cradle.Completed, cradle.Completed}, barren.sent(barren.worker, cradle.VerbGather))
	danger.ends(ids[1], resource.Failed, "TOO_DANGEROUS")
	require.Len(t, danger.sent(danger.worker, cradle.VerbHunt), 1)
	require.Equal(t, []string{"failed", "failed"}, append(barren.states(), danger.states()...))
}

func TestAMissionThatCannotBeArrangedPostsNothing(t *testing.T) {
	g := alone(t, quick)
	g.AddWorld("Cy")
	g.Enrol(g.Sandbox.AddWorld(time.Now(), sandbox.NewStyle, sandbox.Character{Name: "Di"}, sandbox.Character{Name: "Ed"}))
	apart, verbless := g.message(), g.message()
	apart.Worker, verbless.Client, verbless.Worker = "Cy", "Di", "Ed"
	ids := []string{g.start(apart), g.start(verbless)}
	require.NotContains(t, g.ends(ids[0], resource.Failed, "DIFFERENT_WORLDS").Detail, "gateway")
	g.ends(ids[1], resource.Failed, "VERB_NOT_OFFERED")
	g.SetPolicy(g.worker.Name, resource.Policy{From: []string{"Cy"}})
	g.ends(g.start(g.message()), resource.Cancelled, "DECLINED")
	require.Empty(t, g.Ledger(g.client).Commands)
	_, err := g.Client.DeleteMission(t.Context(), ids[0])
	require.Equal(t, resource.AlreadyEnded, gatewaytest.CodeOf(err))
}

func TestAWorkersOwnProgramReplies(t *testing.T) {
	byCommand := alone(t, quick)
	byRoute, silent := open(t, byCommand.Gateway, "2"), open(t, byCommand.Gateway, "3")
	var ids []string
	for _, g := range []guild{byCommand, byRoute, silent} {
		g.SetBrain(resource.BrainExternal, g.worker.Name)
		request := g.message()
		if request.Reply = ""; g.worker == silent.worker {
			request.AnswerTime = 1
		}
		ids = append(ids, g.start(request))
	}
	for _, reply := range []struct {
		text string
		code resource.Code
	}{{" ", resource.ValidationFailed}, {"Early.", ""}, {"Early.", ""}, {"Other.", resource.AlreadyExists}} {
		_, err := byRoute.Client.ReplyToMission(t.Context(), ids[1], reply.text)
		require.Equal(t, reply.code, gatewaytest.CodeOf(err), "%v", err)
	}
	asked := byCommand.until(ids[0], func(m resource.Mission) bool { return m.AnswerBy != nil })
	own := byCommand.Submit(byCommand.worker.Name, command(cradle.VerbReplyMission, map[string]any{"mission": asked.Board.ID, "text": "Mine."}))[0]
	require.Equal(t, cradle.Completed, byCommand.Ended(byCommand.worker.Name, own.ID).Phase)

	byCommand.reported(ids[0])
	byRoute.reported(ids[1])
	silent.ends(ids[2], resource.Failed, "NO_ANSWER")
	require.Equal(t, []string{"Mine.", "Early."}, append(byCommand.board()[0].Replies, byRoute.board()[0].Replies...))
	require.Equal(t, []string{"failed"}, silent.states())
}

func TestAModelWritesTheReplyAndItsFailureWithdrawsTheRequest(t *testing.T) {
	options, sage, mute := quick, modeltest.New(t), modeltest.New(t)
	options.Profiles = map[string]brain.Profile{"sage": sage.Asleep(), "mute": mute.Asleep()}
	long := strings.Repeat("가", cradle.MaxReply)
	sage.Always(modeltest.Says(long))
	mute.Always(modeltest.Status(401, "no"))
	answered := alone(t, options)
	unanswered := open(t, answered.Gateway, "2")
	var ids []string
	for i, g := range []guild{answered, unanswered} {
		g.SetBrain([]string{"sage", "mute"}[i], g.worker.Name)
		request := g.message()
		request.Reply = ""
		ids = append(ids, g.start(request))
	}
	require.Equal(t, 1, answered.reported(ids[0]).Cost.Calls)
	require.Contains(t, sage.Requests()[0].Data, "Where is it?")
	require.Equal(t, []string{long}, answered.board()[0].Replies)
	unanswered.ends(ids[1], resource.Failed, "AI_UNAVAILABLE")
	require.Equal(t, []string{"failed"}, unanswered.states())
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	options := quick
	options.LimitsFor = func(string, string) resource.Limits { return resource.Limits{CommandsPerDay: 40} }
	g := alone(t, options)
	gather := func(m *resource.NewMission) { *m = g.task("gather", "out", "약초", 1) }
	for want, spoil := range map[string]func(*resource.NewMission){
		"kind must be one of: message, gather, hunt":  func(m *resource.NewMission) { m.Kind = "" },
		"client is required":                          func(m *resource.NewMission) { m.Client = " " },
		"who is also the client":                      func(m *resource.NewMission) { m.Worker = g.client.ID },
		"no agent has the name":                       func(m *resource.NewMission) { m.Worker = "Nobody" },
		"title has 82 characters; Cradle takes 80":    func(m *resource.NewMission) { m.Title = strings.Repeat("🌿", 41) },
		"body must not be blank":                      func(m *resource.NewMission) { m.Body = "\n" },
		"body is too long":                            func(m *resource.NewMission) { m.Body = strings.Repeat(`"`, 600) },
		"body contains an agent's Cradle key":         func(m *resource.NewMission) { m.Body = "Use " + g.worker.Key },
		"reply contains an agent's Cradle key":        func(m *resource.NewMission) { m.Reply = g.client.Key },
		"reply has 401 characters":                    func(m *resource.NewMission) { m.Reply = strings.Repeat("가", 401) },
		"scene does not go with a message mission":    func(m *resource.NewMission) { m.Scene = "out" },
		"venue must be world":                         func(m *resource.NewMission) { m.Venue = "gateway" },
		"reply does not go with a gather mission":     func(m *resource.NewMission) { gather(m); m.Reply = "Done." },
		"target is required for a gather mission":     func(m *resource.NewMission) { gather(m); m.Target = "" },
		"quantity must be a whole number from 1 to":   func(m *resource.NewMission) { gather(m); m.Quantity = 11 },
		"attempts must be from 1 to 200":              func(m *resource.NewMission) { gather(m); m.Attempts = -1 },
		fmt.Sprint(g.worker.Name, " has 40 commands"): func(m *resource.NewMission) { gather(m); m.Quantity = 10 },
	} {
		request := g.message()
		spoil(&request)
		_, err := g.Client.StartMission(t.Context(), request, "")
		require.ErrorContains(t, err, want)
	}

	var ids []string
	for range 2 {
		mission, err := g.Client.StartMission(t.Context(), g.message(), "once")
		require.NoError(t, err)
		ids = append(ids, mission.PublicID)
	}
	list, err := g.Client.FindMissions(t.Context(), resource.ActivityFilter{}, resource.Page{})
	require.NoError(t, err)
	require.Len(t, list.Missions, 1)
	require.Equal(t, ids[0], ids[1])
}

func TestAMissionEndsTruthfullyWhenSomeoneElseMeddles(t *testing.T) {
	t.Parallel()
	for reason, verb := range map[string]string{"TAKEN_BY_ANOTHER": cradle.VerbAcceptMission, "CLOSED_AT_CRADLE": cradle.VerbCancelMission} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			gateway := gatewaytest.Start(t, quick)
			accounts := gateway.Enrol(gateway.Sandbox.AddWorld(time.Now(), sandbox.Original, sandbox.Character{Name: "Ari"}, sandbox.Character{Name: "Bo"}, sandbox.Character{Name: "Cy"}))
			g := guild{gateway, t, accounts[0], accounts[1]}
			g.Sandbox.Delay(g.worker.ID, cradle.VerbAcceptMission, 20*tick)
			id := g.start(g.message())
			posted := g.until(id, func(m resource.Mission) bool { return onBoard(m) && m.Board.State == "posted" })

			meddler := map[string]sandbox.Account{cradle.VerbAcceptMission: accounts[2], cradle.VerbCancelMission: g.client}[verb]
			answer := g.Sandbox.Exchange(time.Now(), sandbox.Request{
				Method: "POST", Path: cradle.PathAgent,
				Header: map[string][]string{"Authorization": {"Bearer " + meddler.Key}, cradle.AgentHeader: {cradle.AgentHeaderValue}, "Content-Type": {"application/json"}},
				Body: cradle.Request{Op: cradle.OpActions, Commands: []cradle.Command{
					{ID: "meddling", Verb: verb, Args: cradle.Encode(map[string]any{"mission": posted.Board.ID})},
				}}.Encode(),
			})
			require.Equal(t, 200, answer.Status, string(answer.Body))
			require.False(t, g.ends(id, resource.Failed, reason).LeftOpen)
			require.Equal(t, []string{"failed"}, g.states())
		})
	}
}
