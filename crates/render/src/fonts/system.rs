//! The fonts of this machine. They are not even listed until one is needed.

use std::sync::Arc;
use std::time::SystemTime;

use fontdb::{Database, FaceInfo, Family, ID, Query, Source, Style, Weight};

use super::folders::FontFolders;
use super::{Face, FontStyle};
use crate::HashMap;

const EMOJI: [&str; 6] = [
    "Apple Color Emoji",
    "Segoe UI Emoji",
    "Noto Color Emoji",
    "Twemoji",
    "Twitter Color Emoji",
    "JoyPixels",
];

/// Families that suit a terminal, tried before all others.
const PREFERRED: [&str; 13] = [
    "Symbols Nerd Font Mono",
    "Symbols Nerd Font",
    "Noto Sans Mono",
    "Noto Sans Mono CJK SC",
    "Noto Sans CJK SC",
    "Source Han Sans SC",
    "Menlo",
    "PingFang SC",
    "Hiragino Sans",
    "Apple SD Gothic Neo",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
];

#[derive(Default)]
pub(super) struct SystemFonts {
    catalog: Option<Catalog>,
}

struct Catalog {
    database: Database,
    /// One face of each family, best first. The order does not depend on that of the files.
    fallback: Vec<ID>,
    emoji: Vec<ID>,
    opened: HashMap<ID, Option<Arc<Face>>>,
    folders: FontFolders,
}

impl SystemFonts {
    fn catalog(&mut self) -> &mut Catalog {
        self.catalog.get_or_insert_with(Catalog::load)
    }

    /// Whether fonts may have been installed since they were listed.
    pub fn is_outdated(&self) -> bool {
        self.catalog.as_ref().is_some_and(|catalog| catalog.folders.have_changed())
    }

    /// The nearest face of a family to each [`FontStyle`]. The name may also be that of one weight,
    /// as in `Iosevka Light`, or `monospace` for the machine's default.
    pub fn family(&mut self, name: &str) -> Option<[Arc<Face>; 4]> {
        let catalog = self.catalog();
        let (name, weight) = catalog.resolve(name)?;
        let [regular, bold, italic, both] = FontStyle::ALL.map(|style| {
            let id = catalog.database.query(&Query {
                families: &[Family::Name(&name)],
                weight: if style.bold { Weight::BOLD } else { weight },
                style: if style.italic { Style::Italic } else { Style::Normal },
                ..Query::default()
            })?;
            catalog.open(id)
        });
        Some([regular?, bold?, italic?, both?])
    }

    /// Offers the colour emoji fonts to `attempt`, until it takes one.
    pub fn find_emoji<T>(&mut self, mut attempt: impl FnMut(&Arc<Face>) -> Option<T>) -> Option<T> {
        let catalog = self.catalog();
        (0..catalog.emoji.len()).find_map(|index| attempt(&catalog.open(catalog.emoji[index])?))
    }

    /// Offers the fonts that have `character` to `attempt`, until it takes one.
    pub fn find<T>(
        &mut self,
        character: char,
        mut attempt: impl FnMut(&Arc<Face>) -> Option<T>,
    ) -> Option<T> {
        let catalog = self.catalog();
        (0..catalog.fallback.len()).find_map(|index| {
            let face = catalog.open(catalog.fallback[index])?;
            if face.glyph(character) == 0 { None } else { attempt(&face) }
        })
    }
}

fn family_of(face: &FaceInfo) -> &str {
    face.families.first().map_or("", |(name, _)| name)
}

impl Catalog {
    fn load() -> Self {
        let listed = SystemTime::now();
        let mut database = Database::new();
        database.load_system_fonts();
        let files = database.faces().filter_map(|face| match &face.source {
            Source::File(path) => Some(path.as_path()),
            _ => None,
        });
        let folders = FontFolders::new(files, listed);
        // macOS has a font with a placeholder for every character.
        let mut faces: Vec<_> =
            database.faces().filter(|f| !f.post_script_name.contains("LastResort")).collect();
        faces.sort_by_cached_key(|&face| {
            let family = family_of(face);
            let rank = PREFERRED.iter().position(|name| *name == family).unwrap_or(PREFERRED.len());
            let unusual = (face.style != Style::Normal, face.weight.0.abs_diff(Weight::NORMAL.0));
            (
                rank,
                !face.monospaced,
                !family.contains("Sans"),
                family,
                unusual,
                &face.post_script_name,
            )
        });
        faces.dedup_by_key(|face| family_of(face));
        let named = |name| faces.iter().find(|face| family_of(face) == name).map(|face| face.id);
        let emoji = EMOJI.into_iter().filter_map(named).collect();
        let fallback = faces.iter().map(|face| face.id).collect();
        Self { database, fallback, emoji, opened: HashMap::default(), folders }
    }

    /// The family and regular weight that a person's name for a font stands for.
    fn resolve(&self, name: &str) -> Option<(String, Weight)> {
        let letters = |name: &str| name.to_lowercase().replace([' ', '-'], "");
        let mut wanted = letters(name);
        if wanted == "monospace" {
            wanted = letters(self.database.family_name(&Family::Monospace));
        }
        let mut families = self.database.faces().flat_map(|face| &face.families);
        if let Some((family, _)) = families.find(|(family, _)| letters(family) == wanted) {
            return Some((family.clone(), Weight::NORMAL));
        }
        let face = self.database.faces().find(|face| letters(&face.post_script_name) == wanted)?;
        Some((family_of(face).into(), face.weight))
    }

    fn open(&mut self, id: ID) -> Option<Arc<Face>> {
        let open = || {
            let info = self.database.face(id)?;
            let Source::File(path) = &info.source else { return None };
            let bold = if info.weight >= Weight::SEMIBOLD { " Bold" } else { "" };
            let italic = if info.style == Style::Normal { "" } else { " Italic" };
            Face::open(path, info.index, format!("{}{bold}{italic}", family_of(info)))
        };
        self.opened.entry(id).or_insert_with(open).clone()
    }
}
