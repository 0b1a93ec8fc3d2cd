// Package tempfile makes temporary files that not even a killed run leaves behind.
package tempfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Create returns an open file in the temporary directory, which has lost its name
// where the system allows that. Windows does not.
func Create() (*os.File, error) {
	file, err := os.CreateTemp("", "weft-*")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file (TMPDIR says where): %w", err)
	}
	_ = os.Remove(file.Name()) // Discard tries again
	return file, nil
}

// Discard closes and removes a file from [Create]. Nil is ignored.
func Discard(file *os.File) error {
	if file == nil {
		return nil
	}
	err := file.Close()
	if removal := os.Remove(file.Name()); !errors.Is(removal, fs.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}
