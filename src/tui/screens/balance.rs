//! Balance: where a value is heading, over many runs from the current state.

use std::sync::Arc;

use super::Screen;
use crate::analysis::chart::{self, Ink};
use crate::analysis::simulate::{self, Curve, Forecast, Plan, ScriptLine};
use crate::content::Board;
use crate::diagnostic::{Result, Source};
use crate::engine::{Mark, Note};
use crate::session::StepId;
use crate::text::rounded;
use crate::tui::App;
use crate::tui::background::BackgroundTask;
use crate::tui::item::{Item, Listing};
use crate::tui::scene::Panel;
use crate::tui::style::{Piece, Tone, wrap};

const RUNS: usize = 200;
const DAYS: usize = 30;
const EXAMPLES: [&str; 3] = ["worst run", "median run", "best run"];

/// A forecast, or why there is none.
type Outcome = Result<Forecast, String>;

pub struct Balance {
    pub tracks: Vec<String>,
    /// The track that the chart shows.
    pub charted: usize,
    /// The commands of one day, split by `;`.
    pub day: String,
    /// What the running or the latest forecast was made from.
    inputs: Option<Inputs>,
    running: Option<(Arc<Plan>, BackgroundTask<Outcome>)>,
    latest: Option<Result<(Arc<Plan>, Forecast), String>>,
    /// The forecast from before the latest reload.
    old: Option<Forecast>,
}

#[derive(Clone, PartialEq)]
struct Inputs {
    step: StepId,
    day: String,
    tracks: Vec<String>,
    replay_version: u64,
}

impl Default for Balance {
    fn default() -> Self {
        Self {
            tracks: vec!["self.money".into()],
            charted: 0,
            day: "play 20".into(),
            inputs: None,
            running: None,
            latest: None,
            old: None,
        }
    }
}

impl Balance {
    fn forecast(&self) -> Option<&Forecast> {
        self.latest.as_ref()?.as_ref().ok().map(|(_, forecast)| forecast)
    }

    fn curve<'a>(&self, forecast: Option<&'a Forecast>, track: usize) -> Option<&'a Curve> {
        forecast?.curves.iter().find(|curve| Some(&curve.track) == self.tracks.get(track))
    }

    fn example(&self, which: usize) -> Option<usize> {
        self.curve(self.forecast(), self.charted)
            .map(|it| [it.examples.worst, it.examples.median, it.examples.best][which])
    }
}

impl App {
    pub(in crate::tui) fn chart_selection(&mut self) {
        match self.pane().item {
            Some(Item::Board(board)) => self.show_templates(board),
            Some(Item::Post(slot)) => self.show_templates(self.session.content().board_of(slot).0),
            Some(Item::Job(job)) => {
                self.track(&format!("job[{}].state == 'done'", self.session.content().name(job)))
            }
            Some(Item::Offer(offer)) => {
                self.track(&format!("offer[{}].purchased", self.session.content().name(offer)))
            }
            _ => self.with_value(|app, value| app.track(&value)),
        }
    }

    fn show_templates(&mut self, board: crate::content::Id<Board>) {
        self.show(Screen::Balance);
        self.pane_mut().item = Some(Item::Template(board, 0));
    }

    pub(in crate::tui) fn track(&mut self, text: &str) {
        if let Err(error) = simulate::track(self.session.content(), text) {
            return self.complain(&error.into());
        }
        let tracks = &mut self.balance.tracks;
        self.balance.charted = tracks.iter().position(|it| it == text).unwrap_or_else(|| {
            tracks.push(text.into());
            tracks.len() - 1
        });
        self.show(Screen::Balance);
        self.pane_mut().item = Some(Item::Track(self.balance.charted));
    }

