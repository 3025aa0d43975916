package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
)

func TestFirstRunInABrowser(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	b := openBrowser(t, s)
	complaints := b.complaints()
	b.signIn("/")
	b.accessible()
	require.Empty(t, complaints())
}
