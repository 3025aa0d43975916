package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
)

const maxNewCharacters = 100

// control is a route that works a switch. Its errors are all the caller's.
type control struct {
	pattern string
	example string // of its body
	serve   controlFunc
}

// controlFunc is given the account's ID, or "" on a route that names none.
type controlFunc func(s *Sandbox, id string, body io.Reader) (reply any, err error)

const oneAccount = "/sandbox/accounts/{account}"

var controls = []control{
	{"GET /sandbox/accounts", "", query(func(s *Sandbox, _ string) any { return object{"accounts": s.Accounts()} })},
	{"POST /sandbox/worlds", `{"names":["Ari","Bo"],"new_style":false,"fighters":false}`, withBody(addWorld)},
	{"POST /sandbox/faults", `{"latency":"200ms","lose_reply":0.1,"ops":["actions"]}`, withBody(setFaults)},
	{"GET " + oneAccount + "/ledger", "", query(func(s *Sandbox, id string) any { return s.Ledger(time.Now(), id) })},
	{"POST " + oneAccount + "/faults", `{"server_error":1,"count":3}`, withBody(setFaults)},
	{"POST " + oneAccount + "/online", `{"online":false}`, withBody(setOnline)},
	{"POST " + oneAccount + "/throttle", `{"for":"30s"}`, withBody(throttle)},
	{"POST " + oneAccount + "/delay", `{"verb":"rest","for":"3m"}`, withBody(delay)},
	{"POST " + oneAccount + "/refuse", `{"command":"rest-1"}`, withBody(refuse)},
	{"POST " + oneAccount + "/invite", `{"game":"chess"}`, withBody(invite)},
	{"POST " + oneAccount + "/occupy-tables", `{"scene":"f1","for":"3m"}`, withBody(occupyTables)},
	{"POST " + oneAccount + "/reception", `{"takes":"3m"}`, withBody(slowReception)},
	{"GET " + oneAccount + "/board", "", query(func(s *Sandbox, id string) any { return object{"requests": s.Board(time.Now(), id)} })},
	{"POST " + oneAccount + "/weaken", "", button(func(s *Sandbox, id string) { s.Weaken(time.Now(), id) })},
	{"POST " + oneAccount + "/reload", "", button(func(s *Sandbox, id string) { s.Reload(time.Now(), id) })},
	{"POST " + oneAccount + "/exhaust", "", button(func(s *Sandbox, id string) { s.Exhaust(time.Now(), id) })},
	{"POST " + oneAccount + "/persona", "", button((*Sandbox).SetPersona)},
	{"POST " + oneAccount + "/race-next-save", "", button((*Sandbox).RaceNextSave)},
	{"POST " + oneAccount + "/damage-record", "", button((*Sandbox).DamageRecord)},
	{"POST " + oneAccount + "/revoke-key", "", button((*Sandbox).RevokeKey)},
	{"POST " + oneAccount + "/issue-key", "", query(func(s *Sandbox, id string) any { return object{"key": s.IssueKey(id)} })},
}

var done = object{"ok": true}

// withBody decodes strictly, and takes no body for an empty object.
func withBody[Body any](serve func(*Sandbox, string, Body) (any, error)) controlFunc {
	return func(s *Sandbox, id string, r io.Reader) (any, error) {
		var body Body
		decoder := json.NewDecoder(r)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&body); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		return serve(s, id, body)
	}
}

func query(answer func(*Sandbox, string) any) controlFunc {
	return withBody(func(s *Sandbox, id string, _ struct{}) (any, error) { return answer(s, id), nil })
}

func button(press func(*Sandbox, string)) controlFunc {
	return query(func(s *Sandbox, id string) any {
		press(s, id)
		return done
	})
}

type duration time.Duration

func (d *duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err == nil && parsed < 0 {
		return errors.New("a duration must not be negative")
	}
	*d = duration(parsed)
	return err
}

type worldBody struct {
	Names    []string `json:"names"`
	NewStyle bool     `json:"new_style"`
	Fighters bool     `json:"fighters"`
}

func addWorld(s *Sandbox, _ string, body worldBody) (any, error) {
	if len(body.Names) == 0 || len(body.Names) > maxNewCharacters {
		return nil, fmt.Errorf("names must list 1 to %d characters", maxNewCharacters)
	}
	characters := make([]Character, len(body.Names))
	for i, name := range body.Names {
		if rule := cradle.CheckText(name, cradle.MaxLine); rule != "" {
			return nil, fmt.Errorf("names[%d] %s", i, rule)
		}
		characters[i] = Character{Name: name, Fighter: body.Fighters}
	}
	kind := Original
	if body.NewStyle {
		kind = NewStyle
	}
	return object{"accounts": s.AddWorld(time.Now(), kind, characters...)}, nil
}

type faultsBody struct {
	Faults
	Latency duration `json:"latency"`
}

func setFaults(s *Sandbox, id string, body faultsBody) (any, error) {
	body.Faults.Latency = time.Duration(body.Latency)
	if err := body.Validate(); err != nil {
		return nil, err
	}
	s.SetFaults(id, body.Faults)
	return done, nil
}

func setOnline(s *Sandbox, id string, body struct{ Online *bool }) (any, error) {
	if body.Online == nil {
		return nil, errors.New("online must be true or false")
	}
	s.SetOnline(time.Now(), id, *body.Online)
	return done, nil
}

func throttle(s *Sandbox, id string, body struct{ For duration }) (any, error) {
	if body.For == 0 {
		return nil, errors.New(`for must be a duration such as "30s"`)
	}
	s.Throttle(time.Now(), id, time.Duration(body.For))
	return done, nil
}

type delayBody struct {
	Verb string
	For  duration
}

func delay(s *Sandbox, id string, body delayBody) (any, error) {
	if !slices.Contains(originalVerbs, body.Verb) {
		return nil, fmt.Errorf("verb must be one of %v", originalVerbs)
	}
	s.Delay(id, body.Verb, time.Duration(body.For))
	return done, nil
}

func refuse(s *Sandbox, id string, body struct{ Command string }) (any, error) {
	if body.Command == "" {
		return nil, errors.New("command must be a command's ID")
	}
	s.Refuse(id, body.Command)
	return done, nil
}

func invite(s *Sandbox, id string, body struct{ Game string }) (any, error) {
	if _, err := games.Lookup(body.Game); err != nil {
		return nil, fmt.Errorf("game %w", err)
	}
	if !s.Invite(time.Now(), id, body.Game) {
		return nil, errors.New("the character must be free and well, in a scene with a free table, in a world that has games")
	}
	return done, nil
}

type occupyBody struct {
	Scene string
	For   *duration
}

func occupyTables(s *Sandbox, id string, body occupyBody) (any, error) {
	switch {
	case !slices.Contains(cradle.TableScenes, body.Scene):
		return nil, fmt.Errorf("scene must be one of %v", cradle.TableScenes)
	case body.For == nil:
		return nil, errors.New(`for must be a duration such as "3m", or "0s" to free the tables`)
	}
	s.OccupyTables(time.Now(), id, body.Scene, time.Duration(*body.For))
	return done, nil
}
