package contract

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/effc/effc/effects"
)

// limit sets one field of a budget.
type limit func(*effects.Budget)

func budgetKeys() vocabulary {
	keys := vocabulary{what: "budget"}
	for _, resource := range effects.Resources() {
		keys.known = append(keys.known, string(resource))
	}
	return keys
}

func (c *Contract) readLimit(key, value node) error {
	if keys := budgetKeys(); !slices.Contains(keys.known, key.Value) {
		return keys.refuse(key)
	}
	var text string
	if err := value.Decode(&text); err != nil {
		return value.expected("an amount")
	}
	set, err := ParseLimit(key.Value, text)
	if err != nil {
		return value.errorf("%s: %v", key.Value, err)
	}
	c.limits = append(c.limits, set)
	return nil
}

// ParseLimit reads the amount of the budget with the given name, as a contract or a flag writes it, and returns
// the function that sets it.
func ParseLimit(name, text string) (func(*effects.Budget), error) {
	resource, parse := effects.Resource(name), parseSize
	switch resource {
	case effects.Fuel, effects.Calls, effects.Children, effects.Tokens:
		parse = parseCount
	case effects.Wall:
		parse = parseDuration
	case effects.Memory, effects.Output, effects.Message, effects.Storage:
	default:
		return nil, fmt.Errorf("there is no budget named %q", name)
	}
	amount, err := parse(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	set := func(b *effects.Budget) { *b.Limit(resource) = amount }
	trial := effects.DefaultBudget()
	set(&trial)
	return set, trial.Validate()
}

func parseDuration(text string) (int64, error) {
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		return 0, fmt.Errorf("expected a duration with its unit, such as 300ms, 30s or 2m, found %.40q", text)
	}
	return int64(duration), nil
}

func parseCount(text string) (int64, error) {
	if count, ok := scaled(text, 1); ok {
		return count, nil
	}
	return 0, fmt.Errorf("expected a whole number from 0 to 2^63-1, such as 1000000, found %.40q", text)
}

func parseSize(text string) (int64, error) {
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	units := map[string]int64{
		"": 1, "b": 1,
		"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}
	if unit, known := units[strings.ToLower(text[len(number):])]; known {
		if size, ok := scaled(strings.TrimSpace(number), unit); ok {
			return size, nil
		}
	}
	return 0, fmt.Errorf("expected a whole number of bytes, such as 4096, 10KiB, 256MiB or 1GB, found %.40q", text)
}

// scaled multiplies exactly, so that 1.5GiB and 5e9 are amounts and nothing is rounded or wraps.
func scaled(number string, unit int64) (int64, bool) {
	const longest = 30
	if len(number) > longest || strings.Trim(number, "0123456789._eE+") != "" {
		return 0, false
	}
	amount, ok := new(big.Rat).SetString(strings.ReplaceAll(number, "_", ""))
	if !ok || !amount.Mul(amount, big.NewRat(unit, 1)).IsInt() {
		return 0, false
	}
	return amount.Num().Int64(), amount.Num().IsInt64()
}
