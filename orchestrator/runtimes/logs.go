package runtimes

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"cradle-gateway/cradle"
	"cradle-gateway/keys"
	"cradle-gateway/orchestrator"
	"cradle-gateway/store"
)

const (
	flushInterval = 500 * time.Millisecond
	// A backlog keeps its newest lines within these bounds, since a crash is explained by the last.
	maxBacklogLines = 200
	maxBacklogBytes = 32 << 10
	maxLineLength   = 1000
	sourceGateway   = "gateway"
	withheld        = "[a line is left out: it holds another agent's key, or a token]"
)

// logs carries the runtimes' lines to the store. However much one prints, it costs a bounded amount.
type logs struct {
	fleet   *orchestrator.Fleet
	mu      sync.Mutex
	pending map[string]*backlog // by agent ID
}

type backlog struct {
	lines          []rawLine
	bytes, dropped int
}

// rawLine is cleaned only if it is not dropped first.
type rawLine struct {
	store.LogLine
	clean func(string) string
}

// note adds a line of the gateway's own.
func (l *logs) note(id, text string) {
	l.add(id, rawLine{store.LogLine{At: l.fleet.Now(), Source: sourceGateway, Text: text}, printable})
}

// printer takes the lines of a runtime that was given the key.
func (l *logs) printer(id string, key keys.Key) func(stream string, line []byte) {
	scrubPieces := key.PieceScrubber()
	clean := func(text string) string {
		// Other keys are sought before pieces go, because they may share a beginning with this one.
		if text = string(key.Scrub([]byte(printable(text)))); l.fleet.CheckSecrecy("", text) != nil {
			return withheld
		}
		return cradle.Clip(scrubPieces(text), maxLineLength)
	}
	return func(stream string, line []byte) {
		l.add(id, rawLine{store.LogLine{At: l.fleet.Now(), Source: stream, Text: string(line)}, clean})
	}
}

var terminalCode = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]`)

// printable drops colours and control characters, which could also stand inside a key. Invalid bytes become U+FFFD.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, terminalCode.ReplaceAllString(text, ""))
}

func (l *logs) add(id string, lines ...rawLine) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending[id] == nil {
		l.pending[id] = &backlog{}
	}
	l.pending[id].add(lines)
}

func (b *backlog) add(lines []rawLine) {
	for _, line := range lines {
		b.lines, b.bytes = append(b.lines, line), b.bytes+len(line.Text)
	}
	for len(b.lines) > maxBacklogLines || b.bytes > maxBacklogBytes {
		b.lines, b.bytes, b.dropped = b.lines[1:], b.bytes-len(b.lines[0].Text), b.dropped+1
	}
}

// flush stores what is pending. If the store is down, that waits for the next.
func (l *logs) flush(ctx context.Context) {
	l.mu.Lock()
	taken := l.pending
	l.pending = map[string]*backlog{}
	l.mu.Unlock()

	cleaned := map[string][]store.LogLine{}
	for id, b := range taken {
		if b.dropped > 0 {
			text := fmt.Sprintf("%d lines came too fast to be kept", b.dropped)
			cleaned[id] = append(cleaned[id], store.LogLine{At: b.lines[0].At, Source: sourceGateway, Text: text})
		}
		for _, line := range b.lines {
			line.Text = line.clean(line.Text)
			cleaned[id] = append(cleaned[id], line.LogLine)
		}
	}
	if len(cleaned) == 0 || l.fleet.Store.AppendRuntimeLogs(ctx, cleaned) == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, b := range taken {
		if newer := l.pending[id]; newer != nil {
			b.add(newer.lines)
			b.dropped += newer.dropped
		}
		l.pending[id] = b
	}
}
