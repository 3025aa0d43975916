package matches_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
)

var poker = resource.Play{Game: "poker", Staging: atGateway}

func TestAPolicyDecidesWhoMayInviteToWhat(t *testing.T) {
	c := open(t, roomy)
	_, err := c.Client.ChangeAgent(t.Context(), ari, resource.AgentChange{Tags: &[]string{"League"}})
	require.NoError(t, err)
	for _, policy := range []resource.Policy{
		{}, {Games: []string{"go", "poker"}}, {From: []string{"fleet"}}, {From: []string{"someone", "ari"}}, {From: []string{"tag:league"}},
	} {
		c.SetPolicy(bora, policy)
		c.playedOut(c.start(poker), resource.VenueGateway)
	}
	for _, policy := range []resource.Policy{
		{Games: []string{"go"}}, {Games: []string{}}, {From: []string{}}, {From: []string{"someone", "tag:other"}},
	} {
		c.SetPolicy(bora, policy)
		require.Contains(t, c.ended(c.start(poker), resource.Cancelled, "DECLINED").Detail, "보라 declined: its policy")
	}
	for cause, policy := range map[string]resource.Policy{
		"policy.games[0] must be one of": {Games: []string{"draughts"}}, "policy.accept must be auto or ask": {Accept: "yes"}, "policy.from[0]": {From: []string{" "}},
	} {
		_, err := c.Client.ChangeAgent(t.Context(), bora, resource.AgentChange{Policy: &policy})
		require.ErrorContains(t, err, cause)
	}
}

func TestAnExternalBrainAcceptsByJoiningOrDeclinesWithAReason(t *testing.T) {
	c := open(t, roomy)
	c.SetBrain(resource.BrainExternal, bora)

	match := c.start(poker)
	require.True(t, c.table(bora, match).Invited)
	agent, err := c.Client.Agent(t.Context(), ari)
	require.NoError(t, err)
	require.Nil(t, agent.Activity, "an invitation reserves no one")
	_, err = c.Client.Decline(t.Context(), match.PublicID, resource.Answer{Agent: bora, Reason: "책을 읽는 중"})
	require.NoError(t, err)
	require.Equal(t, "보라 declined: 책을 읽는 중", c.ended(match, resource.Cancelled, "DECLINED").Detail)

	match = c.start(poker)
	require.Equal(t, cradle.Failed, c.Ended(bora, c.answer(bora, cradle.VerbPlay, match, field("game", `"go"`)).ID).Phase)
	joined := c.answer(bora, cradle.VerbPlay, match, field("game", `"poker"`))
	c.untilMoves(match, 1)
	joined, err = c.Client.Command(t.Context(), bora, joined.ID, 0)
	require.NoError(t, err)
	require.Equal(t, cradle.Started, joined.Phase, "play lasts the whole match")
	c.move(bora, match, c.table(bora, match).Legal[0])
	c.playedOut(match, resource.VenueGateway)
	require.Equal(t, cradle.Completed, c.Ended(bora, joined.ID).Phase)
}

func TestAnInvitationExpiresAndALateAcceptanceIsRefused(t *testing.T) {
	c := open(t, roomy)
	c.SetPolicy(bora, resource.Policy{Accept: resource.AcceptAsk})
	brief := poker
	brief.InvitationTime = 1
	match := c.ended(c.start(brief), resource.Cancelled, "EXPIRED")

	_, err := c.Client.Accept(t.Context(), match.PublicID, resource.Answer{Agent: bora})
	require.Equal(t, resource.AlreadyEnded, gatewaytest.CodeOf(err))
	late := c.Ended(bora, c.answer(bora, cradle.VerbPlay, match, field("game", `"poker"`)).ID)
	require.Equal(t, cradle.CodeNotAvailable, *late.Reason)
	require.Equal(t, match, c.ended(match, resource.Cancelled, "EXPIRED"))
	require.Len(t, c.Ledger(c.accounts[1]).Calls, 1, "only the check of its key")
}

func TestAcceptingTwoInvitationsBooksThemOneAfterTheOther(t *testing.T) {
	c := open(t, roomy)
	c.AddWorld("third")
	c.SetBrain(resource.BrainExternal, bora)
	first, second := c.start(poker), c.start(poker, "third", bora)
	for _, match := range []resource.Match{first, second} {
		_, err := c.Client.Accept(t.Context(), match.PublicID, resource.Answer{Agent: bora})
		require.NoError(t, err)
		c.untilMoves(first, 1)
	}
	require.Contains(t, c.move(bora, second, field("discard", "[]")).Detail, "has not begun")
	require.Empty(t, c.untilMoves(second, 0).Moves)
	for _, match := range []resource.Match{first, second} {
		c.move(bora, match, c.table(bora, match).Legal[0])
		c.playedOut(match, resource.VenueGateway)
	}
}

func TestTwoAgentsInvitingEachOtherAtOnceGetOneMatch(t *testing.T) {
	c := open(t, roomy)
	c.SetBrain(resource.BrainExternal, ari, bora)
	for range 10 {
		var both [2]resource.Match
		var group errgroup.Group
		for i, players := range [][]string{{ari, bora}, {bora, ari}} {
			group.Go(func() (err error) {
				both[i], err = c.Client.StartMatch(t.Context(), resource.NewMatch{Players: players, Play: poker}, "")
				return err
			})
		}
		require.NoError(t, group.Wait())
		require.Equal(t, both[0].PublicID, both[1].PublicID)
		c.until(both[0], func(m resource.Match) bool { return m.State == resource.Running })
		_, err := c.Client.CancelMatch(t.Context(), both[0].PublicID)
		require.NoError(t, err)
		c.ended(both[0], resource.Cancelled, "STOPPED")
	}
	list, err := c.Client.Matches(t.Context(), resource.Page{})
	require.NoError(t, err)
	require.Len(t, list.Matches, 10)
}

func TestABadMatchNamesItsCauseAndStartsNothing(t *testing.T) {
	c := open(t, roomy)
	pair := []string{ari, bora}
	for cause, request := range map[string]resource.NewMatch{
		"game must be one of: chess, connect4":       {Players: pair, Play: resource.Play{Game: "draughts"}},
		`players[1]: no agent has the name or ID "x`: {Players: []string{ari, "x"}, Play: poker},
		"players names Ari twice":                    {Players: []string{ari, "ARI"}, Play: poker},
		"players has 1 entries":                      {Players: pair[:1], Play: poker},
		"name one to play a character":               {Players: pair, Character: "any", Play: poker},
		"venue must be world":                        {Players: pair[:1], Character: "any", Play: poker},
		"move_time must be from 1 to 3600":           {Players: pair, Play: resource.Play{Game: "go", MoveTime: -1}},
	} {
		_, err := c.Client.StartMatch(t.Context(), request, "")
		require.ErrorContains(t, err, cause)
	}
	list, err := c.Client.Matches(t.Context(), resource.Page{})
	require.NoError(t, err)
	require.Empty(t, list.Matches)
}

func TestAReleaseTakesAnAgentOutOfAMatchThatStillWaits(t *testing.T) {
	c := open(t, roomy)
	c.SetPolicy(bora, resource.Policy{Accept: resource.AcceptAsk})
	match := c.start(poker)
	_, err := c.Client.Release(t.Context(), ari)
	require.NoError(t, err)
	c.ended(match, resource.Cancelled, "AGENT_RELEASED")
}
