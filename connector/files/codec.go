package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/klauspost/pgzip"

	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/parallel"
)

// codec is a format and the compression around it.
type codec struct {
	format.Format
	compression string // "", "gzip" or "zstd"
}

// findCodec resolves a format's name, which may end in .gz or .zst, or else a file's.
func findCodec(find func(name, file string) (format.Format, error), name, file string) (codec, error) {
	_, compression := format.Extension(file)
	if inner, wrapper := format.Extension("." + name); wrapper != "" {
		name, compression = inner, wrapper
	}
	found, err := find(name, file)
	return codec{found, compression}, err
}

func decompress(r io.Reader, compression string) (io.ReadCloser, error) {
	const readBytes = 256 << 10
	switch compression {
	case "gzip":
		text, err := gzip.NewReader(bufio.NewReaderSize(r, readBytes))
		if errors.Is(err, io.EOF) {
			return nil, errors.New("the file is empty")
		}
		return text, err
	case "zstd":
		// The decoder's own goroutines cost more than they gain, since parsing keeps the cores busy.
		text, err := zstd.NewReader(bufio.NewReaderSize(r, readBytes), zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return text.IOReadCloser(), nil
	}
	return io.NopCloser(r), nil
}

// wrapText moves a text format's compression from the writer's options to the file.
func (c *codec) wrapText(options *format.WriteOptions, file string) error {
	if !c.Text {
		if c.compression != "" {
			return fmt.Errorf("%s: only text formats are wrapped in %s; for %s, drop the ending and give --compression", file, c.compression, c.Name)
		}
		return nil
	}
	chosen := options.Compression
	switch options.Compression = ""; {
	case chosen == "":
		return nil
	case chosen != "gzip" && chosen != "zstd" && chosen != "none":
		return fmt.Errorf("--compression for %s is gzip, zstd or none, not %q", c.Name, chosen)
	case chosen == "none":
		chosen = ""
	}
	// A name with a format's extension must tell the truth, or the file could not be read back.
	if extension, _ := format.Extension(file); chosen != c.compression && (extension != "" || c.compression != "") {
		return fmt.Errorf("the name %s disagrees with --compression: end it in .gz for gzip or .zst for zstd", file)
	}
	c.compression = chosen
	return nil
}

func compress(ctx context.Context, w io.Writer, compression string) (io.WriteCloser, error) {
	threads := parallel.Threads(ctx)
	switch compression {
	case "gzip":
		packer := pgzip.NewWriter(w)
		return packer, packer.SetConcurrency(1<<20, threads+1)
	case "zstd":
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(threads), zstd.WithZeroFrames(true))
	}
	return uncompressed{w}, nil
}

type uncompressed struct{ io.Writer }

func (uncompressed) Close() error { return nil }
