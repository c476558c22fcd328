package contract

import (
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/effc/effc/effects"
)

const (
	fromEnvironment = "env:"
	fromFile        = "file:"
	maxSecretSize   = 64 << 10
	// unreadSecret stands in for each secret of an inert contract. It will do for a key, a host or an address.
	unreadSecret = "https://secret.invalid"
)

func (n node) withSecrets(secrets *effects.Scrubber) node {
	from := *n.origin
	from.secrets = secrets
	return node{n.Node, &from}
}

// secretReference gives the value in {secret: value}.
func (n node) secretReference() (node, bool) {
	_, reference, found := n.member("secret")
	return reference, found && len(n.Content) == 2
}

// looksOrdinary reports whether a value is like a count, a port or a switch.
func looksOrdinary(value string) bool {
	return len(value) < 4 || len(value) < 6 && strings.Trim(value, "0123456789") == "" || value == "true" || value == "false"
}

func (n node) namesSource() bool {
	return n.Kind == yaml.ScalarNode && (strings.HasPrefix(n.Value, fromEnvironment) || strings.HasPrefix(n.Value, fromFile))
}

// secretFiles lists the files that the secrets anywhere in a value come from.
func (n node) secretFiles() (paths []string) {
	if reference, isSecret := n.secretReference(); isSecret {
		if path, found := strings.CutPrefix(reference.Value, fromFile); found {
			return []string{n.Path(path)}
		}
	}
	for i := range n.Content {
		paths = append(paths, n.child(i).secretFiles()...)
	}
	return paths
}

// readSecret never quotes a malformed reference, which may be the secret itself.
func (n node) readSecret() (secret string, err error) {
	switch {
	case n.origin.secrets == nil:
		return "", n.errorf("a secret can stand only in a handler's settings")
	case !n.namesSource():
		return "", n.errorf("a secret must say where it is kept").hint(`write {secret: "env:NAME"} or {secret: "file:PATH"}`)
	case n.origin.inert:
		return unreadSecret, nil
	case strings.HasPrefix(n.Value, fromEnvironment):
		secret = os.Getenv(strings.TrimPrefix(n.Value, fromEnvironment))
	default:
		if secret, err = readSecretFile(n.Path(strings.TrimPrefix(n.Value, fromFile))); err != nil {
			return "", n.errorf("cannot read the secret: %v", err)
		}
	}
	switch {
	case secret == "":
		return "", n.errorf("the secret %.200q is not set, or is empty", n.Value)
	case looksOrdinary(secret):
		return "", n.errorf("the secret %.200q is too short to be told from other data, which hiding it would spoil", n.Value).
			hint("write {env: NAME} for a setting that is no secret")
	case len(secret) > maxSecretSize:
		return "", n.errorf("the secret %.200q is larger than %d KiB", n.Value, maxSecretSize>>10)
	}
	n.origin.secrets.AddCredential(secret)
	return secret, nil
}

// readVariable gives a setting that is in the environment and is no secret, so that answers keep it.
func (n node) readVariable() (string, error) {
	value, set := os.LookupEnv(n.Value)
	if !set {
		return "", n.errorf("the variable %.200q is not set", n.Value)
	}
	return value, nil
}

// readSecretFile drops what editors add around a file's text.
func readSecretFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, 2*maxSecretSize))
	return strings.TrimRight(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n"), err
}
