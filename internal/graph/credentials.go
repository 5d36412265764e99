package graph

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"graphsync/fact"
)

// The archive is the only copy of what others wrote, so it leaves out only what is surely a secret.

// isCredential reports whether a value is text under a name that is wholly a credential's.
func isCredential(name string, value any) bool {
	if as[string](value) == "" {
		return false
	}
	name = fact.Bare(name)
	return slices.Contains([]string{"secret", "token", "credential", "credentials", "authorization"}, name) || slices.ContainsFunc([]string{
		"password", "passwd", "passphrase", "apikey", "accesskey", "secretkey", "privatekey",
		"clientsecret", "accesstoken", "apitoken", "authtoken", "bearertoken", "refreshtoken", "securitytoken", "sessiontoken",
	}, func(word string) bool { return strings.HasSuffix(name, word) })
}

// withoutSignature returns an address without its password and its signature. Any other text stays as it is.
func withoutSignature(text string) string {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return text
	}
	_, signed := u.User.Password()
	if signed {
		u.User = nil
	}
	query := u.Query()
	for name := range query {
		if bare := fact.Bare(name); isCredential(name, query.Get(name)) || bare == "sig" || strings.HasSuffix(bare, "signature") || strings.HasSuffix(bare, "credential") {
			query.Del(name)
			signed, u.RawQuery = true, query.Encode()
		}
	}
	if !signed {
		return text
	}
	return u.String()
}

// public returns the properties without credentials, and adds the number of those to dropped.
func (p Properties) public(dropped *int) Properties {
	public := maps.Clone(p)
	for name, value := range p {
		if text := as[string](value); isCredential(name, value) {
			delete(public, name)
			*dropped++
		} else if withoutSignature(text) != text {
			public[name] = withoutSignature(text)
			*dropped++
		}
	}
	return public
}

// Public returns the additions as the archive takes them, and how many credentials it leaves out.
func (a Additions) Public() (public Additions, dropped int) {
	a.Properties, a.Relationships = a.Properties.public(&dropped), slices.Clone(a.Relationships)
	for i := range a.Relationships {
		a.Relationships[i].Properties = a.Relationships[i].Properties.public(&dropped)
	}
	return a, dropped
}

// Public returns the node as the archive takes it, and how many credentials it leaves out.
func (n WholeNode) Public() (public WholeNode, dropped int) {
	n.Properties, n.Relationships = n.Properties.public(&dropped), slices.Clone(n.Relationships)
	for i := range n.Relationships {
		n.Relationships[i].Properties = n.Relationships[i].Properties.public(&dropped)
	}
	return n, dropped
}

// Public returns the relationship as the archive takes it, and how many credentials it leaves out.
func (r WholeRelationship) Public() (public WholeRelationship, dropped int) {
	r.Properties = r.Properties.public(&dropped)
	return r, dropped
}
