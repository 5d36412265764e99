package s3

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each keychain here is for a custom endpoint, so none can ask for a role.
func TestCredentialOrder(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		".aws/credentials": "[default]\naws_access_key_id = file\naws_secret_access_key = s\n",
		".aws/config":      "[profile work]\naws_access_key_id = work\naws_secret_access_key = s\n",
		"broken":           "[default]\n" + secret + "\n",
	} {
		file := filepath.Join(home, name)
		_ = os.MkdirAll(filepath.Dir(file), 0o700)
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		env       []string
		id, fault string
	}{
		{[]string{"HOME", home, "AWS_ACCESS_KEY_ID", "env", "AWS_SECRET_ACCESS_KEY", "s"}, "env", ""},
		{[]string{"HOME", home}, "file", ""},
		{[]string{"HOME", home, "AWS_PROFILE", "work"}, "work", ""},
		{nil, "", ""},
		{[]string{"HOME", home, "AWS_PROFILE", "typo"}, "", "AWS_PROFILE"},
		{[]string{"AWS_SECRET_ACCESS_KEY", secret}, "", "set both"},
		{[]string{"AWS_SHARED_CREDENTIALS_FILE", filepath.Join(home, "broken")}, "", "mend the file"},
	} {
		value, err := (&keychain{getenv: environment(c.env...)}).get(t.Context())
		if value.AccessKeyID != c.id || (err == nil) != (c.fault == "") ||
			err != nil && (!strings.Contains(err.Error(), c.fault) || strings.Contains(err.Error(), secret)) {
			t.Errorf("%v: key %q, %v", c.env, value.AccessKeyID, err)
		}
	}
}

// The provider is only chosen here, never asked.
func TestWhenARoleMayBeAsked(t *testing.T) {
	for _, c := range []struct {
		endpoint string
		env      []string
		want     bool
	}{
		{"", nil, true},
		{"", []string{"AWS_EC2_METADATA_DISABLED", "True"}, false},
		{"", []string{"AWS_EC2_METADATA_DISABLED", "true", "AWS_WEB_IDENTITY_TOKEN_FILE", "token"}, true},
		{"", []string{"AWS_ENDPOINT_URL", "http://127.0.0.1:9000"}, false},
		{"http://127.0.0.1:9000", nil, false},
	} {
		b := open(t, Settings{URL: "s3://bucket", Endpoint: c.endpoint, Getenv: environment(c.env...)})
		if role, _ := b.keys.role(); (role != nil) != c.want {
			t.Errorf("%+v: role %v", c, role)
		}
	}
}
