//! Joining two streams to the host, for the host of another machine that has logged in here.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc;

use crate::handshake::Role;
use crate::{Error, Home, start_host};

const BUFFER_BYTES: usize = 64 << 10;

/// Copies `input` to the host and the host's bytes to `output`, until either side ends. It starts
/// the host if need be.
pub fn run(
    home: &Home,
    input: impl Read + Send + 'static,
    mut output: impl Write + Send + 'static,
) -> Result<(), Error> {
    let connection = start_host::connect(home, Role::Link)?;
    connection.set_patience(None);
    let (from_host_ended, ended) = mpsc::channel();
    let to_host_ended = from_host_ended.clone();
    std::thread::spawn(move || {
        let _ = copy(input, |bytes| connection.writer.write_all(bytes));
        let _ = to_host_ended.send(());
    });
    std::thread::spawn(move || {
        let _ = copy(connection.reader, |bytes| output.write_all(bytes).and(output.flush()));
        let _ = from_host_ended.send(());
    });
    let _ = ended.recv();
    Ok(())
}

/// Unlike [`io::copy`], this passes on each piece as soon as it has come.
fn copy(mut from: impl Read, mut write: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut buffer = vec![0; BUFFER_BYTES];
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => write(&buffer[..length])?,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
