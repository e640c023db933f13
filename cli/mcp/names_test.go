package mcp

import (
	"io/fs"
	"strings"
	"testing"

	"shellgate/discover"
	"shellgate/internal/environ"
	"shellgate/internal/testprog"
)

func TestNamesSecret(t *testing.T) {
	for want, names := range map[bool]string{
		true: `API_KEY OPENAI_API_KEY AWS_SECRET_ACCESS_KEY GITHUB_TOKEN GH_PAT DB_PASS PGPASSWORD MYSQL_PWD SSHPASS apiKey KEY2
			npm_config__authToken npm_config__auth NGROK_AUTHTOKEN client-secret GPG_PASSPHRASE AZURE_CREDENTIALS`,
		false: `KEYBOARD MONKEY COMPASS PASSENGER_PORT BYPASS_CACHE TOKENIZERS_PARALLELISM MAX_TOKENS PWD OLDPWD PATH _ =C:
			GIT_CONFIG_KEY_0 GIT_ASKPASS SSH_AUTH_SOCK XAUTHORITY GIT_AUTHOR_NAME PASSWORD_STORE_DIR AWS_WEB_IDENTITY_TOKEN_FILE
			GCM_CREDENTIAL_STORE GOOGLE_APPLICATION_CREDENTIALS`,
	} {
		for name := range strings.FieldsSeq(names) {
			if namesSecret(name) != want {
				t.Errorf("namesSecret(%s) is %v", name, !want)
			}
		}
	}
}

func TestRootFolder(t *testing.T) {
	machine := discover.This(testprog.Env(t), t.TempDir())
	for _, tt := range []struct{ os, uri, want string }{
		{"linux", "file:///no/a%20b/%E4%B8%AD", "/no/a b/中"},
		{"linux", "file://localhost/no/100%", "/no/100%"},
		{"linux", "https://example.com/a", ""},
		{"windows", "file:///Q:/a%20b", `Q:\a b`},
		{"windows", "file:///q%3A/a", `Q:\a`},
		{"windows", `file://Q:\a b\c#d`, `Q:\a b\c#d`},
		{"windows", "file://server/share/a", `\\server\share\a`},
	} {
		machine.OS, machine.Env, machine.System = tt.os, environ.New(nil), noDisk{machine.System}
		if got := rootFolder(machine, tt.uri); !strings.EqualFold(got, tt.want) {
			t.Errorf("%s on %s is %q, want %q", tt.uri, tt.os, got, tt.want)
		}
	}
}

type noDisk struct{ discover.System }

func (noDisk) Stat(string) (fs.FileInfo, error) { return nil, fs.ErrNotExist }
