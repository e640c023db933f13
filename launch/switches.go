package launch

import (
	_ "embed"
	"path"
	"slices"
	"strings"
)

//go:embed switches.bash
var switchFunctions string

// wrapperFor names the function of switches.bash that calls a program, if it needs one.
func wrapperFor(word string) string {
	const longestPath = 260
	if len(word) > longestPath {
		return ""
	}
	switch strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe"), ".com") {
	case "attrib", "bcdedit", "certutil", "chkdsk", "choice", "cipher", "cl", "cmd", "cmdkey", "compact", "csc",
		"cscript", "devenv", "dism", "driverquery", "dumpbin", "editbin", "explorer", "fc", "findstr", "forfiles",
		"fsutil", "getmac", "gpresult", "gpupdate", "icacls", "ipconfig", "iscc", "makensis", "msbuild", "msiexec",
		"net", "netsh", "nmake", "powercfg", "reg", "regsvr32", "robocopy", "sc", "schtasks", "setx", "sfc",
		"shutdown", "signtool", "subst", "systeminfo", "takeown", "taskkill", "tasklist", "tree", "tzutil",
		"w32tm", "wevtutil", "where", "whoami", "wmic", "wscript", "xcopy":
		return "__shellgate_windows"
	case "docker", "docker-compose", "kubectl", "nerdctl", "podman":
		return "__shellgate_container"
	case "env", "nice", "nohup", "timeout", "winpty", "xargs":
		return "__shellgate_wrapper"
	default:
		return ""
	}
}

// switchWrappers returns bash that keeps MSYS from turning switches such as /c
// into paths, for the programs that a script mentions. The script itself is not
// touched, and every other program still gets its paths converted.
func switchWrappers(script string) string {
	const mostWrapped = 100
	var wrapped, wrappers, switched []string
	for word := range strings.FieldsFuncSeq(script, endsProgramName) {
		function := wrapperFor(word)
		if function == "" || word[0] == '-' || slices.Contains(wrapped, word) || len(wrapped) == mostWrapped {
			continue
		}
		wrapped = append(wrapped, word)
		definition := "__shellgate_wrap " + word + " " + function
		if function == "__shellgate_wrapper" {
			wrappers = append(wrappers, definition)
		} else {
			switched = append(switched, definition)
		}
	}
	if len(switched) == 0 {
		return ""
	}
	if strings.Contains(script, "PATH") { // a program that is missing now may be there later
		switched = slices.Insert(switched, 0, "__shellgate_path_may_change=1")
	}
	return switchFunctions + strings.Join(append(switched, wrappers...), "\n")
}

func endsProgramName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_-./", r)
}
