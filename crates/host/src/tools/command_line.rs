//! Typing a command line at a shell's prompt, and only there.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::{Error, ErrorCode, Status};
use oriel_screen::Input;
use tokio::time::Instant;

use super::Context;
use super::context::invalid;
use super::input::{key, type_in};
use crate::launch::is_shell;
use crate::session::{State, Watch};
use crate::state::Hosted;
use crate::status::Phase;

/// How long a shell may take to start, or to draw its next prompt.
const PROMPT_PATIENCE: Duration = Duration::from_secs(10);
/// How long its line editor may then take to be ready.
const EDITOR_PATIENCE: Duration = Duration::from_secs(1);
/// Programs behind which there is a shell that our integration does not reach.
const REMOTE: [&str; 5] = ["ssh", "mosh", "mosh-client", "telnet", "et"];

/// Types the line at the prompt, and gives its command's id.
pub(super) async fn submit(
    context: &Context<'_>,
    hosted: &Arc<Hosted>,
    line: String,
) -> Result<u64, Error> {
    let line = line.replace("\r\n", "\n").trim_matches(['\n', '\r']).to_owned();
    if line.trim().is_empty()
        || line.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
    {
        return Err(invalid(
            "`command` must be text, not empty and with no control characters. For keys, use send_input.",
        ));
    }
    let has_tab = line.contains('\t');
    let needs_paste = has_tab || line.contains('\n');
    await_prompt(hosted, needs_paste).await;
    let (lines, is_shell, ssh) =
        (line.lines().count() as u64, hosted.shell.is_some(), hosted.ssh_profile.is_some());
    let admit = move |state: &mut State| {
        check_prompt(state, is_shell, ssh)?;
        if has_tab && state.status().foreground.as_deref() == Some("fish") {
            return Err(ErrorCode::Unsupported.with(
                r"fish drops tabs from a pasted line. Nothing was typed. Write each as \t.",
            ));
        }
        if needs_paste && !state.terminal.modes().bracketed_paste {
            return Err(ErrorCode::Unsupported.with(
                "this shell has bracketed paste off, so it would act on newlines and tabs as keys. Give one line.",
            ));
        }
        let now = state.now();
        Ok(state.commands.submit(now, lines))
    };
    type_in(context, hosted, vec![Input::Paste(line), key("enter")?], admit).await
}

/// Gives a shell that is about to be ready the time to get there.
async fn await_prompt(hosted: &Hosted, needs_paste: bool) {
    let integrated = hosted.shell.as_ref().is_some_and(|shell| shell.key.is_some());
    let mut watch = Watch::new(&hosted.session);
    let prompted = |state: &mut State| {
        let coming = match (state.judge.phase(), state.status().status) {
            (_, Status::Exited) => false,
            (Phase::Unmarked, Status::Running) => integrated && state.commands.latest().is_none(),
            (phase, _) => phase == Phase::Prompting && state.judge.is_integrated(),
        };
        (!coming).then_some(())
    };
    watch.until(Instant::now() + PROMPT_PATIENCE, prompted).await;
    let clear = |state: &mut State| {
        // Fish shows a line that it has refused once more, before our integration drops it.
        let refused = state.commands.latest().is_some_and(|command| command.rejected);
        let at_prompt = state.commands.prompt().is_some();
        let dropping = refused && (!at_prompt || state.has_draft());
        let no_paste_yet = needs_paste && at_prompt && !state.terminal.modes().bracketed_paste;
        (!dropping && !no_paste_yet).then_some(())
    };
    watch.until(Instant::now() + EDITOR_PATIENCE, clear).await;
}

/// Refuses unless a shell with our integration is at an empty prompt.
fn check_prompt(state: &mut State, session_is_shell: bool, ssh: bool) -> Result<(), Error> {
    let busy = |why: &str| Err(ErrorCode::SessionBusy.with(format!("{why} Nothing was typed.")));
    if state.judge.is_integrated() && state.judge.phase() == Phase::Prompt {
        if state.has_draft() {
            return busy(
                "part of a line is typed at the prompt. If it is yours, clear it with send_input ctrl+c.",
            );
        }
        return Ok(());
    }
    state.probe();
    let (status, facts) = (state.status(), &state.judge.probe().facts);
    let program = status.foreground.unwrap_or_default();
    let integrated = state.judge.is_integrated();
    let other_shell = is_shell(&program)
        && status.status != Status::Running
        && !(integrated && facts.leader_in_foreground);
    if ssh
        || other_shell
        || REMOTE.contains(&program.as_str())
        || session_is_shell && !integrated && facts.leader_in_foreground
    {
        return Err(ErrorCode::Unsupported.with(format!(
            "{program} here has no Oriel shell integration, so no exit code can be known. Nothing \
             was typed. Use send_input with `until`, or spawn a bash, zsh or fish session."
        )));
    }
    if state.judge.phase() == Phase::Submitted {
        return busy(
            "the shell has not finished with the last line. Read the screen; send_input ctrl+c drops it.",
        );
    }
    let pick_up = if integrated { "run_command without `command` waits for it; " } else { "" };
    busy(&format!(
        "{program} has the terminal ({}). {pick_up}send_input types into it.",
        status.status
    ))
}
