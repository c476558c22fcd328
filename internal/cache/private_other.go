//go:build !unix

package cache

import "io/fs"

// isPrivate relies on the access list that the directory inherits from the user's profile.
func isPrivate(fs.FileInfo) bool { return true }
