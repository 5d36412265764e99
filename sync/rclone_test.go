package sync

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"graphsync/internal/expect"
	"graphsync/internal/upstream/rclone/rclonetest"
)

func (w *world) useRemote(address string) {
	w.settings["sources"] = fmt.Sprintf("[{name: docs, rclone: %q}]", address)
}

// upload saves a file as a number of days after a date long past, and returns it as a listing has it.
func (w *world) upload(path, text string, day int) rclonetest.Item {
	it := rclonetest.Item{Path: path, Size: int64(len(text)), ModTime: time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC)}
	rclonetest.Write(w.t, w.docs, path, text, it.ModTime)
	return it
}

// uploadMany saves 00.md and so on, each with an entity of its own.
func (w *world) uploadMany(n, day int) (all []rclonetest.Item) {
	for i := range n {
		all = append(all, w.upload(fmt.Sprintf("%02d.md", i), fmt.Sprintf(`Item "%d" IN Day "%d".`, i, day), day))
	}
	return all
}

func TestARemoteThatListsTooLittleDeletesNothing(t *testing.T) {
	w, rclone := newWorld(t), rclonetest.NewStandIn(t)
	w.useRemote(":local:" + w.docs)
	contains(t, "the notices of a first run", fmt.Sprint(w.expect(Counts{}).Notices), w.docs+" lists nothing")

	all := w.uploadMany(20, 0)
	w.expect(Counts{Added: 20})
	rclone.Lists(all[3:]...)
	rclone.Calls()
	w.expect(Counts{Unchanged: 20})
	expect.Same(t, "the downloads", rclone.Calls("copy", "cat"), nil)

	rclone.Before("lsjson", "exec echo []")
	w.expect(Counts{Held: 20})
	rclone.Before("lsjson", "")
	w.remove("00.md")
	w.refresh()
	w.delete(DeleteOptions{Confirm: true})
	w.expect(Counts{Unchanged: 19})
	w.requireFresh()
}

func TestFilesThatDoNotArriveKeepTheirLastVersion(t *testing.T) {
	w, rclone := newWorld(t), rclonetest.NewStandIn(t)
	w.useRemote(":local:" + w.docs)
	w.uploadMany(20, 0)
	w.refresh()
	all := w.uploadMany(20, 1)
	all[2].Size++
	rclone.Lists(all...)
	w.remove("00.md")
	w.upload("01.md", "Denied", 1)
	report := w.expect(Counts{Changed: 18, Unknown: 2})
	expect.Same(t, "the outcome", report.Outcome(), OutcomePartial)
	contains(t, "the problems", fmt.Sprint(report.Problems), "docs/00.md it was listed, but", "docs/01.md only 6 of its")
	expect.Same(t, "the items of the old day", w.query(`MATCH (i {collection: $c})-[:IN]->({key: '0'}) RETURN i.key AS key`), []string{`{"key":"0"}`, `{"key":"1"}`})

	w.uploadMany(2, 1)
	w.expect(Counts{Changed: 2, Unchanged: 18})
	rclone.Calls()
	w.expect(Counts{Unchanged: 20})
	expect.Same(t, "the downloads, although one file is listed with a wrong size", rclone.Calls("copy", "cat"), nil)
}

// exportOf returns a Word file whose bytes, but not whose text, depend on the number of the export.
func (w *world) exportOf(text string, number int) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range [][2]string{
		{"_rels/.rels", `<Relationships><Relationship Id="1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="main.xml"/></Relationships>`},
		{"main.xml", `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>` + text + `</w:t></w:r></w:p></w:body></w:document>`},
	} {
		to, err := archive.Create(part[0])
		w.must(err)
		fmt.Fprint(to, part[1])
	}
	w.must(archive.SetComment(fmt.Sprint("export ", number)))
	w.must(archive.Close())
	return file.String()
}

