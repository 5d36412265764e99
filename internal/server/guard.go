package server

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"graphsync/internal/result"
)

// ParsePublicURL checks the value of --public-url.
func ParsePublicURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.ToLower(strings.TrimSuffix(text, "/")))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		return nil, result.Usagef("--public-url: give a scheme and a host with no path, such as https://graph.example.org")
	}
	// A browser leaves the usual port out of an origin.
	u.Host = strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u, nil
}

// guard refuses the requests that another site can make a browser send: under that site's own name, or from its pages.
func (s *server) guard(next http.Handler) http.Handler {
	policy := s.site.Policy()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		// A purged document must not stay in a cache.
		header.Set("Cache-Control", "no-store")
		switch origin := r.Header.Get("Origin"); {
		case !s.isOwnHost(r):
			refuse(w, http.StatusForbidden, fmt.Sprintf("the host %q is not this server's: use its own address, or give serve that one as --public-url", r.Host))
		case origin != "" && !s.isOwnOrigin(origin, r):
			refuse(w, http.StatusForbidden, fmt.Sprintf("a page from %q may not use this server: if that is the server's own address, give it to serve as --public-url", origin))
		default:
			r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost ignores the port, which a tunnel or a container may change.
func (s *server) isOwnHost(r *http.Request) bool {
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if host == "localhost" || s.PublicURL != nil && host == s.PublicURL.Hostname() {
		return true
	}
	ip, err := netip.ParseAddr(host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return err == nil && (ip.IsLoopback() || r.URL.Path == "/healthz" || local != nil && ip == local.AddrPort().Addr().Unmap())
}

func (s *server) isOwnOrigin(origin string, r *http.Request) bool {
	return strings.EqualFold(origin, "http://"+r.Host) && (s.PublicURL == nil || r.Host != s.PublicURL.Host) || s.PublicURL != nil && origin == s.PublicURL.String()
}
