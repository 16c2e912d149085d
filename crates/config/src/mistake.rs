//! Says what is wrong with a setting in a person's words, and how to write it instead.
//!
//! The parser speaks of Rust's types. The fixes come from the template.

use std::ops::Range;

use toml_edit::{Document, Item};

use crate::template::{self, Example};

/// How alike two names must be, from 0 to 1, for one to be taken as a slip for the other.
const ALIKE: f64 = 0.85;

/// A mistake that shows only once the whole file has been read.
pub(crate) struct Mistake {
    /// The tables that lead to it, and its key.
    pub keys: Vec<&'static str>,
    pub message: String,
}

impl Mistake {
    /// Where its key stands in the file.
    pub fn span(&self, text: &str) -> Option<Range<usize>> {
        let document = Document::parse(text).ok()?;
        let (key, tables) = self.keys.split_last()?;
        let table = tables.iter().try_fold(document.as_item(), |item, name| item.get(name))?;
        table.as_table_like()?.key(key)?.span()
    }
}

/// Rewords the parser's `message` about `span` of `text`.
pub(crate) fn in_plain_words(text: &str, span: Option<Range<usize>>, message: &str) -> String {
    let Some(span) = span else { return message.into() };
    let Ok(document) = Document::parse(text) else {
        return not_toml(text, span.start, message);
    };
    let keys = keys_at(document.as_item(), span.start);
    let Some((key, tables)) = keys.split_last() else { return message.into() };
    let table = match tables {
        ["profiles", _, ..] => "profiles.NAME".to_owned(),
        _ => tables.join("."),
    };
    let name = keys.join(".");
    let written = text[span].trim();
    let Some((found, expected)) = message.split_once(", expected ") else { return message.into() };
    if found.starts_with("unknown field") {
        let advice = meant(&table, key).map(|fix| format!("did you mean {fix}? Otherwise "));
        format!("`{name}` is no setting; {}Oriel expected {expected}", advice.unwrap_or_default())
    } else if found.starts_with("unknown variant") {
        format!("`{name}` cannot be {written}; use {}", expected.replace('`', "\""))
    } else if found.starts_with("invalid") {
        wrong_type(&table, key, &name, written, expected)
    } else {
        message.into()
    }
}

/// A line in another terminal's syntax is the usual cause.
fn not_toml(text: &str, at: usize, message: &str) -> String {
    let line_start = text[..text.floor_char_boundary(at)].rfind('\n').map_or(0, |end| end + 1);
    let line = text[line_start..].lines().next().unwrap_or_default().trim();
    if let Some(blank) = strange_blank_at_fault(text, line_start) {
        return format!(
            "this line has U+{:04X}, a blank or invisible character that TOML allows only in \
             quotes; delete it, or type a plain space in its place",
            u32::from(blank)
        );
    }
    let key = line.split([' ', '\t', '=', ':']).next().unwrap_or_default();
    if message.contains("duplicate") {
        return format!("`{key}` is in the file twice; keep one, with all that belongs under it");
    }
    let fix = meant("", key).map(|fix| format!(", as in {fix}")).unwrap_or_default();
    format!("this is not TOML ({message}); write `key = value`, with text in quotes{fix}")
}

/// A character such as a no-break space, if the line at `line_start` is right with plain spaces instead.
fn strange_blank_at_fault(text: &str, line_start: usize) -> Option<char> {
    let is_strange = |c: char| {
        !c.is_ascii() && c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')
    };
    let (before, rest) = text.split_at(line_start);
    let (line, after) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
    let blank = line.chars().find(|&c| is_strange(c))?;
    let mended = format!("{before}{}", line.replace(is_strange, " "));
    let next_mistake =
        Document::parse(format!("{mended}{after}")).err().and_then(|error| error.span());
    next_mistake.is_none_or(|span| span.start > mended.len()).then_some(blank)
}

/// The keys that lead to the key or value at an offset.
fn keys_at(item: &Item, offset: usize) -> Vec<&str> {
    let holds = |span: Option<Range<usize>>| span.is_some_and(|span| span.contains(&offset));
    // A list has no keys of its own, but its tables do.
    let listed = (0..).map_while(|index| item.get(index));
    let tables = std::iter::once(item).chain(listed).filter_map(Item::as_table_like);
    for (table, (name, child)) in
        tables.flat_map(|table| table.iter().map(move |entry| (table, entry)))
    {
        let mut keys = keys_at(child, offset);
        if !keys.is_empty()
            || holds(child.span())
            || holds(table.key(name).and_then(|key| key.span()))
        {
            keys.insert(0, name);
            return keys;
        }
    }
    Vec::new()
}

fn shown(example: &Example) -> String {
    match example.table {
        "" => format!("`{}` at the top of the file", example.assignment),
        table => format!("`{}` under `[{table}]`", example.assignment),
    }
}

