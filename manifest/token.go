package manifest

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// TokenPath is the file that holds a server's generated token.
func TokenPath(dir string) string { return filepath.Join(dir, "token") }

// Token returns the token that is kept in the state folder, and makes one if there is none.
func Token(dir string) (string, error) {
	if err := makeFolder(dir); err != nil {
		return "", err
	}
	// A link fails if the name is taken, so two servers that start together get the same whole token.
	token := rand.Text()
	draft := TokenPath(dir) + "." + rand.Text()
	defer os.Remove(draft)
	err := os.WriteFile(draft, []byte(token+"\n"), 0o600)
	if err == nil {
		err = os.Link(draft, TokenPath(dir))
	}
	if errors.Is(err, fs.ErrExist) {
		var kept []byte
		kept, err = os.ReadFile(TokenPath(dir))
		token = strings.TrimSpace(string(kept))
	}
	return token, fileError(TokenPath(dir), err)
}
