//! The tree of nodes that describes the window: what each part is, what it says, where it lies and
//! what using it does. `chrome` makes it from the window's state. Drawing, hit tests and the screen
//! reader only read it.

use oriel_config::appearance::Action;
use oriel_protocol::SessionId;
use oriel_render::{Label, Point, Rect, Rgba};

/// What kind of thing a node is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Window,
    TabBar,
    Tab,
    Sidebar,
    /// Rows that scroll.
    List,
    Heading,
    ListItem,
    Button,
    /// A terminal with its header and scrollbar.
    Pane,
    Header,
    /// The cells of this session.
    Terminal(SessionId),
    Scrollbar,
    Divider,
    /// What lies between a menu or a dialog and the panes.
    Backdrop,
    Dialog,
    Menu,
    MenuItem,
    Field,
    /// Where typing shows.
    Caret,
    Message,
    /// In full, what another node had to cut.
    Details,
    /// Its label, drawn in this style.
    Text(Label),
}

impl Role {
    /// Whether it is the tab bar or the sidebar, which no pane's screen has any effect on.
    pub fn is_navigation(self) -> bool {
        matches!(self, Self::TabBar | Self::Sidebar)
    }

    /// Whether what it holds is cut off at its edges.
    pub fn clips(self) -> bool {
        matches!(self, Self::Pane | Self::Field | Self::Sidebar | Self::List)
    }
}

/// What the pointer acts on when it is over a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Control {
    /// The background of the bar or the sidebar.
    Bar,
    Tab(usize),
    CloseTab(usize),
    Button(Action),
    /// The sidebar's filter.
    Filter,
    /// The heading of this session's group in the sidebar.
    Group(SessionId),
    /// A session's row in the sidebar.
    Session(SessionId),
    Header(SessionId),
    Terminal(SessionId),
    Scrollbar(SessionId),
    /// The divider at this index of the geometry.
    Divider(usize),
    MenuLine(usize),
    /// The dialog's button at this index.
    Choice(usize),
    /// The outside of a menu or a dialog, where any button closes it.
    Dismiss,
    Banner,
    /// A panel's background, which only shields what is under it.
    Panel,
}

/// Something that is drawn, and has no meaning of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Rect { area: Rect, color: Rgba },
    Rounded { area: Rect, radius: u32, color: Rgba },
    Outline { area: Rect, radius: u32, thickness: u32, color: Rgba },
    Shadow { area: Rect, radius: u32, blur: u32, color: Rgba },
}

/// What a node is made of.
#[derive(Debug, PartialEq, Eq)]
pub enum Part {
    Shape(Shape),
    Node(Node),
}

/// One part of the window.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Node {
    pub role: Role,
    /// What it says, in words.
    pub label: String,
    pub place: Rect,
    pub control: Option<Control>,
    /// It is the chosen one among its kind, as the active tab is.
    pub selected: bool,
    /// Back to front.
    pub parts: Vec<Part>,
}

impl Node {
    pub fn new(role: Role, label: impl Into<String>, place: Rect) -> Self {
        Self { role, label: label.into(), place, ..Self::default() }
    }

    pub fn control(self, control: Control) -> Self {
        Self { control: Some(control), ..self }
    }

    pub fn selected(self, selected: bool) -> Self {
        Self { selected, ..self }
    }

    /// The nodes that it holds, back to front.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.parts.iter().filter_map(|part| match part {
            Part::Node(node) => Some(node),
            Part::Shape(_) => None,
        })
    }

    /// The tab bar or the sidebar, out of a window that is no longer needed.
    pub fn into_navigation(self) -> Option<Self> {
        self.parts.into_iter().find_map(|part| match part {
            Part::Node(node) if node.role.is_navigation() => Some(node),
            Part::Node(_) | Part::Shape(_) => None,
        })
    }

    /// The frontmost control at a point.
    pub fn control_at(&self, point: Point) -> Option<Control> {
        let inside = self.place.contains(point);
        if self.role.clips() && !inside {
            return None;
        }
        let in_front = self.children().rev().find_map(|child| child.control_at(point));
        in_front.or(self.control.filter(|_| inside))
    }

    /// The frontmost node that is `wanted`.
    pub fn find(&self, wanted: &impl Fn(&Self) -> bool) -> Option<&Self> {
        let in_front = self.children().rev().find_map(|child| child.find(wanted));
        in_front.or_else(|| wanted(self).then_some(self))
    }

    /// Where typing shows, for an input method's popup.
    pub fn caret(&self) -> Option<Rect> {
        Some(self.find(&|node| node.role == Role::Caret)?.place)
    }
}
