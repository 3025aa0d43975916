package sandbox

import (
	"slices"
	"strconv"
)

var sampleNames = []string{"ari", "bram", "하늘", "cleo", "dov", "미르", "esk", "fenn", "소라", "gale", "hob", "라온"}

// SampleWorlds makes up n characters, no two with one name, in groups of perWorld. Every third is a fighter.
func SampleWorlds(n, perWorld int) [][]Character {
	characters := make([]Character, n)
	for i := range characters {
		characters[i] = Character{Name: sampleNames[i%len(sampleNames)], Fighter: i%3 == 0}
		if round := i / len(sampleNames); round > 0 {
			characters[i].Name += "-" + strconv.Itoa(round+1)
		}
	}
	return slices.Collect(slices.Chunk(characters, perWorld))
}
