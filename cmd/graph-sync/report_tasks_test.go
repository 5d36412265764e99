//go:build browser

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
	"graphsync/internal/page"
	"graphsync/sync"
)

// proposals is a folder of linked Markdown files with front matter, in two versions. GRAPH_SYNC_EIPS
// may name a git repository of the Ethereum Improvement Proposals, whose last two commits are then used.
type proposals struct {
	t   *testing.T
	dir string
}

func (p proposals) checkOut(later bool) {
	if repository := os.Getenv("GRAPH_SYNC_EIPS"); repository != "" {
		script := `[ -d .git ] || git clone -q "$0" .; git checkout -q ` + map[bool]string{false: "origin/HEAD~", true: "origin/HEAD"}[later]
		git := exec.Command("sh", "-ec", script, repository)
		git.Dir = p.dir
		expect.NoError(p.t, git.Run())
		return
	}
	for i := 1; i <= 90; i++ {
		status, reviewers, link := "Draft", 2, fmt.Sprintf("It builds on [EIP-%[1]d](./eip-%[1]d.md).", i%80+1)
		if later && i%3 == 0 {
			status, reviewers, link = "Final", 3, "It stands alone."
		}
		text := fmt.Sprintf("---\ntitle: Proposal %d\nauthor: Author %d\nstatus: %s\n---\n\n## Abstract\n\n%s\n\nA change needs %d reviewers. %s\n",
			i, i%7, status, strings.Repeat(fmt.Sprintf("This line of proposal %d comes first.\n\n", i), 20), reviewers, link)
		if i <= 80 || later {
			expect.NoError(p.t, os.WriteFile(filepath.Join(p.dir, fmt.Sprintf("eip-%d.md", i)), []byte(text), 0o600))
		}
	}
}

// breakDown removes a third of the files, and adds one that cannot be read.
func (p proposals) breakDown() {
	files, err := filepath.Glob(filepath.Join(p.dir, "eip-*.md"))
	expect.NoError(p.t, err)
	for _, file := range files[:len(files)/3] {
		expect.NoError(p.t, os.Remove(file))
	}
	expect.NoError(p.t, os.WriteFile(filepath.Join(p.dir, "minutes.pdf"), []byte("%PDF-1.7 and no more"), 0o600))
}

// visit is one report in a browser of one width.
type visit struct {
	*chromium
	name, url string
	report    page.Report
}

func TestReportServesOrdinaryTasks(t *testing.T) {
	server, docs := neo4jtest.Shared(t), proposals{t, t.TempDir()}
	h := &host{t: t, server: server, dir: t.TempDir()}
	settings := fmt.Sprintf("collection: %s\nsources: [{name: eips, path: %q}]\nextract: {rules: {fields: {requires: {link: eip-$value.md}}}}\n", server.Collection(t), docs.dir)
	expect.NoError(t, os.WriteFile(filepath.Join(h.dir, "graph-sync.yaml"), []byte(settings), 0o600))
	night := func(name string, exit int, tasks ...func(visit)) {
		h.start("refresh").expect(exit)
		h.run("gc")
		h.run("report", "--output", name+".html")
		report := decodeJSON[page.Report](t, h.run("report", "--json"))
		for _, size := range [][2]int{{1280, 800}, {360, 640}} {
			t.Run(fmt.Sprint(name, "-", size[0]), func(t *testing.T) {
				v := visit{startChromium(t), fmt.Sprint(name, "-", size[0]), "file://" + filepath.Join(h.dir, name+".html"), report}
				v.call("Emulation.setDeviceMetricsOverride", devtoolsParams{"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": size[0] < 400})
				for _, task := range tasks {
					v.open("about:blank")
					v.open(v.url)
					if task(v); v.complaints != nil || v.holds(`document.documentElement.scrollWidth > %d`, size[0]) {
						t.Errorf("the page is too wide, or complains: %q", v.complaints)
					}
				}
			})
		}
	}
	docs.checkOut(false)
	night("first-load", exitDone, visit.seeOnlyNewEntities, visit.findDocument, visit.openPassages, visit.chooseEntity)
	docs.checkOut(true)
	night("edits", exitDone, visit.seeDroppedLinks, visit.findDocument, visit.openPassages, visit.readWordByWord, visit.chooseEntity)
	docs.breakDown()
	night("held", exitHeld, visit.seeTroubleFirst, visit.findDocument)
}

