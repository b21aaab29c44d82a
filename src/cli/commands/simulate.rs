//! `milepost simulate`: balance curves, as a chart and table, CSV or JSON.

use std::path::PathBuf;

use serde_json::json;

use crate::analysis::simulate::{self, Curve, Examples, Forecast, Goal, Plan, ScriptLine, Spread};
use crate::analysis::{batch, chart};
use crate::cli::output::{Cell, Format, Out, warn, with_progress};
use crate::cli::{Exit, World, script};
use crate::diagnostic::{Error, Result};
use crate::engine::ProgressHandle;
use crate::language::{Value, Word};
use crate::text::{count, rounded};
use crate::tui::{App, live};

#[derive(clap::Args)]
pub struct Options {
    /// One day of play; `play N` stands in for a player
    script: PathBuf,
    /// How many runs, each with its own seed
    #[arg(long, value_name = "N", default_value_t = 1000)]
    runs: usize,
    /// How many days in each run
    #[arg(long, value_name = "N", default_value_t = 30)]
    days: usize,
    /// A value to sample at the end of each day [default: self.money, unless --until is given]
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    track: Vec<String>,
    /// A goal: reports the days until it is true, and the share of runs that never get there
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    until: Option<String>,
    /// Start each run from this save
    #[arg(long, value_name = "SAVE")]
    from: Option<PathBuf>,
    /// The form of the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Open one run on the timeline: its number, worst, median or best
    #[arg(long, value_name = "RUN")]
    open: Option<String>,
    /// Print one run as a script: its number, worst, median or best
    #[arg(long, value_name = "RUN", conflicts_with = "open")]
    print_run: Option<String>,
}

pub fn run(world: &World, options: Options, out: &mut Out) -> Result<Exit> {
    let plan = plan(world, &options)?;
    if let Some(run) = options.open.as_ref().or(options.print_run.as_ref()) {
        return one_run(world, &options, &plan, run, out);
    }
    let forecast = match with_progress("simulating", |progress| plan.forecast(progress))? {
        Ok(forecast) => forecast,
        Err(failure) => {
            warn(Error::hinted(
                format!("run {} failed: {}", failure.run, failure.message),
                format!("add `--open {}` to see it on the timeline", failure.run),
            ));
            return Ok(Exit::Found);
        }
    };
    match options.format {
        Format::Table => tables(&plan, &forecast, out),
        Format::Csv => csv(&plan, &forecast, out),
        Format::Json => {
            let day = |(day, spread): (i64, Option<Spread>)| {
                let columns = Spread::COLUMNS
                    .into_iter()
                    .zip(cells(spread))
                    .map(|(name, value)| (name.to_owned(), json!(value)));
                [("day".to_owned(), json!(day))].into_iter().chain(columns).collect::<serde_json::Map<_, _>>()
            };
            let track = |curve: &Curve| json!({ "track": curve.track, "days": days(&forecast, curve).map(day).collect::<Vec<_>>(), "examples": curve.examples });
            let tracks: Vec<_> = forecast.curves.iter().map(track).collect();
            out.json(
                &json!({ "runs": plan.runs, "days": plan.days, "tracks": tracks, "until": forecast.goal }),
            )
        }
    }?;
    Ok(Exit::Fine)
}

fn plan(world: &World, options: &Options) -> Result<Plan> {
    let content = world.load()?;
    let default = (options.track.is_empty() && options.until.is_none()).then(|| "self.money".to_owned());
    let track =
        |text: &String| simulate::track(&content, text).map_err(|error| error.in_line("--track", 1, text));
    let until = |text: &String| {
        content.resolver().condition(Word::whole(text)).map_err(|error| error.in_line("--until", 1, text))
    };
    let start =
        options.from.as_ref().map(|save| batch::open(&content, save)).transpose()?.map(|it| it.into_state());
    Ok(Plan {
        day: ScriptLine::parse_all(&content, &script::read(&options.script)?)?,
        seed: start.as_ref().map(|it| it.seed()).or(world.seed).unwrap_or(content.seed),
        runs: options.runs,
        days: options.days,
        tracks: options.track.iter().chain(&default).map(track).collect::<Result<_, _>>()?,
        until: options.until.as_ref().map(until).transpose()?,
        counts_draws: false,
        start,
        content,
    })
}

