package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// Read returns a file as the listed commit has it.
func (r *Repository) Read(ctx context.Context, entry fact.Entry) (fact.Content, error) {
	return upstream.ReadOne(ctx, r, entry)
}

// ReadBatch downloads all the blobs that the clone lacks before it delivers any.
func (r *Repository) ReadBatch(ctx context.Context, entries []fact.Entry, deliver upstream.Deliver) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listed == nil {
		if err := r.update(ctx); err != nil {
			return err
		}
	}
	var unread []int
	blobOf := func(index int) string { return r.listed.Files[entries[index].Path].Blob }
	for i, entry := range entries {
		if f, found := r.listed.Files[entry.Path]; found && f.Mode != linkMode && f.Mode != submoduleMode {
			unread = append(unread, i)
		} else {
			deliver(i, fact.Content{}, fmt.Errorf("look in commit %.12s: %w", r.listed.Commit, fs.ErrNotExist))
		}
	}
	pointers := map[int]lfsPointer{}
	// A damaged pack shows only as it is read, so a second attempt goes on with the blobs that are left.
	err := r.withClone(ctx, r.listed.Tip, func() error {
		blobs := make([]string, len(unread))
		for i, index := range unread {
			blobs[i] = blobOf(index)
		}
		if err := r.fetchBlobs(ctx, blobs); err != nil {
			return err
		}
		return r.readBlobs(ctx, blobs, func(data []byte, err error) {
			index := unread[0]
			if pointer, ok := parsePointer(data); ok {
				pointers[index] = pointer
			} else {
				deliver(index, fact.Content{Data: data, Stamp: blobOf(index)}, err)
			}
			unread = unread[1:]
		})
	})
	if err != nil {
		return err
	}
	return r.readLFS(ctx, pointers, func(index int, data []byte, err error) {
		deliver(index, fact.Content{Data: data, Stamp: blobOf(index)}, err)
	})
}

// fetchBlobs downloads those of some blobs that the clone lacks.
func (r *Repository) fetchBlobs(ctx context.Context, blobs []string) error {
	check := r.local("cat-file", "--batch-check")
	check.Stdin = asLines(slices.Compact(slices.Sorted(slices.Values(blobs))))
	answers, err := r.output(ctx, check)
	if err != nil {
		return err
	}
	var missing []string
	for answer := range strings.Lines(answers) {
		if blob, lacking := strings.CutSuffix(answer, " missing\n"); lacking {
			missing = append(missing, blob)
		}
	}
	// Servers limit the size of a request, and each id takes 50 bytes of it.
	const perFetch = 20_000
	for some := range slices.Chunk(missing, perFetch) {
		// If we named the commits that we have, the server would take their blobs to be here too.
		fetch := r.remote(fetchArgs("--stdin", remoteName), setting{"fetch.negotiationAlgorithm", "noop"})
		fetch.Stdin = asLines(some)
		err := r.run(ctx, fetch, nil)
		if err != nil && !r.unfiltered && strings.Contains(err.Error(), "unadvertised object") {
			// The server filters, but speaks only the old protocol. The clone that withClone makes next is whole.
			r.unfiltered = true
			if saveErr := r.saveTree(); saveErr != nil {
				return saveErr
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readBlobs visits blobs that the clone has, in order.
func (r *Repository) readBlobs(ctx context.Context, blobs []string, visit func([]byte, error)) error {
	c := r.local("cat-file", "--batch")
	c.Stdin = asLines(blobs)
	return r.run(ctx, c, func(from io.Reader) error {
		out := bufio.NewReader(from)
		for _, blob := range blobs {
			var size int
			header, err := out.ReadString('\n')
			if _, scanErr := fmt.Sscanf(header, blob+" blob %d\n", &size); err != nil || scanErr != nil {
				return fmt.Errorf("the server did not send the blob %s: check the repository with git fsck", blob)
			}
			// Git ends each blob with a line feed, which shows that it is whole.
			if size > fact.MaxFileBytes {
				if _, err := out.Discard(size + 1); err != nil {
					return err
				}
				visit(nil, upstream.ErrTooLarge)
				continue
			}
			data := make([]byte, size+1)
			if _, err := io.ReadFull(out, data); err != nil {
				return err
			}
			visit(data[:size], nil)
		}
		return nil
	})
}

func asLines(ids []string) string {
	var text strings.Builder
	for _, id := range ids {
		text.WriteString(id + "\n")
	}
	return text.String()
}
