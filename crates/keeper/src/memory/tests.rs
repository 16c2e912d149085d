//! A second mapping of the same file stands for the next host.

use std::fs::File;

use bytes::Bytes;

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
    let log = Memory::map(&file).unwrap().notes;
    assert_eq!([log.first(), log.appended()], [b"\x01a", b"\x01b"]);
}

#[test]
fn output_is_found_once_wherever_its_reader_was_killed() {
    for is_wide in [false, true] {
        let file = file();
        let mut memory = Memory::map(&file).unwrap().backup;
        if is_wide {
            let room = memory.landing.buffer().len();
            memory.landing.commit(room, &(), &mut memory.steps).unwrap();
        }
        let length = memory.landing.buffer().len() - 1;
        assert_eq!(length > 4096, is_wide);
        memory.landing.buffer()[..length].fill(b'x');
        drop(memory);

        let mut memory = Memory::map(&file).unwrap().backup;
        assert_eq!(memory.landing.unlogged(), length, "killed just after the read");
        memory.steps.append_landing(&"its record").unwrap();
        drop(memory);

        let memory = Memory::map(&file).unwrap().backup;
        assert_eq!(memory.landing.unlogged(), 0, "killed before the landing was cleared");
        assert!(memory.steps.appended().ends_with(b"its record"));
    }
}

#[test]
fn replaced_records_are_erased() {
    use std::io::Read;
    let mut file = file();
    let mut log = Memory::map(&file).unwrap().notes;
    for _ in 0..2 {
        log.replace(&"secret".repeat(30_000)).unwrap();
        log.append(&"secret".repeat(30_000)).unwrap();
    }
    log.replace(&"kept").unwrap();
    log.erase_replaced();
    let mut bytes = vec![0; super::STEPS];
    file.read_exact(&mut bytes).unwrap();
    bytes.retain(u8::is_ascii_lowercase);
    assert_eq!(bytes, b"kept");
}

/// The bytes that are not zero at the start of the store.
fn stored_bytes(mut file: &File) -> Vec<u8> {
    use std::io::{Read, Seek, SeekFrom};
    let mut bytes = vec![0; 1 << 20];
    file.seek(SeekFrom::Start(super::STORE as u64)).unwrap();
    file.read_exact(&mut bytes).unwrap();
    bytes.retain(|byte| *byte != 0);
    bytes
}

#[test]
fn each_host_finds_the_chunks_that_the_last_had_pinned_and_erases_all_others() {
    let random = &mut fastrand::Rng::with_seed(14);
    let file = file();
    let mut places = Vec::new();
    let mut expected: Vec<Vec<u8>> = Vec::new();
    for _ in 0..20 {
        let mut store = Memory::map(&file).unwrap().backup.store;
        let mut chunks = store.recover(&places).unwrap();
        assert_eq!(chunks, expected);
        store.erase_free();
        assert_eq!(stored_bytes(&file).len(), expected.concat().len());
        for _ in 0..random.usize(..40) {
            match random.u8(..8) {
                0 => {
                    places = chunks.iter().map(|chunk| store.place_of(chunk).unwrap()).collect();
                    expected = chunks.iter().map(|chunk| chunk.to_vec()).collect();
                    store.pin(chunks.clone());
                }
                1 => store.erase_free(),
                2..5 if !chunks.is_empty() => drop(chunks.remove(random.usize(..chunks.len()))),
                _ => {
                    let mut chunk = Bytes::from(vec![random.u8(1..); random.usize(1..12_000)]);
                    store.add(&mut chunk).unwrap();
                    chunks.push(chunk);
                }
            }
        }
    }
}

#[test]
fn a_chunk_that_a_reader_lets_go_of_after_an_erasure_is_erased_too() {
    let file = file();
    let mut store = Memory::map(&file).unwrap().backup.store;
    let mut chunk = Bytes::from_static(b"secret");
    store.add(&mut chunk).unwrap();
    store.erase_free();
    assert_eq!(stored_bytes(&file), b"secret");
    drop(chunk);
    assert_eq!(stored_bytes(&file), b"");
}

#[test]
fn places_that_overlap_or_lie_outside_the_store_are_refused() {
    use super::{END, STORE};
    let mut store = Memory::map(&file()).unwrap().backup.store;
    for other in [STORE + 4..STORE + 9, 0..4, END - 4..END + 4, END..END] {
        assert_eq!(store.recover(&[STORE..STORE + 5, other]), None);
    }
}

#[test]
fn a_place_that_is_named_twice_lasts_until_both_have_let_go() {
    let file = file();
    let mut store = Memory::map(&file).unwrap().backup.store;
    let place = store.add(&mut Bytes::from_static(b"image")).unwrap();
    drop(store);
    let mut store = Memory::map(&file).unwrap().backup.store;
    let mut chunks = store.recover(&[place.clone(), place]).unwrap();
    store.pin(Vec::new());
    chunks.pop();
    store.erase_free();
    assert_eq!(chunks, [&b"image"[..]]);
}
