//go:build browser

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
)

// reader is a person at the served pages.
type reader struct {
	*chromium
	address, token, name string
	width                int
}

// goes does something that leads to another page, and checks what every page must do.
func (r reader) goes(step string, do func()) {
	c := r.chromium
	c.t.Helper()
	c.requests, c.complaints, c.loads = nil, nil, 0
	for do(); c.loads == 0; {
		c.receive()
	}
	c.screenshot(r.name + "-" + step)
	elsewhere := slices.ContainsFunc(c.requests, func(url string) bool { return !strings.HasPrefix(url, r.address) && url != "data:," })
	if elsewhere || c.complaints != nil || evaluateIn[int](c, `document.documentElement.scrollWidth`) > r.width {
		c.t.Errorf("%s: the page is too wide, asks for %q, or complains: %q", step, c.requests, c.complaints)
	}
}

func (r reader) follows(step, selector string) { r.goes(step, func() { r.click(selector) }) }

// submits types into the field that has the focus.
func (r reader) submits(step, text string) {
	r.goes(step, func() {
		r.call("Input.insertText", devtoolsParams{"text": text})
		r.call("Input.dispatchKeyEvent", devtoolsParams{"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13})
	})
}

func (r reader) sees(selector, part string) {
	r.t.Helper()
	requireText(r.t, evaluateIn[string](r.chromium, fmt.Sprintf(`document.querySelector(%q).innerText`, selector)), part)
}

func TestPagesServeOrdinaryTasks(t *testing.T) {
	server, docs := neo4jtest.Shared(t), proposals{t, t.TempDir()}
	h := &host{t: t, server: server, dir: t.TempDir()}
	settings := fmt.Sprintf("collection: %s\nsources: [{name: eips, path: %q}]\n", server.Collection(t), docs.dir)
	expect.NoError(t, os.WriteFile(filepath.Join(h.dir, "graph-sync.yaml"), []byte(settings), 0o600))
	for _, later := range []bool{false, true} {
		docs.checkOut(later)
		h.run("refresh")
	}
	docs.breakDown()
	h.start("refresh").expect(exitHeld)
	s := h.serve()

	for scheme, width := range map[string]int{"light": 1280, "dark": 360} {
		t.Run(scheme, func(t *testing.T) {
			r := reader{startChromium(t), s.address, s.token, fmt.Sprint("pages-", width), width}
			r.call("Emulation.setDeviceMetricsOverride", devtoolsParams{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 400})
			r.call("Emulation.setEmulatedMedia", devtoolsParams{"features": []devtoolsParams{{"name": "prefers-color-scheme", "value": scheme}}})
			r.signsInAndKeepsTheAddress()
			if dark := evaluateIn[string](r.chromium, `getComputedStyle(document.body).backgroundColor`) == "rgb(18, 21, 26)"; dark != (scheme == "dark") {
				t.Errorf("the background is dark: %t", dark)
			}
			r.findsWhyItSaysThat()
			r.seesWhatChangedAndWhatIsHeld()
		})
	}
}

func (r reader) signsInAndKeepsTheAddress() {
	address := r.address + "/?q=abstract&path=*.md#hit-3"
	r.open(address)
	r.await(`document.activeElement.name === "token"`)
	r.submits("signed-in", r.token)
	if got := evaluateIn[string](r.chromium, `location.href`); got != address {
		r.t.Fatalf("signing in leads to %s, want %s", got, address)
	}
	r.sees("#hit-3", "eips/")
}

func (r reader) findsWhyItSaysThat() {
	r.follows("home", `header nav a`)
	r.await(`document.activeElement.name === "q"`)
	r.submits("search", "author status Final")
	r.follows("document", `.hits h2 a`)
	r.await(`document.querySelector("section:target").getBoundingClientRect().top < innerHeight`)
	r.click(`.prose pre mark a`)
	r.await(`document.querySelector("aside li:target")`)
	r.follows("page", `.tabs a[href^="/entity"]`)
	r.click(`.beside .evidence`)
	r.await(`document.querySelector("details[open] blockquote mark")`)

	// The drawing is followed by keyboard alone.
	r.goes("again", r.reload)
	const person = `a.entity[aria-label^="Person"]`
	r.await("document.querySelector(`" + person + "`)")
	for tabs := 0; tabs < 30 && !evaluateIn[bool](r.chromium, "document.activeElement.matches(`"+person+"`)"); tabs++ {
		r.press("Tab")
	}
	r.goes("person", func() { r.press("Enter") })
	r.sees("h1", "Person")
	r.sees("main", "AUTHORED_BY")
	r.follows("passages", `.tabs a[href^="/why"]`)
	r.sees("main", "author: ")
	r.follows("history", `.tabs a[href^="/changes"]`)
	r.sees(".edited", "added")
}

func (r reader) seesWhatChangedAndWhatIsHeld() {
	r.follows("changes", `header a[href="/changes"]`)
	r.click(`.changes ins`)
	r.await(`document.querySelectorAll("details[open] blockquote").length === 2`)
	r.follows("more-changes", `a[rel=next]`)
	r.sees(".pager", "11 to 20")
	r.follows("sources", `header a[href="/sources"]`)
	r.sees("#attention", "graph-sync delete")
	r.sees("main", "minutes.pdf")
	r.follows("signed-out", `footer button`)
	r.open(r.address + "/sources")
	r.sees("main", "Token")
}
