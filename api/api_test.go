package api_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"cradle-gateway/api"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/pilot"
	"cradle-gateway/store"
)

func TestWhatIsNotThere(t *testing.T) {
	r := start(t)
	for _, route := range []string{
		"GET /nothing", "DELETE /agents", "GET /agents/", "GET /agents/Cy", "GET /agents/%FF%00", "POST /agents/Cy/release", "GET /agents/Cy/speech",
		"GET /agents/Cy/commands", "GET /agents/Al/commands/x?wait=5m", "GET /talks/x", "POST /matches/x/cancel",
	} {
		require.Nil(t, r.call(route, "").fails(404, "NOT_FOUND", ""))
	}
	r.call("POST /agents/Cy/commands", batch(`{"verb":"rest"}`)).fails(404, "NOT_FOUND", `"Cy"`)
	r.call("POST /talks", `{"agents":["Al","Cy"],"lines":["hi"]}`).fails(404, "NOT_FOUND", "agents[1]")
	require.NotContains(t, r.call("GET /agents/"+r.al.Key, "").body, r.al.Key)
}

func TestBadInputNamesItsFieldAndRuleAndStoresNothing(t *testing.T) {
	r := start(t)
	const submit, rest, pair = "POST /agents/Al/commands", `{"verb":"rest"}`, `{"agents":["Al","Bo"],`
	cy := r.stranger("Cy")
	keyed := `{"key":"` + cy.Key + `",`
	before := r.stored()
	for _, c := range []struct{ route, body, field, rule string }{
		{submit, ``, "body", "must be a complete JSON object"},
		{submit, `{"commands":[`, "body", "must be a complete JSON object"},
		{submit, `{commands}`, "body", "is not valid JSON at byte 2"},
		{submit, `[]`, "body", "has a JSON array where it needs a JSON object"},
		{submit, batch(rest) + batch(rest), "body", "must be one JSON object"},
		{submit, batch("{\"verb\":\"say\",\"args\":{\"text\":\"\xb0\xa1\"}}"), "body", "is not UTF-8"},
		{submit, rest, "verb", "is not a field of this request"},
		{submit, `null`, "commands", "has 0 entries; send 1 to 100"},
		{submit, batch(slices.Repeat([]string{rest}, 101)...), "commands", "has 101 entries"},
		{submit, `{"commands":{}}`, "commands", "has a JSON object where it needs a list"},
		{submit, batch(rest, `null`), "commands[1]", "must be a JSON object"},
		{submit, batch(rest, `{"verb":"fly"}`), "commands[1].verb", `"fly" is unknown`},
		{submit, batch(`{"verb":"rest","id":"_gw_1"}`), "commands[0].id", "must not begin with _gw_"},
		{submit, batch(`{"verb":"say","args":{"text":"` + strings.Repeat("가", 93) + `"}}`), "commands[0].args.text", "has 93 characters; Cradle takes 80"},
		{submit, `{"commands":[` + rest + `],"expires_in":0}`, "expires_in", "must be from 1 to"},
		{submit, `{"commands":[` + rest + `],"expires_in":1.5}`, "expires_in", "has a JSON number where it needs a whole number"},

		{"POST /agents", `{"name":"Cy"}`, "key", "is required"},
		{"POST /agents", `{"name":"Cy","key":"two words"}`, "key", "has a space"},
		{"POST /agents", keyed + `"name":" "}`, "name", "must not be blank"},
		{"POST /agents", keyed + `"name":7}`, "name", "has a JSON number where it needs a string"},
		{"POST /agents", keyed + `"name":"` + strings.Repeat("가", 65) + `"}`, "name", "has 65 characters; the most is 64"},
		{"POST /agents", keyed + `"name":"C\u001by"}`, "name", "must not have line breaks"},
		{"POST /agents", keyed + `"name":".."}`, "name", "must not be a UUID"},
		{"POST /agents", keyed + `"name":"` + r.al.ID + `"}`, "name", "must not be a UUID"},
		{"POST /agents", keyed + `"name":"Cy","tags":["a",""]}`, "tags[1]", "must not be blank"},
		{"POST /agents", keyed + `"name":"Cy","brain":"oracle"}`, "brain", "must be one of"},
		{"PATCH /agents/Al", `{"tags":["a"],"brain":"oracle"}`, "brain", "must be one of"},
		{"PATCH /agents/Al", `{"tags":"a"}`, "tags", "has a JSON string where it needs a list"},
		{"PATCH /agents/Al", `{"name":" "}`, "name", "must not be blank"},
		{"PATCH /agents/Al", `{"nam":"Cy"}`, "nam", "is not a field"},

		{"POST /talks", `{"agents":["Al"],"lines":["hi"]}`, "agents", "has 1 entries"},
		{"POST /talks", `{"agents":["Al","al"],"lines":["hi"]}`, "agents", "names Al twice"},
		{"POST /talks", pair + `"lines":[]}`, "lines", "has 0 entries"},
		{"POST /talks", pair + `"lines":["hi"," "]}`, "lines[1]", "must not be blank"},
		{"POST /talks", pair + `"lines":["hi"],"venue":"moon"}`, "venue", "must be one of"},
		{"POST /talks", pair + `"lines":["hi"],"venue":1}`, "venue", "has a JSON number where it needs a string"},
		{"POST /talks", pair + `"lines":["hi"],"pace":-1}`, "pace", "must be from 0"},
		{"POST /matches", `{"game":"bridge","players":["Al","Bo"]}`, "game", ""},

		{"GET /agents?limit=0", ``, "limit", "must be a whole number from 1 to 1000"},
		{"GET /talks?limit=1001", ``, "limit", "must be a whole number from 1 to 1000"},
		{"GET /agents?cursor=*", ``, "cursor", "must be the next_cursor"},
		{"GET /agents/Al/commands?cursor=-1", ``, "cursor", "must be the next_cursor"},
		{"GET /agents/Al/commands?list=all", ``, "list", "must be queue or history"},
		{"GET /agents/Al/commands/x?wait=301", ``, "wait", "must be a duration"},
		{"GET /agents/Al/commands/x?wait=-1s", ``, "wait", "must be a duration"},
		{"GET /matches/x?wait=NaN", ``, "wait", "must be a duration"},
	} {
		r.call(c.route, c.body).invalid(c.field, c.rule)
	}
	require.Equal(t, before, r.stored())
	require.Empty(t, r.Ledger(cy).Calls)
}

