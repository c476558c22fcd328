package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/effc/effc/effects"
)

const (
	// bodyTimeout is how long a client may take to send a body.
	bodyTimeout = time.Minute
	// writeTimeout is how long a client may take to accept writeChunk bytes.
	writeTimeout, writeChunk = 30 * time.Second, 64 << 10
)

// Decode is ReadBody and then Unmarshal.
func Decode(w http.ResponseWriter, r *http.Request, limit int64, into any) error {
	body, err := ReadBody(w, r, limit)
	if err != nil {
		return err
	}
	return Unmarshal(body, into)
}

// Unmarshal fills a struct from a body, and refuses members that it does not have. An empty body stands for {}.
func Unmarshal(body []byte, into any) error {
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF"))); len(body) == 0 {
		return nil
	}
	if !utf8.Valid(body) {
		return Invalidf("the body is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return explainJSON(err)
	}
	if end := decoder.InputOffset(); end < int64(len(body)) {
		return Invalidf("the body goes on after its JSON, at byte %d", end)
	}
	return nil
}

// ReadBody reads a body that has at most limit bytes, and that arrives in time.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength == 0 {
		return nil, nil
	}
	tooLarge := Errorf(http.StatusRequestEntityTooLarge, "too_large", "the body is larger than %s", humanize.IBytes(uint64(limit)))
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	// A connection that takes no deadline is no reason to refuse its request.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, Errorf(http.StatusRequestTimeout, "timeout", "the body did not arrive within %s", bodyTimeout)
	case errors.As(err, new(*Error)):
		return nil, err
	case err != nil:
		return nil, Invalidf("the body cannot be read: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{}) // it would end a request that waits for a long run
	return body, nil
}

func explainJSON(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return Invalidf("the body is not JSON: %v, at byte %d", syntax, syntax.Offset)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		names := map[reflect.Kind]string{reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "an array"}
		member := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:] // the rest may name embedded structs
		return Invalidf("%s: expected %s, found %.40s", cmp.Or(member, "the body"), cmp.Or(names[mismatch.Type.Kind()], "an object"), mismatch.Value)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return Invalidf("the body is not JSON: it ends too soon")
	}
	return Invalidf("the body is wrong: %.200s", strings.TrimPrefix(err.Error(), "json: "))
}

// Reply answers with JSON. If it fails, nothing has been sent.
func Reply(w http.ResponseWriter, status int, value any) error {
	body, err := effects.JSONLine(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = Send(w, body) // a client that has gone cannot be told
	return nil
}

// Send writes to a client, unless it stops reading.
func Send(w http.ResponseWriter, data []byte) error {
	control := http.NewResponseController(w)
	for len(data) > 0 {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
		written, err := w.Write(data[:min(len(data), writeChunk)])
		if err != nil {
			return err
		}
		data = data[written:]
	}
	return nil
}
