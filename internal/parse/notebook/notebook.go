// Package notebook reads Jupyter notebooks: prose as Markdown, and code and its output as fenced blocks.
package notebook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/decode"
	"graphsync/internal/parse/markdown"
	"graphsync/internal/parse/prose"
)

type notebook struct {
	Version  int    `json:"nbformat"`
	Cells    []cell `json:"cells"`
	Metadata struct {
		Title    text `json:"title"`
		Language struct {
			Name string `json:"name"`
		} `json:"language_info"`
	} `json:"metadata"`
}

type cell struct {
	Type        string              `json:"cell_type"`
	Source      text                `json:"source"`
	Outputs     []output            `json:"outputs"`
	Attachments map[string]struct{} `json:"attachments"`
	Metadata    struct {
		Tags    []string `json:"tags"`
		Jupyter struct {
			SourceHidden  bool `json:"source_hidden"`
			OutputsHidden bool `json:"outputs_hidden"`
		} `json:"jupyter"`
	} `json:"metadata"`
}

// text is a string or a list of lines. Any other value, such as the data of a widget, is no text.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	lines := []string{""}
	if json.Unmarshal(data, &lines[0]) == nil || json.Unmarshal(data, &lines) == nil {
		*t = text(strings.ReplaceAll(strings.ReplaceAll(strings.Join(lines, ""), "\r\n", "\n"), "\x00", ""))
	}
	return nil
}

// hides reports whether a tag of Jupyter Book or nbconvert hides a part: "cell", "input" or "output".
func (c cell) hides(part string) bool {
	return slices.ContainsFunc(c.Metadata.Tags, func(tag string) bool {
		tag = strings.ReplaceAll(tag, "_", "-")
		return tag == "remove-"+part || tag == "hide-"+part
	})
}

type reader struct {
	out      prose.Writer
	omitted  fact.Drops
	language string
	hidden   bool
}

// Read reads a notebook of nbformat 4. With hidden, it reads hidden cells and comments too.
func Read(ctx context.Context, data []byte, hidden bool) (fact.Text, error) {
	source, err := decode.Text(data, "")
	if err != nil || strings.TrimSpace(source) == "" {
		return fact.Text{}, err
	}
	var book notebook
	err = json.Unmarshal([]byte(source), &book)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(source[:max(syntax.Offset-1, 0)], "\n")
		return fact.Text{}, fmt.Errorf("line %d is not valid JSON: look there for a merge conflict or a cut, or restore the notebook", line)
	}
	if err != nil || book.Cells == nil || book.Version > 4 {
		return fact.Text{}, errors.New("not a notebook of nbformat 4: open it in Jupyter and save it again, or exclude it")
	}
	r := reader{language: prose.Line(fmt.Sprintf("%.40s", book.Metadata.Language.Name)), hidden: hidden}
	for _, c := range book.Cells {
		if err := cmp.Or(r.cell(ctx, c), r.out.Err(), ctx.Err()); err != nil {
			return fact.Text{}, err
		}
	}
	return fact.Text{Title: string(book.Metadata.Title), Pages: []fact.Page{{Text: r.out.Take()}}, Omitted: r.omitted}, nil
}

func (r *reader) cell(ctx context.Context, c cell) error {
	whole := c.hides("cell")
	switch source := strings.ReplaceAll(string(c.Source), "\r", "\n"); {
	case strings.TrimSpace(source) == "":
	case !r.hidden && (whole || c.hides("input") || c.Metadata.Jupyter.SourceHidden):
		r.omitted.Add("hidden cells", 1)
	case c.Type == "code":
		r.fence(r.language, source)
	default:
		r.omitted.Add("unread pictures", len(c.Attachments))
		if err := r.markdown(source); err != nil {
			return err
		}
	}
	if !r.hidden && (whole || c.hides("output") || c.Metadata.Jupyter.OutputsHidden) {
		r.omitted.Add("hidden outputs", len(c.Outputs))
		return nil
	}
	return r.outputs(ctx, c.Outputs)
}

func (r *reader) markdown(source string) error {
	read, err := markdown.Read(source, r.hidden)
	if err == nil {
		r.omitted.Merge(read.Omitted)
		r.out.Paragraph(strings.Trim(read.Pages[0].Text, "\n"))
	}
	return err
}

func (r *reader) fence(label, code string) {
	if code = strings.Trim(code, "\n"); strings.TrimSpace(code) != "" {
		fence := markdown.Fence(code)
		r.out.Paragraph(fence + label + "\n" + code + "\n" + fence)
	}
}