func TestABodyMayBeOneMebibyte(t *testing.T) {
	r := start(t)
	body := "\uFEFF" + batch(`{"verb":"rest"}`)
	body += strings.Repeat(" ", 1<<20-len(body))
	r.call("POST /agents/Al/commands", body+" ", "Expect", "100-continue").fails(413, "TOO_LARGE", "1 MiB")
	r.stream("POST /agents/Al/commands", io.MultiReader(strings.NewReader(body+" "))).fails(413, "TOO_LARGE", "1 MiB") // with no length stated
	r.call("POST /agents/Al/commands", body).ok(202)
	require.EqualValues(t, 1, r.call("GET /agents/Al", "").ok(200)["pending"])
}

func TestAnUnexpectedFailureGoesToTheLogAndNotToTheCaller(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	services := api.Services{Fleet: &orchestrator.Fleet{Options: orchestrator.Options{Log: slog.New(slog.NewTextHandler(&log, nil))}}}
	services.Pilots = new(pilot.Pilots)
	router := api.NewRouter(services)
	router.GET("/broken/:name", func(*gin.Context) { panic("the cause") })
	recorded := httptest.NewRecorder()
	router.ServeHTTP(recorded, httptest.NewRequest(http.MethodGet, "/broken/pasted-secret", nil))

	answer{t: t, body: recorded.Body.String(), status: recorded.Code, header: recorded.Header()}.fails(500, "INTERNAL_ERROR", "its log says why")
	require.NotContains(t, recorded.Body.String(), "the cause")
	require.Contains(t, log.String(), "the cause")
	require.NotContains(t, log.String(), "pasted-secret")

	status, told := services.Explain(nil, fmt.Errorf("%w: %w", store.ErrUnavailable, errors.New("the cause")))
	require.Equal(t, "503 STORE_UNAVAILABLE", fmt.Sprint(status, " ", told.Code))
	require.NotContains(t, told.Message, "the cause")
}
