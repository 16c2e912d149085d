//! `send_input` and `generate-input`.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::tools::{
    Button, GenerateInput, Generated, Gesture, InputSent, Mouse, SendInput, WaitOutcome,
};
use oriel_protocol::viewer::{Answer, ViewerCall};
use oriel_protocol::{Error, ErrorCode};
use oriel_screen::{
    Input, Key, KeyAction, KeyEvent, MouseAction, MouseButton, MouseEvent, MouseTracking,
};

use super::context::{budget, invalid, millis, pattern};
use super::excerpt::news;
use super::wait::{self, Conditions, Wait};
use super::{Context, Outcome, text};
use crate::session::{State, Typist};
use crate::state::Hosted;

const DEFAULT_QUIET_MS: u64 = 100;
const DEFAULT_TIMEOUT_MS: u64 = 2000;
const MAX_KEYS: usize = 10_000;
/// Each Escape is followed by a pause, during which nobody else can type.
const MAX_ESCAPES: usize = 50;

/// Types for an agent. The input is written whole even if the call is cancelled meanwhile.
pub(super) async fn type_in<T: Send + 'static>(
    context: &Context<'_>,
    hosted: &Arc<Hosted>,
    inputs: Vec<Input>,
    admit: impl FnOnce(&mut State) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let session = hosted.session.clone();
    let admit = |state: &mut State| state.admit_agent().and_then(|()| admit(state));
    let typing = tokio::spawn(async move { session.send(Typist::Agent, &inputs, admit).await });
    let admitted = typing.await.map_err(|error| ErrorCode::HostUnavailable.with(error))??;
    context.journal("ok");
    Ok(admitted)
}

/// A press of the named key.
pub(super) fn key(name: &str) -> Result<Input, Error> {
    name.parse().map(Input::Key).map_err(|reason: String| invalid(crate::one_line(&reason, 400)))
}

pub(super) async fn send_input(context: &Context<'_>, arguments: SendInput) -> Outcome {
    let hosted = context.other_session(&arguments.session)?;
    let (until, budget) =
        (pattern("until", arguments.until.as_deref())?, budget(arguments.max_bytes)?);
    let timeout_ms = arguments.timeout_ms.or(until.is_none().then_some(DEFAULT_TIMEOUT_MS));
    context.deadline(timeout_ms)?;
    let quiet = arguments.quiet_ms.or(until.is_none().then_some(DEFAULT_QUIET_MS)).map(millis);
    let (if_revision, mouse) = (arguments.if_revision, arguments.mouse.clone());
    let inputs = inputs(arguments)?;
    let admit = move |state: &mut State| {
        let revision = state.revision();
        if if_revision.is_some_and(|expected| expected != revision) {
            return Err(ErrorCode::StaleRevision.with(format!(
                "the screen has changed and is at revision {revision}. Nothing was sent. Read it again."
            )));
        }
        mouse.iter().try_for_each(|mouse| check_mouse(mouse, state))?;
        Ok((revision, state.moment(), state.now()))
    };
    let (revision_before, since, sent) = type_in(context, &hosted, inputs, admit).await?;

    let on_finish = until.is_some();
    let conditions = Conditions {
        pattern: until,
        quiet,
        quiet_after: Some(sent),
        on_finish,
        ..Default::default()
    };
    let mut waits = [Wait::new(hosted.clone(), since.clone(), &conditions)];
    let (_, end) = wait::first(&mut waits, &conditions, context.deadline(timeout_ms)?).await;
    let (revision, text) = {
        let mut state = hosted.session.lock().await;
        (state.revision(), state.text())
    };
    let (output, truncated) = news(hosted.id, text, since, budget).await;
    let result = InputSent {
        revision_before,
        revision,
        settled: end.outcome != WaitOutcome::Timeout,
        matched: on_finish.then_some(end.matched.is_some()),
        status: end.status,
        output,
        truncated,
    };
    context.reply(result, |sent| {
        let how = match (sent.matched, sent.settled) {
            (Some(true), _) => "sent, and `until` matched",
            (Some(false), true) => "sent; it ended before `until` matched",
            (Some(false), false) => "sent; timed out before `until` matched",
            (None, true) => "sent and settled",
            (None, false) if sent.revision == sent.revision_before => {
                "sent; the screen has not changed"
            }
            (None, false) => "sent; the screen is still changing",
        };
        let heading = format!(
            "{how}; {} is {}, revision {}",
            hosted.id,
            text::status(&sent.status),
            sent.revision
        );
        text::result(&heading, sent.status.kind, &sent.output)
    })
}

