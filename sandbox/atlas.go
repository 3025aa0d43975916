package sandbox

import (
	"slices"
	"time"
)

// scene is a place. The IDs and the names of materials and recipes are the game's; the rest is invented.
type scene struct {
	ID       string `json:"scene"`
	Name     string `json:"name"`
	position int    // along one road, which is all the geography there is
	danger   int    // the level that a fighter needs; 0 is safe for anyone
}

var (
	lobby    = &scene{ID: "f1", Name: "로비"}
	dining   = &scene{ID: "dining", Name: "식당"}
	hall     = &scene{ID: "hall", Name: "휴게실"}
	workshop = &scene{ID: "f2", Name: "공방", position: 1}
	library  = &scene{ID: "f3", Name: "서고", position: 2}
	study    = &scene{ID: "study", Name: "서재", position: 2}
	bedrooms = &scene{ID: "f4", Name: "입주자의 방", position: 3}
	roof     = &scene{ID: "roof", Name: "전망대", position: 4}
	yard     = &scene{ID: "out", Name: "앞마당", position: -1}
	lake     = &scene{ID: "lake", Name: "호숫가", position: -3}
	hill     = &scene{ID: "hill", Name: "바람 언덕", position: -4}
	ruins    = &scene{ID: "ruins", Name: "유적", position: -6, danger: 1}
	cavern   = &scene{ID: "cavern", Name: "깊은 굴", position: -8, danger: 5}

	safeScenes = []*scene{lobby, dining, hall, workshop, library, study, bedrooms, roof, yard, lake, hill}
	scenes     = slices.Concat(safeScenes, []*scene{ruins, cavern})
)

func findScene(id string) *scene {
	return first(scenes, func(s *scene) bool { return s.ID == id })
}

// ticksTo is the length of the walk.
func (s *scene) ticksTo(other *scene) int {
	if s == other {
		return 0
	}
	return 1 + max(s.position-other.position, other.position-s.position)/2
}

// first returns the first match, or nil.
func first[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

const (
	kindTable = "table"
	kindField = "field"
)

// A field goes round these stages, one gather at a time but for growing, which takes time.
const (
	fallow = iota
	sown
	growing
	ripe
)

var stageNames = [...]string{fallow: " (빈 밭)", sown: " (파종)", growing: " (성장 중)", ripe: " (수확 가능)"}

const (
	fullNode  = 3
	fieldCrop = 2
)

type thing struct {
	uid        int
	scene      *scene
	kind       string
	name       string
	busy       bool
	takenUntil time.Time // by people whom the sandbox does not model
	resource   string
	amount     int
	stage      int
}

func (t *thing) busyAt(now time.Time) bool { return t.busy || now.Before(t.takenUntil) }

func (t *thing) regrow(winter bool) {
	switch {
	case t.kind == kindField && t.stage == growing && !winter:
		t.stage, t.amount = ripe, fieldCrop
	case t.kind != kindField && t.resource != "":
		t.amount = min(t.amount+1, fullNode)
	}
}

func tables(s *scene, n int) []thing {
	return slices.Repeat([]thing{{scene: s, kind: kindTable, name: "탁자"}}, n)
}

func node(s *scene, kind, name, resource string) thing {
	return thing{scene: s, kind: kind, name: name, resource: resource, amount: fullNode}
}

func field(crop string) thing {
	return thing{scene: hill, kind: kindField, name: crop + "밭", resource: crop}
}

var firstThings = slices.Concat(
	tables(lobby, 3), tables(dining, 2), tables(hall, 2), tables(study, 1), tables(roof, 1),
	[]thing{
		{scene: lobby, kind: "storage", name: "길드 창고"},
		{scene: workshop, kind: "workbench", name: "작업대"},
		{scene: workshop, kind: "anvil", name: "모루", busy: true},
		{scene: library, kind: "bookshelf", name: "책장"},
		{scene: bedrooms, kind: "bed", name: "침대"},
		{scene: roof, kind: "altar", name: "작은 제단"},
		{scene: lake, kind: "pier", name: "나루"},
		node(yard, "herb", "약초 덤불", "약초"), node(yard, "tree", "참나무", "목재"),
		node(lake, "herb", "물가 약초", "약초"), node(ruins, "rock", "무너진 돌담", "광석"),
		field("밀"), field("쌀"), field("보리"), field("감자"),
		node(hill, "fruit", "사과나무", "사과"), node(hill, "fruit", "배나무", "배"), node(hill, "fruit", "복숭아나무", "복숭아"),
		node(hill, "rock", "바위", "광석"), node(hill, "tree", "소나무", "목재"), node(hill, "herb", "들풀", "약초"),
		{scene: hill, kind: "windmill", name: "풍차"},
		{scene: hill, kind: "well", name: "우물"},
		{scene: hill, kind: "scarecrow", name: "허수아비"}, // the thirteenth, which no observation lists
	},
)

type monster struct {
	Kind   string `json:"kind"`
	Level  int    `json:"level"`
	Health int    `json:"hp"`
	scene  *scene
	drop   string
	slain  bool
}

var firstMonsters = slices.Concat(
	slices.Repeat([]monster{{Kind: "slime", Level: 1, Health: 12, scene: ruins, drop: "마물핵"}}, 5),
	slices.Repeat([]monster{{Kind: "boar", Level: 2, Health: 30, scene: ruins, drop: "가죽"}}, 2),
	[]monster{{Kind: "golem", Level: 6, Health: 140, scene: cavern, drop: "광석"}},
)

const meal = "끼니"

var firstStock = map[string]int{meal: 12, "목재": 4, "광석": 2, "깃털": 2, "조개": 2}

var recipes = map[string]map[string]int{
	"들보":   {"목재": 2},
	"등잔":   {"광석": 1, "마물핵": 1},
	"목각인형": {"목재": 1},
	"부적":   {"마물핵": 1, "목재": 1},
	"깃펜":   {"깃털": 1},
	"목걸이":  {"조개": 2, "광석": 1},
	"가죽가방": {"가죽": 2},
}

var books = []string{"chosen-memory", "sandbox-almanac"}

// resident is one of the game's own characters. Each keeps to one scene.
type resident struct {
	id, name string
	home     *scene
	doing    string
	absorbed bool // too busy to talk or play
	lines    []string
}

var residents = []resident{
	{id: "npc-dari", name: "다리", home: lobby, doing: "minding the desk",
		lines: []string{"어서 와요. 신발은 털고 들어오세요.", "The notice board is bare today.", "누가 우산을 두고 갔네."}},
	{id: "npc-moss", name: "Moss", home: dining, doing: "stirring a pot",
		lines: []string{"Soup again. It is good soup.", "소금이 어디 갔지?", "Mind the bench, it wobbles."}},
	{id: "npc-bori", name: "보리", home: hall, doing: "stacking discs",
		lines: []string{"한 판 둘 사람 없나?", "I always open in the middle.", "어제는 내가 봐준 거야."}},
	{id: "npc-flint", name: "Flint", home: workshop, doing: "hammering", absorbed: true,
		lines: []string{"Not now, the iron is hot.", "불똥 튄다, 물러서."}},
	{id: "npc-quill", name: "Quill", home: library, doing: "shelving books",
		lines: []string{"Someone has been folding the corners.", "쉿, 책이 자고 있어요."}},
	{id: "npc-nuri", name: "누리", home: lake, doing: "watching a float",
		lines: []string{"오늘은 입질이 없네.", "It was this big. Honestly."}},
}
