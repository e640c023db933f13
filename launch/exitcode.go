package launch

import "strconv"

const (
	sigkill = 9
	// forcedExitCode is what the members of a terminated job exit with.
	forcedExitCode = 128 + sigkill
)

// windowsExitStatus reads a Windows exit code. An MSYS program that dies of a
// signal gives its number in the second byte, which must not pass for success
// where only the low byte is seen.
func windowsExitStatus(code uint32, msys, forced bool) exitStatus {
	const lastSignal = 64
	status := exitStatus{code: int(code), native: int(code)}
	switch signal := int(code >> 8); {
	case forced && code == forcedExitCode:
		status.code, status.signal = 0, sigkill
	case msys && code&0x7f == 0 && signal >= 1 && signal <= lastSignal:
		status.code, status.signal = 0, signal
	}
	return status
}

func msysSignalName(number int) string {
	names := [...]string{
		1: "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "EMT", "FPE", "KILL", "BUS", "SEGV", "SYS", "PIPE", "ALRM", "TERM",
		30: "USR1", "USR2",
	}
	if number < len(names) && names[number] != "" {
		return "SIG" + names[number]
	}
	return "SIG" + strconv.Itoa(number)
}
