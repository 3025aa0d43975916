package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestActivitiesHonourAnIdempotencyKey(t *testing.T) {
	r := start(t)
	r.call("POST /agents/Al/resume", "").ok(200)
	for _, c := range []struct{ kind, other, body string }{
		{"talks", "matches", `{"agents":["Al","Bo"],"lines":["hi","ho","hum"],"venue":"gateway","pace":30}`},
		{"matches", "talks", `{"game":"connect4","players":["Al","Bo"],"venue":"gateway","pace":30}`},
	} {
		create := func(body, key string) answer { return r.call("POST /"+c.kind, body, "Idempotency-Key", key) }
		require.JSONEq(t, `{"`+c.kind+`":[],"next_cursor":null}`, r.call("GET /"+c.kind, "").body)
		create(c.body, strings.Repeat("k", 256)).invalid("Idempotency-Key", "has 256 characters; the most is 255")

		first := create(c.body, "once").ok(201)
		require.Subset(t, first, object{"venue": "gateway", "reason": nil})
		id := first["public_id"]
		require.Equal(t, id, create(strings.ReplaceAll(c.body, ",", " , "), "once").ok(201)["public_id"])
		create(strings.Replace(c.body, "30", "29", 1), "once").fails(409, "ALREADY_EXISTS", "Idempotency-Key")
		second, third := create(c.body, "").ok(201)["public_id"], create(c.body, "").ok(201)["public_id"]
		require.Equal(t, [][]any{{third, second}, {id}}, r.walk("GET /"+c.kind+"?limit=2", c.kind, "public_id"))

		r.call(fmt.Sprintf("GET /%s/%s", c.other, id), "").fails(404, "NOT_FOUND", "")
		r.call(fmt.Sprintf("POST /%s/%s/cancel", c.other, id), "").fails(404, "NOT_FOUND", "")
		for _, id := range []any{third, second, id} {
			path := fmt.Sprintf("/%s/%s", c.kind, id)
			r.call("POST "+path+"/cancel", "").ok(200)
			require.Equal(t, "cancelled", r.call("GET "+path+"?wait=2m", "").ok(200)["state"])
			r.call("POST "+path+"/cancel", "").fails(409, "ALREADY_ENDED", "")
		}
	}
}
