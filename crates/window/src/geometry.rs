//! Turns a tab's tree of panes into rectangles of device pixels.

use oriel_protocol::SessionId;
use oriel_protocol::layout::{Axis, Node, Tab};
use oriel_render::{PixelSize, Point, Rect};
use oriel_screen::{Size, Snapshot};

use crate::text::selection::PointerCell;

/// The lengths that everything is laid out from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measures {
    /// A cell's width and height.
    pub cell: PixelSize,
    /// Device pixels per logical pixel.
    pub scale: f32,
    /// The empty margin around each pane's text.
    pub padding: u32,
}

impl Measures {
    /// A logical length in device pixels.
    pub fn px(self, logical: u32) -> u32 {
        (logical as f32 * self.scale).round().max(1.0) as u32
    }

    pub fn bar_height(self) -> u32 {
        self.cell.height + self.px(16)
    }
}

/// Where one pane is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PaneArea {
    pub session: SessionId,
    /// The header and the body together.
    pub outer: Rect,
    /// The strip with its title and status, in a tab that is split.
    pub header: Option<Rect>,
    /// The text and its padding.
    pub body: Rect,
    /// The cells.
    pub grid: Rect,
    pub size: Size,
}

impl PaneArea {
    fn cell_size(&self) -> PixelSize {
        PixelSize::new(
            self.grid.width / u32::from(self.size.cols),
            self.grid.height / u32::from(self.size.rows),
        )
    }

    pub fn cell(&self, row: u16, col: u16) -> Rect {
        let PixelSize { width, height } = self.cell_size();
        let x = u32::from(col) * width;
        let y = u32::from(row) * height;
        Rect::new(self.grid.x + x as i32, self.grid.y + y as i32, width, height)
    }

    /// Where a cell of `screen` is drawn, which differs from [`PaneArea::cell`] in right-to-left text.
    pub fn cell_of_text(&self, screen: &Snapshot, row: u16, col: u16) -> Rect {
        self.cell(row, screen.visual_order(row).visual(col.into()) as u16)
    }

    /// The pixel of the grid that is nearest to a point, as x and y from the grid's top left corner.
    pub fn pixel(&self, Point { x, y }: Point) -> (u32, u32) {
        let within = |offset: i32, length: u32| offset.clamp(0, length as i32 - 1) as u32;
        (within(x - self.grid.x, self.grid.width), within(y - self.grid.y, self.grid.height))
    }

    pub fn nearest_cell(&self, point: Point) -> PointerCell {
        let (x, y) = self.pixel(point);
        let PixelSize { width, height } = self.cell_size();
        let right_half = 2 * (x % width) > width;
        PointerCell { row: (y / height) as u16, col: (x / width) as u16, right_half }
    }
}

/// The line between the halves of a split.
#[derive(Clone, Debug, PartialEq)]
pub struct Divider {
    /// Which child, 0 or 1, to take at each split from the root of the tree down to this one.
    pub path: Vec<u8>,
    pub axis: Axis,
    pub line: Rect,
    /// Both halves of the split together.
    pub area: Rect,
}

impl Divider {
    /// The ratio that puts the line at this point.
    pub fn ratio_at(&self, Point { x, y }: Point) -> f32 {
        match self.axis {
            Axis::Horizontal => {
                (x - self.area.x) as f32 / (self.area.width - self.line.width) as f32
            }
            Axis::Vertical => {
                (y - self.area.y) as f32 / (self.area.height - self.line.height) as f32
            }
        }
    }
}

/// A direction on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

impl Direction {
    pub fn axis(self) -> Axis {
        match self {
            Self::Left | Self::Right => Axis::Horizontal,
            Self::Up | Self::Down => Axis::Vertical,
        }
    }
}

/// The panes and dividers of one tab.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    pub panes: Vec<PaneArea>,
    /// Outer splits come before those inside them.
    pub dividers: Vec<Divider>,
}

