package store

import (
	"time"

	"cradle-gateway/clock"
)

// Effect is a further change that is stored in the same script as a step's
// own, so that a crash can never come between the two.
type Effect struct {
	keys []string
	args []any
}

func withEffects(keys []string, args []any, effects []Effect) ([]string, []any) {
	for _, effect := range effects {
		keys, args = append(keys, effect.keys...), append(args, effect.args...)
	}
	return keys, args
}

// Append adds an entry to an activity's journal.
func Append(activity string, entry []byte) Effect {
	return Effect{[]string{journalKey(activity)}, []any{"append", entry}}
}

// An activity's trail keeps so many of the latest entries, for so long after the last.
const (
	TrailLength = 1000
	TrailLife   = 7 * 24 * time.Hour
)

// Note adds an entry to an activity's trail.
func Note(activity string, entry []byte) Effect { return note(activity, entry, TrailLength) }

func note(id string, entry []byte, kept int) Effect {
	return Effect{[]string{trailKey(id)}, []any{"note", entry, kept, TrailLife.Milliseconds()}}
}

// Announce publishes news of an activity, for one agent or for none.
func Announce(news EventType, agent, activity string, data []byte) Effect {
	return Effect{nil, []any{"announce", string(news), agent, activity, data}}
}

// Tell puts a message in another activity's inbox.
func Tell(activity string, message []byte) Effect {
	return Effect{[]string{inboxKey(activity), dueKey(Activities, PartitionOf(activity))}, []any{"tell", activity, message}}
}

// Answer moves on a command that was submitted as an answer.
func Answer(agent string, now clock.Time, c CommandChange) Effect {
	return Effect{
		[]string{agentKey(agent), commandsKey(agent), endedKey(agent), dueKey(Sessions, PartitionOf(agent))},
		[]any{"answer", agent, int64(now), c.ID, c.stored(), string(c.Phase), c.Phase.Ended(), c.gist()},
	}
}

// Rate replaces an agent's rating at a game. The leaderboard goes by score.
func Rate(game, agent string, record []byte, score float64) Effect {
	return Effect{[]string{ratingsKey(game), ladderKey(game)}, []any{"rate", agent, record, score}}
}

// ShowTable lists a match among an agent's tables until the given time, and tells whoever watches them.
func ShowTable(agent, activity string, now, until clock.Time) Effect {
	return Effect{[]string{agentKey(agent), tablesKey(agent)}, []any{"show_table", agent, activity, int64(now), int64(until)}}
}

// Invitation is one agent's invitation of another to a game.
type Invitation struct {
	Game, Host, Guest string
}

// OpenInvitation has the match take in an invitation that crosses its own: see NewActivity.
func OpenInvitation(invitation Invitation, activity string) Effect {
	return Effect{[]string{invitationKey(invitation)}, []any{"open_invitation", activity}}
}

// CloseInvitation undoes OpenInvitation, after so long.
func CloseInvitation(invitation Invitation, activity string, linger time.Duration) Effect {
	return Effect{[]string{invitationKey(invitation)}, []any{"close_invitation", activity, linger.Milliseconds()}}
}
