package rclone

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// A batch waits on disk until it is whole, so it is bounded in files and in listed bytes.
const batchFiles, batchBytes = 500, 512 << 20

// Read downloads one file.
func (r *Remote) Read(ctx context.Context, entry fact.Entry) (fact.Content, error) {
	return upstream.ReadOne(ctx, r, entry)
}

// wanted is a file to download.
type wanted struct {
	fact.Entry
	index int
	// size is the listed one, or -1 if that is not known.
	size int64
}

// ReadBatch downloads files in batches. It asks again, by itself, for each that a batch does not bring.
func (r *Remote) ReadBatch(ctx context.Context, entries []fact.Entry, deliver upstream.Deliver) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.connect(ctx); err != nil {
		return err
	}
	var files []wanted
	for i, entry := range entries {
		size, listed := r.sizes[entry.Path]
		switch {
		case size > fact.MaxFileBytes:
			deliver(i, fact.Content{}, upstream.ErrTooLarge)
		case listed:
			files = append(files, wanted{entry, i, size})
		default:
			files = append(files, wanted{entry, i, -1})
		}
	}
	for len(files) > 0 {
		count, size := 0, int64(0)
		for ; count < min(len(files), batchFiles) && size < batchBytes; count++ {
			size += max(0, files[count].size)
		}
		left, err := r.copyBatch(ctx, files[:count], size, deliver)
		if err == nil {
			err = r.readSingly(ctx, left, deliver)
		}
		if err != nil {
			return err
		}
		files = files[count:]
	}
	return nil
}

// copyBatch delivers the files that one run of rclone brings whole, and returns the others. Size is the sum of their listed sizes.
func (r *Remote) copyBatch(ctx context.Context, files []wanted, size int64, deliver upstream.Deliver) (left []wanted, _ error) {
	files, left = splitStorable(files)
	if len(files) == 0 {
		return left, nil
	}
	defer func() { _ = os.RemoveAll(r.Scratch) }() // Close tries again, and reports a failure
	names, err := r.writeNames("batch", files)
	if err != nil {
		return nil, err
	}
	into := filepath.Join(r.Scratch, "files")
	// The limit on the transfer ends an export that turns out to be huge.
	_, err = r.run(ctx, nil, "copy", root, into, "--files-from-raw="+names, "--ignore-size", "--ignore-checksum", "--no-check-dest",
		fmt.Sprintf("--max-transfer=%dB", 2*size+fact.MaxFileBytes), "--cutoff-mode=hard", "--log-level=INFO")
	_, failed := errors.AsType[*failure](err)
	if err != nil && !failed {
		return nil, err
	}
	if failed {
		if err := r.probe(ctx); err != nil {
			return nil, err
		}
	}
	for _, f := range files {
		data, err := readFile(filepath.Join(into, f.Path))
		// After a failure, a file of another size may be one that was cut short.
		if err != nil || failed && int64(len(data)) != f.size || f.check(data) != nil {
			left = append(left, f)
		} else {
			deliver(f.index, fact.Content{Data: data, Stamp: f.Stamp}, nil)
		}
	}
	return left, nil
}

// splitStorable sets apart the files that might not keep their names on the local disk, and so could be taken for each
// other: those that differ only in case or in how accents are composed, and those with the symbols by which rclone escapes a name.
func splitStorable(files []wanted) (storable, others []wanted) {
	fold := func(f wanted) string { return strings.ToLower(norm.NFC.String(f.Path)) }
	isEscape := func(c rune) bool { return '␀' <= c && c <= '␡' || strings.ContainsRune("‛／．", c) }
	uses := map[string]int{}
	for _, f := range files {
		uses[fold(f)]++
	}
	for _, f := range files {
		if uses[fold(f)] == 1 && filepath.IsLocal(f.Path) && filepath.Clean(f.Path) == f.Path && !strings.ContainsFunc(f.Path, isEscape) {
			storable = append(storable, f)
		} else {
			others = append(others, f)
		}
	}
	return storable, others
}

// writeNames returns a file with a path on each line. Rclone lists a line feed in a name as a symbol.
func (r *Remote) writeNames(name string, files []wanted) (string, error) {
	var text bytes.Buffer
	for _, f := range files {
		text.WriteString(f.Path + "\n")
	}
	name = filepath.Join(r.Scratch, name)
	return name, cmp.Or(os.MkdirAll(r.Scratch, 0o700), os.WriteFile(name, text.Bytes(), 0o600))
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return upstream.ReadBounded(file)
}

// readSingly gives each file that fails a reason of its own.
func (r *Remote) readSingly(ctx context.Context, files []wanted, deliver upstream.Deliver) error {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRuns)
	for _, f := range files {
		group.Go(func() error {
			names, err := r.writeNames(fmt.Sprint(f.index), []wanted{f})
			if err != nil {
				return err
			}
			var data []byte
			// Given a path, cat would print all the files of a folder that has taken the file's place.
			_, err = r.run(ctx, func(from io.Reader) (err error) {
				data, err = upstream.ReadBounded(from)
				return err
			}, "cat", root, "--files-from-raw="+names, "--no-traverse")
			if _, failed := errors.AsType[*failure](err); !failed && err != nil && !errors.Is(err, upstream.ErrTooLarge) {
				return err
			}
			if err = cmp.Or(err, f.check(data)); err != nil {
				data = nil
				if outage := r.probe(ctx); outage != nil {
					return outage
				}
			}
			mu.Lock()
			defer mu.Unlock()
			deliver(f.index, fact.Content{Data: data, Stamp: f.Stamp}, err)
			return nil
		})
	}
	return group.Wait()
}

// check allows another size than the listed one, as SharePoint serves, but not an error's text in place of the file.
func (f wanted) check(data []byte) error {
	switch size := int64(len(data)); {
	case size == f.size:
		return nil
	case size == 0: // rclone says nothing of a name that it does not find
		return errors.New("it was listed, but rclone did not find it to download: refresh again and, if it stays, rename it or exclude it")
	case 2*size < f.size:
		return fmt.Errorf("only %d of its %d bytes arrived, perhaps an error's text: refresh again, and check that this account may download it", size, f.size)
	case !mayBe(f.Format, data):
		return fmt.Errorf("what arrived is no %s file, perhaps an error's text: refresh again, and check that this account may download it", f.Format)
	}
	return nil
}

// mayBe tells by its first bytes a file from the page, the XML or the JSON with which a server reports an error.
func mayBe(format fact.Format, data []byte) bool {
	start := strings.ToLower(strings.Join(strings.Fields(string(data[:min(len(data), 1024)])), ""))
	switch format {
	case fact.PDF:
		return strings.Contains(start, "%pdf")
	case fact.DOCX, fact.XLSX, fact.PPTX, fact.ODT, fact.EPUB:
		return strings.HasPrefix(start, "pk")
	}
	return format == fact.HTML || !hasAnyPrefix(start, []string{"<!doctype", "<html", "<?xml", `{"error`})
}
