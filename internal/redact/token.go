package redact

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// shortestToken is the length of an AWS key id. No token starts with a shorter run of a token's characters.
const shortestToken = 20

// shapes gives, for prefixes that are separated by spaces, the pattern of the rest of a token.
// If the pattern has a group, only that is masked.
func shapes() [][2]string {
	const alnum = `[A-Za-z0-9]`
	return [][2]string{
		{"ghp_ gho_ ghu_ ghs_ ghr_", alnum + `{30,}`}, // GitHub
		{"github_pat_", `\w{40,}`},
		{"glpat- gldt- glrt- glptt- glft- glimt- glcbt- gloas- glsoat- glagent- GR1348941", `[\w-]{20,}(?:\.[0-9a-z]{2}(?:\.?[0-9a-z]{7,9})\b)?`}, // GitLab
		{"AKIA", `[A-Z0-9]{16}\b`}, // AWS
		{"ASIA", `[A-Z2-7]{16}\b`},
		{"aws_secret_access_key AWS_SECRET_ACCESS_KEY", `[\s"'=:]{1,20}([A-Za-z0-9/+]{40,})`},

		{"xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xoxe.xoxb- xoxe.xoxp- xapp-", `\d[A-Za-z0-9-]{20,}`}, // Slack
		{"hooks.slack.com/services/ hooks.slack.com/workflows/", `([A-Za-z0-9/]{40,})`},
		{"sk-proj- sk-svcacct- sk-admin- sk-None- sk-ant- sk-or-v1-", `[\w-]{32,}`}, // OpenAI, Anthropic and OpenRouter
		{"sk-", alnum + `{32,}`},
		{"AIza", `[\w-]{35,}`}, // Google
		{"GOCSPX-", `[\w-]{28,}`},
		{"ya29.", `(?:[a-z]\.)?[\w-]{40,}`},
		{"sk_live_ sk_test_ rk_live_ rk_test_ whsec_", alnum + `{24,}`}, // Stripe
		{"npm_", alnum + `{36,}`},
		{"pypi-AgE", `[\w-]{50,}`},
		{"hf_ api_org_", alnum + `{30,}`},                      // Hugging Face
		{"gsk_ xai- pplx- r8_", alnum + `{37,}`},               // Groq, xAI, Perplexity and Replicate
		{"SG.", `[\w-]{22}\.[\w-]{43,}`},                       // SendGrid
		{"shpat_ shpca_ shppa_ shpss_", alnum + `{32,}`},       // Shopify
		{"dop_v1_ doo_v1_ dor_v1_ rubygems_", `[0-9a-f]{48,}`}, // DigitalOcean and RubyGems
		{"dckr_pat_ dckr_oat_", `[\w-]{27,}`},                  // Docker Hub
		{"hvs. hvb.", `[\w-]{24,}`},                            // Vault
		{"ATATT3 ATCTT3", `[\w=-]{100,}`},                      // Atlassian
		{"glsa_ glc_", `[\w+/]{32,}=*`},                        // Grafana
		{"sntrys_ sntryu_", `[\w+/=]{60,}`},                    // Sentry
		{"lin_api_ ntn_ sbp_", alnum + `{40,}`},                // Linear, Notion and Supabase
		{"dapi", `[0-9a-f]{32}\b`},                             // Databricks
		{"PMAK-", `[0-9a-f]{24}-[0-9a-f]{34}`},                 // Postman
		{"tskey-", `[A-Za-z0-9-]{30,}`},                        // Tailscale
		{"AGE-SECRET-KEY-1", `[A-Z0-9]{58}`},
		{encodedKeyPrefixes(), `[A-Za-z0-9+/]{60,}=*`},
	}
}

// encodedKeyPrefixes lists how a PEM key starts once it is in Base64 as a whole, as Kubernetes keeps it.
func encodedKeyPrefixes() string {
	var prefixes []string
	for _, kind := range []string{"", "RSA ", "EC ", "DSA ", "OPENSSH ", "ENCRYPTED ", "PGP "} {
		line := "-----BEGIN " + kind + "PRIVATE KEY"
		prefixes = append(prefixes, base64.StdEncoding.EncodeToString([]byte(line[:len(line)/3*3])))
	}
	return strings.Join(prefixes, " ")
}