    /// Runs again, on the same seeds, whenever the screen is open and its inputs have changed.
    pub(super) fn refresh_forecast(&mut self) {
        if self.screen != Screen::Balance {
            return;
        }
        if let Some(Item::Track(index)) = self.pane().item {
            self.balance.charted = index;
        }
        let (step, replay_version) = (self.session.cursor(), self.session.versions().inputs);
        let inputs = Inputs {
            step,
            replay_version,
            day: self.balance.day.clone(),
            tracks: self.balance.tracks.clone(),
        };
        if self.balance.inputs.as_ref() != Some(&inputs) {
            match self.balance.inputs.replace(inputs.clone()) {
                Some(before) if (before.step, &before.day) != (step, &inputs.day) => self.balance.old = None,
                Some(before) if before.replay_version != replay_version => {
                    self.balance.old = self.balance.forecast().cloned().or(self.balance.old.take())
                }
                _ => {}
            }
            self.start_forecast();
        }
        if let Some((plan, result)) =
            self.balance.running.as_ref().and_then(|(plan, task)| Some((plan.clone(), task.finished()?)))
        {
            (self.balance.latest, self.balance.running) =
                (Some(result.map(|forecast| (plan, forecast))), None);
        }
    }

    fn script_lines(&self, day: &str) -> Result<Vec<ScriptLine>> {
        ScriptLine::parse_all(self.session.content(), &Source::new("each day", day.replace(';', "\n")))
    }

    pub(in crate::tui) fn change_day(&mut self, day: &str) {
        match self.script_lines(day) {
            Ok(_) => self.balance.day = day.into(),
            Err(error) => self.complain(&error),
        }
    }

    fn start_forecast(&mut self) {
        let (content, state) = (self.session.content().clone(), self.view().state.clone());
        self.balance.running = None;
        let day = match self.script_lines(&self.balance.day) {
            Ok(day) => day,
            Err(error) => return self.balance.latest = Some(Err(error.brief())),
        };
        // A track that names something gone is left out until it returns.
        let tracks =
            self.balance.tracks.iter().filter_map(|text| simulate::track(&content, text).ok()).collect();
        let plan = Arc::new(Plan {
            content,
            day,
            seed: state.seed(),
            start: Some(state),
            runs: RUNS,
            days: DAYS,
            tracks,
            until: None,
            counts_draws: true,
        });
        let shared = plan.clone();
        let task = BackgroundTask::start(self.waker.clone(), move |progress| {
            shared
                .forecast(progress)
                .map_err(|error| error.brief())?
                .map_err(|failure| format!("run {} failed: {}", failure.run, failure.message))
        });
        self.balance.running = Some((plan, task));
    }

    pub(super) fn list_balance(&self, listing: &mut Listing) {
        let content = self.session.content();
        let templates = content
            .ids::<Board>()
            .flat_map(|board| (0..content[board].templates.len()).map(move |it| Item::Template(board, it)));
        listing
            .section(&["Tracks", "at the end"], |it| {
                it.numbered(0..self.balance.tracks.len() as u32, |n| Item::Track(n as usize))
            })
            .section(&["Open on the timeline"], |it| {
                it.numbered(0..EXAMPLES.len() as u32, |n| Item::Run(n as usize))
            })
            .section(&["Board templates", "share of posts"], |it| it.listed(templates));
    }

