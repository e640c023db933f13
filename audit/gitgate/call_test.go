package gitgate

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"shellgate/internal/config"
)

func TestTierComesFromTheForm(t *testing.T) {
	t.Parallel()
	for tier, lines := range map[Tier]string{
		Read: `status -sb | diff HEAD -- --output=x | log -5 --oneline | show HEAD:f | shortlog -sn | describe --tags | blame -L1,2 f |
			rev-parse --git-dir | rev-list --count HEAD | ls-files dir | ls-tree -r HEAD | cat-file -p HEAD | count-objects -vH |
			for-each-ref refs/heads | reflog | reflog main | name-rev HEAD | show-ref | symbolic-ref --short HEAD |
			branch | branch -avv | branch --list 'x*' | branch --contains HEAD | branch --no-merged main | branch --sort -date | branch --show-current |
			tag | tag -l 'v*' | tag -n5 v1 | tag -v v1 | tag --points-at HEAD | remote | remote -v | remote get-url origin | remote show |
			config user.name | config get user.name | config --get-urlmatch http https://example.com | config --list | config --get-regexp a b |
			stash list | stash show -p | clean -n | clean -fdn | rm -n f | prune -n | apply --check p | commit --dry-run | reflog expire -n --all |
			grep -e -O | merge-base a b | worktree list | submodule | submodule status | bisect log | check-ignore f | archive HEAD |
			format-patch --stdout -1 | range-diff a...b | notes | sparse-checkout list | lfs ls-files | lfs track | fsck | version | --version |
			-C dir --no-pager log | hash-object f | ls-remote --get-url | push -h | commit --help | log --grep --output=x`,
		Write: `init | init --bare x | add -u | add -- -A | mv a b | rm f | rm -f --cached f | restore --staged f | restore --ours f |
			commit -m '--exec=x' | commit -C HEAD | commit -c HEAD | commit -am --amend | merge -s ours x | rebase --interactive main | rebase --abort |
			cherry-pick -x HEAD | revert HEAD | am p | apply p | reset HEAD~ | reset --soft HEAD~ | switch -c x | switch - | checkout -b x main |
			checkout --theirs f | stash | stash -m drop | stash pop | gc | branch x | branch --sort=refname x | branch -c a b | branch -d x |
			branch -u origin/x | branch -v x | tag v1 | tag --sort=refname v1 | tag -d v1 | symbolic-ref HEAD refs/heads/x | symbolic-ref -d X |
			config user.name x | config set user.name x | config --unset-a user.name | config --remove-sec user | config -- user.name x |
			branch -- x | remote add x ssh://git@example.com/r | remote -v rename a b | worktree add x | bisect start | notes --ref x add -m y |
			format-patch -1 | log --output=x | archive -ox.tar HEAD | hash-object -w f | lfs track '*.bin' | fsck --lost-found`,
		Fetch: `clone --bare x | clone -c user.name=x y | fetch -u | fetch --all | pull --rebase | ls-remote ssh://git@example.com/r | remote show origin |
			remote prune origin | remote update | remote add -f x y | submodule update --init | lfs pull`,
		Push: `push | push -u origin HEAD | push -o -f origin | push --force --no-force | push -nf | push origin : | lfs push origin main`,
		Destructive: `branch -D x | branch -df x | branch --delete --forc x | reset --hard | reset --har | reset HEAD~ --hard | clean -f | clean -fn --no-dry-run |
			checkout -- . | checkout main f | checkout -f main | switch --discard-changes x | restore f | restore -SW f | stash drop | stash clear |
			push -f | push -qf | push --force-w | push --mir | push origin +main | push origin :old | push origin -d old | push -o -- --force |
			reflog expire --all | reflog delete HEAD@{1} | gc --prune=now | prune | filter-branch --subdirectory-filter x | rm -rf dir |
			worktree remove -f x | update-ref -d refs/heads/x | submodule deinit -f x`,
	} {
		for line := range strings.SplitSeq(lines, "|") {
			if call, err := Parse(words(t, line)); err != nil {
				t.Errorf("%s: %v", line, err)
			} else if call.Tier != tier {
				t.Errorf("%s: %s, want %s", line, call.Tier, tier)
			}
		}
	}
}

