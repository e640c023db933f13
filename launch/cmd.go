package launch

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"shellgate/internal/charset"
)

// dirVariable carries the working directory into a batch file, whose text would
// need escapes for % and depend on the code page.
const dirVariable = "__SHELLGATE_DIR"

// prepareCmd completes a cmd command. cmd starts in the script's folder and is
// given its bare name, the only form that survives & ( ) ^ , ; and % in the path.
func (l *Launcher) prepareCmd(c *command, text string) (*scriptFile, error) {
	batch, err := batchFile(text, c.dir, l.Settings.Shell.CmdCodePage)
	if err != nil {
		return nil, err
	}
	carrier, err := l.namedScriptFile(".cmd")
	if err != nil {
		return nil, err
	}
	c.env = c.env.With(dirVariable, c.dir)
	c.dir = filepath.Dir(carrier.path)
	c.argv = append(c.argv, "/d", "/q", "/e:on", "/v:off", "/c", `.\`+filepath.Base(carrier.path))
	return carrier, carrier.fill(batch)
}

// batchFile wraps a script. It ends with the script's own last line, since that decides the exit code.
func batchFile(text, dir string, codePage int) (string, error) {
	const longestLine = 8191
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		if len(line) > longestLine && len(utf16.Encode([]rune(line))) > longestLine {
			return "", fmt.Errorf("line %d is longer than cmd's limit of %d characters; split it, or use --shell bash", i+1, longestLine)
		}
	}
	const cannotEnter = ` || (echo shellgate: cmd cannot enter the working directory 1>&2 & exit /b 125)`
	header := []string{"@echo off", fmt.Sprintf(`"%%SystemRoot%%\System32\chcp.com" %d <nul >nul`, codePage)}
	if strings.HasPrefix(dir, `\\`) { // cmd needs a drive letter for a share, and must give it back
		header = append(header, `pushd "%`+dirVariable+`%"`+cannotEnter,
			"call :shellgate_script", "popd & exit /b %errorlevel%", ":shellgate_script")
	} else {
		header = append(header, `cd /d "%`+dirVariable+`%"`+cannotEnter)
	}
	header = append(header, `set "`+dirVariable+`="`)
	batch := strings.Join(append(header, lines...), "\r\n") + "\r\n"
	if codePage == charset.UTF8CodePage {
		return batch, nil
	}
	set, err := charset.ForCodePage(codePage)
	if err == nil {
		batch, err = set.NewEncoder().String(batch)
	}
	if err != nil {
		return "", fmt.Errorf("the script cannot be written in code page %d: %w; unset shell.cmd_code_page", codePage, err)
	}
	return batch, nil
}
