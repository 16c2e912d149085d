//! The agent endpoint: each call is parsed, judged, carried out and journaled here.
//!
//! Each tool is one async function of a [`Context`] and its arguments. It returns its result both as
//! data and as text for a model, and the caller's format picks one.

mod capture;
mod command;
mod command_line;
mod context;
mod events;
mod excerpt;
mod input;
mod lifecycle;
mod prompt;
mod read;
mod scrollback;
mod text;
mod wait;

use std::io;
use std::sync::Arc;

use context::Context;
pub(crate) use context::pattern;
use oriel_protocol::endpoint::Stream;
use oriel_protocol::tools::Request;
use oriel_protocol::{Call, Error, Level, Reply, packet};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt};

use crate::host::Host;
use crate::server::{Client, Reader, malformed};

type Outcome = Result<Reply, Error>;

/// Answers one connection's calls, until it closes or access goes off.
pub(crate) async fn serve(
    host: &Arc<Host>,
    client: Client,
    mut reader: Reader<'_>,
    mut writer: &Stream,
) -> io::Result<()> {
    let mut changes = host.changes.subscribe();
    loop {
        tokio::select! {
            biased;
            filled = reader.fill_buf() => if filled?.is_empty() { return Ok(()) },
            _ = changes.changed() => match host.settings.current().access.observe {
                Level::Off => return Ok(()),
                _ => continue,
            },
        }
        let call: Call = match packet::read_async(&mut reader, packet::MAX_TO_HOST).await {
            Ok(call) => call,
            Err(error) => {
                return writer.write_all(&packet::encode(&Outcome::Err(malformed(error)))).await;
            }
        };
        host.refresh();
        let context = Context::new(host, &client, &call);
        let outcome = tokio::select! {
            biased;
            error = context.revoked() => Err(error),
            outcome = dispatch(&context, &call) => outcome,
            // The client has closed the connection, which cancels the call.
            _ = reader.fill_buf() => {
                context.journal("cancelled");
                return Ok(());
            }
        };
        context.journal(
            &outcome.as_ref().map_or_else(|error| error.code.to_string(), |_| "ok".into()),
        );
        writer.write_all(&packet::encode(&outcome)).await?;
    }
}

async fn dispatch(context: &Context<'_>, call: &Call) -> Outcome {
    context.allow()?;
    match Request::parse(&call.tool, &call.arguments, call.front)? {
        Request::ListSessions(arguments) => read::list_sessions(context, arguments),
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
        Request::SpawnSession(arguments) => lifecycle::spawn_session(context, arguments).await,
        Request::ResizeSession(arguments) => lifecycle::resize_session(context, arguments).await,
        Request::CloseSession(arguments) => lifecycle::close_session(context, arguments).await,
        Request::CaptureScreen(arguments) => capture::capture_screen(context, arguments).await,
        Request::ExportReplay(arguments) => capture::export_replay(context, arguments).await,
    }
}
