//! Plays one day's script over many days and seeds, and sums up what the tracked values do.
//!
//! A run's seed depends only on its number, and sums are made in the order of the runs, so the answer is
//! the same on any number of cores.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::content::{Amount, Board, Content, Expr, Id, Op, Sort};
use crate::diagnostic::{Error, Result, Slip, Source};
use crate::engine::{Detail, Engine, Loose, Move, Moves, Observer, Pulse, Silent, State, Trace};
use crate::language::{Call, Field, Line, Value, Verb, Word};
use crate::limits;

/// One line of the day's script.
pub struct Chore {
    task: Task,
    text: String,
    tolerant: bool,
}

enum Task {
    Game(Op),
    Play(Amount),
    Expect(Expr),
}

impl Chore {
    /// The chores of a script. Lines that only show something are left out.
    pub fn parse_all(content: &Content, script: &Source) -> Result<Vec<Self>> {
        let parse = |(number, text)| {
            Self::parse(content, text).map_err(|slip| slip.in_line(&script.name, number, text)).transpose()
        };
        Ok((1..).zip(script.text.lines()).filter_map(parse).collect::<Result<_, _>>()?)
    }

    fn parse(content: &Content, text: &str) -> Result<Option<Self>, Slip> {
        let line = Line::new(text);
        if line.is_blank() {
            return Ok(None);
        }
        let (call, resolver) = (Call::parse(line.command)?, content.resolver());
        let task = match call.verb {
            Verb::Play => Task::Play(resolver.amount(call.arg(0))?),
            Verb::Expect => Task::Expect(resolver.condition(call.arg(0))?),
            Verb::Print | Verb::Why | Verb::Assess | Verb::Label | Verb::Watch => return Ok(None),
            _ => Task::Game(resolver.op(&call)?),
        };
        Ok(Some(Self { task, text: call.tidy(), tolerant: line.tolerant }))
    }
}

/// An expression that can be charted: a number, or true and false as 1 and 0.
pub fn track(content: &Content, text: &str) -> Result<Expr, Slip> {
    let expr = content.resolver().expression(Word::whole(text))?;
    if expr.sort == Sort::Text {
        return Err(Word::whole(text)
            .slip("text cannot be charted")
            .hint("compare it, as in `… == 'done'`".to_owned()));
    }
    Ok(expr)
}

pub struct Plan {
    pub content: Arc<Content>,
    pub day: Vec<Chore>,
    /// A primed state; with none, each run is a new world.
    pub start: Option<State>,
    /// What the runs' seeds are made from.
    pub seed: u64,
    pub runs: usize,
    pub days: usize,
    pub tracks: Vec<Expr>,
    pub until: Option<Expr>,
    pub counts_draws: bool,
}

/// How some samples are spread. Percentiles are by nearest rank.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Spread {
    pub mean: f64,
    pub min: f64,
    pub p5: f64,
    pub p50: f64,
    pub p95: f64,
    pub max: f64,
}

impl Spread {
    pub const COLUMNS: [&str; 6] = ["mean", "min", "p5", "p50", "p95", "max"];

    /// `None` if there are no samples.
    fn of(mut samples: Vec<f64>) -> Option<Self> {
        let count = samples.len();
        let sum: f64 = samples.iter().sum();
        let mean = if sum.is_finite() {
            sum / count as f64
        } else {
            samples.iter().map(|it| it / count as f64).sum()
        };
        samples.sort_unstable_by(f64::total_cmp);
        let (min, max) = (*samples.first()?, *samples.last()?);
        let rank = |percent: usize| samples[(count * percent).div_ceil(100).max(1) - 1];
        Some(Self { mean: mean.clamp(min, max), min, p5: rank(5), p50: rank(50), p95: rank(95), max })
    }

    pub fn columns(self) -> [f64; 6] {
        [self.mean, self.min, self.p5, self.p50, self.p95, self.max]
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    pub track: String,
    /// `None` on a day on which the value was null in every run.
    pub days: Vec<Option<Spread>>,
    pub examples: Examples,
}

/// The numbers of the runs that end lowest, in the middle and highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Examples {
    pub worst: usize,
    pub median: usize,
    pub best: usize,
}

