package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"
)

const (
	maxUnpackedBytes = 256 << 20
	maxParts         = 50_000
	// maxPieceBytes bounds the memory for XML that is decoded at once, such as a cell or the styles.
	maxPieceBytes = 56 << 20
	// markupBytes is about the memory that a tag or an attribute takes once it is decoded.
	markupBytes = 56
)

var (
	errNotExcel = errors.New("not an Excel file: give it the extension of its real type, or exclude it")
	errUnpacked = errors.New("unpacks to more than 256 MiB: split the file or exclude it")
	errTooDense = errors.New("a sheet, or the workbook's strings or styles, is too large to hold in memory: split it, or exclude the file")
)

// archive is an open workbook. It lives for one call, whose context it holds.
type archive struct {
	ctx   context.Context
	parts map[string]*zip.File
	// unpacked counts a part each time it is read, because many sheets can name one part.
	unpacked uint64
}

func open(ctx context.Context, data []byte) (*archive, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("encrypted, or in the Office 97-2003 format: save a copy in the current format without a password, or exclude it")
	case !bytes.HasPrefix(data, []byte("PK")):
		return nil, errNotExcel
	case bytes.Count(data, []byte("PK\x01\x02")) > maxParts: // archive/zip would hold every entry
		return nil, fmt.Errorf("holds more than %d parts: split the file or exclude it", maxParts)
	}
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errors.New("the file is cut off or damaged: copy or download it again")
	}
	a := &archive{ctx: ctx, parts: map[string]*zip.File{}}
	// The stated sizes can be trusted: archive/zip fails a part that outgrows its own.
	var total uint64
	for _, file := range reader.File {
		if total += min(file.UncompressedSize64, maxUnpackedBytes+1); total > maxUnpackedBytes {
			return nil, errUnpacked
		}
		a.parts[partKey(file.Name)] = file
	}
	return a, nil
}

func partKey(name string) string {
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

// read hands a part to use, which may cost up to limit bytes of memory.
func (a *archive) read(name string, limit int, use func(*meter) error) error {
	file := a.parts[partKey(name)]
	if file == nil {
		return damaged(name, errors.New("missing"))
	}
	if a.unpacked += file.UncompressedSize64; a.unpacked > maxUnpackedBytes {
		return errUnpacked
	}
	content, err := file.Open()
	if err == nil {
		err = errors.Join(use(&meter{ctx: a.ctx, reader: content, limit: limit}), content.Close())
	}
	if err != nil && !errors.Is(err, errTooDense) {
		return damaged(name, err)
	}
	return err
}

func (a *archive) bytes(name string, limit int) (data []byte, err error) {
	err = a.read(name, limit, func(m *meter) (err error) {
		data, err = io.ReadAll(m)
		return err
	})
	return data, err
}

func decode[T any](a *archive, name string) (value T, err error) {
	err = a.read(name, maxPieceBytes, func(m *meter) error { return xml.NewDecoder(m).Decode(&value) })
	return value, err
}

// meter ends reading when the XML would take too much memory, or the context ends.
type meter struct {
	ctx         context.Context
	reader      io.Reader
	cost, limit int
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.reader.Read(p)
	if m.cost += n + markupBytes*(bytes.Count(p[:n], []byte("<"))+bytes.Count(p[:n], []byte("="))); m.cost > m.limit {
		return 0, errTooDense
	}
	return n, err
}

// relation leads from one part to another. Type is cut to its last word, such as "styles".
type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

type relations []relation

func (a *archive) relations(part string) (relations, error) {
	folder, file := path.Split(part)
	name := folder + "_rels/" + file + ".rels"
	if a.parts[partKey(name)] == nil {
		return nil, nil
	}
	list, err := decode[struct{ Relationship relations }](a, name)
	for i, r := range list.Relationship {
		list.Relationship[i].Type = path.Base(r.Type)
		if !strings.HasPrefix(r.Target, "/") {
			list.Relationship[i].Target = path.Join(folder, r.Target)
		}
	}
	return list.Relationship, err
}

// first returns the first target of a type, or "".
func (all relations) first(kind string) string {
	for _, r := range all {
		if r.Type == kind {
			return r.Target
		}
	}
	return ""
}

func (all relations) byID() map[string]string {
	targets := map[string]string{}
	for _, r := range all {
		targets[r.ID] = r.Target
	}
	return targets
}

func damaged(name string, cause error) error {
	return fmt.Errorf("the file is damaged (%.100s: %.100s): copy it again, or open it and save it again", name, cause.Error())
}
