package api_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
)

// reader follows an event stream as a browser would.
type reader struct {
	t      *testing.T
	lines  *bufio.Scanner
	lastID string
	close  func()
}

func (r *rig) listen(url, token, query, after string) *reader {
	ctx, cancel := context.WithTimeout(r.Context(), gatewaytest.Patience)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/api/v1/events?"+query, nil)
	require.NoError(r.T, err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Last-Event-Id": {after}}
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // cancel closes it
	require.NoError(r.T, err)
	r.Cleanup(cancel)
	require.Equal(r.T, []any{200, "text/event-stream"}, []any{response.StatusCode, response.Header.Get("Content-Type")})
	return &reader{t: r.T, lines: bufio.NewScanner(response.Body), close: cancel}
}

// frame reads up to the next blank line. It reports false at the end of the stream.
func (s *reader) frame() (name, data string, more bool) {
	for s.lines.Scan() {
		switch field, value, _ := strings.Cut(s.lines.Text(), ": "); field {
		case "id":
			s.lastID = value
		case "event":
			name = value
		case "data":
			data = value
		case "":
			if value == "" {
				return name, data, true
			}
		}
	}
	return "", "", false
}

func (s *reader) next() (event resource.Event) {
	s.t.Helper()
	for {
		name, data, more := s.frame()
		require.True(s.t, more, "the stream ended: %v", s.lines.Err())
		if data != "" {
			require.NoError(s.t, json.Unmarshal([]byte(data), &event))
			require.Equal(s.t, []string{name, s.lastID}, []string{string(event.Type), event.ID}, data)
			return event
		}
	}
}

// expect reads as many events as it is given, each in a few words.
func (s *reader) expect(want ...string) {
	s.t.Helper()
	var got []string
	for range want {
		e := s.next()
		words := []any{e.Type, e.Agent, e.State, e.Change}
		switch {
		case e.Command != nil:
			words = append(words, e.Command.ID, e.Command.Verb, e.Command.Phase, e.Command.Reason)
		case e.Speech != nil:
			words = append(words, e.Speech.Speaker+":", e.Speech.Text)
		case e.Match != nil:
			words = append(words, e.Match.Game, e.Match.Opponent, e.Match.Outcome)
		case e.Activity != nil:
			words = append(words, e.Activity.Kind, e.Activity.State)
		}
		got = append(got, strings.Join(strings.Fields(fmt.Sprintln(words...)), " "))
	}
	require.Equal(s.t, want, got)
}

func TestEventsAreTypedAndFiltered(t *testing.T) {
	r := start(t)
	r.SetBrain("external", "Bo")
	r.call("PATCH /agents/Bo", `{"tags":["Scouts"]}`).ok(200)
	second := r.AddNode()
	states, games := r.listen(second, r.Token, "type=session&tag=scouts", ""), r.listen(r.URL, r.Token, "type=invitation,turn&type=result", "")
	ofAl, ofBo := r.listen(second, r.Token, "agent=al&type=command,agent", ""), r.listen(r.URL, r.AgentToken("Bo"), "type=speech,result,activity", "")

	r.Submit("Al", `{"id":"held","verb":"rest"}`)
	r.call("POST /agents/Al/commands/held/cancel", "").ok(200)
	r.call("PATCH /agents/Al", `{"brain":"bot-easy"}`).ok(200)
	ofAl.expect("command Al held rest pending", "command Al held rest cancelled CANCELLED", "agent Al changed")

	// Cradle repeats the first line in every observation until the second is heard.
	for _, line := range []string{`one\nevent: gap`, "two"} {
		r.Ended("Bo", r.Submit("Bo", `{"verb":"say","args":{"text":"`+line+`"}}`)[0].ID)
	}
	r.call("POST /agents/Bo/release", "").ok(200)
	states.expect("session Bo active", "session Bo parked")

	match := r.call("POST /matches", `{"game":"gomoku","players":["Al","Bo"],"venue":"gateway"}`).ok(201)["public_id"].(string)
	games.expect("invitation Bo gomoku Al")
	r.call("POST /matches/"+match+"/accept", `{"agent":"Bo"}`).ok(200)
	games.expect("turn Bo gomoku Al")
	r.call("POST /matches/"+match+"/resign", `{"agent":"Bo"}`).ok(200)
	games.expect("result Al gomoku Bo won", "result Bo gomoku Al lost")

	var lines []string
	for e := ofBo.next(); e.Type != resource.EventResult; e = ofBo.next() {
		require.Equal(t, []any{resource.EventSpeech, "Bo", r.bo.ID}, []any{e.Type, e.Agent, e.AgentID})
		if e.Speech.Own && e.Speech.Source == "direct-input" {
			lines = append(lines, e.Speech.Text)
		}
	}
	require.Equal(t, "one\nevent: gap", lines[0])
	require.NotContains(t, lines[1:], lines[0])

	r.listen(r.URL, r.Token, "type=activity,result&activity="+match, "0").expect(
		"activity matches arranging", "activity matches running", "result Al gomoku Bo won", "result Bo gomoku Al lost", "activity matches finished")
}

func TestAStreamResumesWhereItLeftOffOrSaysThatItCannot(t *testing.T) {
	r := start(t)
	queue := func(id string) { r.Submit("Al", `{"id":"`+id+`","verb":"eat"}`) }
	stream := r.listen(r.URL, r.Token, "type=command", "")
	stream.frame() // a reader that has had no event yet still has a place
	stream.close()
	queue("1")
	queue("2")
	r.Restart()
	stream = r.listen(r.URL, r.Token, "type=command", stream.lastID)
	stream.expect("command Al 1 eat pending")
	afterFirst := stream.lastID
	queue("3")
	stream.expect("command Al 2 eat pending", "command Al 3 eat pending")

	r.Stop()
	options, err := redis.ParseURL(r.RedisURL)
	require.NoError(t, err)
	direct := redis.NewClient(options)
	defer direct.Close()
	require.NoError(t, direct.XTrimMinID(t.Context(), "{cgw}:events", stream.lastID).Err())
	r.Restart()
	r.listen(r.URL, r.Token, "type=command", afterFirst).expect("gap", "command Al 3 eat pending")

	fromAnotherStore := r.listen(r.URL, r.Token, "type=command", "99999999999999-0")
	fromAnotherStore.expect("gap")
	queue("4")
	fromAnotherStore.expect("command Al 4 eat pending")

	r.call("GET /events", "", "Last-Event-ID", "yesterday").invalid("Last-Event-ID", "must be")
	r.call("GET /events?type=speach", "").invalid("type", "must be one of: command")
	r.call("GET /events?agent=Cy", "").fails(404, "NOT_FOUND", "Cy")
	for _, name := range []string{"Al", "Cy"} {
		r.call("GET /events?agent="+name, "", "Authorization", "Bearer "+r.AgentToken("Bo")).fails(403, "FORBIDDEN", "only for its own agent")
	}
}

func TestRevokingATokenEndsWhatIsOpenUnderItOnEveryNode(t *testing.T) {
	r := start(t)
	second := r.AddNode()
	r.Submit("Al", `{"id":"held","verb":"rest"}`)
	for name, end := range map[string]func(token object){
		`{"name":"revoked"}`: func(token object) { r.call("DELETE /agents/Al/tokens/"+token["public_id"].(string), "").ok(200) },
		`{"expires_in":3}`:   func(object) {},
	} {
		token := r.call("POST /agents/Al/tokens", name).ok(201)
		stream, waited := r.listen(second, token["token"].(string), "", ""), make(chan answer)
		go func() {
			waited <- r.call("GET /agents/Al/commands/held?wait=5m", "", "Authorization", "Bearer "+token["token"].(string))
		}()
		end(token)
		var last string
		for _, data, more := stream.frame(); more; _, data, more = stream.frame() {
			last = data
		}
		require.NoError(t, stream.lines.Err())
		require.Contains(t, last, `"code":"UNAUTHENTICATED"`)
		(<-waited).fails(401, "UNAUTHENTICATED", "revoked")
	}
}

// A listener's queue holds 4,096 events, so this one overflows and reads the rest from the store.
func TestASlowListenerMissesNothing(t *testing.T) {
	r := start(t)
	fleet := r.Server.Services.Fleet
	listener, err := fleet.Listen(t.Context(), resource.EventFilter{Types: []resource.EventType{resource.EventCommand}}, "")
	require.NoError(t, err)
	defer listener.Close()
	_, err = listener.Next(t.Context(), 0)
	require.NoError(t, err)

	const rounds, each = 5, 500
	for range rounds {
		for range each / 100 {
			r.Submit("Al", strings.Split(strings.Repeat(`{"verb":"eat"} `, 100), " ")[:100]...)
		}
		r.call("POST /agents/Al/release", "").ok(200)
	}
	seen := map[string]int{}
	for total := 0; total < 2*rounds*each; {
		events, err := listener.Next(t.Context(), gatewaytest.Patience)
		require.NoError(t, err)
		require.NotEmpty(t, events)
		for _, e := range events {
			require.Equal(t, []string{"pending", "cancelled"}[seen[e.Command.ID]], string(e.Command.Phase))
			seen[e.Command.ID]++
			total++
		}
	}
	events, err := listener.Next(t.Context(), time.Millisecond)
	require.NoError(t, err)
	require.Empty(t, events)
}
