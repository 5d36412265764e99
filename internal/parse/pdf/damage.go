package pdf

import (
	"bytes"
	"compress/zlib"
	"errors"
	"io"
	"regexp"
	"slices"

	"graphsync/fact"
)

// checkDamage looks at the file's own bytes, since PDFium reports no fault in a page's content:
// it shows what comes before the fault, or a blank page.
func (d *document) checkDamage(data []byte, pages []fact.Page, size int) error {
	has := func(name string) bool { return bytes.Contains(data, []byte(name)) }
	if size == 0 {
		if s := unpackStreams(data, func([]byte) bool { return true }); d.repaired || s.corrupt+s.altered+s.unfinished+s.unchecked > 0 || lacksContent(data) {
			return damaged(errors.New("its pages are unreadable"))
		}
		return nil
	}
	var s streams
	if !has("/Encrypt") {
		s = unpackStreams(data, mayHoldText)
	}
	// Some programs end every stream wrongly, so a wrong end shows damage only beside a right one.
	if s.sound == 0 {
		s.altered, s.unfinished = 0, 0
	}
	hasBlank := slices.ContainsFunc(pages, func(p fact.Page) bool { return p.Text == "" })
	// An object that seems to be missing may be in an object stream.
	if s.corrupt+s.altered > 0 || hasBlank && (s.unfinished > 0 || !has("/ObjStm") && lacksContent(data)) {
		return damaged(errors.New("some of its pages are unreadable"))
	}
	d.omitted.Add("unread ends of streams", s.unfinished)
	return nil
}

// lacksContent finds a page whose content is an object that the file does not have.
func lacksContent(data []byte) bool {
	present := map[string]bool{}
	for _, object := range regexp.MustCompile(`(\d+)\s+\d+\s+obj`).FindAllSubmatch(data, -1) {
		present[string(object[1])] = true
	}
	return slices.ContainsFunc(regexp.MustCompile(`/Contents\s*(\d+)\s+\d+\s+R`).FindAllSubmatch(data, -1), func(contents [][]byte) bool {
		return !present[string(contents[1])]
	})
}

// mayHoldText tells a page's content from pictures, fonts, colour profiles and attachments, by a stream's dictionary.
func mayHoldText(dictionary []byte) bool {
	has := func(name string) bool { return bytes.Contains(dictionary, []byte(name)) }
	return has("/BBox") || !slices.ContainsFunc([]string{"Type", "/Subtype", "/Length1", "/N ", "/Params"}, has)
}

// streams counts compressed streams by how they unpack. An altered one fails its checksum,
// and an unfinished one stops before it.
type streams struct{ sound, corrupt, altered, unfinished, unchecked int }

// unpackStreams tries the wanted streams whose first filter is Flate, up to 256 MiB unpacked.
func unpackStreams(data []byte, wanted func(dictionary []byte) bool) (s streams) {
	const shortest, costOfOpening = 8, 4096
	isFlate, start := regexp.MustCompile(`/Filter\s*\[?\s*/FlateDecode`), regexp.MustCompile(`>>\s*stream[ \t]*(?:\r\n?|\n)`)
	room := int64(256 << 20)
	for object := range bytes.SplitSeq(data, []byte("endstream")) {
		at := start.FindIndex(object)
		if at == nil {
			continue
		}
		dictionary, packed := object[max(bytes.LastIndex(object[:at[0]], []byte("obj")), 0):at[0]], object[at[1]:]
		if len(packed) < shortest || !isFlate.Match(dictionary) || !wanted(dictionary) {
			continue
		}
		var n int64
		unpacked, err := zlib.NewReader(bytes.NewReader(packed))
		if err == nil {
			n, err = io.Copy(io.Discard, io.LimitReader(unpacked, room))
		}
		switch room -= n + costOfOpening; {
		case room <= 0:
			s.unchecked++
			return s
		case err == nil:
			s.sound++
		case errors.Is(err, zlib.ErrChecksum):
			s.altered++
		case errors.Is(err, io.ErrUnexpectedEOF):
			s.unfinished++
		default:
			s.corrupt++
		}
	}
	return s
}
