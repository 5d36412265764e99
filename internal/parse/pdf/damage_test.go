package pdf

import (
	"bytes"
	"compress/zlib"
	"strings"
	"testing"

	"graphsync/fact"
)

// packed returns a Flate stream that holds its content as it is, so that a test can damage a chosen part.
func packed(content string) string {
	var out bytes.Buffer
	w, _ := zlib.NewWriterLevel(&out, zlib.NoCompression)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return out.String()
}

func TestDamageToOnePage(t *testing.T) {
	const refusal = "some of its pages are unreadable"
	one, two := packed(at(72, 700, "(One) Tj")), packed(at(72, 700, "(Two) Tj")+at(72, 600, "(Three) Tj"))
	unsummed := func(stream string) string { return stream[:len(stream)-4] }
	check(t, []example{
		{name: "blank", file: pages(one, packed(""), "", two), want: "One¶¶¶Two|Three"},
		{name: "corrupt", file: pages(one, two[:2]+"\xff"+two[3:]), refusal: refusal},
		{name: "altered", file: pages(one, strings.Replace(two, "(Three)", "\x00\x00\x00\x00\x00\x00\x00", 1)), refusal: refusal},
		{name: "cut before its text", file: pages(one, two[:20]), refusal: refusal},
		{name: "cut in its text", file: pages(one, two[:len(two)-30]), want: "One¶Two", omitted: fact.Drops{"unread ends of streams": 1}},
		{name: "no checksums at all", file: pages(unsummed(one), "", unsummed(two)), want: "One¶¶Two|Three"},
		{name: "lost content", file: file{pages: []string{one, two}, zeroed: "9 0 obj"}, refusal: refusal},
		{name: "lost page", file: file{pages: []string{one, two}, zeroed: "8 0 obj"}, refusal: "page 2: the PDF is damaged"},
	})
}

func FuzzStreams(f *testing.F) {
	f.Add(pages(packed("q Q"), packed("q Q")[:9]).bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if s := unpackStreams(data, mayHoldText); s.sound+s.corrupt+s.altered+s.unfinished > bytes.Count(data, []byte("/FlateDecode")) {
			t.Fatalf("got %+v", s)
		}
	})
}
