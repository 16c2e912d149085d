//! The screens that real xterm showed for the inputs of xterm.js's tests.

use std::path::Path;
use std::{fs, io};

use oriel_screen::Size;
use oriel_vt::{Options, Terminal};

use crate::{Case, at, files};

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

fn compare(input: &str, expected: &str) -> Result<(), String> {
    let mut terminal = Terminal::new(Size { cols: 80, rows: 25 }, Options::default());
    // The screens were made through a PTY, which puts a CR before each LF.
    terminal.feed(&input.replace('\n', "\r\n"));
    let screen = terminal.snapshot().text();
    let ours = lines(&screen);
    let xterm = lines(expected);
    match (0..ours.len().max(xterm.len())).find(|&row| ours.get(row) != xterm.get(row)) {
        Some(row) => {
            Err(format!("row {row} is {:?}, in xterm {:?}", ours.get(row), xterm.get(row)))
        }
        None => Ok(()),
    }
}

pub fn cases(corpus: &Path) -> io::Result<Vec<Case>> {
    let read = |path: &Path| fs::read(path).map(|b| String::from_utf8_lossy(&b).into_owned());
    let mut cases = Vec::new();
    for (name, input) in files(&corpus.join("xterm.js"), "in")? {
        let screen = input.with_extension("text");
        let result =
            compare(&read(&input).map_err(at(&input))?, &read(&screen).map_err(at(&screen))?);
        cases.push(Case { name: format!("xterm.js/{name}"), result });
    }
    Ok(cases)
}
