package access

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/effc/effc"
	"github.com/effc/effc/contract"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/web"
)

const (
	// MaxSize bounds a token file.
	MaxSize = 16 << 20
	maxName = 128
)

type (
	fileForm struct {
		Tenants  map[string]tenantForm
		Monitors map[string]secretForm
	}
	tenantForm struct {
		Priority effc.Priority
		Quota    map[string]string
		Context  map[string]any
		Tokens   map[string]tokenForm
	}
	tokenForm struct {
		secretForm `yaml:",inline"`
		Role       Role
		Context    map[string]any
	}
	secretForm struct{ Token, SHA256 string }
)

// Parse reads one bare token, or YAML. Its errors begin with the file's name, and quote no token.
func Parse(name string, text []byte) (*File, error) {
	f := &File{tenants: map[string]tenant{}, tokens: map[web.Digest]Credential{}}
	if len(text) > MaxSize {
		return nil, fmt.Errorf("%s is larger than %s", name, effects.SizeText(MaxSize))
	}
	word := string(bytes.TrimSpace(bytes.TrimPrefix(text, []byte(diag.ByteOrderMark))))
	if web.IsToken(word) && !strings.HasPrefix(word, "{") && !strings.HasSuffix(word, ":") {
		f.tenants[DefaultTenant], f.Guessable = tenant{}, len(word) < web.MinToken
		f.tokens[web.DigestOf(word)] = f.credential(DefaultTenant, string(Submitter), Submitter, nil)
		return f, nil
	}
	if err := f.read(text); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

func (f *File) read(text []byte) error {
	var form fileForm
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	switch err := decoder.Decode(&form); {
	case err != nil && !errors.Is(err, io.EOF):
		return explainYAML(err)
	case len(form.Tenants) == 0:
		return errors.New("expected one token, or YAML with `tenants`")
	case !errors.Is(decoder.Decode(new(any)), io.EOF):
		return errors.New("expected one YAML document")
	}
	for _, name := range slices.Sorted(maps.Keys(form.Tenants)) {
		if err := f.addTenant(name, form.Tenants[name]); err != nil {
			return fmt.Errorf("tenant %.40q: %w", name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(form.Monitors)) {
		if err := f.addToken(form.Monitors[name], Credential{Name: name, Role: Monitor}); err != nil {
			return fmt.Errorf("monitor %.40q: %w", name, err)
		}
	}
	return nil
}

// explainYAML rewords the library's errors, which name Go's types and quote what may be a token.
func explainYAML(err error) error {
	text := err.Error()
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		text = mismatch.Errors[0]
	}
	for _, rule := range [][2]string{
		{`field (\S{1,15}) not found in type .*`, "there is no key `$1` here"},
		{`(?s)field .* not found in type .*`, "this key is unknown"},
		{`(?s)cannot unmarshal .* into (string|effc.Priority|access.Role)$`, "expected one value"},
		{`(?s)cannot unmarshal .* into access.fileForm$`, "expected one token, or YAML with `tenants`"},
		{`(?s)cannot unmarshal .*`, "expected keys with values"},
		{`^yaml: `, ""},
	} {
		text = regexp.MustCompile(rule[0]).ReplaceAllString(text, rule[1])
	}
	return errors.New(text)
}

func (f *File) addTenant(name string, form tenantForm) error {
	quota, quotaErr := readQuota(form)
	context, contextErr := readContext(form.Context)
	if err := errors.Join(checkName(name), quotaErr, contextErr); err != nil {
		return err
	}
	f.tenants[name] = tenant{quota, context}
	for _, holder := range slices.Sorted(maps.Keys(form.Tokens)) {
		token := form.Tokens[holder]
		own, err := readContext(token.Context)
		if !slices.Contains([]Role{Submitter, Approver, Auditor}, token.Role) {
			err = errors.New("role: expected submitter, approver or auditor")
		}
		if err == nil {
			err = f.addToken(token.secretForm, f.credential(name, holder, token.Role, own))
		}
		if err != nil {
			return fmt.Errorf("token %.40q: %w", holder, err)
		}
	}
	return nil
}

func checkName(name string) error {
	if name == "" || len(name) > maxName || name != diag.Printable(name) || strings.HasPrefix(name, "lease ") {
		return fmt.Errorf("a name is printable text of 1 to %d bytes, and does not begin with \"lease \"", maxName)
	}
	return nil
}

func (f *File) addToken(secret secretForm, credential Credential) error {
	digest := web.DigestOf(secret.Token)
	switch decoded, err := hex.DecodeString(secret.SHA256); {
	case (secret.Token == "") == (secret.SHA256 == ""):
		return errors.New("give either `token` or `sha256`")
	case secret.Token != "" && (len(secret.Token) < web.MinToken || !web.IsToken(secret.Token)):
		return fmt.Errorf("token: expected one word of %d to %d ASCII characters", web.MinToken, web.MaxToken)
	case secret.SHA256 != "" && (err != nil || len(decoded) != len(digest)):
		return errors.New("sha256: expected 64 hexadecimal digits")
	case secret.SHA256 != "":
		digest = web.Digest(decoded)
	}
	if other, taken := f.tokens[digest]; taken {
		return fmt.Errorf("the %s %q has the same token", other.Role, other.Name)
	}
	f.tokens[digest] = credential
	return checkName(credential.Name)
}

func readContext(given map[string]any) (map[string]json.RawMessage, error) {
	context := map[string]json.RawMessage{}
	for key, value := range given {
		encoded, err := json.Marshal(value)
		if key == "tenant" || key == "principal" {
			return nil, fmt.Errorf("context: the server sets %q", key)
		} else if err != nil {
			return nil, fmt.Errorf("context: %.40q is not JSON data", key)
		}
		context[key] = encoded
	}
	return context, nil
}

func readQuota(form tenantForm) (effc.Quota, error) {
	quota := effc.Quota{Priority: form.Priority}
	counts := map[string]*int{"runs": &quota.Runs, "compiles": &quota.Compiles, "queue": &quota.Queue}
	times := map[string]*time.Duration{"compile_time": &quota.CompileTime, "period": &quota.Period}
	amounts := map[string]*int64{"fuel": &quota.Fuel, "memory": &quota.Memory, "storage": &quota.Storage}
	for _, key := range slices.Sorted(maps.Keys(form.Quota)) {
		var amount int64
		var err error
		switch text := form.Quota[key]; {
		case key == "queue" && text == "0":
			amount, quota.Queue = 1, effc.NoQueue
		case counts[key] != nil:
			amount, _ = strconv.ParseInt(text, 10, 32)
			*counts[key] = int(amount)
		case times[key] != nil:
			amount, err = readAmount(effects.Wall, text)
			*times[key] = time.Duration(amount)
		case amounts[key] != nil:
			amount, err = readAmount(effects.Resource(key), text)
			*amounts[key] = amount
		default:
			err = errors.New("expected runs, compiles, queue, memory, fuel, compile_time, period or storage")
		}
		if err == nil && amount <= 0 { // to a Quota, zero is no bound
			err = errors.New("expected a whole number above zero")
		}
		if err != nil {
			return quota, fmt.Errorf("quota: %.40s: %w", key, err)
		}
	}
	return quota, quota.Validate()
}

// readAmount takes the spellings that a contract's budget has.
func readAmount(like effects.Resource, text string) (int64, error) {
	var budget effects.Budget
	set, err := contract.ParseLimit(string(like), text)
	if err == nil {
		set(&budget)
	}
	return *budget.Limit(like), err
}
