package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ChessQuery is a position for a UCI engine. Moves are written like e2e4 and a7a8q.
type ChessQuery struct {
	FEN     string   // "" is the starting position
	Moves   []string // played from there
	Choices []string // the moves to consider
}

func (ChessQuery) greet(p *process, s Settings) error {
	offered := map[string]bool{}
	if err := p.send("uci"); err != nil {
		return err
	}
	for {
		line, err := p.readLine()
		if err != nil {
			return err
		}
		if line == "uciok" {
			break
		}
		if option, found := strings.CutPrefix(line, "option name "); found {
			name, _, _ := strings.Cut(option, " type ")
			offered[strings.ToLower(name)] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Options)) {
		// The engine would ignore a misspelt option, and play at another strength than was meant.
		if !offered[strings.ToLower(name)] {
			return refusal{fmt.Errorf("the engine has no option %q", name)}
		}
		if err := p.send("setoption name " + name + " value " + s.Options[name]); err != nil {
			return err
		}
	}
	return nil
}

func (q ChessQuery) ask(p *process, s Settings) (string, error) {
	if _, err := exchangeUCI(p, "readyok", "ucinewgame", "isready"); err != nil {
		return "", err
	}
	position := "position startpos"
	if q.FEN != "" {
		position = "position fen " + q.FEN
	}
	if len(q.Moves) > 0 {
		position += " moves " + strings.Join(q.Moves, " ")
	}
	search := fmt.Sprintf("go movetime %d searchmoves %s", s.Think.Milliseconds(), strings.Join(q.Choices, " "))
	return exchangeUCI(p, "bestmove", position, search)
}

// exchangeUCI sends commands, awaits a line that starts with the word reply, and returns the word after it.
func exchangeUCI(p *process, reply string, commands ...string) (string, error) {
	if err := p.send(commands...); err != nil {
		return "", err
	}
	for {
		line, err := p.readLine()
		if err != nil {
			return "", err
		}
		if words := append(strings.Fields(line), "", ""); words[0] == reply {
			return strings.ToLower(words[1]), nil
		}
	}
}