func (v visit) holds(format string, args ...any) bool {
	v.t.Helper()
	return evaluateIn[bool](v.chromium, fmt.Sprintf(format, args...))
}

func (v visit) text(selector string) string {
	v.t.Helper()
	return evaluateIn[string](v.chromium, fmt.Sprintf(`[...document.querySelectorAll(%q)].map((each) => each.innerText).join("\n")`, selector))
}

func (v visit) seeOnlyNewEntities() {
	v.screenshot(v.name + "-top")
	if drawn := len(v.report.Drawing.Entities); drawn < 10 || !v.holds(`document.querySelectorAll("a.entity.added").length === %d`, drawn) {
		v.t.Errorf("not all of the %d entities are drawn as added", drawn)
	}
}

func (v visit) seeDroppedLinks() {
	v.screenshot(v.name + "-top")
	dropped := 0
	for _, d := range v.report.Documents {
		for _, f := range d.Facts {
			if f.Change == sync.Withdrawn && f.Relationship == "LINKS_TO" {
				dropped++
			} else if f.Change == sync.Withdrawn && f.Entity.Type == "Page" && f.Relationship+f.Property == "" {
				v.t.Errorf("%s is said to withdraw %s, although no document went", d.ID, f.Entity)
			}
		}
	}
	if dropped == 0 {
		v.t.Error("no link was dropped")
	}
}

func (v visit) seeTroubleFirst() {
	v.screenshot(v.name + "-top")
	if headline := v.text("h1"); !strings.HasPrefix(headline, fmt.Sprint("Run ", v.report.Runs[1].ID, " ")) || !strings.Contains(headline, "held") {
		v.t.Errorf("the headline is %q", headline)
	}
	for _, want := range []string{"deletions", "no longer upstream", "eips/minutes.pdf", "graph-sync delete", "graph-sync refresh"} {
		if !strings.Contains(v.text("#attention"), want) {
			v.t.Errorf("%q lacks %q", v.text("#attention"), want)
		}
	}
	if !v.holds(`document.getElementById("attention").getBoundingClientRect().bottom <= innerHeight`) {
		v.t.Error("what wants attention does not fit the first screen")
	}
}

// findDocument looks for the last one, and for the one with the most changes.
func (v visit) findDocument() {
	documents := v.report.Documents
	if len(documents) != v.report.DocumentCount || len(documents) < 30 || slices.ContainsFunc(documents, func(d page.Document) bool { return d.More() > 0 }) {
		v.t.Fatalf("%d of %d documents are listed, or some of their changes are not", len(documents), v.report.DocumentCount)
	}
	size := func(d page.Document) int { return len(d.Facts) + len(d.Sentences) }
	for _, d := range []page.Document{documents[len(documents)-1], slices.MaxFunc(documents, func(a, b page.Document) int { return size(a) - size(b) })} {
		v.click("#filter")
		v.holds(`document.getElementById("filter").select(), true`)
		v.call("Input.insertText", devtoolsParams{"text": strings.ToUpper(d.ID)})
		if found := v.text(".document:not([hidden]) .name b"); found != d.ID || !v.holds(`document.querySelectorAll(".document[open]:not([hidden]) .changes details").length === %d`, size(d)) {
			v.t.Errorf("looking for %s with %d changes finds %q", d.ID, size(d), found)
		}
	}
	v.screenshot(v.name + "-found")
}

