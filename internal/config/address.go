package config

import (
	"net/url"
	"slices"
	"strings"
)

// parseURL drops the error, which would repeat the address and its password.
func parseURL(raw string) *url.URL {
	if u, err := url.Parse(raw); err == nil && u.Hostname() != "" {
		return u
	}
	return nil
}

// address checks a URL that may be empty, and returns it if it is sound.
func (r *reader) address(key, raw, example string, schemes ...string) *url.URL {
	if raw == "" {
		return nil
	}
	u := parseURL(raw)
	switch {
	case u == nil && strings.Contains(raw, "@") || u != nil && hasSecret(u):
		r.fault(key, "the address holds credentials: take them out and %s", secretRemedy(key))
	case u == nil || !slices.Contains(schemes, u.Scheme):
		r.fault(key, "write an address such as %s, with the scheme %s", example, strings.Join(schemes, " or "))
	default:
		return u
	}
	return nil
}

func hasSecret(u *url.URL) bool {
	for name := range u.Query() {
		if isSecretName(name) {
			return true
		}
	}
	return u.User != nil
}

func (r *reader) endpoint(key, raw string) {
	r.address(key, raw, "https://example.org/path", "http", "https")
}

func (r *reader) bucket(key, raw string) {
	r.address(key, withoutPrefix(raw), "s3://bucket/prefix", "s3")
}

// withoutPrefix leaves the bucket, since a prefix is not percent-encoded.
func withoutPrefix(s3 string) string {
	parts := strings.SplitN(s3, "/", 4)
	return strings.Join(parts[:min(3, len(parts))], "/")
}

func (r *reader) neo4jURI(key, raw string) {
	u := r.address(key, raw, "bolt://127.0.0.1:7687", "bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")
	if u != nil && (strings.Trim(u.Path, "/") != "" || u.Fragment != "" || strings.Contains(raw, "@")) {
		r.fault(key, "the address must end after the port: name the database in neo4j.database, and %s", secretRemedy(key))
	}
}
