package api

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/effc/effc/internal/web"
)

// maxWait is the most seconds that one request waits for a run.
const maxWait = 3600

// checkQuery refuses a parameter that would otherwise be ignored.
func checkQuery(query string, known []string) error {
	values, err := url.ParseQuery(query)
	if err != nil {
		return web.Invalidf("the query cannot be read: %.80v", err)
	}
	for name, given := range values {
		if !slices.Contains(known, name) {
			return web.Invalidf("there is no parameter %.40q here; there are %v", name, known)
		}
		if len(given) > 1 {
			return web.Invalidf("%s is given twice", name)
		}
	}
	return nil
}

func (c *call) param(name string) string { return c.URL.Query().Get(name) }

func (c *call) flag(name string, fallback bool) (bool, error) {
	switch c.param(name) {
	case "":
		return fallback, nil
	case "true", "false":
		return c.param(name) == "true", nil
	}
	return false, web.Invalidf("%s: expected true or false", name)
}

func (c *call) count(name string, fallback, least, most int64) (int64, error) {
	if c.param(name) == "" {
		return fallback, nil
	}
	return parseCount(name, c.param(name), least, most)
}

func parseCount(name, text string, least, most int64) (int64, error) {
	count, err := strconv.ParseInt(text, 10, 64)
	if err != nil || count < least || count > most {
		return 0, web.Invalidf("%s: expected a whole number from %d to %d", name, least, most)
	}
	return count, nil
}

func (c *call) moment(name string) (moment time.Time, _ error) {
	if text := c.param(name); text != "" && moment.UnmarshalText([]byte(text)) != nil {
		return moment, web.Invalidf("%s: expected an RFC 3339 time, such as 2030-01-31T12:00:00Z", name)
	}
	return moment, nil
}

// within gives a context that ends after some seconds, or when the client has gone.
func (c *call) within(seconds int64) (context.Context, context.CancelFunc) {
	return context.WithTimeout(c.Context(), time.Duration(seconds)*time.Second)
}
