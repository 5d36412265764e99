//go:build browser

package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestReportInABrowser(t *testing.T) {
	var trapped atomic.Int32
	trap := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { trapped.Add(1) }))
	defer trap.Close()
	p, markup := hostileRun(t, trap.URL)
	file := filepath.Join(t.TempDir(), "run.html")
	p.report(exitDone, "--output", file)
	c, url := startChromium(t), "file://"+file

	const grace = `a.entity[aria-label^="Person Grace"]`
	// passages opens every change of the chosen entity, and returns the panel's text.
	passages := func(entity string) string {
		const rows = `[...document.querySelectorAll("#facts article:not([hidden]) details")]`
		c.await("document.querySelector(`" + entity + `[aria-current="true"]` + "`)")
		c.await(rows + `.every((row) => (row.open = true) && row.querySelector("blockquote"))`)
		return evaluateIn[string](c, `document.getElementById("facts").innerText`)
	}
	breached := func() bool { return evaluateIn[bool](c, `"breached" in window`) }
	// inject adds the markup as a fault in the escaping would.
	inject := func() {
		evaluateIn[bool](c, "new Promise((done) => { document.body.insertAdjacentHTML('beforeend', `"+markup+"`);"+
			`document.querySelector("img").addEventListener("error", () => done(true)) })`)
	}

	for _, bypassPolicy := range []bool{false, true} { // the escaping must hold by itself
		c.call("Page.setBypassCSP", devtoolsParams{"enabled": bypassPolicy})
		for _, width := range []int{1280, 360} {
			c.call("Emulation.setDeviceMetricsOverride", devtoolsParams{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
			c.open(url)
			c.click(grace)
			if got := passages(grace); !strings.Contains(got, "Grace joined Tellick.") || strings.Contains(got, markup) {
				t.Errorf("after a click on Grace: %q", got)
			}
			c.click("a.entity.changed")
			if got := passages("a.entity.changed"); !strings.Contains(got, "Old "+markup) || strings.Contains(got, "Grace") {
				t.Errorf("after a click on the hostile name: %q", got)
			}
			if evaluateIn[bool](c, `document.documentElement.scrollWidth > innerWidth`) {
				t.Errorf("the page is wider than %d pixels", width)
			}
			if breached() || trapped.Load() != 0 || !slices.Equal(c.requests, []string{url}) || c.complaints != nil {
				t.Errorf("breached: %t; requests: %q; complaints: %q", breached(), c.requests, c.complaints)
			}
		}
		// The policy must hold by itself too; and without either, this test must see the breach.
		if inject(); breached() != bypassPolicy || (trapped.Load() > 0) != bypassPolicy {
			t.Errorf("injected with the policy bypassed=%t: breached %t, %d requests", bypassPolicy, breached(), trapped.Load())
		}
	}

	c.call("Page.setBypassCSP", devtoolsParams{"enabled": false})
	c.open(url)
	onGrace := func() bool { return evaluateIn[bool](c, "document.activeElement.matches(`"+grace+"`)") }
	for tabs := 0; tabs < 20 && !onGrace(); tabs++ {
		c.press("Tab")
	}
	if c.press("Enter"); !strings.Contains(passages(grace), "Grace joined Tellick.") || onGrace() {
		t.Errorf("Enter did not lead to Grace's changes: %q", passages(grace))
	}
	if c.press("Escape"); !onGrace() {
		t.Error("Escape did not lead back to the drawing")
	}

	for scheme, want := range map[string]string{"light": "rgb(246, 247, 249)", "dark": "rgb(18, 21, 26)"} {
		c.call("Emulation.setEmulatedMedia", devtoolsParams{"features": []devtoolsParams{{"name": "prefers-color-scheme", "value": scheme}}})
		if got := evaluateIn[string](c, `getComputedStyle(document.body).backgroundColor`); got != want {
			t.Errorf("the %s background is %s, want %s", scheme, got, want)
		}
	}
}
