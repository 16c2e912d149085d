//! A list to choose from, narrowed by what is typed: the command palette and its relatives.

use std::cmp::Reverse;

use oriel_screen::{Key, KeyEvent, Mods};

use super::field::Field;

/// One line of a menu.
#[derive(Clone, Debug)]
pub struct Item<T> {
    pub title: String,
    /// Dim text after the title, which the filter also reads.
    pub detail: String,
    /// Text at the right edge, such as a key.
    pub note: String,
    pub value: T,
}

impl<T> Item<T> {
    pub fn new(title: impl Into<String>, value: T) -> Self {
        Self { title: title.into(), detail: String::new(), note: String::new(), value }
    }
}

/// A key that moves through a list, and so does not edit its filter.
#[derive(Clone, Copy)]
pub enum ListKey {
    Previous,
    Next,
    PageUp,
    PageDown,
}

impl ListKey {
    pub fn of(event: &KeyEvent) -> Option<Self> {
        match (event.key, event.mods) {
            (Key::Up, _) | (Key::Tab, Mods::SHIFT) | (Key::Char('p'), Mods::CTRL) => {
                Some(Self::Previous)
            }
            (Key::Down | Key::Tab, _) | (Key::Char('n'), Mods::CTRL) => Some(Self::Next),
            (Key::PageUp, _) => Some(Self::PageUp),
            (Key::PageDown, _) => Some(Self::PageDown),
            _ => None,
        }
    }

    /// Where it leads from `index` among so many lines. A single step goes round at the ends.
    pub fn step(self, index: usize, count: usize, page: usize) -> usize {
        let count = count.max(1);
        match self {
            Self::Previous => (index + count - 1) % count,
            Self::Next => (index + 1) % count,
            Self::PageUp => index.saturating_sub(page),
            Self::PageDown => (index + page).min(count - 1),
        }
    }
}

/// Items, a filter and a choice.
#[derive(Debug)]
pub struct Menu<T> {
    pub filter: Field,
    items: Vec<Item<T>>,
    /// The indexes of the items that pass the filter, best first.
    shown: Vec<usize>,
    selected: usize,
    /// The first of `shown` that is on screen.
    top: usize,
    /// How many lines fit on screen.
    room: usize,
}

impl<T> Menu<T> {
    pub fn new(items: Vec<Item<T>>) -> Self {
        let shown = (0..items.len()).collect();
        Self { filter: Field::default(), items, shown, selected: 0, top: 0, room: 1 }
    }

    /// Brings the items up to date. The choice stays on its value.
    pub fn replace(&mut self, items: Vec<Item<T>>)
    where
        T: PartialEq,
    {
        let old = std::mem::replace(&mut self.items, items);
        let chosen = self.shown.get(self.selected).map(|&index| &old[index].value);
        self.apply_filter();
        let is_chosen = |&index: &usize| Some(&self.items[index].value) == chosen;
        self.select(self.shown.iter().position(is_chosen).unwrap_or(self.selected));
    }

    pub fn set_room(&mut self, lines: usize) {
        self.room = lines.max(1);
        self.select(self.selected);
    }

    /// The lines on screen, each with its number.
    pub fn visible(&self) -> impl Iterator<Item = (usize, &Item<T>)> {
        let lines = self.shown.iter().enumerate().skip(self.top).take(self.room);
        lines.map(|(line, &index)| (line, &self.items[index]))
    }

    pub fn len(&self) -> usize {
        self.shown.len()
    }

    pub fn selected(&self) -> usize {
        self.selected
    }

    pub fn chosen(&self) -> Option<&T> {
        self.shown.get(self.selected).map(|&index| &self.items[index].value)
    }

    pub fn select(&mut self, line: usize) {
        self.selected = line.min(self.len().saturating_sub(1));
        self.top = self.top.min(self.len().saturating_sub(self.room));
        self.top = self.top.clamp((self.selected + 1).saturating_sub(self.room), self.selected);
    }

    pub fn scroll(&mut self, lines: isize) {
        self.top = self.top.saturating_add_signed(lines).min(self.len().saturating_sub(self.room));
        self.select(self.selected.clamp(self.top, self.top + self.room - 1));
    }

    /// Moves the choice, or edits the filter.
    pub fn key(&mut self, event: &KeyEvent) {
        match ListKey::of(event) {
            Some(key) => self.select(key.step(self.selected, self.len(), self.room)),
            None => self.edit(|filter| filter.key(event)),
        }
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Field)) {
        let before = self.filter.text().to_owned();
        change(&mut self.filter);
        if self.filter.text() != before {
            self.apply_filter();
            self.select(0);
        }
    }

    fn apply_filter(&mut self) {
        let query = self.filter.text().to_lowercase();
        let scores = self.items.iter().enumerate().filter_map(|(index, item)| {
            let title = item.title.to_lowercase();
            let rest = format!("{} {}", item.detail, item.note).to_lowercase();
            let words = query.split_whitespace().map(|word| score(word, &title, &rest));
            Some((Reverse(words.sum::<Option<u32>>()?), index))
        });
        let mut scores: Vec<_> = scores.collect();
        scores.sort_unstable();
        self.shown = scores.into_iter().map(|(_, index)| index).collect();
    }
}

/// How well one word of the filter fits an item, if at all. A higher score is better.
fn score(word: &str, title: &str, rest: &str) -> Option<u32> {
    let mut letters = title.chars();
    if title.starts_with(word) {
        Some(4)
    } else if title
        .split(|letter: char| !letter.is_alphanumeric())
        .any(|part| part.starts_with(word))
    {
        Some(3)
    } else if title.contains(word) {
        Some(2)
    } else if rest.contains(word) {
        Some(1)
    } else if word.chars().all(|wanted| letters.any(|letter| letter == wanted)) {
        Some(0)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items(titles: &[&'static str]) -> Vec<Item<&'static str>> {
        titles.iter().map(|&title| Item::new(title, title)).collect()
    }

    fn visible(menu: &Menu<&'static str>) -> Vec<&'static str> {
        menu.visible().map(|(_, item)| item.value).collect()
    }

    #[test]
    fn the_closest_title_comes_first() {
        let mut menu = Menu::new(items(&["Start a build", "Stable", "New tab", "Copy", "Table"]));
        menu.set_room(9);
        menu.edit(|filter| filter.insert("TAB"));
        assert_eq!(visible(&menu), ["Table", "New tab", "Stable", "Start a build"]);
        menu.edit(|filter| filter.insert(" zz"));
        menu.key(&"down".parse().unwrap());
        assert_eq!(menu.chosen(), None);
    }

    #[test]
    fn the_choice_wraps_and_stays_on_screen() {
        let mut menu = Menu::new(items(&["a", "b", "c", "d"]));
        menu.set_room(2);
        menu.key(&"up".parse().unwrap());
        assert_eq!((menu.chosen(), visible(&menu)), (Some(&"d"), vec!["c", "d"]));
    }

    #[test]
    fn the_choice_follows_its_item_when_the_list_changes() {
        let mut menu = Menu::new(items(&["a", "b"]));
        menu.select(1);
        menu.replace(items(&["new", "a", "b"]));
        assert_eq!(menu.chosen(), Some(&"b"));
    }
}
