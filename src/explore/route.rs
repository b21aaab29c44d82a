//! The way from a state to one in which an expression holds.

use rustc_hash::FxHashSet;

use super::rounds::{Search, goal_error};
use super::target::Target;
use super::walker::{Walker, shrink};
use super::{LEAST_SHRINKING, SECONDS, WORK_A_SECOND};
use crate::content::{CompiledCommand, Content, Expr, Op};
use crate::dependencies::{Cause, Condition, Model, causes};
use crate::diagnostic::Result;
use crate::engine::{Engine, Move, Note, ProgressHandle, Ranges};
use crate::limits;

/// A route of more lines than this is shortened only as far as is quick.
const MOST_MINIMAL_LINES: usize = 200;

#[derive(Debug, Clone)]
pub enum Route {
    /// No commands if it holds already.
    Found(Vec<CompiledCommand>),
    /// Why there is none or none was found, and the causes behind that.
    Missing(String, Vec<Note>),
}

/// Each run of one move as one `repeat`.
pub fn fold(moves: &[Move], content: &Content) -> Vec<CompiledCommand> {
    let runs = moves.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(limits::REPEAT as usize));
    runs.map(|run| run[0].command(content).repeated(run.len())).collect()
}

/// The commands as a script, in which a `reseed` says what it stands for.
pub fn script_lines(commands: &[CompiledCommand]) -> Vec<String> {
    let line = |command: &CompiledCommand| match command.op {
        Op::Reseed(_) => format!("{}  # stands for other luck", command.text),
        _ => command.text.clone(),
    };
    commands.iter().map(line).collect()
}

pub fn route(engine: &Engine, goal: &Expr, progress: &ProgressHandle) -> Result<Route> {
    let mut engine = engine.clone();
    engine.progress = progress.silenced();
    let content = engine.content();
    engine.view().evaluate(goal).map_err(|fault| goal_error(&fault, content))?;
    let model = Model::new(content, engine.view());
    let mut search = Search::new(&engine, &model, Some(goal));
    search.decide(&[Target::Goal], (SECONDS * WORK_A_SECOND) as u64, false, progress)?;
    let Some(script) = search.seen.goal_script.take() else { return Ok(search.no_route(goal)) };
    let script = shorten(&engine, goal, script);
    progress.check()?;
    Ok(Route::Found(fold(&script, content)))
}

fn shorten(engine: &Engine, goal: &Expr, script: Vec<Move>) -> Vec<Move> {
    let mut walker = Walker::new(engine, Some(goal));
    let arrives = |walker: &mut Walker, script: &[Move]| {
        walker.replay(engine.state(), script, |walker, _, _| walker.is_at_goal())
    };
    let lines = |script: &[Move]| script.chunk_by(|a, b| a == b).map(<[Move]>::len).collect::<Vec<_>>();
    let work =
        if lines(&script).len() > 5 * MOST_MINIMAL_LINES { LEAST_SHRINKING / 64 } else { LEAST_SHRINKING };
    let mut script = shrink(&mut walker, script, work, arrives);
    // A whole run may be needless though each of its moves is needed by the others.
    while let lengths = lines(&script)
        && lengths.len() <= MOST_MINIMAL_LINES
    {
        let mut end = 0;
        let shorter = lengths.into_iter().find_map(|length| {
            end += length;
            let mut without = [&script[..end - length], &script[end..]].concat();
            without.truncate(arrives(&mut walker, &without)?);
            Some(without)
        });
        let Some(shorter) = shorter else { break };
        script = shrink(&mut walker, shorter, work / 64, arrives);
    }
    script
}

impl Search<'_, '_> {
    fn no_route(&self, goal: &Expr) -> Route {
        let (content, model) = (self.model.content, self.model);
        let Some(proof) = self.proof_of(Target::Goal) else {
            return Route::Missing(
                format!("no route was found: {}", self.why_not_reached(Target::Goal)),
                Vec::new(),
            );
        };
        let wants = Condition::holds(goal, None).wants(&self.bounds);
        let helpers = wants.into_iter().flat_map(|want| model.helpers(want, self.bounds.stored(want.path)));
        let needed: FxHashSet<_> = helpers.filter_map(|it| model.owner(it.rule)).collect();
        let all = causes(
            self.bounds_without(&[]),
            model.subjects().filter(|&it| !super::has_already(it, super::Start::MidGame, &self.bounds)),
        );
        let behind = all.into_iter().filter(|cause| cause.affected().any(|it| needed.contains(&it)));
        let note = |cause: Cause| {
            let text = format!(
                "{} {}: {}",
                super::FindingKind::of(&cause),
                content.display_entity(cause.subject),
                cause.reason
            );
            Note::check(false, text).at(content.place_of_entity(cause.subject))
        };
        let notes: Vec<_> = behind.map(note).collect();
        Route::Missing(format!("there is no route: {proof}"), notes)
    }
}
