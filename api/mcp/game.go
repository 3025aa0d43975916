package mcp

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/pilot"
	"cradle-gateway/resource"
)

type inviteInput struct {
	subject
	Game      string         `json:"game"`
	Opponent  string         `json:"opponent,omitempty" jsonschema:"The name of an agent of this gateway"`
	Character string         `json:"character,omitempty" jsonschema:"Instead of an opponent, one of the game's own people: an id from look, or any"`
	Venue     resource.Venue `json:"venue,omitempty" jsonschema:"For an opponent. gateway, the default, is quick and free; world is a table in the game, which both must share"`
	retry
	patience
}

// choice is the part of an input that names a table.
type choice struct {
	Match string `json:"match,omitempty" jsonschema:"The table's match id; needed only if several would fit"`
}

type answerInput struct {
	subject
	Answer string `json:"answer"`
	Reason string `json:"reason,omitempty" jsonschema:"Why you decline or resign, for the others to read"`
	choice
	Talk string `json:"talk,omitempty" jsonschema:"The talk's id, in place of match; needed only to leave it, or if several would fit"`
	patience
}

// The values of an answer.
const (
	answerAccept  = "accept"
	answerDecline = "decline"
	answerResign  = "resign"
	answerPass    = "pass"
)

func invited(t pilot.Table) bool { return t.Invited }

type moveInput struct {
	subject
	Move string `json:"move" jsonschema:"One of the legal moves, as the table spells them: e2e4 in chess (Nf3 also does), h8 on a grid, 4 in connect4, pass"`
	choice
	patience
}

func (s *Server) addGameTools(box toolbox) {
	addForAgent(box, tool{name: "invite", title: "Invite someone to a game", effect: adds,
		description: "Invite an opponent or a character to a game, and wait for your first move or a refusal. " +
			"A game at the gateway's own table does not happen in Cradle, and takes no control of the character."}, s.invite)
	addForAgent(box, tool{name: "answer", title: "Accept, decline, resign or pass", effect: destroys,
		description: "Accept or decline an invitation to a game or a talk, resign a game, or pass your turn in a talk. " +
			"To end a talk that is under way, decline with its id. After accepting a game, it waits for your first move.",
		choices: map[string][]string{"answer": {answerAccept, answerDecline, answerResign, answerPass}}}, s.answer)
	addForAgent(box, tool{name: "move", title: "Make a move in a game", effect: adds,
		description: "Make your move in a game, wait for the opponent's, and get the new board with your legal moves, or the result. " +
			"If the opponent is slow, call wait. To walk somewhere, use act."}, s.move)
}

func (s *Server) invite(c character, in inviteInput, a *answer) error {
	end := in.deadline()
	request := resource.NewMatch{Players: []string{c.id}, Character: in.Character}
	request.Game, request.Venue = in.Game, in.Venue
	if (in.Opponent == "") == (in.Character == "") {
		return resource.Invalid("opponent", "or character must be given, and not both")
	} else if in.Opponent != "" {
		request.Players, request.Venue = append(request.Players, in.Opponent), cmp.Or(in.Venue, resource.VenueGateway)
	}
	match, err := s.pilots.Invite(c, c.caller, request, in.ID)
	if err != nil {
		return err
	}
	return s.follow(c, pilot.Table{Table: resource.Table{ID: match.PublicID}}, end, a)
}

func (s *Server) answer(c character, in answerInput, a *answer) error {
	if talk, err := s.talkMeant(c, in); err != nil {
		return err
	} else if talk != "" {
		return s.answerTalk(c, talk, in, a)
	}
	end, m := in.deadline(), s.pilots.Matches
	respond, wanted, fits := pilot.Response(m.Accept), "open invitation", invited
	switch in.Answer {
	case answerDecline:
		respond = m.Decline
	case answerResign:
		respond, wanted, fits = m.Resign, "unfinished game", func(t pilot.Table) bool { return !t.Over && !t.Invited }
	}
	table, err := s.pick(c, in.Match, wanted, fits)
	if err != nil {
		return err
	} else if table.CradleID != nil {
		return resource.Invalid("match", "is a table that the character's own play opened; leave it with release, or act with interrupt")
	}
	if _, err := s.pilots.Answer(c, c.caller, respond, table.ID, resource.Answer{Agent: c.id, Reason: in.Reason}); err != nil {
		return err
	}
	return s.follow(c, table, end, a)
}

func (s *Server) move(c character, in moveInput, a *answer) error {
	end := in.deadline()
	table, err := s.pick(c, in.Match, "game in which it is your move", myMove)
	if err != nil {
		return err
	}
	at := slices.Index(spellAll(table.Game, table.Legal), strings.ToLower(strings.TrimSpace(in.Move)))
	if at < 0 && table.Game == "chess" {
		at = algebraic(s.movesMade(c, table), table.Legal, in.Move)
	}
	if at < 0 {
		a.fail(cradle.CodeMoveRejected)
		s.describe(c, table, a)
		return nil
	}
	args := map[string]any{}
	for field, value := range table.Legal[at] {
		args[field] = value
	}
	if args["match"] = table.ID; table.CradleID != nil {
		args["match"] = table.CradleID
	}
	command, err := s.run(c, order{Verb: cradle.VerbGameMove, Args: args}, end)
	if err != nil {
		return err
	} else if command.Phase != cradle.Completed {
		s.report(c, command, a)
		return nil
	}
	a.say("Your move was made.")
	return s.follow(c, table, end, a)
}

// pick finds the table that the caller names, or else the only one that fits.
func (s *Server) pick(c character, match, wanted string, fits func(pilot.Table) bool) (pilot.Table, error) {
	tables, err := s.pilots.Tables(c, c.id)
	tables = slices.DeleteFunc(tables, func(t pilot.Table) bool { return match == "" && !fits(t) || match != "" && t.ID != match })
	switch {
	case err != nil:
		return pilot.Table{}, err
	case len(tables) == 0 && match != "":
		return pilot.Table{}, resource.Errorf(resource.NotFound, "the agent is at no table with this match id")
	case len(tables) == 0:
		return pilot.Table{}, resource.Errorf(resource.NotFound, "there is no %s; wait tells you what happens next", wanted)
	case len(tables) > 1 && match == "":
		return pilot.Table{}, resource.Invalid("match", "is required, because there is more than one %s; wait shows them", wanted)
	}
	return tables[max(slices.IndexFunc(tables, fits), 0)], nil // Cradle may use an ID again
}

// follow waits until a table has moved on from how it was to the player's next turn, or to its end, and shows it.
func (s *Server) follow(c character, before pilot.Table, end time.Time, a *answer) error {
	var table *pilot.Table
	_, err := s.pilots.AwaitTables(c, c.id, time.Until(end), func(tables []pilot.Table) bool {
		table = nil
		for i, t := range tables {
			if t.ID == before.ID && (table == nil || table.Over) {
				table = &tables[i]
			}
		}
		if table != nil && table.CradleID != nil && samePosition(*table, before) {
			table.Legal = nil // Cradle's observation lags its result
		}
		return table == nil || table.Over || myMove(*table)
	})
	switch {
	case err != nil:
		return err
	case table == nil:
		a.say("That game is over, and its table is gone.")
	default:
		if s.describe(c, *table, a); table.Over && table.CradleID == nil {
			c.reader.Told(c, resource.EventResult, table.ID)
		}
	}
	return nil
}

func samePosition(a, b pilot.Table) bool {
	return bytes.Equal(a.Board, b.Board) && reflect.DeepEqual(a.Legal, b.Legal)
}
