package git

import (
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Address is where a repository is.
type Address struct {
	// remote is what git is given. It has no credentials.
	remote string
	// location has no user. Its scheme is ssh for an address such as git@host:path, and file for a folder.
	location url.URL
	// login holds the credentials of an address with http or https, if it had any.
	login *url.Userinfo
}

// ParseAddress takes an address with https, http, ssh, git or file, one such as git@host:path, or an absolute path.
// Its errors do not repeat the address, which may hold a token.
func ParseAddress(raw string) (Address, error) {
	errForm := errors.New("write a repository's address, such as https://example.org/team/docs.git or git@example.org:team/docs.git, with any / ? # or @ in a password percent-encoded")
	if strings.ContainsFunc(raw, unicode.IsControl) {
		return Address{}, errForm
	}
	if filepath.IsAbs(raw) {
		raw = (&url.URL{Scheme: "file", Path: raw}).String()
	}
	written := raw
	if host, within, ok := strings.Cut(raw, ":"); ok && !strings.Contains(raw, "://") && !strings.HasPrefix(within, ":") {
		written = "ssh://" + host + (&url.URL{Path: "/" + strings.TrimPrefix(within, "/")}).EscapedPath()
	}
	u, err := url.Parse(written)
	if err != nil || !slices.Contains([]string{"https", "http", "ssh", "git", "file"}, u.Scheme) || (u.Hostname() == "") != (u.Scheme == "file") ||
		strings.HasPrefix(u.Host, "-") || strings.HasPrefix(u.User.Username(), "-") && u.Scheme == "ssh" ||
		u.RawQuery+u.Fragment != "" || strings.Contains(u.Path, "@") && u.Scheme != "file" {
		return Address{}, errForm
	}
	a := Address{remote: raw, location: url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(u.Path, "/")}}
	password, hasPassword := u.User.Password()
	switch {
	case strings.ContainsFunc(u.User.Username()+password, unicode.IsControl):
		return Address{}, errForm
	case a.isWeb():
		a.login, u.User = u.User, nil
		a.remote = u.String()
	case hasPassword:
		return Address{}, errors.New("only an address with https or http can hold a password: take it out, and give ssh a key")
	}
	return a, nil
}

// IsLocal reports whether git takes an address for a folder's path. A colon before the first slash makes it a host's.
func IsLocal(raw string) bool {
	first, _, _ := strings.Cut(raw, "/")
	return !strings.Contains(first, ":")
}

// IsPlainly reports whether an address can be nothing but a repository's. A folder's path never is.
func IsPlainly(raw string) bool {
	a, err := ParseAddress(raw)
	switch u := a.location; {
	case err != nil || IsLocal(raw):
		return false
	case strings.HasSuffix(u.Path, ".git"):
		return true
	case a.isWeb():
		return slices.Contains([]string{"github.com", "gitlab.com", "codeberg.org", "bitbucket.org"}, u.Host) && strings.Count(u.Path, "/") == 2
	default:
		return u.Scheme != "file" && (strings.Contains(raw, "://") || strings.HasPrefix(raw, "git@"))
	}
}

// String returns the address without its credentials.
func (a Address) String() string { return a.remote }

// Name is the repository's, as git clone would name its folder.
func (a Address) Name() string { return path.Base(a.identity()) }

// Same reports whether two addresses are of one repository, whatever their protocols and credentials.
func (a Address) Same(other Address) bool { return a.identity() == other.identity() }

func (a Address) identity() string {
	return strings.ToLower(a.location.Hostname()) + a.repositoryPath()
}

func (a Address) repositoryPath() string {
	return strings.TrimSuffix(strings.TrimSuffix(a.location.Path, ".git"), "/")
}

func (a Address) isWeb() bool { return a.location.Scheme == "https" || a.location.Scheme == "http" }

// uri names no branch, commit or protocol, so that a change of those rewrites no document.
func (a Address) uri(file string) string {
	u := url.URL{Scheme: "git", Host: strings.ToLower(a.location.Hostname()), Path: a.repositoryPath() + "/" + file}
	if a.location.Scheme == "file" {
		u.Scheme, u.Path = "file", a.location.Path+"/"+file
	}
	return u.String()
}

// secret returns the password in the address, or else a user's name that looks like a token.
func (a Address) secret() string {
	const shortestToken = 20
	password, _ := a.login.Password()
	if name := a.login.Username(); len(name) >= shortestToken && len(name) > len(password) && !strings.Contains(name, "@") {
		return name
	}
	return password
}

// WithoutCredentials returns an argument as it is, unless it is a repository's address that has some.
func WithoutCredentials(argument string) string {
	if a, err := ParseAddress(argument); err == nil && a.login != nil {
		return a.String()
	}
	return argument
}
