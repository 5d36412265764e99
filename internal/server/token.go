package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"graphsync/internal/page"
)

// signedInFor is how long a browser's cookie is good.
const signedInFor = 30 * 24 * time.Hour

// sign proves knowledge of the token, and does not reveal it.
func (s *server) sign(text string) string {
	mac := hmac.New(sha256.New, []byte(s.Token))
	mac.Write([]byte(text))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

// isToken takes the same time whatever part of a guess is right.
func (s *server) isToken(guess string) bool {
	return hmac.Equal([]byte(s.sign(strings.TrimSpace(guess))), []byte(s.sign(s.Token)))
}

// cookie holds its own end with a signature, so it outlasts a restart and ends with the token. Its name depends on
// the token, because a browser shares cookies between the ports of a host.
func (s *server) cookie(r *http.Request, until time.Time) *http.Cookie {
	end := strconv.FormatInt(until.Unix(), 10)
	return &http.Cookie{
		Name: "graph-sync-" + s.sign("name")[:8], Value: end + "." + s.sign("until "+end), Path: "/", Expires: until, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	}
}

func (s *server) hasToken(r *http.Request) bool {
	if scheme, guess, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return s.isToken(guess)
	}
	sent, err := r.Cookie(s.cookie(r, time.Time{}).Name)
	if err != nil {
		return false
	}
	end, _, _ := strings.Cut(sent.Value, ".")
	seconds, _ := strconv.ParseInt(end, 10, 64) // anything else has no right signature
	until := time.Unix(seconds, 0)
	return hmac.Equal([]byte(sent.Value), []byte(s.cookie(r, until).Value)) && time.Now().Before(until)
}

func (s *server) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.hasToken(r) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer realm="graph-sync"`)
		if isPage(r.URL.Path) {
			s.render(w, http.StatusUnauthorized, page.SignIn(false))
			return
		}
		refuse(w, http.StatusUnauthorized, "send the header Authorization: Bearer TOKEN; the token is the server's GRAPH_SYNC_TOKEN, or else is in the file token in its state folder")
	})
}

// signIn leads back to the address that the form was shown at, which can only be one of the pages.
func (s *server) signIn(w http.ResponseWriter, r *http.Request) {
	if !s.isToken(r.PostFormValue("token")) {
		s.render(w, http.StatusUnauthorized, page.SignIn(true))
		return
	}
	http.SetCookie(w, s.cookie(r, time.Now().Add(signedInFor)))
	back := r.URL.RequestURI()
	if !isPage(r.URL.Path) {
		back = "/"
	}
	http.Redirect(w, r, back, http.StatusSeeOther)
}

func (s *server) signOut(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, s.cookie(r, time.Unix(1, 0)))
	http.Redirect(w, r, "/signin", http.StatusSeeOther)
}
