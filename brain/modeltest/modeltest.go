// Package modeltest is a scripted server that speaks OpenAI's chat completions, for tests. It is no model:
// its good answers are made from the request's schema.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"cradle-gateway/brain"
	"cradle-gateway/brain/model"
)

// Tokens is the usage that every completion reports.
const Tokens = 120

// Request is what the server was sent.
type Request struct {
	// Number counts the server's requests from 1.
	Number int
	Header http.Header
	Body   string
	// Kind is the schema's name: "action", "line" or "move".
	Kind string
	// System is the instructions, and Data the JSON that follows them.
	System, Data string
	// Choices are the actions or moves that the schema allows.
	Choices []string

	ended <-chan struct{}
}

// Reply answers one request.
type Reply func(http.ResponseWriter, Request)

// Server answers with the replies that are queued, and then with its usual one, which is Good at first.
type Server struct {
	// URL ends in /v1.
	URL string

	server   *httptest.Server
	mu       sync.Mutex
	queue    []Reply
	usual    Reply
	requests []Request
}

// New starts a server on loopback, which stops with the test.
func New(t testing.TB) *Server {
	s, routes := &Server{usual: Good}, http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", s.serve)
	s.server = httptest.NewServer(routes)
	s.URL = s.server.URL + "/v1"
	t.Cleanup(s.Stop)
	return s
}

// Stop ends every request, and refuses connections from then on.
func (s *Server) Stop() {
	_ = s.server.Config.Close()
	s.server.Close()
}

// Profile is a model brain on this server.
func (s *Server) Profile() brain.Profile {
	return brain.Profile{Kind: brain.KindModel, Settings: model.Settings{URL: s.URL, Model: "scripted"}}
}

// Asleep is Profile with active hours that are half a day away, so that only talks and games call it.
func (s *Server) Asleep() brain.Profile {
	profile, wakes := s.Profile(), time.Now().UTC().Add(12*time.Hour)
	profile.Hours, profile.Timezone = wakes.Format("15:04-")+wakes.Add(time.Hour).Format("15:04"), "UTC"
	return profile
}

// Queue adds replies for the next requests, one each.
func (s *Server) Queue(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, replies...)
}

// Always sets the usual reply.
func (s *Server) Always(reply Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.usual = reply
}

// Requests lists what has come so far, answered or not.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var sent struct {
		Messages []struct{ Content string }
		Format   struct {
			Schema struct {
				Name   string
				Schema struct {
					Properties map[string]struct{ Enum []string }
				}
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &sent) != nil || len(sent.Messages) != 2 {
		http.Error(w, "not a request of the gateway's", http.StatusBadRequest)
		return
	}
	format := sent.Format.Schema
	request := Request{
		Header: r.Header, Body: string(body), Kind: format.Name, System: sent.Messages[0].Content, Data: sent.Messages[1].Content,
		Choices: format.Schema.Properties[format.Name].Enum, ended: r.Context().Done(),
	}
	s.mu.Lock()
	request.Number = len(s.requests) + 1
	s.requests = append(s.requests, request)
	reply := s.usual
	if len(s.queue) > 0 {
		reply, s.queue = s.queue[0], s.queue[1:]
	}
	s.mu.Unlock()
	reply(w, request)
}

// Reason is the one that Good and With give.
const Reason = "it seemed best"

// Good takes the first of the choices, and says a line that differs each time.
func Good(w http.ResponseWriter, r Request) { With(nil)(w, r) }

// With is Good with some fields replaced: "reason", "text", "action" or "move".
func With(fields map[string]string) Reply {
	return func(w http.ResponseWriter, r Request) {
		answer := map[string]string{"reason": Reason}
		if r.Kind != "move" {
			answer["text"] = fmt.Sprintf("This is thought number %d.", r.Number)
		}
		if len(r.Choices) > 0 {
			answer[r.Kind] = r.Choices[0]
		}
		for name := range answer {
			if value, replaced := fields[name]; replaced {
				answer[name] = value
			}
		}
		content, _ := json.Marshal(answer)
		Content(string(content))(w, r)
	}
}

// Says is Good with this text.
func Says(text string) Reply { return With(map[string]string{"text": text}) }

// Prose is no JSON, but names a legal choice if there is one.
func Prose(w http.ResponseWriter, r Request) {
	Content(fmt.Sprint("Let me think. I would go with ", r.Choices[:min(len(r.Choices), 1)], ", I suppose."))(w, r)
}

// Illegal chooses what is not offered, and names a legal choice in its reason. To a request for a line it is Good.
func Illegal(w http.ResponseWriter, r Request) {
	With(map[string]string{r.Kind: "z99", "reason": fmt.Sprint("or else ", r.Choices[:min(len(r.Choices), 1)])})(w, r)
}

// Content is a completion with exactly this text.
func Content(text string) Reply {
	type object = map[string]any
	return func(w http.ResponseWriter, r Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{
			"id": fmt.Sprint("chatcmpl-", r.Number), "object": "chat.completion", "model": "scripted",
			"choices": []object{{"index": 0, "finish_reason": "stop", "message": object{"role": "assistant", "content": text}}},
			"usage":   object{"prompt_tokens": Tokens - 20, "completion_tokens": 20, "total_tokens": Tokens},
		})
	}
}

// Status is an error with this message.
func Status(status int, message string) Reply {
	return func(w http.ResponseWriter, _ Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(map[string]any{"error": map[string]string{"message": message, "type": "scripted"}})
	}
}

// Throttled is a 429 with this Retry-After.
func Throttled(retryAfter string) Reply {
	return func(w http.ResponseWriter, r Request) {
		w.Header().Set("Retry-After", retryAfter)
		Status(http.StatusTooManyRequests, "slow down")(w, r)
	}
}

// Hang says nothing until the caller gives up.
func Hang(_ http.ResponseWriter, r Request) { <-r.ended }
