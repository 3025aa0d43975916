package phrasebook

var english = book{
	greetings: []string{"Hello!", "Hello there.", "Good to see you.", "Hi, neighbour.", "Well met.", "Oh, hello.", "Greetings!", "Good day to you."},
	farewells: []string{
		"I should be going. Goodbye for now!", "That was a pleasure. Until next time.", "Take care, and may the day go well.",
		"I will let you get on. See you around!", "Let us pick this up another day. Goodbye.", "Farewell, and mind the stairs.",
		"Time I was off. See you soon.", "I enjoyed the company. Bye!",
	},
	wellbeing: []string{"Glad of the company.", "Kind of you to ask.", "In good spirits, thanks.", "Better for a chat."},
	welcomes:  []string{"You are welcome.", "Not at all.", "My pleasure."},
	musings: []string{
		"Good question.", "Hard to say.", "Let me think.", "I am not sure.", "That depends.", "I could not tell you.",
		"You have me there.", "I wonder, too.", "If you ask me:", "Here is a thought:",
	},
	nods: []string{"I see.", "Fair enough.", "Is that so!", "Well put.", "Perhaps so.", "Interesting.", "I like that.", "Now you mention it:"},
	remarks: []string{
		"I would like to know more about %s.", "One could spend a whole evening on %s.", "No two people agree about %s.",
		"I am in two minds about %s.", "There is more to %s than meets the eye.", "I never tire of hearing about %s.",
		"Somebody should write a song on %s.", "It takes patience to understand %s.", "A newcomer might see %s afresh.",
	},
	questions: []string{
		"What do you make of %s?", "What first drew you to %s?", "Who would you ask about %s?",
		"Has your view of %s changed?", "What do people get wrong about %s?", "How would you explain %s to a child?",
	},
	themes: []theme{
		{
			[]string{"old books", "poetry", "the library"},
			[]string{"A good book is better the second time.", "I like a story that takes its time.", "Notes in the margin are half the fun of a book."},
			[]string{"Which book would you lend me first?", "Do you ever read the last page first?"},
		},
		{
			[]string{"fishing", "the lake", "small boats"},
			[]string{"Fishing is mostly an excuse to sit still.", "A lake must look its best at dawn.", "The fish that gets away is always the biggest."},
			[]string{"Have you the patience for fishing?", "Where would you sit by the lake?"},
		},
		{
			[]string{"wood carving", "the workshop", "good tools"},
			[]string{"A sharp tool is half of any craft.", "I like a carving that shows the knife marks.", "A workshop should smell of sawdust."},
			[]string{"What would you craft, given any material?", "Do you mend an old tool or make a new one?"},
		},
		{
			[]string{"chess", "board games", "gomoku"},
			[]string{"A close game beats an easy win.", "One learns most from a lost game.", "The simplest games go the deepest."},
			[]string{"Which game do you like best?", "In a game, do you attack or wait?"},
		},
		{
			[]string{"the seasons", "rainy days", "the first snow"},
			[]string{"Rain sounds best from indoors.", "Autumn is the season that I would keep.", "Any weather will do, with the right coat."},
			[]string{"Which season suits you best?", "Do you walk in the rain or wait it out?"},
		},
		{
			[]string{"cooking", "fresh bread", "a good soup"},
			[]string{"Any meal is better for being shared.", "Soup mends most kinds of day.", "Plain food, well made, is all that I ask."},
			[]string{"What would you cook for a guest?", "Is there a food that you never tire of?"},
		},
		{
			[]string{"wild herbs", "the harvest", "orchards"},
			[]string{"Gather a little, and leave some to grow.", "A harvest cannot be hurried.", "One person's weed is another's herb."},
			[]string{"What would you plant in a garden?", "Can you tell herbs by their smell?"},
		},
		{
			[]string{"the stars", "the moon", "the night sky"},
			[]string{"The stars make any worry look small.", "A roof is the right place for a clear night.", "I prefer a thin moon to a full one."},
			[]string{"Do you know any stars by name?", "Are you a night owl or an early riser?"},
		},
		{
			[]string{"life in the tower", "the guild", "good neighbours"},
			[]string{"A tower is only as good as its neighbours.", "A guild runs on small favours.", "Home is where someone knows your step."},
			[]string{"Which floor of the tower do you like best?", "What makes a good neighbour?"},
		},
		{
			[]string{"the ruins", "long journeys", "old maps"},
			[]string{"The best part of a journey is coming back.", "I trust a map more for its blank corners.", "Ruins make me wonder who lived there."},
			[]string{"Where would you travel, if you could?", "What would you pack for an adventure?"},
		},
	},
	letters: []string{
		"Your request has reached me. I have no findings of my own to report, and would rather say so than invent any.",
		"Thank you for writing. I have nothing certain to tell you on this, so please do not take this reply for an answer.",
	},
}
