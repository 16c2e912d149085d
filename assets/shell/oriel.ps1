# Oriel's integration for PowerShell, which runs this file after the user's profile.
# It marks prompts and commands with OSC 133. The key tells these marks from imitations, and the
# serial numbers the prompts. The function that reads a line makes most of the marks, because
# profiles and virtual environments replace the prompt.

if (-not (Test-Path Variable:global:__Oriel)) {
    $global:__Oriel = @{ ReadLine = $null }
}
$global:__Oriel.Key = $env:ORIEL_SHELL_KEY
$global:__Oriel.IsAgent = "$env:ORIEL_SHELL_FLAGS" -like '*agent*'
$global:__Oriel.Serial = 0
$global:__Oriel.Running = $false
$global:__Oriel.HasFailed = $false
# The console host of an older Windows passes a mark on at once, ahead of the text that it has yet to
# paint, and drops one of more than 256 characters.
$global:__Oriel.HasOldConsole = [Environment]::OSVersion.Platform -eq 'Win32NT' -and
    [Environment]::OSVersion.Version.Build -lt 26100
Remove-Item Env:ORIEL_SHELL_KEY, Env:ORIEL_SHELL_FLAGS, Env:ORIEL_SHELL_RC -ErrorAction Ignore

function global:__OrielMark([string] $Mark, [string] $Rest = '') {
    $signed = "oriel=$($global:__Oriel.Key);n=$($global:__Oriel.Serial)"
    if ($global:__Oriel.HasOldConsole) {
        [Threading.Thread]::Sleep(40)
        if ("$Mark;$signed$Rest".Length -gt 250) { $Rest = '' }
    }
    [Console]::Write("$([char]27)]133;$Mark;$signed$Rest$([char]7)")
}

function global:__OrielDirectory {
    $location = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation
    ";cwd_url=$([Uri]::EscapeDataString($location.ProviderPath))"
}

function global:__OrielLastError {
    if ($global:Error.Count) { $global:Error[0] }
}

# Whether the prompt is a debugger's, or another that a running command has opened.
function global:__OrielIsNested {
    $global:__Oriel.Running -and $global:NestedPromptLevel -gt 0
}

# The code of a failed line in which a program has exited with $Native. The line's code is that of its
# last statement, where a cmdlet may have failed since. Gives nothing if that cannot be told.
function global:__OrielCodeAfterProgram([int] $Native, [bool] $HasThrown) {
    $state = $global:__Oriel
    $problem = __OrielLastError
    if ([object]::ReferenceEquals($problem, $state.LastError)) { return $Native }
    if ($problem -isnot [Management.Automation.ErrorRecord]) { return 1 }
    if ($problem.FullyQualifiedErrorId -match '^NativeCommandError|^ProgramExited') { return $Native }
    if ($HasThrown) { return 1 }
    # An error within a script or a function is not what has made it fail.
    $origin = $problem.InvocationInfo
    $statement = $state.Syntax.EndBlock.Statements | Select-Object -Last 1
    if (-not $origin -or $origin.ScriptName -or -not $statement) { return $Native }
    # Write-Error names the call of the script that it is in as its origin.
    $isWritten = $problem.FullyQualifiedErrorId -match 'WriteErrorException'
    if ($isWritten -and $origin.MyCommand -is [Management.Automation.ExternalScriptInfo]) { return $Native }
    $start = $statement.Extent.StartScriptPosition
    $isOnFirstLine = $origin.ScriptLineNumber -eq $start.LineNumber
    if ($origin.ScriptLineNumber -lt $start.LineNumber) { return $Native }
    if ($isOnFirstLine -and $origin.OffsetInLine -lt $start.ColumnNumber) { return $Native }
    if ($statement -is [Management.Automation.Language.PipelineAst]) { 1 }
}

function global:__OrielHasRunNothing {
    $state = $global:__Oriel
    $command = $state.Syntax.Find({ $args[0] -is [Management.Automation.Language.CommandAst] }, $false)
    -not $command -and [object]::ReferenceEquals((__OrielLastError), $state.LastError)
}

# Ends the running command, once. A code in LASTEXITCODE counts only if this command put it there.
function global:__OrielEnd([bool] $Succeeded) {
    $state = $global:__Oriel
    if (-not $state.Running -or (__OrielIsNested)) { return }
    $state.Running = $false
    $native = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
    $isNew = $null -ne $native -and -not [object]::ReferenceEquals($native, $state.Native)
    $last = Get-History -Count 1
    $code = if (-not $state.Parses) { 1 }
    elseif ($last -and $last.ExecutionStatus -eq 'Stopped') { 130 }
    elseif ($Succeeded) { 0 }
    elseif ($isNew -and $native) { __OrielCodeAfterProgram $native ($last -and $last.ExecutionStatus -eq 'Failed') }
    # What runs nothing, such as a definition, leaves `$?` as it was.
    elseif ($state.HasFailed -and (__OrielHasRunNothing)) { 0 }
    else { 1 }
    $state.HasFailed = -not $Succeeded
    __OrielMark "D;$code" (__OrielDirectory)
    if ($state.IsAgent) { [Console]::Write("$([char]27)]133;L$([char]7)") }
}

function global:__OrielLastId {
    Get-History -Count 1 | ForEach-Object Id
}

# Runs in place of the prompt, so that a command's end comes before it. An alias goes ahead of a
# function, so it stays whatever replaces that.
function global:__OrielPrompt {
    [bool] $succeeded = $?
    $state = $global:__Oriel
    # A command may call the prompt itself, and is not in the history until it has ended.
    if ($state.Running -and (-not $state.Parses -or (__OrielLastId) -ne $state.LastId)) {
        __OrielEnd $succeeded
    }
    # The user's prompt must find `$?` as it was.
    if (-not $succeeded) { Write-Error '' -ErrorAction Ignore }
    & $function:global:prompt
}
Set-Alias prompt __OrielPrompt -Scope Global

if (-not $global:__Oriel.ReadLine) {
    $global:__Oriel.ReadLine = if (Test-Path Function:PSConsoleHostReadLine) {
        $function:PSConsoleHostReadLine
    } else {
        { [Console]::ReadLine() }
    }
}

function global:PSConsoleHostReadLine {
    [bool] $succeeded = $?
    $state = $global:__Oriel
    if (__OrielIsNested) { return & $state.ReadLine }
    __OrielEnd $succeeded
    $state.Serial += 1
    __OrielMark 'B' (__OrielDirectory)
    [string] $line = & $state.ReadLine
    # The line editor takes no paste, so a command of several lines comes encoded.
    if ($line -cmatch '^#__oriel_secret (\S+)$') {
        $line = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($Matches[1]))
        [Console]::Write("$([char]27)]133;S;$($state.Key);ready$([char]7)")
    }
    if ($line.Trim()) {
        $state.LastId = __OrielLastId
        $mistakes = $null
        $state.Syntax = [Management.Automation.Language.Parser]::ParseInput($line, [ref] $null, [ref] $mistakes)
        $state.Parses = -not $mistakes
        $state.LastError = __OrielLastError
        $state.Native = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
        $state.Running = $true
        __OrielMark 'C' ";cmdline_url=$([Uri]::EscapeDataString($line.Substring(0, [Math]::Min($line.Length, 1000))))"
    }
    $line
}

# An agent's commands stay out of the person's history.
if ($global:__Oriel.IsAgent -and (Get-Command Set-PSReadLineOption -ErrorAction Ignore)) {
    Set-PSReadLineOption -HistorySaveStyle SaveNothing
}
