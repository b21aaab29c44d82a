//! Lists the knobs of content, and tries other numbers in them without changing a file.

use std::sync::Arc;

use super::{Content, ContentFiles, Knob, Setting, build};
use crate::diagnostic::Result;

impl Content {
    /// In the order in which they are written. A field that is left out is listed only if it is set.
    pub fn knobs(&self) -> Vec<Knob> {
        build::knobs(&self.files)
    }

    /// The same content with further settings, which win over those that it has.
    pub fn with_settings(&self, settings: &[Setting]) -> Result<Arc<Self>> {
        let files =
            ContentFiles { settings: [&self.files.settings, settings].concat(), ..self.files.clone() };
        Self::load(files).map_err(|mut error| {
            let tried = settings.iter().map(Setting::to_string).collect::<Vec<_>>().join(" and ");
            error
                .0
                .iter_mut()
                .filter(|it| !it.sites.is_empty())
                .for_each(|it| it.message = format!("with {tried}, {}", it.message));
            error
        })
    }
}
