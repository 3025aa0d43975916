package demo

import (
	"cradle-gateway/brain"
	"cradle-gateway/brain/phrasebook"
	"cradle-gateway/resource"
)

// The cast. Those in one list of worlds share a browser, and so can meet in Cradle's own world.
var (
	tablePlayers = []string{"하늘", "Bramble"}
	neighbours   = []string{"소라", "다온"}
	penFriends   = []string{"Marlow", "Juniper"}
	wanderers    = []string{"Hazel", "Fenn", "은하"}          // left to themselves, but for a talk now and then
	entrants     = []string{"Cobalt", "나루", thrifty, "도토리"} // the strongest first

	chatterbox = "Pip"   // always has more to say than the minute allows
	thrifty    = "Wren"  // shares its ID with another client, so its day is short
	flaky      = "Basil" // its runtime comes and goes

	worlds = [][]string{
		tablePlayers, neighbours, penFriends[:1], penFriends[1:], wanderers[:1], wanderers[1:2], wanderers[2:],
		entrants[:1], entrants[1:2], entrants[2:3], entrants[3:], {chatterbox}, {flaky},
	}
	// An agent with several brains has them in turn.
	brains = map[string][]string{
		tablePlayers[0]: {"모험가"}, tablePlayers[1]: {"artisan"}, neighbours[0]: {"마당발"}, neighbours[1]: {"채집가"},
		penFriends[0]: {"scholar"}, penFriends[1]: {"sociable"},
		wanderers[0]: {"gatherer", "artisan"}, wanderers[1]: {"adventurer", "sociable"}, wanderers[2]: {"학자", "마당발"},
		entrants[0]: {"champion"}, entrants[1]: {"학자"}, entrants[2]: {"beginner"}, entrants[3]: {"장난꾸러기"},
		chatterbox: {"sociable"}, flaky: {resource.BrainResident},
	}
)

// profiles are what a config file would have under brains.
var profiles = map[string]brain.Profile{
	"adventurer": resident(phrasebook.English, "adventurer", "normal"),
	"artisan":    resident(phrasebook.English, "artisan", "normal"),
	"beginner":   resident(phrasebook.English, "balanced", "easy"),
	"champion":   resident(phrasebook.English, "scholar", "hard"),
	"gatherer":   resident(phrasebook.English, "gatherer", "normal"),
	"scholar":    resident(phrasebook.English, "scholar", "normal"),
	"sociable":   resident(phrasebook.English, "sociable", "normal"),
	"마당발":        resident(phrasebook.Korean, "sociable", "normal"),
	"모험가":        resident(phrasebook.Korean, "adventurer", "normal"),
	"장난꾸러기":      resident(phrasebook.Korean, "sociable", "random"),
	"채집가":        resident(phrasebook.Korean, "gatherer", "normal"),
	"학자":         resident(phrasebook.Korean, "scholar", "normal"),
}

func resident(language, temperament, level string) brain.Profile {
	return brain.Profile{Kind: brain.KindResident, Language: language, Temperament: temperament, Level: level}
}

func limitsFor(name, _ string) resource.Limits {
	if name == thrifty {
		return resource.Limits{CommandsPerDay: 6}
	}
	return resource.Limits{}
}
