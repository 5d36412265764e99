package localdb

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// javaCandidates lists the user's own choice first. Homebrew's Java is not on the PATH, and cron has a short one.
func javaCandidates() []string {
	var candidates []string
	if dir := os.Getenv("JAVA_HOME"); dir != "" {
		candidates = append(candidates, filepath.Join(dir, "bin", "java"))
	}
	if java, err := exec.LookPath("java"); err == nil {
		candidates = append(candidates, java)
	}
	for _, pattern := range []string{
		"/usr/lib/jvm/*/bin/java",
		"/opt/homebrew/opt/openjdk*/bin/java",
		"/usr/local/opt/openjdk*/bin/java",
		"/Library/Java/JavaVirtualMachines/*/Contents/Home/bin/java",
	} {
		found, _ := filepath.Glob(pattern)
		candidates = append(candidates, found...)
	}
	return candidates
}

// findJava returns the first candidate that the release supports, or failing that a newer one.
func findJava(ctx context.Context, candidates []string, r release) (string, error) {
	var newer, tooOld string
	for _, java := range candidates {
		switch version := javaVersion(ctx, java); {
		case version > r.maxJava:
			newer = cmp.Or(newer, java)
		case version >= r.minJava:
			return filepath.Abs(java)
		case version > 0:
			tooOld = cmp.Or(tooOld, fmt.Sprintf("%s is Java %d", java, version))
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if newer != "" {
		return filepath.Abs(newer)
	}
	return "", fmt.Errorf("version %s needs Java %d or later, and %s: install it (apt install default-jre-headless, or "+
		"brew install openjdk@21), set JAVA_HOME, or set NEO4J_URI to use another server",
		r.version, r.minJava, cmp.Or(tooOld, "none was found"))
}

// javaVersion is 0 for a program that does not run, such as the stub that macOS ships.
func javaVersion(ctx context.Context, java string) int {
	out, err := exec.CommandContext(ctx, java, "-version").CombinedOutput()
	match := regexp.MustCompile(`version "(?:1\.)?(\d+)`).FindSubmatch(out)
	if err != nil || match == nil {
		return 0
	}
	version, _ := strconv.Atoi(string(match[1]))
	return version
}
