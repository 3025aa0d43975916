package missions

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

// posting is what tells the request from any like it. Cradle does not say which ID a requestMission was given.
type posting struct {
	// Earlier are the IDs that were on the board before it was handed in.
	Earlier []cradle.ID `json:"earlier,omitempty"`
	// Cut is set if the board may then have had others.
	Cut bool `json:"cut,omitempty"`
	// Sent is set while a request may have reached the desk.
	Sent bool `json:"sent,omitempty"`
}

func (m *script) requestArgs() map[string]any {
	args := map[string]any{"title": m.Title, "body": m.Body, "kind": m.Kind}
	if m.Kind != cradle.MissionMessage {
		args["scene"], args["target"], args["quantity"] = m.Scene, m.Target, m.Quantity
	}
	return args
}

// post hands the request in, and looks for it. It is handed in again only when the last one is known not to have arrived.
func (m *script) post(s *activity.Stage) {
	m.begin(s, client, cradle.VerbRequestMission)
	if m.Post.Sent && !m.search(s) {
		return
	}
	switch sight := s.Actors[client].Sight; {
	case m.spent(s, client, deskTries):
		s.Fail(m.Errand.Failure, "%s", m.setback(s, client))
	// The first pause lets the board catch up with any request that the client made just before.
	case sight != nil && m.Errand.Tries < deskTries && m.due(s, client, false):
		m.Post, s.Owing = posting{Sent: true, Cut: !sight.ShowsWholeBoard()}, true
		for _, request := range sight.Missions {
			m.Post.Earlier = append(m.Post.Earlier, request.Key())
		}
		m.give(s, client, m.requestArgs())
	}
}

// search looks for the request that was sent, and reports whether it is sure that there is none.
func (m *script) search(s *activity.Stage) (none bool) {
	if tried := s.Outcome(order); tried.Phase.Ended() && tried.SentAt == nil {
		m.underway(s, client)
		m.Post.Sent, s.Owing = false, false
		return true
	}
	underway, sight := m.underway(s, client), s.Actors[client].Sight
	if sight == nil {
		return false
	}
	caughtUp := !underway && m.Absence.outlasts(s, client, shortLull)
	found, failure := m.Post.candidates(sight.Missions, m.resembles), m.Errand.Failure
	// On a board that was cut, an older twin may come into view before ours does.
	sure := len(found) == 1 && (!m.Post.Cut || caughtUp || found[0].State == cradle.MissionSubmitted)
	unknown := failure == resource.ReasonOutcomeUnknown
	refused := m.Errand.Phase == cradle.Failed && !unknown
	// A command that was cut off may have got as far as the desk. If Cradle cannot even say that it was, only the whole board will do.
	lost := failure != "" && len(found) == 0 && (!unknown || sight.ShowsWholeBoard())
	switch {
	case sure && (!refused || !m.Post.Cut):
		m.Board, m.Post, m.Absence = new(postingOf(found[0])), posting{Sent: true}, lull{}
		s.Decide("Found the request on the board, under the ID %s.", m.Board.ID)
	case !caughtUp:
	case refused, lost && m.Absence.outlasts(s, client, longLull):
		m.Post.Sent, m.Absence, s.Owing = false, lull{}, false
		return true
	case len(found) > 1:
		m.abandon(s, ReasonAmbiguous, "several requests like this one have appeared on the board, and Cradle does not say which it is")
	case unknown && !lost && m.Absence.outlasts(s, client, 5*longLull):
		m.abandon(s, resource.ReasonOutcomeUnknown, "Cradle lost track of the request, and shows too little of the board to tell whether it arrived")
	case !s.Overdue():
	case sight.ShowsWholeBoard():
		m.abandon(s, ReasonNotOnBoard, "the request was handed in, but never appeared on the board")
	default:
		m.abandon(s, ReasonOutOfSight, "the request was handed in, but is not among the few that Cradle shows; delete older requests to make room")
	}
	return false
}

// abandon ends a mission whose request cannot be withdrawn, since its ID is not known.
func (m *script) abandon(s *activity.Stage, reason, why string) {
	s.Owing = false
	s.Fail(reason, "%s", why)
}

