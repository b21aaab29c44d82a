//! Saves: a folder of them, each with a summary and its problems.

use std::path::{Path, PathBuf};

use super::Screen;
use crate::analysis::audit::{self, Finding};
use crate::analysis::batch;
use crate::diagnostic::Result;
use crate::engine::{Mark, Note};
use crate::language::{Field, Scope};
use crate::session::Session;
use crate::storage::disk;
use crate::text::count;
use crate::tui::App;
use crate::tui::item::{Item, Listing};
use crate::tui::overlay::Overlay;
use crate::tui::question::Question;
use crate::tui::scene::Row;
use crate::tui::style::Tone;

/// Findings that are kept for each save.
const KEPT: usize = 20;

pub struct Browser {
    folder: PathBuf,
    saves: Vec<Summary>,
}

struct Summary {
    path: PathBuf,
    /// Day, stage, money and rep; `None` if the file does not open.
    numbers: Option<[Option<i64>; 4]>,
    errors: usize,
    notes: usize,
    findings: Vec<Finding>,
}

impl App {
    fn scan(&mut self, folder: &Path) -> Result<()> {
        let files = batch::saves(&[folder.into()])?;
        let saves =
            batch::each_save(self.session.content(), &files, self.session.progress(), |path, opened| {
                let paths = [
                    Field::Day.into(),
                    Field::Stage.into(),
                    Scope::Own.at(Field::Money),
                    Scope::Own.at(Field::Rep),
                ];
                let numbers = opened
                    .as_ref()
                    .ok()
                    .map(|(engine, _)| paths.map(|path| engine.view().read(path).ok()?.as_int()));
                let mut findings = audit::save(opened);
                let errors = findings.partition_point(Finding::is_error);
                let notes = findings.len() - errors;
                findings.truncate(KEPT);
                Summary { path: path.into(), numbers, errors, notes, findings }
            })?;
        self.browser = Some(Browser { folder: folder.into(), saves });
        Ok(())
    }

    /// Audits the folder again, as under new content.
    pub(in crate::tui) fn rescan_saves(&mut self) {
        if let Some(Err(error)) =
            self.browser.as_ref().map(|it| it.folder.clone()).map(|folder| self.scan(&folder))
        {
            self.complain(&error);
        }
    }

    fn summary(&self, index: usize) -> Option<&Summary> {
        self.browser.as_ref()?.saves.get(index)
    }

    fn save_name(&self, index: usize) -> Option<String> {
        let path = &self.summary(index)?.path;
        Some(disk::name_of(path.strip_prefix(&self.browser.as_ref()?.folder).unwrap_or(path)))
    }

    pub(super) fn list_saves(&self, listing: &mut Listing) {
        let saves = self.browser.as_ref().map_or(0, |it| it.saves.len()) as u32;
        listing.section(&["Save", "day", "stage", "money", "rep", "problems"], |it| {
            it.numbered(0..saves, |n| Item::Save(n as usize))
        });
    }

    pub(super) fn saves_title(&self) -> String {
        let saves = self.browser.as_ref().map_or(&[][..], |it| &it.saves);
        format!("{} of {} with errors", saves.iter().filter(|it| it.errors > 0).count(), saves.len())
    }

    pub(super) fn save_row(&self, index: usize) -> Option<Row> {
        let save = self.summary(index)?;
        let numbers = save.numbers.map_or_else(Default::default, |all| {
            all.map(|n| n.map_or(Tone::Bad.on("?"), |n| Tone::Plain.on(n.to_string())))
        });
        let problems = match (save.errors, save.notes) {
            (0, 0) => Tone::Good.on("✓ clean"),
            (0, notes) => Tone::Good.on(format!("✓ {}", count(notes, "note"))),
            (errors, _) => Tone::Bad.on(format!("✗ {}", count(errors, "error"))),
        };
        let cells =
            [Tone::Plain.on(self.save_name(index)?)].into_iter().chain(numbers).chain([problems]).collect();
        Some(Row { cells, selected: false, changed: self.pane().marked == Some(Item::Save(index)) })
    }

    /// The codes of a save's findings, for the filter.
    pub(super) fn save_codes(&self, index: usize) -> String {
        self.summary(index).iter().flat_map(|it| &it.findings).map(|it| format!("{} ", it.code)).collect()
    }

    pub(in crate::tui) fn explain_save(&self, index: usize) -> Vec<Note> {
        let Some((save, name)) = self.summary(index).zip(self.save_name(index)) else { return Vec::new() };
        let folder = format!("{}/", disk::name_of(save.path.parent().unwrap_or(&save.path)));
        let finding = |it: &Finding| {
            Note::new(
                if it.is_error() { Mark::Fail } else { Mark::Change },
                format!("{}: {}", it.code, it.sentence().replace(&folder, "")),
            )
        };
        let clean = save.findings.is_empty().then(|| Note::check(true, "no problems"));
        [Note::new(Mark::Heading, name)]
            .into_iter()
            .chain(save.findings.iter().map(finding))
            .chain(clean)
            .collect()
    }

    pub(in crate::tui) fn save_path(&self, index: usize) -> Option<PathBuf> {
        self.summary(index).map(|save| save.path.clone())
    }

    /// Asks first if that would lose unsaved steps.
    pub(in crate::tui) fn open_carefully(&mut self, path: PathBuf) {
        if self.session.is_unsaved() && !path.is_dir() {
            self.overlay = Some(Overlay::Question(Question::Open(path)));
        } else if let Err(error) = self.open(&path) {
            self.complain(&error);
        }
    }

    /// Opens a save in place of the session, or the browser on a folder.
    pub fn open(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            self.scan(path)?;
            self.show(Screen::Saves);
            self.say(
                Tone::Accent,
                "Enter opens a save, d on two compares them, / filters, and 9 comes back here.",
            );
            return Ok(());
        }
        let old = &mut self.session;
        let (mut session, _) =
            Session::open(old.origin.clone(), old.content().clone(), path, old.progress().clone())?;
        (session.broken_content, session.detail) = (old.broken_content.take(), old.detail);
        session.guard.inherit(&old.guard);
        self.replace_session(session);
        Ok(())
    }

    pub(in crate::tui) fn compare_saves(&mut self, from: usize, to: usize) {
        let Some((first, second)) = self.summary(from).zip(self.summary(to)) else { return };
        match batch::diff(self.session.content(), &first.path, &second.path) {
            Ok(changes) => {
                let title = [from, to].map(|it| self.save_name(it).unwrap_or_default()).join(" → ");
                self.overlay = Some(Overlay::changes(&title, &changes));
            }
            Err(error) => self.complain(&error),
        }
    }
}
