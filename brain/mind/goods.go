package mind

// Timber is the material that most recipes need.
const Timber = "목재"

// Farm is the scene in which Crops grow.
const Farm = "hill"

// What can be gathered, by the names that the game takes.
var (
	Materials = []string{"약초", Timber, "광석"}
	Crops     = []string{"밀", "쌀", "보리", "감자", "사과", "배", "복숭아"}
)

// Recipe is something to craft from the guild's store.
type Recipe struct {
	Name      string
	Materials []string
}

// Recipes are those that Cradle's manual lists.
var Recipes = []Recipe{
	{"목각인형", []string{Timber}}, {"들보", []string{Timber}}, {"등잔", []string{"광석", "마물핵"}}, {"부적", []string{"마물핵", Timber}},
	{"깃펜", []string{"깃털"}}, {"목걸이", []string{"조개", "광석"}}, {"가죽가방", []string{"가죽"}},
}
