package matches

import (
	"context"
	"encoding/json"
	"slices"

	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// The subjects of messages from a person who plays in an agent's place.
const (
	subjectTakeSeat  = "take_seat"
	subjectLeaveSeat = "leave_seat"
	subjectHandMove  = "hand_move"
)

// HandMove is a person's move for the agent whose seat they have.
type HandMove struct {
	Agent string `json:"-"`
	// After is how many moves the person saw. It keeps a late or repeated click from being played in another position.
	After int `json:"after"`
	// Move is an entry of the table's legal list.
	Move map[string]json.RawMessage `json:"move"`
}

// StartByHand is Start for two agents, with a person in the seat of the host, the guest or both from the outset.
// Taking a seat afterwards could come too late, since two bots can finish a game in a moment.
func (m Matches) StartByHand(ctx context.Context, request resource.NewMatch, sides [2]bool) (resource.Match, error) {
	if request.Character != "" {
		return resource.Match{}, resource.Invalid("character", "cannot be played by hand from the outset; take the seat once the match has been made")
	}
	agents, err := m.checkRequest(ctx, &request)
	if err != nil {
		return resource.Match{}, err
	}
	match := newScript(request.Play)
	match.Agreed = [2]bool{host: true, guest: sides[guest]}
	draft, err := m.Draft(request.Staging, agents, match.Needs())
	if err != nil {
		return resource.Match{}, err
	}
	for side, taken := range sides {
		if taken {
			match.handOver(draft, side)
		}
	}
	if _, err = m.create(ctx, draft, match, store.NewActivity{}); err != nil {
		return resource.Match{}, err
	}
	return m.Get(ctx, draft.PublicID, 0)
}

// TakeSeat has a person play for an agent, in this match only. The agent's brain is not changed, only not asked.
func (m Matches) TakeSeat(ctx context.Context, id string, answer resource.Answer) (resource.Match, error) {
	return m.Answer(ctx, id, subjectTakeSeat, answer, nil)
}

// LeaveSeat gives the seat back to the agent's brain.
func (m Matches) LeaveSeat(ctx context.Context, id string, answer resource.Answer) (resource.Match, error) {
	return m.Answer(ctx, id, subjectLeaveSeat, answer, nil)
}

// Move makes a person's move. The match drops it unless it is still legal and awaited when it arrives.
func (m Matches) Move(ctx context.Context, id string, move HandMove) (resource.Match, error) {
	agent, err := m.Fleet.FindIn(ctx, "agent", move.Agent)
	if err != nil {
		return resource.Match{}, err
	}
	text, err := json.Marshal(move)
	if err != nil {
		return resource.Match{}, err
	}
	return m.Tell(ctx, id, orchestrator.Message{Agent: agent.ID, Subject: subjectHandMove, Text: string(text)})
}

func (m *script) handOver(s *activity.Stage, side int) {
	if !m.ByHand[side] {
		m.ByHand[side], m.Handled[side] = true, true
		s.Decide("An operator took %s's seat.", s.Members[side].Name)
	}
}

// handBack stops the person's clock, so that the brain is asked afresh.
func (m *script) handBack(s *activity.Stage, side int) {
	if !m.ByHand[side] {
		return
	}
	if m.ByHand[side] = false; m.Asked[side] && s.State == resource.Running {
		m.Asked[side] = false
		s.Expect(activity.StepTime, "playing")
	}
	s.Decide("%s's brain has its seat back.", s.Members[side].Name)
}

func (m *script) hearHandMove(s *activity.Stage, side int, message orchestrator.Message) {
	move := convert[HandMove](json.RawMessage(message.Text))
	if m.ByHand[side] && s.State == resource.Running && move.After == len(m.Plies) {
		m.takeMove(s, side, message, move.Move)
	}
}

// awaitedHand gives the side whose seat a person has and whose move is awaited, or else any whose seat one has, or -1.
func (m *script) awaitedHand() int {
	for side, byHand := range m.ByHand {
		if byHand && m.Asked[side] {
			return side
		}
	}
	return slices.Index(m.ByHand[:], true)
}