/// The setting that an unknown `key` was probably meant to be, here or in another table.
fn meant(table: &str, key: &str) -> Option<String> {
    let key = key.replace('-', "_");
    let likeness = |example: &Example| {
        let in_full = format!("{}_{}", example.table, example.key);
        let is_here = example.table == table;
        if in_full == key || example.table == key {
            1.0
        } else if key == example.key || key.ends_with(&format!("_{}", example.key)) {
            0.9
        } else if is_here {
            strsim::jaro_winkler(&key, example.key)
        } else {
            0.0
        }
    };
    let alike = template::examples().filter(|example| likeness(example) >= ALIKE);
    let best = alike.min_by(|one, other| likeness(other).total_cmp(&likeness(one)))?;
    Some(shown(&best))
}

fn wrong_type(table: &str, key: &str, name: &str, written: &str, expected: &str) -> String {
    let wanted = match expected {
        "a boolean" => "true or false",
        "a string" | "path string" | "string or table" => "text in quotes",
        "a sequence" => "a list in brackets",
        "f32" | "f64" => "a number",
        "i64" | "u64" | "u32" => "a whole number",
        "u16" | "a nonzero u16" => "a number from 1 to 65535",
        _ if expected == "a map" || expected.starts_with("struct ") => "a table",
        other => other,
    };
    let mut examples = template::examples();
    let fix = match examples.find(|example| example.table == table && example.key == key) {
        Some(example) => Some(format!("write it like `{}`", example.assignment)),
        // A value in place of a table is most likely meant for the table's first key.
        None => template::examples().find(|example| example.table == name).map(|first| {
            let fits = written.starts_with(['"', '\'']) && first.assignment.contains("= \"");
            let line = if fits { &format!("{} = {written}", first.key) } else { first.assignment };
            format!("write `[{name}]` on one line and `{line}` on the next")
        }),
    };
    format!("`{name}` takes {wanted}{}", fix.map(|fix| format!("; {fix}")).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::Settings;
    use crate::template::examples;

    fn message(text: &str) -> String {
        Settings::parse(Path::new("config.toml"), text).unwrap_err().message
    }

    #[test]
    fn a_mistake_comes_with_its_fix() {
        for (mistake, fix) in [
            ("theme = \"nord\"", "`[theme]` on one line and `dark = \"nord\"` on the next"),
            ("font = 'Iosevka'", "`family = 'Iosevka'`"),
            ("cursor = 'bar'", "`shape = 'bar'`"),
            ("font_size = 12", "`size = 11` under `[font]`"),
            ("font-family = Iosevka", "`family = \"JetBrains Mono\"` under `[font]`"),
            ("background_opacity 0.9", "`opacity = 1` under `[window]`"),
            ("[font]\nshell = 'zsh'", "at the top of the file"),
            ("[font]\nligature = true", "`ligatures = true`"),
            ("[font]\nligatures = 'yes'", "takes true or false; write it like `ligatures = true`"),
            ("[cursor]\nshape = 'beam'", "cannot be 'beam'; use one of \"block\""),
            ("[profiles.a]\nenv = 'A=1'", "`env = { PORT"),
            ("[profiles.a]\nport = 0", "from 1 to 65535"),
            ("[profiles.a]\npanes = [{}, { comand = 'x' }]", "did you mean `command = "),
            ("[[profiles.a.panes]]\ncomand = 'x'", "did you mean `command = "),
            ("[font]\n[font]", "twice"),
            ("[font]\nsize\u{a0}= 12", "has U+00A0"),
            ("[font]\nsize =\u{a0}12\nfamily\u{a0}= 'a'", "has U+00A0"),
            ("[font]\nsize = 12\u{200b}", "has U+200B"),
            ("[font]\nfamily 'a\u{a0}b'", "this is not TOML"),
        ] {
            assert!(message(mistake).contains(fix), "{mistake}: {}", message(mistake));
        }
    }

    #[test]
    fn no_value_of_the_wrong_type_is_explained_in_rusts_words() {
        let keys = examples().map(|example| format!("[{}]\n{}", example.table, example.key));
        let tables = examples().map(|example| example.table.to_owned());
        for key in keys.chain(tables).filter(|key| !key.is_empty()) {
            for value in ["1", "-1.5", "'a'", "true", "[1]", "{ a = 1 }", "1979-05-27"] {
                let text = format!("{} = {value}", key.trim_start_matches("[]\n"));
                let Err(error) = Settings::parse(Path::new("config.toml"), &text) else { continue };
                for jargon in
                    ["struct", "invalid", "sequence", "f32", "64", "variant", "field", "enum"]
                {
                    let message = error.message.replace("= 64", "");
                    assert!(!message.contains(jargon), "{text}: {}", error.message);
                }
            }
        }
    }
}
