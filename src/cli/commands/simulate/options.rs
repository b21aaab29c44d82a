//! The options that `simulate` and `tune` share.

use std::path::PathBuf;

use crate::analysis::batch;
use crate::analysis::simulate::{Plan, Question};
use crate::cli::document::HtmlOption;
use crate::cli::output::Format;
use crate::cli::{Settings, World, script};
use crate::diagnostic::Result;

#[derive(clap::Args)]
pub struct PlanOptions {
    /// One day of play; `play N` or `play N toward EXPR` stands in for a player
    script: PathBuf,
    /// A value to sample at the end of each day [default: self.money, unless --until is given]
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub track: Vec<String>,
    /// A goal: reports the days until it is true
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub until: Option<String>,
    /// Start each run from this save
    #[arg(long, value_name = "SAVE")]
    pub from: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    /// The form of the answer
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    pub html: HtmlOption,
}

impl PlanOptions {
    pub fn plan(&self, world: &World, runs: usize, days: usize, flows: Option<String>) -> Result<Plan> {
        let content = self.settings.load(world)?;
        let start =
            self.from.as_ref().map(|save| batch::open(&content, save)).transpose()?.map(|it| it.into_state());
        let default = (self.track.is_empty() && self.until.is_none())
            .then(|| flows.clone().unwrap_or("self.money".into()));
        let question = Question {
            script: script::read(&self.script)?.into(),
            tracks: self.track.iter().cloned().chain(default).collect(),
            until: self.until.clone(),
            flows,
            counts_draws: false,
            seed: start.as_ref().map(|it| it.seed()).or(world.seed).unwrap_or(content.seed),
            runs,
            days,
        };
        question.plan(content, start)
    }
}
