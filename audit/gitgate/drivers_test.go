package gitgate

import "testing"

func TestFilterAsksOnlyWhereItApplies(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Git("r", "config", "filter.crypt.clean", w.Mark("clean")+"; echo encrypted")
	w.Write("r/file", "two\n")
	for _, line := range []string{"status", "commit -am x", "switch -c new HEAD~", "merge main"} {
		w.run("r", line)
	}

	w.Write("r/.gitattributes", "*.key filter=crypt\n")
	w.Write("r/.gitignore", "ignored.key\n")
	w.Write("r/ignored.key", "plain\n")
	if result := w.start(w.request("r", "add -f ignored.key")); result.Succeeded() {
		t.Error("a file was staged without its filter")
	}
	w.Write("r/a.key", "plain\n")
	w.want(ask, "add .", "filter.crypt.clean")
	w.run("r", "log -p")
	w.wantMarks("")

	w.Trust("r")
	w.run("r", "add .")
	w.wantText(w.run("r", "show :a.key"), "encrypted")
}

// Git would find out in the middle of the checkout, and leave it half done.
func TestFilterForAnotherCommitAsksBeforehand(t *testing.T) {
	t.Parallel()
	for _, attributes := range []string{"committed", "fetched", "r/.gitattributes", "r/.git/info/attributes", "../home/.config/git/attributes"} {
		t.Run(attributes, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.plain(".", "clone r other")
			w.Write("other/a.key", "")
			file, refspec := attributes, "main:other"
			if attributes == "committed" || attributes == "fetched" {
				file = "other/.gitattributes"
			}
			if attributes == "fetched" {
				refspec = "main"
			}
			w.Write(file, "*.key filter=crypt\n")
			w.Commit("other")
			w.plain("r", "fetch ../other "+refspec)
			w.Git("r", "config", "filter.crypt.smudge", w.Mark("smudge"))
			w.want(allow, "status")
			w.want(ask, "checkout FETCH_HEAD", "filter.crypt.smudge")
			w.plain("r", "checkout FETCH_HEAD")
			w.wantMarks("smudge")
		})
	}
}

func TestMergeDriverAsksOnlyWhereItApplies(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Git("r", "config", "merge.npm.driver", w.Mark("driver"))
	for _, start := range []string{"-c side", "main"} {
		w.plain("r", "switch "+start)
		w.Write("r/file", start)
		w.Commit("r")
	}
	w.want(allow, "merge side")
	w.Write("r/.git/info/attributes", "file merge=npm\n")
	w.want(ask, "merge side", "merge.npm.driver")
	w.want(allow, "commit -am x")
	w.Trust("r")
	w.run("r", "merge side")
	w.wantMarks("driver")
}
