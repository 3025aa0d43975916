package reference_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"cradle-gateway/api"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/pilot"
	"cradle-gateway/sandbox"
)

func TestMain(m *testing.M) {
	for _, mediaType := range []string{"text/html", "application/x-chess-pgn", "application/x-go-sgf"} {
		openapi3filter.RegisterBodyDecoder(mediaType, openapi3filter.PlainBodyDecoder)
	}
	gatewaytest.Main(m)
}

type object = map[string]any

// rig is a gateway with the agents of the examples, and its document as a library that had no part in it reads it.
type rig struct {
	*testing.T
	*gatewaytest.Gateway
	document *openapi3.T
	router   routers.Router
	// met has each operation's ID with each status that it has given.
	met map[string][]int
}

// read gives a rig that has no gateway.
func read(t *testing.T) *rig {
	t.Parallel()
	router, err := loadRouter()
	require.NoError(t, err)
	document, _ := loadDocument()
	return &rig{T: t, document: document, router: router, met: map[string][]int{}}
}

func start(t *testing.T) *rig {
	r := read(t)
	r.Gateway = gatewaytest.Start(t, gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}})
	r.AddWorld("Ari", "Bo")
	return r
}

// bareRouter is the API with nothing behind it, which is all that its description needs.
func bareRouter() *gin.Engine {
	fleet := &orchestrator.Fleet{}
	return api.NewRouter(api.Services{Fleet: fleet, Pilots: &pilot.Pilots{Fleet: fleet}})
}

func fetch(path string) *httptest.ResponseRecorder {
	recorded := httptest.NewRecorder()
	bareRouter().ServeHTTP(recorded, httptest.NewRequest(http.MethodGet, path, nil))
	return recorded
}

// loadRouter validates the document, examples included, as it makes a router of it.
var loadRouter = sync.OnceValues(func() (routers.Router, error) {
	document, err := loadDocument()
	if err != nil {
		return nil, err
	}
	return legacy.NewRouter(document, openapi3.EnableSchemaFormatValidation())
})

var loadDocument = sync.OnceValues(func() (*openapi3.T, error) {
	document, err := openapi3.NewLoader().LoadFromData(fetch("/openapi.json").Body.Bytes())
	if err == nil {
		document.Servers = nil // the library's router cannot follow a relative one
	}
	return document, err
})

func (r *rig) eachOperation(visit func(method, path string, op *openapi3.Operation)) {
	for path, item := range r.document.Paths.Map() {
		for method, op := range item.Operations() {
			visit(method, path, op)
		}
	}
}

// exchange is a request with its reply.
type exchange struct {
	request *http.Request
	status  int
	header  http.Header
	body    []byte
}

// request is for "METHOD /path". A path that begins with no slash is under /api/v1.
func (r *rig) request(token, route, body string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	if path[0] != '/' {
		path = "/api/v1/" + path
	}
	request, err := http.NewRequestWithContext(r.Context(), method, r.URL+path, strings.NewReader(body))
	require.NoError(r.T, err)
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request
}

func (r *rig) send(token, route, body string) exchange {
	response, err := http.DefaultClient.Do(r.request(token, route, body))
	require.NoError(r.T, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(r.T, err)
	return exchange{r.request(token, route, body), response.StatusCode, response.Header, text}
}

func (r *rig) input(request *http.Request) *openapi3filter.RequestValidationInput {
	route, parameters, err := r.router.FindRoute(request)
	require.NoError(r.T, err, request.URL)
	return &openapi3filter.RequestValidationInput{Request: request, Route: route, PathParams: parameters, Options: &openapi3filter.Options{
		IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc,
	}}
}

func (r *rig) checkRequest(request *http.Request) error {
	return openapi3filter.ValidateRequest(r.Context(), r.input(request))
}

// checkReply also holds a failure to the codes that its operation lists.
func (r *rig) checkReply(e exchange) error {
	input := r.input(e.request)
	err := openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: e.status, Header: e.header, Body: io.NopCloser(bytes.NewReader(e.body)), Options: input.Options,
	})
	if err != nil {
		return err
	}
	if codes, listed := input.Route.Operation.Responses.Status(e.status).Value.Extensions["x-error-codes"].([]any); listed && json.Valid(e.body) {
		var failure struct{ Error struct{ Code any } }
		if err = json.Unmarshal(e.body, &failure); !slices.Contains(codes, failure.Error.Code) {
			return errors.Join(err, fmt.Errorf("the code %v is not among %v", failure.Error.Code, codes))
		}
	}
	return nil
}

// as calls with a token, and requires the status, and that the document allows the reply and a request that succeeds.
func (r *rig) as(token string, status int, route, body string) (reply object) {
	r.Helper()
	e := r.send(token, route, body)
	require.Equal(r.T, status, e.status, "%s gave %s", route, e.body)
	if status < 300 {
		require.NoError(r.T, r.checkRequest(e.request), route)
	}
	require.NoError(r.T, r.checkReply(e), "%s gave %s", route, e.body)
	r.note(e.request, status)
	_ = json.Unmarshal(e.body, &reply) // a record need not be JSON
	return reply
}

func (r *rig) note(request *http.Request, status int) {
	id := r.input(request).Route.Operation.OperationID
	r.met[id] = append(r.met[id], status)
}

func (r *rig) call(status int, route, body string) object {
	r.Helper()
	return r.as(r.Token, status, route, body)
}

// listen opens the stream. Its result reads and checks events until it has met all of the types.
func (r *rig) listen() func(types ...any) {
	request := r.request(r.Token, "GET events", "")
	response, err := (&http.Client{Timeout: gatewaytest.Patience}).Do(request)
	require.NoError(r.T, err)
	r.Cleanup(func() { response.Body.Close() })
	media := r.input(request).Route.Operation.Responses.Status(response.StatusCode).Value.Content.Get(response.Header.Get("Content-Type"))
	return func(types ...any) {
		for lines := bufio.NewScanner(response.Body); len(types) > 0; {
			require.True(r.T, lines.Scan(), "the stream ended without %v", types)
			if data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); isData {
				var event object
				require.NoError(r.T, json.Unmarshal(data, &event))
				require.NoError(r.T, media.Schema.Value.VisitJSON(event, openapi3.EnableJSONSchema2020()), "%s", data)
				types = slices.DeleteFunc(types, func(wanted any) bool { return wanted == event["type"] })
			}
		}
		r.note(request, response.StatusCode)
	}
}
