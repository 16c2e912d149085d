//! Finding the pane whose agent has the conversation that a hook tells of.
//!
//! Usually the agent is the hook's ancestor. But Codex runs hooks in a daemon that serves all its
//! terminals and descends from only the first. There the pane is the one whose Codex has just begun
//! to work on that prompt, in that directory. If that fits several, none gets the conversation.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Conversation;
use oriel_session::ClientProcess;
use tokio::time::Instant;

use super::host::Host;
use super::hosted::Hosted;
use crate::blocking;

/// How long a pane may take to show the turn. The agent waits for its hook meanwhile.
const PATIENCE: Duration = Duration::from_secs(1);
/// The time between two looks at the panes.
const PAUSE: Duration = Duration::from_millis(100);

/// A pane, and the agent that has its terminal.
struct AgentPane {
    hosted: Arc<Hosted>,
    agent: ClientProcess,
}

impl AgentPane {
    /// Gives the pane this conversation, or none.
    async fn set(&self, id: Option<&str>) {
        let command = id.and_then(|id| self.agent.resume_command(id));
        self.hosted.session.report_resume(self.agent.process.pid, command).await;
    }

    fn has(&self, id: &str) -> bool {
        self.hosted.session.summary().resume.is_some_and(|known| known.conversation() == Some(id))
    }
}

/// Notes the conversation that the hook in process `pid` tells of.
pub(crate) async fn note(host: &Host, conversation: &Conversation, pid: u32) {
    let client = conversation.client.clone();
    let nearest_agent = move || {
        let mut ancestors = oriel_pty::lineage(pid).into_iter().filter_map(oriel_pty::program);
        Some(ancestors.find_map(|process| ClientProcess::new(&client, process))?.launcher())
    };
    let Some(agent) = blocking(nearest_agent).await else { return };
    if agent.is_daemon() {
        return note_by_prompt(host, conversation).await;
    }
    let mut sessions = host.sessions().into_iter();
    let hosted = sessions.find(|hosted| hosted.session.pty().pid() == agent.process.session);
    if let Some(hosted) = hosted.filter(|_| agent.is_interactive()) {
        AgentPane { hosted, agent }.set(Some(&conversation.id)).await;
    }
}

async fn note_by_prompt(host: &Host, conversation: &Conversation) {
    let Conversation { id, prompt: Some(prompt), .. } = conversation else { return };
    let panes = panes_of(host, conversation).await;
    let deadline = Instant::now() + PATIENCE;
    let mut is_last_look = panes.is_empty();
    loop {
        let mut fitting = Vec::new();
        for pane in &panes {
            if pane.hosted.session.has_just_taken(prompt).await {
                fitting.push(pane);
            }
        }
        if let Some(pane) = fitting.iter().find(|pane| pane.has(id)) {
            return pane.set(Some(id)).await;
        }
        if is_last_look {
            // Of several, any may have left the conversation that it had, so none keeps one.
            let id = (fitting.len() == 1).then_some(id.as_str());
            for pane in fitting {
                pane.set(id).await;
            }
            return;
        }
        // After the first that fits, one more look finds another that was a moment behind.
        is_last_look = !fitting.is_empty() || Instant::now() >= deadline;
        tokio::time::sleep(PAUSE).await;
    }
}

/// The panes in which the conversation's client runs, in its directory.
async fn panes_of(host: &Host, conversation: &Conversation) -> Vec<AgentPane> {
    let Conversation { client, cwd, .. } = conversation.clone();
    let mut sessions = host.sessions();
    sessions.retain(|hosted| hosted.session.summary().reported);
    blocking(move || {
        let cwd = cwd.canonicalize().ok();
        let agent_in = |hosted: Arc<Hosted>| {
            let processes = oriel_pty::programs_in(hosted.session.pty().pid()).into_iter();
            let mut agents = processes.filter_map(|process| ClientProcess::new(&client, process));
            let agent = agents.find(ClientProcess::is_interactive)?.launcher();
            (agent.directory().canonicalize().ok() == cwd).then_some(AgentPane { hosted, agent })
        };
        sessions.into_iter().filter_map(agent_in).collect()
    })
    .await
}
