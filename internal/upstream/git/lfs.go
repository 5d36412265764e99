package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"graphsync/fact"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/program"
)

// lfsPointer is the small file that Git LFS commits in place of a large one.
type lfsPointer struct {
	text, sha256 string
	size         int64
}

// parsePointer goes by a blob's text and not by .gitattributes, which can disagree with what was committed.
func parsePointer(data []byte) (p lfsPointer, ok bool) {
	const longest = 1024 // as the format says
	if len(data) >= longest || !bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")) {
		return p, false
	}
	p.text = string(data)
	for line := range strings.Lines(p.text) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), " "); key {
		case "oid":
			p.sha256 = strings.TrimPrefix(value, "sha256:")
		case "size":
			p.size, _ = strconv.ParseInt(value, 10, 64) // the digest decides whether a download is right
		}
	}
	return p, true
}

// readLFS downloads the files that pointers stand for, by the index of their entries. It stops if the server is gone.
func (r *Repository) readLFS(ctx context.Context, pointers map[int]lfsPointer, visit func(index int, data []byte, err error)) error {
	missing := program.Require("git-lfs")
	for _, index := range slices.Sorted(maps.Keys(pointers)) {
		switch p := pointers[index]; {
		case p.size > fact.MaxFileBytes:
			visit(index, nil, upstream.ErrTooLarge)
		case missing != nil:
			visit(index, nil, fmt.Errorf("it is stored in Git LFS, and %w", missing))
		default:
			data, err := r.smudge(ctx, p)
			if errors.Is(err, program.ErrDeadline) {
				return err
			}
			if err != nil {
				if _, outage := r.askRefs(ctx, []string{"--heads"}, "HEAD"); outage != nil {
					return outage
				}
			}
			visit(index, data, err)
		}
	}
	return nil
}

// smudge checks the digest, since git-lfs prints the pointer itself if it has no object, and may still exit 0.
func (r *Repository) smudge(ctx context.Context, p lfsPointer) (data []byte, _ error) {
	c := r.remote([]string{"lfs", "smudge"})
	// It reports no progress, and has a time-out of its own for a stalled download.
	c.Stdin, c.Silence = p.text, 0
	err := r.run(ctx, c, func(from io.Reader) (err error) {
		data, err = upstream.ReadBounded(from)
		return err
	})
	switch {
	case errors.Is(err, program.ErrDeadline):
		return nil, err
	case err != nil || fact.Digest(data) != p.sha256:
		return nil, errors.New("it is stored in Git LFS, and the server did not give its object: push that with git lfs push --all, or exclude the file")
	}
	return data, nil
}
