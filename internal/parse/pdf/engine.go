package pdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	// memoryPages gives each open document 1 GiB, in WebAssembly's pages.
	memoryPages = 1 << 14
	maxOpen     = 4

	stepLimit     = time.Minute
	documentLimit = 10 * time.Minute
)

// engine is PDFium in a sandbox with no files and no network.
type engine struct {
	cacheDir string
	start    sync.Once
	ready    chan struct{} // closed once pool or err is set
	pool     pdfium.Pool
	err      error
}

// open gives a document an instance of its own, so that it can harm no other.
func (e *engine) open(ctx context.Context) (*session, error) {
	// Compiling takes seconds and serves every document, so one caller's
	// context must not end it.
	e.start.Do(func() {
		go func() {
			defer close(e.ready)
			if e.pool, e.err = compile(e.cacheDir); e.err != nil && e.cacheDir != "" {
				e.pool, e.err = compile("") // a read-only or damaged cache costs only time
			}
			debug.FreeOSMemory()
		}()
	})
	select {
	case <-e.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if e.err != nil {
		return nil, fmt.Errorf("start the PDF engine: %w", e.err)
	}
	instance, err := e.pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("start the PDF engine: %w", err)
	}
	return &session{Pdfium: instance, left: documentLimit}, nil
}

func compile(cacheDir string) (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(memoryPages).
		WithCloseOnContextDone(true)
	if cacheDir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(cacheDir, "pdf-engine"))
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(cache)
	}
	workers := min(runtime.GOMAXPROCS(0), maxOpen)
	return webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(context.Background(), workers),
		MaxTotal:      workers,
		RuntimeConfig: config,
		FSConfig:      wazero.NewFSConfig(),
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
}

// close does not wait for a compilation, so that an interrupt ends a run at once.
func (e *engine) close() error {
	e.start.Do(func() { close(e.ready) })
	release := func() error {
		if e.pool == nil {
			return nil
		}
		return e.pool.Close()
	}
	select {
	case <-e.ready:
		return release()
	default:
		go func() {
			<-e.ready
			_ = release() // nobody is left to tell
		}()
		return nil
	}
}

// session is one document's instance of the engine.
type session struct {
	pdfium.Pdfium
	left time.Duration
}

// step runs calls to the engine, and kills it if they outlast ctx or the time limit.
func (s *session) step(ctx context.Context, calls func() error) error {
	limited, cancel := context.WithTimeout(ctx, min(stepLimit, s.left))
	defer cancel()
	killed := make(chan struct{})
	spare := context.AfterFunc(limited, func() {
		defer close(killed)
		_ = s.Kill() // the interrupted call reports it
	})
	began := time.Now()
	err := calls()
	s.left -= time.Since(began)
	if spare() {
		return err
	}
	<-killed
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.New("not read within a minute a page and ten minutes in all: split the file, print it to a new PDF, or exclude it")
}

// end frees the instance. Killing it, unlike closing it, runs no more of its code.
func (s *session) end() { _ = s.Kill() } // fails only if step has killed it