impl Geometry {
    pub fn new(tab: &Tab, area: Rect, measures: Measures) -> Self {
        // Only the panes of a split tab have headers.
        let header_height = match tab.root {
            Node::Split { .. } => measures.cell.height + measures.px(6),
            Node::Pane(_) => 0,
        };
        let zoomed = Node::Pane(tab.focus);
        let mut geometry = Self::default();
        geometry.place(
            if tab.zoomed { &zoomed } else { &tab.root },
            &[],
            area,
            header_height,
            measures,
        );
        geometry
    }

    fn place(
        &mut self,
        node: &Node,
        path: &[u8],
        area: Rect,
        header_height: u32,
        measures: Measures,
    ) {
        match node {
            Node::Pane(session) => self.panes.push(pane(*session, area, header_height, measures)),
            &Node::Split { axis, ratio, ref children } => {
                let length = if axis == Axis::Horizontal { area.width } else { area.height };
                let thickness = measures.px(1);
                let share = (length.saturating_sub(thickness) as f32 * ratio).round() as u32;
                let (first, rest) = cut(area, axis, share);
                let (line, second) = cut(rest, axis, thickness);
                self.dividers.push(Divider { path: path.into(), axis, line, area });
                for (index, half) in [(0, first), (1, second)] {
                    let path = [path, &[index]].concat();
                    self.place(&children[usize::from(index)], &path, half, header_height, measures);
                }
            }
        }
    }

    pub fn pane(&self, session: SessionId) -> Option<PaneArea> {
        self.panes.iter().copied().find(|pane| pane.session == session)
    }

    pub fn pane_at(&self, point: Point) -> Option<PaneArea> {
        self.panes.iter().copied().find(|pane| pane.outer.contains(point))
    }

    /// The nearest pane in a direction; of several, the one that shares the longest edge.
    pub fn neighbour(&self, session: SessionId, direction: Direction) -> Option<SessionId> {
        let from = self.pane(session)?.outer;
        let candidates =
            self.panes.iter().filter_map(|&PaneArea { session, outer: to, .. }| {
                let gap = match direction {
                    Direction::Right => to.x - from.right(),
                    Direction::Left => from.x - to.right(),
                    Direction::Down => to.y - from.bottom(),
                    Direction::Up => from.y - to.bottom(),
                };
                let shared = match direction.axis() {
                    Axis::Vertical => from.right().min(to.right()) - from.x.max(to.x),
                    Axis::Horizontal => from.bottom().min(to.bottom()) - from.y.max(to.y),
                };
                // The shared length is compared coarsely, so that the two halves of a split tie even
                // if they differ by a pixel, and the first of them wins.
                (gap > 0 && shared > 0).then_some(((gap, -shared / 8), session))
            });
        candidates.min_by_key(|&(rank, _)| rank).map(|(_, session)| session)
    }

    /// The innermost divider along `axis` of a split that holds the pane.
    pub fn divider_of(&self, session: SessionId, axis: Axis) -> Option<&Divider> {
        let outer = self.pane(session)?.outer;
        self.dividers
            .iter()
            .rfind(|divider| divider.axis == axis && divider.area.contains(outer.origin()))
    }
}

/// The first `length` pixels of `area` along `axis`, and the rest.
pub fn cut(area: Rect, axis: Axis, length: u32) -> (Rect, Rect) {
    match axis {
        Axis::Horizontal => {
            let width = length.min(area.width);
            let rest = Rect { x: area.x + width as i32, width: area.width - width, ..area };
            (Rect { width, ..area }, rest)
        }
        Axis::Vertical => {
            let height = length.min(area.height);
            let rest = Rect { y: area.y + height as i32, height: area.height - height, ..area };
            (Rect { height, ..area }, rest)
        }
    }
}

fn pane(session: SessionId, outer: Rect, header_height: u32, measures: Measures) -> PaneArea {
    let Measures { cell, padding, .. } = measures;

    let (header, body) = cut(outer, Axis::Vertical, header_height);
    let count = |length: u32, cell: u32| u64::from(length.saturating_sub(2 * padding) / cell);
    let size = Size::clamped(count(body.width, cell.width), count(body.height, cell.height));
    let x = body.x + padding as i32;
    let y = body.y + padding as i32;
    let grid =
        Rect::new(x, y, u32::from(size.cols) * cell.width, u32::from(size.rows) * cell.height);
    PaneArea { session, outer, header: (header_height > 0).then_some(header), body, grid, size }
}

