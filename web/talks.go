package web

import (
	"context"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/gin-gonic/gin"

	"cradle-gateway/api"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/web/templates"
)

func (d *Dashboard) talkPage(c *gin.Context, v visitor) (page, error) {
	id := api.Param(c, "id")
	talk, err := d.services.Talks.Get(c.Request.Context(), id, 0)
	return page{
		title: templates.TalkName(talk), assets: playAssets(), topics: []orchestrator.Topic{orchestrator.ActivityTopic(id)},
		draw: d.inspecting(resource.Talks, id, visitOf(c, v), func(ctx context.Context, visit templates.Visit) (templ.Component, error) {
			talk, err := d.services.Talks.Get(ctx, id, 0)
			return templates.TalkPage(talk, visit), err
		}),
	}, err
}

func (d *Dashboard) startTalk(c *gin.Context, form url.Values) (outcome, error) {
	r := formReader{Values: form}
	request := resource.NewTalk{Agents: r.names("agents", 2), Aloud: form.Has("aloud"), AnswerTime: r.seconds("answer_time"), Staging: r.staging()}
	// The form hides the fields of the other choice, but still sends them.
	if form.Get("words") == "topic" {
		if request.Topic = strings.TrimSpace(form.Get("topic")); request.Topic == "" {
			r.refuse("topic", "is required")
		}
		if turns := r.count("turns"); turns != nil {
			if request.Turns = *turns; *turns == 0 {
				r.refuse("turns", "must be 1 or more")
			}
		}
	} else {
		request.Lines = r.lines("lines")
	}
	if r.err != nil {
		return outcome{}, r.err
	}
	talk, err := d.services.Talks.Start(c.Request.Context(), request, "")
	return started(resource.Talks, talk.Activity, err)
}

// takeTurn speaks or passes for an external agent. The form names the turn, so that a second try cannot take another.
func (d *Dashboard) takeTurn(c *gin.Context, form url.Values) (outcome, error) {
	turn, err := wholeNumber(form, "turn")
	if err != nil {
		return outcome{}, err
	}
	line := resource.NewLine{Agent: form.Get("agent"), Turn: turn, Pass: form.Has("pass")}
	if !line.Pass {
		if line.Text = strings.TrimSpace(form.Get("text")); line.Text == "" {
			return outcome{}, resource.Errorf(resource.ValidationFailed, "type a line, or pass")
		}
	}
	_, err = d.services.Talks.Speak(c.Request.Context(), api.Param(c, "id"), line)
	return outcome{}, err
}
