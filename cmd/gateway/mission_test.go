package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAMissionsFlagsChooseItsKind(t *testing.T) {
	for flags, want := range map[string]string{
		"--reply R":                               `"kind":"message","title":"T","body":"B","reply":"R"}`,
		"--gather 약초 --scene out":                 `"kind":"gather","title":"T","body":"B","scene":"out","target":"약초","quantity":1}`,
		"--hunt slime --scene ruins --quantity 3": `"kind":"hunt","title":"T","body":"B","scene":"ruins","target":"slime","quantity":3}`,
	} {
		gateway := scriptGateway(t, `{"state":"arranging"}`)
		_, err := runClientLine(t, "mission mira bo T B "+flags)
		require.NoError(t, err)
		requests, _ := gateway.asked()
		require.Equal(t, []string{`POST /missions {"client":"mira","worker":"bo",` + want}, requests)
	}
}

func TestUndoingAMissionFailsIfItsRequestStays(t *testing.T) {
	scriptGateway(t, `{"state":"running","withdrawing":true}`, `{"state":"cancelled","left_open":true}`)
	_, err := runClientLine(t, "missions cancel m1 --wait")
	require.ErrorContains(t, err, "may still be open")

	scriptGateway(t, `{"state":"finished","removal":{"state":"running"}}`, `{"state":"finished","removal":{"state":"failed","detail":"mira is offline"}}`)
	_, err = runClientLine(t, "missions delete m1 --wait")
	require.ErrorContains(t, err, "mira is offline")
}
