//! The bytes on the wire, pinned to the protocol's version.
//!
//! `golden.txt` holds the shape of every type that a message can contain, and the packet of a sample
//! of each message. Postcard writes neither names nor types, so those shapes settle all other bytes.
//! They are found by walking the types, so a new variant or field cannot be left out.
//!
//! To write the file again, run `ORIEL_BLESS=1 cargo test -p oriel-protocol --test wire`.
// An `OsString` has another form on Windows.
#![cfg(unix)]

use std::fmt::Write;
use std::path::Path;

use oriel_protocol::agent::{FromAgent, ToAgent};
use oriel_protocol::control::{HostStatus, Request};
use oriel_protocol::handshake::{Admission, Greeting, Hello, VERSION};
use oriel_protocol::viewer::{ToHost, ToViewer};
use oriel_protocol::{Error, handover, packet};
use oriel_shapes::{Pin, Shapes, short_name};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The newest version that a release speaks. Its golden can no longer be written again. Set this to
/// [`VERSION`] for each release.
const RELEASED: u32 = 1;

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn add_packets<T: Serialize + DeserializeOwned>(shapes: &mut Shapes, text: &mut String) {
    for sample in shapes.walk::<T>() {
        let bytes = packet::encode(&sample.value);
        let read: T = packet::read(&mut &bytes[..], bytes.len()).unwrap();
        assert_eq!(packet::encode(&read), bytes, "{} changes on the wire", sample.name);
        writeln!(text, "{}: {}", sample.name, hex(&bytes)).unwrap();
    }
}

fn describe_wire() -> String {
    let mut greeting = Greeting::with(&());
    // The process id differs from run to run.
    greeting[12..Greeting::LEN].fill(0);
    let mut text = format!("version {VERSION}\n\n# Packets\n");
    writeln!(text, "{}: {}", short_name::<Greeting>(), hex(&greeting[..Greeting::LEN])).unwrap();
    let mut shapes = Shapes::default();
    add_packets::<Hello>(&mut shapes, &mut text);
    add_packets::<Result<Admission, Error>>(&mut shapes, &mut text);
    add_packets::<handover::Successor>(&mut shapes, &mut text);
    add_packets::<handover::Answer>(&mut shapes, &mut text);
    add_packets::<Request>(&mut shapes, &mut text);
    add_packets::<Result<HostStatus, Error>>(&mut shapes, &mut text);
    add_packets::<FromAgent>(&mut shapes, &mut text);
    add_packets::<ToAgent>(&mut shapes, &mut text);
    add_packets::<ToHost>(&mut shapes, &mut text);
    add_packets::<ToViewer>(&mut shapes, &mut text);
    format!("{text}\n# Shapes\n{shapes}")
}

#[test]
fn no_message_changes_without_a_new_version() {
    let pin = Pin {
        golden: &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/wire/golden.txt"),
        version: VERSION,
        released: RELEASED,
        how_to_raise: "raise `handshake::VERSION`",
    };
    pin.check(&describe_wire());
}
