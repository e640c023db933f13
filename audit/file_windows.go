package audit

import (
	"io/fs"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// hookSuffix is what git also tries after a hook's name.
const hookSuffix = ".exe"

// noConfig is a config file that reads as empty and cannot be written.
const noConfig = os.DevNull

// fileBasicInfo is FILE_BASIC_INFO, the only place that has the change time.
type fileBasicInfo struct {
	created, accessed, modified, changed windows.Filetime
	_                                    uint64
}

func openAttributes(path string) (windows.Handle, error) {
	const maxPath = 248
	if len(path) >= maxPath && !strings.HasPrefix(path, `\\`) {
		path = `\\?\` + path
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	return windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, shareAll, nil,
		windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
}

func statFile(path string) (fileState, error) {
	handle, err := openAttributes(path)
	if err != nil {
		return fileState{}, err
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // nothing was written
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &info); err != nil {
		return fileState{}, err
	}
	var times fileBasicInfo
	if err := windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo,
		(*byte)(unsafe.Pointer(&times)), uint32(unsafe.Sizeof(times))); err != nil {
		return fileState{}, err
	}
	return fileState{
		Size:     int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		Modified: times.modified.Nanoseconds(),
		Changed:  times.changed.Nanoseconds(),
		Device:   uint64(info.VolumeSerialNumber),
		File:     uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
	}, nil
}

// finalPath asks Windows, as git does. filepath.EvalSymlinks leaves junctions alone.
func finalPath(path string) (string, error) {
	handle, err := openAttributes(path)
	if err != nil {
		return "", err
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // nothing was written
	for size := uint32(windows.MAX_PATH); ; {
		buffer := make([]uint16, size)
		needed, err := windows.GetFinalPathNameByHandle(handle, &buffer[0], size, 0)
		if err != nil {
			return "", err
		}
		if needed < size {
			final := windows.UTF16ToString(buffer)
			if share, isShare := strings.CutPrefix(final, `\\?\UNC\`); isShare {
				return `\\` + share, nil
			}
			return strings.TrimPrefix(final, `\\?\`), nil
		}
		size = needed + 1
	}
}

func searchable(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// executable is true of every file: git for Windows has no permission to go by.
func executable(fs.FileInfo) bool { return true }
