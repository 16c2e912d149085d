//! Reading and writing asciicast files.

use std::io::Read;
use std::time::Duration;

use oriel_replay::{Entry, Header, ReadError, Reader, Writer};
use oriel_screen::{Palette, Rgb, Size};

const V1: &str = r#"{
  "version": 1, "width": 10, "height": 3, "env": {"TERM": null, "A": "],\"}"},
  "stdout": [
    [0.5, "a\\"],
    [
      1.25, "é\ud83d\ude00"
    ]
  ],
  "duration": 1.75
}"#;
const V1_SORTED: &str =
    r#"{"height":3,"stdout":[[0.5,"a\\"],[1.25,"é😀"]],"version":1,"width":10}"#;
const V2: &str = r#"{"version": 2, "width": 10, "height": 3}
[0.5, "o", "a\\"]
[1, "i", "secret"]
[1.75, "o", "é😀"]
"#;
const V3: &str = r#"{"version": 3, "term": {"cols": 10, "rows": 3}}
# a comment
[0.5, "o", "a\\"]
[0.5, "future", "ignored"]
[7.5e-1, "o", "é😀"]
"#;

/// Gives one byte at a time, as a slow pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

/// Each entry as `MICROSECONDS ENTRY`, and the line of a cut.
fn read(file: impl AsRef<[u8]>) -> Result<(Vec<String>, Option<u64>), ReadError> {
    let mut reader = Reader::new(Trickle(file.as_ref()))?;
    let mut entries = Vec::new();
    while let Some((time, entry)) = reader.next_entry()? {
        entries.push(format!("{} {entry:?}", time.as_micros()));
    }
    Ok((entries, reader.cut_at()))
}

fn refusal(file: impl AsRef<[u8]>) -> String {
    read(file).unwrap_err().to_string()
}

