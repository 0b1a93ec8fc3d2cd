package local

import (
	"os"

	"github.com/weft-data/weft/internal/oscall"
)

const (
	// syncBytes is how much is written before it is worth a sync of its own.
	syncBytes = 4 << 20
	// cachedBytes is how much of a file stays in the page cache for its next reader.
	// The rest reuses the same memory, which is quicker and evicts nothing else.
	cachedBytes = 256 << 20
)

// syncer syncs a file while it is being written, so that little is left for the
// final sync. Starting write-back is not enough: a disk's own cache, or a virtual
// machine's host, holds the bytes until a sync asks for them.
type syncer struct {
	unsynced int
	running  chan error
	err      error // kept, since the system reports a lost write to one sync only
}

// wrote starts a sync if enough has been written and the last one is over.
func (s *syncer) wrote(file *os.File, n int) error {
	s.unsynced += n
	if s.unsynced < syncBytes || s.running != nil && len(s.running) == 0 {
		return s.err
	}
	if err := s.wait(); err != nil {
		return err
	}
	done := make(chan error, 1)
	s.unsynced, s.running = 0, done
	go func() {
		err := oscall.Sync(file)
		dropCached(file, cachedBytes)
		done <- err
	}()
	return nil
}

// wait returns the error of any sync so far.
func (s *syncer) wait() error {
	if s.running != nil {
		s.err, s.running = <-s.running, nil
	}
	return s.err
}

// finish makes all that was written durable.
func (s *syncer) finish(file *os.File) error {
	if s.wait() == nil {
		s.err = oscall.Sync(file)
	}
	return s.err
}
