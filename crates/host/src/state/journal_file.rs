//! Writing the journal's files. `oriel_protocol::journal` has their format.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::time::{Duration, Instant, SystemTime};

use itertools::Itertools;
use oriel_protocol::journal::{self, Entry};
use oriel_protocol::{Home, SessionId};
use oriel_screen::text::one_line;
use oriel_session::CommandId;

/// The size at which the file becomes the older one.
const MAX_FILE: u64 = 2 << 20;
/// A read that follows the same read within this is counted in its entry.
const FOLD: Duration = Duration::from_secs(300);
/// The most bytes of each text in an entry.
const MAX_FIELD: usize = 120;
/// The room that a line leaves for its count.
const COUNT_WIDTH: usize = 10;
/// What comes just before the count.
const COUNT_KEY: &str = r#""count":"#;
/// The room that a command's line leaves, just before that, for the longest exit code and its key.
const EXIT_CODE_WIDTH: usize = r#""exit_code":-2147483648,"#.len();

/// One command of one session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct JournaledCommand {
    pub session: SessionId,
    pub id: CommandId,
}

/// Something to write.
pub(super) enum Change {
    Entry(NewEntry),
    /// A command that has entries has ended.
    CommandEnd {
        command: JournaledCommand,
        exit_code: Option<i32>,
    },
}

impl Change {
    /// If this is an entry for `command`, it takes that command's code.
    pub fn complete(&mut self, command: JournaledCommand, exit_code: Option<i32>) {
        if let Self::Entry(entry) = self
            && entry.command == Some(command)
        {
            entry.exit_code = exit_code;
        }
    }
}

/// An entry that has no number yet.
pub(super) struct NewEntry {
    time: SystemTime,
    caller: String,
    tool: String,
    target: String,
    outcome: String,
    /// For a read, the client whose repeats of it are counted in one entry.
    reader: Option<String>,
    /// The command that the call typed or waited for.
    command: Option<JournaledCommand>,
    exit_code: Option<i32>,
}

impl NewEntry {
    pub fn new(caller: &str, tool: &str, target: &str, outcome: &str) -> Self {
        let [caller, tool, target, outcome] =
            [caller, tool, target, outcome].map(|text| one_line(text, MAX_FIELD));
        let time = SystemTime::now();
        Self { time, caller, tool, target, outcome, reader: None, command: None, exit_code: None }
    }

    pub fn read(client: &str, caller: &str, tool: &str, target: &str) -> Self {
        Self { reader: Some(one_line(client, MAX_FIELD)), ..Self::new(caller, tool, target, "ok") }
    }

    pub fn command(caller: &str, tool: &str, command: JournaledCommand) -> Self {
        let entry = Self::new(caller, tool, &command.session.to_string(), "ok");
        Self { command: Some(command), ..entry }
    }

    /// Stands for entries that could not be written.
    pub fn loss() -> Self {
        Self::new("oriel", "journal", "", "entries_lost")
    }
}

/// An entry that repeats can be folded into.
struct Fold {
    count_at: u64,
    count: u64,
    used: Instant,
}

/// One of the two files, as an index into [`journal::files`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Generation {
    Older = 0,
    Current = 1,
}

/// The room for an exit code that is still to come.
struct CodeRoom {
    command: JournaledCommand,
    file: Generation,
    offset: u64,
}

pub(super) struct JournalFile {
    home: Home,
    /// The last entry's number, once the files have been read.
    seq: Option<u64>,
    folds: HashMap<[String; 3], Fold>,
    code_rooms: Vec<CodeRoom>,
}

impl JournalFile {
    /// Finds the rooms for exit codes that earlier hosts have not filled.
    pub fn open(home: Home) -> Self {
        let mut code_rooms = Vec::new();
        for file in [Generation::Older, Generation::Current] {
            let bytes = fs::read(&journal::files(&home)[file as usize]).unwrap_or_default();
            code_rooms.extend(empty_rooms(&bytes, file));
        }
        Self { home, seq: None, folds: HashMap::new(), code_rooms }
    }

