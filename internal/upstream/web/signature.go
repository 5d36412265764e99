package web

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"graphsync/fact"
)

// role says what a parameter of a query does.
type role int

const (
	ordinary role = iota
	// token may be a secret, and may be all that tells two documents apart.
	token
	// credential only grants access to what the rest of the address names.
	credential
	// storeSignature is a credential in a storage service's form.
	storeSignature
)

// pattern compiles an expression when it is first used, so that commands which read no site start sooner.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// digested matches what stands for a token's value in a path.
var digested = pattern(`^digest-[0-9a-f]{16}$`)

// These patterns match a parameter's name in lower case, with no - or _.
var (
	credentialName = pattern(`^(.*(signature|secret|password|apikey|accesskey|(access|security|session|[cx]srf|authenticity)token)` +
		`|sig|hmac|authkey|tempauth|hdnts|hdnea)$`)
	tokenName = pattern(`^(.*token|jwt|auth)$`)
	// A cursor is called a token, but it names a page of a list and grants nothing.
	cursorName = pattern(`(page|paging|pagination|next|continuation|skip)token$`)
	// The names from here on have other uses, so they count only beside a secret.
	expiryName = pattern(`^(expires|expiry|expiration|exp|timestamp|nonce)$`)
	stores     = []struct{ marker, parts func() *regexp.Regexp }{
		{ // S3, Google Cloud Storage and their imitators, in both versions of their signatures.
			pattern(`^(x(amz|goog|oss)signature|(aws|oss)accesskeyid|googleaccessid)$`),
			pattern(`^(x(amz|goog|oss).*|(aws|oss)accesskeyid|googleaccessid|xid|response(content|cache|expires).*)$`),
		},
		{ // CloudFront.
			pattern(`^keypairid$`),
			pattern(`^(keypairid|policy|hashalgorithm|response(content|cache|expires).*)$`),
		},
		{ // Azure's shared access signatures.
			pattern(`^s[ev]$`),
			pattern(`^(s[eiprstv]|sip|spr|srt|sdd|ses|sk[estv]|s[aku]oid|sktid|scid|sduoid|skdutid|rsc[cdelt])$`),
		},
	}
)

// unsign returns an address as a path spells it: with no credential, and with a
// digest for the value of each token. It leaves its own result as it is.
func unsign(address string) string {
	return rewrite(address, func(p parameter) string {
		if p.role > token {
			return ""
		} else if digested().MatchString(p.value) {
			return p.value
		}
		value, _ := url.PathUnescape(escape(p.value)) // canonical escapes are valid
		return "digest-" + fact.Digest([]byte(value))[:16]
	})
}

// withoutSecrets drops tokens as well, so its result stays the same when they change.
func withoutSecrets(address string) string {
	return rewrite(address, func(parameter) string { return "" })
}

func holds(address string, r role) (found bool) {
	rewrite(address, func(p parameter) string {
		found = found || p.role == r
		return p.value
	})
	return found
}

func hasToken(address string) bool { return holds(address, token) }

// rewrite gives a new value to each parameter that is not ordinary, and drops it if that
// is empty. It takes an address, or any end of one that holds its query. All else stays as written.
func rewrite(address string, valueFor func(parameter) string) string {
	rest, _, _ := strings.Cut(address, "#")
	file, query, _ := strings.Cut(rest, "?")
	if query == "" {
		return address
	}
	var kept strings.Builder
	for _, p := range parametersOf(query) {
		value := p.value
		if p.role != ordinary {
			if value = valueFor(p); value == "" {
				continue
			}
		} else if inner, err := url.QueryUnescape(value); err == nil && strings.Contains(inner, "?") {
			// A viewer or a sign-in form takes a whole address as a parameter.
			if public := rewrite(inner, valueFor); public != inner {
				value = url.QueryEscape(public)
			}
		}
		kept.WriteString(p.lead + value)
	}
	if kept.Len() > 0 {
		file += "?" + kept.String()[1:]
	}
	return file + address[len(rest):]
}

type parameter struct {
	// lead is the separator, the name and any equals sign, as written.
	lead, value string
	role        role
}

// A semicolon separates parameters only before a name, since values hold semicolons too.
var separator = pattern(`&|;[\w.-]+=`)

func parametersOf(query string) []parameter {
	query = "&" + query
	starts := append(separator().FindAllStringIndex(query, -1), []int{len(query)})
	parameters, names := make([]parameter, len(starts)-1), make([]string, len(starts)-1)
	for i := range parameters {
		written := query[starts[i][0]:starts[i+1][0]]
		name, value, _ := strings.Cut(written[1:], "=")
		parameters[i] = parameter{lead: strings.TrimSuffix(written, value), value: value}
		if value != "" {
			names[i] = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "-", ""), "_", "")
		}
	}
	signed, tokens := slices.ContainsFunc(names, credentialName().MatchString), slices.ContainsFunc(names, isToken)
	for i, name := range names {
		switch {
		case credentialName().MatchString(name), signed && name == "expires":
			parameters[i].role = credential
		case isToken(name), (signed || tokens) && expiryName().MatchString(name):
			parameters[i].role = token
		}
	}
	for _, store := range stores {
		if !signed || !slices.ContainsFunc(names, store.marker().MatchString) {
			continue
		}
		for i, name := range names {
			if store.parts().MatchString(name) {
				parameters[i].role = storeSignature
			}
		}
	}
	return parameters
}

func isToken(name string) bool {
	return tokenName().MatchString(name) && !cursorName().MatchString(name)
}

var (
	linkTarget = pattern(`\]\([^\s()]*\?[^\s()]*`)
	// A query in running text ends before the punctuation of its sentence.
	bareQuery = pattern("\\?[^\\s()<>\"'`#]*[^\\s()<>\"'`#.,;:!\\]]")
)

// unsignText removes secrets from the links in a page's Markdown. Where an address
// is only spelled out, a token goes only if the page also links to it, since the
// "?token=YOURS" of a manual is what the page has to say.
func unsignText(text string, links []string) string {
	linked := map[string]bool{}
	for _, link := range links {
		linked[bareQuery().FindString(link)] = true
	}
	text = linkTarget().ReplaceAllStringFunc(text, withoutSecrets)
	return bareQuery().ReplaceAllStringFunc(text, func(query string) string {
		if linked[query] || holds(query, storeSignature) {
			return withoutSecrets(query)
		}
		return query
	})
}
