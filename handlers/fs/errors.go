package fs

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/effc/effc/effects"
)

func failure(code, message string) error { return &effects.HostError{Code: code, Message: message} }

func refusal(reason string) error { return &effects.Denied{Reason: reason} }

var (
	errIsDirectory  = failure("not_a_file", "it is a directory")
	errNotDirectory = failure("not_a_directory", "it is not a directory")
	errNotEmpty     = failure("not_empty", "the directory is not empty")
	errUnnameable   = failure("invalid_path", "this system cannot name such a file")
	errProtected    = refusal("it belongs to effc itself")
	errHoldsMount   = refusal("it is a mount, or holds one")
)

func checkSize(size, limit int64) error {
	if size > limit {
		return failure("too_large", fmt.Sprintf("it is larger than the limit of %d bytes (max_file)", limit))
	}
	return nil
}

func isMissing(err error) bool { return errors.Is(err, os.ErrNotExist) }

func isAbsent(err error) bool { return isMissing(err) || errors.Is(err, syscall.ENOTDIR) }

func isUnreachable(err error) bool {
	_, denied := errors.AsType[*effects.Denied](err)
	return denied || isAbsent(err)
}

func explain(path string, err error) error { return prefixed(fmt.Sprintf("%.200q: ", path), err) }

// prefixed words an error for the script. It never passes on the text of an os error, which names host paths.
func prefixed(subject string, err error) error {
	var denied *effects.Denied
	var failed *effects.HostError
	var errno syscall.Errno
	switch {
	case errors.As(err, &denied):
		return refusal(subject + denied.Reason)
	case errors.As(err, &failed):
		return failure(failed.Code, subject+failed.Message)
	case isMissing(err):
		return failure("not_found", subject+"no such file or directory")
	case errors.Is(err, syscall.ENOTDIR):
		return failure("not_a_directory", subject+"part of the path is not a directory")
	case errors.Is(err, os.ErrPermission):
		return failure("permission", subject+"permission denied")
	case errors.As(err, &errno):
		return failure("io", subject+errno.Error())
	}
	return failure("io", subject+"the file system refused")
}
