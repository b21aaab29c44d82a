//! The screens. Each says which rows it lists and how a row reads; all else is shared.

mod balance;
mod filter;
mod jobs;
mod offers;
mod problems;
mod profile;
mod saves;
mod skills;
mod timeline;
mod world;

pub use balance::Balance;
pub use problems::Problems;
pub use saves::Browser;

use strum::VariantArray;

use super::App;
use super::item::{Item, Listing};
use super::scene::Row;
use super::style::{Piece, Tone};
use crate::content::Path;
use crate::engine::Outcome;
use crate::language::{Reason, Status};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumCount, VariantArray,
)]
pub enum Screen {
    Profile,
    Offers,
    Skills,
    Jobs,
    World,
    Timeline,
    Problems,
    Balance,
    /// Only when a folder of saves is open.
    Saves,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

#[derive(Debug, Clone, Copy)]
pub struct Column {
    least: u16,
    most: u16,
    pub align: Align,
    /// It is left out of a list narrower than this.
    needs: u16,
}

const fn left(least: u16, most: u16) -> Column {
    Column { least, most, align: Align::Left, needs: 0 }
}

const fn right(width: u16) -> Column {
    Column { align: Align::Right, ..left(width, width) }
}

impl Column {
    const fn from(self, needs: u16) -> Self {
        Self { needs, ..self }
    }

    /// Each column's least width, and an even share of what is left up to its most.
    pub fn widths(columns: &[Self], room: u16) -> Vec<u16> {
        let mut widths: Vec<_> =
            columns.iter().map(|it| if room >= it.needs { it.least } else { 0 }).collect();
        let mut spare = (room + 1).saturating_sub(widths.iter().filter(|&&it| it > 0).map(|it| it + 1).sum());
        loop {
            let growing: Vec<_> =
                (0..widths.len()).filter(|&at| (1..columns[at].most).contains(&widths[at])).collect();
            if spare == 0 || growing.is_empty() {
                return widths;
            }
            let share = spare.div_ceil(growing.len() as u16);
            for at in growing {
                let more = share.min(spare).min(columns[at].most - widths[at]);
                (widths[at], spare) = (widths[at] + more, spare - more);
            }
        }
    }
}

impl Screen {
    pub(super) fn columns(self) -> &'static [Column] {
        match self {
            Self::Profile => const { &[left(12, 28), right(9), left(16, 999)] },
            Self::Offers => const { &[left(14, 36), left(9, 12).from(56), right(6), left(14, 999)] },
            Self::Skills => const { &[left(15, 30), right(6), left(8, 8), right(6), left(4, 999)] },
            Self::Jobs => {
                const {
                    &[
                        left(14, 36),
                        left(9, 16),
                        Column { most: 7, ..right(5) },
                        left(8, 8).from(72),
                        right(9),
                        right(3),
                        left(6, 999).from(62),
                    ]
                }
            }
            Self::World => const { &[left(14, 32), right(9), left(10, 999)] },
            Self::Timeline => const { &[right(7), left(2, 2), left(14, 34), left(14, 999)] },
            Self::Problems => const { &[left(1, 1), left(11, 16), left(10, 999)] },
            Self::Balance => const { &[left(14, 50), left(14, 999)] },
            Self::Saves => {
                const { &[left(14, 40), right(4), right(5).from(56), right(7), right(6).from(50), left(11, 999)] }
            }
        }
    }
}

impl App {
    pub(super) fn screens(&self) -> Vec<Screen> {
        Screen::VARIANTS.iter().copied().filter(|&it| it != Screen::Saves || self.browser.is_some()).collect()
    }

    /// The current screen's rows, before any filter.
    fn all_rows(&self) -> Listing {
        let mut listing = Listing::default();
        match (self.screen, self.profile) {
            (Screen::Profile, Some(profile)) => self.list_profile(profile, &mut listing),
            (Screen::Offers, Some(profile)) => self.list_offers(profile, &mut listing),
            (Screen::Skills, Some(profile)) => self.list_skills(profile, &mut listing),
            (Screen::Profile | Screen::Offers | Screen::Skills, None) => {}
            (Screen::Jobs, _) => self.list_jobs(&mut listing),
            (Screen::World, _) => self.list_world(&mut listing),
            (Screen::Timeline, _) => {
                _ = listing.numbered(0..self.session.timeline().newest().0 + 1, |n| {
                    Item::Step(crate::session::StepId(n))
                })
            }
            (Screen::Problems, _) => {
                _ = listing.numbered(0..self.problems.len() as u32, |n| Item::Problem(n as usize))
            }
            (Screen::Balance, _) => self.list_balance(&mut listing),
            (Screen::Saves, _) => self.list_saves(&mut listing),
        }
        listing
    }

    pub(super) fn row(&mut self, item: Item) -> Row {
        match item {
            Item::Step(step) => self.step_row(step),
            _ => self.still_row(item).unwrap_or_default(),
        }
    }

