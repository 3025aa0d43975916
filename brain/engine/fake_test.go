package engine_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"cradle-gateway/brain/engine"
)

// TestMain lets the test binary stand in for an engine: BINARY fake LOG HABIT...
// The nth process to start takes the nth habit, or the last.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 3 && os.Args[1] == "fake":
		fakeEngine(os.Args[2], os.Args[3:])
	case len(os.Args) == 3 && os.Args[1] == "gateway":
		hung := engine.New(engine.Settings{Command: []string{os.Args[0], "fake", os.Args[2], "hang"}, Grace: time.Hour})
		fmt.Println(hung.Move(context.Background(), engine.ChessQuery{}))
	default:
		os.Exit(m.Run())
	}
}

// fakeEngine speaks both protocols, and logs its process ID and all that it hears.
func fakeEngine(logPath string, habits []string) {
	earlier, _ := os.ReadFile(logPath)
	habit := habits[min(strings.Count(string(earlier), "pid "), len(habits)-1)]
	log, _ := os.OpenFile(logPath, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	fmt.Fprintln(log, "pid", os.Getpid())
	if habit == "wrap" {
		wrapped := exec.Command(os.Args[0], os.Args[1:]...)
		wrapped.Stdin, wrapped.Stdout = os.Stdin, os.Stdout
		_ = wrapped.Run()
		return
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Fprintln(log, lines.Text())
		switch command, _, _ := strings.Cut(lines.Text(), " "); command {
		case "uci":
			fmt.Println("id name Fake\noption name Skill Level type spin default 20\nuciok")
		case "isready":
			fmt.Println("readyok")
		case "ucinewgame", "position", "setoption":
		case "go":
			fmt.Printf("info string bestmove a1a1\n\nbestmove %s ponder e7e5\n", fakeMove(habit))
		case "genmove":
			fmt.Printf("thinking\r\n= %s\r\n\r\n", fakeMove(habit))
		case "time_settings":
			fmt.Print("? unknown command\n\n")
		default:
			fmt.Print(map[bool]string{false: "=\n\n", true: "? unacceptable size\n\n"}[lines.Text() == "boardsize 99"])
		}
	}
}

func fakeMove(habit string) string {
	switch habit {
	case "crash":
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	case "flood", "ramble":
		for {
			fmt.Print(strings.Repeat("x", 4000), map[string]string{"flood": "\n"}[habit])
		}
	case "environment":
		return "[" + os.Getenv("GATEWAY_MASTER_KEY") + "," + os.Getenv("LANG") + "]"
	}
	return habit
}