// pattern is compiled when it is first needed, which for most collections is never.
type pattern func() *regexp.Regexp

func lazy(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

type shape struct {
	prefix string
	rest   pattern
}

// scanner finds credentials.
type scanner struct {
	// shapes is indexed by the first byte of the prefix.
	shapes  [256][]shape
	inToken [256]bool

	words, base64Run, keyBody pattern
}

func newScanner() *scanner {
	s := &scanner{words: lazy(wordsPattern), base64Run: lazy(`[A-Za-z0-9+/]{20,}`), keyBody: lazy(keyBodyPattern)}
	for _, each := range shapes() {
		rest := lazy("^" + each[1])
		for prefix := range strings.FieldsSeq(each[0]) {
			s.shapes[prefix[0]] = append(s.shapes[prefix[0]], shape{prefix, rest})
		}
	}
	for c := range s.inToken {
		s.inToken[c] = isAlnum(byte(c)) || strings.ContainsRune("_-./=", rune(c))
	}
	return s
}

func isAlnum(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// tokens looks for prefixes only in runs that are long enough, so it reads few of the bytes of prose.
func (s *scanner) tokens(text string) (found []span) {
	for at := 0; at+shortestToken <= len(text); {
		start := at + shortestToken
		for start > at && s.inToken[text[start-1]] {
			start--
		}
		if start > at {
			at = start
			continue
		}
		for at < len(text) && s.inToken[text[at]] {
			// A token starts a word, or follows an escape such as \n or %20.
			if at == 0 || !isAlnum(text[at-1]) || at > 1 && text[at-2] == '\\' || at > 2 && text[at-3] == '%' {
				found, at = s.appendToken(found, text, at)
			} else {
				at++
			}
		}
	}
	return found
}

// appendToken adds the token that starts at an offset, if any does, and returns the offset to go on from.
func (s *scanner) appendToken(found []span, text string, at int) (_ []span, next int) {
	for _, shape := range s.shapes[text[at]] {
		if !strings.HasPrefix(text[at:], shape.prefix) {
			continue
		}
		rest := at + len(shape.prefix)
		match := shape.rest().FindStringSubmatchIndex(text[rest:])
		if match == nil {
			continue
		}
		token := span{at, rest + match[1], Credentials}
		if len(match) > 2 {
			rest += match[2]
			token.start = rest
		}
		// Without a digit, ASIA is more likely to start words in capitals.
		if body := text[rest:token.end]; s.isPlaceholder(body) || shape.prefix == "ASIA" && !strings.ContainsAny(body, "234567") {
			return found, token.end
		}
		if shape.prefix == "AKIA" || shape.prefix == "ASIA" {
			found = s.appendAWSSecret(found, text, token.end)
		}
		return append(found, token), token.end
	}
	return found, at + 1
}

// appendAWSSecret adds the secret that follows a key's id. It has no prefix: it is 40 characters of Base64.
func (s *scanner) appendAWSSecret(found []span, text string, from int) []span {
	const reach, size = 200, 40
	near := text[from:min(from+reach, len(text))]
	for _, at := range s.base64Run().FindAllStringIndex(near, -1) {
		// A commit's hash has the same length, and only one case.
		if run := near[at[0]:at[1]]; len(run) == size && run != strings.ToLower(run) && run != strings.ToUpper(run) && !s.isPlaceholder(run) {
			return append(found, span{from + at[0], from + at[1], Credentials})
		}
	}
	return found
}

// wordsPattern matches words that are joined by punctuation or by their capitals, as random characters hardly ever are.
const wordsPattern = `^(?:(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})\d{0,2}|\d{1,15})(?:[-_./]+|$)){2,}$|^[a-z]{0,15}(?:[A-Z][a-z]{2,15})+$`

// isPlaceholder reports whether a token's or a key's characters only show where a real one goes.
func (s *scanner) isPlaceholder(body string) bool {
	// Any of the signs is in a long enough run of random characters by chance.
	body = body[:min(len(body), 100)]
	signs := []string{"xxxxx", "XXXXX", "0000000000", "example", "EXAMPLE", "Example", "yourtoken", "YOURTOKEN", "yourkey", "YOURKEY"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(body, sign) }) || s.words().MatchString(body)
}
