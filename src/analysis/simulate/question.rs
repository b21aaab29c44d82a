//! What a simulation is asked, as text, so that it can be asked of content with other numbers.

use std::sync::Arc;

use super::{Plan, ScriptLine};
use crate::content::{Content, Expr, ExprType, Path, Setting};
use crate::diagnostic::{Error, Result, Source, SpanError};
use crate::engine::{Engine, State};
use crate::language::Word;
use crate::limits;
use crate::storage::save::Snapshot;
use crate::text::quote;

#[derive(Clone)]
pub struct Question {
    /// One day of play.
    pub script: Arc<Source>,
    pub tracks: Vec<String>,
    pub until: Option<String>,
    /// The path whose flows are added up.
    pub flows: Option<String>,
    pub counts_draws: bool,
    /// What the runs' seeds are made from.
    pub seed: u64,
    pub runs: usize,
    pub days: usize,
}

/// An expression that can be charted: a number, or true and false as 1 and 0.
pub fn track(content: &Content, text: &str) -> Result<Expr, SpanError> {
    let expr = content.resolver().expression(Word::whole(text))?;
    if expr.ty == ExprType::Text {
        return Err(Word::whole(text)
            .error("text cannot be charted")
            .hint("compare it, as in `… == 'done'`".to_owned()));
    }
    Ok(expr)
}

fn flowing_path(content: &Content, text: &str) -> Result<Path, SpanError> {
    let word = Word::whole(text);
    let path = content.resolver().number(word)?.as_path();
    path.and_then(|it| it.stored()).ok_or_else(|| {
        let behind = path
            .and_then(|it| content.stored_behind(it))
            .map(|it| format!("it is worked out from {}", quote(&content.display_path(it))));
        word.error("only a stored number has flows").hint(behind)
    })
}

impl Question {
    /// `start` is a primed state; with none, each run is a new world.
    pub fn plan(self, content: Arc<Content>, start: Option<State>) -> Result<Plan> {
        let samples =
            [self.days, self.tracks.len().max(1)].into_iter().try_fold(self.runs, usize::checked_mul);
        if self.runs > limits::RUNS || samples.is_none_or(|it| !(1..=limits::SAMPLES).contains(&(it as u64)))
        {
            return Err(Error::new(format!(
                "a simulation is limited to 1 to {} runs, at least 1 day, and at most {} runs × days × tracks",
                limits::RUNS,
                limits::SAMPLES
            )));
        }
        let track = |text: &String| track(&content, text).map_err(|error| error.in_line("--track", 1, text));
        let until = |text: &String| {
            content.resolver().condition(Word::whole(text)).map_err(|error| error.in_line("--until", 1, text))
        };
        let flows =
            |text: &String| flowing_path(&content, text).map_err(|error| error.in_line("--flows", 1, text));
        Ok(Plan {
            day: ScriptLine::parse_all(&content, &self.script)?,
            flows: self.flows.as_ref().map(flows).transpose()?,
            tracks: self.tracks.iter().map(track).collect::<Result<_, _>>()?,
            until: self.until.as_ref().map(until).transpose()?,
            question: self,
            start,
            content,
        })
    }
}

impl Plan {
    /// The same question, on the same seeds.
    pub fn with_settings(&self, settings: &[Setting]) -> Result<Self> {
        self.asking(self.question.clone(), settings)
    }

    /// Another question from the same start.
    pub fn asking(&self, question: Question, settings: &[Setting]) -> Result<Self> {
        if settings.is_empty() {
            return question.plan(self.content.clone(), self.start.clone());
        }
        let content = self.content.with_settings(settings)?;
        // A knob such as a board's `slots` changes where the cells of a state lie.
        let carried_over = |state| {
            let mut engine = Engine::blank(content.clone());
            engine.restore(&Snapshot::of(&self.content, state)?.state(&content)?);
            engine.prime();
            Ok::<_, Error>(engine.into_state())
        };
        let start = self.start.as_ref().map(carried_over).transpose()?;
        question.plan(content, start)
    }
}
