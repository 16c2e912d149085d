//! Divides the window between the panes and the tab bar or the sidebar.

use oriel_protocol::layout::Axis;
use oriel_render::{PixelSize, Rect};
use oriel_screen::Size;

use crate::geometry::{Measures, cut};

/// What the window has for going from one session to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Navigation {
    #[default]
    Bar,
    /// The sidebar, so many cells wide, in place of the bar.
    Sidebar { cols: u32 },
    /// Nothing, because there is only one tab.
    Hidden,
}

impl Navigation {
    /// The size of the window in which a lone pane has this many cells.
    pub fn window_for(self, size: Size, measures: Measures) -> PixelSize {
        let width = u32::from(size.cols) * measures.cell.width + 2 * measures.padding;
        let height = u32::from(size.rows) * measures.cell.height + 2 * measures.padding;
        match self {
            Self::Bar => PixelSize::new(width, height + measures.bar_height()),
            Self::Sidebar { cols } => {
                PixelSize::new(width + width.min(cols * measures.cell.width), height)
            }
            Self::Hidden => PixelSize::new(width, height),
        }
    }
}

/// The two parts of a window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Regions {
    /// The bar or the sidebar. It is empty if neither shows.
    pub navigation: Rect,
    pub panes: Rect,
}

impl Regions {
    /// The sidebar gets at most half of the window.
    pub fn new(size: PixelSize, navigation: Navigation, measures: Measures) -> Self {
        let (axis, length) = match navigation {
            Navigation::Bar => (Axis::Vertical, measures.bar_height()),
            Navigation::Sidebar { cols } => {
                (Axis::Horizontal, (cols * measures.cell.width).min(size.width / 2))
            }
            Navigation::Hidden => (Axis::Vertical, 0),
        };
        let (navigation, panes) = cut(Rect::new(0, 0, size.width, size.height), axis, length);
        Self { navigation, panes }
    }
}

#[cfg(test)]
mod tests {
    use oriel_protocol::SessionId;
    use oriel_protocol::layout::Tab;

    use super::*;
    use crate::geometry::Geometry;

    #[test]
    fn a_window_made_for_a_size_gives_that_size_at_any_scale() {
        let tab = Tab::of(SessionId::local(1));
        for navigation in [Navigation::Bar, Navigation::Sidebar { cols: 36 }, Navigation::Hidden] {
            for (scale, cols) in [(1.0, 97), (1.25, 11), (1.5, 35), (2.0, 200)] {
                let size = Size { cols, rows: 31 };
                let measures = Measures { cell: PixelSize::new(9, 20), scale, padding: 8 };
                let window = navigation.window_for(size, measures);
                let area = Regions::new(window, navigation, measures).panes;
                assert_eq!(Geometry::new(&tab, area, measures).panes[0].size, size);
            }
        }
    }
}
