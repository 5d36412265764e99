package config

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// unknown explains a key that its section does not have.
func unknown(section, name string, keys []string) string {
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == "-" })
	if isSecretName(keyPart(name)) && !slices.Contains(keys, keyPart(name)) {
		return printable(name) + " would be a secret, and those come from the environment only: remove it and " + secretRemedy(section)
	}
	if name != keyPart(name) {
		return "unknown key " + printable(name) + ": write a key, a colon, a space and then the value"
	}
	const slips = 2
	best, fewest := "", slips+1
	for _, key := range keys {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), key); d < fewest && d < len(key)-1 {
			best, fewest = key, d
		}
	}
	if best != "" {
		return "unknown key " + printable(name) + ": did you mean " + best + "?"
	}
	return "unknown key " + printable(name) + ": use one of " + strings.Join(keys, ", ")
}

// keyPart drops what may be a value that ran into its key, as in {password:x}.
func keyPart(name string) string {
	if end := strings.IndexFunc(name, func(r rune) bool {
		return r != '_' && r != '-' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}); end >= 0 {
		return name[:end]
	}
	return name
}

func printable(name string) string {
	const longest = 40
	if part := []rune(keyPart(name)); len(part) > longest || string(part) != name {
		name = string(part[:min(len(part), longest)]) + "…"
	}
	return strconv.Quote(name)
}

func isSecretName(name string) bool {
	name = strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
	return slices.Contains([]string{"auth", "pass", "pwd", "key", "sig"}, name) ||
		slices.ContainsFunc([]string{
			"password", "passwd", "secret", "secretkey", "apikey", "accesskey", "accesskeyid", "token",
			"credential", "credentials", "signature", "authorization",
		}, func(end string) bool { return strings.HasSuffix(name, end) && !strings.HasPrefix(name, "max") })
}

func secretRemedy(key string) string {
	switch {
	case strings.HasPrefix(strings.ToLower(key), "neo4j"):
		return "set NEO4J_USERNAME and NEO4J_PASSWORD"
	case strings.HasPrefix(key, "extract"), strings.HasPrefix(key, "embed"):
		return "put the key in a variable, and name that in api_key_env"
	case strings.HasPrefix(key, "sources"):
		return "name a variable under headers for a site, use the settings of git or rclone for their sources, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY for a bucket"
	}
	return "set NEO4J_PASSWORD, or name the variable that holds a model's key in api_key_env"
}
