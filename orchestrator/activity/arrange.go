package activity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

const (
	reserveTime = time.Hour
	// lookTime allows for three of the slowest ticks, after a release's quiet one.
	lookTime   = 45 * time.Second
	settleTime = 15 * time.Minute
)

// worstCase is the most commands that an activity may cost either agent: a walk
// and the script, and for each setback a command to stand up, a walk and a retry.
func worstCase(needs Needs) int { return 1 + needs.Commands + 3*maxSetbacks }

// step advances the activity as far as one decision.
func (s *Stage) step(script Script, cancelled bool) {
	released := slices.IndexFunc(s.Actors, func(a Actor) bool { return a.released })
	switch {
	case cancelled:
		s.end(resource.Cancelled, ReasonStopped, "stopped on request")
	case released >= 0:
		s.end(resource.Cancelled, ReasonAgentReleased, s.Actors[released].Name+" was released")
	case s.Phase == reserving:
		s.reserve(script.Needs())
	case s.Phase == choosing:
		s.chooseVenue(script.Needs())
	case s.Phase == settling:
		s.settle(script.Needs())
	case s.Phase == gathering:
		s.gather()
	default:
		script.Perform(s)
	}
	if s.Overdue() {
		s.Fail(cmp.Or(s.trouble(), ReasonTimedOut), "gave up while %s", s.Detail)
	}
}

// trouble names what keeps a member from acting in its world, or "".
func (s *Stage) trouble() string {
	reasons := map[resource.AgentState]string{
		resource.Offline: cradle.CodeRuntimeOffline, resource.KeyRejected: string(resource.KeyNotAccepted), resource.Paused: ReasonAgentPaused,
	}
	for _, actor := range s.Actors {
		if reason := reasons[actor.Status]; reason != "" {
			return reason
		}
	}
	return ""
}

// reserve moves on as if it had the agents. The store lets that stand only if it can have them all.
func (s *Stage) reserve(needs Needs) {
	switch {
	case s.Overdue():
		s.Fail(ReasonAgentBusy, "another activity kept one of the agents for too long")
	case s.Venue == resource.VenueGateway, s.Venue == resource.VenueAuto && s.shortOfBudget(needs) != "":
		s.perform(resource.VenueGateway)
	default:
		s.Phase = choosing
		s.Expect(lookTime, "looking to see whether the agents share a world")
	}
}

func (s *Stage) perform(venue resource.Venue) {
	s.Venue, s.Phase, s.State = venue, performing, resource.Running
	s.Expect(StepTime, "about to begin")
}

// shortOfBudget says which member's day cannot cover the worst case, or "".
// Nothing else spends it meanwhile, because ordinary commands wait while an agent is reserved.
func (s *Stage) shortOfBudget(needs Needs) string {
	for _, actor := range s.Actors {
		if actor.Budget.DayLeft < worstCase(needs) {
			return fmt.Sprintf("%s has %d commands left today, and this may take %d", actor.Name, actor.Budget.DayLeft, worstCase(needs))
		}
	}
	return ""
}

// seenAfresh reports whether every member has been observed, under direct control, since the wait began.
func (s *Stage) seenAfresh() bool {
	return !slices.ContainsFunc(s.Actors, func(a Actor) bool { return a.Sight == nil || a.SeenAt < s.Since })
}

func (s *Stage) chooseVenue(needs Needs) {
	auto := s.Venue == resource.VenueAuto
	if !s.seenAfresh() {
		if auto && (s.trouble() != "" || s.Overdue()) {
			s.perform(resource.VenueGateway)
		}
		return
	}
	together, apart := compareWorlds(s.Actors[0].Sight, s.Actors[1].Sight)
	lacking := slices.IndexFunc(needs.Verbs, func(verb string) bool {
		return slices.ContainsFunc(s.Actors, func(a Actor) bool { return !a.Sight.Verbs.Allows(verb) })
	})
	switch {
	case auto && (!together || lacking >= 0):
		s.perform(resource.VenueGateway)
	case apart:
		s.Fail(ReasonDifferentWorlds, "%s are in different browsers, where Cradle cannot bring them together; use the gateway venue", strings.Join(s.Names(), " and "))
	case lacking >= 0:
		s.Fail(resource.ReasonVerbNotOffered, "this world has no %s; use the gateway venue", needs.Verbs[lacking])
	default:
		s.Venue, s.Phase = resource.VenueWorld, settling
		// The observations are current, so this wait keeps its Since.
		s.Deadline, s.Detail = s.Now.Add(settleTime), "waiting for earlier commands to end"
	}
}

