//! What the reader keeps while it lists or sets knobs.

use crate::content::{Knob, Setting, normal_name};
use crate::diagnostic::{Error, Result};
use crate::language::Value;
use crate::text::{quote, suggest};

#[derive(Default)]
pub struct KnobReader {
    /// The name of what is being read.
    pub(super) name: String,
    pub(super) settings: Vec<Setting>,
    pub found: Vec<Knob>,
}

impl KnobReader {
    pub fn new(settings: &[Setting]) -> Self {
        Self { settings: settings.to_vec(), ..Self::default() }
    }

    pub(super) fn setting(&self, name: &str) -> Option<Value> {
        self.settings.iter().rfind(|it| it.knob == normal_name(name)).map(|it| it.value)
    }

    /// Fails if a setting names none of the knobs.
    pub fn check_settings(&self) -> Result<()> {
        let Self { settings, found: knobs, .. } = self;
        let Some(unknown) = settings.iter().find(|it| knobs.iter().all(|knob| knob.name != it.knob)) else {
            return Ok(());
        };
        let rule = "a knob is a field that holds a number and not an expression, such as `jobs[ID].money`";
        let near = suggest(&unknown.knob, knobs.iter().map(|it| it.name.as_str()));
        Err(Error::hinted(
            format!("{} is no knob of this content", quote(&unknown.knob)),
            near.map_or(rule.into(), |near| format!("{near} Note that {rule}")),
        ))
    }
}
