package engine

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// GoQuery is a position for a GTP engine.
type GoQuery struct {
	Size   int
	Komi   float64
	Plays  []string // from the empty board, like "black e5" and "white pass"
	Colour string   // to move
}

// WholeSeconds rounds a budget up to what GTP can express.
func WholeSeconds(think time.Duration) time.Duration {
	return (think + time.Second - 1).Truncate(time.Second)
}

func (GoQuery) greet(p *process, _ Settings) error {
	_, err := exchangeGTP(p, "protocol_version")
	return err
}

func (q GoQuery) ask(p *process, s Settings) (string, error) {
	setUp := []string{fmt.Sprint("boardsize ", q.Size), "clear_board", fmt.Sprint("komi ", q.Komi)}
	for _, play := range q.Plays {
		setUp = append(setUp, "play "+play)
	}
	for _, command := range setUp {
		if _, err := exchangeGTP(p, command); err != nil {
			return "", err
		}
	}
	// No main time, and so many seconds a stone. An engine need not know this command.
	_, err := exchangeGTP(p, fmt.Sprintf("time_settings 0 %.0f 1", WholeSeconds(s.Think).Seconds()))
	if _, refused := errors.AsType[refusal](err); err != nil && !refused {
		return "", err
	}
	return exchangeGTP(p, "genmove "+q.Colour)
}

// exchangeGTP sends a command and returns the first line of its response, which ends at an empty line.
func exchangeGTP(p *process, command string) (string, error) {
	if err := p.send(command); err != nil {
		return "", err
	}
	var response string
	for {
		line, err := p.readLine()
		switch {
		case err != nil:
			return "", err
		case response == "" && strings.IndexAny(line, "=?") == 0:
			response = line
		case response != "" && line == "":
			text := strings.TrimSpace(response[1:])
			if response[0] == '?' {
				return "", refusal{fmt.Errorf("the engine refused %q: %.80q", command, text)}
			}
			return strings.ToLower(text), nil
		}
	}
}
