package talks

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"cradle-gateway/brain/mind"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

// askForTurn gets the next turn from whoever decides for its agent.
func (t *script) askForTurn(ctx context.Context, s *activity.Stage) {
	member := t.memberAt(t.taken())
	speaker := s.Actors[member]
	if speaker.Brain == resource.BrainExternal {
		if !t.Asked {
			s.Expect(t.AnswerTime, "waiting for %s to speak", speaker.Name)
			t.ask(s, member, t.taken()+1)
		} else if s.Overdue() {
			s.Fail(activity.ReasonNoAnswer, "%s did not speak in time", speaker.Name)
		}
		return
	}
	var said mind.Utterance
	err := s.Think(ctx, member, func(ctx context.Context, self mind.Self) (_ resource.Decision, err error) {
		said, err = t.fleet.Brains.Say(ctx, speaker.Brain, t.conversation(s, member, self))
		return said.Decision, err
	})
	switch {
	case errors.Is(err, activity.ErrUndecided):
	case err != nil:
		s.Fail(activity.ReasonBrainFailed, "%s got no line from its brain %s", speaker.Name, speaker.Brain)
	case said.Text == "":
		s.Decided(said.Decision, "passed for "+speaker.Name)
		t.take(s, "", orchestrator.Message{})
	default:
		s.Decided(said.Decision, "chose a line for "+speaker.Name)
		t.take(s, said.Text, orchestrator.Message{})
	}
}

func (t *script) conversation(s *activity.Stage, member int, self mind.Self) mind.Conversation {
	members := len(s.Members)
	c := mind.Conversation{
		Self: self, Seed: t.Seed + uint64(member), Topic: t.Topic, Others: slices.Delete(s.Names(), member, member+1),
		TurnsLeft: (t.Turns - t.taken() + members - 1) / members,
	}
	for turn, text := range t.texts() {
		if speaker := t.memberAt(turn); text != "" {
			c.Lines = append(c.Lines, mind.Line{Speaker: s.Members[speaker].Name, Text: text, Own: speaker == member})
		}
	}
	return c
}

// take adds the next turn. With no text, it is passed.
func (t *script) take(s *activity.Stage, text string, sentAs orchestrator.Message) {
	turn, pieces := t.taken(), mind.Split(text)
	if len(pieces) == 0 {
		pieces = []string{""}
	}
	for _, piece := range pieces {
		t.Lines = append(t.Lines, line{Turn: turn, Text: piece})
	}
	t.Lines[len(t.Lines)-1].For = sentAs
	// A line that comes early leaves the wait that is under way as it is.
	if s.State == resource.Running && t.Spoken == len(t.Lines)-len(pieces) && s.Outcome(echoOrder).Phase == "" {
		t.Asked = false
		s.Expect(activity.StepTime, "talking")
	}
}

// texts gives each turn whole.
func (t *script) texts() []string {
	texts := make([]string, t.taken())
	for _, l := range t.Lines {
		texts[l.Turn] = strings.TrimSpace(texts[l.Turn] + " " + l.Text)
	}
	return texts
}

// lastRound reports whether everyone's latest turn fits, given that speaker's earlier ones.
func (t *script) lastRound(fits func(text string, earlier []string) bool) bool {
	texts, members := t.texts(), len(t.Agreed)
	for turn := len(texts) - members; turn < len(texts); turn++ {
		var earlier []string
		for own := turn - members; own >= 0; own -= members {
			earlier = append(earlier, texts[own])
		}
		if turn < 0 || !fits(texts[turn], earlier) {
			return false
		}
	}
	return true
}

// repeats reports whether a text is nearly one of the earlier ones. It goes by pairs of letters, which works without
// knowing a language's words, and forgives a changed ending, case or punctuation.
func repeats(text string, earlier []string) bool {
	const nearly = 0.9
	pairs := letterPairs(text)
	return slices.ContainsFunc(earlier, func(other string) bool {
		shared, theirs := 0, letterPairs(other)
		for pair := range theirs {
			if pairs[pair] {
				shared++
			}
		}
		return other == text || shared > 0 && 2*float64(shared) >= nearly*float64(len(pairs)+len(theirs))
	})
}

func letterPairs(text string) map[[2]rune]bool {
	pairs, before := map[[2]rune]bool{}, rune(0)
	for _, letter := range resource.FoldName(text) {
		if unicode.In(letter, unicode.L, unicode.N) {
			pairs[[2]rune{before, letter}], before = true, letter
		}
	}
	return pairs
}
