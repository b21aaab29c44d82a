//! A screen's rows. A long section is a count and a function, so only visible rows are ever made.

use std::ops::Range;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListEntry<Item> {
    /// The names of the columns below it. It cannot be selected.
    Heading(&'static [&'static str]),
    Item(Item),
}

pub struct Listing<Item> {
    runs: Vec<Run<Item>>,
    len: usize,
}

enum Run<Item> {
    Numbered(Range<u32>, fn(u32) -> Item),
    Listed(Vec<ListEntry<Item>>),
    Shared(Arc<[Item]>),
}

impl<Item: Copy> Run<Item> {
    fn len(&self) -> usize {
        match self {
            Self::Numbered(numbers, _) => numbers.len(),
            Self::Listed(entries) => entries.len(),
            Self::Shared(items) => items.len(),
        }
    }

    fn get(&self, index: usize) -> ListEntry<Item> {
        match self {
            Self::Numbered(numbers, item) => ListEntry::Item(item(numbers.start + index as u32)),
            Self::Listed(entries) => entries[index],
            Self::Shared(items) => ListEntry::Item(items[index]),
        }
    }
}

impl<Item> Default for Listing<Item> {
    fn default() -> Self {
        Self { runs: Vec::new(), len: 0 }
    }
}

impl<Item: Copy> Listing<Item> {
    fn push(&mut self, run: Run<Item>) -> &mut Self {
        self.len += run.len();
        self.runs.push(run);
        self
    }

    pub fn numbered(&mut self, numbers: Range<u32>, item: fn(u32) -> Item) -> &mut Self {
        self.push(Run::Numbered(numbers, item))
    }

    pub fn listed(&mut self, items: impl IntoIterator<Item = Item>) -> &mut Self {
        self.push(Run::Listed(items.into_iter().map(ListEntry::Item).collect()))
    }

    /// For a long list that seldom changes.
    pub fn shared(&mut self, items: &Arc<[Item]>) -> &mut Self {
        self.push(Run::Shared(items.clone()))
    }

    /// Adds the rows that `fill` makes under a heading, or nothing if it makes none.
    pub fn section(
        &mut self,
        heading: &'static [&'static str],
        fill: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        let (runs, len) = (self.runs.len(), self.len);
        if fill(self.push(Run::Listed(vec![ListEntry::Heading(heading)]))).len == len + 1 {
            self.runs.truncate(runs);
            self.len = len;
        }
        self
    }

    /// The items that `keeps` picks. A heading stays if a row under it does.
    pub fn filtered(&self, mut keeps: impl FnMut(Item) -> bool) -> Self {
        let (mut entries, mut heading, mut listing) = (Vec::new(), None, Self::default());
        for entry in self.from(0) {
            match entry {
                ListEntry::Heading(_) => heading = Some(entry),
                ListEntry::Item(item) if keeps(item) => {
                    entries.extend(heading.take().into_iter().chain([entry]))
                }
                ListEntry::Item(_) => {}
            }
        }
        listing.push(Run::Listed(entries));
        listing
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The entries from `start` on.
    pub fn from(&self, mut start: usize) -> impl Iterator<Item = ListEntry<Item>> {
        self.runs.iter().flat_map(move |run| {
            let skipped = start.min(run.len());
            start -= skipped;
            (skipped..run.len()).map(|index| run.get(index))
        })
    }

    pub fn item(&self, index: usize) -> Option<Item> {
        if let ListEntry::Item(item) = self.from(index).next()? { Some(item) } else { None }
    }

    /// The nearest row to `index` that can be selected, looking first the way that `step` points.
    pub fn selectable(&self, index: usize, step: isize) -> Option<usize> {
        let index = index.min(self.len.checked_sub(1)?);
        [0, step, -step]
            .into_iter()
            .filter_map(|by| index.checked_add_signed(by))
            .find(|&at| self.item(at).is_some())
    }
}
