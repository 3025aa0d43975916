package web_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/sandbox"
)

func TestAMissionIsStartedAnsweredAndDeletedFromItsPages(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("mira", "bo")
	s.SetBrain("external", "bo")
	s.await("/missions/boards", "No board has been seen yet")
	// The body fits only if each new line counts once, and the form also sends the fields of the other kinds.
	form := "client=mira&worker=bo&quantity=1&title=" + url.QueryEscape("<i>Book</i>") + "&body=" + url.QueryEscape(strings.Repeat("Where\r\n", 100))
	require.Equal(t, "scene", s.sendForm("/missions", form+"&kind=gather").Field)
	path := s.sendForm("/missions", form+"&kind=message").Location

	s.await(path, "Reply for the worker")
	require.NotContains(t, s.await("/missions/boards", "The world of bo mira", "<i>Book</i> Accepted", "From mira"), "<i>Book")
	require.Equal(t, "text", s.sendForm(path+"/reply", "text=").Field)
	require.Empty(t, s.sendForm(path+"/reply", "text=Upstairs.").Problem)
	require.NotContains(t, s.await(path, "bo Upstairs."), "<i>Book")
	require.Empty(t, s.sendForm(path+"/delete", "").Problem)
	s.await(path, "Removal finished")
	s.await("/missions", "mira asks bo", "Deleted from the board")
}

func TestAMissionFromTheBrowser(t *testing.T) {
	s := start(t, gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}})
	s.AddWorld("mira", "juno")
	b := openBrowser(t, s)
	b.signIn("/missions/new")
	b.accessible()
	for name, text := range map[string]string{"client": "mira", "worker": "juno", "title": "<b>Tea", "body": "Which?"} {
		b.fill(`[name="`+name+`"]`, text)
	}
	b.submit("main form .primary")
	b.sees("main", "<b>Tea")
	b.sees("main", "the board shows it closed")
	b.accessible()
	b.visit("/missions/boards")
	b.sees("#boards", "<b>Tea")
	b.accessible()
}