func TestRefusedArguments(t *testing.T) {
	t.Parallel()
	for unknown, lines := range map[bool]string{
		false: `config -f x -l | config -fx -l | config --fil=x -l | config get --file x k | config -e | config edit | config --rename-section a b |
			credential fill | credential-store get | bisect run x | submodule foreach x | submodule -q foreach x | difftool -yxX | mergetool |
			filter-branch --tree-filter x | clone --templ=x y | init --template x | merge -s x y | rebase -fsNAME main | pull --strategy=x |
			diff --no-ext-diff --ext-diff | log --textconv | cat-file --textconv HEAD:f | grep --op=X y | grep -inOX y | grep -e -- -OX -e b |
			archive --remote=x HEAD | apply --unsafe-paths p | --config-env=a.b=X status | --exec-path=x status | format-patch --suffix=/x |
			bundle create x HEAD --output=y`,
		true: `stauts | -cfoo=bar status | --git-d=x status | -C | fetch --re | commit --nonsense | commit -Z | send-email x | remote --verb add x y |
			config --global set a.b c | FETCH`,
	} {
		for line := range strings.SplitSeq(lines, "|") {
			_, err := Parse(words(t, line))
			if refusal, refused := errors.AsType[*Refusal](err); !refused || refusal.Unknown != unknown || !strings.Contains(err.Error(), "; ") && !unknown {
				t.Errorf("%s: %#v", line, err)
			}
		}
	}
}

func TestEverySpellingThatStartsAProgramIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addOrigin()
	w.Write("r/file", "two\n")
	w.Commit("r")
	w.Write("program", w.Script("ran")+"exit 1\n")
	for line := range strings.SplitSeq(`fetch --upload-p=X origin | fetch --upl X origin | fetch origin main --upl=X | fetch -o -- --upl=X origin |
		pull --upl=X origin main | ls-remote --u=X origin | ls-remote --exec=X origin | push --rece=X origin main | push --e=X origin main |
		clone -quX ../origin.git a | clone -qnu X ../origin.git b | rebase --ex=X HEAD~ | rebase -qxX HEAD~ | rebase -qfx X HEAD~ | rebase HEAD~ --ex X`, "|") {
		line = strings.ReplaceAll(line, "X", `"'`+w.Slashed("program")+`'"`)
		w.want(config.Deny, line, "another program")
		if w.Try("r", words(t, line)...); w.Marks() != "ran" {
			t.Errorf("control: git %s started nothing", line)
		}
		if strings.Contains(line, "rebase") {
			w.plain("r", "rebase --abort")
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, line := range []string{"fetch -o -- --upl=x", "-C a -c b=c commit -qam x --no-verify", "notes --ref", "log -n -- --output x", "stash -u -- a"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		call, err := Parse(slices.Clone(args))
		if err != nil {
			if _, refused := errors.AsType[*Refusal](err); !refused {
				t.Fatalf("%q: %v is no refusal", args, err)
			}
			return
		}
		// Whatever follows, an option that comes first is an option.
		op, _ := findOperation(call.Operation)
		for program := range strings.FieldsSeq(op.programs) {
			armed := slices.Insert(slices.Clone(call.words), call.nameLength, "--"+program+"=x")
			if again, err := Parse(armed); err == nil && again.Operation == call.Operation {
				t.Fatalf("%q passes", armed)
			}
		}
		if again, err := Parse(call.words); err != nil || again.Tier != call.Tier {
			t.Fatalf("%q is %s, but the words that git gets are not: %v", args, call.Tier, err)
		}
	})
}
