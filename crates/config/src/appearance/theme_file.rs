//! Theme files: our own, and Ghostty's, kitty's and Alacritty's as they are published.
//!
//! Only colours are taken from a file and from those that it includes. Whatever else they set is passed over.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use oriel_screen::{Palette, Rgb};
use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::theme::{Colors, Table};
use crate::file::{self, Error};
use crate::profile::expand_home;

/// Alacritty's names for the first eight colours.
const ANSI_NAMES: [&str; 8] =
    ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

/// The most files that one theme may include. This also ends a circle of them.
const MAX_INCLUDED: usize = 16;

/// A theme's values, by kitty's name for each.
type Values = HashMap<String, String>;

/// Gathers the values of another terminal's theme.
#[derive(Default)]
struct Reader {
    values: Values,
    included: usize,
}

/// The file that a theme's name or path stands for.
pub(super) fn find(name: &str, directory: &Path) -> Option<PathBuf> {
    let themes = directory.join("themes");
    let in_themes = ["", ".toml", ".conf"].map(|ending| themes.join(format!("{name}{ending}")));
    let as_path = directory.join(expand_home(name));
    in_themes.into_iter().chain([as_path]).find(|path| path.is_file())
}

pub(super) fn read(path: &Path) -> Result<Colors, String> {
    let text = file::read(path).map_err(|error| error.to_string())?;
    let document = file::document(path, &text);
    if is_toml(path) && document.is_ok_and(|it| !it.is_empty() && !is_alacrittys(&it)) {
        return own(path, &text);
    }
    let mut reader = Reader::default();
    reader.add(path, &text)?;
    let where_else =
        if reader.included > 0 { " (here, or in a file that it includes)" } else { "" };
    colors(&reader.values).map_err(|message| Error::new(path, message + where_else).to_string())
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

fn is_alacrittys(document: &DocumentMut) -> bool {
    ["colors", "general", "import"].iter().any(|key| document.contains_key(key))
}

/// A file with the keys of `[theme.dark]`. Its `base` is a built-in theme.
fn own(path: &Path, text: &str) -> Result<Colors, String> {
    let table: Table = file::parse(path, text).map_err(|error| error.to_string())?;
    let base = match &table.base {
        Some(name) => Colors::named(name).map_err(|why| Error::new(path, why).to_string())?,
        None => default_for(table.background().unwrap_or_default()),
    };
    Ok(table.over(base))
}

fn default_for(background: Rgb) -> Colors {
    if background.is_dark() { Colors::oriel_dark() } else { Colors::oriel_light() }
}

impl Reader {
    fn add(&mut self, path: &Path, text: &str) -> Result<(), String> {
        match file::document(path, text) {
            Ok(document) if is_alacrittys(&document) => self.add_document(path, &document),
            Err(error) if is_toml(path) => Err(error.to_string()),
            _ => self.add_lines(path, text),
        }
    }

    fn add_document(&mut self, path: &Path, document: &DocumentMut) -> Result<(), String> {
        let in_general = document.get("general").and_then(|general| general.get("import"));
        let imports = in_general.or(document.get("import")).and_then(Item::as_array);
        for name in imports.into_iter().flatten().filter_map(Value::as_str) {
            self.include(path, name)?;
        }
        self.values.extend(alacritty_values(document));
        Ok(())
    }

    /// kitty writes `key value`, and Ghostty `key = value`.
    fn add_lines(&mut self, path: &Path, text: &str) -> Result<(), String> {
        // Ghostty reads the files that it includes after the one that names them.
        let mut last = Vec::new();
        for line in text.trim_start_matches('\u{feff}').split(['\n', '\r']) {
            let words = line.split(|c: char| c.is_whitespace() || c == '=' || c == '"');
            match words.filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
                ["include", ..] => self.include(path, line.replacen("include", "", 1).trim())?,
                ["config-file", ..] => last.extend(line.split_once('=').map(|(_, name)| name)),
                [key @ ("globinclude" | "envinclude" | "geninclude"), ..] => {
                    let why = format!("{key} is not supported; name each file with include");
                    return Err(Error::new(path, why).to_string());
                }
                ["palette", index, ref rest @ ..] => self.set(palette_key(index), rest),
                ["cursor-color", ref rest @ ..] => self.set("cursor".into(), rest),
                [key, ref rest @ ..] => self.set(key.replace('-', "_"), rest),
                [] => {}
            }
        }
        for name in last {
            self.include(path, name.trim().trim_start_matches('?').trim_matches('"'))?;
        }
        Ok(())
    }

    fn set(&mut self, key: String, words: &[&str]) {
        self.values.extend(value_in(words).map(|value| (key, value)));
    }

    /// Adds the file that `from` names. One that is missing is skipped, as kitty and Alacritty do.
    fn include(&mut self, from: &Path, name: &str) -> Result<(), String> {
        let name = name.replace("${HOME}", "~").replace("$HOME", "~");
        let path = from.parent().unwrap_or(from).join(expand_home(&name));
        if !path.is_file() {
            return Ok(());
        }
        self.included += 1;
        if self.included > MAX_INCLUDED {
            let why = format!("it includes itself, or more than {MAX_INCLUDED} files");
            return Err(Error::new(from, why).to_string());
        }
        let text = file::read(&path).map_err(|error| error.to_string())?;
        self.add(&path, &text)
    }
}

