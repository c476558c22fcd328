package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/effc/effc/internal/access"
	"github.com/effc/effc/internal/web"
)

func openListener(address string) (*web.Listener, error) {
	listener, err := web.Listen(address)
	if err != nil {
		return nil, usagef("%w", err)
	}
	return listener, nil
}

// ensureTokenFile makes a file with a new token, unless there is one.
func ensureTokenFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err == nil {
		_, err = fmt.Fprintln(file, rand.Text())
		err = errors.Join(err, file.Close())
	}
	if err == nil {
		fmt.Fprintf(os.Stderr, "effc: there was no file %s, so it has been made, with a new token\n", printable(path))
	}
	return fileError("write", path, err)
}

// readBearerToken reads a file that holds one token, and makes it if there is none.
func readBearerToken(path string) (string, error) {
	if err := ensureTokenFile(path); err != nil {
		return "", err
	}
	text, err := readFile(path, web.MaxToken)
	if err != nil {
		return "", err
	}
	token := string(bytes.TrimSpace(withoutMark(text)))
	if len(token) < web.MinToken || len(text) > web.MaxToken || !web.IsToken(token) {
		return "", usagef("%s must hold one word of %d to %d ASCII characters; remove it to have a token made", path, web.MinToken, web.MaxToken)
	}
	return token, nil
}

// readAccess reads a file of tenants and their tokens.
func readAccess(path string) (*access.File, error) {
	text, err := readFile(path, access.MaxSize)
	if err != nil {
		return nil, err
	}
	file, err := access.Parse(path, text)
	if err != nil {
		return nil, usagef("%w", err)
	}
	return file, nil
}
