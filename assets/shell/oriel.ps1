# Oriel's integration for PowerShell, which runs this file after the user's profile.
# It marks prompts and commands with OSC 133. The key tells these marks from imitations.

$script:OrielKey = $env:ORIEL_SHELL_KEY
$script:OrielPrompt = $function:prompt
Remove-Item Env:ORIEL_SHELL_KEY, Env:ORIEL_SHELL_FLAGS -ErrorAction Ignore

function global:Get-OrielMark([string] $Mark) {
    "$([char]27)]133;$Mark;oriel=$script:OrielKey$([char]7)"
}

function global:prompt {
    [int] $code = if ($?) { 0 } elseif ($global:LASTEXITCODE) { $global:LASTEXITCODE } else { 1 }
    [Console]::Write((Get-OrielMark "D;$code") + (Get-OrielMark 'A'))
    "$(& $script:OrielPrompt)$(Get-OrielMark 'B')"
}

if (Test-Path Function:PSConsoleHostReadLine) {
    $script:OrielReadLine = $function:PSConsoleHostReadLine
    function global:PSConsoleHostReadLine {
        [string] $line = & $script:OrielReadLine
        if ($line.Trim()) { [Console]::Write((Get-OrielMark 'C')) }
        $line
    }
}
