package git

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"graphsync/internal/upstream"
)

// tree is all that a listing needs of one commit. It holds no text, and does not depend on include or exclude.
type tree struct {
	Address string `json:"address"`
	// Tip is the id that the ref has. It is that of Commit, or of a tag on it.
	Tip    string          `json:"tip"`
	Commit string          `json:"commit"`
	Files  map[string]file `json:"files"`
	// Shallow says that the history does not reach back to its start.
	Shallow bool `json:"shallow,omitempty"`
	// Route is what the forge's addresses have between a repository and a commit. It is empty if the forge is not known.
	Route string `json:"route,omitempty"`
	// AskedRoute is false if the server could not be asked for that, so that the next run asks again.
	AskedRoute bool `json:"asked_route,omitempty"`
	// Unfiltered is that of the Repository.
	Unfiltered bool `json:"unfiltered,omitempty"`
}

type file struct {
	Mode string `json:"mode"`
	Blob string `json:"blob"`
	// Changed is when the branch got these bytes, in seconds since 1970.
	Changed int64 `json:"changed"`
}

func (r *Repository) treePath() string { return filepath.Join(r.Cache, "tree.json") }

// loadTree returns an empty tree if the stored one is missing, damaged or of another address.
func (r *Repository) loadTree() *tree {
	var t tree
	if data, err := os.ReadFile(r.treePath()); err != nil || json.Unmarshal(data, &t) != nil || t.Address != r.Address.String() || t.Files == nil {
		return &tree{}
	}
	return &t
}

func (r *Repository) saveTree() error {
	r.listed.Unfiltered = r.unfiltered
	data, _ := json.Marshal(r.listed) // strings and numbers always encode
	if err := os.MkdirAll(r.Cache, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(r.treePath(), data, 0o600, renameio.WithTempDir(r.Cache))
}

// readTree lists a commit that the clone has. Last is an earlier tree, whose dates spare reading the history before it.
func (r *Repository) readTree(ctx context.Context, tip string, last *tree) (*tree, error) {
	commit, err := r.output(ctx, r.local("rev-parse", "--verify", tip+"^{commit}"))
	if err != nil {
		return nil, err
	}
	t := &tree{Address: r.Address.String(), Tip: tip, Commit: strings.TrimSpace(commit), Files: map[string]file{}, Shallow: r.isShallow()}
	err = r.run(ctx, r.local("ls-tree", "-r", "-z", t.Commit), func(from io.Reader) error {
		return eachField(from, func(entry string) error {
			about, path, _ := strings.Cut(entry, "\t")
			mode, _, _ := strings.Cut(about, " ")
			t.Files[upstream.EncodePath(path)] = file{Mode: mode, Blob: about[strings.LastIndex(about, " ")+1:]}
			if len(t.Files) > upstream.MaxListed {
				return fmt.Errorf("the commit has over %d files: sync a repository that has only the documents", upstream.MaxListed)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return t, r.addDates(ctx, t, last)
}

// eachField visits the parts of an output that each end in a NUL. Git quotes no name in such an output.
func eachField(from io.Reader, visit func(string) error) error {
	for fields := bufio.NewReader(from); ; {
		field, err := fields.ReadString(0)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(field[:len(field)-1])
		}
		if err != nil {
			return err
		}
	}
}
