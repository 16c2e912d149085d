//! A second mapping of the same file stands for the next host.

use std::fs::File;

use super::{Full, Memory};

fn file() -> File {
    let file = tempfile::tempfile().unwrap();
    file.set_len(Memory::BYTES).unwrap();
    file
}

#[test]
fn the_next_host_finds_the_records_since_the_last_replacement() {
    let file = file();
    let mut log = Memory::map(&file).unwrap().notes;
    log.append(&"old").unwrap();
    log.replace(&"a").unwrap();
    log.append(&"b").unwrap();
    assert_eq!(log.append(&"x".repeat(1 << 20)), Err(Full));
    assert_eq!(log.replace(&"x".repeat(1 << 20)), Err(Full));
    drop(log);
    assert_eq!(Memory::map(&file).unwrap().notes.records(), b"\x01a\x01b");
}

#[test]
fn output_is_found_once_wherever_its_reader_was_killed() {
    for is_wide in [false, true] {
        let file = file();
        let mut memory = Memory::map(&file).unwrap();
        if is_wide {
            let room = memory.landing.buffer().len();
            memory.landing.commit(room, &(), &mut memory.steps).unwrap();
        }
        let length = memory.landing.buffer().len() - 1;
        assert_eq!(length > 4096, is_wide);
        memory.landing.buffer()[..length].fill(b'x');
        drop(memory);

        let mut memory = Memory::map(&file).unwrap();
        assert_eq!(memory.landing.unlogged(), length, "killed just after the read");
        memory.steps.append_landing(&"its record").unwrap();
        drop(memory);

        let memory = Memory::map(&file).unwrap();
        assert_eq!(memory.landing.unlogged(), 0, "killed before the landing was cleared");
        assert!(memory.steps.records().ends_with(b"its record"));
    }
}

#[test]
fn replaced_records_are_erased() {
    use std::io::Read;
    let mut file = file();
    let mut log = Memory::map(&file).unwrap().notes;
    for _ in 0..2 {
        log.replace(&"secret".repeat(30_000)).unwrap();
    }
    log.replace(&"kept").unwrap();
    log.erase_replaced();
    let mut bytes = vec![0; super::STEPS];
    file.read_exact(&mut bytes).unwrap();
    bytes.retain(u8::is_ascii_lowercase);
    assert_eq!(bytes, b"kept");
}
