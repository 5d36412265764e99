package notebook

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"sync"

	"graphsync/internal/parse/html"
)

// maxOutputBytes keeps a training log or a dump of data from becoming most of a notebook's passages.
const maxOutputBytes = 4000

var terminalCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x1b]`) })

type output struct {
	Type    string          `json:"output_type"`
	Stream  string          `json:"name"`
	Text    text            `json:"text"`
	Data    map[string]text `json:"data"`
	Error   text            `json:"ename"`
	Message text            `json:"evalue"`
}

// outputs writes the start of a cell's outputs.
func (r *reader) outputs(ctx context.Context, outputs []output) error {
	room := maxOutputBytes
	for i := 0; i < len(outputs); i++ {
		o := outputs[i]
		// Jupyter cuts a stream wherever it happened to flush it.
		for o.Type == "stream" && len(o.Text) <= room && i+1 < len(outputs) && outputs[i+1].Stream == o.Stream {
			i++
			o.Text += outputs[i].Text
		}
		shown, isProse, err := r.shown(ctx, o)
		if err != nil {
			return err
		}
		over := len(shown) > room
		if over { // a line that is cut short could give a wrong number
			shown = shown[:strings.LastIndexByte(shown[:room], '\n')+1] + "…"
		}
		if room -= len(shown); isProse {
			err = r.markdown(shown)
		} else {
			r.fence("output", shown)
		}
		if over {
			r.omitted.Add("unread ends of long outputs", 1)
		}
		if over || err != nil {
			return err
		}
	}
	return nil
}

// shown returns the text of the form in which Jupyter shows an output.
func (r *reader) shown(ctx context.Context, o output) (_ string, isProse bool, _ error) {
	if o.Type == "error" {
		return onScreen(o.Error + ": " + o.Message), false, nil
	}
	if page := o.Data["text/html"]; page != "" {
		read, err := html.ReadFile(ctx, []byte("\ufeff"+page), "", r.hidden) // the mark overrules a <meta charset>
		if r.omitted.Merge(read.Omitted); err != nil || read.Text != "" {
			return read.Text, true, err
		}
	}
	if marked := cmp.Or(o.Data["text/markdown"], o.Data["text/latex"]); marked != "" {
		return onScreen(marked), true, nil
	}
	kind := ""
	for media := range o.Data {
		if strings.HasPrefix(media, "image/") {
			kind = "unread pictures"
		} else if media == "text/html" || strings.HasPrefix(media, "application/vnd.") && !strings.Contains(media, "colaboratory") {
			kind = cmp.Or(kind, "unread interactive outputs")
		}
	}
	if kind != "" { // its plain text is only a name, such as <Figure size 640x480>
		r.omitted.Add(kind, 1)
		return "", false, nil
	}
	return onScreen(o.Text + o.Data["text/plain"]), false, nil
}

// onScreen removes colours, and what a progress bar has overwritten.
func onScreen(printed text) string {
	lines := strings.Split(terminalCodes().ReplaceAllString(string(printed), ""), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return strings.Join(lines, "\n")
}
