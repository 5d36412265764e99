package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
)

// serving is graph-sync serve, with its output in files.
type serving struct {
	*exec.Cmd
	t              *testing.T
	address, token string
}

func (h *host) serve(args ...string) serving {
	s := serving{t: h.t, Cmd: exec.CommandContext(h.t.Context(), "graph-sync", append([]string{"serve", "--listen", "127.0.0.1:0", "--log-format", "json"}, args...)...)}
	output, err := os.Create(filepath.Join(h.dir, "serve.log"))
	expect.NoError(h.t, err)
	defer output.Close()
	s.Dir, s.Env, s.Stdout, s.Stderr = h.dir, append(serverEnv(h.server), localServerEnv()...), output, output
	expect.NoError(h.t, s.Start())
	h.t.Cleanup(func() { _ = s.Wait() }) // the test's context has killed it
	var announced struct{ Listening string }
	if !eventually(func() bool { return json.NewDecoder(strings.NewReader(s.output())).Decode(&announced) == nil }) || announced.Listening == "" {
		h.t.Fatalf("serve says %s", s.output())
	}
	token, err := os.ReadFile(filepath.Join(h.dir, ".graph-sync", "token"))
	expect.NoError(h.t, err)
	s.address, s.token = "http://"+announced.Listening, strings.TrimSpace(string(token))
	return s
}

func (s serving) output() string {
	text, err := os.ReadFile(filepath.Join(s.Dir, "serve.log"))
	expect.NoError(s.t, err)
	return string(text)
}

// get returns the status, a space and the body.
func (s serving) get(path string) string {
	request, err := http.NewRequest(http.MethodGet, s.address+path, nil)
	expect.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	expect.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	expect.NoError(s.t, err)
	return fmt.Sprint(response.StatusCode, " ", string(body))
}

func (s serving) await(path, part string) {
	s.t.Helper()
	if !eventually(func() bool { return strings.Contains(s.get(path), part) }) {
		s.t.Fatalf("%s never has %q: %s\n%s", path, part, s.get(path), s.output())
	}
}

func TestServeOutlastsAnOutageAndEndsOnSIGTERM(t *testing.T) {
	t.Parallel()
	proxy, server := behindProxy(t)
	h := newHost(t, server, 2)
	h.configure("watch: {settle: 100ms}\nneo4j: {timeout: 10s}") // which shortens a pass's wait for the server
	save := func(word string) {
		expect.NoError(t, os.WriteFile(filepath.Join(h.docs.dir, "new.md"), []byte(word), 0o600))
	}
	s := h.serve("--watch")
	save("aardvark")
	s.await("/api/v1/search?q=aardvark", "docs/new.md")
	if printed := h.run("search", "aardvark", "--json"); s.get("/api/v1/search?q=aardvark") != "200 "+printed {
		t.Errorf("the API's answer is not the command's, which is %s", printed)
	}
	requireText(t, h.run("status"), fmt.Sprint("watched by process ", s.Process.Pid))

	proxy.down.Store(true)
	save("bison")
	requireText(t, s.get("/api/v1/search?q=aardvark"), "503 ")
	s.await("/healthz", "503 ")
	requireText(t, s.get("/metrics"), "200 ", "graph_sync_up{collection=\""+h.collection+"\"} 0")
	s.await("/api/v1/status", `"outcome":"failed"`)
	proxy.down.Store(false)
	s.await("/api/v1/search?q=bison", "docs/new.md")
	s.await("/healthz", "200 ")

	expect.NoError(t, s.Process.Signal(syscall.SIGTERM))
	if expect.NoError(t, s.Wait()); strings.Contains(s.output(), s.token) {
		t.Errorf("the token is in the log:\n%s", s.output())
	}
}

