# Oriel's integration for nushell, which is typed into it. Nushell marks its prompts by itself, but any
# output can imitate those marks. So two hooks sign the start and the end of each command with the key.
# It is one block, so that the line editor reads all of it even without bracketed paste.
do --env {|key|
    # An older nushell has no jobs.
    let frozen_jobs = {|| try { job list | where type == frozen | get id } catch { [] } }
    # Once its directory is gone, nushell fails at a plain `print` and at all that involves a path.
    let has_directory = {|| try { $env.PWD | path exists } catch { false } }
    let start = {||
        let line = commandline | str trim | str substring --grapheme-clusters 0..999
        $env.__oriel_before = {frozen: (do $frozen_jobs), thaws: ($line =~ '\b(unfreeze|fg)\b')}
        if $line != '' { print --raw -n $"\e]133;C;oriel=($key);cmdline_url=($line | url encode)\a" }
    }
    let end = {||
        let is_unix = $nu.os-info.family == unix
        let given = $env.LAST_EXIT_CODE
        let frozen = do $frozen_jobs
        let before = $env.__oriel_before? | default {frozen: $frozen, thaws: false}
        let froze_again = $before.thaws and $frozen != [] and $frozen == $before.frozen
        let froze = $froze_again or ($frozen | any {|id| $id not-in $before.frozen })
        # It gives the number of a signal with a minus, where other shells add it to 128, and 0 after Ctrl+Z.
        let code = if $is_unix and $given < 0 { 128 - $given } else if $given == 0 and $froze { 148 } else { $given }
        print --raw -n $"\e]133;D;($code);oriel=($key);cwd_url=($env.PWD | url encode)\a"
        # Unlike other shells it keeps the settings of a killed program, even if the line then succeeds.
        if $is_unix and (do $has_directory) and (which stty | is-not-empty) {
            let settings = ^stty -a | complete | get stdout
            if $settings =~ tab3 { ^stty tab0 | complete }
            if $code != 0 and $settings =~ '-(isig|icanon|opost|echo )' {
                ^stty isig icanon iexten echo icrnl opost onlcr | complete
            }
        }
        null
    }
    $env.config.shell_integration.osc133 = true
    let others = {|| default [] | where {|hook| ($hook | describe) !~ oriel } }
    # It then also runs only the first hook of each kind.
    let early_start = {|| if not (do $has_directory) { do --env $start } }
    let theirs = $env.config.hooks.pre_execution? | do $others
    $env.config.hooks.pre_execution = [{oriel: true, code: $early_start}] | append $theirs | append {oriel: true, code: $start}
    $env.config.hooks.pre_prompt = $env.config.hooks.pre_prompt? | do $others | prepend {oriel: true, code: $end}
}
