package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/sashabaranov/go-openai"

	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

const (
	// outageRetries is how often a decision tries again after a failure that may pass.
	outageRetries = 2
	firstPause    = 250 * time.Millisecond
	longestPause  = 10 * time.Second
	connectTime   = 3 * time.Second
	maxReplyBytes = 1 << 20
)

// Model is one profile's model. It is safe for concurrent use, and waits for as long as a call's context lets it.
type Model struct {
	settings Settings
	language string
	http     *http.Client
}

// New takes settings with no Mistake, and the name of the language to speak, if there is one. It connects to nothing.
func New(settings Settings, language string) *Model {
	dialer := &net.Dialer{Timeout: connectTime}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DialContext, transport.MaxIdleConnsPerHost = dialer.DialContext, transport.MaxIdleConns
	if settings.keyInTheClear() {
		transport.Proxy, dialer.Control = nil, onlyPrivate
	}
	settings.URL = strings.TrimSuffix(strings.TrimRight(settings.URL, "/"), "/chat/completions")
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Model{settings, language, &http.Client{Transport: transport, CheckRedirect: stay}}
}

// Close ends the idle connections.
func (m *Model) Close() { m.http.CloseIdleConnections() }

func onlyPrivate(_, address string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(address); err != nil || !private(to.Addr()) {
		return errors.New("the key is not sent over plain http to a public address")
	}
	return nil
}

// exchange is one HTTP request. It bounds the reply, and keeps what the client's errors leave out.
type exchange struct {
	client     *http.Client
	status     int
	retryAfter string
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	response, err := e.client.Do(request)
	if err == nil {
		e.status, e.retryAfter = response.StatusCode, response.Header.Get("Retry-After")
		response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
	}
	return response, err
}

// consultation is the calls of one decision.
type consultation struct {
	*Model
	mind.Self
	cost    resource.Cost
	outages int
}

// complete gets the model's answer, waiting out a short outage.
func (c *consultation) complete(ctx context.Context, request openai.ChatCompletionRequest) (openai.ChatCompletionChoice, error) {
	for {
		promptBytes := len(cradle.Encode(request))
		// A token is seldom under two bytes, and mostly over three.
		most := promptBytes/2 + c.settings.maxTokens()
		settle, err := c.Charge(ctx, most)
		if err != nil {
			return openai.ChatCompletionChoice{}, err
		}
		config, wire := openai.DefaultConfig(c.settings.Key), &exchange{client: c.http}
		config.BaseURL, config.HTTPClient = c.settings.URL, wire
		reply, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, request)

		tokens := wire.tokens(reply, err, promptBytes, most)
		settle(tokens)
		c.cost = c.cost.Plus(resource.Cost{Calls: 1, Tokens: tokens})
		if err == nil && wire.status == http.StatusOK && len(reply.Choices) > 0 {
			return reply.Choices[0], nil
		}
		pause, passing := wire.pause(c.outages)
		deadline, limited := ctx.Deadline()
		if c.outages++; !passing || c.outages > outageRetries || pause > longestPause || limited && time.Until(deadline) < pause {
			return openai.ChatCompletionChoice{}, fmt.Errorf("%w: %s", mind.ErrUnavailable, c.explain(wire.status, err))
		}
		select {
		case <-ctx.Done():
			return openai.ChatCompletionChoice{}, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// tokens is what a call took: as reported, else as estimated, and the most that it could if its end was not seen.
func (e *exchange) tokens(reply openai.ChatCompletionResponse, err error, promptBytes, most int) int {
	const believable = 10_000_000
	fault, _ := errors.AsType[*net.OpError](err)
	switch reported := max(reply.Usage.TotalTokens, reply.Usage.PromptTokens+reply.Usage.CompletionTokens); {
	case reported > 0 && reported < believable:
		return reported
	case e.status >= http.StatusMultipleChoices || fault != nil && fault.Op == "dial":
		return 0
	case err != nil:
		return most
	default:
		return (promptBytes + len(cradle.Encode(reply.Choices))) / 3
	}
}

// pause is how long to wait before another try, if the failure may pass.
func (e *exchange) pause(earlier int) (pause time.Duration, passing bool) {
	pause = firstPause << (2 * earlier)
	if seconds, err := strconv.ParseFloat(e.retryAfter, 64); err == nil && seconds > 0 {
		pause = time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
	} else if date, err := http.ParseTime(e.retryAfter); err == nil {
		pause = max(pause, time.Until(date))
	}
	return pause, e.status == 0 || e.status == http.StatusTooManyRequests || e.status >= http.StatusInternalServerError
}

// explain words a failure for the operator, with no secret and little of the server's text.
func (c *consultation) explain(status int, err error) string {
	if status == 0 {
		if fault, wrapped := errors.AsType[*url.Error](err); wrapped {
			err = fault.Err
		}
		return c.excerpt(err.Error())
	}
	var said string
	if refusal, readable := errors.AsType[*openai.APIError](err); readable {
		said = c.excerpt(refusal.Message)
	}
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden: // such a message often quotes a part of the key
		said = "check the key that key_env names"
	case status == http.StatusNotFound:
		said = cmp.Or(said, "check the model's name and the url, which mostly ends in /v1")
	case status < http.StatusMultipleChoices:
		said = "the reply is not a chat completion of at most 1 MiB"
	case status < http.StatusBadRequest:
		said = "a redirect is not followed"
	}
	return fmt.Sprintf("HTTP %d: %s", status, cmp.Or(said, http.StatusText(status)))
}
