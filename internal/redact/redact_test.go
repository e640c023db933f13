package redact

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

const random = "Zq8x1Lm4Vb7Nc2Kd9Rt5Wy3Hs6Pj0FgA1b2"

func TestSecretsAreMasked(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"git clone https://ann:hunter2@example.com/r.git", "git clone https://ann:***@example.com/r.git"},
		{"http://ann:p@ss@127.0.0.1:7890", "http://ann:***@127.0.0.1:7890"},
		{"http://ann:pa/ss@example.com/", "http://ann:***@example.com/"},
		{"redis://:hunter2@cache", "redis://:***@cache"},
		{"https://" + random + "@example.com", "https://***@example.com"},
		{"https://" + random + ":x-oauth-basic@example.com", "https://***@example.com"},
		{"a://u:1x@h,b://u:2x@h", "a://u:***@h,b://u:***@h"},
		{"echo ghu_" + random + " glpat-" + random, "echo ghu_*** glpat-***"},
		{"x=sk-ant-" + random + ";", "x=sk-***;"},
		{"id_AKIA" + strings.ToUpper(random[:16]), "id_AKIA***"},
		{"eyJ" + random + "." + random + "." + random, "eyJ***"},
		{"npm_" + random, "npm_***"},
		{`curl -H "Authorization: Basic YTpi" x`, `curl -H "Authorization: Basic ***" x`},
		{"http.extraHeader=AUTHORIZATION: " + random, "http.extraHeader=AUTHORIZATION: ***"},
		{"Bearer " + random, "Bearer ***"},
		{"curl -H 'X-Api-Key: abc' x", "curl -H 'X-Api-Key: ***' x"},
		{"curl -u ann:hunter2 x", "curl -u ann:*** x"},
		{"PGPASSWORD=hunter2 psql", "PGPASSWORD=*** psql"},
		{`export DB_PASS="two words"; ls`, `export DB_PASS="***"; ls`},
		{`$env:API_TOKEN = 'abc'`, `$env:API_TOKEN = '***'`},
		{"login --password hunter2 --user ann", "login --password *** --user ann"},
		{"https://example.com/?access_token=abc&page=2", "https://example.com/?access_token=***&page=2"},
		{`{"client_secret": "abc", "a": 1}`, `{"client_secret": "***", "a": 1}`},
		{"-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY-----; ls", "-----BEGIN PRIVATE KEY-----***-----END PRIVATE KEY-----; ls"},
		{`TOKEN="abc$(rm -rf x)"`, `TOKEN="***$(rm -rf x)"`},
	} {
		if got := Secrets(test.text); got != test.want {
			t.Errorf("Secrets(%q) = %q, want %q", test.text, got, test.want)
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"",
		"git push -u origin main",
		"ssh://git@example.com:22/r.git",
		"https://example.com:8443/@scope/package",
		"http://[::1]:80/a@b",
		"git commit -m 'fix token: check the password length'",
		"task-list-for-the-next-release",
		"echo $npm_config_user_agent",
		"docker run -u 1000:1000 image",
		"docker login --password-stdin",
		"gh auth login --with-token < file",
		"TOKEN=$GITHUB_TOKEN make",
		`TOKEN="$(cat file)" make`,
		"the authorization server",
		"echo 你好",
	} {
		if got := Secrets(text); got != text {
			t.Errorf("Secrets(%q) = %q", text, got)
		}
	}
}

func TestExcerptMasksBeforeItCuts(t *testing.T) {
	for padding := range 70 {
		text := strings.Repeat("界", padding) + " https://ann:" + random + "@example.com"
		if got := Excerpt(text, 60); strings.Contains(got, random[:1]) {
			t.Errorf("Excerpt(%q) = %q", text, got)
		}
	}
}

func TestExcerptIsThePrefixOfSecrets(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"://", ":", "@", "/", " ", "=", `"`, "'", "$", "$(", "-u", "--token", "ghp_", random,
		"Authorization", "Bearer", keyHeader, "界", "a", "1", "[", "\xff",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		limit := rapid.IntRange(0, 40).Draw(t, "limit")
		whole := Secrets(text)
		got, cut := strings.CutSuffix(Excerpt(text, limit), "…")
		length := utf8.RuneCountInString(whole)
		if !strings.HasPrefix(whole, got) || cut != (length > limit) || utf8.RuneCountInString(got) != min(length, limit) {
			t.Fatalf("Excerpt = %q (cut: %v) of %q", got, cut, whole)
		}
	})
}

// Quadratic work on these would outlast the test's timeout.
func TestRepetitiveInputFinishes(t *testing.T) {
	for _, unit := range []string{"://a:b/", "a-", "-u ", "-u=", "-u ,", "token=$", `-u "`, "Bearer ", "authorization ", keyHeader, "sk-"} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		if got := Secrets(text); got == "" {
			t.Errorf("nothing is left of repeated %q", unit)
		}
	}
}

func TestPrintable(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{`C:\Users\张三 é`, `C:\Users\张三 é`},
		{"a\x1b[2Jb\r\n", `a\x1b[2Jb\r\n`},
		{"\u009b\u202e\xff\ufffd", `\u009b\u202e\xff` + "\ufffd"},
	} {
		if got := Printable(test.text); got != test.want {
			t.Errorf("Printable(%q) = %q, want %q", test.text, got, test.want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		got := Printable(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")))
		if !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) {
			t.Fatalf("not printable: %q", got)
		}
	})
}
