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

// explain words an error for the script. It never passes on the text of an os error, which names host paths.
func explain(path string, err error) error {
	subject := fmt.Sprintf("%.200q: ", path)
	var denied *effects.Denied
	var failed *effects.HostError
	var errno syscall.Errno
	switch {
	case errors.As(err, &denied):
		return refusal(subject + denied.Reason)
	case errors.As(err, &failed):
		return failure(failed.Code, subject+failed.Message)
	case errors.Is(err, os.ErrNotExist):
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
