//! What vi's keys mean in copy mode, for the window and for `attach` alike.

use oriel_screen::copy::{CopyCommand, MatchCount, Motion, Shape, Way, Words};
use oriel_screen::{Key, Mods};

use crate::{Edit, LineEditor};

const MAX_COUNT: u32 = 99_999;
const MAX_SEARCH_BYTES: usize = 1024;

/// A command that needs more keys.
#[derive(Debug, Default)]
enum Pending {
    #[default]
    Nothing,
    /// One of `f`, `F`, `t` and `T`, which wait for a character.
    Find(char),
    /// `i`, which waits for a kind of word.
    Inner,
    Search(Way, LineEditor),
}

/// The state of copy mode's keys.
#[derive(Debug, Default)]
pub struct CopyKeys {
    count: Option<u32>,
    pending: Pending,
    /// `y` has been pressed with nothing selected, and takes the next motion.
    is_copying: bool,
    shape: Option<Shape>,
    /// What `;` repeats.
    last_find: Option<Motion>,
    /// The way that `n` goes.
    search_way: Option<Way>,
    has_left: bool,
}

impl CopyKeys {
    /// Whether a key has ended copy mode.
    pub fn has_left(&self) -> bool {
        self.has_left
    }

    /// Whether Enter would copy a selection.
    pub fn is_selecting(&self) -> bool {
        self.shape.is_some() && matches!(self.pending, Pending::Nothing)
    }

    /// Whether the next character is text, and not a command.
    pub fn wants_text(&self) -> bool {
        matches!(self.pending, Pending::Search(..) | Pending::Find(_))
    }

    /// What to tell the person, with the `count` of the search that they have just made.
    pub fn label(&self, count: Option<MatchCount>) -> String {
        let count = count.map(|count| format!("{count} · ")).unwrap_or_default();
        match (&self.pending, self.shape) {
            (Pending::Search(way, line), _) => {
                let sign = if *way == Way::Ahead { '/' } else { '?' };
                format!("{sign}{}▏{}", line.before_cursor(), line.after_cursor())
            }
            (_, Some(_)) => format!("{count}Selecting · y copies · Esc cancels"),
            _ if self.is_copying => "Copy: y the line, or a motion".into(),
            _ => format!("{count}Copy mode · v selects · ? searches · q leaves"),
        }
    }

    /// Takes pasted or composed text, which only a search or a character's motion has a use for.
    pub fn text(&mut self, text: &str) -> Vec<CopyCommand> {
        let mut commands = Vec::new();
        for character in text.chars().take_while(|character| !character.is_control()) {
            if self.wants_text() {
                commands.extend(self.key(Key::Char(character), Mods::empty()));
            }
        }
        commands
    }

    /// Takes a key. A character is the one that was typed, with Shift folded into it.
    pub fn key(&mut self, key: Key, mods: Mods) -> Vec<CopyCommand> {
        let is_chord = mods.intersects(Mods::CTRL | Mods::ALT | Mods::SUPER);
        let cancels = key == Key::Escape || (key, mods) == (Key::Char('c'), Mods::CTRL);
        let commands = match (std::mem::take(&mut self.pending), key) {
            (Pending::Nothing, _) if cancels && !self.is_copying => match self.shape {
                Some(shape) => self.toggle(shape),
                None => vec![CopyCommand::Leave],
            },
            _ if cancels => Vec::new(),
            (Pending::Search(way, line), _) => self.search_key(way, line, key, mods),
            (Pending::Find(letter), Key::Char(target)) if !is_chord => {
                let way = if letter.is_lowercase() { Way::Ahead } else { Way::Back };
                let is_till = matches!(letter, 't' | 'T');
                let motion =
                    if is_till { Motion::Till(way, target) } else { Motion::Find(way, target) };
                self.last_find = Some(motion);
                self.go(motion)
            }
            (Pending::Inner, Key::Char(letter @ ('w' | 'W'))) => {
                self.shape = Some(Shape::Characters);
                let copy = self.is_copying.then_some(CopyCommand::Copy);
                [CopyCommand::SelectWord(words(letter))].into_iter().chain(copy).collect()
            }
            (Pending::Find(_) | Pending::Inner, _) => Vec::new(),
            (_, Key::Char(digit @ '0'..='9'))
                if !is_chord && (digit != '0' || self.count.is_some()) =>
            {
                let count = self.count.unwrap_or(0) * 10 + digit.to_digit(10).unwrap_or(0);
                self.count = Some(count.min(MAX_COUNT));
                return Vec::new();
            }
            (_, Key::Char('y')) if !is_chord && self.shape.is_none() && !self.is_copying => {
                self.is_copying = true;
                return Vec::new();
            }
            (_, Key::Char('v')) if mods == Mods::CTRL => self.toggle(Shape::Block),
            (_, Key::Char(letter)) if !is_chord => self.letter(letter),
            (_, Key::Enter) => vec![CopyCommand::Copy],
            _ => key_motion(key, mods).map(|motion| self.go(motion)).unwrap_or_default(),
        };
        if matches!(self.pending, Pending::Nothing) {
            self.count = None;
            self.is_copying = false;
        }
        self.has_left = matches!(commands.last(), Some(CopyCommand::Leave | CopyCommand::Copy));
        commands
    }

