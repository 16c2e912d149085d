//! The stdio MCP server.
//!
//! It only translates. `catalog` turns the protocol's tools into MCP's, `server` passes each call
//! to the host, which alone allows or refuses it, and `end_of_input` notices that the client has gone.

mod catalog;
mod end_of_input;
mod server;

use std::io;
use std::time::Duration;

use oriel_protocol::{Format, Home};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

/// How long calls in flight may go on after the input has closed, as it does at once in a pipeline.
const TIME_TO_FINISH: Duration = Duration::from_secs(1);

/// Serves MCP on standard input and output until the input closes.
pub fn serve(home: Home, format: Format) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        let (input, closed) = end_of_input::watch(input);
        let service = match server::Server::new(home, format).serve((input, output)).await {
            Ok(service) => service,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error) => return Err(io::Error::other(error)),
        };
        let abandoned = async {
            _ = closed.await;
            tokio::time::sleep(TIME_TO_FINISH).await;
        };
        tokio::select! {
            ended = service.waiting() => ended.map(drop).map_err(io::Error::other),
            () = abandoned => Ok(()),
        }
    });
    // A read of standard input cannot be cancelled, and must not hold up the exit.
    runtime.shutdown_background();
    result
}
