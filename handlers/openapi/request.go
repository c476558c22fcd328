package openapi

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/effc/effc/handlers/egress"
)

const styleForm = "form"

// draft is a request that is being put together.
type draft struct {
	egress.Request
	path           string
	query, cookies []string
}

func (r *route) request(base string, args []byte) (egress.Request, error) {
	d := draft{Request: egress.Request{Method: r.method, Header: http.Header{}}, path: r.path}
	given := gjson.ParseBytes(args).Map()
	for _, p := range r.parameters {
		value, found := given[p.argument]
		if !found {
			value = gjson.Parse(p.fallback)
		}
		if !value.Exists() || value.Type == gjson.Null && p.media == "" && p.in != inPath {
			continue
		}
		if err := d.add(p, value); err != nil {
			return d.Request, fmt.Errorf("%s: %w", p.argument, err)
		}
	}
	for _, k := range r.keys {
		d.addKey(k)
	}
	if r.accept != "" {
		d.Header.Set("Accept", r.accept)
	}
	if d.cookies != nil {
		d.Header.Set("Cookie", strings.Join(d.cookies, "; "))
	}
	if slices.ContainsFunc(strings.Split(d.path, "/"), func(step string) bool { return step == "." || step == ".." }) {
		return d.Request, fmt.Errorf("the path %.200q would lead to another operation", d.path)
	}
	if d.URL = base + "/" + strings.TrimPrefix(d.path, "/"); d.query != nil {
		d.URL += "?" + strings.Join(d.query, "&")
	}
	if _, err := egress.Canonical(d.URL); err != nil { // its message would quote a key in the query
		return d.Request, fmt.Errorf("the URL is too long, or its path %.200q could be misread", d.path)
	}
	return d.Request, nil
}

func (d *draft) add(p parameter, value gjson.Result) error {
	if p.in == inBody {
		return d.setBody(p, value)
	}
	if p.media != "" && formatOf(p.media) == formatJSON {
		value = gjson.Result{Type: gjson.String, Str: value.Raw}
	}
	switch p.in {
	case inPath:
		segment := p.segment(value)
		if segment == "" {
			return errEmptySegment
		}
		d.path = strings.ReplaceAll(d.path, "{"+p.name+"}", segment)
	case inHeader:
		d.Header.Set(p.name, strings.Join(p.items(value, strings.Clone), ","))
	case inCookie:
		d.cookies = append(d.cookies, p.pairs(value)...)
	default:
		d.query = append(d.query, p.pairs(value)...)
	}
	return nil
}

// addKey replaces whatever the members of an exploded object have put under the key's name.
func (d *draft) addKey(k key) {
	replace := func(pairs []string, value string) []string {
		prefix := escape(k.name) + "="
		return append(slices.DeleteFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, prefix) }), prefix+value)
	}
	switch k.in {
	case inHeader:
		d.Header.Set(k.name, k.value)
	case inCookie:
		d.cookies = replace(d.cookies, k.value)
	default:
		d.query = replace(d.query, escape(k.value))
	}
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// textOf keeps every digit of a number.
func textOf(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Raw
}

// items lists a scalar, the elements of an array, or the members of an object.
func (p parameter) items(value gjson.Result, encode func(string) string) (items []string) {
	if value.Type != gjson.JSON {
		return []string{encode(textOf(value))}
	}
	for name, inner := range value.ForEach {
		switch text := encode(textOf(inner)); {
		case value.IsArray():
			items = append(items, text)
		case p.explode:
			items = append(items, encode(name.Str)+"="+text)
		default:
			items = append(items, encode(name.Str), text)
		}
	}
	return items
}

// segment writes a path's parameter in the style simple, label or matrix.
func (p parameter) segment(value gjson.Result) string {
	items := p.items(value, escape)
	switch {
	case p.style == "matrix":
		return ";" + strings.Join(p.pairs(value), ";")
	case p.style == "label" && p.explode:
		return "." + strings.Join(items, ".")
	case p.style == "label":
		return "." + strings.Join(items, ",")
	}
	return strings.Join(items, ",")
}

// pairs writes a parameter as name=value, once or several times.
func (p parameter) pairs(value gjson.Result) []string {
	items, prefix := p.items(value, escape), escape(p.name)+"="
	switch {
	case p.style == "deepObject":
		return deepPairs(p.name, value)
	case !p.explode:
		separator := cmp.Or(map[string]string{"spaceDelimited": "%20", "pipeDelimited": "%7C"}[p.style], ",")
		return []string{prefix + strings.Join(items, separator)}
	case !value.IsObject():
		for i, item := range items {
			items[i] = prefix + item
		}
	}
	return items
}

func deepPairs(name string, value gjson.Result) (pairs []string) {
	if value.Type != gjson.JSON {
		return []string{escape(name) + "=" + escape(textOf(value))}
	}
	for key, inner := range value.ForEach {
		pairs = append(pairs, deepPairs(name+"["+key.String()+"]", inner)...)
	}
	return pairs
}
