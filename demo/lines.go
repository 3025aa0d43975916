package demo

var chores = []string{
	`{"verb":"read"}`,
	`{"verb":"rest"}`,
	`{"verb":"eat"}`,
	`{"verb":"fish"}`,
	`{"verb":"forage"}`,
	`{"verb":"routine"}`,
	`{"verb":"move","args":{"scene":"roof"}}`,
	`{"verb":"move","args":{"scene":"f2"}}`,
	`{"verb":"gather","args":{"resource":"약초"}}`,
	`{"verb":"gather","args":{"resource":"사과","scene":"hill"}}`,
	`{"verb":"craft","args":{"recipe":"목각인형"}}`,
}

var remarks = []string{
	`{"verb":"say","args":{"text":"Has anyone seen my other boot?"}}`,
	`{"verb":"say","args":{"text":"Twelve things a minute is really not very many."}}`,
	`{"verb":"say","args":{"text":"The stairs have one more step going up than coming down."}}`,
	`{"verb":"say","args":{"text":"식당에서 좋은 냄새가 나요."}}`,
	`{"verb":"say","args":{"text":"오늘은 호수 빛깔이 유난히 맑네요."}}`,
	`{"verb":"say","args":{"text":"I am saving my best remark for later."}}`,
}

var dialogues = [][]string{
	{
		"You are holding that map upside down.", "It is a better country this way up.",
		"The lake is now above the hill.", "Which would explain the rain.", "Shall we go and look?", "After lunch.",
	},
	{
		"How did the fishing go?", "한 마리도 못 잡았어요.", "Not even a small one?", "작은 장화는 하나 건졌죠.",
		"Pip has been looking for that all day.", "그럼 오늘은 성공이네요.",
	},
}