fn one_run(world: &World, options: &Options, plan: &Plan, which: &str, out: &mut Out) -> Result<Exit> {
    if options.open.is_some() {
        live::check_terminal()?;
    }
    let example = |pick: fn(Examples) -> usize| {
        let forecast = with_progress("simulating", |progress| plan.forecast(progress))?;
        let examples =
            |it: Forecast| it.curves.first().map(|it| it.examples).or(it.goal.map(|it| it.examples));
        Ok::<_, Error>(forecast.map_or_else(|failure| failure.run, |it| examples(it).map_or(0, pick)))
    };
    let run = match which {
        "worst" => example(|it| it.worst)?,
        "median" => example(|it| it.median)?,
        "best" => example(|it| it.best)?,
        number => {
            number.parse().map_err(|_| Error::new("a run is a number from 0, `worst`, `median` or `best`"))?
        }
    };
    let (commands, lines): (Vec<_>, Vec<_>) =
        plan.script_of(run, &ProgressHandle::default()).into_iter().unzip();
    let seed = plan.seed_of(run);
    if options.open.is_none() {
        let start =
            if plan.start.is_some() { "from the same save".into() } else { format!("with --seed {seed}") };
        out.line(format_args!("# Run {run}. Play it {start}."))?;
        return lines.iter().try_for_each(|line| out.say(line)).map(|()| Exit::Fine);
    }
    let mut session = World { seed: Some(seed), ..world.clone() }.session(
        plan.content.clone(),
        options.from.as_deref(),
        ProgressHandle::default(),
    )?;
    session.run_all(commands)?;
    session.mark_saved();
    let mut app = App::new(session);
    app.show_timeline(&format!("This is run {run}: {}.", count(lines.len(), "step")));
    live::run(app).map(|()| Exit::Fine)
}

fn days<'a>(forecast: &'a Forecast, curve: &'a Curve) -> impl Iterator<Item = (i64, Option<Spread>)> + 'a {
    (0..).zip(&curve.days).map(|(index, spread)| (forecast.first_day.saturating_add(index), *spread))
}

/// Whole numbers are written without a fraction.
fn cells(spread: Option<Spread>) -> [Value; 6] {
    let value = |x: f64| Value::Float(x).as_int().map_or(x.into(), Value::Int);
    spread.map_or([Value::Null; 6], |spread| spread.columns().map(value))
}

fn goal_lines(plan: &Plan, goal: &Goal) -> [String; 2] {
    let never = format!(
        "{}% of runs ({} of {}) never get there in {}",
        rounded(goal.never * 100.0, 1),
        plan.runs - goal.reached,
        plan.runs,
        count(plan.days, "day")
    );
    let column = |(name, value): (&str, Value)| match (name, value) {
        (_, Value::Null) => format!("{name} never"),
        ("mean", _) if goal.reached < plan.runs => format!("mean {} of those that get there", value.short()),
        _ => format!("{name} {}", value.short()),
    };
    let columns = Spread::COLUMNS.into_iter().zip(cells(goal.days)).map(column);
    let days = goal.days.map_or("no run gets there".into(), |_| columns.collect::<Vec<_>>().join(", "));
    [format!("days until {}: {days}", goal.expression), never]
}

fn tables(plan: &Plan, forecast: &Forecast, out: &mut Out) -> Result<()> {
    let header: Vec<_> = ["day"].into_iter().chain(Spread::COLUMNS).collect();
    let examples = |it: Examples| {
        format!(
            "worst run {}, median {}, best {}; --open shows one on the timeline",
            it.worst, it.median, it.best
        )
    };
    for curve in &forecast.curves {
        out.say(format!("{} over {}\n", curve.track, count(plan.runs, "run")).trim_end())?;
        for line in chart::chart(curve, None, forecast.first_day, 78, 14) {
            out.line(line.into_iter().map(|(text, _)| text).collect::<String>().trim_end())?;
        }
        out.line(format_args!("{}\n", chart::LEGEND))?;
        let row = |(day, spread): (i64, _)| {
            [day.to_string()].into_iter().chain(cells(spread).map(Value::short)).collect()
        };
        out.table(&header, &days(forecast, curve).map(row).collect::<Vec<_>>())?;
        out.line(format_args!("{}\n", examples(curve.examples)))?;
    }
    forecast
        .goal
        .iter()
        .flat_map(|goal| goal_lines(plan, goal).into_iter().chain([examples(goal.examples)]))
        .try_for_each(|line| out.say(line))
}

/// The columns have no room for a goal, so that goes to standard error.
fn csv(plan: &Plan, forecast: &Forecast, out: &mut Out) -> Result<()> {
    forecast
        .goal
        .iter()
        .flat_map(|goal| goal_lines(plan, goal))
        .for_each(|line| warn(crate::text::escape_controls(&line)));
    let header: Vec<_> = ["day", "track"].into_iter().chain(Spread::COLUMNS).collect();
    let rows = (0..plan.days).flat_map(|index| forecast.curves.iter().map(move |curve| (index, curve))).map(
        |(index, curve)| {
            let day = Cell::Value(forecast.first_day.saturating_add(index as i64).into());
            [day, Cell::Text(curve.track.clone())]
                .into_iter()
                .chain(cells(curve.days[index]).map(Cell::Value))
                .collect()
        },
    );
    out.csv(&header, rows)
}
