//! Pictures, exports, and screens from the past.

use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use oriel_protocol::tools::{CaptureMode, CaptureScreen, Captured, ExportReplay, Exported};
use oriel_protocol::viewer::{Answer, ViewerCall};
use oriel_protocol::{Error, ErrorCode, SessionId};
use oriel_render::{Capture, CaptureOptions, RenderError};
use oriel_replay::{Header, Tape};
use oriel_screen::Snapshot;
use tokio::sync::oneshot;

use super::cancellable::Cancellable;
use super::context::invalid;
use super::{Context, Outcome, text};
use crate::state::outputs::{KEPT_DAYS, OutputKind};
use crate::state::{AnySession, Hosted};
use crate::{blocking, gate};

/// The largest inline image: what models take without scaling it themselves.
const INLINE_SIDE: u32 = 1568;
const INLINE_BYTES: usize = 700_000;
const WINDOW_PATIENCE: Duration = Duration::from_secs(5);

/// A session's recording, as far as the gate lets it be read.
struct Past {
    tape: Tape,
    now: Duration,
    /// Nothing before this may be read.
    reachable_from: Duration,
}

impl Past {
    async fn of(context: &Context<'_>, hosted: &Arc<Hosted>) -> Result<Self, Error> {
        let reachable_from = context.past_from(&AnySession::Local(hosted.clone()))?;
        let tape = hosted.session.tape().await;
        let now = *tape.retained().end();
        Ok(Self { tape, now, reachable_from })
    }

    /// The time that `seconds` names: since the start, or back from now.
    fn time(&self, seconds: f64) -> Duration {
        let span = Duration::try_from_secs_f64(seconds.abs()).unwrap_or(Duration::MAX);
        if seconds < 0.0 { self.now.saturating_sub(span) } else { span }
    }

    fn out_of_range(&self) -> Error {
        let from = self.reachable_from.max(*self.tape.retained().start());
        invalid(format!(
            "that time is not in the recording, which reaches from {:.3} to {:.3} s. Give a time in between.",
            from.as_secs_f64() + 0.0005,
            self.now.as_secs_f64()
        ))
    }
}

/// The screen as it was at `seconds`.
pub(super) async fn screen_at(
    context: &Context<'_>,
    hosted: &Arc<Hosted>,
    seconds: f64,
) -> Result<Snapshot, Error> {
    let past = Past::of(context, hosted).await?;
    let time = past.time(seconds);
    if (past.reachable_from..past.now).contains(&time) && hosted.session.was_unattended(time).await
    {
        return Err(invalid(
            "no host was reading the session at that time, so its screen then is unknown. Give \
             an earlier or a later one.",
        ));
    }
    blocking(move || {
        let reachable = (past.reachable_from..=past.now).contains(&time);
        reachable.then(|| past.tape.snapshot_at(time)).flatten().ok_or_else(|| past.out_of_range())
    })
    .await
}

pub(super) async fn capture_screen(context: &Context<'_>, arguments: CaptureScreen) -> Outcome {
    if arguments.mode == Some(CaptureMode::Live) {
        let AnySession::Local(hosted) = context.reach(&arguments.session)? else {
            return Err(gate::not_found(&arguments.session));
        };
        let subject = text::session_at(&hosted, hosted.session.revision().await);
        return capture_live(context, hosted.id, subject, arguments).await;
    }
    let hosted = context.session(&arguments.session)?;
    let options = CaptureOptions {
        scale: arguments.scale.unwrap_or(1),
        max_width: arguments.max_width,
        presentation_time_ms: arguments.presentation_time_ms.unwrap_or(0),
        ..Default::default()
    };
    let screen = hosted.session.screen(None).await;
    let subject = text::session_at(&hosted, screen.revision);
    let mut snapshot = screen.snapshot;
    let palette = hosted.session.palette().await;
    if let Some(at) = arguments.at {
        snapshot = screen_at(context, &hosted, at).await?.into();
    }
    // The session's own snapshot must not come to hold the decoded images.
    let draw = move || oriel_render::capture(&snapshot.with_pixels(None), &palette, &options);
    let capture = blocking(draw).await;
    save(context, hosted.id, subject, capture.map_err(refusal)?, arguments).await
}

/// Captures the pane of session `id`, which the result calls `subject`, as its window shows it.
pub(super) async fn capture_live(
    context: &Context<'_>,
    id: SessionId,
    subject: String,
    arguments: CaptureScreen,
) -> Outcome {
    if arguments.at.is_some()
        || arguments.scale.is_some()
        || arguments.presentation_time_ms.is_some()
    {
        return Err(invalid(
            "live mode takes the pane as it is now, so `at` and `scale` need mode render",
        ));
    }
    let capture = live(context, id, arguments.max_width).await?;
    save(context, id, subject, capture, arguments).await
}

