//! All that the screen remembers besides the session, and how it catches up with the session.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use strum::EnumCount;

use super::background::Waker;
use super::item::{Item, Listing};
use super::layout::{self, Layout, Size};
use super::overlay::Overlay;
use super::prompt::Prompt;
use super::question::Question;
use super::screens::{Balance, Browser, Problems, Screen};
use super::style::{Piece, Tone};
use crate::analysis::log::Following;
use crate::content::{Content, Id, Profile};
use crate::engine::{State, View};
use crate::session::{Session, StepId, Versions};
use crate::storage::follow::FileUpdate;
use crate::storage::journal::AbandonedJournal;

pub struct App {
    pub session: Session,
    pub following: Option<Following>,
    /// The folder that file names at the prompt are relative to.
    pub folder: PathBuf,
    /// The content that the ids held here belong to.
    content: Arc<Content>,
    pub(super) size: Size,
    pub(super) screen: Screen,
    pub(super) panes: [Pane; Screen::COUNT],
    pub(super) profile: Option<Id<Profile>>,
    /// The paths of the skills whose children are hidden.
    pub(super) folded: FxHashSet<&'static str>,
    /// Which of the Jobs screen's lists is shown; 0 is all.
    pub(super) job_list: usize,
    pub(super) problems: Problems,
    pub(super) balance: Balance,
    pub(super) browser: Option<Browser>,
    pub(super) prompt: Option<Prompt>,
    pub(super) typed: Vec<String>,
    pub(super) overlay: Option<Overlay>,
    /// The question that the user answered with "save first".
    pub(super) after_saving: Option<Question>,
    pub(super) message: Piece,
    /// The digits after `x`, which repeat the next key.
    pub(super) count: Option<usize>,
    pub(super) inspector_offset: usize,
    pub(super) request: Option<Request>,
    pub(super) waker: Option<Waker>,
    /// The journal that this session was restored from, until a new one holds its steps.
    pub(super) recovered: Option<AbandonedJournal>,
    /// What a followed file has brought and the session has not taken yet.
    pub(super) updates: Vec<FileUpdate>,
    pub(super) warned_of_journal: bool,
    pub(super) seen: Option<Seen>,
    pub(super) listing: Listing,
    /// What a filtered `listing` was made from, since making one reads every row.
    pub(super) listed_for: Option<ListingKey>,
}

pub(super) type ListingKey = (Screen, String, u64, Option<Id<Profile>>, usize, usize);

/// One screen's place in its list.
#[derive(Default)]
pub(super) struct Pane {
    pub index: usize,
    pub item: Option<Item>,
    pub offset: usize,
    pub filter: String,
    /// The row that `d` marked for a diff.
    pub marked: Option<Item>,
}

/// What only the live terminal can do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Request {
    Quit,
    Suspend,
    Edit(PathBuf, usize),
}

/// The session as of the latest frame, and its state before the latest change.
pub(super) struct Seen {
    versions: Versions,
    cursor: StepId,
    now: State,
    before: State,
    differences: Vec<crate::content::Path>,
}

impl App {
    pub fn new(session: Session) -> Self {
        let content = session.content().clone();
        let profile = content.ids::<Profile>().find(|&it| !content[it].npc).or(content.ids().next());
        let message = Tone::Accent.on(super::replies::welcome(&session));
        Self {
            session,
            content,
            following: None,
            folder: PathBuf::new(),
            size: Size::DEFAULT,
            screen: if profile.is_some() { Screen::Profile } else { Screen::Jobs },
            panes: Default::default(),
            profile,
            folded: FxHashSet::default(),
            job_list: 0,
            problems: Problems::default(),
            balance: Balance::default(),
            browser: None,
            prompt: None,
            typed: Vec::new(),
            overlay: None,
            after_saving: None,
            message,
            count: None,
            inspector_offset: 0,
            request: None,
            waker: None,
            recovered: None,
            updates: Vec::new(),
            warned_of_journal: false,
            seen: None,
            listing: Listing::default(),
            listed_for: None,
        }
    }

    pub fn resize(&mut self, size: Size) {
        self.size = size;
    }

    pub(super) fn say(&mut self, tone: Tone, text: impl AsRef<str>) {
        self.message = tone.on(self.session.origin.without_folder(text.as_ref()));
    }

    /// Puts another session in this one's place, keeping the screen's size and its folder of saves. Following ends.
    pub(super) fn replace_session(&mut self, session: Session) {
        let old = std::mem::replace(self, Self::new(session));
        (self.size, self.waker, self.typed, self.folder) = (old.size, old.waker, old.typed, old.folder);
        self.browser = old.browser;
        self.panes[Screen::Saves as usize] =
            old.panes.into_iter().nth(Screen::Saves as usize).unwrap_or_default();
    }

