package gatewaytest

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Until reads again and again until the reading satisfies done, and returns it. Errors count as not yet.
func Until[T any](t testing.TB, read func() (T, error), done func(T) bool) T {
	t.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(20 * time.Millisecond) {
		value, err := read()
		if err == nil && done(value) {
			return value
		}
		if time.Now().After(deadline) {
			shown, _ := json.Marshal(value)
			require.FailNow(t, "it never happened", "the last reading was %s, with error %v", shown, err)
		}
	}
}

// AwaitReady waits until the gateway at the URL can serve.
func AwaitReady(t testing.TB, url string) {
	t.Helper()
	Until(t, func() (int, error) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/readyz", nil)
		require.NoError(t, err)
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0, err
		}
		return response.StatusCode, response.Body.Close()
	}, func(status int) bool { return status == http.StatusOK })
}
