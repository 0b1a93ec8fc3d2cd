package ipcfmt

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft/internal/arrowmeta"
)

// stream is the layout of messages one after another.
type stream struct {
	messages *messages
	reader   *ipc.Reader
	closer   io.Closer
}

func openStream(in *bufio.Reader, closer io.Closer, memory *allocator) (*stream, error) {
	m := &messages{in: in, memory: memory}
	reader, err := ipc.NewReaderFromMessageReader(m, ipc.WithAllocator(m.memory))
	if err != nil {
		return nil, m.explain(err)
	}
	m.Release()
	m.memory.adapt(reader.Schema())
	return &stream{m, reader, closer}, nil
}

func (s *stream) schema() *arrow.Schema { return s.reader.Schema() }

func (s *stream) next() (arrow.RecordBatch, error) {
	switch {
	case s.reader.Next():
		return s.reader.RecordBatch(), nil
	case s.reader.Err() == nil && s.messages.err == nil:
		return nil, io.EOF
	}
	return nil, s.messages.explain(s.reader.Err())
}

func (s *stream) count() (int64, error) {
	for {
		if _, err := s.messages.Message(); err != nil {
			return s.messages.rows, s.messages.err
		}
	}
}

func (s *stream) close() error {
	s.reader.Release()
	return s.closer.Close()
}

// messages is an [ipc.MessageReader] that insists on the end-of-stream marker,
// and whose memory grows with the bytes that arrive, not with those promised.
type messages struct {
	in      *bufio.Reader
	memory  *allocator
	last    *ipc.Message
	bytes   int64
	largest int64 // the size that earlier messages make credible
	rows    int64
	err     error
}

func (m *messages) explain(err error) error {
	if m.err != nil {
		return m.err
	}
	return damaged(err)
}

func (m *messages) Retain() {}

func (m *messages) Release() {
	if m.last != nil {
		m.last.Release()
		m.last = nil
	}
}

func (m *messages) Message() (*ipc.Message, error) {
	m.Release()
	if m.last, m.err = m.read(); m.last == nil && m.err == nil {
		return nil, io.EOF
	}
	return m.last, m.err
}

// read returns nil at the end of the stream.
func (m *messages) read() (*ipc.Message, error) {
	length, err := m.readLength()
	if err != nil {
		return nil, err
	}
	if length == 0 {
		return nil, m.checkEnd()
	}
	metadata, err := m.readBytes(int64(length))
	if err != nil {
		return nil, err
	}
	defer metadata.Release()
	message, err := arrowmeta.CheckMessage(metadata.Bytes())
	if err != nil {
		return nil, damaged(err)
	}
	body, err := m.readBytes(message.BodyBytes)
	if err != nil {
		return nil, err
	}
	defer body.Release()
	m.rows += message.Rows
	m.memory.allow(m.bytes)
	return ipc.NewMessage(metadata, body), nil
}

func (m *messages) readLength() (length uint32, err error) {
	if err = binary.Read(m.in, binary.LittleEndian, &length); length == arrowmeta.Continuation {
		err = binary.Read(m.in, binary.LittleEndian, &length)
	}
	return length, cutShort(err)
}

func (m *messages) checkEnd() error {
	switch _, err := m.in.Peek(1); {
	case err == nil:
		return damaged(errors.New("more data follows the end of the stream"))
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func (m *messages) readBytes(size int64) (*memory.Buffer, error) {
	const trustedBytes = 1 << 20
	for data := []byte(nil); ; {
		grown := m.memory.lend(int(min(size, max(2*int64(len(data)), trustedBytes, m.largest))))
		unread := grown[copy(grown, data):]
		m.memory.Free(data)
		data = grown
		if _, err := io.ReadFull(m.in, unread); err != nil {
			m.memory.Free(data)
			return nil, cutShort(err)
		}
		if int64(len(data)) == size {
			m.bytes, m.largest = m.bytes+size, max(m.largest, size+size/16)
			return memory.NewBufferWithAllocator(data, m.memory), nil
		}
	}
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return damaged(errors.New("it is cut short before the end-of-stream marker"))
	}
	return err
}