/// Ghostty also takes an index in hexadecimal.
fn palette_key(index: &str) -> String {
    match index.strip_prefix("0x").and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
        Some(number) => format!("color{number}"),
        None => format!("color{index}"),
    }
}

/// The first of the words after a key, or more of them if they are a name such as `light sea green`.
fn value_in(words: &[&str]) -> Option<String> {
    let mut phrases = (2..=words.len().min(3)).rev().map(|count| words[..count].join(" "));
    let name = phrases.find(|phrase| parse_name(phrase).is_some());
    name.or_else(|| words.first().map(|word| word.to_string()))
}

fn alacritty_values(document: &DocumentMut) -> Values {
    let group = |name: &str| document.get("colors")?.get(name)?.as_table_like();
    let mut values = Values::new();
    let mut take = |ours: &str, group: Option<&dyn TableLike>, theirs: &str| {
        if let Some(value) = group.and_then(|group| group.get(theirs)?.as_str()) {
            values.insert(ours.into(), value.into());
        }
    };
    take("foreground", group("primary"), "foreground");
    take("background", group("primary"), "background");
    take("cursor", group("cursor"), "cursor");
    take("selection_background", group("selection"), "background");
    take("selection_foreground", group("selection"), "text");
    for (index, name) in ANSI_NAMES.into_iter().enumerate() {
        take(&format!("color{index}"), group("normal"), name);
        take(&format!("color{}", index + 8), group("bright"), name);
    }
    let indexed = document.get("colors").and_then(|colors| colors.get("indexed_colors"));
    // The list may be written in one line, or as a table for each entry.
    for entry in (0..).map_while(|place| indexed?.get(place)) {
        if let Some(index) = entry.get("index").and_then(Item::as_integer) {
            take(&format!("color{index}"), entry.as_table_like(), "color");
        }
    }
    values
}

fn colors(values: &Values) -> Result<Colors, String> {
    let color = |key: &str| match values.get(key) {
        // These stand for the colours of whichever cell is under the cursor or the selection.
        Some(value) if value.eq_ignore_ascii_case("none") => Ok(None),
        Some(value) if value.starts_with("Cell") || value.starts_with("cell-") => Ok(None),
        Some(value) => parse_color(value)
            .map(Some)
            .ok_or_else(|| format!("its {key}, {value:?}, is not a colour; write it as #rrggbb")),
        None => Ok(None),
    };
    let background = color("background")?;
    let foreground = color("foreground")?;
    if background.or(foreground).or(color("color1")?).is_none() {
        return Err(
            "it sets no colours in the way of Oriel, Ghostty, kitty or Alacritty (in TOML)".into(),
        );
    }
    let default = default_for(background.unwrap_or_default());
    let mut ansi = default.palette.ansi;
    for (index, entry) in ansi.iter_mut().enumerate() {
        let normal = color(&format!("color{}", index % 8))?;
        *entry = color(&format!("color{index}"))?.or(normal).unwrap_or(*entry);
    }
    let mut extended = Vec::new();
    for index in 16..=u8::MAX {
        let given = color(&format!("color{index}"))?;
        let changed = given.filter(|color| *color != default.palette.indexed(index));
        extended.extend(changed.map(|color| (index, color)));
    }
    let foreground = foreground.unwrap_or(default.palette.foreground);
    let background = background.unwrap_or(default.palette.background);
    let selection = color("selection_background")?;
    Ok(Colors {
        palette: Palette { foreground, background, ansi, extended, cursor: color("cursor")? },
        selection: selection.unwrap_or(foreground),
        // With no colour of its own, a selection is inverted in all three.
        selected_text: color("selection_foreground")?.or(selection.is_none().then_some(background)),
        accent: ansi[4],
    })
}

