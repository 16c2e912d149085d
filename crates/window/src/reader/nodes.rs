//! Translates the window's tree into AccessKit's.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use accesskit::{Action, Live, NodeId, Orientation, TreeId, TreeInfo, TreeUpdate};
use accesskit::{Node as Told, Role as Kind};
use oriel_protocol::SessionId;
use oriel_protocol::layout::Axis;
use oriel_render::Rect;

use super::news::News;
use super::terminal::Terminal;
use super::text::Text;
use super::{runs, words};
use crate::tree::{Control, Node, Role};
use crate::ui::{Overlay, Session, Ui};
use crate::widget::field::Field;

const WINDOW: NodeId = NodeId(0);

/// The whole window, and the control of each node that has one.
pub fn describe(
    ui: &Ui,
    terminals: &HashMap<SessionId, Terminal>,
    news: &News,
) -> (TreeUpdate, HashMap<NodeId, Control>) {
    let mut builder = Builder {
        ui,
        terminals,
        focused_control: focused_control(ui),
        focus: WINDOW,
        parent: (WINDOW, Told::new(Kind::Window)),
        nodes: Vec::new(),
        taken: HashSet::new(),
        controls: HashMap::new(),
    };
    builder.children(&ui.tree);
    if let Some((number, words)) = &news.latest {
        builder.add(("news", number), announcement(words), |_| {});
    }
    let Builder { parent: (_, mut window), mut nodes, focus, controls, .. } = builder;
    // The title would be spoken at each change. The focused terminal's name says the same.
    window.set_label("Oriel");
    window.set_bounds(bounds(ui.tree.place));
    nodes.push((WINDOW, window));
    let tree = Some(TreeInfo::new(WINDOW));
    (TreeUpdate { nodes, tree, tree_id: TreeId::ROOT, focus }, controls)
}

/// An id that stays the same from tree to tree. `key` tells the node from its siblings.
pub fn child_id(parent: NodeId, key: impl Hash) -> NodeId {
    let mut hasher = DefaultHasher::new();
    (parent, key).hash(&mut hasher);
    NodeId(hasher.finish())
}

pub fn bounds(area: Rect) -> accesskit::Rect {
    accesskit::Rect::new(area.x.into(), area.y.into(), area.right().into(), area.bottom().into())
}

/// What Enter would act on. Where that is nothing, an overlay's field has the focus.
fn focused_control(ui: &Ui) -> Option<Control> {
    match &ui.overlay {
        None | Some(Overlay::Hints { .. }) => ui.focus().map(Control::Terminal),
        Some(Overlay::Menu(_, menu)) => menu.chosen().map(|_| Control::MenuLine(menu.selected())),
        Some(Overlay::Confirm(confirm)) => Some(Control::Choice(confirm.selected)),
        Some(Overlay::Sidebar(_)) => {
            ui.sidebar_cursor(&ui.sidebar_rows().sessions()).map(Control::Session)
        }
        Some(Overlay::Search(_) | Overlay::Rename(_)) => None,
    }
}

fn edited_field(ui: &Ui) -> Option<&Field> {
    match ui.overlay.as_ref()? {
        Overlay::Menu(_, menu) => Some(&menu.filter),
        Overlay::Search(search) => Some(&search.field),
        Overlay::Rename(field) => Some(field),
        Overlay::Sidebar(input) => Some(&input.filter),
        Overlay::Confirm(_) | Overlay::Hints { .. } => None,
    }
}

fn told(kind: Kind, label: &str, place: Rect) -> Told {
    let mut told = Told::new(kind);
    told.set_label(words::plain(label));
    told.set_bounds(bounds(place));
    told
}

/// It is spoken when it appears.
fn announcement(words: &str) -> Told {
    let mut told = Told::new(Kind::Label);
    told.set_value(words::plain(words));
    told.set_live(Live::Polite);
    told
}

fn set_description(told: &mut Told, description: String) {
    if !description.is_empty() {
        told.set_description(description);
    }
}

