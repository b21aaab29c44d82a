//! Balance: where a value is heading, over many runs from the current state.

use std::sync::Arc;

use super::cells::carried;
use crate::analysis::chart::{self, Ink};
use crate::analysis::simulate::{self, Curve, Examples, Forecast, Plan, ScriptLine, Spread};
use crate::content::{Board, Content, Id};
use crate::diagnostic::{Result, Source};
use crate::engine::{Mark, Note};
use crate::session::StepId;
use crate::text::rounded;
use crate::tui::background::BackgroundTask;
use crate::tui::draw::columns::{Column, left};
use crate::tui::draw::layout::Arrangement;
use crate::tui::draw::scene::{Panel, Row};
use crate::tui::draw::style::{Piece, Tone, wrap};
use crate::tui::keys::map::KeyAction;
use crate::tui::listing::Listing;
use crate::tui::request::{Destination, Purpose, Request};
use crate::tui::screen::{Details, News, RowValue, Screen, ScreenContext, Selection, Side};

type RunningForecast = (Arc<Plan>, BackgroundTask<Result<Forecast, String>>);

const RUNS: usize = 200;
const DAYS: usize = 30;

pub struct BalanceScreen {
    tracks: Vec<String>,
    /// The track that the chart shows.
    charted: usize,
    /// The commands of one day, split by `;`.
    day: String,
    /// What the running or the latest forecast was made from.
    inputs: Option<Inputs>,
    running: Option<RunningForecast>,
    latest: Option<Result<(Arc<Plan>, Forecast), String>>,
    /// The forecast from before the latest reload.
    old: Option<Forecast>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Track(usize),
    Run(Example),
    Template(Id<Board>, usize),
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Example {
    Worst,
    Median,
    Best,
}

#[derive(Clone, PartialEq)]
struct Inputs {
    step: StepId,
    day: String,
    tracks: Vec<String>,
    replay_version: u64,
}

impl Default for BalanceScreen {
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

impl BalanceScreen {
    fn forecast(&self) -> Option<&Forecast> {
        self.latest.as_ref()?.as_ref().ok().map(|(_, forecast)| forecast)
    }

    fn curve<'a>(&self, forecast: Option<&'a Forecast>, track: usize) -> Option<&'a Curve> {
        forecast?.curves.iter().find(|curve| Some(&curve.track) == self.tracks.get(track))
    }

    fn example(&self, which: Example) -> Option<usize> {
        let Examples { worst, median, best } = self.curve(self.forecast(), self.charted)?.examples;
        Some(match which {
            Example::Worst => worst,
            Example::Median => median,
            Example::Best => best,
        })
    }

    fn start_forecast(&mut self, cx: &ScreenContext) {
        let (content, state) = (cx.content().clone(), cx.view().state.clone());
        self.running = None;
        let day = match day_script(&content, &self.day) {
            Ok(day) => day,
            Err(error) => return self.latest = Some(Err(error.brief())),
        };
        // A track that names something gone is left out until it returns.
        let tracks = self.tracks.iter().filter_map(|text| simulate::track(&content, text).ok()).collect();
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
        let task = BackgroundTask::start(cx.waker.clone(), move |progress| {
            shared
                .forecast(progress)
                .map_err(|error| error.brief())?
                .map_err(|failure| format!("run {} failed: {}", failure.run, failure.message))
        });
        self.running = Some((plan, task));
    }

    /// How often a template came up, if the forecast is of the running content.
    fn share(&self, content: &Arc<Content>, board: Id<Board>, template: usize) -> Option<Piece> {
        let (_, forecast) =
            self.latest.as_ref()?.as_ref().ok().filter(|(plan, _)| Arc::ptr_eq(&plan.content, content))?;
        let drawn = |template| forecast.draws.get(&(board, template)).copied().unwrap_or(0);
        Some(match (drawn(template), (0..content[board].templates.len()).map(drawn).sum::<u64>()) {
            (0, _) => Tone::Bad.on("✗ never"),
            (times, all) => Tone::Plain.on(format!("{}%", rounded(100.0 * times as f64 / all as f64, 1))),
        })
    }