// compareWorlds weighs the evidence that two characters are in one browser. It may show neither.
func compareWorlds(a, b *cradle.Observation) (together, apart bool) {
	streams := a.Speech.Stream != "" && b.Speech.Stream != ""
	switch {
	case a.Agent.ID == b.Agent.ID: // a character's ID is unique only within its world
		return false, true
	case streams && a.Speech.Stream == b.Speech.Stream, !streams && (a.Sees(b) || b.Sees(a)):
		return true, false
	default:
		return false, streams
	}
}

// settle waits for the characters to be free, and then picks where they meet.
func (s *Stage) settle(needs Needs) {
	for name := range s.Orders {
		if s.Outcome(name).Phase.Ended() {
			s.Forget(name)
		}
	}
	if len(s.Orders) > 0 || !s.seenAfresh() || slices.ContainsFunc(s.Actors, func(a Actor) bool { return a.Budget.InFlight > 0 }) {
		return
	}
	if short := s.shortOfBudget(needs); short != "" && s.Setbacks == 0 {
		s.Fail(string(resource.BudgetExhausted), "%s", short)
		return
	}
	if s.Scene = s.pickScene(needs); s.Scene == "" {
		s.Fail(ReasonNoMeetingPlace, "no scene is left to try")
		return
	}
	s.Phase = gathering
	s.Expect(StepTime, "walking to %s", s.Scene)
	for i, actor := range s.Actors {
		if actor.Sight.Agent.Scene != s.Scene {
			s.Give(walk(i), i, cradle.VerbMove, map[string]any{"scene": s.Scene})
		}
	}
}

func walk(member int) string { return fmt.Sprint("walk ", member) }

// pickScene prefers the least walking, and then what the observations offer. The scenes with tables are also the safe ones.
func (s *Stage) pickScene(needs Needs) string {
	scenes := slices.Clone(cradle.TableScenes)
	if here := s.Actors[0].Sight.Agent.Scene; !needs.Table && here != "" && here == s.Actors[1].Sight.Agent.Scene {
		scenes = append(scenes, here)
	}
	scenes = slices.DeleteFunc(scenes, func(scene string) bool { return slices.Contains(s.Unsuitable, scene) })
	if len(scenes) == 0 {
		return ""
	}
	effort := func(scene string) (total int) {
		for _, actor := range s.Actors {
			if !actor.Sight.CanEnter(scene) {
				total += len(s.Actors)
			}
			if actor.Sight.Agent.Scene != scene {
				total++
			}
		}
		return total
	}
	return slices.MinFunc(scenes, func(a, b string) int { return cmp.Compare(effort(a), effort(b)) })
}

// gather waits for each walk to be completed and for the observation, which can lag, to agree.
func (s *Stage) gather() {
	for i, actor := range s.Actors {
		switch walked := s.Outcome(walk(i)); {
		case walked.Phase.Ended() && walked.Phase != cradle.Completed:
			s.StartOver(walked.Phase == cradle.Failed, ReasonOf(walked), "%s could not walk to %s (%s)", actor.Name, s.Scene, ReasonOf(walked))
			return
		case walked.Phase != "" && walked.Phase != cradle.Completed, actor.Sight == nil:
			return
		case actor.Sight.Agent.Scene != s.Scene && walked.Phase == "": // it was still on its way somewhere when we took control
			s.Give(walk(i), i, cradle.VerbMove, map[string]any{"scene": s.Scene})
			return
		case actor.Sight.Agent.Scene != s.Scene:
			return
		}
	}
	s.Orders, s.Place = nil, cradle.Clip(s.Actors[0].Sight.PlaceName(), cradle.MaxLine)
	s.perform(resource.VenueWorld)
}