struct Builder<'a> {
    ui: &'a Ui,
    terminals: &'a HashMap<SessionId, Terminal>,
    focused_control: Option<Control>,
    focus: NodeId,
    /// The node to which children are being added.
    parent: (NodeId, Told),
    nodes: Vec<(NodeId, Told)>,
    taken: HashSet<NodeId>,
    controls: HashMap<NodeId, Control>,
}

impl Builder<'_> {
    /// Adds a node, which is the parent while `fill` runs.
    fn add(&mut self, key: impl Hash, told: Told, fill: impl FnOnce(&mut Self)) {
        let mut id = child_id(self.parent.0, key);
        while !self.taken.insert(id) {
            id = child_id(id, "twin");
        }
        self.parent.1.push_child(id);
        let outer = std::mem::replace(&mut self.parent, (id, told));
        fill(self);
        let filled = std::mem::replace(&mut self.parent, outer);
        self.nodes.push(filled);
    }

    /// Makes the parent stand for a control, which these actions use.
    fn stand_for(&mut self, control: Control, actions: &[Action]) {
        for &action in actions {
            self.parent.1.add_action(action);
        }
        self.controls.insert(self.parent.0, control);
        if self.focused_control == Some(control) {
            self.focus = self.parent.0;
        }
    }

    fn children(&mut self, node: &Node) {
        for child in node.children() {
            self.node(child);
        }
    }

    fn node(&mut self, node: &Node) {
        match node.role {
            Role::Window | Role::Pane => self.children(node),
            // In a list of tabs, Orca would follow the chosen tab and stop reading the terminal.
            Role::TabBar => self.group(Kind::Toolbar, node),
            Role::Sidebar => self.group(Kind::Group, node),
            Role::List => self.group(Kind::List, node),
            Role::Menu => self.group(Kind::Menu, node),
            Role::Dialog => self.group(Kind::Dialog, node),
            Role::Tab => self.clickable(Kind::Tab, node),
            Role::ListItem => self.clickable(Kind::ListItem, node),
            Role::MenuItem => self.clickable(Kind::MenuItem, node),
            Role::Button | Role::Heading => self.clickable(Kind::Button, node),
            Role::Backdrop if self.ui.overlay.is_some() => {
                self.button("Dismiss", Control::Dismiss, node.place);
            }
            Role::Terminal(session) => self.terminal(session, node),
            Role::Field => self.field(node),
            Role::Scrollbar => self.slider(Kind::ScrollBar, node),
            Role::Divider => self.slider(Kind::Splitter, node),
            Role::Message => self.message(node),
            // What these show is said by the node that they belong to.
            Role::Backdrop | Role::Header | Role::Details | Role::Caret | Role::Text(_) => {}
        }
    }

    fn group(&mut self, kind: Kind, node: &Node) {
        let mut told = told(kind, &node.label, node.place);
        if matches!(self.ui.overlay, Some(Overlay::Confirm(_))) && kind == Kind::Dialog {
            told.set_modal();
            set_description(&mut told, words::written_on(node));
        }
        self.add((kind, &node.label), told, |group| group.children(node));
    }

    fn clickable(&mut self, kind: Kind, node: &Node) {
        let Some(control) = node.control else { return };
        let mut told = told(kind, &node.label, node.place);
        set_description(&mut told, self.description(control, node));
        if node.selected && matches!(kind, Kind::Tab | Kind::ListItem) {
            told.set_selected(true);
        }
        // A menu's line that says something else is another line, or a reader would not speak it.
        let identity = if kind == Kind::MenuItem { node.label.as_str() } else { "" };
        self.add((control, identity), told, |inner| {
            inner.stand_for(control, &[Action::Click]);
            match control {
                // The pointer has this button only while it is over the tab.
                Control::Tab(index) => {
                    inner.button("Close tab", Control::CloseTab(index), node.place)
                }
                _ => inner.children(node),
            }
        });
    }

    fn description(&self, control: Control, node: &Node) -> String {
        let ui = self.ui;
        match control {
            Control::Session(id) => {
                ui.sessions.get(&id).map(|session| words::details(ui, session)).unwrap_or_default()
            }
            Control::Tab(index) => {
                let ids = ui.layout.tabs.get(index).map(|tab| tab.root.sessions());
                let sessions = ids.iter().flatten().filter_map(|id| ui.sessions.get(id));
                let most_urgent = sessions.max_by_key(|session| Session::badge(session));
                most_urgent.map(words::status).unwrap_or_default()
            }
            _ => words::written_on(node),
        }
    }

    fn button(&mut self, label: &str, control: Control, place: Rect) {
        self.add(control, told(Kind::Button, label, place), |button| {
            button.stand_for(control, &[Action::Click]);
        });
    }

    fn slider(&mut self, kind: Kind, node: &Node) {
        let Some(control) = node.control else { return };
        let Some(share) = self.ui.slider_share(control) else { return };
        let mut told = told(kind, &node.label, node.place);
        told.set_min_numeric_value(0.0);
        told.set_max_numeric_value(100.0);
        told.set_numeric_value_step(1.0);
        told.set_numeric_value((share * 100.0).round().into());
        let is_horizontal = matches!(control, Control::Divider(index)
            if self.ui.view.geometry.dividers[index].axis == Axis::Vertical);
        told.set_orientation(if is_horizontal {
            Orientation::Horizontal
        } else {
            Orientation::Vertical
        });
        self.add(control, told, |slider| slider.stand_for(control, &[Action::SetValue]));
    }

    fn message(&mut self, node: &Node) {
        let mut told = announcement(&node.label);
        told.set_bounds(bounds(node.place));
        self.add(("message", &node.label), told, |message| {
            if let Some(control) = node.control {
                message.stand_for(control, &[Action::Click]);
            }
        });
    }

    /// Gives the parent a text.
    fn text(&mut self, text: &Text, first_cell: Rect) {
        self.nodes.extend(runs::fill(&mut self.parent.1, self.parent.0, text, first_cell));
    }

    fn field(&mut self, node: &Node) {
        let Some(field) = edited_field(self.ui) else { return };
        let first_cell = Rect { width: self.ui.view.measures.cell.width, ..node.place };
        self.add("field", told(Kind::TextInput, &node.label, node.place), |inner| {
            inner.text(&Text::of_field(field), first_cell);
            if inner.focused_control.is_none() {
                inner.focus = inner.parent.0;
            }
        });
    }

    fn terminal(&mut self, session: SessionId, node: &Node) {
        let ui = self.ui;
        let (Some(terminal), Some(area)) =
            (self.terminals.get(&session), ui.view.geometry.pane(session))
        else {
            return;
        };
        let control = Control::Terminal(session);
        let mut told_terminal = told(Kind::Terminal, &terminal.name, node.place);
        // Readers speak changes of the focused node's description too.
        if ui.view.keyboard_session != Some(session) {
            let status = ui.sessions.get(&session).map(words::status);
            set_description(&mut told_terminal, status.unwrap_or_default());
        }
        self.add((control, terminal.generation), told_terminal, |inner| {
            inner.stand_for(control, &[Action::Click, Action::Focus, Action::SetTextSelection]);
            inner.text(&terminal.text, area.cell(0, 0));
        });
        // Readers echo the keys that are typed anywhere but in a field for a password.
        if let Some(prompt) = terminal.password_prompt(ui, session) {
            self.add(
                (control, "password"),
                told(Kind::PasswordInput, &prompt, node.place),
                |field| {
                    field.stand_for(control, &[Action::Focus]);
                },
            );
        }
        for (name, cells) in
            ui.panes.get(&session).iter().flat_map(|pane| words::images(&pane.screen))
        {
            let first = area.cell(cells.row, cells.col);
            let width = first.width * u32::from(cells.cols);
            let place = Rect { width, height: first.height * u32::from(cells.rows), ..first };
            self.add((control, &name), told(Kind::Image, &name, place), |_| {});
        }
    }
}
