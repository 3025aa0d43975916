package journal

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cradle-gateway/resource"
)

// synonyms lets a search in one language find what was written in the other. A Korean entry is a stem, which any ending may follow.
var synonyms = [][]string{
	{"rest", "휴식", "쉬기", "쉬었", "쉬다"}, {"sleep", "slept", "수면", "잠", "잤"}, {"eat", "ate", "meal", "식사", "먹"}, {"pray", "기도"},
	{"fish", "낚시"}, {"forag", "먹을거리"}, {"write", "wrote", "writing", "집필", "글쓰기"}, {"routine", "일과"}, {"read", "독서", "읽"},
	{"wait", "대기", "기다"}, {"move", "moving", "이동"}, {"gather", "채집"}, {"hunt", "사냥"}, {"craft", "제작", "만들"}, {"book", "책"},
	{"talk", "대화"}, {"said", "say", "말했", "말하"}, {"heard", "hear", "told", "들었", "듣"}, {"mission", "의뢰"}, {"fail", "실패"},
	{"play", "game", "놀이", "게임", "대국"}, {"won", "win", "승리", "이겼", "이긴"}, {"lost", "lose", "패배", "졌"}, {"drew", "draw", "무승부", "비겼"},
	{"chess", "체스"}, {"played go ", "baduk", "바둑"}, {"gomoku", "오목"}, {"reversi", "othello", "리버시", "오델로"}, {"connect4", "사목"}, {"poker", "포커"},
	{"herb", "약초"}, {"wood", "timber", "목재"}, {"ore", "광석"}, {"wheat", "밀"}, {"rice", "쌀"}, {"barley", "보리"}, {"potato", "감자"},
	{"apple", "사과"}, {"pear", "배"}, {"peach", "복숭아"}, {"beam", "들보"}, {"lamp", "등잔"}, {"doll", "목각인형"}, {"charm", "부적"},
	{"quill", "깃펜"}, {"necklace", "목걸이"}, {"f1", "lobby", "로비"}, {"f2", "workshop", "공방"}, {"f3", "library", "서고"},
	{"roof", "옥상", "전망대"}, {"dining", "식당"}, {"study", "서재"}, {"hall", "휴게실"}, {"lake", "호수", "호숫가"}, {"hill", "언덕"}, {"ruins", "유적"},
}

// Query is the words of a search. Each comes with those that may stand in for it, itself first.
type Query [][]string

// ParseQuery takes the words that a person typed, in any case or composition, with or without quotes and commas.
func ParseQuery(text string) (query Query) {
	for word := range strings.FieldsSeq(resource.FoldName(text)) {
		if bare := strings.TrimFunc(word, unicode.IsPunct); bare != "" {
			word = bare
		}
		forms := []string{word}
		for _, group := range synonyms {
			if slices.ContainsFunc(group, func(stem string) bool { return isFormOf(word, stem) }) {
				forms = append(forms, group...)
			}
		}
		query = append(query, forms)
	}
	return query
}

var englishEndings = []string{"", "s", "es", "e", "d", "ed", "ing", "ure"}

func isFormOf(word, stem string) bool {
	ending, begins := strings.CutPrefix(word, stem)
	if latin(stem) {
		return begins && slices.Contains(englishEndings, ending)
	}
	// One syllable begins too many other words, such as 배우다.
	return begins && (utf8.RuneCountInString(stem) > 1 || ending == "" || strings.ContainsAny(string([]rune(ending)[0]), "을를은는이가기다었"))
}

func latin(word string) bool { return word[0] < utf8.RuneSelf }

// Finds reports whether the entry has every word. A Korean one may be any part of a word, since particles are joined on.
// An English one must begin a word, so that "ate" is not found in "gateway".
func (q Query) Finds(e Entry) bool {
	if len(q) == 0 {
		return true
	}
	text := resource.FoldName(e.Sentence() + " " + e.Verb)
	return !slices.ContainsFunc(q, func(forms []string) bool {
		return !slices.ContainsFunc(forms, func(form string) bool {
			if latin(form) {
				return beginsWord(text, form)
			}
			return strings.Contains(text, form)
		})
	})
}

func beginsWord(text, part string) bool {
	for from := 0; ; from++ {
		at := strings.Index(text[from:], part)
		if at < 0 {
			return false
		}
		if from += at; from == 0 || text[from-1] < 'a' || text[from-1] > 'z' {
			return true
		}
	}
}
