package starter

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A secret is scrubbed from every answer, so a plain setting that is taken for one spoils them.
const (
	passwordName = `(?i)secret|passw|passphrase|(^|[_-])(pwd|pass)$`
	keyName      = `(?i)token|key|auth($|oriz|[_-])|credential|cookie|(^|[_-])pat$`
	placeName    = `(?i)[_-](file|path|dir|url|uri|endpoint|mode|method|type)$`
	switchValue  = `(?i)^(true|false|yes|no|on|off|none|[01]?)$`
	// plainValue is a count, a path, or too short for a key.
	plainValue = `^([\d.]{1,9}|.{1,5}|[.~]?(/[\w.-]+)+\.\w+)$`
	// ordinaryValue is a count or an absolute path.
	ordinaryValue = `^(\d{1,9}|(/[\w. -]+)+/?)$`
	keyValue      = `^((?i:bearer|basic) \S+$|(gh[opsur]_|github_pat_|glpat-|[sr]k[-_]|xox[a-z]-|AKIA|AIza|ntn_|hf_)[\w-]{16,}$|eyJ[\w-]+\.[\w-]+\.)` +
		`|PRIVATE KEY-----|://[^/@\s]*:[^@\s]+@`
	// assignment finds the settings within a query, a connection string, a flag or a header.
	assignment = `([\w-]+)(?:=|: |": ?")([^&;"]+)`
)

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }

// isSecret judges a setting by its name and its value.
func isSecret(name, value string) bool {
	if isNamedSecret(name, value) || matches(keyValue, value) {
		return true
	}
	if address, err := url.Parse(value); err == nil && address.User != nil && matches(keyValue, address.User.Username()) {
		return true
	}
	return slices.ContainsFunc(regexp.MustCompile(assignment).FindAllStringSubmatch(value, -1), func(pair []string) bool {
		return isSecret(pair[1], pair[2])
	})
}

func isNamedSecret(name, value string) bool {
	if matches(switchValue, value) || matches(placeName, name) {
		return false
	}
	return matches(passwordName, name) || matches(keyName, name) && !matches(plainValue, value)
}

// conceal puts a variable of the environment in the place of each secret, and lists those.
func (h *handler) conceal(effect string) (variables []string) {
	hide := func(value any, name, variable string) any {
		if text, written := value.(string); !written || !isSecret(name, text) {
			return value
		}
		variables = append(variables, variable)
		return fromEnvironment(variable)
	}
	own := func(name string) string { return strings.ToUpper(effect + "_" + strings.ReplaceAll(name, "-", "_")) }
	for name, value := range h.Env {
		h.Env[name] = hide(value, name, name)
	}
	for name, value := range h.Headers {
		h.Headers[name] = hide(value, name, own(name))
	}
	flag := ""
	for i, arg := range h.Args {
		text, _ := arg.(string)
		isFlag := strings.HasPrefix(text, "-")
		if isFlag {
			flag = ""
		}
		if h.Args[i], flag = hide(arg, flag, own("arg_"+strconv.Itoa(i+1))), ""; isFlag && !strings.Contains(text, "=") {
			flag = text
		}
	}
	h.URL, h.Bearer = hide(h.URL, "", own("url")), hide(h.Bearer, "secret", own("token"))
	slices.Sort(variables)
	return variables
}

func fromEnvironment(variable string) any { return map[string]string{"secret": "env:" + variable} }

// setting makes ${NAME} or ${env:NAME} into a secret that is read from the environment, unless it now holds what
// answers would have too: a count, a switch or a path.
func setting(value scalar) any {
	if match := regexp.MustCompile(`^\$\{(?:env:)?(\w+)\}$`).FindStringSubmatch(string(value)); match != nil {
		if now := os.Getenv(match[1]); now != "" && (matches(switchValue, now) || matches(ordinaryValue, now) && !isSecret(match[1], now)) {
			return map[string]string{"env": match[1]}
		}
		return fromEnvironment(match[1])
	}
	return string(value)
}