    fn open_run(&self, cx: &ScreenContext, which: Example) -> Request {
        let ready = self.latest.as_ref().filter(|_| self.running.is_none()).and_then(|it| it.as_ref().ok());
        match ready.zip(self.example(which)) {
            Some(((plan, _), run)) => Request::PlayFrom(
                cx.session.cursor(),
                plan.script_of(run, cx.session.progress()).into_iter().map(|(command, _)| command).collect(),
            ),
            None => Request::say(Tone::Faint, "there is no finished forecast to open a run of"),
        }
    }

    /// The charted track, day by day.
    fn explain_forecast(&self) -> Vec<Note> {
        let forecast = self.forecast();
        let Some((forecast, curve)) = forecast.zip(self.curve(forecast, self.charted)) else {
            return Vec::new();
        };
        let line = |day: String, cells: [String; 6]| {
            format!("{day:>5}{}", cells.map(|cell| format!("{cell:>10}")).concat())
        };
        let heading = Note::new(Mark::Heading, line("day".into(), Spread::COLUMNS.map(String::from)));
        let days = (0..).zip(&curve.days).filter_map(|(n, spread)| {
            Some(line(
                forecast.first_day.saturating_add(n).to_string(),
                (*spread)?.columns().map(|x| rounded(x, 2)),
            ))
        });
        [heading].into_iter().chain(days.map(Note::plain)).collect()
    }
}

fn day_script(content: &Content, day: &str) -> Result<Vec<ScriptLine>> {
    ScriptLine::parse_all(content, &Source::new("each day", day.replace(';', "\n")))
}

impl Screen for BalanceScreen {
    type Item = Item;

    const COLUMNS: &[Column] = &[left(14, 50), left(14, 999)];
    const ARRANGEMENT: Arrangement = Arrangement::WithChart;

    fn subtitle(&self, _: &ScreenContext) -> Option<String> {
        Some(format!("each day: {}", self.day))
    }

    fn list(&self, cx: &ScreenContext, _: bool, listing: &mut Listing<Item>) {
        let content = cx.content();
        let templates = content
            .ids::<Board>()
            .flat_map(|board| (0..content[board].templates.len()).map(move |it| Item::Template(board, it)));
        listing
            .section(&["Tracks", "at the end"], |it| it.listed((0..self.tracks.len()).map(Item::Track)))
            .section(&["Open on the timeline"], |it| {
                it.listed([Example::Worst, Example::Median, Example::Best].map(Item::Run))
            })
            .section(&["Board templates", "share of posts"], |it| it.listed(templates));
    }

