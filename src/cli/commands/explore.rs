//! `milepost explore`: soft-locks, errors and dead ends.

use std::path::PathBuf;

use crate::analysis::batch;
use crate::analysis::explore::{self, DeadEnds, GoalStatus, Start};
use crate::cli::output::{Out, with_progress};
use crate::cli::{Exit, World};
use crate::diagnostic::{Error, Result};
use crate::engine::Engine;
use crate::language::Word;
use crate::text::count;

#[derive(clap::Args)]
pub struct Options {
    /// Say what this player can no longer reach
    #[arg(long, value_name = "SAVE")]
    from: Option<PathBuf>,
    /// Also look for moves after which this can no longer become true
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    goal: Option<String>,
    /// How hard to search: about this many seconds of moves, counted and not timed
    #[arg(long, value_name = "N", default_value_t = 10.0)]
    seconds: f64,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(world: &World, options: Options, out: &mut Out) -> Result<Exit> {
    if !(options.seconds > 0.0 && options.seconds.is_finite()) {
        return Err(Error::new("--seconds is a number above 0"));
    }
    let content = world.load()?;
    let goal = |text: &String| {
        content.resolver().condition(Word::whole(text)).map_err(|error| error.in_line("--goal", 1, text))
    };
    let goal = options.goal.as_ref().map(goal).transpose()?;
    let (engine, start) = match &options.from {
        Some(save) => (batch::open(&content, save)?, Start::MidGame),
        None => (Engine::new(content.clone(), world.seed.unwrap_or(content.seed))?, Start::NewWorld),
    };
    let found = with_progress("exploring", |progress| {
        explore::explore(&engine, start, goal.as_ref(), options.seconds, progress)
    })?;
    if options.json {
        out.json(&found)?;
        return Ok(Exit::found_if(!found.findings.is_empty()));
    }
    for finding in &found.findings {
        let place =
            finding.place.map(|place| content.locate(place)).map(|(file, line)| format!("  ({file}:{line})"));
        out.say(format!("{} {}{}", finding.kind, finding.subject, place.unwrap_or_default()))?;
        out.say(format!("  {}", finding.reason))?;
        for same in finding.script.as_deref().unwrap_or_default().chunk_by(|a, b| a == b) {
            out.say(if same.len() > 1 {
                format!("    repeat {} {}", same.len(), same[0])
            } else {
                format!("    {}", same[0])
            })?;
        }
        out.line("")?;
    }
    if let Some((goal, dead_ends)) = found.goal.zip(found.dead_ends) {
        let goal = match goal {
            GoalStatus::Reached => "reached",
            GoalStatus::Unreachable => "unreachable",
            GoalStatus::NotReached => "not reached, though nothing proves that it cannot be",
        };
        let dead_ends = match dead_ends {
            DeadEnds::Found => "found",
            DeadEnds::None => "none, which is proved",
            DeadEnds::Undecided => "undecided: none was found, but there may be some",
        };
        out.line(format_args!("goal: {goal}\ndead ends: {dead_ends}"))?;
    }
    let (states, findings) = (count(found.states as usize, "state"), count(found.findings.len(), "finding"));
    out.line(format_args!(
        "got to {} of {} milestones, offers, perks, jobs, challenges and actions in {states}: {findings}",
        found.reached, found.subjects
    ))?;
    Ok(Exit::found_if(!found.findings.is_empty()))
}