// openPassages opens some of the changes of every few documents.
func (v visit) openPassages() {
	opened := 0
	for i := 0; i < len(v.report.Documents); i += 1 + len(v.report.Documents)/12 {
		d := v.report.Documents[i]
		v.click(fmt.Sprintf("#document-%d > summary .tag", i))
		for n := 0; n < len(d.Facts)+len(d.Sentences); n += 1 + (len(d.Facts)+len(d.Sentences))/4 {
			v.holds(`document.querySelector(".tried")?.classList.remove("tried"), document.querySelectorAll("#document-%d .changes details")[%d].classList.add("tried"), true`, i, n)
			v.click(".tried .sign")
			v.await(`document.querySelector(".tried blockquote")`)
			unmarked := n < len(d.Facts) && (d.Facts[n].After != nil && d.Facts[n].After.PassageOnly || d.Facts[n].Before != nil && d.Facts[n].Before.PassageOnly)
			inView := v.holds(`[...document.querySelectorAll(".tried blockquote")].every((text) => {
				const mark = [...text.querySelectorAll("mark")].pop(), first = mark?.getClientRects()[0];
				return Boolean(mark) && document.elementFromPoint(first.x + first.width / 2, first.y + first.height / 2)?.closest("mark") === mark;
			})`)
			if opened++; !inView && !unmarked {
				v.t.Errorf("the words are not marked and in view: %s", v.text(".tried"))
			}
		}
	}
	if v.screenshot(v.name + "-passage"); opened < 20 {
		v.t.Errorf("only %d changes were opened", opened)
	}
}

func (v visit) readWordByWord() {
	i := slices.IndexFunc(v.report.Documents, func(d page.Document) bool {
		return slices.ContainsFunc(d.Sentences, func(s sync.SentenceChange) bool { return s.Action == sync.Changed && s.Before.Words == "status: Draft" })
	})
	v.click(fmt.Sprintf("#document-%d > summary .tag", i))
	v.holds(`[...document.querySelectorAll("#document-%d .changes details")].find((row) => row.textContent.includes("status: Draft")).classList.add("tried"), true`, i)
	v.click(".tried .sign")
	if v.await(`document.querySelector(".tried blockquote")`); v.text(".tried del") != "Draft" || strings.Contains(v.text(".tried ins"), "status") || v.text(".tried .before mark") != "status: Draft" {
		v.t.Errorf("the difference reads %q", v.text(".tried"))
	}
	v.screenshot(v.name + "-difference")
}

func (v visit) chooseEntity() {
	link := v.report.Drawing.Links[0]
	entity := func(i int) string { return fmt.Sprintf(`a.entity[href="#entity-%d"]`, i) }
	awaitChosen := func(i int) {
		v.t.Helper()
		v.await(fmt.Sprintf(`document.querySelector('%s[aria-current="true"]')`, entity(i)))
		if heading := v.text("#facts article:not([hidden]) h3"); !strings.HasSuffix(heading, v.report.Drawing.Entities[i].Name) {
			v.t.Errorf("entity %d is chosen, and the panel is about %q", i, heading)
		}
	}
	v.click(entity(link.From))
	awaitChosen(link.From)
	v.reload()
	awaitChosen(link.From)
	v.screenshot(v.name + "-entity")
	if !v.holds(`[...document.querySelectorAll("#facts a")].every((a) => document.querySelector(a.hash + ", a.entity[href='" + a.hash + "']"))`) {
		v.t.Error("a neighbour's link leads nowhere")
	}
	v.click(fmt.Sprintf(`#facts article:not([hidden]) a[href="#entity-%d"]`, link.To))
	awaitChosen(link.To)
	for _, way := range []string{entity(link.To), "#facts article:not([hidden]) .close"} {
		v.click(way)
		v.await(`!document.querySelector('[aria-current="true"].entity, .faint') && location.hash === ""`)
		v.click(entity(link.To))
		awaitChosen(link.To)
	}
}
