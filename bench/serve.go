package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"graphsync/sync"
)

const (
	servedToken = "the token of the benchmark"
	clients     = 32
	// servedSettings are the defaults, with the corpus's passages and a pattern that makes hubs.
	servedSettings = `sources: [{path: corpus}]
split: {max_chars: 1000}
extract: {kind: rules, rules: {patterns: [{match: 'Company "(\w+)"', label: Company}]}}
`
)

// served is graph-sync serve --watch on a corpus whose documents link to each other.
type served struct {
	dir, address string
	documents    int
	client       *http.Client
}

func (s served) file(n int) string {
	return filepath.Join(s.dir, "corpus", fmt.Sprintf("%03d", n/100), fmt.Sprintf("doc%06d.md", n))
}

// save writes a document of which each passage has the word. Every other save goes through a temporary file, as editors differ.
func (s served) save(n int, word string) error {
	random, paragraphs := rand.New(rand.NewPCG(1, uint64(n))), make([]string, paragraphsPerDocument)
	for i := range paragraphs {
		paragraphs[i] = paragraph(random, s.documents) + " " + word
	}
	other := random.IntN(s.documents)
	paragraphs[0] += fmt.Sprintf(" [See](../%03d/doc%06d.md)", other/100, other)
	if err := os.MkdirAll(filepath.Dir(s.file(n)), 0o700); err != nil || n%2 == 0 {
		return errors.Join(err, writeParagraphs(s.file(n), paragraphs))
	}
	return errors.Join(writeParagraphs(s.file(n)+".tmp", paragraphs), os.Rename(s.file(n)+".tmp", s.file(n)))
}

// wordOf is made of letters, so that it is one term.
func wordOf(prefix string, n int) string {
	return prefix + strings.Map(func(digit rune) rune { return rune("bcfhjkmnpq"[digit-'0']) }, fmt.Sprintf("%06d", n))
}

func measureServing(ctx context.Context, o options, uri string) (err error) {
	s := served{documents: o.sizes[0], client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}}
	if s.dir, err = os.MkdirTemp("", "graph-sync-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(s.dir)
	for n := 0; n < s.documents && err == nil; n++ {
		err = s.save(n, wordOf("first", n))
	}
	program, lost := filepath.Abs(o.graphSync)
	db, away := connect(uri)
	if err := errors.Join(err, lost, away, os.WriteFile(filepath.Join(s.dir, "graph-sync.yaml"), []byte(servedSettings), 0o600)); err != nil {
		return err
	}
	defer db.driver.Close(ctx)
	server := exec.CommandContext(ctx, program, "serve", "--watch", "--listen", "127.0.0.1:0", "--log-format", "json")
	server.Dir, server.Env = s.dir, []string{"NEO4J_URI=" + uri, "GRAPH_SYNC_TOKEN=" + servedToken}
	logs, err := server.StderrPipe()
	if err := errors.Join(err, db.erase(ctx), server.Start()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Process.Signal(syscall.SIGTERM), server.Wait()) }()
	var announced struct{ Listening string }
	if err := json.NewDecoder(logs).Decode(&announced); err != nil {
		return err
	}
	go io.Copy(os.Stderr, logs) //nolint:errcheck // it ends with the server
	s.address = "http://" + announced.Listening
	for _, step := range []func(context.Context) error{s.searchBesideLoad, s.followSaves, s.stayFlat} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s served) get(ctx context.Context, path string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.address+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+servedToken)
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s: %s: %s", path, response.Status, body)
	}
	return read(response.Body)
}

func (s served) search(ctx context.Context, query url.Values) (found sync.SearchResult, err error) {
	err = s.get(ctx, "/api/v1/search?"+query.Encode(), func(body io.Reader) error { return json.NewDecoder(body).Decode(&found) })
	return found, err
}

// has reports whether a document is published with a word. It fails if only some of its passages are.
func (s served) has(ctx context.Context, word string) (bool, error) {
	found, err := s.search(ctx, url.Values{"q": {word}, "mode": {"keyword"}, "limit": {"20"}})
	if n := len(found.Hits); n != 0 && n != paragraphsPerDocument {
		return false, fmt.Errorf("a torn result: %d of the %d passages with %q", n, paragraphsPerDocument, word)
	}
	return len(found.Hits) > 0, err
}

// await returns how long it took until a word was, or was not, published.
func (s served) await(ctx context.Context, word string, present bool) (time.Duration, error) {
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		if has, err := s.has(ctx, word); err != nil || has == present {
			return time.Since(start), err
		}
	}
}

