package sqlitefile

import (
	"errors"
	"io/fs"
	"os"
)

// Size gives the bytes of the pages that are in use. It does not create the file.
func (f *File) Size() (bytes int64, err error) {
	if _, err := os.Stat(f.path); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	err = f.Use(func(c *Conn) error {
		const query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
		_, err := c.Row(query, nil, &bytes)
		return err
	})
	return bytes, err
}
