//! `milepost simulate`: balance curves, as a chart and table, CSV or JSON.

mod data;
mod options;
mod text;

pub(super) use self::options::PlanOptions;
pub(super) use self::text::display_median;
use crate::analysis::simulate::{Examples, Failure, Forecast, Plan};
use crate::analysis::tune::Sweep;
use crate::cli::output::{Format, Out, warn, with_progress};
use crate::cli::{Exit, World};
use crate::content::Setting;
use crate::diagnostic::{Error, Result};
use crate::engine::ProgressHandle;
use crate::text::count;
use crate::tui::{App, live};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    plan: PlanOptions,
    /// How many runs, each with its own seed
    #[arg(long, value_name = "N", default_value_t = 1000)]
    runs: usize,
    /// How many days in each run
    #[arg(long, value_name = "N", default_value_t = 30)]
    days: usize,
    /// Try each value in a knob, on the same seeds
    #[arg(long, value_name = "KNOB=LOW..HIGH[:STEP]", conflicts_with_all = ["open", "print_run"])]
    vary: Option<String>,
    /// Say where a stored number comes from and goes to, a day
    #[arg(long, value_name = "PATH")]
    flows: Option<String>,
    /// Open one run on the timeline: its number, worst, median or best
    #[arg(long, value_name = "RUN")]
    open: Option<String>,
    /// Print one run as a script: its number, worst, median or best
    #[arg(long, value_name = "RUN", conflicts_with = "open")]
    print_run: Option<String>,
}

/// A forecast, with the value of the knob that is varied.
type Variant = (Option<Setting>, Forecast);

pub fn run(world: &World, options: Options, out: &mut Out) -> Result<Exit> {
    let plan = options.plan.plan(world, options.runs, options.days, options.flows.clone())?;
    if let Some(run) = options.open.as_ref().or(options.print_run.as_ref()) {
        return one_run(world, &options, &plan, run, out);
    }
    let sweep =
        options.vary.as_ref().map(|text| Sweep::parse(&plan.content, text)?.settings()).transpose()?;
    let variants = match with_progress("simulating", |progress| forecasts(&plan, sweep, progress))? {
        Ok(variants) => variants,
        Err((setting, failure)) => {
            let [with, set] = ["with {}, ", "--set '{}' "].map(|form| {
                setting.as_ref().map(|it| form.replace("{}", &it.to_string())).unwrap_or_default()
            });
            let hint = format!("add `{set}--open {}` to see it on the timeline", failure.run);
            warn(Error::hinted(format!("{with}{}", Error::from(failure).brief()), hint));
            return Ok(Exit::Found);
        }
    };
    match (options.plan.format, &variants[..]) {
        (Format::Table, [(None, forecast)]) => text::one(&plan, forecast, out),
        (Format::Table, _) => text::compared(&plan, &variants, out),
        (Format::Csv, _) => data::csv(&plan, &variants, out),
        (Format::Json, [one @ (None, _)]) => out.json(&data::json(&plan, one)),
        (Format::Json, _) => out.json(&variants.iter().map(|it| data::json(&plan, it)).collect::<Vec<_>>()),
    }?;
    Ok(Exit::Fine)
}

fn forecasts(
    plan: &Plan,
    sweep: Option<Vec<Setting>>,
    progress: &ProgressHandle,
) -> Result<Result<Vec<Variant>, (Option<Setting>, Failure)>> {
    let Some(settings) = sweep else {
        return Ok(plan.forecast(progress)?.map(|it| vec![(None, it)]).map_err(|failure| (None, failure)));
    };
    let mut variants = Vec::new();
    for setting in &settings {
        progress.report(variants.len() as u64, settings.len() as u64)?;
        match plan.with_settings(std::slice::from_ref(setting))?.forecast(&progress.silenced())? {
            Ok(forecast) => variants.push((Some(setting.clone()), forecast)),
            Err(failure) => return Ok(Err((Some(setting.clone()), failure))),
        }
    }
    Ok(Ok(variants))
}

fn one_run(world: &World, options: &Options, plan: &Plan, which: &str, out: &mut Out) -> Result<Exit> {
    if options.open.is_some() {
        live::check_terminal()?;
    }
    let example = |pick: fn(Examples) -> usize| {
        let forecast = with_progress("simulating", |progress| plan.forecast(progress))?;
        Ok::<_, Error>(forecast.map_or_else(|failure| failure.run, |it| it.examples().map_or(0, pick)))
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
        let settings: String =
            plan.content.files.settings.iter().map(|it| format!(" --set '{it}'")).collect();
        out.say(format!("# Run {run}. Play it {start}{settings}."))?;
        return lines.iter().try_for_each(|line| out.say(line)).map(|()| Exit::Fine);
    }
    let mut session = World { seed: Some(seed), ..world.clone() }.session(
        plan.content.clone(),
        options.plan.from.as_deref(),
        ProgressHandle::default(),
    )?;
    session.run_all(commands)?;
    session.mark_saved();
    let mut app = App::new(session);
    app.show_timeline(&format!("This is run {run}: {}.", count(lines.len(), "step")));
    live::run(app).map(|()| Exit::Fine)
}
