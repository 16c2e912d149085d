//! Recordings of real programs. All along each, the screen must be Alacritty's, and a dump must
//! carry on like the original.

use std::fs::File;
use std::io;
use std::path::Path;

use oriel_replay::{Entry, Reader};
use oriel_screen::Size;
use oriel_vt::{Options, Terminal};

use crate::stock::Stock;
use crate::{Case, at, files};

/// Into about how many pieces a recording is cut. The checks run after each.
const PIECES: usize = 40;

/// A recording's size and its output up to any resize. A raw file has its size in its name.
fn read(path: &Path) -> io::Result<(Size, String)> {
    let named = path.to_string_lossy().rsplit('.').nth(1).and_then(|size| size.parse().ok());
    let mut reader = match named {
        Some(size) => Reader::raw(File::open(path)?, size),
        None => Reader::new(File::open(path)?).map_err(io::Error::other)?,
    };
    let size = reader.size();
    let mut output = String::new();
    loop {
        match reader.next_entry().map_err(io::Error::other)? {
            Some((_, Entry::Output(text))) => output.push_str(text),
            Some((_, Entry::Resize(_))) | None => return Ok((size, output)),
            Some(_) => {}
        }
    }
}

/// `text` in pieces, each with the offset of its end.
fn pieces(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end;
        end = text.ceil_char_boundary(start + rng.usize(1..=1 + 2 * text.len() / PIECES));
        (start < end).then(|| (end, &text[start..end]))
    })
}

fn same_as_stock(size: Size, output: &str) -> Result<(), String> {
    let mut ours = Terminal::new(size, Options::default());
    let mut stock = Stock::new(size);
    for (end, piece) in pieces(output) {
        ours.feed(piece);
        stock.feed(piece);
        if ours.open_update().is_some() {
            continue;
        }
        stock
            .compare(&ours.snapshot())
            .map_err(|difference| format!("at byte {end}, {difference}"))?;
    }
    Ok(())
}

/// One terminal is replaced by its dump after every piece. It must stay like one that is not, also
/// through the resizes at the end, and the pieces must give what the whole gives.
fn survives_dumps(size: Size, output: &str) -> Result<(), String> {
    let new = || Terminal::new(size, Options::default());
    let mut whole = new();
    let mut cut = new();
    let mut dumped = new();
    for (end, piece) in pieces(output) {
        cut.feed(piece);
        dumped.feed(piece);
        let dump = std::mem::replace(&mut dumped, new()).dump();
        dumped.feed(&dump);
        if cut.open_update().is_none() && cut.snapshot() != dumped.snapshot() {
            return Err(format!("the dump at byte {end} gives another screen"));
        }
    }
    whole.feed(output);
    for size in [size, Size { cols: 31, rows: 9 }, Size { cols: 200, rows: 150 }] {
        let [whole, cut, dumped] = [&mut whole, &mut cut, &mut dumped].map(|terminal| {
            terminal.resize(size);
            terminal.snapshot()
        });
        if whole != cut || whole != dumped {
            return Err(format!("the last screen differs at {size}"));
        }
    }
    Ok(())
}

pub fn cases(corpus: &Path) -> io::Result<Vec<Case>> {
    let raw = files(&corpus.join("alacritty"), "raw")?;
    let mut cases = Vec::new();
    for (name, path) in raw.into_iter().chain(files(&corpus.join("agents"), "cast")?) {
        let (size, output) = read(&path).map_err(at(&path))?;
        cases.push(Case { name: format!("parity/{name}"), result: same_as_stock(size, &output) });
        cases.push(Case { name: format!("dump/{name}"), result: survives_dumps(size, &output) });
    }
    Ok(cases)
}
