package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/decode"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/git"
	"graphsync/internal/upstream/rclone"
)

// EncodingOf returns the encoding of the file at a path within the source. It is empty for UTF-8.
func (s Source) EncodingOf(path string) string {
	return cmp.Or(upstream.Formats(s.Formats).EncodingOf(path), s.Encoding)
}

// WithoutSecrets returns the source with no credentials in its address.
func (s Source) WithoutSecrets() Source {
	if address, err := git.ParseAddress(s.Git); err == nil {
		s.Git = address.String()
	}
	if address, err := rclone.ParseAddress(s.Rclone); err == nil {
		s.Rclone = address.String()
	}
	return s
}

func (r *reader) sources(sources []Source) {
	named := map[string]bool{}
	for i, s := range sources {
		key := item("sources", i)
		kinds := slices.DeleteFunc([]string{s.Path, s.URL, s.S3, s.Git, s.Rclone}, func(v string) bool { return v == "" })
		if len(kinds) != 1 {
			r.fault(key, "give exactly one of path, url, s3, git and rclone")
			continue
		}
		before := len(r.problems)
		r.source(key, s)
		switch {
		case len(r.problems) > before: // a name taken from a bad address is not to be shown
		case strings.Contains(s.Name, "/") || s.Name == "." || s.Name == ".." || strings.TrimSpace(s.Name) == "":
			r.fault(key+".name", "it begins each document's id: write a plain name with no slash")
		case s.Name == fact.CorrectionsSource:
			r.fault(key+".name", "that name is kept for corrections: choose another")
		case named[s.Name]:
			r.fault(key+".name", "another source is named %q: give each a name of its own", s.Name)
		}
		named[s.Name] = true
	}
}

func (r *reader) source(key string, s Source) {
	only := func(kind, value string, settings ...string) {
		for _, setting := range settings {
			if value == "" && r.given(key+"."+setting) {
				r.fault(key+"."+setting, "only a source with %s takes it: remove it", kind)
			}
		}
	}
	only("url", s.URL, "depth", "delay", "max_pages", "max_bytes", "headers")
	only("url, git or rclone", s.URL+s.Git+s.Rclone, "max_time")
	only("git", s.Git, "ref")
	only("path", s.Path, "follow_links")
	only("s3", s.S3, "endpoint", "region")
	r.endpoint(key+".url", s.URL)
	r.endpoint(key+".endpoint", s.Endpoint)
	r.bucket(key+".s3", s.S3)
	r.publicURL(key+".public_url", cmp.Or(s.PublicURL, s.CommitURL))
	if s.CommitURL != "" && s.Git == "" {
		r.fault(key+".public_url", "only a source with git has a {commit}: take it out")
	}
	if strings.Contains(s.PublicURL, "{path}") {
		r.fault(key+".public_url", "{path} goes only with {commit}: take it out, and the path is put at the end")
	}
	if _, err := git.ParseAddress(s.Git); s.Git != "" && err != nil {
		r.fault(key+".git", "%v", err)
	}
	if err := git.CheckRef(s.Ref); err != nil {
		r.fault(key+".ref", "%v", err)
	}
	if _, err := rclone.ParseAddress(s.Rclone); s.Rclone != "" && err != nil {
		r.fault(key+".rclone", "%v", err)
	}
	for i, rule := range s.Formats {
		r.formatRule(item(key+".formats", i), rule, s.URL != "")
	}
	if looksLikeURL(s.Path) {
		r.fault(key+".path", "this is an address: use url for a site, git for a repository, or s3 for a bucket")
	}
	if _, err := decode.Name(s.Encoding); err != nil {
		r.fault(key+".encoding", "%v", err)
	}
	if _, err := upstream.NewFilter(s.Include, nil); err != nil {
		r.fault(key+".include", "%v", err)
	}
	if _, err := upstream.NewFilter(nil, s.Exclude); err != nil {
		r.fault(key+".exclude", "%v", err)
	}
	for _, limit := range []struct {
		key  string
		zero bool
	}{{".max_pages", s.MaxPages == 0}, {".max_bytes", s.MaxBytes == 0}, {".max_time", s.MaxTime == 0}} {
		if limit.zero && r.given(key+limit.key) {
			r.fault(key+limit.key, "every listing has a limit: give one above 0")
		}
	}
	for _, header := range slices.Sorted(maps.Keys(s.Headers)) {
		if !r.given(key + ".headers." + header) {
			r.fault(key+".headers", "a header has no value: name the environment variable that holds it")
		}
		r.variable(key+".headers."+header, s.Headers[header])
	}
}

func (r *reader) publicURL(key, raw string) {
	switch u := parseURL(raw); {
	case raw == "":
	case u == nil || u.Scheme != "http" && u.Scheme != "https":
		r.fault(key, "write an address such as https://example.org/docs/, with the scheme http or https")
	case hasSecret(u):
		r.fault(key, "the address holds credentials, and every citation would show them: take them out")
	}
}

func (r *reader) formatRule(key string, rule upstream.FormatRule, site bool) {
	if rule.Match == "" {
		r.fault(key, `give match, a glob such as "**/*.eml"`)
	} else if err := upstream.CheckGlob(rule.Match); err != nil {
		r.fault(key+".match", "%v", err)
	}
	if _, err := decode.Name(rule.Encoding); err != nil {
		r.fault(key+".encoding", "%v", err)
	}
	switch {
	case rule.As == "" && rule.Encoding == "":
		r.fault(key, "the rule changes nothing: give as, encoding or both")
	case rule.As != "" && site:
		r.fault(key+".as", "a site's server says what format each address has: remove it")
	case rule.As != "":
		var names []string
		for _, format := range fact.Formats() {
			names = append(names, string(format))
		}
		r.oneOf(key+".as", string(rule.As), names...)
	}
}

// looksLikeURL takes a path that has been cleaned and made absolute.
func looksLikeURL(path string) bool {
	return strings.Contains(path, "/http:/") || strings.Contains(path, "/https:/") || strings.Contains(path, "/s3:/")
}

func isHeaderName(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}