// converse starts a command as a desktop client does, shakes hands, and returns what calls a tool.
func converse(t *testing.T, environment []string, command string, args ...string) (call func(tool, arguments string) string) {
	process := exec.Command(command, append(args, "--log-level", "debug")...)
	process.Dir, process.Env = t.TempDir(), append([]string{}, environment...)
	stdin, err := process.StdinPipe()
	expect.NoError(t, err)
	stdout, err := process.StdoutPipe()
	expect.NoError(t, err)
	expect.NoError(t, process.Start())
	lines := bufio.NewReader(stdout)
	t.Cleanup(func() {
		expect.NoError(t, stdin.Close())
		rest, err := io.ReadAll(lines)
		expect.NoError(t, err)
		made, _ := os.ReadDir(process.Dir)
		if err := process.Wait(); err != nil || len(rest)+len(made) > 0 {
			t.Errorf("after the end of its input: %v; it printed %q, and made %v", err, rest, made)
		}
	})
	send := func(method, params string) string {
		fmt.Fprintf(stdin, `{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`+"\n", method, params)
		line, err := lines.ReadString('\n')
		if expect.NoError(t, err); !json.Valid([]byte(line)) {
			t.Fatalf("this is no message: %q", line)
		}
		return line
	}
	requireText(t, send("initialize", `{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}`), `"graph-sync"`)
	fmt.Fprintln(stdin, `{"jsonrpc": "2.0", "method": "notifications/initialized"}`)
	requireText(t, send("tools/list", "{}"), `"name":"search"`)
	return func(tool, arguments string) string {
		return send("tools/call", fmt.Sprintf(`{"name": %q, "arguments": {%s}}`, tool, arguments))
	}
}

func TestMCPInTheWrongFolderSaysSo(t *testing.T) {
	call := converse(t, nil, "graph-sync", "mcp")
	for tool, arguments := range map[string]string{"search": `"query": "a"`, "fetch": `"id": "a"`, "show": `"name": "a"`, "why": `"name": "a"`, "schema": "", "changes": ""} {
		requireText(t, call(tool, arguments), `"isError":true`, "there is no state folder at /", "--config")
	}
}

func TestMCPStartsFromItsPrintedConfigWithNeo4jAway(t *testing.T) {
	t.Parallel()
	proxy, server := behindProxy(t)
	h := newHost(t, server, 2)
	h.run("refresh")
	printed := h.run("mcp", "--print-config")
	entry := decodeJSON[map[string]map[string]clientEntry](t, printed)["mcpServers"]["graph-sync"]
	if _, asked := entry.Env["NEO4J_PASSWORD"]; !asked || strings.Contains(printed, server.Password) || !filepath.IsAbs(entry.Command) {
		t.Fatalf("the settings for a client are %s", printed)
	}
	entry.Env["NEO4J_PASSWORD"] = server.Password
	var environment []string
	for name, value := range entry.Env {
		environment = append(environment, name+"="+value)
	}
	proxy.down.Store(true)
	call := converse(t, environment, entry.Command, entry.Args...)
	requireText(t, call("schema", ""), `"isError":true`, "check that the server is running")
	proxy.down.Store(false)
	requireText(t, call("schema", ""), "2 documents with")
}

func TestAWatchsMetricsStandForEverythingAndStartNoPass(t *testing.T) {
	t.Parallel()
	h := newHost(t, neo4jtest.Shared(t), 2)
	h.configure("watch: {settle: 100ms}")
	file := filepath.Join(h.docs.dir, "metrics.txt")
	save := func(name, text, metric string) {
		expect.NoError(t, os.WriteFile(filepath.Join(h.docs.dir, name), []byte(text), 0o600))
		if !eventually(func() bool { written, _ := os.ReadFile(file); return regexp.MustCompile(metric).Match(written) }) {
			t.Fatalf("the metrics never match %s", metric)
		}
	}
	h.run("refresh")
	p := h.start("refresh", "--watch", "--metrics-file", file)
	save("fails.md", "POISON", `exit_code.*\} 3`)
	save("new.md", "Pumps.", `(?s)state="processed"\} 3.*exit_code[^\n]*\} 3`)
	expect.NoError(t, p.Process.Signal(syscall.SIGTERM))
	if printed := p.expect(exitDone); strings.Contains(printed, "changed,") || strings.Contains(h.run("export"), "metrics.txt") {
		t.Errorf("the metrics were taken for a document:\n%s", printed)
	}
}