    fn letter(&mut self, letter: char) -> Vec<CopyCommand> {
        match letter {
            'q' => return vec![CopyCommand::Leave],
            'r' => return vec![CopyCommand::Refresh],
            'o' => return vec![CopyCommand::OtherEnd],
            'v' | ' ' => return self.toggle(Shape::Characters),
            'V' => return self.toggle(Shape::Lines),
            'y' if self.shape.is_some() => return vec![CopyCommand::Copy],
            'y' | 'Y' => {
                let count = self.count.unwrap_or(1) - 1;
                let down = CopyCommand::Move { motion: Motion::Row(Way::Ahead), count };
                return vec![CopyCommand::Select(Some(Shape::Lines)), down, CopyCommand::Copy];
            }
            '*' | '#' => {
                let way = if letter == '*' { Way::Ahead } else { Way::Back };
                return self.search(Some(CopyCommand::SearchWord), way);
            }
            'f' | 'F' | 't' | 'T' => self.pending = Pending::Find(letter),
            'i' => self.pending = Pending::Inner,
            '/' => self.pending = Pending::Search(Way::Ahead, LineEditor::default()),
            '?' => self.pending = Pending::Search(Way::Back, LineEditor::default()),
            _ => {}
        }
        let motion = match (letter, self.last_find) {
            ('n', _) => self.search_way.map(Motion::Match),
            ('N', _) => self.search_way.map(|way| Motion::Match(way.reversed())),
            (';', last) => last,
            (',', Some(Motion::Find(way, target))) => Some(Motion::Find(way.reversed(), target)),
            (',', Some(Motion::Till(way, target))) => Some(Motion::Till(way.reversed(), target)),
            _ => letter_motion(letter),
        };
        motion.map(|motion| self.go(motion)).unwrap_or_default()
    }

    fn go(&self, motion: Motion) -> Vec<CopyCommand> {
        let count = self.count.unwrap_or(1);
        if self.is_copying {
            vec![CopyCommand::SelectOver { motion, count }, CopyCommand::Copy]
        } else {
            vec![CopyCommand::Move { motion, count }]
        }
    }

    fn toggle(&mut self, shape: Shape) -> Vec<CopyCommand> {
        self.shape = (self.shape != Some(shape)).then_some(shape);
        vec![CopyCommand::Select(self.shape)]
    }

    fn search(&mut self, pattern: Option<CopyCommand>, way: Way) -> Vec<CopyCommand> {
        self.search_way = Some(way);
        pattern.into_iter().chain(self.go(Motion::Match(way))).collect()
    }

    fn search_key(
        &mut self,
        way: Way,
        mut line: LineEditor,
        key: Key,
        mods: Mods,
    ) -> Vec<CopyCommand> {
        match (key, Edit::for_key(key, mods)) {
            (Key::Enter, _) => {
                let text = Some(line.text().to_owned()).filter(|text| !text.is_empty());
                return self.search(text.map(CopyCommand::Search), way);
            }
            (Key::Backspace, _) if line.text().is_empty() => return Vec::new(),
            (_, Some(edit)) => line.apply(edit),
            (Key::Char(character), _)
                if mods.is_empty() && line.text().len() < MAX_SEARCH_BYTES =>
            {
                line.insert(character.encode_utf8(&mut [0; 4]));
            }
            _ => {}
        }
        self.pending = Pending::Search(way, line);
        Vec::new()
    }
}

fn words(letter: char) -> Words {
    if letter.is_uppercase() { Words::Big } else { Words::Small }
}

fn letter_motion(letter: char) -> Option<Motion> {
    Some(match letter {
        'h' => Motion::Cell(Way::Back),
        'l' => Motion::Cell(Way::Ahead),
        'k' => Motion::Row(Way::Back),
        'j' => Motion::Row(Way::Ahead),
        'b' | 'B' => Motion::WordStart(Way::Back, words(letter)),
        'w' | 'W' => Motion::WordStart(Way::Ahead, words(letter)),
        'e' | 'E' => Motion::WordEnd(words(letter)),
        '0' => Motion::LineStart,
        '^' | '_' => Motion::FirstNonBlank,
        '$' => Motion::LineEnd,
        '%' => Motion::MatchingBracket,
        '{' => Motion::Paragraph(Way::Back),
        '}' => Motion::Paragraph(Way::Ahead),
        '[' => Motion::Prompt(Way::Back),
        ']' => Motion::Prompt(Way::Ahead),
        // One is enough, as in tmux, and vi's second changes nothing.
        'g' => Motion::Top,
        'G' => Motion::Bottom,
        'H' => Motion::ViewTop,
        'M' => Motion::ViewMiddle,
        'L' => Motion::ViewBottom,
        _ => return None,
    })
}

fn key_motion(key: Key, mods: Mods) -> Option<Motion> {
    Some(match (key, mods) {
        (Key::Left, _) => Motion::Cell(Way::Back),
        (Key::Right, _) => Motion::Cell(Way::Ahead),
        (Key::Up, _) => Motion::Row(Way::Back),
        (Key::Down, _) => Motion::Row(Way::Ahead),
        (Key::Home, _) => Motion::LineStart,
        (Key::End, _) => Motion::LineEnd,
        (Key::PageUp, _) | (Key::Char('b'), Mods::CTRL) => Motion::ScrollPage(Way::Back),
        (Key::PageDown, _) | (Key::Char('f'), Mods::CTRL) => Motion::ScrollPage(Way::Ahead),
        (Key::Char('u'), Mods::CTRL) => Motion::ScrollHalfPage(Way::Back),
        (Key::Char('d'), Mods::CTRL) => Motion::ScrollHalfPage(Way::Ahead),
        (Key::Char('y'), Mods::CTRL) => Motion::ScrollRow(Way::Back),
        (Key::Char('e'), Mods::CTRL) => Motion::ScrollRow(Way::Ahead),
        _ => return None,
    })
}