/// The ratio for each split that gives panes in one row or column equal room.
pub fn equal_ratios(node: &Node, path: &[u8]) -> Vec<(Vec<u8>, f32)> {
    fn across(node: &Node, along: Axis) -> f32 {
        let Node::Split { axis, children, .. } = node else { return 1.0 };
        let [first, second] = children.each_ref().map(|child| across(child, along));
        if *axis == along { first + second } else { first.max(second) }
    }
    let Node::Split { axis, children, .. } = node else { return Vec::new() };
    let mut ratios = vec![(path.to_vec(), across(&children[0], *axis) / across(node, *axis))];
    for (index, child) in (0..).zip(children.iter()) {
        ratios.extend(equal_ratios(child, &[path, &[index]].concat()));
    }
    ratios
}

#[cfg(test)]
mod tests {
    use oriel_protocol::layout::{Edit, Layout, Place};

    use super::*;

    const MEASURES: Measures = Measures { cell: PixelSize::new(9, 20), scale: 1.0, padding: 8 };

    /// Session 0, and then each next one split from an earlier one.
    fn layout(splits: &[(u64, Axis)]) -> Layout {
        let mut layout = Layout::default();
        layout.apply(Edit::Show { session: SessionId::local(0), place: Place::Tab });
        for (new, &(old, axis)) in (1..).zip(splits) {
            layout.apply(Edit::Show {
                session: SessionId::local(new),
                place: Place::Split { beside: SessionId::local(old), axis },
            });
        }
        layout
    }

    #[test]
    fn panes_and_dividers_tile_any_window() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..300 {
            let split = |count| {
                (
                    random.u64(..=count),
                    if random.bool() { Axis::Horizontal } else { Axis::Vertical },
                )
            };
            let layout = layout(&(0..6).map(split).collect::<Vec<_>>());
            let window = Rect::new(0, 0, random.u32(..900), random.u32(..700));
            let Geometry { panes, dividers } = Geometry::new(&layout.tabs[0], window, MEASURES);
            let parts = panes
                .iter()
                .map(|pane| pane.outer)
                .chain(dividers.iter().map(|divider| divider.line));
            let covered: u32 = parts.map(|part| part.width * part.height).sum();
            assert_eq!(covered, window.width * window.height);
            for pane in panes {
                let pointer =
                    pane.nearest_cell(Point::new(random.i32(-50..999), random.i32(-50..999)));
                assert!(pointer.col < pane.size.cols && pointer.row < pane.size.rows);
            }
        }
    }

    #[test]
    fn neighbours_are_found_by_direction() {
        let layout = layout(&[(0, Axis::Horizontal), (1, Axis::Vertical)]);
        let geometry = Geometry::new(&layout.tabs[0], Rect::new(0, 0, 900, 600), MEASURES);
        let step = |from, direction| {
            geometry.neighbour(SessionId::local(from), direction).map(|id| id.number)
        };
        use Direction::{Down, Left, Right, Up};
        assert_eq!([step(0, Right), step(2, Left), step(2, Up)], [1, 0, 1].map(Some));
        assert_eq!([step(0, Down), step(1, Right)], [None, None]);
    }

    #[test]
    fn three_columns_become_equal() {
        let mut layout = layout(&[(0, Axis::Horizontal), (1, Axis::Horizontal)]);
        for (path, ratio) in equal_ratios(&layout.tabs[0].root, &[]) {
            layout.apply(Edit::SetRatio { path, ratio });
        }
        let geometry = Geometry::new(&layout.tabs[0], Rect::new(0, 0, 902, 600), MEASURES);
        assert!(geometry.panes.iter().all(|pane| pane.outer.width == 300), "{geometry:?}");
    }
}
