// Package matches holds games: the invitation, the play at either venue, and the ratings that follow.
package matches

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"sync"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// Matches starts and shows matches.
type Matches struct {
	*activity.Desk[*script, resource.Match]
	// challenging has an agent's invitations counted and made one at a time.
	challenging *[store.Partitions]sync.Mutex
}

// New has the director run matches, those that strangers propose included.
func New(director *activity.Director) Matches {
	m := Matches{challenging: new([store.Partitions]sync.Mutex)}
	blank := func() *script { return &script{fleet: m.Fleet} }
	m.Desk = activity.NewDesk(director, resource.Matches, blank, show)
	director.Direct(resource.Matches, func() activity.Script { return blank() })
	m.Fleet.Games = m
	return m
}

// CheckPlay refuses settings that no match could have, and returns the game's rules.
func CheckPlay(play resource.Play) (games.Rules, error) {
	rules, err := games.Lookup(play.Game)
	if err != nil {
		return rules, resource.Invalid("game", "%s", err)
	}
	return rules, cmp.Or(activity.CheckAnswerTime("move_time", play.MoveTime), activity.CheckAnswerTime("invitation_time", play.InvitationTime))
}

// CheckPlayer refuses an agent whose brain cannot play the game.
func (m Matches) CheckPlayer(field string, agent *orchestrator.Agent, game string) error {
	if agent.Brain != resource.BrainExternal && !m.Fleet.Brains.Plays(agent.Brain, game) {
		return resource.Invalid(field, "has %s, whose brain %s does not play %s", agent.Name, agent.Brain, game)
	}
	return nil
}

func newScript(play resource.Play) *script {
	match := &script{
		Game: play.Game, Seed: *cmp.Or(play.Seed, new(mathrand.Uint64())),
		MoveTime: activity.AnswerTime(play.MoveTime), InvitationTime: activity.AnswerTime(play.InvitationTime),
	}
	if match.rules().Hidden {
		match.Deal = make([]byte, len(games.Deal{}))
		_, _ = rand.Read(match.Deal) // it never fails
	}
	return match
}

// Start has the first player invite the second, or one of the game's own characters.
// If the second has just invited the first, that invitation is accepted and returned instead.
func (m Matches) Start(ctx context.Context, request resource.NewMatch, idempotencyKey string) (resource.Match, error) {
	return m.Once(ctx, idempotencyKey, request, func(once store.Idempotency) (string, error) { return m.propose(ctx, request, once) })
}

func (m Matches) propose(ctx context.Context, request resource.NewMatch, once store.Idempotency) (string, error) {
	agents, err := m.checkRequest(ctx, &request)
	if err != nil {
		return "", err
	}
	match, created := newScript(request.Play), store.NewActivity{Once: once}
	match.Agreed[host] = true
	draft, err := m.Draft(request.Staging, agents, match.Needs())
	if err != nil {
		return "", err
	}
	if request.Character != "" {
		match.Outsider, match.Agreed[guest] = &outsider{Character: cradle.ID(request.Character), Name: request.Character}, true
	} else {
		created.Crossing = store.Invitation{Game: match.Game, Host: agents[guest].ID, Guest: agents[host].ID}
		draft.Also(store.OpenInvitation(match.invitation(draft), draft.PublicID))
	}
	id, err := m.create(ctx, draft, match, created)
	if err == nil && id != draft.PublicID {
		err = m.Fleet.Tell(ctx, id, orchestrator.Message{Agent: agents[host].ID, Subject: activity.SubjectAccept})
	}
	return id, err
}

func (m Matches) checkRequest(ctx context.Context, request *resource.NewMatch) ([]orchestrator.Agent, error) {
	if _, err := CheckPlay(request.Play); err != nil {
		return nil, err
	}
	switch rule := cradle.CheckText(request.Character, cradle.MaxLine); {
	case request.Character == "" && len(request.Players) != 2:
		return nil, resource.Invalid("players", "has %d entries; name two, or one and a character", len(request.Players))
	case request.Character == "":
	case len(request.Players) != 1:
		return nil, resource.Invalid("players", "has %d entries; name one to play a character", len(request.Players))
	case rule != "":
		return nil, resource.Invalid("character", "%s", rule)
	case !slices.Contains([]resource.Venue{"", resource.VenueAuto, resource.VenueWorld}, request.Venue):
		return nil, resource.Invalid("venue", "must be world to play one of the game's own characters")
	default:
		request.Venue = resource.VenueWorld
	}
	if err := m.Fleet.CheckSecrecy("character", request.Character); err != nil {
		return nil, err
	}
	agents, err := m.FindAll(ctx, "players", request.Players)
	for i := 0; i < len(agents) && err == nil; i++ {
		err = m.CheckPlayer(fmt.Sprintf("players[%d]", i), &agents[i], request.Game)
	}
	if err == nil {
		err = m.Fleet.CheckCaps(ctx, orchestrator.AllCaps, agents...)
	}
	return agents, err
}

func (m Matches) create(ctx context.Context, draft *activity.Stage, match *script, a store.NewActivity) (string, error) {
	for _, member := range draft.Members {
		draft.Also(store.ShowTable(member.ID, draft.PublicID, draft.Now, clock.Never))
	}
	return m.Create(ctx, draft, match, a)
}

// Fixture is one game of a tournament.
type Fixture struct {
	Tournament string `json:"tournament"`
	Number     int    `json:"number"`
	Round      int    `json:"round"`
	// Event is the tournament's name, for records.
	Event string `json:"event,omitempty"`
}

// Arrange starts a tournament's match under the given ID, unless it exists. Both players are asked,
// and the tournament is told of the end, with SubjectEnded and the ID as the text.
func (m Matches) Arrange(ctx context.Context, id string, fixture Fixture, play resource.Play, players [2]activity.Member) error {
	agents, err := m.Fleet.Observed(ctx, players[host].ID, players[guest].ID)
	if err != nil {
		return err
	}
	for side := range agents {
		agents[side].Name = cmp.Or(agents[side].Name, players[side].Name) // a removed entrant forfeits under its last name
	}
	draft, err := m.Draft(play.Staging, agents, activity.Needs{})
	if err != nil {
		return err
	}
	match := newScript(play)
	draft.PublicID, match.Fixture, match.Seed = id, &fixture, match.Seed+uint64(fixture.Number)
	_, err = m.create(ctx, draft, match, store.NewActivity{})
	return err
}

// Invited makes a match of an invitation that someone made to the agent in its world.
func (m Matches) Invited(ctx context.Context, agent orchestrator.Agent, invitation session.Invitation) error {
	table, stranger := invitation.Table, 1-invitation.Table.Seat(invitation.Character)
	if _, err := games.Lookup(table.GameName()); err != nil {
		m.Fleet.Log.Info("an agent was invited to a game that the gateway cannot make out", "agent", agent.Name)
		return nil
	}
	if known, err := m.MatchAt(ctx, agent.ID, convert[cradle.ID](table.ID)); known != "" || err != nil {
		return err
	}
	match := newScript(resource.Play{Game: table.GameName()})
	match.Outsider = &outsider{Character: cradle.ID(table.Players[stranger]), Name: table.Names[stranger], Table: table.ID}
	match.Agreed[guest] = true
	draft, err := m.Draft(resource.Staging{Venue: resource.VenueWorld}, []orchestrator.Agent{agent}, activity.Needs{})
	if err == nil {
		_, err = m.create(ctx, draft, match, store.NewActivity{})
	}
	return err
}