fn parse_color(text: &str) -> Option<Rgb> {
    parse_digits(text).or_else(|| parse_name(text))
}

/// X11's names, in any case and with or without their spaces. X11 has since taken on the web's too.
fn parse_name(text: &str) -> Option<Rgb> {
    let wanted = text.replace(' ', "");
    let mut names = color_maps::x::X_MAP.iter().chain(color_maps::html::HTML_MAP.iter());
    let (_, &(red, green, blue)) = names.find(|(name, _)| name.eq_ignore_ascii_case(&wanted))?;
    Some(Rgb(red, green, blue))
}

/// Takes `#rrggbb`, `rrggbb`, `0xrrggbb` and `#rgb`, and drops the opacity from `#rrggbbaa`.
fn parse_digits(text: &str) -> Option<Rgb> {
    let digits = match text.to_lowercase().trim_start_matches('#').trim_start_matches("0x") {
        short if short.len() == 3 => short.chars().flat_map(|digit| [digit; 2]).collect(),
        long if long.len() == 8 => long.get(..6)?.to_owned(),
        other => other.to_owned(),
    };
    format!("#{digits}").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn theme(file: &str, text: &str, name: &str) -> Result<Colors, String> {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
        Colors::find(name, directory.path())
    }

    #[test]
    fn every_format_gives_the_same_colours() {
        let ghostty = "# A theme\npalette = 1=#aa0000\npalette = 9 = \"ff0000\"\r\nbackground = fafafa\n\
            foreground=#111\ncursor-color = cell-foreground\nselection-background = #ccddee\nfont-size = 9";
        let kitty = "## name: A\ncolor1\t#AA0000 # red\ncolor9 #ff0000\n#color1 #000000\ninclude other.conf\n\
            background #fafafa\nforeground #111111\ncursor none\nselection_background #ccddee80";
        let alacritty = "[colors]\nprimary = { background = '0xfafafa', foreground = '#111111' }\n\
            normal.red = '#aa0000'\n[colors.bright]\nred = '#ff0000'\n[colors.cursor]\n\
            cursor = 'CellForeground'\n[colors.selection]\nbackground = '#ccddee'";
        let first = theme("themes/My Theme", ghostty, "My Theme").unwrap();
        assert_eq!(first.palette.background, Rgb::hex(0xfafafa));
        assert_eq!((first.palette.foreground, first.palette.cursor), (Rgb::hex(0x111111), None));
        assert_eq!(first.palette.ansi[1], Rgb::hex(0xaa0000));
        assert_eq!(first.palette.ansi[9], Rgb::hex(0xff0000));
        assert_eq!(first.palette.ansi[2], Colors::oriel_light().palette.ansi[2]);
        assert_eq!((first.selection, first.selected_text), (Rgb::hex(0xccddee), None));
        assert_eq!(theme("themes/a.conf", kitty, "a"), Ok(first.clone()));
        for text in [kitty, ghostty] {
            assert_eq!(theme("a.conf", &text.replace('\n', "\r"), "a.conf"), Ok(first.clone()));
        }
        assert_eq!(theme("other/a.toml", alacritty, "other/a.toml"), Ok(first));
    }

    #[test]
    fn included_files_and_colours_from_16_on_count() {
        let inline = "indexed_colors = [{ index = 16, color = '#030303' }]";
        let tables = "[[colors.indexed_colors]]\nindex = 16\ncolor = '#030303'";
        let own = "[colors]\nprimary.foreground = '#020202'";
        let base = "colors.primary = { background = '#010101', foreground = '#ffffff' }";
        for (ending, base, text) in [
            (
                "conf",
                "background #010101\nforeground #fff\ncolor16 #030303",
                "background #fff\ninclude ../my base.conf\r\nforeground #020202",
            ),
            (
                "conf",
                "background = 010101\npalette = 0x10=#030303",
                "config-file = ?\"../my base.conf\"\nbackground = fff\nforeground = 020202",
            ),
            ("toml", base, &format!("general.import = ['../my base.toml']\n{own}\n{inline}")),
            ("toml", base, &format!("import = ['../my base.toml', 'absent']\n{own}\n{tables}")),
        ] {
            let directory = tempfile::tempdir().unwrap();
            std::fs::create_dir(directory.path().join("themes")).unwrap();
            std::fs::write(directory.path().join(format!("my base.{ending}")), base).unwrap();
            std::fs::write(directory.path().join(format!("themes/a.{ending}")), text).unwrap();
            let palette = Colors::find("a", directory.path()).unwrap().palette;
            let found = [palette.background, palette.foreground, palette.indexed(16)];
            assert_eq!(found, [0x010101, 0x020202, 0x030303].map(Rgb::hex), "{text}");
        }
    }

    #[test]
    fn colours_may_have_the_names_of_x11() {
        let kitty = "color1 red\ncolor2 Green # not the web's\ncolor3 light sea green\n\
            color4 DeepSkyBlue3\ncolor5 teal\nbackground gray10\nforeground white";
        let colors = theme("a.conf", kitty, "a.conf").unwrap().palette;
        let expected = [0xff0000, 0x00ff00, 0x20b2aa, 0x009acd, 0x008080];
        assert_eq!(colors.ansi[1..6], expected.map(Rgb::hex));
        assert_eq!([colors.background, colors.foreground], [0x1a1a1a, 0xffffff].map(Rgb::hex));
    }

    #[test]
    fn our_own_file_may_build_on_the_built_in_theme_that_it_replaces() {
        let colors = theme("themes/nord.toml", "base = 'nord'\naccent = '#010203'", "nord");
        assert_eq!(colors, Ok(Colors { accent: Rgb(1, 2, 3), ..Colors::named("nord").unwrap() }));
    }

    #[test]
    fn a_mistake_names_the_file() {
        for (file, text, cause) in [
            ("a.conf", "background #12", "is not a colour"),
            ("a.conf", "include a.conf", "includes itself"),
            ("a.conf", "globinclude *.conf", "globinclude is not supported"),
            ("a.conf", "Some notes.", "sets no colours"),
            ("a.toml", "\n[colors", "line 2"),
            ("a.toml", "backgrond = '#000000'", "background"),
        ] {
            let error = theme(file, text, file).unwrap_err();
            assert!(error.contains(file) && error.contains(cause), "{error}");
        }
    }

    /// `ORIEL_THEMES` is a list of folders, like `PATH`, that hold nothing but themes.
    #[test]
    #[ignore = "the themes are not in this repository"]
    fn published_themes_load() {
        let folders = std::env::var_os("ORIEL_THEMES").expect("ORIEL_THEMES");
        let files = std::env::split_paths(&folders).flat_map(|folder| folder.read_dir().unwrap());
        let themes: Vec<_> = files.map(|file| read(&file.unwrap().path())).collect();
        let errors: Vec<_> = themes.iter().filter_map(|theme| theme.as_ref().err()).collect();
        assert!(errors.is_empty() && !themes.is_empty(), "{errors:#?}");
        let defaults = [Colors::oriel_dark(), Colors::oriel_light()].map(|own| own.palette.ansi);
        let unread = themes.iter().flatten().filter(|theme| defaults.contains(&theme.palette.ansi));
        assert_eq!(unread.count(), 0, "of {} themes", themes.len());
    }
}