    pub(super) fn balance_cells(&self, item: Item) -> Option<[Piece; 2]> {
        let (balance, content) = (&self.balance, self.session.content());
        Some(match item {
            Item::Track(index) => {
                let end = balance.curve(balance.forecast(), index).and_then(|curve| *curve.days.last()?);
                let spread = end
                    .map(|it| [it.p50, it.p5, it.p95].map(|x| rounded(x, 2)))
                    .map(|[middle, low, high]| format!("{middle} ({low} to {high})"));
                [
                    if index == balance.charted { Tone::Strong } else { Tone::Plain }
                        .on(balance.tracks.get(index)?),
                    Tone::Plain.on(spread.unwrap_or_default()),
                ]
            }
            Item::Run(which) => [
                Tone::Plain.on(EXAMPLES[which]),
                Tone::Faint.on(balance.example(which).map(|run| format!("run {run}")).unwrap_or_default()),
            ],
            Item::Template(board, index) => {
                let name = format!(
                    "{} {}",
                    content.name(board),
                    content.display_deed(content[board].templates.get(index)?.deed)
                );
                let is_current = |(plan, _): &&(Arc<Plan>, Forecast)| Arc::ptr_eq(&plan.content, content);
                let share = balance.latest.as_ref().and_then(|it| it.as_ref().ok()).filter(is_current).map(
                    |(_, forecast)| {
                        let drawn = |index| forecast.draws.get(&(board, index)).copied().unwrap_or(0);
                        match (drawn(index), (0..content[board].templates.len()).map(drawn).sum::<u64>()) {
                            (0, _) => Tone::Bad.on("✗ never"),
                            (times, all) => {
                                Tone::Plain.on(format!("{}%", rounded(100.0 * times as f64 / all as f64, 1)))
                            }
                        }
                    },
                );
                [Tone::Plain.on(name), share.unwrap_or_default()]
            }
            _ => return None,
        })
    }

    pub(in crate::tui) fn chart_panel(&self, width: usize, height: usize) -> Panel {
        let balance = &self.balance;
        let (curve, old) = (
            balance.curve(balance.forecast(), balance.charted),
            balance.curve(balance.old.as_ref(), balance.charted),
        );
        let tone = |ink| match ink {
            Ink::Axis | Ink::Range => Tone::Faint,
            Ink::Band => Tone::Accent,
            Ink::Median => Tone::Strong,
            Ink::Old => Tone::Changed,
        };
        let lines = match (&balance.latest, curve) {
            (Some(Err(why)), _) => {
                wrap(&[Tone::Bad.on(format!(" ✗ {}", self.session.origin.without_folder(why)))], width, 3)
            }
            (Some(Ok((_, forecast))), Some(curve)) => {
                let lines = chart::chart(curve, old, forecast.first_day, width.saturating_sub(1), height);
                lines
                    .into_iter()
                    .map(|line| line.into_iter().map(|(text, ink)| tone(ink).on(text)).collect())
                    .collect()
            }
            _ => Vec::new(),
        };
        let running = if balance.running.is_some() { " · running…" } else { "" };
        let title = format!(
            "{} · {RUNS} runs{running}",
            balance.tracks.get(balance.charted).map_or("", String::as_str)
        );
        let footer = if old.is_some() {
            format!("{}  {}", chart::OLD_LEGEND, chart::LEGEND)
        } else {
            chart::LEGEND.into()
        };
        Panel { footer: Tone::Faint.on(footer), ..Panel::new(&title, lines) }
    }

    /// The charted track, day by day.
    pub(in crate::tui) fn explain_forecast(&self) -> Vec<Note> {
        let forecast = self.balance.forecast();
        let Some((forecast, curve)) = forecast.zip(self.balance.curve(forecast, self.balance.charted)) else {
            return Vec::new();
        };
        let line = |day: String, cells: [String; 6]| {
            format!("{day:>5}{}", cells.map(|cell| format!("{cell:>10}")).concat())
        };
        let heading =
            Note::new(Mark::Heading, line("day".into(), simulate::Spread::COLUMNS.map(String::from)));
        let days = (0..).zip(&curve.days).filter_map(|(n, spread)| {
            Some(line(
                forecast.first_day.saturating_add(n).to_string(),
                (*spread)?.columns().map(|x| rounded(x, 2)),
            ))
        });
        [heading].into_iter().chain(days.map(Note::plain)).collect()
    }

    pub(in crate::tui) fn open_run(&mut self, which: usize) {
        let ready = self
            .balance
            .latest
            .as_ref()
            .filter(|_| self.balance.running.is_none())
            .and_then(|it| it.as_ref().ok());
        match ready.zip(self.balance.example(which)) {
            Some(((plan, _), run)) => {
                self.play_from(self.session.cursor(), &plan.script_of(run, self.session.progress()))
            }
            None => self.say(Tone::Faint, "there is no finished forecast to open a run of"),
        }
    }
}
