//! Narrows a screen to the rows that hold every word of the filter.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Screen;
use crate::tui::App;
use crate::tui::item::{Item, Listing};

pub struct Filter {
    words: Vec<String>,
}

impl Filter {
    fn new(text: &str) -> Self {
        Self { words: folded(text).split_whitespace().map(String::from).collect() }
    }

    pub fn matches(&self, text: &str) -> bool {
        let text = folded(text);
        self.words.iter().all(|word| text.contains(word))
    }
}

/// Without letter case or accents.
fn folded(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.to_lowercase().nfd().filter(|&c| !is_combining_mark(c)).collect()
    }
}

impl App {
    /// Makes the current screen's listing.
    pub(in crate::tui) fn list(&mut self) {
        let text = crate::text::clip(self.pane().filter.trim(), 200).into_owned();
        let is_narrowed = !text.is_empty() || self.screen == Screen::Jobs && self.job_list > 0;
        let key = (
            self.screen,
            text.clone(),
            self.session.versions().view,
            self.profile,
            self.job_list,
            self.problems.len(),
        );
        if std::mem::replace(&mut self.listed_for, is_narrowed.then(|| key.clone())) == Some(key) {
            return;
        }
        self.listing = self.all_rows();
        if text.is_empty() {
            return;
        }
        let filter = Filter::new(&text);
        let items = if self.screen == Screen::Timeline {
            self.matching_steps(&filter)
        } else {
            self.matching_rows(&filter)
        };
        self.listing = Listing::default();
        self.listing.listed(items);
    }

    /// A heading stays if a row under it does.
    fn matching_rows(&self, filter: &Filter) -> Vec<Item> {
        let (mut items, mut heading) = (Vec::new(), None);
        for item in self.listing.from(0) {
            if let Item::Heading(_) = item {
                heading = Some(item);
            } else if filter.matches(&self.searchable(item)) {
                items.extend(heading.take().into_iter().chain([item]));
            }
        }
        items
    }

    /// What the row shows, and the ids behind it.
    fn searchable(&self, item: Item) -> String {
        let content = self.session.content();
        let id = match item {
            Item::Job(id) => {
                format!("{} {}", content.name(id), content[id].group.map_or("", |group| content.name(group)))
            }
            Item::Milestone(id) => content.name(id).into(),
            Item::Offer(id) => content.name(id).into(),
            Item::Challenge(id) => content.name(id).into(),
            Item::Skill(id) => content.name(id).into(),
            Item::Action(id) => content.name(id).into(),
            Item::Board(id) => content.name(id).into(),
            Item::Post(slot) => content.name(content.board_of(slot).0).into(),
            Item::Value(path) => content.display_path(path),
            Item::Save(index) => self.save_codes(index),
            _ => String::new(),
        };
        let cells = self.still_row(item).unwrap_or_default().cells;
        cells.iter().map(|cell| cell.text()).chain([&*id]).collect::<Vec<_>>().join(" ")
    }
}
