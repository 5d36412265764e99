package localdb

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const copyDependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"

// Jars is a pinned set of jars. Maven fetches them, because it knows the user's mirrors and proxies.
type Jars struct {
	// Name is the set's folder in the cache.
	Name string
	// Artifacts are resolved with their dependencies. Each is group:artifact:version.
	Artifacts []string
	// Digests is the output of sha256sum for the jars to keep, each named group.artifact-version.jar.
	Digests string
}

// Fetch returns a folder that holds exactly the recorded jars. It checks them every time, and downloads them if
// they are missing or damaged.
func (j Jars) Fetch(ctx context.Context, notify func(message string)) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, j.Name)
	if j.verify(dir) == nil {
		return dir, nil
	}
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", err
	}
	unlock, err := lock(ctx, dir+".lock", func() { notify("waiting for another command to download " + j.Name) })
	if err != nil {
		return "", err
	}
	defer unlock()
	if j.verify(dir) == nil {
		return dir, nil
	}
	if err := j.download(ctx, dir, notify); err != nil {
		return "", fmt.Errorf("download %s: %w", j.Name, err)
	}
	return dir, nil
}

func (j Jars) download(ctx context.Context, dir string, notify func(string)) error {
	mvn, err := exec.LookPath("mvn")
	if err != nil {
		return errors.New("this needs Maven, and mvn is not on the PATH: install it (apt install maven, or brew install maven), " +
			"or set NEO4J_URI to use another server")
	}
	notify(fmt.Sprintf("downloading %s with Maven into %s (once; about a minute)", j.Name, dir))

	// The Maven of a killed command may still be writing, so each download gets a folder of its own.
	partial := dir + ".partial"
	defer os.RemoveAll(partial)
	if err := os.MkdirAll(partial, 0o700); err != nil {
		return err
	}
	work, err := os.MkdirTemp(partial, "")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), j.pom(), 0o600); err != nil {
		return err
	}
	// Without --update-snapshots, Maven remembers a failed download for a day.
	cmd := exec.CommandContext(ctx, mvn, "--batch-mode", "--quiet", "--update-snapshots", "--strict-checksums", copyDependencies,
		"-DincludeScope=runtime", "-Dmdep.prependGroupId=true", "-DoutputDirectory=all")
	cmd.Dir, cmd.WaitDelay = work, time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("mvn: %w: %s; check the network, and the mirrors and proxies in ~/.m2/settings.xml", err, firstError(string(out)))
	}

	kept := filepath.Join(work, "kept")
	if err := os.Mkdir(kept, 0o700); err != nil {
		return err
	}
	for name := range j.digests() {
		if err := os.Rename(filepath.Join(work, "all", name), filepath.Join(kept, name)); err != nil {
			return fmt.Errorf("mvn did not deliver %s: %w", name, err)
		}
	}
	if err := j.verify(kept); err != nil {
		return fmt.Errorf("%w; delete it from ~/.m2/repository and try again, and if that does not help, distrust the mirror", err)
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(kept, dir)
}

func (j Jars) pom() []byte {
	pom := []byte("<project><modelVersion>4.0.0</modelVersion><groupId>graphsync</groupId><artifactId>jars</artifactId>" +
		"<version>1</version><packaging>pom</packaging><dependencies>")
	for _, artifact := range j.Artifacts {
		group, rest, _ := strings.Cut(artifact, ":")
		id, version, _ := strings.Cut(rest, ":")
		pom = fmt.Appendf(pom, "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>", group, id, version)
	}
	return append(pom, "</dependencies></project>"...)
}

func firstError(output string) string {
	if _, rest, ok := strings.Cut(output, "[ERROR] "); ok {
		output, _, _ = strings.Cut(rest, "\n")
	}
	return strings.TrimSpace(output)
}

// digests maps file names to their SHA-256.
func (j Jars) digests() map[string]string {
	sums := map[string]string{}
	for line := range strings.Lines(j.Digests) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		sums[name] = sum
	}
	return sums
}

// verify refuses an extra jar too, since the whole folder goes on the class path.
func (j Jars) verify(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	want := j.digests()
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".jar") {
			continue
		}
		got, err := digestOf(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		if got != want[entry.Name()] {
			return fmt.Errorf("%s does not have its recorded SHA-256", entry.Name())
		}
		delete(want, entry.Name())
	}
	if len(want) > 0 {
		return fmt.Errorf("%d jars are missing from %s", len(want), dir)
	}
	return nil
}

func digestOf(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return hex.EncodeToString(hash.Sum(nil)), err
}