func TestANativeDocumentIsFollowedByItsID(t *testing.T) {
	w, rclone := newWorld(t), rclonetest.NewStandIn(t)
	w.useRemote(":local:" + w.docs)
	other, day, last := w.upload("other.md", `Item "other" IN Folder "all".`, 0), 0, "none"
	save := func(path, text string) {
		w.remove(last)
		day, last = day+1, path
		native := w.upload(path, w.exportOf(text, day), day)
		native.Size, native.ID = -1, "1AbC"
		rclone.Lists(other, native)
	}
	save("Plan.docx", `Person "Ada" IN Team "pumps".`)
	w.expect(Counts{Added: 2})
	w.expect(Counts{Unchanged: 2})
	w.calls()
	save("Plan.docx", `Person "Zebulon" IN Team "pumps".`)
	w.expect(Counts{Changed: 1, Unchanged: 1})
	save("Plan.docx", `Person "Zebulon" IN Team "pumps".`)
	w.refresh()
	save("Plan 2.docx", `Person "Zebulon" IN Team "pumps".`)
	w.expect(Counts{Moved: 1, Unchanged: 1})
	expect.Same(t, "the calls for an edit, an equal export and a rename", w.calls(), 1)

	w.purge("docs/Plan 2.docx")
	save("Plan 3.docx", `Quite other words about Person "Quillon" IN Team "seals".`)
	w.expect(Counts{Excluded: 1, Unchanged: 1})
	expect.Same(t, "the calls for a purged document", w.calls(), 0)
	w.requireNoTrace("zebulon")
	w.requireNoTrace("quillon")
}

// mortalProxy stands before a WebDAV server. From a chosen request on, it drops every connection.
type mortalProxy struct {
	http.Handler
	// fatal is the method and the end of the path of that request.
	fatal     atomic.Pointer[[2]string]
	dead      atomic.Bool
	downloads atomic.Int64
}

func (p *mortalProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if fatal := p.fatal.Load(); p.dead.Load() || r.Method == fatal[0] && strings.HasSuffix(r.URL.Path, fatal[1]) {
		p.dead.Store(true)
		_, _ = io.WriteString(w, "<")
		panic(http.ErrAbortHandler)
	}
	if r.Method == http.MethodGet {
		p.downloads.Add(1)
	}
	p.Handler.ServeHTTP(w, r)
}

func (p *mortalProxy) diesAt(method, path string) {
	p.fatal.Store(&[2]string{method, path})
	p.dead.Store(false)
}

func TestAnRcloneServerThatDiesChangesNothing(t *testing.T) {
	w := newWorld(t)
	address := rclonetest.Serve(t, "webdav", w.docs).Address
	target, err := url.Parse(strings.Split(address, "'")[1])
	w.must(err)
	proxy := &mortalProxy{Handler: httputil.NewSingleHostReverseProxy(target)}
	server := httptest.NewServer(proxy)
	defer server.Close()
	w.useRemote(strings.Replace(address, target.String(), server.URL, 1))
	w.uploadMany(8, 0)
	w.upload("d/a.md", `Item "a" IN Folder "d".`, 0)
	proxy.diesAt("", "")
	w.expect(Counts{Added: 9})

	w.uploadMany(8, 1)
	w.rename("d/a.md", "d/b.md")
	for _, fatal := range [][2]string{{"PROPFIND", "/d/"}, {http.MethodGet, "/b.md"}} {
		proxy.diesAt(fatal[0], fatal[1])
		expect.Same(t, "the counts", w.requireUnchanged("rclone, for :webdav:").Documents, Counts{Unknown: 9})
	}
	proxy.diesAt("", "")
	w.expect(Counts{Changed: 8, Moved: 1})
	proxy.downloads.Store(0)
	w.expect(Counts{Unchanged: 9})
	expect.Same(t, "the downloads of a run with no change", proxy.downloads.Load(), 0)
	w.requireNoTrace(strings.ToLower(strings.Split(address, "'")[3]))
	w.requireFresh()
}

func TestAFirstLoadKeepsWhatArrivedBeforeAnOutage(t *testing.T) {
	w, rclone := newWorld(t), rclonetest.NewStandIn(t)
	w.useRemote(":local:" + w.docs)
	rclone.Lists(w.uploadMany(3, 0)...)
	rclone.Before("copy", `"$real" "$@"; rm "$3/02.md"; echo 'exit 1' | tee "$here/cat.sh" >"$here/lsjson.sh"; exit 0`)
	expect.Same(t, "the outcome", w.expect(Counts{}).Outcome(), OutcomePartial)

	rclone.Before("lsjson", "")
	rclone.Before("copy", `test "$(cat "${4#*=}")" = 02.md || exit 1`)
	w.expect(Counts{Added: 3})
}