async fn save(
    context: &Context<'_>,
    id: SessionId,
    subject: String,
    capture: Capture,
    arguments: CaptureScreen,
) -> Outcome {
    let home = context.host.home.clone();
    let inline = arguments.inline.unwrap_or_default();
    let details = arguments.render_details.unwrap_or_default();
    let (result, image) = blocking(move || {
        let (path, ()) = OutputKind::Capture.add(&home, id, |file| file.write_all(&capture.png))?;
        let image = inline.then(|| capture.shrunk(INLINE_SIDE, INLINE_BYTES)).transpose()?;
        let render_details =
            details.then(|| serde_json::to_value(&capture.details).unwrap_or_default());
        let Capture { width, height, .. } = capture;
        Ok((Captured { path, kept_days: KEPT_DAYS, width, height, render_details }, image))
    })
    .await
    .map_err(refusal)?;
    let mut reply = context.reply(result, |result| {
        let details =
            result.render_details.map(|details| format!("\n{details:#}")).unwrap_or_default();
        format!(
            "[saved a {}x{} PNG; kept up to {KEPT_DAYS} days; {subject}]\n{}{details}",
            result.width,
            result.height,
            result.path.display()
        )
    })?;
    reply.image = image.map(|image| image.png);
    Ok(reply)
}

async fn live(
    context: &Context<'_>,
    id: SessionId,
    max_width: Option<u32>,
) -> Result<Capture, Error> {
    let first_shared = match context.host.any_session(id) {
        Some(session) => session.withheld_before().await,
        None => u64::MAX,
    };
    let call = ViewerCall::Capture { session: id, first_shared };
    match context.host.viewers.call(id, call, WINDOW_PATIENCE).await {
        Ok(Answer::Picture { png, width, height, details }) => {
            let details = serde_json::from_str(&details)
                .map_err(|error| ErrorCode::CaptureUnavailable.with(error))?;
            let longest =
                u64::from(width.max(height)) * u64::from(max_width.unwrap_or(width).min(width));
            let max_side = (longest / u64::from(width.max(1))) as u32;
            let capture = Capture { png, width, height, details };
            blocking(move || capture.shrunk(max_side, usize::MAX)).await.map_err(refusal)
        }
        other => {
            let reason = other.err().unwrap_or_else(|| "the window gave no picture".into());
            Err(ErrorCode::CaptureUnavailable
                .with(format!("{reason}. Use mode render, which needs no window.")))
        }
    }
}

fn refusal(error: RenderError) -> Error {
    match error {
        RenderError::Scale(_) | RenderError::Width => invalid(error),
        RenderError::TooLarge { .. } => ErrorCode::LimitExceeded.with(error),
        _ => ErrorCode::CaptureUnavailable.with(format!("cannot save the picture: {error}")),
    }
}

pub(super) async fn export_replay(context: &Context<'_>, arguments: ExportReplay) -> Outcome {
    let hosted = context.session(&arguments.session)?;
    let past = Past::of(context, &hosted).await?;
    let asked = arguments.from.map_or(Duration::ZERO, |seconds| past.time(seconds));
    let to = arguments.to.map_or(past.now, |seconds| past.time(seconds)).min(past.now);
    let from = asked.max(past.reachable_from);
    if asked > to && asked <= past.now {
        return Err(invalid("`from` is later than `to`"));
    }
    if from.max(*past.tape.retained().start()) > to {
        return Err(past.out_of_range());
    }
    let began =
        SystemTime::UNIX_EPOCH.elapsed().ok().and_then(|now| now.checked_sub(past.now - from));
    let header = Header {
        palette: Some(hosted.session.palette().await),
        title: hosted.name.clone(),
        timestamp: began.map(|time| time.as_secs()),
        ..Default::default()
    };
    let subject = text::session_at(&hosted, hosted.session.revision().await);
    let home = context.host.home.clone();
    let id = hosted.id;
    let (_wanted, cancellation) = oneshot::channel();
    let write = move || {
        OutputKind::Export.add(&home, id, |file| {
            past.tape.export(from, to, &header, Cancellable { file, cancellation })
        })
    };
    let (path, exported) = blocking(write).await.map_err(|error| {
        ErrorCode::LimitExceeded
            .with(format!("cannot write the export: {error}. Free some disk space."))
    })?;
    let result = Exported {
        path,
        kept_days: KEPT_DAYS,
        duration: exported.duration.as_secs_f64(),
        complete: exported.complete && from == asked,
    };
    context.reply(result, |result| {
        let start = if result.complete {
            ""
        } else {
            "; it starts later than asked, with the screen as it was then"
        };
        format!(
            "[saved {:.1} s{start}; kept up to {KEPT_DAYS} days; `oriel replay FILE` shows it; \
             {subject}]\n{}",
            result.duration,
            result.path.display()
        )
    })
}
