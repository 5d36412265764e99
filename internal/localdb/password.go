package localdb

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/google/renameio/v2"
)

// password is empty before the first start.
func (h home) password() (string, error) {
	text, err := os.ReadFile(h.passwordFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read the local Neo4j's password: %w", err)
	}
	return strings.TrimSpace(string(text)), nil
}

// ensurePassword generates the password for a new server. Neo4j adopts it when it creates its system database.
func (h home) ensurePassword() error {
	password, err := h.password()
	if err != nil {
		return err
	}
	if password == "" {
		if exists(h.path("data/databases/system")) {
			return fmt.Errorf("%s is missing or empty: put the password back, or delete %s and refresh to rebuild the graph", h.passwordFile(), h)
		}
		password = rand.Text()
		if err := renameio.WriteFile(h.passwordFile(), []byte(password+"\n"), 0o600); err != nil {
			return err
		}
	}
	return renameio.WriteFile(h.path("data/dbms/auth.ini"), initialUser(password), 0o600)
}

// initialUser is the line that `neo4j-admin dbms set-initial-password` writes. Writing it here saves starting a
// second Java process, and keeps the password off every command line.
func initialUser(password string) []byte {
	const rounds = 1024
	salt := rand.Text()
	hash := sha256.Sum256([]byte(salt + password))
	for range rounds - 1 {
		hash = sha256.Sum256(hash[:])
	}
	return fmt.Appendf(nil, "%s:SHA-256,%x,%x,%d:\n", username, hash, salt, rounds)
}