fn inputs(arguments: SendInput) -> Result<Vec<Input>, Error> {
    let SendInput { text, paste, keys, mouse, submit, .. } = arguments;
    let keys = keys.unwrap_or_default();
    let keys =
        keys.iter().take(MAX_KEYS + 1).map(|name| key(name)).collect::<Result<Vec<_>, _>>()?;
    let escapes =
        keys.iter().filter(|input| matches!(input, Input::Key(key) if key.key == Key::Escape));
    if keys.len() > MAX_KEYS || escapes.count() > MAX_ESCAPES {
        return Err(ErrorCode::LimitExceeded.with(format!(
            "one call takes at most {MAX_KEYS} keys, {MAX_ESCAPES} of them Escape. Send fewer at a time."
        )));
    }
    let mut inputs: Vec<_> =
        text.map(Input::Text).into_iter().chain(paste.map(Input::Paste)).collect();
    inputs.extend(keys.into_iter().flat_map(stroke));
    inputs.extend(mouse.as_ref().map(mouse_events).transpose()?.into_iter().flatten());
    if submit.unwrap_or_default() {
        inputs.extend(stroke(key("enter")?));
    }
    if inputs.is_empty() {
        return Err(invalid("there is nothing to send. Give text, paste, keys, mouse or submit."));
    }
    Ok(inputs)
}

/// A key's press and its release, as a person's finger gives them.
pub(super) fn stroke(press: Input) -> Vec<Input> {
    let Input::Key(key) = &press else { return vec![press] };
    let release = Input::Key(KeyEvent { action: KeyAction::Release, text: None, ..key.clone() });
    vec![press, release]
}

fn mouse_events(mouse: &Mouse) -> Result<Vec<Input>, Error> {
    let mods = mouse.modifiers.as_deref().unwrap_or_default().parse().map_err(invalid)?;
    let button = match mouse.button.unwrap_or_default() {
        Button::Left => MouseButton::Left,
        Button::Middle => MouseButton::Middle,
        Button::Right => MouseButton::Right,
        Button::WheelUp => MouseButton::WheelUp,
        Button::WheelDown => MouseButton::WheelDown,
    };
    let actions = match mouse.action.unwrap_or_default() {
        _ if matches!(button, MouseButton::WheelUp | MouseButton::WheelDown) => {
            vec![MouseAction::Press(button)]
        }
        Gesture::Click => vec![MouseAction::Press(button), MouseAction::Release(button)],
        Gesture::Press => vec![MouseAction::Press(button)],
        Gesture::Release => vec![MouseAction::Release(button)],
        Gesture::Move => vec![MouseAction::Move(None)],
        Gesture::Drag => vec![MouseAction::Move(Some(button))],
    };
    let event = |action| {
        Input::Mouse(MouseEvent { action, row: mouse.row, col: mouse.col, pixel: None, mods })
    };
    Ok(actions.into_iter().map(event).collect())
}

fn check_mouse(mouse: &Mouse, state: &State) -> Result<(), Error> {
    let size = state.terminal.size();
    if mouse.row >= size.rows || mouse.col >= size.cols {
        return Err(invalid(format!(
            "the mouse is outside the {size} screen; rows and columns count from 0"
        )));
    }
    let silent = mouse_events(mouse)?.iter().all(|event| state.terminal.encode(event).is_empty());
    if silent && state.terminal.modes().mouse == MouseTracking::Off {
        return Err(ErrorCode::Unsupported
            .with("the program has not asked for the mouse. Nothing was sent. Use keys."));
    }
    Ok(())
}

pub(super) async fn generate_input(context: &Context<'_>, arguments: GenerateInput) -> Outcome {
    let hosted = context.other_session(&arguments.session)?;
    let events = match (arguments.key, arguments.text, arguments.mouse) {
        (Some(name), None, None) => vec![key(&name)?],
        (None, Some(text), None) => vec![Input::Text(text)],
        (None, None, Some(mouse)) => mouse_events(&mouse)?,
        _ => return Err(invalid("give exactly one of key, text and mouse")),
    };
    hosted.session.lock().await.admit_agent()?;
    let mut inputs = Vec::new();
    for event in events {
        let call = ViewerCall::GenerateInput { session: hosted.id, input: event };
        match context.host.viewers.call(hosted.id, call, Duration::from_secs(5)).await {
            Ok(Answer::Inputs(handled)) => inputs.extend(handled),
            other => {
                let reason = other.err().unwrap_or_else(|| "the window gave no input".into());
                return Err(ErrorCode::Unsupported
                    .with(format!("{reason}. Use send_input, which needs no window.")));
            }
        }
    }
    let sent = inputs.clone();
    let submits = move |state: &mut State| {
        Ok(sent.iter().any(|input| !state.terminal.encode(input).is_empty()))
    };
    let submitted = type_in(context, &hosted, inputs, submits).await?;
    context.reply(Generated { submitted }, |result| {
        if result.submitted { "Bytes were submitted." } else { "The window submitted no bytes." }
            .into()
    })
}
