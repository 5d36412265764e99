package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"graphsync/internal/parse/decode"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/git"
	"graphsync/internal/upstream/rclone"
)

// DefaultFile is looked for in the working folder.
const DefaultFile = "graph-sync.yaml"

const maxFileBytes = 4 << 20

// Load reads the settings file at path, or DefaultFile if path is empty and
// that exists, and then the environment. The error has a line for each fault,
// and repeats no value that could be a secret.
func Load(path string, getenv func(string) string) (Config, error) {
	name := cmp.Or(path, DefaultFile)
	file, err := filepath.Abs(name)
	if err != nil {
		return Config{}, fmt.Errorf("find settings %q: %w", name, err)
	}
	c := defaults()
	c.Dir = filepath.Dir(file)
	r := &reader{name: name, lines: map[string]int{}, budget: maxFileBytes}
	if _, err := os.Lstat(file); path != "" || !errors.Is(err, fs.ErrNotExist) {
		c.File = file
		root, err := readFile(name)
		if err != nil {
			return Config{}, err
		}
		if root != nil {
			r.value(root, reflect.ValueOf(&c).Elem(), "")
		}
	} else if _, err := os.Stat("graph-sync.yml"); err == nil {
		return Config{}, errors.New("graph-sync.yml is not read: rename it to " + DefaultFile + ", or pass it with --config")
	}
	if len(r.problems) == 0 {
		r.complete(&c, getenv)
		r.check(&c)
	}
	if err := r.err(); err != nil {
		return Config{}, err
	}
	return c, nil
}

// readFile returns nil for a file with no settings.
func readFile(name string) (*yaml.Node, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("settings: %w: check the path, or write a first file with graph-sync init", err)
	}
	if err != nil {
		return nil, fmt.Errorf("settings: %w: let this user read it", err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("settings: %w: name a YAML file", err)
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: over the limit of %d MiB: name a settings file", name, maxFileBytes>>20)
	}
	text, err := decode.Text(data, "")
	if invalid, ok := errors.AsType[*decode.InvalidError](err); ok {
		return nil, fmt.Errorf("%s:%d: not valid %s: save the file as UTF-8", name, invalid.Line, invalid.Encoding)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not text: save the file as UTF-8", name)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(requoteJSON(text))); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(name, text, err)
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("%s:%d: a second YAML document: remove the --- line", name, document.Line)
		default:
			root = document.Content[0]
		}
	}
}

// requoteJSON rewrites the escapes that JSON has and the YAML parser lacks, such
// as surrogate pairs. Lines stay where they were.
func requoteJSON(text string) string {
	if !strings.Contains(text, `\`) || !json.Valid([]byte(text)) {
		return text
	}
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`).ReplaceAllStringFunc(text, func(literal string) string {
		var s string
		_ = json.Unmarshal([]byte(literal), &s) // the whole text is valid
		return strconv.Quote(s)
	})
}

func syntaxError(name, text string, err error) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fmt.Errorf("%s: not valid YAML: check its indentation, quotes and brackets", name)
	}
	lines := strings.Split(text, "\n")
	line := min(max(1, fault.Mark.Line), len(lines))
	indent := strings.TrimSuffix(lines[line-1], strings.TrimLeft(lines[line-1], " \t"))
	cause := fault.Message + ": check the indentation, quotes and brackets"
	if start := fault.ContextMark.Line; start > 0 && start < line {
		cause += fmt.Sprintf(" from line %d on", start)
	}
	switch about := fault.ContextMsg + fault.Message; {
	case strings.Contains(about, "alias") || strings.Contains(about, "anchor"):
		// The parser's message would repeat the value.
		cause = `a value starts with * or &: put it in quotes, like "**/*.md"`
	case strings.Contains(about, "escape"):
		cause = "a backslash in double quotes: use single quotes"
	case strings.Contains(about, "tab character") || strings.Contains(indent, "\t") && !strings.Contains(about, "flow"):
		cause = "a tab in the indentation: indent with spaces"
	}
	return fmt.Errorf("%s:%d: not valid YAML: %s", name, line, cause)
}

// complete adds the environment, and what follows from other settings.
func (r *reader) complete(c *Config, getenv func(string) string) {
	absolute := func(path *string) {
		if rest, ok := strings.CutPrefix(*path, "~/"); ok && getenv("HOME") != "" {
			*path = filepath.Join(getenv("HOME"), rest)
		}
		if filepath.IsAbs(*path) {
			*path = filepath.Clean(*path)
		} else if *path != "" {
			*path = filepath.Join(c.Dir, *path)
		}
	}
	absolute(&c.State)
	absolute(&c.Neo4j.CAFile)
	absolute(&c.Corrections)
	if d := c.Distribute; d != nil && !strings.Contains(d.Store, "://") {
		absolute(&d.Store)
	}
	for i := range c.Extract {
		absolute(&c.Extract[i].PromptFile)
	}
	for i := range c.Sources {
		s := &c.Sources[i]
		absolute(&s.Path)
		if git.IsLocal(s.Git) {
			absolute(&s.Git)
		}
		if strings.Contains(s.PublicURL, "{commit}") {
			s.CommitURL, s.PublicURL = s.PublicURL, ""
		}
		s.Name = cmp.Or(s.Name, defaultName(*s))
	}
	// The file's address is checked even when overridden: it may hold a secret.
	r.neo4jURI("neo4j.uri", c.Neo4j.URI)
	r.neo4jURI("NEO4J_URI", getenv("NEO4J_URI"))
	c.Neo4j.URI = cmp.Or(getenv("NEO4J_URI"), c.Neo4j.URI)
	c.Neo4j.Username = cmp.Or(getenv("NEO4J_USERNAME"), c.Neo4j.Username)
	c.Neo4j.Password = getenv("NEO4J_PASSWORD")
	c.Neo4j.Database = cmp.Or(getenv("NEO4J_DATABASE"), c.Neo4j.Database)
	if file := getenv("NEO4J_CA_FILE"); file != "" {
		c.Neo4j.CAFile, _ = filepath.Abs(file) // Load has found the working folder
	}
}

// defaultName is the folder's name, the repository's, the site's host or the bucket.
func defaultName(s Source) string {
	if s.Path != "" {
		return SourceName(s.Path)
	}
	if address, err := git.ParseAddress(s.Git); err == nil {
		return upstream.EncodePath(address.Name())
	}
	if address, err := rclone.ParseAddress(s.Rclone); err == nil {
		return address.Name()
	}
	if u := parseURL(cmp.Or(s.URL, withoutPrefix(s.S3))); u != nil {
		return strings.ToLower(u.Hostname())
	}
	return ""
}

// SourceName names a source after its folder, however the path is written.
func SourceName(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if name := filepath.Base(dir); name != "/" && name != "." && name != ".." {
		return upstream.EncodePath(name)
	}
	return "root"
}
