//! Carrying out a call for the host of another machine.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use oriel_link::Answer;
use oriel_link::message::{Called, CommandNews, ToolCall};
use oriel_protocol::agent::Receipt;
use oriel_protocol::{Error, ErrorCode, MachineName, Reply};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::context::{Caller, Context};
use super::dispatch::carry_out;
use super::forward::makes_file;
use super::linked::{Linked, Told};
use crate::state::{Client, Host};
use crate::{blocking, lock};

/// Carries out a call for a host that calls this machine `machine`. `acted` is called as soon as the
/// call has acted. It gives `None` if `cancelled` resolves first.
pub(crate) async fn call_for_link(
    host: &Arc<Host>,
    client: &Client,
    machine: MachineName,
    tool_call: ToolCall,
    acted: impl FnOnce(Receipt, Option<CommandNews>),
    cancelled: &mut oneshot::Receiver<()>,
) -> Option<Result<(Answer, Told), Error>> {
    let ToolCall { call, caller, access_from, earlier } = tool_call;
    let caller =
        Caller::new(Client { id: caller, pid: None, link: Some(client.id), ..client.clone() });
    let linked = Linked { machine, access_from, command: Mutex::default(), told: Mutex::default() };
    let context = Context::new(host, &caller, &call, earlier).over(&linked);
    let tell_of_act = async {
        let receipt = context.acted.receipt(async {}).await;
        acted(receipt, *lock(&linked.command));
        std::future::pending().await
    };
    let outcome = tokio::select! {
        biased;
        never = tell_of_act => never,
        outcome = AssertUnwindSafe(carry_out(&context, cancelled)).catch_unwind() => outcome,
    };
    let reply = match outcome {
        Ok(outcome) => outcome?,
        Err(_) => Err(ErrorCode::HostUnavailable.with(format!(
            "Oriel's host on {machine} met an internal error, and the outcome of this call is unknown."
        ))),
    };
    let command = *lock(&linked.command);
    let told = std::mem::take(&mut *lock(&linked.told));
    let has_file = makes_file(&call.tool);
    Some(match reply {
        Ok(reply) if has_file => {
            blocking(move || with_file(reply)).await.map(|answer| (answer, told))
        }
        Ok(reply) => Ok((answer(reply, Vec::new(), command), told)),
        Err(error) => Err(error),
    })
}

/// The answer for a result that names a file, which moves to the other machine.
fn with_file(reply: Reply) -> Result<Answer, Error> {
    let both: Value = serde_json::from_str(&reply.body).unwrap_or_default();
    let path = both["result"]["path"].as_str().unwrap_or_default();
    let file = std::fs::read(path).map_err(|error| ErrorCode::HostUnavailable.with(error))?;
    // If it stays, it is pruned like any other.
    let _ = std::fs::remove_file(path);
    Ok(answer(reply, file, None))
}

fn answer(reply: Reply, file: Vec<u8>, command: Option<CommandNews>) -> Answer {
    let called = Called { body_bytes: reply.body.len(), file_bytes: file.len(), command };
    let payload = [reply.body.into_bytes(), file, reply.image.unwrap_or_default()].concat();
    Answer { value: json!(called), payload }
}
