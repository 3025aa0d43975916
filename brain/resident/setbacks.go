package resident

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
)

// How long a failure keeps a resident from trying again.
const (
	// targetPause is for a target that was missing or busy: the next observation may show another.
	targetPause = 10 * time.Minute
	// conditionPause is for a reason that the observation does not show, such as an empty store.
	conditionPause = 45 * time.Minute
	// verbPause is for a verb whose last two tries failed, whatever their arguments.
	verbPause = time.Hour
	// repeatPause is for a command whose last two tries failed.
	repeatPause = 6 * time.Hour
	// closedPause is for a place or a calling that is closed to the character.
	closedPause = 24 * time.Hour
)

// barred reports whether the character's failures speak against a command.
func (c choice) barred(command cradle.Command, scene string) bool {
	// Each counts the failures since the last success, which ends the count.
	var ofVerb, ofCommand streak
	for i, deed := range slices.Backward(c.Deeds) {
		age := c.Now.Sub(deed.At)
		if age < closedPause && closes(deed, command.Verb, scene) {
			return true
		}
		if deed.Verb != command.Verb {
			continue
		}
		justNow := i == len(c.Deeds)-1 && age < targetPause
		if failures := ofVerb.add(deed, age); failures == 1 && justNow || failures == 2 && ofVerb.age < verbPause {
			return true
		}
		if !bytes.Equal(deed.Args, command.Args) {
			continue
		}
		if failures := ofCommand.add(deed, age); failures == 1 && age < pauseAfter(deed.Failure) || failures == 2 && ofCommand.age < repeatPause {
			return true
		}
	}
	return false
}

// streak counts failures back from the latest try.
type streak struct {
	failures int
	age      time.Duration // of the latest
	ended    bool
}

// add returns the deed's place in the streak, or 0 if it is no part of it.
func (s *streak) add(deed mind.Deed, age time.Duration) int {
	if s.ended = s.ended || deed.Failure == ""; s.ended {
		return 0
	}
	if s.failures++; s.failures == 1 {
		s.age = age
	}
	return s.failures
}

func pauseAfter(reason string) time.Duration {
	switch reason {
	case cradle.CodeNoTarget, cradle.CodeTargetBusy, cradle.CodeNotAvailable:
		return targetPause
	default:
		return conditionPause
	}
}

// closes reports whether a deed showed that a scene, or hunting, is not for this character.
func closes(deed mind.Deed, verb, scene string) bool {
	switch deed.Failure {
	case cradle.CodeSceneBlocked, cradle.CodeTooDangerous, cradle.CodeNotAFighter:
	default:
		return false
	}
	var args struct{ Scene string }
	_ = json.Unmarshal(deed.Args, &args) // there may be none
	if deed.Verb == "hunt" {
		args.Scene = cmp.Or(args.Scene, deed.Scene)
	}
	return verb == "hunt" && deed.Failure == cradle.CodeNotAFighter || scene != "" && scene == args.Scene
}

// since counts the deeds with one of the verbs that completed after the last try of another.
func (c choice) since(last string, verbs ...string) (count int) {
	for _, deed := range slices.Backward(c.Deeds) {
		if deed.Verb == last {
			break
		}
		if deed.Failure == "" && slices.Contains(verbs, deed.Verb) {
			count++
		}
	}
	return count
}

// lately counts the tries of any of the verbs among the latest deeds, if they were within the hour.
func (c choice) lately(deeds int, verbs ...string) (count int) {
	for _, deed := range c.Deeds[max(len(c.Deeds)-deeds, 0):] {
		if slices.Contains(verbs, deed.Verb) && c.Now.Sub(deed.At) < time.Hour {
			count++
		}
	}
	return count
}

// stumbling reports whether the last two deeds failed.
func (c choice) stumbling() bool {
	n := len(c.Deeds)
	return n >= 2 && c.Deeds[n-1].Failure != "" && c.Deeds[n-2].Failure != "" && c.Now.Sub(c.Deeds[n-1].At) < verbPause
}
