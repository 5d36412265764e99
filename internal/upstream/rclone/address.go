package rclone

import (
	"errors"
	"path"
	"regexp"
	"strings"
)

// Address is a folder of a remote, as rclone's commands take it.
type Address struct {
	// written may be a connection string, whose parameters can be secrets.
	written, remote, folder string
	secrets                 []string
}

var errNoRemote = errors.New("write remote:folder, with a remote that rclone listremotes shows")

// ParseAddress takes remote:folder, or a connection string such as :sftp,host=example.org:folder.
// Its error does not repeat the address.
func ParseAddress(raw string) (Address, error) {
	// Every source's settings are checked with this, and compiling the pattern would slow the start of each command.
	if raw == "" {
		return Address{}, errNoRemote
	}
	const parameter = `,(\w+)(?:=((?:'[^']*')+|(?:"[^"]*")+|[^,:'"]*))?`
	parts := regexp.MustCompile(`^(?P<remote>:?[\pL\pN_.+@][\pL\pN_.+@ -]*)(?P<parameters>(?:` + parameter + `)*):(?P<folder>\P{Cc}*)$`).FindStringSubmatch(raw)
	// Two slashes after the colon are those of a URL, which is no remote, and needs quotes as a parameter.
	if parts == nil || strings.HasPrefix(parts[len(parts)-1], "//") || strings.EqualFold(parts[1], alias) {
		return Address{}, errNoRemote
	}
	a := Address{written: raw, remote: parts[1], folder: parts[len(parts)-1]}
	secret := regexp.MustCompile(`(?i)pass|key|token|secret|sas|credential|header|cookie`)
	for _, p := range regexp.MustCompile(parameter).FindAllStringSubmatch(parts[2], -1) {
		if secret.MatchString(p[1]) {
			a.secrets = append(a.secrets, strings.Trim(p[2], `'"`))
		}
	}
	return a, nil
}

// String returns the address without its parameters.
func (a Address) String() string { return a.remote + ":" + a.folder }

// Name is the folder's, or else the remote's.
func (a Address) Name() string {
	return path.Base(path.Join(strings.TrimPrefix(a.remote, ":"), path.Clean("/"+a.folder)))
}

func (a Address) uri(file string) string {
	return "rclone:" + a.remote + ":" + strings.TrimPrefix(path.Join(a.folder, file), "./")
}
