//! One font face, bundled or from a file. Nothing in it is parsed until a glyph needs it.

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use oriel_screen::Attrs;
use swash::proxy::CharmapProxy;
use swash::{CacheKey, FontRef, GlyphId, tag_from_bytes};

use super::gridfit::Outlines;
use crate::FontUse;

/// Which of a family's four faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FontStyle {
    pub bold: bool,
    pub italic: bool,
}

impl FontStyle {
    /// In the order of [`FontStyle::index`].
    pub const ALL: [Self; 4] = [
        Self { bold: false, italic: false },
        Self { bold: true, italic: false },
        Self { bold: false, italic: true },
        Self { bold: true, italic: true },
    ];

    pub fn of(attrs: Attrs) -> Self {
        Self { bold: attrs.contains(Attrs::BOLD), italic: attrs.contains(Attrs::ITALIC) }
    }

    pub fn index(self) -> usize {
        usize::from(self.bold) + 2 * usize::from(self.italic)
    }
}

pub(crate) struct Face {
    pub source: FontUse,
    pub has_color: bool,
    /// For a face that fontdue draws; swash draws the others.
    pub(super) outlines: Option<&'static Outlines>,
    data: Arc<dyn AsRef<[u8]> + Send + Sync>,
    /// Which face of the file it is.
    index: u32,
    shaping_font: OnceLock<Option<harfrust::Font>>,
    offset: u32,
    key: CacheKey,
    charmap: CharmapProxy,
}

macro_rules! bundled {
    ($file:literal) => {
        include_bytes!(concat!("../../../../assets/fonts/", $file))
    };
}

/// In the order of [`FontStyle::index`].
static TEXT: [(&str, Outlines); 4] = [
    ("JetBrains Mono", Outlines::new(bundled!("JetBrainsMono-Regular.ttf"))),
    ("JetBrains Mono Bold", Outlines::new(bundled!("JetBrainsMono-Bold.ttf"))),
    ("JetBrains Mono Italic", Outlines::new(bundled!("JetBrainsMono-Italic.ttf"))),
    ("JetBrains Mono Bold Italic", Outlines::new(bundled!("JetBrainsMono-BoldItalic.ttf"))),
];

static SYMBOLS: [(&str, &[u8]); 2] = [
    ("DejaVu Sans Mono", bundled!("DejaVuSansMono.ttf")),
    ("Symbola", bundled!("Symbola_hint.ttf")),
];

/// Whether `name` is the family of [`Face::bundled_text`].
pub(super) fn is_bundled_family(name: &str) -> bool {
    name.trim().eq_ignore_ascii_case("JetBrains Mono")
}

impl Face {
    pub fn bundled_text() -> [Arc<Self>; 4] {
        TEXT.each_ref().map(|(name, outlines)| {
            Arc::new(Self { outlines: Some(outlines), ..Self::bundled(name, outlines.data) })
        })
    }

    pub fn bundled_symbols() -> [Arc<Self>; 2] {
        SYMBOLS.map(|(name, data)| Arc::new(Self::bundled(name, data)))
    }

    /// The icons of Nerd Fonts.
    pub fn bundled_icons() -> Arc<Self> {
        Arc::new(Self::bundled("Symbols Nerd Font", iced_fonts::NERD_FONT_BYTES))
    }

    fn bundled(name: &str, data: &'static [u8]) -> Self {
        let source = FontUse { name: name.into(), path: None };
        Self::new(Arc::new(data), 0, source).expect("bundled fonts are valid")
    }

    /// Maps a font file, so that of a large one only the pages in use are ever read.
    pub fn open(path: &Path, index: u32, name: String) -> Option<Arc<Self>> {
        let file = File::open(path).ok()?;
        // SAFETY: the map is only read. Installers replace font files rather than write into them,
        // which every program that draws text relies on.
        let map = unsafe { memmap2::Mmap::map(&file) }.ok()?;
        Self::new(Arc::new(map), index, FontUse { name, path: Some(path.into()) }).map(Arc::new)
    }

    fn new(data: Arc<dyn AsRef<[u8]> + Send + Sync>, index: u32, source: FontUse) -> Option<Self> {
        let font = FontRef::from_index((*data).as_ref(), index as usize)?;
        let has_color =
            [b"CBDT", b"sbix", b"COLR"].iter().any(|tag| font.table(tag_from_bytes(tag)).is_some());
        let FontRef { offset, key, .. } = font;
        let charmap = CharmapProxy::from_font(&font);
        Some(Self {
            source,
            has_color,
            outlines: None,
            data,
            index,
            shaping_font: OnceLock::new(),
            offset,
            key,
            charmap,
        })
    }

    pub fn font(&self) -> FontRef<'_> {
        FontRef { data: (*self.data).as_ref(), offset: self.offset, key: self.key }
    }

    /// The face as `harfrust` reads it.
    pub(super) fn shaping_font(&self) -> Option<&harfrust::Font> {
        self.shaping_font
            .get_or_init(|| harfrust::Font::new(self.data.clone(), self.index))
            .as_ref()
    }

    /// The glyph of a character; 0 if the face has none.
    pub fn glyph(&self, character: char) -> GlyphId {
        self.charmap.materialize(&self.font()).map(character)
    }
}
