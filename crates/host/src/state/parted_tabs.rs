//! Noting where a machine's panes are when it is disconnected, and putting them back when it returns.

use oriel_protocol::layout::{Layout, Tab};
use oriel_protocol::viewer::WindowId;
use oriel_protocol::{MachineName, SessionId};

use super::windows::{PartedTab, Window, Windows};

impl Windows {
    /// Notes where the panes of `machine` are, which are about to be removed.
    pub fn part_from(&mut self, machine: MachineName) {
        for window in &self.windows {
            for (index, tab) in window.layout.tabs.iter().enumerate() {
                if tab.root.sessions().iter().any(|id| id.machine == Some(machine)) {
                    let tab = tab.clone();
                    self.parted.push(PartedTab { machine, window: window.id, index, tab });
                }
            }
        }
    }

    /// Puts the sessions of `machine` that are still `running` back, and forgets the other places.
    pub fn rejoin(&mut self, machine: MachineName, running: &[SessionId]) {
        let parted = self.parted.extract_if(.., |parted| parted.machine == machine);
        for PartedTab { window, index, tab, .. } in Vec::from_iter(parted) {
            let mut returning = tab.root.sessions();
            returning.retain(|id| running.contains(id) && self.holding(*id).is_none());
            if !self.join_the_rest(&tab, &returning)
                && let Some(tab) = only(&tab, &returning)
            {
                self.insert_tab(window, index, tab);
            }
        }
    }

    /// Puts `returning` among the other panes of `old`, if the person has left those as they were.
    fn join_the_rest(&mut self, old: &Tab, returning: &[SessionId]) -> bool {
        for window in &mut self.windows {
            for tab in &mut window.layout.tabs {
                let stayed = tab.root.sessions();
                if only(old, &stayed).is_some_and(|rest| rest.root == tab.root)
                    && let Some(whole) = only(old, &[&stayed, returning].concat())
                {
                    tab.root = whole.root;
                    window.before_exits = None;
                    return true;
                }
            }
        }
        false
    }

    /// If the window `id` has gone, another takes the tab, and an open one before a closed one.
    fn insert_tab(&mut self, id: WindowId, index: usize, tab: Tab) {
        let able = self.windows.iter_mut().filter(|window| window.id == id || !window.for_command);
        let Some(window) = able.max_by_key(|window| (window.id == id, window.viewer.is_some()))
        else {
            return self.windows.push(Window::new(tab));
        };
        let layout = &mut window.layout;
        if index <= layout.active && !layout.tabs.is_empty() {
            layout.active += 1;
        }
        layout.tabs.insert(index.min(layout.tabs.len()), tab);
        window.before_exits = None;
    }
}

/// The tab with only those of its panes that are `kept`, if any is.
fn only(tab: &Tab, kept: &[SessionId]) -> Option<Tab> {
    let mut left_out = tab.root.sessions().into_iter().filter(|id| !kept.contains(id)).collect();
    let mut layout = Layout { tabs: vec![tab.clone()], active: 0 };
    layout.repair(&mut left_out);
    layout.tabs.pop()
}