    pub(super) fn pane(&self) -> &Pane {
        &self.panes[self.screen as usize]
    }

    pub(super) fn pane_mut(&mut self) -> &mut Pane {
        &mut self.panes[self.screen as usize]
    }

    pub(super) fn view(&self) -> View<'_> {
        self.session.view()
    }

    /// Whether the latest change of state changed this value.
    pub(super) fn just_changed(&self, path: crate::content::Path) -> bool {
        let before = self.seen.as_ref().filter(|seen| !seen.differences.is_empty());
        before.is_some_and(|seen| {
            View::new(self.session.content(), &seen.before).value(path)
                != self.session.engine().view().value(path)
        })
    }

    pub(super) fn layout(&self) -> Layout {
        let width = usize::from(self.size.0).max(1);
        let rows = |columns: usize| columns.div_ceil(width).min(3) as u16;
        let watches = self.watch_pieces().iter().map(Piece::width).sum();
        Layout::new(self.size, self.screen, rows(watches), self.message_lines().len().min(3) as u16)
    }

    pub(super) fn message_lines(&self) -> Vec<Vec<Piece>> {
        super::style::wrap(
            std::slice::from_ref(&self.message),
            usize::from(self.size.0).saturating_sub(2).max(1),
            0,
        )
    }

    /// Brings everything that is derived from the session up to date. It runs before and after each input.
    pub(super) fn catch_up(&mut self) {
        self.follow_content();
        self.follow_state();
        self.collect_tasks();
        self.list();
        let visible = layout::inside(self.layout().list).height.into();
        let (listing, pane) = (&self.listing, &mut self.panes[self.screen as usize]);
        let moved = pane.item.filter(|&item| listing.get(pane.index) != Some(item));
        let index = moved.and_then(|item| position(listing, item)).unwrap_or(pane.index);
        pane.index = listing.selectable(index, 1).unwrap_or(0);
        pane.item = listing.get(pane.index);
        pane.offset = layout::scrolled(pane.offset, pane.index, listing.len(), visible);
    }

    /// Keeps the user's place through a reload, by ids.
    fn follow_content(&mut self) {
        let new = self.session.content().clone();
        if Arc::ptr_eq(&self.content, &new) {
            return;
        }
        let old = std::mem::replace(&mut self.content, new.clone());
        self.seen = None;
        self.profile = self.profile.and_then(|it| new.id(old.name(it))).or(new.ids().next());
        for pane in &mut self.panes {
            pane.item = pane.item.and_then(|item| item.carried(&old, &new));
        }
        self.overlay.take_if(|overlay| !overlay.is_question());
        self.listed_for = None;
        self.rescan_saves();
    }

    fn follow_state(&mut self) {
        let (versions, cursor) = (self.session.versions(), self.session.cursor());
        if self.seen.as_ref().is_some_and(|seen| seen.versions == versions) {
            return;
        }
        let timeline = &mut self.panes[Screen::Timeline as usize];
        if timeline.item.is_none() || self.seen.as_ref().is_some_and(|seen| seen.cursor != cursor) {
            timeline.item = Some(Item::Step(cursor));
        }
        let state = self.session.view().state;
        let written = match &mut self.seen {
            Some(seen) => Some(seen.advance(state, versions, cursor)),
            None => {
                let (now, before) = (state.clone(), state.clone());
                self.seen = Some(Seen { versions, cursor, now, before, differences: Vec::new() });
                None
            }
        };
        self.problems.update(&mut self.session, self.following.as_mut(), written.as_deref());
    }
}

impl Seen {
    /// Gives the paths that differ from the state seen last. Only those are copied.
    fn advance(&mut self, state: &State, versions: Versions, cursor: StepId) -> Vec<crate::content::Path> {
        let differences = self.now.cells.differences(&state.cells);
        if cursor != self.cursor || !differences.is_empty() {
            for path in std::mem::replace(&mut self.differences, differences.clone()) {
                self.before.cells.put(path, self.now.cells.get(path));
            }
            for &path in &differences {
                self.now.cells.put(path, state.cells.get(path));
            }
            self.before.lists = std::mem::replace(&mut self.now.lists, state.lists.clone());
        }
        (self.versions, self.cursor) = (versions, cursor);
        differences
    }
}

fn position(listing: &Listing, item: Item) -> Option<usize> {
    match item {
        // Unfiltered, a step's row is its number, however long the timeline is.
        Item::Step(step) if listing.get(step.index()) == Some(item) => Some(step.index()),
        _ => listing.from(0).position(|it| it == item),
    }
}
