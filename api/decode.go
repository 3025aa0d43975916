package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gin-gonic/gin"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

const (
	maxBody = 1 << 20
	// MaxWait is the longest that a reply may be held for something to end.
	MaxWait           = 5 * time.Minute
	maxIdempotencyKey = 255
)

// withBody decodes a request's JSON body for a handler.
func withBody[Body any](handle func(*gin.Context, Body) (any, error)) func(*gin.Context) (any, error) {
	return func(c *gin.Context) (any, error) {
		var body Body
		if err := decode(c, &body); err != nil {
			return nil, err
		}
		return handle(c, body)
	}
}

func decode(c *gin.Context, target any) error {
	tooLarge := func() error { return resource.Errorf(resource.TooLarge, "the body may be 1 MiB at most") }
	if c.Request.ContentLength > maxBody {
		return tooLarge()
	}
	data, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, maxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge()
	} else if err != nil {
		return resource.Invalid("body", "did not arrive whole")
	}
	// The decoder would quietly turn such bytes into replacement characters.
	if !utf8.Valid(data) {
		return resource.Invalid("body", "is not UTF-8; save it in that encoding")
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\uFEFF"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target); err != nil {
		return explainJSON(err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return resource.Invalid("body", "must be one JSON object, with nothing after it")
	}
	return nil
}

var typeNames = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Int: "a whole number", reflect.Uint64: "a whole number from 0", reflect.Float64: "a number", reflect.Bool: "true or false",
	reflect.Slice: "a list", reflect.Struct: "a JSON object", reflect.Map: "a JSON object",
}

func explainJSON(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The path has the Go names of embedded structs in it, which callers never see.
		path := slices.DeleteFunc(strings.Split(mismatch.Field, "."), func(name string) bool { return name != strings.ToLower(name) })
		found, _, _ := strings.Cut(mismatch.Value, " ")
		return resource.Invalid(cmp.Or(strings.Join(path, "."), "body"), "has a JSON %s where it needs %s", found, typeNames[mismatch.Type.Kind()])
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return resource.Invalid("body", "is not valid JSON at byte %d: %s", syntax.Offset, syntax)
	}
	if field, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return resource.Invalid(cradle.Clip(strings.Trim(field, `"`), 16), "is not a field of this request")
	}
	return resource.Invalid("body", "must be a complete JSON object")
}

// withPage reads limit and cursor for a handler.
func withPage(handle func(*gin.Context, resource.Page) (any, error)) func(*gin.Context) (any, error) {
	return func(c *gin.Context) (any, error) {
		limit, err := strconv.Atoi(c.DefaultQuery("limit", strconv.Itoa(resource.DefaultPageSize)))
		if err != nil || limit < 1 || limit > resource.MaxPageSize {
			return nil, resource.Invalid("limit", "must be a whole number from 1 to %d", resource.MaxPageSize)
		}
		return handle(c, resource.Page{Limit: limit, Cursor: c.Query("cursor")})
	}
}

// withWait reads wait, a duration or a number of seconds, for a handler.
func withWait(handle func(*gin.Context, time.Duration) (any, error)) func(*gin.Context) (any, error) {
	return func(c *gin.Context) (any, error) {
		text := c.DefaultQuery("wait", "0")
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		wait, err := time.ParseDuration(text)
		if err != nil || wait < 0 || wait > MaxWait {
			return nil, resource.Invalid("wait", "must be a duration such as 30s, and at most 5m")
		}
		return handle(c, wait)
	}
}

func idempotencyKey(c *gin.Context) (string, error) {
	key := c.GetHeader("Idempotency-Key")
	if len(key) > maxIdempotencyKey {
		return "", resource.Invalid("Idempotency-Key", "has %d characters; the most is %d", len(key), maxIdempotencyKey)
	}
	return key, nil
}
