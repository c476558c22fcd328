package egress

import (
	"bytes"
	"errors"
	"io"
	"net/http"
)

// Transport lets a library that wants an http.RoundTripper use a Client. Bodies are read whole, so it cannot stream.
type Transport struct {
	Client *Client
	// ReadOnly is Request.ReadOnly for every request.
	ReadOnly bool
}

// RoundTrip implements http.RoundTripper. Its errors are those of Client.Do.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		var err error
		body, err = readPast(request.Body, t.Client.maxRequest)
		if err := errors.Join(err, request.Body.Close()); err != nil {
			return nil, err
		}
	}
	response, err := t.Client.Do(request.Context(), Request{
		Method: request.Method, URL: request.URL.String(), Header: request.Header, Body: body, ReadOnly: t.ReadOnly,
	})
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: response.Status, Header: response.Header, Request: request,
		Body: io.NopCloser(bytes.NewReader(response.Body)), ContentLength: int64(len(response.Body)),
	}, nil
}

// readPast reads at most one byte more than a limit, which is enough to tell that it was passed.
func readPast(r io.Reader, limit int64) ([]byte, error) {
	return io.ReadAll(io.LimitReader(r, max(limit, limit+1)))
}
