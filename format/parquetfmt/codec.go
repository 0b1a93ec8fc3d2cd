package parquetfmt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	parquet "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

func codecNamed(name string) (parquet.CompressionCodec, error) {
	switch strings.ToLower(name) {
	case "", "snappy":
		return parquet.Snappy, nil
	case "zstd":
		return parquet.Zstd, nil
	case "gzip":
		return parquet.Gzip, nil
	case "none", "uncompressed":
		return parquet.Uncompressed, nil
	}
	return 0, fmt.Errorf("cannot compress Parquet with %q: --compression takes one of snappy, zstd, gzip, none", name)
}

var (
	zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		// Pages are small and carry their own checksum.
		return zstd.NewWriter(nil, zstd.WithWindowSize(1<<20), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
	})
	zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
	})
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
)

// compressedBound is enough room for any codec's output.
func compressedBound(size int) int { return size + size/4 + 128 }

// compressPage returns the pieces of runs and plain compressed together, in room
// where the codec needs any. It may use the spare capacity of runs.
func compressPage(codec parquet.CompressionCodec, physical parquet.Type, room, runs, plain []byte) ([][]byte, error) {
	switch codec {
	case parquet.Snappy:
		size := binary.AppendUvarint(nil, uint64(len(runs)+len(plain)))
		first := snappyPart(room, runs)
		return [][]byte{size, first, snappyValues(first[len(first):cap(first)], plain, physical)}, nil
	case parquet.Zstd:
		encoder, err := zstdEncoder()
		if err != nil {
			return nil, err
		}
		return [][]byte{encoder.EncodeAll(append(runs, plain...), room[:0])}, nil
	case parquet.Gzip:
		out, w := bytes.NewBuffer(room[:0]), gzipWriters.Get().(*gzip.Writer)
		defer gzipWriters.Put(w)
		w.Reset(out)
		_, err := w.Write(append(runs, plain...))
		err = errors.Join(err, w.Close())
		return [][]byte{out.Bytes()}, err
	}
	return [][]byte{runs, plain}, nil
}

// snappyPart returns a block without its size, so that another part can follow it.
func snappyPart(room, src []byte) []byte {
	block := s2.EncodeSnappy(room, src)
	_, header := binary.Uvarint(block)
	return block[header:]
}

// decompressors fill dst, whose capacity is its length, and return the size of
// what src holds, or anything greater if that does not fit.
var decompressors = map[parquet.CompressionCodec]func(dst, src []byte) (int, error){
	parquet.Uncompressed: func(dst, src []byte) (int, error) {
		copy(dst, src)
		return len(src), nil
	},
	parquet.Snappy: func(dst, src []byte) (int, error) {
		size, err := s2.DecodedLen(src)
		if size == len(dst) {
			err = unsnappy(dst, src)
		}
		return size, err
	},
	parquet.Zstd: func(dst, src []byte) (int, error) {
		decoder, err := zstdDecoder()
		if err != nil {
			return 0, err
		}
		out, err := decoder.DecodeAll(src, dst[:0])
		return copy(dst, out), err
	},
	parquet.Gzip: func(dst, src []byte) (int, error) {
		r, err := gzip.NewReader(bytes.NewReader(src))
		if err != nil {
			return 0, err
		}
		return readAll(dst, r)
	},
	parquet.Brotli: func(dst, src []byte) (int, error) { return readAll(dst, brotli.NewReader(bytes.NewReader(src))) },
	parquet.Lz4Raw: func(dst, src []byte) (int, error) { return lz4.UncompressBlock(src, dst) },
	parquet.Lz4: func(dst, src []byte) (int, error) {
		// Writers disagree on whether this codec has Hadoop's framing.
		if hadoopLZ4(dst, src) {
			return len(dst), nil
		}
		return lz4.UncompressBlock(src, dst)
	},
}

var errPageSize = damaged("a page is not the size that its header gives")

func decompress(codec parquet.CompressionCodec, dst, src []byte) error {
	decode, ok := decompressors[codec]
	if !ok {
		return fmt.Errorf("the compression %s is not supported", codec)
	}
	if len(dst) == 0 {
		return nil
	}
	size, err := decode(dst[:len(dst):len(dst)], src)
	if err != nil {
		return damaged("a page does not decompress: %v", err)
	}
	if size != len(dst) {
		return errPageSize
	}
	return nil
}

// readAll reads one byte past dst, which makes the stream verify its checksum.
func readAll(dst []byte, r io.Reader) (int, error) {
	if _, err := io.ReadFull(r, dst); err != nil {
		return 0, err
	}
	extra, err := io.Copy(io.Discard, io.LimitReader(r, 1))
	return len(dst) + int(extra), err
}

// hadoopLZ4 decodes blocks that each follow their two sizes.
func hadoopLZ4(dst, src []byte) bool {
	for len(src) >= 8 {
		plain, packed := int64(binary.BigEndian.Uint32(src)), int64(binary.BigEndian.Uint32(src[4:]))
		if src = src[8:]; plain > int64(len(dst)) || packed > int64(len(src)) {
			return false
		}
		if n, err := lz4.UncompressBlock(src[:packed], dst[:plain]); err != nil || int64(n) != plain {
			return false
		}
		dst, src = dst[plain:], src[packed:]
	}
	return len(dst)+len(src) == 0
}
