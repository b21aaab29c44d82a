//! What happens to the session as a whole: opening, restoring, reloading, following and leaving.

use std::path::{Path, PathBuf};

use super::{App, HostRequest};
use crate::analysis::log::Following;
use crate::content::ContentFiles;
use crate::diagnostic::Result;
use crate::session::{Session, file_name};
use crate::storage::Origin;
use crate::storage::follow::FileUpdate;
use crate::storage::journal::{AbandonedJournal, Among};
use crate::tui::draw::style::Tone;
use crate::tui::layers::overlay::Overlay;
use crate::tui::layers::question::Question;
use crate::tui::request::{Destination, Leaving};
use crate::tui::screens::ScreenId;

pub fn welcome(session: &Session) -> String {
    let problems = ScreenId::Problems.key();
    let opening = match (session.holding_pin(), &session.origin) {
        (Some(step), _) if session.imported.is_some() => {
            format!("Imported and pinned at step {step}; {problems} lists what was not mapped.")
        }
        (Some(step), _) => {
            format!("The stored state is pinned at step {step}, so reloads leave it alone; U unpins.")
        }
        (None, Origin::Demo) => "This is the demo.".into(),
        (None, Origin::Folder(_)) => "Welcome.".into(),
    };
    format!("{opening} Enter plays a row, y says why, u undoes, ? helps.")
}

impl App {
    /// Opens a save in place of the session, or the Saves screen on a folder.
    pub fn open(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            self.reveal(&Destination::Saves(path.into()))?;
            let digit = ScreenId::Saves.key();
            self.say(
                Tone::Accent,
                format!(
                    "Enter opens a save, d on two compares them, / filters, and {digit} comes back here."
                ),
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

    /// Keeps the screen's size, the typed commands and the folder of saves. Following ends.
    fn replace_session(&mut self, session: Session) {
        let mut old = std::mem::replace(self, Self::new(session));
        std::mem::swap(&mut self.panes[ScreenId::Saves as usize], &mut old.panes[ScreenId::Saves as usize]);
        (self.size, self.host.waker, self.prompt, self.folder) =
            (old.size, old.host.waker, old.prompt, old.folder);
    }

    /// Asks first if that would lose unsaved steps.
    pub(super) fn leave_carefully(&mut self, leaving: Leaving) {
        if self.session.is_unsaved() && !matches!(&leaving, Leaving::Open(path) if path.is_dir()) {
            self.overlay = Some(Overlay::Question(Question::Leave(leaving)));
        } else {
            self.leave(leaving);
        }
    }

    pub(super) fn leave(&mut self, leaving: Leaving) {
        match leaving {
            Leaving::Quit => self.host.request = Some(HostRequest::Quit),
            Leaving::Open(path) => self.open(&path).unwrap_or_else(|error| self.complain(&error)),
        }
    }

    /// Once the user has saved or given that up, goes on with what they saved for.
    pub(super) fn leave_after_saving(&mut self) {
        let is_over = !self.prompt.is_open();
        if let Some(leaving) = self.after_saving.take_if(|_| is_over).filter(|_| !self.session.is_unsaved()) {
            self.leave(leaving);
        }
    }

    /// Offers back the steps of a session that ended without saving.
    pub fn offer_recovery(&mut self, among: &Among) {
        if let Some(journal) = AbandonedJournal::find(&self.session.origin, among) {
            let steps = journal.read().map_or(0, |(_, history)| history.steps.len());
            self.overlay = Some(Overlay::Question(Question::Recover(journal, steps)));
        } else if *among != Among::Offered {
            self.say(Tone::Faint, "there is no other unsaved work for this content");
        }
    }

    pub(super) fn restore(&mut self, journal: AbandonedJournal) {
        let session = match self.session.recover(&journal) {
            Ok(session) => session,
            Err(error) => return self.complain(&error),
        };
        let (following, waiting) = (self.following.take(), std::mem::take(&mut self.waiting));
        self.replace_session(session);
        self.following = following.map(|it| it.restored(&mut self.session));
        (self.waiting, self.host.recovered) = (waiting, Some(journal));
        self.say(Tone::Good, "✓ the unsaved steps are back; ^S saves them");
    }

    /// The content folder has changed.
    pub fn reload(&mut self, sources: Result<ContentFiles>) {
        self.update();
        self.answer(|session| session.reload(sources));
        if self.session.broken_content.is_some() {
            self.say_also(Tone::Bad, "; the last good content is still running");
        }
    }

    pub fn followed_file(&self) -> Option<&Path> {
        self.following.as_ref().map(|it| &*it.path)
    }

    /// The followed file has news.
    pub fn receive(&mut self, updates: Vec<FileUpdate>) {
        // They wait until it is known which session they belong to.
        self.waiting.extend(updates);
        let is_undecided = matches!(self.overlay, Some(Overlay::Question(Question::Recover(..))));
        let Some(following) = self.following.as_mut().filter(|_| !is_undecided && !self.waiting.is_empty())
        else {
            return;
        };
        let (before, from) = (self.session.timeline().newest(), file_name(&following.path));
        let news = following.receive(&mut self.session, std::mem::take(&mut self.waiting));
        let is_held = following.holds_cursor(&self.session);
        match (news, self.session.timeline().newest()) {
            (Some(news), _) => self.say(Tone::Changed, news),
            (None, newest) if newest > before && !is_held => {
                self.say(Tone::Plain, format!("from {from}: {}", self.session.describe(newest)))
            }
            _ => {}
        }
    }

    pub fn follow(&mut self, path: PathBuf) {
        let waiting = if path.exists() { "" } else { ", which does not exist yet" };
        self.say(
            Tone::Accent,
            format!("Following {}{waiting}: each change arrives as a step.", file_name(&path)),
        );
        self.following = Some(Following::new(path, &mut self.session));
        self.show(ScreenId::Timeline);
    }

    pub fn show_timeline(&mut self, message: &str) {
        self.say(Tone::Accent, message);
        self.show(ScreenId::Timeline);
    }
}
