package mail

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/textproto"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/decode"
	"graphsync/internal/parse/html"
	"graphsync/internal/parse/prose"
)

const maxDepth = 16

var errDamaged = errors.New("a part of the mail is cut off or wrongly encoded: save the mail again, or exclude it")

// body is what a part of a message says.
type body struct {
	text    string
	omitted fact.Drops
}

func (r reader) part(ctx context.Context, header textproto.MIMEHeader, content io.Reader, depth int) (body, error) {
	media, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")) // RFC 2045 takes a malformed type for plain text
	disposition, _, _ := strings.Cut(strings.ToLower(header.Get("Content-Disposition")), ";")
	switch media = cmp.Or(media, "text/plain"); {
	case media == "multipart/encrypted", strings.HasSuffix(media, "pkcs7-mime"):
		return body{}, errors.New("the mail is encrypted, or sealed with its signature: save a plain copy, or exclude it")
	case strings.HasPrefix(media, "multipart/"):
		return r.parts(ctx, multipart.NewReader(content, parameters["boundary"]), media == "multipart/alternative", depth+1)
	case strings.HasSuffix(media, "-signature"):
		return body{}, nil
	case strings.HasPrefix(media, "image/") && disposition != "attachment":
		return body{omitted: fact.Drops{"unread pictures": 1}}, nil
	case disposition == "attachment", media != "text/plain" && media != "text/html":
		return body{omitted: fact.Drops{"unread attachments": 1}}, nil
	}
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		content = base64.NewDecoder(base64.StdEncoding, content)
	case "quoted-printable":
		content = quotedprintable.NewReader(content)
	}
	data, err := io.ReadAll(content)
	if err != nil {
		return body{}, errDamaged
	}
	return r.text(ctx, data, media, parameters)
}

// parts joins the parts of a multipart. Of alternatives it takes the last that has text, as
// mail programs do: only the HTML form shows what is struck out.
func (r reader) parts(ctx context.Context, parts *multipart.Reader, alternatives bool, depth int) (body, error) {
	if depth > maxDepth {
		return body{}, fmt.Errorf("its parts are nested more than %d deep: exclude it", maxDepth)
	}
	var out prose.Writer
	var omitted fact.Drops
	for {
		part, err := parts.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a message that is cut off gives an error that wraps io.EOF
			return body{out.Take(), omitted}, nil
		} else if err != nil {
			return body{}, errDamaged
		}
		read, err := r.part(ctx, part.Header, part, depth)
		if alternatives && read.text != "" {
			out = prose.Writer{}
		}
		out.Paragraph(read.text)
		omitted.Merge(read.omitted)
		if err := cmp.Or(err, out.Err(), ctx.Err()); err != nil {
			return body{}, err
		}
	}
}

func (r reader) text(ctx context.Context, data []byte, media string, parameters map[string]string) (body, error) {
	charset := parameters["charset"]
	if strings.EqualFold(charset, "us-ascii") { // programs write this by default, whatever the bytes are
		charset = ""
	}
	if charset != "" || media == "text/plain" {
		text, err := decode.Text(data, cmp.Or(charset, r.encoding))
		if err != nil {
			return body{}, fmt.Errorf("its body: %w", err)
		}
		if strings.EqualFold(parameters["format"], "flowed") {
			text = unflow(text, strings.EqualFold(parameters["delsp"], "yes"))
		}
		if media == "text/plain" {
			return body{text: strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n")}, nil
		}
		data = []byte("\ufeff" + text) // the mark overrules a <meta charset>
	}
	page, err := html.ReadFile(ctx, data, r.encoding, r.hidden)
	delete(page.Omitted, "unread pictures") // those that the mail holds are counted as its parts
	return body{page.Text, page.Omitted}, err
}

// unflow joins the lines that the sender's program wrapped, which end in a space (RFC 3676).
func unflow(text string, deleteSpace bool) string {
	var out strings.Builder
	open, openQuote := false, ""
	for line := range strings.SplitSeq(text, "\n") {
		words := strings.TrimLeft(line, ">")
		quote := line[:len(line)-len(words)]
		words = strings.TrimPrefix(words, " ")
		if !open || quote != openQuote {
			out.WriteString("\n")
			if quote != "" {
				out.WriteString(quote + " ")
			}
		}
		if open, openQuote = strings.HasSuffix(words, " ") && words != "-- ", quote; open && deleteSpace {
			words = words[:len(words)-1]
		}
		out.WriteString(words)
	}
	return out.String()
}
