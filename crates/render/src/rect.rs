//! Points, sizes and rectangles in device pixels.

/// The position of a pixel. The y axis points down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// The distance from the left edge.
    pub x: i32,
    /// The distance from the top edge.
    pub y: i32,
}

impl Point {
    /// The point at these coordinates.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }
}

/// A width and a height in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PixelSize {
    /// The width.
    pub width: u32,
    /// The height.
    pub height: u32,
}

impl PixelSize {
    /// The size with these sides.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }
}

impl std::fmt::Display for PixelSize {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A rectangle of whole pixels. The y axis points down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The left edge.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// The width.
    pub width: u32,
    /// The height.
    pub height: u32,
}

impl Rect {
    /// A rectangle from its top left corner and size.
    pub const fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    /// The rectangle between four edges; empty if they cross.
    #[inline]
    pub fn between(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self::new(left, top, right.max(left).abs_diff(left), bottom.max(top).abs_diff(top))
    }

    /// Its top left corner.
    pub const fn origin(self) -> Point {
        Point::new(self.x, self.y)
    }

    /// Its width and height.
    pub const fn size(self) -> PixelSize {
        PixelSize::new(self.width, self.height)
    }

    /// The first column past it.
    #[inline]
    pub const fn right(self) -> i32 {
        self.x.saturating_add_unsigned(self.width)
    }

    /// The first row past it.
    #[inline]
    pub const fn bottom(self) -> i32 {
        self.y.saturating_add_unsigned(self.height)
    }

    /// Its left, top, right and bottom edge.
    #[inline]
    pub const fn edges(self) -> [i32; 4] {
        [self.x, self.y, self.right(), self.bottom()]
    }

    /// Whether it holds no pixel.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// How many pixels it holds.
    pub const fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Whether it holds that pixel.
    pub fn contains(self, Point { x, y }: Point) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    /// The pixels in both, which may be none.
    #[inline]
    pub fn intersect(self, other: Self) -> Self {
        let right = self.right().min(other.right());
        let bottom = self.bottom().min(other.bottom());
        Self::between(self.x.max(other.x), self.y.max(other.y), right, bottom)
    }

    /// The smallest rectangle that holds the pixels of both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let right = self.right().max(other.right());
        let bottom = self.bottom().max(other.bottom());
        Self::between(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }

    /// With each edge moved inwards; outwards if `by` is negative.
    pub fn inset(self, by: i32) -> Self {
        Self::between(self.x + by, self.y + by, self.right() - by, self.bottom() - by)
    }

    /// Moved right and down.
    #[inline]
    pub const fn offset(self, x: i32, y: i32) -> Self {
        Self { x: self.x + x, y: self.y + y, ..self }
    }
}
