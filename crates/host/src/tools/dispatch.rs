//! Running one call: picking its tool, and stopping it when it is cancelled or no longer allowed.

use oriel_protocol::tools::{Needs, Request};

use super::context::{Context, Outcome};
use super::{
    capture, command, events, input, lifecycle, prompt, read, remote, scrollback, spawn, wait,
};

/// Carries out a call. It gives `None` if `cancelled` resolves first.
pub(super) async fn carry_out(context: &Context<'_>, cancelled: impl Future) -> Option<Outcome> {
    let interrupted = async {
        let outcome = tokio::select! {
            biased;
            error = context.revoked() => Some(Err(error)),
            _ = cancelled => None,
        };
        context.interruptible().await;
        outcome
    };
    let outcome = tokio::select! {
        biased;
        outcome = interrupted => outcome?,
        outcome = dispatch(context) => outcome,
    };
    Some(outcome.map_err(|error| context.acted.explain(error)))
}

async fn dispatch(context: &Context<'_>) -> Outcome {
    context.allow()?;
    let call = context.call;
    let request = Request::parse(&call.tool, &call.arguments, call.front)?;
    // These are the calls that ask whether the caller runs in a session.
    if context.needs == Needs::Act || matches!(request, Request::ListSessions(_)) {
        context.find_lineage().await;
        context.allow()?;
    }
    if let Some(session) = remote::target(context, &request)? {
        return remote::call(context, session, request).await;
    }
    match request {
        Request::ListSessions(arguments) => read::list_sessions(context, arguments).await,
        Request::GetSessionStatus(arguments) => read::get_session_status(context, arguments).await,
        Request::ReadScreen(arguments) => read::read_screen(context, arguments).await,
        Request::ReadMetadata(arguments) => read::read_metadata(context, arguments).await,
        Request::ReadScrollback(arguments) => scrollback::read_scrollback(context, arguments).await,
        Request::WaitForEvents(arguments) => events::wait_for_events(context, arguments).await,
        Request::WaitFor(arguments) => wait::wait_for(context, arguments).await,
        Request::RunCommand(arguments) => command::run_command(context, arguments).await,
        Request::SendInput(arguments) => input::send_input(context, arguments).await,
        Request::GenerateInput(arguments) => input::generate_input(context, arguments).await,
        Request::PromptAgent(arguments) => prompt::prompt_agent(context, arguments).await,
        Request::SpawnSession(arguments) => spawn::spawn_session(context, arguments).await,
        Request::ResizeSession(arguments) => lifecycle::resize_session(context, arguments).await,
        Request::CloseSession(arguments) => lifecycle::close_session(context, arguments).await,
        Request::CaptureScreen(arguments) => capture::capture_screen(context, arguments).await,
        Request::ExportReplay(arguments) => capture::export_replay(context, arguments).await,
    }
}
