//! Formats a reply for a person who reads a script's output.

use crate::cli::output::Out;
use crate::diagnostic::Result;
use crate::explore::script_lines;
use crate::language::Line;
use crate::session::{Reply, Session};
use crate::text::count;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verbosity {
    /// Only what the script asks to see.
    Quiet,
    Full,
}

pub fn tell(
    out: &mut Out,
    session: &mut Session,
    line: Line,
    reply: &Reply,
    verbosity: Verbosity,
) -> Result<()> {
    let content = session.content().clone();
    let argument = || line.command.first().1.text;
    match reply {
        Reply::Value(value) if verbosity == Verbosity::Quiet => out.say(value.to_string()),
        Reply::Value(value) => out.say(format!("{} = {value}", argument())),
        Reply::Notes(notes) => out.notes(notes, &content),
        Reply::Route(commands) if commands.is_empty() => out.line("# it holds already"),
        Reply::Route(commands) => script_lines(commands).iter().try_for_each(|line| out.say(line)),
        Reply::Changes(changes) => changes.iter().try_for_each(|change| out.line(change)),
        Reply::History(expr, visits, inputs) => {
            let numbers: Vec<_> = visits
                .first()
                .map(|it| it.from)
                .into_iter()
                .chain(visits.iter().map(|it| it.to))
                .filter_map(|it| it.as_float())
                .collect();
            let sparkline = crate::analysis::chart::sparkline(&numbers, 60);
            out.say(
                format!("{} changed in {} {sparkline}", expr.text, count(visits.len(), "step")).trim_end(),
            )?;
            visits.iter().try_for_each(|visit| {
                let cause = session.cause(visit.step, inputs)?;
                let via =
                    if cause.is_empty() { String::new() } else { format!("  via {}", cause.join(" ▸ ")) };
                out.say(format!(
                    "{:>4}  {}  {} → {}{via}",
                    visit.step,
                    session.timeline().command(visit.step),
                    visit.from.short(),
                    visit.to.short()
                ))
            })
        }
        _ if verbosity == Verbosity::Quiet => Ok(()),
        Reply::Step(report) => {
            let points = Some(report.ending.outcome.points)
                .filter(|&points| points != 0)
                .map(|points| format!(", {points} points"));
            let command = session.timeline().command(report.step);
            out.say(format!(
                "{:>4}  {command}  {}{}",
                report.step,
                report.describe_ending(&content),
                points.unwrap_or_default()
            ))?;
            report
                .notes(&content)
                .iter()
                .skip(1)
                .try_for_each(|note| out.say(format!("      {}{}", note.mark.glyph(), note.text)))
        }
        Reply::Played(steps, _) => {
            out.line(format_args!("played {}", count(steps.len(), "move")))?;
            steps
                .iter()
                .try_for_each(|&step| out.say(format!("{step:>4}  {}", session.timeline().command(step))))
        }
        Reply::Assessed(outcome, event) => {
            out.say(format!("{}  {outcome}, {} points", line.command.text, outcome.points))?;
            event.iter().try_for_each(|event| out.line(format_args!("      ! {event}")))
        }
        Reply::Held => out.say(format!("✓ {}", line.command.text)),
        Reply::Failed(..) => out.say(format!("✗ {}", line.command.text)),
        Reply::Replayed { message, .. } | Reply::Done(message) => out.say(message),
        Reply::Nothing | Reply::Ran(_) => Ok(()),
    }
}