impl Examples {
    fn by(score: impl Fn(usize) -> f64, runs: usize) -> Self {
        let mut order: Vec<_> = (0..runs).collect();
        order.sort_by(|&a, &b| score(a).total_cmp(&score(b)));
        Self { worst: order[0], median: order[(runs - 1) / 2], best: order[runs - 1] }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Goal {
    pub expression: String,
    /// Days played until it held, among the runs that got there.
    pub days: Option<Spread>,
    pub reached: usize,
    /// The share of runs, from 0 to 1, that never got there.
    pub never: f64,
    pub examples: Examples,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Forecast {
    pub first_day: i64,
    pub curves: Vec<Curve>,
    pub goal: Option<Goal>,
    /// How often each template of each board was drawn, if the plan counts that.
    pub draws: FxHashMap<(Id<Board>, usize), u64>,
}

#[derive(Default)]
struct Run {
    /// Day by day, a sample for each track; NaN for null.
    samples: Vec<f64>,
    days_to_goal: Option<usize>,
    draws: FxHashMap<(Id<Board>, usize), u64>,
}

/// A run in which a step failed, or an `expect` did not hold.
#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub run: usize,
    pub message: String,
}

impl Plan {
    pub fn seed_of(&self, run: usize) -> u64 {
        // Short enough to type, and to survive any JSON reader.
        Loose::new("run", self.seed, run as u64).seed() >> 16
    }

    /// The outer error is a plan that cannot be run; the inner, the first run that failed.
    pub fn forecast(&self, pulse: &Pulse) -> Result<Result<Forecast, Failure>> {
        let samples =
            [self.days, self.tracks.len().max(1)].into_iter().try_fold(self.runs.max(1), usize::checked_mul);
        if self.runs == 0
            || self.days == 0
            || samples.is_none_or(|it| it as u64 > limits::SAMPLES)
            || self.runs > limits::RUNS
        {
            let limits = format!(
                "1 to {} runs, at least 1 day, and at most {} runs × days × tracks",
                limits::RUNS,
                limits::SAMPLES
            );
            return Err(Error::new(format!("a simulation is limited to {limits}")));
        }
        let (moves, done, first_failure) =
            (Moves::new(&self.content), AtomicU64::new(0), AtomicU64::new(u64::MAX));
        let one = |engine: &mut Engine, run: usize| {
            if run as u64 > first_failure.load(Ordering::Relaxed)
                || pulse.beat(done.fetch_add(1, Ordering::Relaxed), self.runs as u64).is_err()
            {
                return Ok(Run::default());
            }
            let mut player = Player {
                plan: self,
                moves: &moves,
                engine,
                steps: 0,
                day: 0,
                run: Run::default(),
                script: None,
            };
            let played = if self.counts_draws { player.play_counting(run) } else { player.play(run, Silent) };
            played.map(|()| player.run).map_err(|message| {
                first_failure.fetch_min(run as u64, Ordering::Relaxed);
                Failure { run, message }
            })
        };
        let runs: Vec<_> = (0..self.runs).into_par_iter().map_init(|| self.engine(pulse), one).collect();
        pulse.check()?;
        Ok(runs.into_iter().collect::<Result<Vec<_>, _>>().map(|runs| self.sum_up(&runs)))
    }

    /// One run as commands. From a state they start with its `reseed`; a new world needs [`Self::seed_of`].
    pub fn script_of(&self, run: usize, pulse: &Pulse) -> Vec<String> {
        let (moves, engine) = (&Moves::new(&self.content), &mut self.engine(pulse));
        let mut player = Player {
            plan: self,
            moves,
            engine,
            steps: 0,
            day: 0,
            run: Run::default(),
            script: Some(Vec::new()),
        };
        // A run that fails ends with the step that fails.
        let _ = player.play(run, Silent);
        player.script.unwrap_or_default()
    }

    fn engine(&self, pulse: &Pulse) -> Engine {
        let mut engine = Engine::blank(self.content.clone());
        engine.pulse = pulse.silenced();
        engine
    }

    fn sum_up(&self, runs: &[Run]) -> Forecast {
        let sample =
            |run: usize, day: usize, track: usize| runs[run].samples[day * self.tracks.len() + track];
        let curve = |(track, expr): (usize, &Expr)| {
            let spread = |day| {
                Spread::of(
                    (0..runs.len()).map(|run| sample(run, day, track)).filter(|it| !it.is_nan()).collect(),
                )
            };
            let end = |run| sample(run, self.days - 1, track).max(f64::NEG_INFINITY);
            Curve {
                track: expr.text.to_string(),
                days: (0..self.days).into_par_iter().map(spread).collect(),
                examples: Examples::by(end, runs.len()),
            }
        };
        let goal = self.until.as_ref().map(|until| {
            let days: Vec<_> =
                runs.iter().filter_map(|run| run.days_to_goal).map(|days| days as f64).collect();
            let speed = |run: usize| runs[run].days_to_goal.map_or(f64::NEG_INFINITY, |days| -(days as f64));
            Goal {
                expression: until.text.to_string(),
                reached: days.len(),
                never: (runs.len() - days.len()) as f64 / runs.len() as f64,
                days: Spread::of(days),
                examples: Examples::by(speed, runs.len()),
            }
        });
        let mut draws = FxHashMap::default();
        for (&template, times) in runs.iter().flat_map(|run| &run.draws) {
            *draws.entry(template).or_default() += times;
        }
        let first_day = self.start.as_ref().map_or(1, |state| state.cells.get(Field::Day.into()));
        Forecast { first_day, curves: self.tracks.iter().enumerate().map(curve).collect(), goal, draws }
    }
}

/// One run in progress.
struct Player<'a> {
    plan: &'a Plan,
    moves: &'a Moves,
    engine: &'a mut Engine,
    steps: u64,
    day: usize,
    run: Run,
    script: Option<Vec<String>>,
}

impl Player<'_> {
    fn play_counting(&mut self, number: usize) -> Result<(), String> {
        let trace = RefCell::new(Trace::new(Detail::Draws));
        self.play(number, &trace).map(|()| self.run.draws = trace.into_inner().draws)
    }

