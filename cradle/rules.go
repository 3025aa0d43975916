package cradle

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

func text(limit int) rule {
	return func(value any) string {
		s, ok := value.(string)
		if !ok {
			return "must be a string"
		}
		return CheckText(s, limit)
	}
}

func number(low, high float64, whole bool) rule {
	kind := "number"
	if whole {
		kind = "whole number"
	}
	return func(value any) string {
		n, ok := value.(float64)
		if !ok || n < low || n > high || whole && n != math.Trunc(n) {
			return fmt.Sprintf("must be a %s from %.0f to %.0f", kind, low, high)
		}
		return ""
	}
}

func oneOf(choices ...string) rule {
	return func(value any) string {
		if s, _ := value.(string); !slices.Contains(choices, s) {
			return "must be one of: " + strings.Join(choices, ", ")
		}
		return ""
	}
}

func boolean(value any) string {
	if _, ok := value.(bool); !ok {
		return "must be true or false"
	}
	return ""
}

// identifier takes either type, because the manuals show IDs only by example.
func identifier(value any) string {
	if name(value) != "" && number(0, 1<<53-1, true)(value) != "" {
		return "must be an ID as the observation gives it"
	}
	return ""
}

func discards(value any) string {
	const broken = "must list distinct card positions from 0 to 4 in ascending order"
	cards, ok := value.([]any)
	if !ok {
		return broken
	}
	lowest := 0.0
	for _, card := range cards {
		if number(lowest, 4, true)(card) != "" {
			return broken
		}
		position, _ := card.(float64)
		lowest = position + 1
	}
	return ""
}
