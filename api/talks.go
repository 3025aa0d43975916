package api

import (
	"net/http"

	"cradle-gateway/resource"
)

func (s Services) talkOperations() []operation {
	list := func(talks []resource.Talk, next *string) resource.TalkList {
		return resource.TalkList{Talks: talks, NextCursor: next}
	}
	return group("Talks", v1, append([]operation{
		{"POST /talks", operators, "Start a talk",
			replies(http.StatusCreated, func(c call, in once[resource.NewTalk]) (resource.Talk, error) {
				return s.Talks.Start(c, in.Body, in.Key)
			})},
		{"GET /talks/{id}", operators, "Show a talk, or wait for its end", awaiting(s.Talks)},
	}, deskOperations(resource.Talks, "talk", s.Talks, list)...)...)
}