    fn play<O: Observer>(&mut self, number: usize, observer: O) -> Result<(), String> {
        let (plan, seed) = (self.plan, self.plan.seed_of(number));
        self.day = 1;
        match &plan.start {
            None => self.engine.restart(seed).map_err(|error| error.brief())?,
            Some(state) => {
                self.engine.restore(state);
                self.make(Move::Reseed(seed), false, observer)?;
            }
        }
        self.run.samples.reserve_exact(plan.days * plan.tracks.len());
        loop {
            self.check_goal();
            plan.day.iter().try_for_each(|chore| self.chore(chore, observer))?;
            for track in &plan.tracks {
                self.run.samples.push(match self.engine.view().evaluate(track) {
                    Ok(Value::Bool(flag)) => u8::from(flag).into(),
                    value => value.ok().and_then(Value::as_float).unwrap_or(f64::NAN),
                });
            }
            if self.day == plan.days || plan.tracks.is_empty() && self.run.days_to_goal.is_some() {
                return Ok(());
            }
            self.engine.pulse.check().map_err(|_| "stopped")?;
            self.day += 1;
            self.make(Move::Morning, false, observer)?;
        }
    }

    fn chore<O: Observer>(&mut self, chore: &Chore, observer: O) -> Result<(), String> {
        match &chore.task {
            Task::Game(op) => self.step(op, || chore.text.clone(), chore.tolerant, observer),
            Task::Expect(holds) if chore.tolerant || self.engine.view().holds(holds) => Ok(()),
            Task::Expect(_) => Err(format!("on day {} of the run, `{}` is false", self.day, chore.text)),
            Task::Play(times) => {
                let times = self.engine.view().amount(times, None).ok().and_then(Value::as_int);
                let times = times
                    .filter(|&n| (0..=limits::STEPS as i64).contains(&n))
                    .ok_or_else(|| format!("`{}` has no usable count", chore.text))?;
                let mut dice = Moves::dice(self.engine.view(), self.steps);
                for _ in 0..times {
                    let Some(chosen) = self.moves.choose(self.engine.view(), &mut dice) else { break };
                    self.make(chosen, chore.tolerant, observer)?;
                }
                Ok(())
            }
        }
    }

    fn make<O: Observer>(&mut self, chosen: Move, tolerant: bool, observer: O) -> Result<(), String> {
        let content = &self.plan.content;
        self.step(&chosen.op(content), || chosen.spell(content), tolerant, observer)
    }

    #[inline]
    fn step<O: Observer>(
        &mut self,
        op: &Op,
        text: impl Fn() -> String,
        tolerant: bool,
        observer: O,
    ) -> Result<(), String> {
        let ending = self.engine.run(op, observer);
        self.steps += 1;
        let failed = ending.fault.is_some();
        if let Some(script) = &mut self.script {
            script.push(if failed { format!("try {}", text()) } else { text() });
        }
        if failed && !tolerant {
            return Err(format!(
                "on day {} of the run, `{}` ends in {}",
                self.day,
                text(),
                ending.describe(&self.plan.content)
            ));
        }
        self.check_goal();
        Ok(())
    }

    #[inline]
    fn check_goal(&mut self) {
        if self.run.days_to_goal.is_none()
            && self.plan.until.as_ref().is_some_and(|goal| self.engine.view().holds(goal))
        {
            self.run.days_to_goal = Some(self.day);
        }
    }
}
