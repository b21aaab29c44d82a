//! The whole program in-process, for this crate's own tests and benchmarks.

use std::path::Path;

use super::ScriptRunner;
use super::protocol;
use crate::diagnostic::{Error, Result};
use crate::engine::Detail;
use crate::language::Line;
use crate::session::Session;
use crate::storage::Origin;
use crate::tui::PictureFormat as Format;

/// A session with its screen, driven by lines of the script language.
pub struct Sandbox(ScriptRunner);

impl Sandbox {
    /// A new world from a content folder. File names in commands are relative to the folder that holds it.
    pub fn new(content: impl AsRef<Path>) -> Result<Self> {
        let origin = Origin::Folder(content.as_ref().into());
        let session = Session::new(origin.clone(), origin.load()?, None, Default::default())?;
        Ok(Self(ScriptRunner::new(session, &content.as_ref().with_file_name("sandbox"))))
    }

    /// Runs one line, and answers as `run --json` does.
    pub fn ask(&mut self, line: &str) -> serde_json::Value {
        self.0.app.session.detail = Some(Detail::Events);
        let answer = self.0.execute(Line::new(line));
        serde_json::json!(protocol::answer(&mut self.0.app.session, &answer))
    }

    /// Runs lines as `run --quiet` does.
    pub fn play(&mut self, script: &str) -> Result<()> {
        self.0.app.session.detail = None;
        self.0
            .play(&crate::diagnostic::Source::new("script", script))
            .map_err(|failure| Error::new(failure.brief))
    }

    /// Draws a frame, and gives its number of cells.
    pub fn draw(&mut self) -> usize {
        self.0.app.frame().content.len()
    }

    /// The screen as text.
    pub fn screen(&mut self) -> String {
        self.0.app.picture(Format::Text)
    }
}
