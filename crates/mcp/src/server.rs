//! Passing a tool call to the host, with progress while it waits, and its reply back.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use oriel_protocol::{AgentClient, Call, Error, Format, Front, Home, Reply};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use crate::catalog;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

pub struct Server {
    host: AgentClient,
    format: Format,
}

impl Server {
    pub fn new(home: Home, format: Format) -> Self {
        Self { host: AgentClient::new(home), format }
    }

    /// Whether results also come as structured content. Clients hide text that stands beside such
    /// content, so a model gets text alone.
    fn is_structured(&self) -> bool {
        self.format == Format::Json
    }

    fn success(&self, reply: Reply) -> CallToolResult {
        let structured =
            if self.is_structured() { serde_json::from_str(&reply.body).ok() } else { None };
        let mut blocks = vec![ContentBlock::text(reply.body)];
        if let Some(png) = reply.image {
            blocks.push(ContentBlock::image(BASE64_STANDARD.encode(png), "image/png"));
        }
        let mut result = CallToolResult::success(blocks);
        result.structured_content = structured;
        result
    }

    fn refusal(&self, error: Error) -> CallToolResult {
        let mut result = CallToolResult::error(vec![ContentBlock::text(error.to_string())]);
        result.structured_content = self.is_structured().then(|| json!({ "error": error }));
        result
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("oriel", env!("CARGO_PKG_VERSION")))
            .with_instructions(catalog::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(catalog::tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = Call {
            tool: request.name.into_owned(),
            arguments: Value::Object(request.arguments.unwrap_or_default()).to_string(),
            front: Front::Mcp,
            format: self.format,
            caller: context.client_info().map_or_else(|| "mcp".into(), |client| client.name),
        };
        // Dropping the call's future tells the host to cancel it.
        tokio::select! {
            answer = self.host.call(&call) => match answer {
                Ok(reply) => Ok(self.success(reply).into()),
                Err(error) => Ok(self.refusal(error).into()),
            },
            () = context.ct.cancelled() => Err(ErrorData::internal_error("the call was cancelled", None)),
            never = report_progress(&context) => match never {},
        }
    }
}

/// Tells a client that asked for it how many seconds the call has waited.
async fn report_progress(context: &RequestContext<RoleServer>) -> std::convert::Infallible {
    let Some(token) = context.meta.get_progress_token() else {
        return std::future::pending().await;
    };
    let mut waited = Duration::ZERO;
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        waited += PROGRESS_INTERVAL;
        let progress = ProgressNotificationParam::new(token.clone(), waited.as_secs_f64());
        let progress = progress.with_message(format!("waiting for {} s", waited.as_secs()));
        // If the client has gone, the end of the input stops the server.
        _ = context.peer.notify_progress(progress).await;
    }
}
