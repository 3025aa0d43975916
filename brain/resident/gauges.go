package resident

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// need is something that a character can run short of.
type need int

const (
	health need = iota
	energy
	fullness
	society
	amusement
)

// gauge is how well a need is met, from 0 to 1.
type gauge struct {
	level float64
	// doubtful is set where the name does not settle which end is the good one: some games fill a "hunger" bar by eating.
	doubtful bool
}

// gauges holds the needs that could be read.
type gauges map[need]gauge

type meaning struct {
	need
	// lack is set for a name under which more is worse.
	lack bool
}

// The manuals name no field of needs, so these are the likely words.
var meanings = func() map[string]meaning {
	byName := map[string]meaning{}
	for m, names := range map[meaning]string{
		{need: health}:                "health hp hitpoints life 체력 건강 생명력",
		{need: energy}:                "energy stamina vigor vigour vitality 기력 에너지 활력 스태미나",
		{need: energy, lack: true}:    "fatigue tiredness tired sleepiness 피로 피로도 졸림 졸음",
		{need: fullness}:              "fullness full satiety satiation food fed nutrition 포만감 포만 포만도 배부름",
		{need: fullness, lack: true}:  "hunger hungry 허기 배고픔 공복 공복감",
		{need: society}:               "social company 사교 사회성 교류",
		{need: society, lack: true}:   "loneliness 외로움",
		{need: amusement}:             "fun 재미 즐거움",
		{need: amusement, lack: true}: "boredom 지루함 심심함",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = m
		}
	}
	return byName
}()

// figure is a number as it was written. Its top is 0 if none was given.
type figure struct {
	name       string
	value, top float64
}

// readGauges reads an observation's needs and agent, whatever their nesting and scale. Where both have a need, the first counts.
func readGauges(needs, agent any) gauges {
	found := gauges{}
	for _, figures := range [][]figure{figuresIn("", needs), figuresIn("agent", agent)} {
		// Numbers that stand together share a scale, which tells 1 of 100 from 1 of 1.
		scale := 1.0
		if slices.ContainsFunc(figures, func(f figure) bool { return f.top == 0 && f.value > 1 }) {
			scale = 100
		}
		for _, f := range figures {
			m := meanings[f.name]
			if _, known := found[m.need]; known {
				continue
			}
			if f.top <= 0 {
				f.top = scale
			}
			level := min(max(f.value/f.top, 0), 1)
			if m.lack {
				level = 1 - level
			}
			found[m.need] = gauge{level, m.lack}
		}
	}
	return found
}

// figuresIn finds the numbers that have a name in meanings.
func figuresIn(name string, value any) (figures []figure) {
	switch value := value.(type) {
	case []any:
		if len(value) == 2 {
			if label, paired := value[0].(string); paired {
				return figuresIn(plain(label), value[1])
			}
		}
		for _, entry := range value {
			figures = append(figures, figuresIn("", entry)...)
		}
	case map[string]any:
		return figuresInObject(name, value)
	default:
		if _, meant := meanings[name]; meant {
			if number, top, ok := readNumber(value); ok {
				return []figure{{name, number, top}}
			}
		}
	}
	return figures
}

func figuresInObject(name string, object map[string]any) (figures []figure) {
	fields := make(map[string]any, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		fields[plain(key)] = object[key]
	}
	withTop := func(found []figure, keys ...string) []figure {
		for _, key := range keys {
			if top, _, ok := readNumber(fields[key]); ok && len(found) == 1 {
				found[0].top = top
			}
		}
		return found
	}
	if name == "" { // an entry of a list says what it is
		for _, key := range []string{"label", "name", "type", "kind", "need", "id", "key", "이름"} {
			label, _ := fields[key].(string)
			if _, meant := meanings[plain(label)]; meant {
				name = plain(label)
			}
		}
	}
	for _, key := range []string{"value", "current", "cur", "now", "amount", "v", "값", "현재", "level", "ratio", "percent", "pct"} {
		if found := figuresIn(name, fields[key]); len(found) > 0 && name != "" {
			return withTop(found, "max", "maximum", "of", "최대")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		figures = append(figures, withTop(figuresIn(key, fields[key]), "max"+key, key+"max", "최대"+key)...)
	}
	return figures
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// plain is a name without its case, its separators or a unit at its end.
func plain(name string) string {
	name = separators.Replace(strings.ToLower(name))
	for _, unit := range []string{"level", "ratio", "percent", "pct"} {
		if stem, cut := strings.CutSuffix(name, unit); cut && stem != "" {
			return stem
		}
	}
	return name
}

// readNumber takes 80, "80", "80%" and "40/50".
func readNumber(value any) (number, top float64, ok bool) {
	text, isText := value.(string)
	if !isText {
		number, ok = value.(float64)
		return number, 0, ok
	}
	text, outOf, _ := strings.Cut(strings.Replace(text, "%", "/100", 1), "/")
	whole, err := strconv.ParseFloat(strings.TrimSpace(text), 32)
	top, _ = strconv.ParseFloat(strings.TrimSpace(outOf), 32)
	return whole, top, err == nil && whole >= 0 && top >= 0
}

// below reports whether a need could be read, and is under a level.
func (g gauges) below(n need, level float64) bool {
	found, read := g[n]
	return read && found.level < level
}

// sure reports whether a need could be read beyond doubt.
func (g gauges) sure(n need) bool {
	found, read := g[n]
	return read && !found.doubtful
}