    /// The commands whose entries have no exit code.
    pub fn unfinished(&self) -> Vec<JournaledCommand> {
        self.code_rooms.iter().map(|room| room.command).unique().collect()
    }

    pub fn apply(&mut self, change: &Change) -> io::Result<()> {
        match change {
            Change::Entry(entry) => self.add(entry),
            Change::CommandEnd { command, exit_code } => self.end_command(*command, *exit_code),
        }
    }

    /// Writes a command's exit code, if it has one, into its entries.
    fn end_command(&mut self, command: JournaledCommand, exit_code: Option<i32>) -> io::Result<()> {
        for room in self.code_rooms.iter().filter(|room| room.command == command) {
            let Some(code) = exit_code else { break };
            let path = &journal::files(&self.home)[room.file as usize];
            // The entry is gone if the person has cleared the journal.
            if path.metadata().is_ok_and(|file| room.offset < file.len()) {
                let mut file = journal::open(path)?;
                file.seek(SeekFrom::Start(room.offset))?;
                file.write_all(format!(r#""exit_code":{code},"#).as_bytes())?;
            }
        }
        self.code_rooms.retain(|room| room.command != command);
        Ok(())
    }

    /// Adds an entry, or counts a read in a recent one of the same client, tool and target.
    fn add(&mut self, entry: &NewEntry) -> io::Result<()> {
        let Some(reader) = &entry.reader else { return self.append(entry).map(drop) };
        let key = [reader, &entry.tool, &entry.target].map(String::clone);
        if let Some(fold) = self.folds.get_mut(&key).filter(|fold| fold.used.elapsed() < FOLD) {
            let mut file = open(&self.home)?;
            // The entry is gone if the person has cleared the journal.
            if file.metadata()?.len() > fold.count_at {
                fold.count += 1;
                fold.used = Instant::now();
                file.seek(SeekFrom::Start(fold.count_at))?;
                return file.write_all(format!("{:<COUNT_WIDTH$}", fold.count).as_bytes());
            }
        }
        let count_at = self.append(entry)?;
        self.folds.retain(|_, fold| fold.used.elapsed() < FOLD);
        self.folds.insert(key, Fold { count_at, count: 1, used: Instant::now() });
        Ok(())
    }

    /// Appends a line, whole or not at all, and gives the offset of its count.
    fn append(&mut self, new: &NewEntry) -> io::Result<u64> {
        let seq = 1 + match self.seq {
            Some(seq) => seq,
            None => journal::read(&self.home)?.last().map_or(0, |entry| entry.seq),
        };
        let entry = serde_json::to_string(&Entry {
            seq,
            time: humantime::format_rfc3339_seconds(new.time).to_string(),
            caller: new.caller.clone(),
            tool: new.tool.clone(),
            target: new.target.clone(),
            outcome: new.outcome.clone(),
            command_id: new.command.map(|command| command.id.0),
            exit_code: new.exit_code,
            count: 1,
        })?;
        let mut head = entry.trim_end_matches("1}").to_owned();
        let room_at = head.len() - COUNT_KEY.len();
        let unfinished = new.command.filter(|_| new.exit_code.is_none());
        if unfinished.is_some() {
            head.insert_str(room_at, &" ".repeat(EXIT_CODE_WIDTH));
        }
        let mut file = open(&self.home)?;
        let mut end = file.seek(SeekFrom::End(0))?;
        if end >= MAX_FILE {
            let [older, current] = journal::files(&self.home);
            fs::rename(current, older)?;
            self.code_rooms.retain(|room| room.file == Generation::Current);
            for room in &mut self.code_rooms {
                room.file = Generation::Older;
            }
            (file, end) = (open(&self.home)?, 0);
        }
        if end == 0 {
            self.folds.clear();
            self.code_rooms.retain(|room| room.file == Generation::Older);
        }
        if let Err(error) = file.write_all(format!("{head}{:<COUNT_WIDTH$}}}\n", 1).as_bytes()) {
            file.set_len(end)?;
            return Err(error);
        }
        self.seq = Some(seq);
        if let Some(command) = unfinished {
            let offset = end + room_at as u64;
            self.code_rooms.push(CodeRoom { command, file: Generation::Current, offset });
        }
        Ok(end + head.len() as u64)
    }
}

fn empty_rooms(bytes: &[u8], file: Generation) -> impl Iterator<Item = CodeRoom> {
    let empty = format!(",{:EXIT_CODE_WIDTH$}{COUNT_KEY}", "");
    let commas: Vec<_> = memchr::memmem::find_iter(bytes, &empty).collect();
    commas.into_iter().filter_map(move |comma| {
        let start = memchr::memrchr(b'\n', &bytes[..comma]).map_or(0, |end| end + 1);
        let end = comma + memchr::memchr(b'\n', &bytes[comma..])?;
        let entry: Entry = serde_json::from_slice(&bytes[start..end]).ok()?;
        let command = JournaledCommand {
            session: entry.target.parse().ok()?,
            id: CommandId(entry.command_id?),
        };
        Some(CodeRoom { command, file, offset: comma as u64 + 1 })
    })
}

fn open(home: &Home) -> io::Result<File> {
    journal::open(&journal::files(home)[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_home() -> (tempfile::TempDir, Home) {
        let root = tempfile::tempdir().unwrap();
        let home = Home::at(root.path());
        home.prepare().unwrap();
        (root, home)
    }

    #[test]
    fn repeated_reads_fold_and_text_stays_on_its_line() {
        let (_root, home) = new_home();
        let mut journal = JournalFile::open(home.clone());
        for _ in 0..12 {
            journal.add(&NewEntry::read("ctl", "ctl[1]", "read_screen", "s1")).unwrap();
            journal.add(&NewEntry::new("a\n\x1b[2J\"}", "send_input", "s1", "ok")).unwrap();
        }
        let entries = journal::read(&home).unwrap();
        assert_eq!((entries.len(), entries[0].count), (13, 12));
        assert_eq!(entries[12].caller, "a  [2J\"}");
    }

    #[test]
    fn a_code_reaches_its_entry_under_a_later_host_and_in_the_older_file() {
        let (_root, home) = new_home();
        let [first, second] =
            [1, 2].map(|id| JournaledCommand { session: SessionId::local(1), id: CommandId(id) });
        let mut journal = JournalFile::open(home.clone());
        for command in [first, second] {
            journal.add(&NewEntry::command("ctl", "run_command", command)).unwrap();
        }
        let long = "x".repeat(MAX_FIELD);
        while !journal::files(&home)[0].exists() {
            journal.add(&NewEntry::new(&long, &long, &long, &long)).unwrap();
        }
        journal.end_command(first, Some(3)).unwrap();
        let mut later = JournalFile::open(home.clone());
        assert_eq!(later.unfinished(), [second]);
        later.end_command(second, Some(4)).unwrap();
        let entries = journal::read(&home).unwrap();
        assert_eq!([entries[0].exit_code, entries[1].exit_code], [Some(3), Some(4)]);
    }

    #[test]
    fn it_stays_bounded_and_a_new_host_goes_on_counting() {
        let (_root, home) = new_home();
        let (mut journal, long) = (JournalFile::open(home.clone()), "x".repeat(500));
        for _ in 0..9000 {
            journal.add(&NewEntry::new(&long, &long, &long, &long)).unwrap();
        }
        JournalFile::open(home.clone())
            .add(&NewEntry::new("ctl", "close_session", "s1", "ok"))
            .unwrap();
        let numbers: Vec<_> = journal::read(&home).unwrap().iter().map(|entry| entry.seq).collect();
        assert!(numbers[0] > 1);
        assert_eq!(numbers, Vec::from_iter(numbers[0]..=9001));
    }
}
