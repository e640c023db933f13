$__sgRun = { . $__sgBlock } # On line 1, which PowerShell does not quote in its error messages.
# This is one command-line argument, for PowerShell 5.1 too: it holds no double quote.
$ProgressPreference = 'SilentlyContinue'
$OutputEncoding = [Console]::OutputEncoding = [Console]::InputEncoding = [Text.UTF8Encoding]::new($false)
if ($PSVersionTable.PSVersion.Major -lt 6) {
  # 5.1 would read and write files in the system's code page.
  foreach ($__sg in 'Get-Content', 'Set-Content', 'Add-Content', 'Out-File', 'Select-String', 'Import-Csv', 'Export-Csv') {
    $PSDefaultParameterValues[$__sg + ':Encoding'] = 'UTF8'
  }
}
# This finds a directory, a NUL and a script in $__sg, and leaves the exit code there.
$__sgCall = {
  $__sg = $__sg.Split([char[]]@(0), 2)
  try {
    if ($__sg[0]) {
      Set-Location -LiteralPath $__sg[0] -ErrorAction Stop
      [Environment]::CurrentDirectory = $__sg[0]
      if ($env:PWD) { $env:PWD = $__sg[0] }
    }
  } catch { . $__sgFail }
  $__sgErrors = $null
  $__sgTree = [Management.Automation.Language.Parser]::ParseInput($__sg[1], [ref]$null, [ref]$__sgErrors)
  if ($__sgErrors) {
    [Console]::Error.WriteLine([Management.Automation.ParseException]::new($__sgErrors).Message)
    exit 1
  }
  # $? tells how the script ended only from inside it. Named blocks allow no line after them.
  $__sgOK = $true
  $__sgLast = $null
  if ($__sgTree.EndBlock.Unnamed -and $__sgTree.EndBlock.Statements.Count) {
    $__sgLast = $__sgTree.EndBlock.Statements[$__sgTree.EndBlock.Statements.Count - 1].Extent
    $__sg[1] += [string][char]10 + [char]10 + '$global:__sgOK = $?'
  }
  $__sgBlock = [scriptblock]::Create($__sg[1])
  . $__sgRun
  Set-StrictMode -Off
  $__sg = 0
  if (-not $__sgOK) {
    # A cmdlet that fails leaves LASTEXITCODE as some earlier program set it.
    $__sg = if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }
    $__sgAt = if ($Error.Count) { $Error[0].InvocationInfo }
    if ($__sgAt -and ($__sgAt.ScriptLineNumber -gt $__sgLast.StartLineNumber -or
        $__sgAt.ScriptLineNumber -eq $__sgLast.StartLineNumber -and $__sgAt.OffsetInLine -ge $__sgLast.StartColumnNumber)) {
      $__sg = if ($Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { $LASTEXITCODE } else { 1 }
    }
  }
}
$__sgFail = {
  [Console]::Error.WriteLine('shellgate: ' + $_.Exception.Message)
  exit 125
}
$__sgFile = $env:__SHELLGATE_SCRIPT
if ($__sgFile -notlike '*\*') { $__sgFile = '/dev/fd/' + $__sgFile }
$__sgGate = $env:__SHELLGATE_GATE
$env:__SHELLGATE_SCRIPT = $env:__SHELLGATE_GATE = $null
if ($__sgGate) {
  # A waiting shell rehearses a call, which loads what most scripts need, then blocks until the script is there.
  $__sg = $PWD.Path + [char]0 + '$null = Get-Item . | Select-Object Name | Out-String'
  . $__sgCall
  $__sg = [IO.Pipes.AnonymousPipeClientStream]::new('In', $__sgGate)
  if ($__sg.ReadByte() -lt 0) { exit 125 }
  $__sg.Dispose()
}
try { $__sg = [IO.File]::ReadAllText($__sgFile) } catch { . $__sgFail }
. $__sgCall
# Unlike exit, this lets tables that are still being laid out be written.
$Host.SetShouldExit($__sg)
