package gitgate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"shellgate/audit"
	"shellgate/internal/testprog"
)

// serveGit serves the workspace's repositories through git http-backend, and
// LFS files by the batch API, to the user "me" with the password "hunter2".
func (w world) serveGit() (url string, lfsFiles *sync.Map) {
	w.t.Helper()
	if testprog.UnderWine() {
		w.t.Skip("the rig's git has no HTTP")
	}
	backend := "git-http-backend"
	if runtime.GOOS == "windows" {
		backend += ".exe"
	}
	lfsFiles = &sync.Map{}
	mux := http.NewServeMux()
	mux.Handle("/", &cgi.Handler{
		Path: filepath.Join(w.plain(".", "--exec-path"), backend),
		Env:  append(w.Env.Entries(), "GIT_PROJECT_ROOT="+w.Workspace, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"),
	})
	mux.Handle("/origin.git/info/lfs/", http.NotFoundHandler())
	mux.HandleFunc("POST /origin.git/info/lfs/objects/batch", answerBatch)
	mux.HandleFunc("/files/", func(out http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPut {
			content, _ := io.ReadAll(request.Body) // a short one is stored under another name
			lfsFiles.Store(fmt.Sprintf("%x", sha256.Sum256(content)), content)
		} else if content, found := lfsFiles.Load(path.Base(request.URL.Path)); found {
			_, _ = out.Write(content.([]byte))
		} else {
			http.NotFound(out, request)
		}
	})
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		if user, password, _ := request.BasicAuth(); user != "me" || password != "hunter2" {
			out.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			out.WriteHeader(http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(out, request)
	}))
	w.t.Cleanup(server.Close)
	w.Git(".", "config", "--global", "credential."+server.URL+".helper", "!f() { echo username=me; echo password=hunter2; }; f")
	return server.URL + "/origin.git", lfsFiles
}

func answerBatch(out http.ResponseWriter, request *http.Request) {
	var batch struct {
		Operation string `json:"operation,omitzero"`
		Objects   []struct {
			OID     string                       `json:"oid"`
			Size    int                          `json:"size"`
			Actions map[string]map[string]string `json:"actions"`
		} `json:"objects"`
	}
	if err := json.NewDecoder(request.Body).Decode(&batch); err != nil {
		http.Error(out, err.Error(), http.StatusBadRequest)
		return
	}
	for i, object := range batch.Objects {
		batch.Objects[i].Actions = map[string]map[string]string{batch.Operation: {"href": "http://" + request.Host + "/files/" + object.OID}}
	}
	out.Header().Set("Content-Type", "application/vnd.git-lfs+json")
	_ = json.NewEncoder(out).Encode(batch)
}

const largeFile = "what git-lfs keeps\n"

func lfsWorld(t *testing.T) (w world, url string, uploaded func() bool) {
	t.Helper()
	testprog.Need(t, "git-lfs")
	w = newWorld(t)
	w.addOrigin()
	url, files := w.serveGit()
	w.plain("r", "remote set-url origin "+url)
	w.run(".", "lfs install --skip-repo")
	w.Write("r/large.bin", largeFile)
	return w, url, func() bool {
		_, found := files.Load(fmt.Sprintf("%x", sha256.Sum256([]byte(largeFile))))
		return found
	}
}

func TestLFSPushAndClone(t *testing.T) {
	t.Parallel()
	w, url, uploaded := lfsWorld(t)
	for _, line := range []string{"lfs install --local", "lfs track '*.bin'", "add .", "commit -m large", "status", "lfs ls-files", "lfs status"} {
		w.run("r", line)
	}
	if pointer := w.run("r", "show HEAD:large.bin"); !strings.HasPrefix(pointer, "version https://git-lfs") {
		t.Fatalf("git stored %q", pointer)
	}
	w.plain("r", "-c core.hooksPath=/dev/null push origin main:control")
	if uploaded() {
		t.Fatal("control: a push without hooks uploaded the file")
	}
	w.plain("r", "-c core.hooksPath=/dev/null push origin :control")
	if w.run("r", "push origin main"); !uploaded() {
		t.Fatal("the push left the file behind")
	}

	w.run(".", "clone "+url+" clone")
	w.wantText(w.Read("clone/large.bin"), largeFile)
	w.run("clone", "switch --detach HEAD~")
	w.Check(os.RemoveAll(w.Path("clone/.git/lfs")))
	w.run("clone", "switch main")
	w.wantText(w.Read("clone/large.bin"), largeFile)
	w.run("clone", "lfs pull")
	for _, dir := range []string{"r", "clone"} {
		if report := w.Audit(dir); report.Status != audit.StatusClean || len(report.Findings)+len(report.Notes) > 0 {
			t.Errorf("%s: %s %v %v", dir, report.Status, report.Findings, report.Notes)
		}
	}

	// git-lfs connects in a checkout too, and would show the password to a proxy.
	w.plain("clone", "config http.proxy http://proxy.invalid")
	w.wantFor(w.request("clone", "switch --detach HEAD~"), ask, "http.proxy")
	w.wantFor(w.request("clone", "status"), allow)
}

func TestLFSPushThoughItsHooksWereNeverInstalled(t *testing.T) {
	t.Parallel()
	w, _, uploaded := lfsWorld(t)
	w.Write("r/.git/hooks/pre-rebase", w.Script("untrusted")) // keeps core.hooksPath pinned
	w.Write("r/.gitattributes", "*.bin filter=lfs\n")
	w.run("r", "add .")
	w.run("r", "commit -m large")
	if _, err := os.Stat(w.Path("r/.git/hooks/pre-push")); err == nil {
		t.Fatal("control: git-lfs installed its hook")
	}
	if w.run("r", "push origin main"); !uploaded() {
		t.Error("the push left the file behind")
	}
}
