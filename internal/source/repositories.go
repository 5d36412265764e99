package source

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"graphsync/internal/config"
	"graphsync/internal/result"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/git"
	"graphsync/manifest"
)

// isAddress tells a server's address on the command line from a path.
func isAddress(argument string) bool {
	_, err := os.Lstat(argument)
	return err != nil && (git.IsPlainly(argument) || strings.Contains(argument, "://"))
}

// addRepository selects the source that an address stands for, which may be a new one. No message repeats the address, which may hold a token.
func (s *Selection) addRepository(settings config.Config, sources map[string]config.Source, raw string) error {
	file := cmp.Or(settings.File, config.DefaultFile)
	address, err := git.ParseAddress(raw)
	known := false
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if other, otherErr := git.ParseAddress(sources[name].Git); err == nil && otherErr == nil && address.Same(other) {
			if s.Scopes[name], known = nil, true; !isConfigured(settings, name) && git.IsPlainly(raw) {
				s.Remembered[name] = raw // it may have another token, or another protocol
			}
		}
	}
	if known {
		return nil
	}
	if !git.IsPlainly(raw) {
		return result.Usagef("the address is not plainly a repository's, as https://example.org/team/docs.git is: "+
			"add it to the sources in %s, under git, or under url for a site or s3 for a bucket", file)
	}
	name := upstream.EncodePath(address.Name())
	if _, taken := sources[name]; taken {
		return result.Usagef("there is already another source named %q: add %s to %s, under a name of its own or in that source's place", name, address, file)
	}
	s.Remembered[name], s.Scopes[name] = raw, nil
	return nil
}

// forgetClones removes those of repositories that are no longer sources.
func (s *Set) forgetClones() (err error) {
	clones, _ := os.ReadDir(manifest.Clones(s.state)) // the folder is made with the first clone
	for _, clone := range clones {
		if !slices.ContainsFunc(s.Names(), func(name string) bool { return s.definitions[name].Git != "" && folderOf(name) == clone.Name() }) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(manifest.Clones(s.state), clone.Name())))
		}
	}
	return err
}
