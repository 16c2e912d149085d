//! `send_input` and `generate-input`.

use std::time::Duration;

use oriel_protocol::tools::{GenerateInput, Generated, InputSent, SendInput};
use oriel_protocol::viewer::{Answer, ViewerCall};
use oriel_protocol::{Error, ErrorCode};
use oriel_screen::{Input, Key, KeyAction};
use oriel_session::{Ending, Scope, Start, Wait, Waited, key_stroke, mouse_gesture};

use super::context::{budget, invalid, millis, pattern};
use super::new_output::{Output, match_of};
use super::text::{self, Layout};
use super::{Context, Outcome};
use crate::state::AnySession;

const DEFAULT_TIMEOUT_MS: u64 = 2000;
const MAX_KEYS: usize = 10_000;
/// Each Escape is followed by a pause, during which no other agent can type.
const MAX_ESCAPES: usize = 50;
const WINDOW_PATIENCE: Duration = Duration::from_secs(5);

pub(super) async fn send_input(context: &Context<'_>, arguments: SendInput) -> Outcome {
    let hosted = context.session(&arguments.session)?;
    let until = pattern("until", arguments.until.as_deref())?;
    let budget = budget(arguments.max_bytes)?;
    let timeout_ms = arguments.timeout_ms.or(until.is_none().then_some(DEFAULT_TIMEOUT_MS));
    // A bad timeout is refused before anything is sent. The time itself counts from afterwards.
    context.deadline(timeout_ms)?;
    let silence = arguments.quiet_ms.map(millis);
    let if_revision = arguments.if_revision;
    let sent =
        context.acted.once(&hosted, hosted.session.send(inputs(arguments)?, if_revision)).await?;
    context.journal("ok");

    let revision_before = sent.revision_before;
    let has_until = until.is_some();
    let scope = match (&until, silence) {
        (Some(_), _) => Scope::Job,
        (None, Some(_)) => Scope::Output,
        (None, None) => Scope::Input,
    };
    let start = Start::Input(Box::new(sent));
    let wait = Wait { pattern: until, statuses: Vec::new(), silence, start, scope };
    let cursor = context.cursor(&hosted);
    let waited = hosted.session.wait(wait, &cursor, context.deadline(timeout_ms)?).await;
    let output = Output::of_wait(hosted.id, &waited, budget).await;
    let (matched_line, details) = match_of(&hosted, &waited);
    let suggestion = waited.text.suggestion().filter(|text| output.text.contains(text));
    let result = InputSent {
        revision_before,
        revision: waited.revision,
        settled: !matches!(waited.ending, Ending::Timeout),
        matched: has_until.then_some(matched_line.is_some()),
        matched_line,
        details,
        status: waited.status.clone(),
        output: output.text,
        suggestion,
        truncated: output.truncated,
        missing: output.missing,
    };
    context.advance(&hosted, &waited.told);
    context.reply(result, |sent| {
        let mut heading = describe(&sent, &waited);
        if let Some(end) = &waited.command_end {
            heading += &format!("; the command ended{}", text::with_exit_code(end.exit_code));
        }
        heading += text::new_image(&waited);
        heading += &format!("; {}", text::session_is(&hosted, &sent.status, sent.revision));
        let layout = Layout::new(&heading).asking(sent.status.kind).missing(&sent.missing);
        layout.body(&sent.output) + &text::suggestion(sent.suggestion.as_deref())
    })
}

/// How the wait after the input ended.
fn describe(sent: &InputSent, waited: &Waited) -> String {
    if let Some(line) = &sent.matched_line {
        return format!("sent, and `until` {}", text::matched(line, &sent.details));
    }
    let words = match (sent.matched, &waited.ending) {
        (Some(_), Ending::Timeout) => "sent; timed out before `until` matched",
        (Some(_), Ending::Prompt) => "sent; it asked for input before `until` matched",
        (Some(_), Ending::Silence) => "sent; it fell silent before `until` matched",
        (Some(_), _) => "sent; it ended before `until` matched",
        (None, Ending::Timeout) if sent.revision == sent.revision_before => {
            "sent; the screen has not changed"
        }
        (None, Ending::Timeout) => "sent; it had not settled at the timeout; wait_for waits on",
        (None, _) => "settled",
    };
    words.into()
}

fn inputs(arguments: SendInput) -> Result<Vec<Input>, Error> {
    let SendInput { text, paste, keys, mouse, submit, .. } = arguments;
    let keys = keys.unwrap_or_default();
    let strokes = keys.iter().take(MAX_KEYS + 1).map(|name| key_stroke(name));
    let strokes = strokes.collect::<Result<Vec<_>, _>>().map_err(invalid)?;
    let is_escape = |input: &&Input| matches!(input, Input::Key(key) if key.key == Key::Escape && key.action == KeyAction::Press);
    if strokes.len() > MAX_KEYS || strokes.iter().flatten().filter(is_escape).count() > MAX_ESCAPES
    {
        return Err(ErrorCode::LimitExceeded.with(format!(
            "one call takes at most {MAX_KEYS} keys, {MAX_ESCAPES} of them Escape. Send fewer at a time."
        )));
    }
    let mut inputs = Vec::new();
    inputs.extend(text.map(Input::Text));
    inputs.extend(paste.map(Input::Paste));
    inputs.extend(strokes.into_iter().flatten());
    if let Some(mouse) = &mouse {
        inputs.extend(mouse_gesture(mouse).map_err(invalid)?);
    }
    if submit.unwrap_or_default() {
        inputs.extend(key_stroke("enter").map_err(invalid)?);
    }
    if inputs.is_empty() {
        return Err(invalid("there is nothing to send. Give text, paste, keys, mouse or submit."));
    }
    Ok(inputs)
}

pub(super) async fn generate_input(context: &Context<'_>, arguments: GenerateInput) -> Outcome {
    let session = context.any_session(&arguments.session)?;
    let id = session.id();
    let events = match (arguments.key, arguments.text, arguments.mouse) {
        (Some(name), None, None) => {
            let [press, _release] = key_stroke(&name).map_err(invalid)?;
            vec![press]
        }
        (None, Some(text), None) => vec![Input::Text(text)],
        (None, None, Some(mouse)) => mouse_gesture(&mouse).map_err(invalid)?,
        _ => return Err(invalid("give exactly one of key, text and mouse")),
    };
    if let AnySession::Local(hosted) = &session {
        hosted.session.admit_agent().await?;
    }
    let mut inputs = Vec::new();
    for event in events {
        let call = ViewerCall::GenerateInput { session: id, input: event };
        match context.host.viewers.call(id, call, WINDOW_PATIENCE).await {
            Ok(Answer::Inputs(handled)) => inputs.extend(handled),
            other => {
                let reason = other.err().unwrap_or_else(|| "the window gave no input".into());
                return Err(ErrorCode::Unsupported
                    .with(format!("{reason}. Use send_input, which needs no window.")));
            }
        }
    }
    let submitted = session.send_as_handled(inputs).await?;
    context.reply(Generated { submitted }, |result| {
        if result.submitted { "Bytes were submitted." } else { "The window submitted no bytes." }
            .into()
    })
}