func percentiles(times []time.Duration) string {
	slices.Sort(times)
	at := func(share int) time.Duration { return times[(len(times)-1)*share/100].Round(time.Millisecond) }
	return fmt.Sprintf("median %s, 95%% %s, longest %s", at(50), at(95), at(100))
}

// searchBesideLoad measures a minute of the first load, and a minute after it.
func (s served) searchBesideLoad(ctx context.Context) error {
	for s.get(ctx, "/healthz", func(io.Reader) error { return nil }) != nil && ctx.Err() == nil {
		time.Sleep(100 * time.Millisecond)
	}
	if err := s.searchForAMinute(ctx, "beside the first load"); err != nil {
		return err
	}
	for running := true; running; time.Sleep(time.Second) {
		var status sync.Status
		if err := s.get(ctx, "/api/v1/status", func(body io.Reader) error { return json.NewDecoder(body).Decode(&status) }); err != nil {
			return err
		}
		running = status.Running != ""
	}
	return s.searchForAMinute(ctx, "after it")
}

// searchForAMinute has each client ask in turn a question, and for a document that is about to be published.
func (s served) searchForAMinute(ctx context.Context, when string) error {
	group, ctx := errgroup.WithContext(ctx)
	times, start := make([][]time.Duration, clients), time.Now()
	var loaded atomic.Int64
	for client := range clients {
		group.Go(func() (err error) {
			random := rand.New(rand.NewPCG(4, uint64(client)))
			for i := 0; err == nil && time.Since(start) < time.Minute; i++ {
				var has bool
				asked := time.Now()
				if n := min(int(loaded.Load())+random.IntN(100), s.documents-1); i%2 == 0 {
					_, err = s.search(ctx, url.Values{"q": {searchKinds()["a question"](paragraph(random, s.documents)).Query}})
				} else if has, err = s.has(ctx, wordOf("first", n)); has {
					loaded.Store(int64(n))
				}
				times[client] = append(times[client], time.Since(asked))
			}
			return err
		})
	}
	err := group.Wait()
	all := slices.Concat(times...)
	fmt.Printf("%d clients %s, up to document %d: %.0f requests a second; %s\n", clients, when, loaded.Load(), float64(len(all))/time.Since(start).Seconds(), percentiles(all))
	return err
}

func (s served) followSaves(ctx context.Context) error {
	for _, kind := range []struct {
		name         string
		count, first int
		present      bool
	}{{"edits", 100, 0, true}, {"new files", 20, s.documents, true}, {"removals", 20, 0, false}} {
		var times []time.Duration
		for i := range kind.count {
			n := kind.first + i*(s.documents/100)
			word := wordOf("second", n)
			var err error
			if kind.present {
				err = s.save(n, word)
			} else {
				err = os.Remove(s.file(n))
			}
			took, failed := s.await(ctx, word, kind.present)
			if err := errors.Join(err, failed); err != nil {
				return err
			}
			times = append(times, took)
		}
		fmt.Printf("%d %s, until a search shows them: %s\n", kind.count, kind.name, percentiles(times))
	}
	return nil
}

// stayFlat saves ten files a second, and then nothing.
func (s served) stayFlat(ctx context.Context) error {
	const saves, rounds = 1000, 5
	for i := 1; i <= saves; i++ {
		n := i * 7 % s.documents
		err := s.save(n, wordOf("third", i))
		if time.Sleep(100 * time.Millisecond); err == nil && i%(saves/rounds) == 0 {
			_, err = s.await(ctx, wordOf("third", i), true)
			err = errors.Join(err, s.printProcess(ctx, fmt.Sprintf("after %d saves", i)))
		}
		if err != nil {
			return err
		}
	}
	time.Sleep(30 * time.Second)
	return s.printProcess(ctx, "30 idle seconds later")
}

func (s served) printProcess(ctx context.Context, when string) error {
	return s.get(ctx, "/metrics", func(body io.Reader) error {
		values, lines := map[string]float64{}, bufio.NewScanner(body)
		for lines.Scan() {
			var name string
			var value float64
			if _, err := fmt.Sscan(lines.Text(), &name, &value); err == nil {
				values[name] = value
			}
		}
		fmt.Printf("%s: %.0f MB, %.0f open files, %.2f s of processor time\n",
			when, values["process_resident_memory_bytes"]/1e6, values["process_open_fds"], values["process_cpu_seconds_total"])
		return lines.Err()
	})
}
