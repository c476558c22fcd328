package openapi

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/egress"
	"github.com/effc/effc/internal/toolset"
)

var errEmptySegment = errors.New("it is empty, so the path would lead to another operation")

func (d *draft) setBody(p parameter, value gjson.Result) (err error) {
	media := p.media
	switch formatOf(media) {
	case formatJSON:
		if d.Body = []byte(value.Raw); strings.Contains(media, "*") {
			media = "application/json"
		}
	case formatForm:
		d.Body = formBody(value)
	case formatMultipart:
		d.Body, media, err = multipartBody(value, p.files)
	case formatText:
		d.Body = []byte(value.Str)
	case formatBinary:
		d.Body, err = base64.StdEncoding.DecodeString(value.Str)
	}
	d.Header.Set("Content-Type", media)
	return err
}

func formBody(object gjson.Result) []byte {
	var pairs []string
	for name, value := range object.ForEach {
		field := parameter{name: name.Str, style: styleForm, explode: true}
		if value.IsObject() || value.Get("0").IsObject() {
			field.style = "deepObject"
		}
		pairs = append(pairs, field.pairs(value)...)
	}
	return []byte(strings.Join(pairs, "&"))
}

func multipartBody(object gjson.Result, files []string) (body []byte, media string, err error) {
	var out bytes.Buffer
	form := multipart.NewWriter(&out)
	for name, values := range object.ForEach {
		for _, value := range values.Array() {
			if err := writePart(form, name.Str, textOf(value), slices.Contains(files, name.Str)); err != nil {
				return nil, "", fmt.Errorf("%.80s: %w", name.Str, err)
			}
		}
	}
	err = form.Close()
	return out.Bytes(), form.FormDataContentType(), err
}

func writePart(form *multipart.Writer, name, text string, isFile bool) error {
	if !isFile {
		return form.WriteField(name, text)
	}
	part, err := form.CreateFormFile(name, name)
	if err == nil {
		_, err = io.Copy(part, base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	}
	return err
}

// resultOf throws any status but success, with the status as the error's code.
func resultOf(response *egress.Response, want effects.Type) (json.RawMessage, error) {
	status, media, text := response.Status, response.Header.Get("Content-Type"), string(response.Body)
	switch format := formatOf(media); {
	case status/100 != 2:
		transient := []int{http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
		return nil, &effects.HostError{
			Code: strconv.Itoa(status), Retryable: slices.Contains(transient, status),
			Message: strings.TrimSuffix(fmt.Sprintf("%d %s: %s", status, http.StatusText(status), toolset.Excerpt(text)), ": "),
		}
	case text == "" && (want.Kind != effects.String || want.Nullable):
		return json.RawMessage("null"), nil
	case format == formatJSON && want.Kind == effects.String && gjson.Valid(text) && gjson.Parse(text).Type == gjson.String:
		text = gjson.Parse(text).Str
	case format == formatBinary && (media != "" || !utf8.ValidString(text)):
		return json.Marshal(response.Body)
	}
	return toolset.FromText(text, want), nil
}
