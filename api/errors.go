package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"cradle-gateway/resource"
	"cradle-gateway/store"
)

var statuses = map[resource.Code]int{
	resource.ValidationFailed:  http.StatusBadRequest,
	resource.Unauthenticated:   http.StatusUnauthorized,
	resource.Forbidden:         http.StatusForbidden,
	resource.NotFound:          http.StatusNotFound,
	resource.CommandIDConflict: http.StatusConflict,
	resource.AlreadyExists:     http.StatusConflict,
	resource.AlreadyEnded:      http.StatusConflict,
	resource.BudgetExhausted:   http.StatusConflict,
	resource.TooLarge:          http.StatusRequestEntityTooLarge,
	resource.KeyNotAccepted:    http.StatusUnprocessableEntity,
	resource.RateLimited:       http.StatusTooManyRequests,
	resource.BacklogFull:       http.StatusTooManyRequests,
	resource.InternalError:     http.StatusInternalServerError,
	resource.StoreUnavailable:  http.StatusServiceUnavailable,
	resource.CradleUnavailable: http.StatusServiceUnavailable,
}

// Explain turns any error into its status and what the caller may be told. An unexpected one is logged instead.
func (s Services) Explain(c *gin.Context, err error) (int, *resource.Error) {
	told, expected := errors.AsType[*resource.Error](err)
	switch {
	case expected:
	case errors.Is(err, store.ErrUnavailable):
		told = resource.Errorf(resource.StoreUnavailable, "Redis is unavailable; repeat the request later, with the same IDs")
	case errors.Is(err, store.ErrNotFound):
		told = resource.Errorf(resource.NotFound, "it is no longer in the store")
	default:
		if !errors.Is(err, context.Canceled) {
			// The route's pattern is logged, not the path, which a caller may have put anything in.
			s.Fleet.Log.Error("a request failed", "method", c.Request.Method, "route", c.FullPath(), "error", err)
		}
		told = resource.Errorf(resource.InternalError, "the gateway failed; its log says why")
	}
	return statuses[told.Code], told
}

func (s Services) fail(c *gin.Context, err error) {
	status, told := s.Explain(c, err)
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		c.Header("Retry-After", strconv.Itoa(int(math.Ceil(cmp.Or(told.RetryAfter, time.Second).Seconds()))))
	}
	c.Abort()
	s.conclude(c, status, resource.Failure{Error: told}, nil)
}

// recoverPanic stands in for gin's own, which would log the request's cookies and path.
func (s Services) recoverPanic(c *gin.Context) {
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // the server compares it so, too
			panic(cause)
		} else if cause != nil {
			s.fail(c, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	c.Next()
}
