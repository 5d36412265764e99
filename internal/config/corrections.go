package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"

	"go.yaml.in/yaml/v4"

	"graphsync/fact"
	"graphsync/internal/correct"
)

// ReadCorrections reads the file that the setting corrections names. The error has a line for each fault.
func ReadCorrections(path string) (corrections []correct.Correction, _ error) {
	// A file that is missing is not taken for an empty one, which would take every correction back.
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("corrections: there is no file %s: make it, or remove the setting", path)
	}
	root, err := readFile(path)
	if err != nil || root == nil {
		return nil, err
	}
	r := &reader{name: path, lines: map[string]int{}, budget: maxFileBytes}
	if r.value(root, reflect.ValueOf(&corrections).Elem(), ""); r.err() != nil {
		return nil, r.err()
	}
	for i, entry := range unalias(root).Content {
		corrections[i].Lines = fact.Lines{entry.Line, lastLine(entry)}
	}
	return corrections, nil
}

func lastLine(n *yaml.Node) int {
	if len(n.Content) == 0 {
		return n.Line
	}
	return lastLine(n.Content[len(n.Content)-1])
}
