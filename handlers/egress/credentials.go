package egress

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/effc/effc/effects"
)

// Credential is what is added to each request to one origin. It replaces whatever the script gave under those names.
type Credential struct {
	// Bearer, or User and Password, make the Authorization header.
	Bearer   string            `json:"bearer"`
	User     string            `json:"user"`
	Password string            `json:"password"`
	Headers  map[string]string `json:"headers"`
	Query    map[string]string `json:"query"`
}

type credentials struct {
	byOrigin map[string]Credential
	// secrets is applied here as well as by the host, which knows neither a Go program's secrets nor binary bodies.
	secrets *effects.Scrubber
}

func parseCredentials(given map[string]Credential, allowed rules) (credentials, error) {
	c := credentials{byOrigin: map[string]Credential{}, secrets: &effects.Scrubber{}}
	for _, written := range slices.Sorted(maps.Keys(given)) {
		if err := c.register(written, given[written], allowed); err != nil {
			return c, effects.BadSetting(fmt.Errorf("the credential for %.80q: %w", written, err), "credentials", written)
		}
	}
	return c, nil
}

func (c credentials) register(written string, credential Credential, allowed rules) error {
	target, err := canonical(written)
	if err != nil || target.RequestURI() != "/" {
		return errors.New("write an origin, such as https://api.example.com")
	}
	_, twice := c.byOrigin[origin(target)]
	switch {
	case twice:
		return errors.New("the origin has two")
	case !allowed.reaches(target):
		return errors.New("the origin is not among the `hosts`")
	case credential.Bearer != "" && credential.User+credential.Password != "":
		return errors.New("it can have `bearer`, or `user` and `password`, but not both")
	case !validHeader("Authorization", credential.Bearer):
		return errors.New("`bearer` has a character that HTTP does not allow")
	}
	for name, value := range credential.Headers {
		if !validHeader(name, value) {
			return fmt.Errorf("the header %.80q has a character that HTTP does not allow", name)
		}
	}
	c.byOrigin[origin(target)] = credential
	for _, secret := range credential.secrets() {
		c.secrets.AddCredential(secret)
	}
	if credential.User+credential.Password != "" {
		c.secrets.AddCredential("Basic " + base64.StdEncoding.EncodeToString([]byte(credential.User+":"+credential.Password)))
	}
	return nil
}

// secrets leaves out what is too short to be a key, such as a version or a placeholder, since hiding that would
// spoil every answer.
func (c Credential) secrets() []string {
	const shortest = 12
	values := slices.AppendSeq(slices.AppendSeq([]string{c.Bearer, c.Password}, maps.Values(c.Headers)), maps.Values(c.Query))
	return slices.DeleteFunc(values, func(value string) bool { return len(value) < shortest })
}

func (c credentials) add(request *http.Request) {
	credential := c.byOrigin[origin(request.URL)]
	for name, value := range credential.Headers {
		request.Header.Set(name, value)
	}
	if credential.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+credential.Bearer)
	} else if credential.User+credential.Password != "" {
		request.SetBasicAuth(credential.User, credential.Password)
	}
	if len(credential.Query) > 0 {
		request.URL.RawQuery = credential.query(request.URL.RawQuery)
	}
}

// query keeps the rest of a query as it was judged.
func (c Credential) query(given string) string {
	own := url.Values{}
	for name, value := range c.Query {
		own.Set(name, value)
	}
	pairs := slices.DeleteFunc(strings.Split(given, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name) // a canonical query has no bad escape
		return pair == "" || own.Has(name)
	})
	return strings.Join(append(pairs, own.Encode()), "&")
}

func (c credentials) scrub(response *Response) {
	if len(c.byOrigin) == 0 {
		return
	}
	response.Body = []byte(c.secrets.Text(string(response.Body)))
	for _, values := range response.Header {
		for i, value := range values {
			values[i] = c.secrets.Text(value)
		}
	}
}
