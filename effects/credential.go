package effects

import (
	"encoding/base64"
	"net/url"
	"strings"
)

// AddCredential makes a secret known together with the parts of it that a server may quote alone: the token of a
// Bearer header, the password of a URL, and a Basic header's Base64 and password.
func (s *Scrubber) AddCredential(secret string) {
	s.Add(secret)
	scheme, token, _ := strings.Cut(secret, " ")
	switch login, err := base64.StdEncoding.DecodeString(token); {
	case strings.EqualFold(scheme, "Bearer"):
		s.Add(token)
	case strings.EqualFold(scheme, "Basic") && err == nil:
		user, password, _ := strings.Cut(string(login), ":")
		s.Add(token)
		s.addLogin(user, password)
	default:
		if address, err := url.Parse(secret); err == nil && address.User != nil {
			password, _ := address.User.Password()
			s.addLogin(address.User.Username(), password)
		}
	}
}

// addLogin leaves out a placeholder for a password, such as x, since hiding that would spoil every answer. APIs that
// ask for one take their key as the user.
func (s *Scrubber) addLogin(user, password string) {
	const shortestPassword, shortestKey = 4, 12
	if len(password) >= shortestPassword && password != user {
		s.Add(password)
	} else if len(user) >= shortestKey {
		s.Add(user)
	}
}
