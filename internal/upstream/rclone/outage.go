package rclone

import (
	"context"
	"io"
	"time"
)

// stall is how long rclone may make no progress before the remote is probed.
const stall = 5 * time.Second

// run is execute, except that it ends rclone once the remote is gone. By itself rclone would try every
// remaining file or folder in silence, with pauses that add up to many minutes.
func (r *Remote) run(ctx context.Context, read func(io.Reader) error, args ...string) ([]logEntry, error) {
	ctx, stop := context.WithCancelCause(ctx)
	stalled, watched := time.NewTimer(stall), make(chan struct{})
	advanced := func() { stalled.Reset(stall) }
	go func() {
		defer close(watched)
		stop(r.awaitOutage(ctx, stalled))
	}()
	defer func() {
		stop(nil)
		<-watched
	}()
	if read == nil {
		return r.execute(ctx, nil, advanced, args...)
	}
	return r.execute(ctx, func(from io.Reader) error { return read(progressReader{from, advanced}) }, advanced, args...)
}

// awaitOutage probes the remote each time the timer fires, until a probe fails or ctx ends.
func (r *Remote) awaitOutage(ctx context.Context, stalled *time.Timer) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-stalled.C:
		}
		if err := r.probe(ctx); err != nil {
			return err
		}
		stalled.Reset(stall)
	}
}

// probe tells a remote that is gone from a file that cannot be had.
func (r *Remote) probe(ctx context.Context) error {
	_, err := r.execute(ctx, nil, func() {}, "lsjson", root, "--dirs-only", "--no-modtime", "--no-mimetype")
	return err
}

type progressReader struct {
	io.Reader
	advanced func()
}

func (p progressReader) Read(into []byte) (int, error) {
	defer p.advanced()
	return p.Reader.Read(into)
}
