package brain_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"github.com/stretchr/testify/require"

	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
)

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

func TestSplitLosesNothingAndKeepsCharactersWhole(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	characters := func(texts ...string) (each []string) {
		for _, text := range texts {
			for g := uniseg.NewGraphemes(text); g.Next(); {
				if strings.TrimSpace(g.Str()) != "" {
					each = append(each, g.Str())
				}
			}
		}
		return each
	}
	for range 400 {
		text, gap := "", pick(dice, "", " ")
		for range dice.IntN(70) {
			text += pick(dice, "word", "안녕하세요", "So. ", "then,", "👨‍👩‍👧", "🇰🇷", "e\u0301", "3.5", "好。", "  ", "\u3000") + gap
		}
		pieces := mind.Split(text)
		for _, piece := range pieces {
			require.Empty(t, cradle.CheckText(piece, cradle.MaxLine), text)
		}
		require.Equal(t, characters(text), characters(pieces...))
		require.Equal(t, cradle.Length(strings.TrimSpace(text)) > cradle.MaxLine, len(pieces) > 1, text)
	}
	for _, piece := range mind.Split("a" + strings.Repeat("\U000E0101", 100)) {
		require.True(t, utf8.ValidString(piece) && cradle.Length(piece) <= cradle.MaxLine)
	}
}

func TestSplitCutsAtTheBestPlace(t *testing.T) {
	words := strings.TrimSpace(strings.Repeat("word ", 10))
	for _, want := range [][]string{
		{"A " + words + ".", "Then, " + words + "."},
		{words + ",", words},
		{"Oh. " + words + " word word word word word", "word word"},
		{strings.Repeat("가나 다 ", 10) + "했어요.", strings.Repeat("라마 ", 12) + "할까요?"},
		{strings.Repeat("x", 80), "y"},
	} {
		require.Equal(t, want, mind.Split(strings.Join(want, " ")))
	}
}

func TestHoursAgreeWithTheZonesClock(t *testing.T) {
	dice := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		zone, err := time.LoadLocation(pick(dice, "Asia/Seoul", "America/New_York", "Australia/Lord_Howe", "America/Santiago"))
		require.NoError(t, err)
		const step = 30 * time.Minute
		h := mind.Hours{From: time.Duration(dice.IntN(pick(dice, 8, 48))) * step, To: time.Duration(dice.IntN(49)) * step, Zone: zone}
		awake := func(at time.Time) bool {
			hour, minute, _ := at.In(zone).Clock()
			clock := time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute
			if h.From < h.To {
				return h.From <= clock && clock < h.To
			}
			return h.From <= clock || clock < h.To
		}
		now := time.Date(2027, pick[time.Month](dice, 1, 6), 1, 0, 0, 0, 0, zone)
		if _, change := now.ZoneBounds(); !change.IsZero() {
			now = change
		}
		now = now.Add(3*time.Hour - time.Duration(dice.Int64N(int64(24*time.Hour))))
		want := now
		for !awake(want) {
			want = want.Truncate(step).Add(step)
		}
		require.WithinDuration(t, want, h.Next(now), 0, "%v at %v", h, now)
	}
	now := time.Now()
	require.Equal(t, now, mind.Hours{}.Next(now))
}

func TestHoursAreReadAsPeopleWriteThem(t *testing.T) {
	for text, length := range map[string]time.Duration{
		"08:00-23:00": 15 * time.Hour, "22:30 – 6:00": 450 * time.Minute, "9~24": 15 * time.Hour, "00:00-24:00": 24 * time.Hour,
		"8:00-8:00": 0, "24:00-8:00": 0, "8:00-24:01": 0, "8:60-9:00": 0, "8am-11pm": 0, "08:00": 0,
	} {
		hours, ok := mind.ParseHours(text, time.UTC)
		require.True(t, ok == (length > 0) && (!ok || hours.Length() == length), text)
	}
}

func TestCheckPassesAPlanOnlyIfEveryPartOfItIsRight(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 3))
	s := situation(`"verbs":["move","talk","say","eat","play"]`)
	s.Greetable, s.Mates = []cradle.Person{{ID: "c2"}}, []string{"Bo"}
	s.Deeds = slices.Repeat([]mind.Deed{{At: s.Now, Verb: "eat", Failure: cradle.CodeCannotNow}}, 2)
	type args = map[string]any
	command := func(verb string, args args) cradle.Command {
		c, err := cradle.NewCommand("", verb, args)
		require.NoError(t, err)
		return c
	}
	// In each list the first is empty, the next two are right, and the rest are wrong.
	commands := []cradle.Command{
		{}, command("move", args{"scene": "f3"}), command("talk", args{"target": "c2", "text": "Hi"}),
		command("move", args{"scene": "moon"}), command("talk", args{"target": "c3"}), command("say", args{"text": "it is " + secret}),
		command("rest", nil), command("eat", nil), command("play", args{"game": "go"}),
		{Verb: "say", Args: []byte(`{"text":"Hi"}`), Interrupt: true}, {Verb: "say", Args: []byte(`{"text":"Hi"}`), Note: secret},
	}
	invitations := []mind.Invitation{
		{}, {Mate: "Bo", Game: "poker"}, {Mate: "Bo", Topic: "tea"},
		{Mate: "Cy", Game: "poker"}, {Mate: "Bo", Game: "chess"}, {Mate: "Bo"}, {Mate: "Bo", Topic: secret}, {Topic: "tea"},
		{Mate: "Bo", Game: "poker", Topic: strings.Repeat("x", mind.MaxTopic+1)},
	}
	for range 1000 {
		c, i := dice.IntN(len(commands)), dice.IntN(len(invitations))
		err := s.Check(mind.Plan{Command: commands[c], Invitation: invitations[i]})
		require.Equal(t, min(c, i) == 0 && max(c, i) <= 2, err == nil, "command %d, invitation %d: %v", c, i, err)
	}
	s.Now = s.Now.Add(7 * time.Hour)
	require.NoError(t, s.Check(mind.Plan{Command: command("eat", nil)}), "old failures bar nothing")
}
