package client

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"cradle-gateway/resource"
)

// request is one call to the API.
type request struct {
	method                      string
	path                        []string // unescaped segments under /api/v1
	query                       url.Values
	body                        any
	wait                        time.Duration
	idempotencyKey, lastEventID string
}

func get(path ...string) request { return request{method: http.MethodGet, path: path} }

func post(body any, path ...string) request {
	return request{method: http.MethodPost, path: path, body: body}
}

// with sets a parameter of the query. Empty values are left out.
func (r request) with(name string, values ...string) request {
	query := url.Values{}
	maps.Copy(query, r.query)
	query[name] = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
	r.query = query
	return r
}

func texts[T ~string](values []T) (plain []string) {
	for _, value := range values {
		plain = append(plain, string(value))
	}
	return plain
}

func (r request) paged(page resource.Page) request {
	if page.Limit != 0 {
		r = r.with("limit", strconv.Itoa(page.Limit))
	}
	return r.with("cursor", page.Cursor)
}

func (r request) waiting(wait time.Duration) request {
	if wait <= 0 {
		return r
	}
	r.wait = wait
	return r.with("wait", wait.String())
}

func (r request) as(format string) request { return r.with("format", format) }

func (r request) once(idempotencyKey string) request { r.idempotencyKey = idempotencyKey; return r }

func (r request) target() string {
	target := "/api/v1"
	for _, segment := range r.path {
		target += "/" + url.PathEscape(segment)
	}
	return strings.TrimSuffix(target+"?"+r.query.Encode(), "?")
}

func activitiesFitting(kind resource.Kind, filter resource.ActivityFilter) request {
	return get(string(kind)).with("state", texts(filter.States)...).with("agent", filter.Agent)
}

// gather reads a list until it has so many entries, or the list ends. The gateway
// looks only so far for each reply, so a filtered one may be empty and not the last.
func gather[List, Entry any](ctx context.Context, c *Client, r request, wanted int, parts func(*List) (*[]Entry, *string)) (List, error) {
	for gathered := []Entry{}; ; {
		list, err := call[List](ctx, c, r)
		if err != nil {
			return list, err
		}
		entries, next := parts(&list)
		if gathered = append(gathered, *entries...); next == nil || len(gathered) >= wanted {
			*entries = gathered
			return list, nil
		}
		r = r.paged(resource.Page{Limit: min(wanted-len(gathered), resource.MaxPageSize), Cursor: *next})
	}
}
