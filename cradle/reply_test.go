package cradle_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
)

func replyTo(op cradle.Op, status int, body string) cradle.Reply {
	return cradle.ParseReply(op, status, nil, []byte(body))
}

func TestAStatedCodeDecidesWhateverItsShapeAndStatus(t *testing.T) {
	for code, kind := range map[string]cradle.FailureKind{
		"QUEUE_FULL": cradle.QueueFull, "HISTORY_FULL": cradle.HistoryFull, "RUNTIME_OFFLINE": cradle.RuntimeOffline,
		"COMMAND_ID_CONFLICT": cradle.Refused, "MOVE_REJECTED": cradle.Refused,
	} {
		for _, shape := range []string{
			`{"error":%q}`, `{"error":{"code":%q}}`, `{"code":%q}`, `{"error":"Conflict","code":%q}`, `{"error":true,"message":[1],"code":%q}`,
		} {
			for _, status := range []int{200, 400, 401, 409, 429, 503} {
				failure := replyTo(cradle.OpActions, status, fmt.Sprintf(shape, code)).Failure
				require.NotNil(t, failure, "%d %s", status, shape)
				require.Equal(t, []any{kind, code, status}, []any{failure.Kind, failure.Code, failure.Status}, shape)
			}
		}
	}
}

func TestWithNoStatedCodeTheStatusDecides(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		kind   cradle.FailureKind
		text   string
	}{
		{401, `{"error":"INVALID_KEY"}`, cradle.BadKey, "INVALID_KEY (HTTP 401)"},
		{401, `no`, cradle.BadKey, "(HTTP 401)"},
		{429, `<html>`, cradle.Throttled, "(HTTP 429)"},
		{500, `{"error":{"code":"OOPS","message":"try later"}}`, cradle.Uncertain, "OOPS try later"},
		{302, `{}`, cradle.Uncertain, "(HTTP 302)"},
		{403, `<html>`, cradle.Uncertain, "(HTTP 403)"},
		{200, `{"commands":[`, cradle.Uncertain, "(HTTP 200)"},
		{200, `{}`, cradle.Uncertain, "the reply has no list of commands"},
		{200, `{"commands":{"a":"queued"}}`, cradle.Uncertain, "the reply has no list of commands"},
		{400, `{"error":"that will not do"}`, cradle.Refused, "that will not do"},
		{422, `[]`, cradle.Refused, "(HTTP 422)"},
		{400, `{"message":"` + strings.Repeat("가", 500) + `"}`, cradle.Refused, strings.Repeat("가", 200) + "…"},
		{200, `{"error":"NOPE"}`, cradle.Refused, "NOPE (HTTP 200)"},
	} {
		failure := replyTo(cradle.OpActions, c.status, c.body).Failure
		require.NotNil(t, failure, c.body)
		require.Equal(t, c.kind, failure.Kind, c.body)
		require.EqualError(t, failure, c.text)
		require.Equal(t, c.status == 200 && c.kind == cradle.Refused, failure.Unconfirmed, c.body)
	}
	for _, body := range []string{`{}`, `{"error":null}`, `{"error":false,"code":"OK","message":"released"}`, `{"code":200}`} {
		require.Nil(t, replyTo(cradle.OpRelease, 200, body).Failure, body)
	}
}

