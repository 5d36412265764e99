//go:build gitea

package sync

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/upstream/git/gittest"
)

func TestAPrivateRepositoryOnGiteaIsReadAndCited(t *testing.T) {
	address, err := url.Parse(os.Getenv("GITEA_TEST_URL") + "/docs.git")
	if err != nil || address.User == nil {
		t.Fatal("run scripts/test-gitea.sh")
	}
	w, repo, files := newWorld(t), gittest.New(t), items(2)
	files["d/a plan #1.md"] = paragraph("First.") + "\n\n" + paragraph("Second\nline.") + "\n"
	files["large.md"] = gittest.Run(t, repo.Dir, `Item "stored" IN Folder "lfs".`, "lfs", "clean") + "\n"
	commit := repo.Commit(files)
	repo.Git("-c", "core.hooksPath="+os.DevNull, "push", "--quiet", address.String(), "main")
	repo.Git("lfs", "push", "--all", address.String(), "main")

	w.useRepository(address.String())
	w.expect(Counts{Added: 4})
	expect.Same(t, "the documents with the text from LFS", w.cited("stored"), []string{"docs/large.md 0"})
	password, _ := address.User.Password()
	w.requireNoTrace(password)

	link := w.find(Keyword, "second")[0].URI
	expect.Same(t, "the link", link, "http://"+address.Host+"/tester/docs/src/commit/"+commit+"/d/a%20plan%20%231.md?display=source#L3-L4")

	page, err := signIn(w, address).Get(link)
	w.must(err)
	defer page.Body.Close()
	text, err := io.ReadAll(page.Body)
	w.must(err)
	contains(t, "the page", string(text), `id="L3"`, `id="L4"`, "Second")

	address.User = nil
	w.useRepository(address.String())
	w.requireUnchanged("credential helper")
}

func signIn(w *world, address *url.URL) *http.Client {
	jar, err := cookiejar.New(nil)
	w.must(err)
	client := &http.Client{Jar: jar}
	password, _ := address.User.Password()
	answer, err := client.PostForm("http://"+address.Host+"/user/login", url.Values{"user_name": {address.User.Username()}, "password": {password}})
	w.must(err)
	w.must(answer.Body.Close())
	return client
}