// candidates are the requests that may be the one just handed in.
func (p posting) candidates(board []cradle.Mission, resembles func(*cradle.Mission) bool) (found []*cradle.Mission) {
	for i := range board {
		request := &board[i]
		if request.Mine && request.Key() != "" && !slices.Contains(p.Earlier, request.Key()) && resembles(request) && (!p.Cut || p.couldBeNew(request)) {
			found = append(found, request)
		}
	}
	if fresh := slices.DeleteFunc(slices.Clone(found), func(r *cradle.Mission) bool { return r.State != cradle.MissionSubmitted }); len(fresh) > 0 {
		return fresh
	}
	return found
}

// couldBeNew rules out a request that was only beyond the cut: one that is closed, or numbered below an earlier one.
func (p posting) couldBeNew(request *cradle.Mission) bool {
	number, err := strconv.Atoi(string(request.Key()))
	older := err == nil && slices.ContainsFunc(p.Earlier, func(id cradle.ID) bool {
		earlier, err := strconv.Atoi(string(id))
		return err == nil && earlier > number
	})
	return request.State == cradle.MissionSubmitted || !older && !cradle.MissionClosed(request.State)
}

// resembles allows for a board that tidies a text, or shortens it.
func (m *script) resembles(request *cradle.Mission) bool {
	return cmp.Or(request.Kind, m.Kind) == m.Kind && stands(m.Title, request.Title) && stands(m.Body, request.Body)
}

// stands reports whether what the board shows is the start of a text or holds it, going by letters and digits alone.
func stands(text, shown string) bool {
	letters := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.In(r, unicode.L, unicode.N) {
				return r
			}
			return -1
		}, resource.FoldName(text))
	}
	text, shown = letters(text), letters(shown)
	return strings.HasPrefix(text, shown) || strings.Contains(shown, text)
}

// stages orders the states, so that the observation that lags does not undo the other.
var stages = slices.Concat(cradle.MissionCourse[:4], []string{cradle.MissionCancelling, cradle.MissionFailed, cradle.MissionReported})

// read notes how the board shows the request, by whichever member's observation is further on, and reports whether any shows it.
func (m *script) read(s *activity.Stage) bool {
	var request *cradle.Mission
	for member := range s.Actors {
		if seen := m.find(s, member); seen != nil && (request == nil || slices.Index(stages, seen.State) >= slices.Index(stages, request.State)) {
			request = seen
		}
	}
	if request == nil {
		return false
	}
	seen := postingOf(request)
	if seen.State != m.Board.State || seen.Progress != m.Board.Progress {
		m.tell(s, seen)
	}
	m.Board = &seen
	return true
}

// find gives the request as a member sees it, or nil.
func (m *script) find(s *activity.Stage, member int) *cradle.Mission {
	if sight := s.Actors[member].Sight; sight != nil {
		for i := range sight.Missions {
			// A new save of the game may give the ID to another request.
			if request := &sight.Missions[i]; request.Key() == m.key() && m.resembles(request) {
				return request
			}
		}
	}
	return nil
}

func (m *script) key() cradle.ID { return (&cradle.Mission{ID: m.Board.ID}).Key() }

func (m *script) tell(s *activity.Stage, seen resource.Posting) {
	if m.Kind == cradle.MissionMessage {
		s.Decide("The board shows the request as %s.", seen.State)
	} else {
		s.Decide("The board shows the request as %s, with %d of %d.", seen.State, seen.Progress, m.Quantity)
	}
}

func postingOf(request *cradle.Mission) resource.Posting {
	const mostLetters = 3
	shown := resource.Posting{ID: request.ID, State: cradle.Clip(request.State, cradle.MaxLine), Progress: int(request.Progress), Correspondence: []resource.Letter{}}
	for _, letter := range request.Letters[max(len(request.Letters)-mostLetters, 0):] {
		shown.Correspondence = append(shown.Correspondence, resource.Letter{Name: cradle.Clip(letter.Name, cradle.MaxLine), Text: cradle.Clip(letter.Text, cradle.MaxReply)})
	}
	return shown
}