func TestRetryAfter(t *testing.T) {
	wait := func(header http.Header) time.Duration {
		return cradle.ParseReply(cradle.OpObserve, 429, header, nil).Failure.RetryAfter
	}
	for value, want := range map[string]time.Duration{
		"30": 30 * time.Second, "1.5": 1500 * time.Millisecond, "1e30": cradle.Memory, "0": 0, "-5": 0, "NaN": 0, "soon": 0,
	} {
		require.Equal(t, want, wait(http.Header{"Retry-After": {value}}), value)
	}
	date := func(offset time.Duration) []string {
		return []string{time.Now().Add(offset).UTC().Format(http.TimeFormat)}
	}
	for _, skew := range []time.Duration{-time.Hour, 0, time.Hour} {
		sent := time.Now().Add(skew).UTC()
		for ahead, want := range map[time.Duration]time.Duration{30 * time.Second: 31 * time.Second, -time.Minute: time.Second} {
			require.Equal(t, want, wait(http.Header{"Date": {sent.Format(http.TimeFormat)}, "Retry-After": {sent.Add(ahead).Format(http.TimeFormat)}}))
		}
	}
	require.InDelta(t, 60, wait(http.Header{"Retry-After": date(time.Hour)}).Minutes(), 5, "with no Date, our own clock")

	refusal := cradle.ParseReply(cradle.OpActions, 403, http.Header{"Retry-After": {"5"}}, []byte(`{"error":"SLOW_DOWN"}`))
	require.Equal(t, cradle.Throttled, refusal.Failure.Kind)
}

func TestResults(t *testing.T) {
	reply := replyTo(cradle.OpResults, 200, `{"commands":[
		{"id":"a","verb":"rest","phase":"completed","reason":"QUEUE_FULL","at":{}},
		{"id":7,"verb":["rest"],"phase":"failed","reason":"NO_TARGET"},
		{"id":"c","phase":"unknown"}, {"id":"d","phase":"pending"}, null, "e",
		{"id":"f","phase":"rejected","reason":"HISTORY_FULL"}]}`)
	require.Nil(t, reply.Failure)
	require.Equal(t, []cradle.Result{
		{ID: "a", Verb: "rest", Phase: cradle.Completed, Reason: "QUEUE_FULL"},
		{ID: "7", Phase: cradle.Failed, Reason: "NO_TARGET"},
		{ID: "f", Phase: "rejected", Reason: "HISTORY_FULL"},
	}, reply.Results)
	require.Nil(t, reply.Results[0].Postponed(), "it has run, so it must not go again")
	require.Nil(t, reply.Results[1].Postponed())
	require.Equal(t, cradle.HistoryFull, reply.Results[2].Postponed().Kind)
	require.Equal(t, cradle.Reply{}, replyTo(cradle.OpResults, 200, `{"commands":[]}`))
}

func TestObserveReplies(t *testing.T) {
	require.Equal(t, cradle.Reply{}, replyTo(cradle.OpObserve, 200, `{"observation":null,"runtime":{"online":true}}`))
	require.Equal(t, cradle.Reply{}, replyTo(cradle.OpObserve, 200, `{"observation":"soon","runtime":"up"}`))
	require.Equal(t, cradle.RuntimeOffline, replyTo(cradle.OpObserve, 200, `{"observation":{},"runtime":{"online":false}}`).Failure.Kind)
	require.Len(t, replyTo(cradle.OpActions, 200, `{"commands":[{"id":"a","phase":"queued"}],"runtime":{"online":false}}`).Results, 1,
		"a command that Cradle stored counts as sent")
}

func TestTimestamps(t *testing.T) {
	const at = 1700000000123
	for written, want := range map[string]cradle.Timestamp{
		`"2023-11-14T22:13:20.123Z"`: at, `"2023-11-15T07:13:20.123456+09:00"`: at, `"2023-11-15T07:13:20.123+0900"`: at,
		`"2023-11-15T07:13:20.123+09"`: at, `"2023-11-14T22:13:20.123"`: at, `1700000000123`: at, `1.7000000001235e12`: at, `"1700000000123"`: at,
		`null`: 0, `"noon"`: 0, `"NaN"`: 0, `"0001-01-01T00:00:00Z"`: 0, `-1`: 0, `1e300`: 0, `{}`: 0, `true`: 0,
	} {
		require.Equal(t, cradle.Reply{AsOf: want, EpochTimes: written[0] == '1'}, replyTo(cradle.OpObserve, 200, `{"runtime":{"as_of":`+written+`}}`), written)
	}
}
