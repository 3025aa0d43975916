package phrasebook

import (
	"slices"
	"strings"
	"unicode"
)

// A cue is the beginning of a word, or a whole word if it ends in a space.
var (
	farewellCues = []string{
		"goodbye", "bye ", "farewell", "see you later", "see you soon", "see you around", "good night", "take care ", "until next time",
		"안녕히", "잘 가", "잘 있어", "또 만나", "또 봬", "또 봐", "다음에 봐", "이만 ",
	}
	wellbeingCues = []string{"how are you", "how is your day", "how s it going", "how have you been", "잘 지내", "어떻게 지내", "기분이 어", "기분 어"}
	thanksCues    = []string{"thank you for", "thanks for", "고마워", "고맙", "감사합"}

	themeCues = [][]string{
		{"book", "read ", "reading", "librar", "stories", "story", "poem", "poetry", "책", "독서", "서고", "읽", "소설", "도서"},
		{"fish", "lake", "boat", "river", "낚시", "호수", "호숫", "물고기", "나룻배"},
		{"craft", "workshop", "carv", "tool", "lantern", "공방", "제작", "목각", "도구", "등잔"},
		{"game", "chess", "gomoku", "poker", "reversi", "cards", "놀이", "게임", "체스", "오목", "바둑", "포커"},
		{"weather", "rain", "snow", "season", "spring", "summer", "autumn", "winter", "날씨", "계절", "봄", "여름", "가을", "겨울", "빗소리", "첫눈"},
		{"food", "eat ", "meal", "cook", "soup", "bread", "tea ", "dinner", "lunch", "breakfast", "음식", "식사", "요리", "밥", "점심", "저녁", "국물", "빵"},
		{"herb", "gather", "harvest", "farm", "garden", "orchard", "약초", "채집", "수확", "농사", "밭", "과일"},
		{"star ", "stars", "starlight", "moon", "sky", "night", "별빛", "별자리", "별을", "별이", "달빛", "하늘", "밤하늘"},
		{"tower", "guild", "neighbo", "friend", "home ", "탑", "길드", "이웃", "친구"},
		{"adventur", "ruins", "travel", "journey", "map ", "maps ", "hunt", "monster", "모험", "유적", "여행", "지도", "사냥"},
	}
)

func mentions(text string, cues []string) bool {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	spaced := " " + strings.Join(words, " ") + " "
	return slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(spaced, " "+cue) })
}
