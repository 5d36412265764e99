// Package mail reads a saved e-mail: its main headers and its body.
package mail

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/mail"
	"net/textproto"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/decode"
	"graphsync/internal/parse/prose"
)

// Read reads a message. The encoding applies to text that declares none.
func Read(ctx context.Context, data []byte, encoding string, hidden bool) (fact.Text, error) {
	if decode.Blank(data) {
		return fact.Text{}, nil
	}
	message, err := mail.ReadMessage(bytes.NewReader(bytes.TrimLeft(data, "\ufeff\r\n")))
	if err != nil || message.Header.Get("From")+message.Header.Get("Subject")+message.Header.Get("Date") == "" {
		return fact.Text{}, errors.New("not a mail with a From, Date or Subject header: save it as .eml, or change the rule under formats")
	}
	r := reader{encoding: encoding, hidden: hidden}
	var subject string
	var headers []string
	for _, name := range []string{"Subject", "From", "To", "Cc", "Date"} {
		value, err := r.header(strings.Join(message.Header[name], ", "))
		switch {
		case err != nil:
			return fact.Text{}, fmt.Errorf("its %s header: %w", name, err)
		case name == "Subject":
			subject = value
		case value != "":
			headers = append(headers, name+": "+value)
		}
	}
	body, err := r.part(ctx, textproto.MIMEHeader(message.Header), message.Body, 0)
	if err != nil {
		return fact.Text{}, err
	}
	var out prose.Writer
	out.Heading(1, subject)
	out.Paragraph(strings.Join(headers, "\n"))
	out.Paragraph(body.text)
	return fact.Text{Title: subject, Pages: []fact.Page{{Text: out.Take()}}, Omitted: body.omitted}, out.Err()
}

type reader struct {
	encoding string
	hidden   bool
}

// header decodes a header's raw bytes, and then its encoded words.
func (r reader) header(raw string) (string, error) {
	value, err := decode.Text([]byte(raw), r.encoding)
	if err != nil {
		return "", err
	}
	words := mime.WordDecoder{CharsetReader: func(charset string, word io.Reader) (io.Reader, error) {
		data, _ := io.ReadAll(word) // it reads from memory
		data, err := decode.ToUTF8(data, charset)
		return bytes.NewReader(data), err
	}}
	value, err = words.DecodeHeader(value)
	return prose.Line(strings.ToValidUTF8(strings.ReplaceAll(value, "\x00", ""), "\ufffd")), err
}