#[test]
fn every_version_reads_alike_however_it_was_saved() {
    for file in [V1, V1_SORTED, V2, V3] {
        for saved in [
            file.to_owned(),
            file.trim_end().to_owned(),
            file.replace('\n', "\r\n"),
            file.replace('\n', "  \n\n"),
            format!("\u{feff}{file}"),
            format!("\n{file}\n\n"),
        ] {
            let (entries, cut) = read(&saved).unwrap();
            assert_eq!(entries, [r#"500000 Output("a\\")"#, r#"1750000 Output("é😀")"#], "{saved}");
            assert_eq!(cut, None);
        }
    }
}

#[test]
fn a_file_cut_anywhere_after_its_header_plays_up_to_the_cut() {
    for (file, body) in [(V1, "[0.5"), (V2, "[0.5"), (V3, "[0.5")] {
        let (whole, _) = read(file).unwrap();
        for end in file.find(body).unwrap()..file.len() {
            let part = &file.as_bytes()[..end];
            let (entries, cut) = read(part).unwrap();
            assert_eq!(entries, whole[..entries.len()]);
            let line = part.split(|&byte| byte == b'\n').next_back().unwrap();
            if file != V1 {
                let inside = !line.is_empty() && !line.ends_with(b"]");
                let number = 1 + part.iter().filter(|&&byte| byte == b'\n').count() as u64;
                assert_eq!(cut, inside.then_some(number), "{end}");
            } else if entries.len() < whole.len() {
                assert!(cut.is_some(), "{end}");
            }
        }
    }
}

#[test]
fn damage_names_its_line() {
    for bad in [
        &b"[0.5, \"o\", \"unfinished"[..],
        b"[0.5, \"o\"]",
        b"[\"soon\", \"o\", \"x\"]",
        b"[0.5, \"o\", \"x\"] more",
        b"[0.5, \"o\", \"\xff\"]",
        b"[0.5, \"o\", \"\\q\"]",
        b"[0.5, \"o\", \"\x1b\"]",
        b"[0.5, \"r\", \"wide\"]",
        b"[0.5, \"r\", \"99999x99999\"]",
        b"[0.5, \"x\", \"none\"]",
        b"[-1, \"o\", \"x\"]",
        b"[1e30, \"o\", \"x\"]",
        b"# oriel-note 0.5 {",
        b"prose",
    ] {
        let file = [V3.as_bytes(), bad, b"\n[1, \"o\", \"after\"]\n"].concat();
        assert!(refusal(&file).starts_with("line 6: "), "{}", refusal(&file));
    }
    assert!(refusal(V1.replace("1.25", "x")).starts_with("line 6: "));
    assert!(refusal(V1.replace("10,", "ten,")).starts_with("line 2: "));
}

#[test]
fn what_is_no_recording_is_refused_with_the_cause() {
    assert!(refusal("").contains("empty"));
    assert!(refusal("\x1b[1mraw").contains("not an asciicast"));
    assert!(refusal(r#"{"name": "a package"}"#).contains("no version"));
    assert!(refusal(b"\xff\xfe{\0").contains("UTF-16"));
    assert!(refusal(r#"{"version": 4}"#).contains("versions 1, 2 and 3"));
    assert!(refusal(r#"{"version": 2}"#).contains("size"));
    assert!(refusal(r#"{"version": 2, "width": 1e9, "height": 3}"#).contains("size"));
    assert!(refusal(r#"{"version": 2, "width": 70000, "height": 3}"#).contains("2000x1000"));
    assert!(refusal(r#"{"version": 2, "wid"#).starts_with("line 1: "));
}

#[test]
fn an_endless_line_is_refused() {
    let endless = V3.as_bytes().chain(&b"[1, \"o\", \""[..]).chain(std::io::repeat(b'x'));
    let mut reader = Reader::new(endless).unwrap();
    let error = loop {
        if let Err(error) = reader.next_entry() {
            break error.to_string();
        }
    };
    assert_eq!(error, "line 6: longer than the limit of 64 MiB");
}

#[test]
fn mangled_files_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut file = random.choice([V1, V1_SORTED, V2, V3]).unwrap().as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..file.len());
            file[at] = *random.choice(b"[]{},:\"\\\n #9e-.u\xff").unwrap();
        }
        if let Err(error) = read(&file) {
            assert!(!matches!(error, ReadError::Io(_)));
        }
    }
}

#[test]
fn what_is_written_reads_back_to_the_microsecond() {
    let palette = Palette {
        background: Rgb(1, 2, 3),
        extended: [(17, Rgb(4, 5, 6))].into(),
        ..Palette::default()
    };
    let header = Header {
        palette: Some(palette),
        title: Some("a \"title\"\n".into()),
        command: Some("vim".into()),
        timestamp: Some(1_800_000_000),
        idle_limit: Some(Duration::from_millis(1500)),
        foreign: false,
        rules: oriel_replay::Rules::Current,
    };
    let entries = [
        Entry::Output("\x1b[1m\"\\\r\n\0\u{7f}\u{9b}\u{2028}😀"),
        Entry::Note(r#"{"a": [1]}"#),
        Entry::Resize(Size { cols: 7, rows: 9 }),
        Entry::Marker("command: a\nb"),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut time = Duration::ZERO;
    let mut written: Vec<_> = (0..2000)
        .map(|_| {
            time += Duration::from_micros(random.u64(..3_000_000));
            (time, random.choice(entries).unwrap())
        })
        .collect();
    written.push((time, Entry::Exit(3)));

    let mut file = Vec::new();
    let mut writer = Writer::new(&mut file, Size { cols: 80, rows: 24 }, &header).unwrap();
    for &(time, entry) in &written {
        writer.write(time, entry).unwrap();
    }
    assert_eq!(writer.finish("abc").unwrap(), time);

    let mut reader = Reader::new(file.as_slice()).unwrap();
    assert_eq!((reader.size(), reader.header()), (Size { cols: 80, rows: 24 }, &header));
    for expected in written {
        assert_eq!(reader.next_entry().unwrap(), Some(expected));
    }
    assert_eq!(reader.next_entry().unwrap(), None);
    assert_eq!(reader.stored_hash(), Some("abc"));
}

#[test]
fn a_theme_of_eight_colours_serves_for_sixteen() {
    let colors = (1..=8).map(|n| format!("#00000{n}")).collect::<Vec<_>>().join(":");
    let theme = format!(r##"{{"fg": "#FFFFFF", "bg": "#000000", "palette": "{colors}"}}"##);
    let file = format!(r#"{{"version": 2, "width": 1, "height": 1, "theme": {theme}}}"#);
    let reader = Reader::new(file.as_bytes()).unwrap();
    assert_eq!(reader.header().palette.as_ref().unwrap().ansi[9], Rgb(0, 0, 2));
    assert!(reader.header().foreign);
}
