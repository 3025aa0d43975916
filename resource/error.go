package resource

import (
	"fmt"
	"time"
)

// Code is what a program branches on when a request fails.
type Code string

// The codes of failure.
const (
	ValidationFailed  Code = "VALIDATION_FAILED"
	Unauthenticated   Code = "UNAUTHENTICATED"
	Forbidden         Code = "FORBIDDEN"
	NotFound          Code = "NOT_FOUND"
	CommandIDConflict Code = "COMMAND_ID_CONFLICT"
	AlreadyExists     Code = "ALREADY_EXISTS"
	AlreadyEnded      Code = "ALREADY_ENDED"
	AlreadySent       Code = "ALREADY_SENT"
	BudgetExhausted   Code = "BUDGET_EXHAUSTED"
	TooLarge          Code = "TOO_LARGE"
	KeyNotAccepted    Code = "KEY_REJECTED"
	RateLimited       Code = "RATE_LIMITED"
	BacklogFull       Code = "BACKLOG_FULL"
	QueueFull         Code = "QUEUE_FULL" // BacklogFull, at the Cradle-compatible endpoint
	InternalError     Code = "INTERNAL_ERROR"
	StoreUnavailable  Code = "STORE_UNAVAILABLE"
	CradleUnavailable Code = "CRADLE_UNAVAILABLE"
)

// Error is a failure that a caller may be told of.
type Error struct {
	Code    Code         `json:"code"`
	Message string       `json:"message"`
	Detail  *ErrorDetail `json:"detail"`
	// RetryAfter travels as the header of that name.
	RetryAfter time.Duration `json:"-"`
}

// ErrorDetail points to the part of a request that was refused.
type ErrorDetail struct {
	Field string `json:"field"`
}

// Failure is the body of every reply that is not a success.
type Failure struct {
	Error *Error `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(code Code, format string, values ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, values...)}
}

// Invalid reports a field that breaks a rule. The rule reads on from the field's name.
func Invalid(field, rule string, values ...any) *Error {
	return &Error{Code: ValidationFailed, Message: field + " " + fmt.Sprintf(rule, values...), Detail: &ErrorDetail{Field: field}}
}
