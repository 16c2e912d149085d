//! Pins the link's protocol. Every line of `golden.txt` is a message that a release may send, so each
//! must be read for as long as version 1 is spoken, and still be written with all that it has.

use std::collections::BTreeSet;

use oriel_link::greeting::Greeting;
use oriel_link::message::{Called, FromRemote, Request, ToRemote};
use oriel_link::packet;
use oriel_protocol::Release;
use oriel_screen::Input;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const GOLDEN: &str = include_str!("golden.txt");

/// The messages under a heading of the golden.
fn section(heading: &str) -> Vec<Value> {
    let lines = GOLDEN.lines().skip_while(|line| *line != format!("# {heading}")).skip(1);
    lines
        .take_while(|line| !line.is_empty())
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Whether `written` has all that `pinned` has. It may have further fields.
fn covers(written: &Value, pinned: &Value) -> bool {
    match (written, pinned) {
        (Value::Object(written), Value::Object(pinned)) => pinned
            .iter()
            .all(|(key, pinned)| written.get(key).is_some_and(|written| covers(written, pinned))),
        _ => written == pinned,
    }
}

fn check<T: Serialize + DeserializeOwned>(heading: &str) {
    let messages = section(heading);
    assert!(!messages.is_empty(), "{heading}");
    for pinned in messages {
        let read = serde_json::from_value::<T>(pinned.clone());
        let written =
            json!(read.unwrap_or_else(|error| panic!("{pinned} is no longer read: {error}")));
        assert!(covers(&written, &pinned), "{pinned} is now written as {written}");
    }
}

#[test]
fn every_pinned_message_is_read_and_written_as_before() {
    check::<ToRemote>("ToRemote");
    check::<Request>("Request");
    check::<Input>("Input");
    check::<FromRemote>("FromRemote");
    check::<Called>("Called");
}

/// The names of the variants of an enum in the source, in lower case.
fn variants(name: &str) -> BTreeSet<String> {
    let source = include_str!("../../src/message.rs");
    let body =
        source.split(&format!("pub enum {name} {{")).nth(1).unwrap().split("\n}").next().unwrap();
    let starts = body.lines().filter_map(|line| line.strip_prefix("    "));
    let names = starts.filter(|line| line.starts_with(char::is_uppercase));
    let names = names.map(|line| line.split(|c: char| !c.is_alphabetic()).next().unwrap());
    names.filter(|name| *name != "Other").map(str::to_lowercase).collect()
}

#[test]
fn every_kind_of_message_is_pinned() {
    for (name, tag) in [("ToRemote", "is"), ("Request", "for"), ("FromRemote", "is")] {
        let pinned = section(name)
            .into_iter()
            .map(|message| message[tag].as_str().unwrap().replace('_', ""));
        assert_eq!(pinned.collect::<BTreeSet<_>>(), variants(name), "add it to golden.txt");
    }
}

#[test]
fn the_greeting_and_the_packet_keep_their_form() {
    assert_eq!(Greeting::own().line(), format!("ORIELLINK 1 1 {}\n", Release::current()));
    assert_eq!(packet::encode(&ToRemote::Ping, b"xy"), b"\x0d\0\0\0\x02\0\0\0{\"is\":\"ping\"}xy");
}

#[test]
fn what_a_later_release_adds_is_skipped() {
    let later =
        json!({ "is": "ask", "id": 1, "added": true, "request": { "for": "added", "with": 1 } });
    let read = serde_json::from_value(later).unwrap();
    assert!(matches!(read, ToRemote::Ask { request: Request::Other, .. }));
    assert!(matches!(serde_json::from_value(json!({ "is": "added" })).unwrap(), FromRemote::Other));
}

#[test]
fn a_dump_is_a_raw_deflate_stream() {
    assert_eq!(oriel_link::inflate(b"\x2b\xce\xc8\x2f\xcf\x03\x00").as_deref(), Some("shown"));
    assert_eq!(oriel_link::inflate(&oriel_link::deflate("日本")).as_deref(), Some("日本"));
    assert_eq!(oriel_link::inflate(b"\xffplain"), None);
}
