package adopt

import (
	"net/url"
	"slices"
	"strings"

	"graphsync/fact"
)

// Secret reports whether a property of someone else's must be neither printed nor copied.
func Secret(property, value string) bool { return Credential(property) || Signed(value) }

// Credential reports whether a property's name says that it holds a secret.
func Credential(property string) bool {
	name := fact.Bare(property)
	return strings.HasSuffix(name, "token") || slices.ContainsFunc(
		[]string{"password", "passwd", "secret", "credential", "apikey", "accesskey", "privatekey", "authorization"},
		func(word string) bool { return strings.Contains(name, word) })
}

// Public returns a path or an address without the parts that can hold a secret.
func Public(path string) string {
	if !strings.Contains(path, "://") || strings.HasPrefix(path, "file://") {
		return path
	}
	u, err := url.Parse(path)
	if err != nil {
		return "an address that cannot be read"
	}
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	return u.String()
}

// Signed reports whether a value is an address that carries a password or a signature.
func Signed(value string) bool {
	if !strings.Contains(value, "://") {
		return false
	}
	u, err := url.Parse(value)
	if err != nil || u.Host == "" {
		return false
	}
	for name := range u.Query() {
		if bare := fact.Bare(name); Credential(name) || bare == "key" || bare == "sig" || strings.HasSuffix(bare, "signature") {
			return true
		}
	}
	return u.User != nil
}