    /// Any row but a step's, which may need a replay.
    fn still_row(&self, item: Item) -> Option<Row> {
        Some(match item {
            Item::Heading(names) => self.cells(names.iter().map(|name| Tone::Key.on(name)), &[]),
            Item::Value(path) => self.value_row(path),
            Item::Own(field, item) => self.profile_row(Path { field, owner: self.profile?.number(), item }),
            Item::Boon(index) => self.boon_row(self.view().state.lists.boons_of(self.profile?).get(index)?),
            Item::Milestone(id) => self.milestone_row(self.profile?, id),
            Item::Offer(id) => self.offer_row(id),
            Item::Challenge(id) => self.challenge_row(self.profile?, id),
            Item::Skill(id) => self.skill_row(self.profile?, id),
            Item::Job(id) => self.job_row(id),
            Item::Board(id) => self.board_row(id),
            Item::Post(id) => self.post_row(id),
            Item::Action(id) => self.action_row(id),
            Item::Watch(index) => self.expression_row(self.session.watches.get(index)?),
            Item::Break(index) => self.expression_row(self.session.breaks.get(index)?),
            Item::Problem(index) => self.cells(self.problems.cells(index, &self.session.origin)?, &[]),
            Item::Track(_) | Item::Run(_) | Item::Template(..) => self.cells(self.balance_cells(item)?, &[]),
            Item::Save(index) => self.save_row(index)?,
            Item::Step(_) => return None,
        })
    }

    /// A row that stands out if the latest change touched any of `shows`.
    fn cells(&self, cells: impl IntoIterator<Item = Piece>, shows: &[Path]) -> Row {
        let changed = shows.iter().any(|&path| self.just_changed(path));
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells
            .iter_mut()
            .filter(|cell| changed && cell.tone == Tone::Plain)
            .for_each(|cell| cell.tone = Tone::Changed);
        Row { cells, selected: false, changed }
    }

    pub(super) fn title(&self) -> String {
        let who =
            self.profile.map(|it| format!("‹ {} ›", crate::text::clip(self.session.content().title(it), 24)));
        let detail = match (self.screen, self.profile.zip(who)) {
            (Screen::Profile, Some((profile, who))) => {
                format!("{who}{}", if self.session.content()[profile].npc { " (NPC)" } else { "" })
            }
            (Screen::Offers, Some((profile, who))) => format!("{who} · {}", self.points_left(profile)),
            (Screen::Skills, Some((profile, who))) => format!("{who} · {}", self.level_and_cap(profile)),
            (Screen::Jobs, _) => self.jobs_title(),
            (Screen::Problems, _) => self.problems.title(),
            (Screen::Balance, _) => format!("each day: {}", self.balance.day),
            (Screen::Saves, _) => self.saves_title(),
            _ => return self.screen.to_string(),
        };
        format!("{} · {detail}", self.screen)
    }

    /// What would fill the screen.
    pub(super) fn empty_text(&self) -> &'static str {
        match self.screen {
            Screen::Profile | Screen::Offers | Screen::Skills if self.profile.is_none() => {
                "There are no profiles. Add one to the content's `profiles`."
            }
            Screen::Offers => {
                "This profile has nothing here. The content's `milestones`, `offers` and `challenges` fill this screen; p shows the next profile."
            }
            Screen::Skills if self.session.content().has_skills => {
                "This profile has no skills. `:add-skill` or `:use` creates one."
            }
            Screen::Skills => {
                "There are no skills. The content's `skills` section, with its `learnable` tree, fills this screen."
            }
            Screen::Jobs if self.job_list > 0 => {
                "No job is in this list. Press v for the next, or Esc for all."
            }
            Screen::Jobs => "There is no work. The content's `jobs` and `boards` fill this screen.",
            Screen::Problems => {
                "No problems. Broken content, broken invariants and faults in a save show here. Press E to search for soft-locks."
            }
            _ => "There is nothing here.",
        }
    }

    /// Takes in what background work has finished, and starts what is due.
    pub(super) fn collect_tasks(&mut self) {
        self.collect_exploration();
        self.refresh_forecast();
    }
}

/// A verdict in a word or two, with a glyph so that it reads without colour.
fn verdict(outcome: Result<Outcome, Box<crate::engine::Fault>>, ready: &str, done: &str) -> Piece {
    let Ok(outcome) = outcome else { return Tone::Bad.on("✗ error") };
    let reason = match outcome.reason {
        None if outcome.status == Status::Ready => return Tone::Good.on(format!("● {ready}")),
        None => return Tone::Faint.on(format!("✓ {done}")),
        Some(Reason::Locked) => "locked",
        Some(Reason::DowntimeRequired) => "needs downtime",
        Some(Reason::InsufficientPoints) => "too few points",
        Some(Reason::TrainingRequired) => "untrained",
        Some(Reason::EarlyStage) => "too early",
        Some(other) => &other.id().rsplit('.').next().unwrap_or_default().replace('-', " "),
    };
    Tone::Bad.on(format!("✗ {reason}"))
}
