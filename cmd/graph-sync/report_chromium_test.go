//go:build browser

package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"graphsync/internal/expect"
)

// chromium drives one tab through the DevTools protocol, over a pipe.
type chromium struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	// requests are the URLs that the tab asked for, and complaints what it logged or threw.
	requests, complaints []string
	loads                int
}

type devtoolsParams = map[string]any

func startChromium(t *testing.T) *chromium {
	theirIn, commands, err1 := os.Pipe()
	replies, theirOut, err2 := os.Pipe()
	// Not t.TempDir: Chromium's children may still write there as it is removed.
	profile, err3 := os.MkdirTemp("", "chromium") //nolint:usetesting // see above
	if err := cmp.Or(err1, err2, err3); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // as root it starts in no other way
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	process := exec.CommandContext(ctx, cmp.Or(os.Getenv("CHROMIUM"), "chromium"), args...)
	process.ExtraFiles = []*os.File{theirIn, theirOut}
	if err := process.Start(); err != nil {
		t.Fatalf("%v: run scripts/test-page.sh, or name the browser in CHROMIUM", err)
	}
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		commands.Close() // which ends it
		_ = process.Wait()
		cancel()
		replies.Close()
		os.RemoveAll(profile)
	})
	c := &chromium{t: t, commands: commands, replies: bufio.NewReader(replies)}
	target := c.call("Target.createTarget", devtoolsParams{"url": "about:blank"}).TargetID
	c.session = c.call("Target.attachToTarget", devtoolsParams{"targetId": target, "flatten": true}).SessionID
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		c.call(domain+".enable", nil)
	}
	return c
}

type devtoolsResult struct {
	TargetID, SessionID string
	// Data is a screenshot.
	Data             []byte
	Result           struct{ Value json.RawMessage }
	ExceptionDetails json.RawMessage
}

func (c *chromium) call(method string, params devtoolsParams) devtoolsResult {
	c.t.Helper()
	c.lastID++
	command, _ := json.Marshal(struct {
		ID      int            `json:"id"`
		Session string         `json:"sessionId,omitempty"`
		Method  string         `json:"method"`
		Params  devtoolsParams `json:"params,omitempty"`
	}{c.lastID, c.session, method, params})
	if _, err := c.commands.Write(append(command, 0)); err != nil {
		c.t.Fatal(err)
	}
	for {
		if id, result := c.receive(); id == c.lastID {
			return result
		}
	}
}

func (c *chromium) receive() (int, devtoolsResult) {
	c.t.Helper()
	raw, err := c.replies.ReadBytes(0)
	if err != nil {
		c.t.Fatalf("Chromium ended: %v", err)
	}
	var message struct {
		ID     int
		Method string
		Error  json.RawMessage
		Result devtoolsResult
		Params struct{ Request struct{ URL string } }
	}
	if err := json.Unmarshal(raw[:len(raw)-1], &message); err != nil || message.Error != nil || message.Result.ExceptionDetails != nil {
		c.t.Fatalf("%s: %v", raw, err)
	}
	switch message.Method {
	case "Network.requestWillBeSent":
		c.requests = append(c.requests, message.Params.Request.URL)
	case "Log.entryAdded", "Runtime.exceptionThrown":
		c.complaints = append(c.complaints, string(raw))
	case "Page.loadEventFired":
		c.loads++
	}
	return message.ID, message.Result
}

func (c *chromium) open(url string) { c.load("Page.navigate", devtoolsParams{"url": url}) }

func (c *chromium) reload() { c.load("Page.reload", nil) }

func (c *chromium) load(method string, params devtoolsParams) {
	c.requests, c.complaints, c.loads = nil, nil, 0
	for c.call(method, params); c.loads == 0; {
		c.receive()
	}
}

// await is for what a page does after an event that comes later than the click, such as toggle.
func (c *chromium) await(condition string) {
	c.t.Helper()
	met := evaluateIn[bool](c, `new Promise((done) => {
		const start = Date.now(), look = () => (`+condition+`) ? done(true) : Date.now() - start > 20000 ? done(false) : setTimeout(look, 10);
		look();
	})`)
	if !met {
		c.t.Fatalf("never true: %s", condition)
	}
}

// screenshot saves what is in view in the folder that SCREENSHOTS names, if it names one.
func (c *chromium) screenshot(name string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		expect.NoError(c.t, os.WriteFile(filepath.Join(folder, name+".png"), c.call("Page.captureScreenshot", nil).Data, 0o600))
	}
}

func evaluateIn[T any](c *chromium, expression string) (value T) {
	c.t.Helper()
	reply := c.call("Runtime.evaluate", devtoolsParams{"expression": expression, "returnByValue": true, "awaitPromise": true})
	if err := json.Unmarshal(reply.Result.Value, &value); err != nil {
		c.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// click uses the mouse, so it fails where something else covers the element.
func (c *chromium) click(selector string) {
	quoted, _ := json.Marshal(selector)
	at := evaluateIn[[2]float64](c, `{
		const element = document.querySelector(`+string(quoted)+`);
		element.scrollIntoView({block: "center", inline: "center"});
		const box = element.getClientRects()[0];
		[box.x + box.width / 2, box.y + box.height / 2]
	}`)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		c.call("Input.dispatchMouseEvent", devtoolsParams{"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1})
	}
}

func (c *chromium) press(key string) {
	code := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key]
	for _, kind := range []string{"keyDown", "keyUp"} {
		c.call("Input.dispatchKeyEvent", devtoolsParams{"type": kind, "key": key, "code": key, "windowsVirtualKeyCode": code})
	}
}
