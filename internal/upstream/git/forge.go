package git

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"graphsync/fact"
)

// What each forge's addresses have between a repository and a commit.
const (
	githubRoute = "/blob/"
	gitlabRoute = "/-/blob/"
	giteaRoute  = "/src/commit/"
)

// permalink is empty if it is not known where the listed commit is shown.
func (r *Repository) permalink() fact.Permalink {
	template := r.CommitURL
	switch {
	case template == "" && r.listed.Route == "":
		return ""
	case template == "":
		template = r.Address.homePage() + r.listed.Route + "{commit}/{path}"
	case !strings.Contains(template, "{path}"):
		template = strings.TrimSuffix(template, "/") + "/{path}"
	}
	return fact.Permalink(strings.ReplaceAll(template, "{commit}", r.listed.Commit))
}

// homePage is where a forge would show the repository.
func (a Address) homePage() string {
	page := url.URL{Scheme: a.location.Scheme, Host: a.location.Host, Path: a.repositoryPath()}
	if !a.isWeb() {
		// GitHub and GitLab offer ssh on port 443 under those names.
		page.Scheme, page.Host = "https", strings.TrimPrefix(strings.TrimPrefix(a.location.Hostname(), "ssh."), "altssh.")
	}
	return page.String()
}

// findRoute tells the forge by its host's name, or else by asking. The route is empty for any other server.
func (a Address) findRoute(ctx context.Context) (route string, answered bool) {
	// The last label is all letters, which rules out an alias of ssh such as github.com-work.
	named := regexp.MustCompile(`(?:^|\.)(github|gitlab|gitea|forgejo|codeberg)\.(?:.*\.)?[a-z]+$`).FindStringSubmatch(strings.ToLower(a.location.Hostname()))
	switch {
	case named == nil && a.isWeb():
		return a.askRoute(ctx)
	case named == nil:
		return "", true
	case named[1] == "github":
		return githubRoute, true
	case named[1] == "gitlab":
		return gitlabRoute, true
	}
	return giteaRoute, true
}

// askRoute asks for the page that tells Go's tools where a repository's files are shown. Gitea serves it with no sign-in, also for a private repository.
func (a Address) askRoute(ctx context.Context) (route string, answered bool) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.homePage()+"?go-get=1", nil)
	if err != nil {
		return "", true
	}
	request.Close = true
	client := http.Client{Timeout: 5 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil { // only git may have the proxy or the certificate that this server needs, so that is not tried on every run
		return "", ctx.Err() == nil
	}
	defer response.Body.Close()
	page, err := io.ReadAll(io.LimitReader(response.Body, 8<<10))
	if bytes.Contains(page, []byte(`name="go-source"`)) && bytes.Contains(page, []byte("/src/branch/")) {
		return giteaRoute, true
	}
	return "", err == nil && response.StatusCode < http.StatusInternalServerError
}
