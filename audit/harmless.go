package audit

import "strings"

// harmlessKeys are the keys that start no program, reach no outside file and
// redirect nothing, whatever their value. The table takes precedence. A * is
// used only where git's own names are open-ended or all of one kind, so that a
// key which a later git adds is noted instead of assumed to be safe.
//
// Each line is a section, then its keys.
const harmlessKeys = `
add ignoreerrors interactive.usebuiltin
advice *
am keepcr messageid threeway
apply ignorewhitespace whitespace
attr tree
author email name
bitmappseudomerge *.*
blame blankboundary coloring date markignoredlines markunblamablelines showemail showroot
branch autosetupmerge autosetuprebase sort *.description *.merge *.rebase *.vscode-merge-base *.gh-merge-base *.github-pr-owner-number *.github-pr-base-branch
bundle * *.*
checkout defaultremote guess thresholdforparallelism workers
clean requireforce
clone defaultremotename filtersubmodules rejectshallow
color * *.*
column *
commit cleanup gpgsign status verbose
commitgraph *
committer email name
completion commands
core abbrev alternaterefsprefixes autocrlf bare bigfilethreshold checkroundtripencoding checkstat commentchar commentstring commitgraph compression createobject deltabasecachelimit eol filemode filesreflocktimeout fscache fsmonitorhookversion fsync fsyncmethod fsyncobjectfiles hidedotfiles ignorecase ignorestat lockfilepid logallrefupdates longpaths loosecompression maxtreedepth multipackindex notesref packedgitlimit packedgitwindowsize packedrefstimeout precomposeunicode prefersymlinkrefs preloadindex quotepath repositoryformatversion restrictinheritedhandles safecrlf sharedrepository sparsecheckout sparsecheckoutcone splitindex symlinks trustctime untrackedcache usereplacerefs warnambiguousrefs whitespace
credential interactive protectprotocol sanitizeprompt usehttppath username *.interactive *.protectprotocol *.sanitizeprompt *.usehttppath *.username *.provider
credentialcache ignoresighup
credentialstore locktimeoutms
diff algorithm autorefreshindex colormoved colormovedws context dirstat dstprefix guitool ignoresubmodules indentheuristic interhunkcontext mnemonicprefix noprefix relative renamelimit renames srcprefix statgraphwidth statnamewidth submodule suppressblankempty tool trustexitcode wordregex wserrorhighlight *.algorithm *.binary *.cachetextconv *.funcname *.trustexitcode *.wordregex *.xfuncname
difftool guidefault prompt trustexitcode
extensions compatobjectformat noop objectformat partialclone preciousobjects relativeworktrees submodulepathconfig worktreeconfig
fastimport unpacklimit
feature experimental manyfiles
fetch all bundlecreationtoken fsck.* fsckobjects negotiationalgorithm output parallel prune prunetags recursesubmodules showforcedupdates unpacklimit writecommitgraph
filter *.required
format attach cc commitlistformat coverfromdescription coverletter encodeemailheaders filenamemaxlength forceinbodyfrom from headers mboxrd noprefix notes numbered pretty signoff signature subjectprefix thread to useautobase
fsck *
fsmonitor allowremote
gc aggressivedepth aggressivewindow auto autodetach autopacklimit bigpackthreshold cruftpacks logexpiry maxcruftsize packrefs pruneexpire reflogexpire reflogexpireunreachable repackfilter rerereresolved rerereunresolved worktreepruneexpire writecommitgraph *.reflogexpire *.reflogexpireunreachable
gitcvs * *.*
gitflow *.*
gitweb *
gpg format mintrustlevel
grep column extendedregexp fallbacktonoindex fullname linenumber patterntype threads
gui *
guitool *.*
help browser format
hook jobs *.enabled *.event *.jobs *.parallel
http emptyauth keepalivecount keepaliveidle keepaliveinterval lowspeedlimit lowspeedtime maxrequests maxretries maxretrytime minsessions noepsv pinnedpubkey postbuffer proactiveauth proxyauthmethod proxysslcertpasswordprotected retryafter schannelcheckrevoke schannelusesslcainfo sslbackend sslcertpasswordprotected sslcerttype sslcipherlist sslkeytype ssltry sslversion useragent version *.emptyauth *.lowspeedlimit *.lowspeedtime *.postbuffer *.proactiveauth *.sslbackend *.useragent *.version
i18n commitencoding logoutputencoding
imap authmethod folder host pass port preformattedhtml sslverify user
index recordendofindexentries recordoffsettable skiphash sparse threads version
init defaultbranch defaultobjectformat defaultrefformat defaultsubmodulepathconfig templatedir
instaweb local port
interactive singlekey
lfs allowincompletepush concurrenttransfers fetchexclude fetchinclude locksverify repositoryformatversion skipdownloaderrors *.access *.concurrent *.direction *.locksverify *.priority
log abbrevcommit date decorate excludedecoration follow graphcolors initialdecorationset mailmap showroot showsignature
lsrefs unborn
mailinfo scissors
mailmap blob
maintenance auto autodetach strategy *.auto *.batchsize *.enabled *.schedule *.splitfactor
man viewer
merge autostash branchdesc conflictstyle default defaulttoupstream directoryrenames ff guitool log renamelimit renames renormalize stat suppressdest tool verbosity verifysignatures *.name *.recursive
mergetool guidefault hideresolved keepbackup keeptemporaries prompt writetotemp *.hasoutput *.hideresolved *.layout *.trustexitcode *.useautomerge
notes displayref mergestrategy rewritemode rewriteref rewrite.* *.mergestrategy
pack *
pretty *
promisor advertise checkfields quiet sendfields storefields
protocol version
pull autostash ff rebase
push autosetupremote default followtags gpgsign negotiate pushoption recursesubmodules usebitmaps useforceifincludes
rebase abbreviatecommands autosquash autostash backend forkpoint maxlabellength missingcommitscheck rebasemerges reschedulefailedexec stat updaterefs
receive advertiseatomic advertisepushoptions autogc certnonceseed certnonceslop denycurrentbranch denydeletecurrent denydeletes denynonfastforwards fsck.* fsckobjects hiderefs keepalive maxinputsize procreceiverefs shallowupdate unpacklimit updateserverinfo
reftable *
remote *.fetch *.followremotehead *.gh-resolved *.negotiationinclude *.negotiationrestrict *.partialclonefilter *.promisor *.proxyauthmethod *.prune *.prunetags *.serveroption *.skipdefaultupdate *.skipfetchall *.tagopt
remotes *
repack *
replay refaction
rerere autoupdate enabled
revert reference
safe barerepository directory
sendemail * *.*
showbranch default
sideband allowcontrolcharacters *.allowcontrolcharacters
sparse expectfilesoutsideofpatterns
splitindex maxpercentchange sharedindexexpire
ssh variant
stash index showincludeuntracked showpatch showstat
status *
submodule active alternateerrorstrategy alternatelocation fetchjobs propagatebranches recurse *.active *.branch *.fetchrecursesubmodules *.ignore *.shallow
tag forcesignannotated gpgsign sort
tar umask *.remote
trace2 *
trailer ifexists ifmissing separators where *.ifexists *.ifmissing *.key *.where
transfer advertiseobjectinfo advertisesid credentialsinurl fsckobjects hiderefs unpacklimit
uploadarchive allowunreachable
uploadpack allowanysha1inwant allowfilter allowreachablesha1inwant allowrefinwant allowtipsha1inwant hiderefs keepalive packobjectshook
uploadpackfilter allow *.allow tree.maxdepth
user email name signingkey useconfigonly
versionsort suffix
web browser
worktree guessremote userelativepaths
`

func harmlessKey(key Key) bool {
	parts := key.parts()
	_, line, found := strings.Cut(harmlessKeys, "\n"+parts.section+" ")
	if !found {
		return false
	}
	line, _, _ = strings.Cut(line, "\n")
	for pattern := range strings.SplitSeq(line, " ") {
		subsection, name, nested := strings.Cut(pattern, ".")
		if !nested {
			subsection, name = "", pattern
		}
		if nested == parts.nested && oneOf(subsection, "*", parts.subsection) && oneOf(name, "*", parts.name) {
			return true
		}
	}
	return false
}

// Privileged reports whether a key can do harm from the user's config or the
// command line whatever its value. Git ignores most of these in a repository,
// so they are no findings there.
func (k Key) Privileged() bool {
	return k.Matches("include.path includeif.*.path safe.* init.templatedir uploadpack.packobjectshook " +
		"hook.*.event trace2.normaltarget trace2.perftarget trace2.eventtarget")
}