    fn empty_text(&self, _: &ScreenContext) -> &'static str {
        "There is nothing here."
    }

    fn row(&self, cx: &mut ScreenContext, item: Item) -> Option<Row> {
        let content = cx.content();
        let cells = match item {
            Item::Track(index) => {
                let end = self.curve(self.forecast(), index).and_then(|curve| *curve.days.last()?);
                let spread = end
                    .map(|it| [it.p50, it.p5, it.p95].map(|x| rounded(x, 2)))
                    .map(|[middle, low, high]| format!("{middle} ({low} to {high})"));
                let tone = if index == self.charted { Tone::Strong } else { Tone::Plain };
                [tone.on(self.tracks.get(index)?), Tone::Plain.on(spread.unwrap_or_default())]
            }
            Item::Run(which) => [
                Tone::Plain.on(format!("{which} run")),
                Tone::Faint.on(self.example(which).map(|run| format!("run {run}")).unwrap_or_default()),
            ],
            Item::Template(board, index) => {
                let name = format!(
                    "{} {}",
                    content.name(board),
                    content.display_deed(content[board].templates.get(index)?.deed)
                );
                [Tone::Plain.on(name), self.share(content, board, index).unwrap_or_default()]
            }
        };
        cx.row(cells, &[])
    }

    fn details(&self, _: &ScreenContext, item: Item) -> Option<Details> {
        Some(match item {
            Item::Track(index) => {
                let track = self.tracks.get(index)?;
                let details = Details { value: Some(RowValue::Text(track.clone())), ..Details::default() };
                details.on_enter("chart", Request::Reveal(Destination::Forecast(track.clone())))
            }
            // `key` takes Enter first, since finding a run's commands means playing it.
            Item::Run(_) => Details::default().on_enter("open", Request::Key(KeyAction::Fire, 1)),
            Item::Template(..) => Details::default().on_enter("edit", Request::Key(KeyAction::Editor, 1)),
        })
    }

    fn explain(&self, cx: &mut ScreenContext, item: Item) -> Vec<Note> {
        let Item::Template(board, index) = item else { return self.explain_forecast() };
        let Some(template) = cx.content()[board].templates.get(index) else { return Vec::new() };
        let heading = Note::new(
            Mark::Heading,
            format!("{}, weight {}", cx.content().display_deed(template.deed), template.weight),
        );
        cx.view().listen(|view| {
            view.explain_under(heading.at(template.place), || _ = view.refusal(&template.requires, None))
        })
    }

    fn carry_over(item: Item, old: &Content, new: &Content) -> Option<Item> {
        if let Item::Template(board, index) = item {
            Some(Item::Template(carried(board, old, new)?, index))
        } else {
            Some(item)
        }
    }

    fn key(
        &mut self,
        cx: &ScreenContext,
        key: KeyAction,
        _: usize,
        selection: &mut Selection<Item>,
    ) -> Option<Vec<Request>> {
        Some(vec![match (key, selection.item) {
            (KeyAction::Track, _) => Request::Ask(Purpose::Track, String::new()),
            (KeyAction::DayScript, _) => Request::Ask(Purpose::Day, self.day.clone()),
            (KeyAction::Fire, Some(Item::Run(which))) => self.open_run(cx, which),
            _ => return None,
        }])
    }

    fn reveal(
        &mut self,
        cx: &ScreenContext,
        to: &Destination,
        selection: &mut Selection<Item>,
    ) -> Result<bool> {
        match to {
            Destination::Templates(board) => selection.item = Some(Item::Template(*board, 0)),
            Destination::ForecastDay(day) => self.day = day_script(cx.content(), day).map(|_| day.clone())?,
            Destination::Forecast(track) => {
                simulate::track(cx.content(), track)?;
                self.tracks.extend((!self.tracks.contains(track)).then(|| track.clone()));
                selection.item = self.tracks.iter().position(|it| it == track).map(Item::Track);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Runs again, on the same seeds, whenever the screen is in front and its inputs have changed.
    fn update(
        &mut self,
        cx: &mut ScreenContext,
        _: News,
        selection: &mut Selection<Item>,
    ) -> Option<Request> {
        if !cx.is_shown {
            return None;
        }
        if let Some(Item::Track(index)) = selection.item {
            self.charted = index;
        }
        let inputs = Inputs {
            step: cx.session.cursor(),
            replay_version: cx.session.versions().inputs,
            day: self.day.clone(),
            tracks: self.tracks.clone(),
        };
        if self.inputs.as_ref() != Some(&inputs) {
            match self.inputs.replace(inputs.clone()) {
                Some(before) if (before.step, &before.day) != (inputs.step, &inputs.day) => self.old = None,
                Some(before) if before.replay_version != inputs.replay_version => {
                    self.old = self.forecast().cloned().or(self.old.take())
                }
                _ => {}
            }
            self.start_forecast(cx);
        }
        let (plan, result) =
            self.running.as_ref().and_then(|(plan, task)| Some((plan.clone(), task.finished()?)))?;
        (self.latest, self.running) = (Some(result.map(|forecast| (plan, forecast))), None);
        None
    }

    fn side(&self, cx: &mut ScreenContext, _: Option<Item>, width: usize, height: usize) -> Side {
        let (curve, old) =
            (self.curve(self.forecast(), self.charted), self.curve(self.old.as_ref(), self.charted));
        let tone = |ink| match ink {
            Ink::Axis | Ink::Range => Tone::Faint,
            Ink::Band => Tone::Accent,
            Ink::Median => Tone::Strong,
            Ink::Old => Tone::Changed,
        };
        let lines = match (&self.latest, curve) {
            (Some(Err(why)), _) => {
                wrap(&[Tone::Bad.on(format!(" ✗ {}", cx.session.origin.without_folder(why)))], width, 3)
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
        let running = if self.running.is_some() { " · running…" } else { "" };
        let title =
            format!("{} · {RUNS} runs{running}", self.tracks.get(self.charted).map_or("", String::as_str));
        let footer = if old.is_some() {
            format!("{}  {}", chart::OLD_LEGEND, chart::LEGEND)
        } else {
            chart::LEGEND.into()
        };
        Side::Panel(Panel { footer: Tone::Faint.on(footer), ..Panel::new(&title, lines) })
    }
}
