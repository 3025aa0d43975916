package cradle

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Verbs that the gateway itself sends or treats specially.
const (
	VerbMove     = "move"
	VerbGoto     = "goto"
	VerbWait     = "wait"
	VerbSay      = "say"
	VerbTalk     = "talk"
	VerbPlay     = "play"
	VerbGameMove = "gameMove"
)

// rule returns what is wrong with an argument's value, or "".
type rule func(value any) string

type verbSpec struct {
	required map[string]rule
	optional map[string]rule
	// open lets other arguments through: a move is a copy of whatever the table lists as legal.
	open bool
	// together checks how the arguments combine, and note says it in words.
	together func(args map[string]any) *FieldError
	note     string
}

type rules = map[string]rule

var (
	name        = text(maxArgs)
	gameMinutes = number(1, 60, false)
	missionOnly = verbSpec{required: rules{"mission": identifier}}
)

var verbTable = map[string]verbSpec{
	"rest": {}, "sleep": {}, "eat": {}, "pray": {}, "fish": {}, "forage": {}, "write": {}, "routine": {},

	"read":   {optional: rules{"book": name}},
	VerbWait: {optional: rules{"minutes": gameMinutes}},
	VerbMove: {required: rules{"scene": name}},
	VerbGoto: {
		optional: rules{"uid": number(1, 1<<53-1, true), "thing": text(40), "minutes": gameMinutes},
		together: checkGoto,
		note:     "It takes either `uid` or `thing`.",
	},
	VerbSay:  {required: rules{"text": text(MaxLine)}},
	VerbTalk: {required: rules{"target": text(80)}, optional: rules{"text": text(MaxLine)}},
	"gather": {required: rules{"resource": name}, optional: rules{"scene": name}},
	"hunt":   {optional: rules{"scene": name}},
	"craft":  {required: rules{"recipe": name}},
	VerbPlay: {
		required: rules{"game": oneOf("chess", "connect4", "go", "gomoku", "poker", "reversi")},
		optional: rules{"target": text(80), "match": identifier},
		together: checkPlay,
		note:     "It may have `target`, to start a game, or `match`, to join one, but not both.",
	},
	VerbGameMove: {
		required: rules{"match": identifier},
		optional: rules{
			"at": number(0, 224, true), "column": number(0, 6, true), "pass": boolean, "discard": discards,
			"from": number(0, 63, true), "to": number(0, 63, true), "promotion": oneOf("q", "r", "b", "n"),
		},
		open:     true,
		together: checkGameMove,
		note:     "Beside `match` it takes the fields of one entry of the table's `legal`.",
	},
	"requestMission": {
		required: rules{"title": text(80), "body": text(600), "kind": oneOf("message", "gather", "hunt")},
		optional: rules{"scene": name, "target": name, "quantity": number(1, 10, true)},
		together: checkMissionRequest,
		note:     "A `gather` or `hunt` mission also needs `scene`, `target` and `quantity`.",
	},
	"replyMission":  {required: rules{"mission": identifier, "text": text(400)}},
	"acceptMission": missionOnly, "confirmMission": missionOnly, "reportMission": missionOnly,
	"cancelMission": missionOnly, "deleteMission": missionOnly,
}

// Verbs lists the verb table in alphabetical order.
func Verbs() []string { return slices.Sorted(maps.Keys(verbTable)) }

func checkVerb(verb string, args map[string]any, advertised func(string) bool) *FieldError {
	spec, known := verbTable[verb]
	switch {
	case verb == "":
		return fieldError("verb", "is required")
	case !known && advertised != nil && advertised(verb):
		return nil
	case !known:
		return fieldError("verb", "%q is unknown; Cradle takes %s", Clip(verb, 24), strings.Join(Verbs(), ", "))
	}
	for _, arg := range slices.Sorted(maps.Keys(args)) {
		check, listed := spec.required[arg]
		if !listed {
			check, listed = spec.optional[arg]
		}
		switch {
		case !listed && !spec.open:
			return fieldError("args."+Clip(arg, 40), "is not an argument of %s, which takes %s", verb, spec.argNames())
		case !listed || spec.open && args[arg] == nil: // passed on as it stands
		case args[arg] == nil:
			delete(args, arg)
		default:
			if broken := check(args[arg]); broken != "" {
				return &FieldError{Field: "args." + arg, Rule: broken}
			}
		}
	}
	if err := need(args, verb, slices.Sorted(maps.Keys(spec.required))...); err != nil || spec.together == nil {
		return err
	}
	return spec.together(args)
}

func (s verbSpec) argNames() string {
	names := append(slices.Sorted(maps.Keys(s.required)), slices.Sorted(maps.Keys(s.optional))...)
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

func need(args map[string]any, purpose string, names ...string) *FieldError {
	for _, arg := range names {
		if args[arg] == nil {
			return fieldError("args."+arg, "is required for %s", purpose)
		}
	}
	return nil
}

func checkGoto(args map[string]any) *FieldError {
	if (args["uid"] == nil) == (args["thing"] == nil) {
		return fieldError("args", "must have either uid or thing")
	}
	return nil
}

func checkPlay(args map[string]any) *FieldError {
	if args["target"] != nil && args["match"] != nil {
		return fieldError("args", "may have target, to start a game, or match, to join one, but not both")
	}
	return nil
}

func checkGameMove(args map[string]any) *FieldError {
	for arg, value := range args {
		if arg != "match" && value != nil {
			return nil
		}
	}
	return fieldError("args", "must have the fields of one legal move beside match")
}

func checkMissionRequest(args map[string]any) *FieldError {
	if args["kind"] == "message" {
		return nil
	}
	return need(args, fmt.Sprintf("a %s mission", args["kind"]), "scene", "target", "quantity")
}
