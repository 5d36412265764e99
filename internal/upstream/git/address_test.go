package git

import (
	"strings"
	"testing"

	"graphsync/internal/expect"
)

func TestAddresses(t *testing.T) {
	for _, c := range []struct {
		raw, remote, uri string
		plainly          bool
	}{
		{"https://ada:s%2Fcret@Example.org:8443/team/docs.git", "https://Example.org:8443/team/docs.git", "git://example.org/team/docs/a%20b.md", true},
		{"https://token@github.com/team/docs", "https://github.com/team/docs", "git://github.com/team/docs/a%20b.md", true},
		{"https://github.com/team/docs/wiki", "", "git://github.com/team/docs/wiki/a%20b.md", false},
		{"https://example.org/docs/", "", "git://example.org/docs/a%20b.md", false},
		{"git@example.org:team/docs.git", "", "git://example.org/team/docs/a%20b.md", true},
		{"ssh://git@example.org:2222/team/docs", "", "git://example.org/team/docs/a%20b.md", true},
		{"notes:docs", "", "git://notes/docs/a%20b.md", false},
		{"file:///srv/docs.git", "", "file:///srv/docs.git/a%20b.md", true},
		{"/srv/my #1/docs/.git", "file:///srv/my%20%231/docs/.git", "file:///srv/my%20%231/docs/.git/a%20b.md", false},
	} {
		a, err := ParseAddress(c.raw)
		if c.remote == "" {
			c.remote = c.raw
		}
		if err != nil || a.String() != c.remote || a.uri("a b.md") != c.uri || IsPlainly(c.raw) != c.plainly || a.Name() != "docs" && a.Name() != "wiki" {
			t.Errorf("%s gives %s, %s, the name %s, plainly %t and %v", c.raw, a, a.uri("a b.md"), a.Name(), IsPlainly(c.raw), err)
		}
	}
}

func TestAddressesThatCouldRunSomethingOrLeakAreRefused(t *testing.T) {
	for _, raw := range []string{
		"", "ext::sh -c touch% secret", "--upload-pack=secret", "-oProxyCommand=secret:x", "ssh://-oProxyCommand=secret/x", "ssh://-secret@host/x", "ftp://host/secret.git",
		"ssh://ada:secret@host/x.git", "ada:secret@host:x.git", "https://ada:12/secret@host/x.git", "https://ada:se/secret@host/x.git", "https://host/x.git?token=secret",
		"https://ada:secret%0Ahost=other@host/x.git", "https://host/x\nsecret.git",
	} {
		if a, err := ParseAddress(raw); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %s and %v", raw, a, err)
		}
	}
	for _, ref := range []string{"--upload-pack=x", "a:b", "main~1", "a b", "v*"} {
		if CheckRef(ref) == nil {
			t.Errorf("the ref %q is accepted", ref)
		}
	}
}

func TestPermalinks(t *testing.T) {
	for _, c := range []struct{ address, commitURL, want string }{
		{"git@github.com:team/docs.git", "", "https://github.com/team/docs/blob/c0ffee/{path}"},
		{"ssh://git@ssh.github.com:443/team/docs.git", "", "https://github.com/team/docs/blob/c0ffee/{path}"},
		{"https://ada:secret@gitlab.example.org/a/b/docs.git", "", "https://gitlab.example.org/a/b/docs/-/blob/c0ffee/{path}"},
		{"git@codeberg.org:team/docs.git", "", "https://codeberg.org/team/docs/src/commit/c0ffee/{path}"},
		{"git@github.com-work:team/docs.git", "", ""},
		{"git@example.org:docs.git", "", ""},
		{"git@example.org:docs.git", "https://example.org/docs/blob/{commit}/", "https://example.org/docs/blob/c0ffee/{path}"},
		{"git@example.org:docs.git", "https://example.org/docs/tree/{path}?id={commit}", "https://example.org/docs/tree/{path}?id=c0ffee"},
	} {
		address, err := ParseAddress(c.address)
		expect.NoError(t, err)
		route, _ := address.findRoute(t.Context())
		r := Repository{Settings: Settings{Address: address, CommitURL: c.commitURL}, listed: &tree{Commit: "c0ffee", Route: route}}
		if got := string(r.permalink()); got != c.want {
			t.Errorf("%s gives %q, want %q", c.address, got, c.want)
		}
	}
}
