//! What each key of the keymap does. Whatever changes the world becomes a command.

use super::app::Request;
use super::item::Item;
use super::keymap::Action;
use super::layout;
use super::overlay::Overlay;
use super::prompt::Purpose;
use super::question::Question;
use super::style::Tone;
use super::{App, Screen};
use crate::content::{Id, Path};
use crate::language::{Kind, Value};
use crate::session::StepId;
use crate::storage::Origin;

impl App {
    pub(super) fn perform(&mut self, action: Action, times: usize) {
        let (rows, page) = (times as isize, layout::inside(self.layout().list).height.max(1) as isize);
        let item = self.pane().item;
        match action {
            Action::ShowScreen => {}
            Action::NextScreen | Action::PreviousScreen => {
                let screens = self.screens();
                let by = if action == Action::NextScreen { 1 } else { screens.len() - 1 };
                self.show(screens[(self.screen as usize + by) % screens.len()]);
            }
            Action::Down => self.select_by(rows),
            Action::Up => self.select_by(-rows),
            Action::PageDown => self.select_by(page.saturating_mul(rows)),
            Action::PageUp => self.select_by(page.saturating_mul(-rows)),
            Action::Top => self.select(0, 1),
            Action::Bottom => self.select(usize::MAX, -1),
            Action::Left => self.sideways(-rows),
            Action::Right => self.sideways(rows),
            Action::InspectorDown | Action::InspectorUp => {
                let by = if action == Action::InspectorDown { rows } else { -rows };
                self.inspector_offset = self.inspector_offset.saturating_add_signed(by);
                self.limit_scrolling();
            }
            Action::NextProfile => self.switch_profile(rows),
            Action::PickProfile => self.ask(Purpose::Profile, ""),
            Action::Filter => self.ask(Purpose::Filter, &self.pane().filter.clone()),
            Action::Command => self.ask(Purpose::Command, ""),
            Action::Count => self.count = Some(0),
            Action::Fire if let Some(item) = item => self.fire(item, times),
            Action::Edit => self.edit(),
            Action::Morning => self.repeat(times, "morning"),
            Action::Play => self.command(&format!("play {times}")),
            Action::Undo => self.command(&format!("undo {times}")),
            Action::Redo => self.command(&format!("redo {times}")),
            Action::Continue => self.command("continue"),
            Action::Reverse => self.command("reverse"),
            Action::Unpin => self.command("unpin"),
            Action::NextDifference => self.next_difference(),
            Action::Why => self.overlay = Some(Overlay::notes("Why", self.inspect())),
            Action::When => self.with_value(|app, value| app.command(&format!("history {value}"))),
            Action::Watch => self.with_value(|app, value| {
                let verb = if app.session.watches.contains(&value) { "unwatch" } else { "watch" };
                app.command(&format!("{verb} {value}"));
            }),
            Action::Break => self.with_value(|app, value| {
                let now = app.selected_path().map(|path| format!(" != {}", app.view().value(path).literal()));
                app.ask(Purpose::Command, &format!("break {value}{}", now.unwrap_or_default()));
            }),
            Action::Chart => self.chart_selection(),
            Action::Editor => self.open_editor(),
            Action::Skip if let Some(Item::Step(step)) = item => self.command(&format!("skip {step}")),
            Action::Label if let Some(Item::Step(step)) = item => self.ask(Purpose::Label(step), ""),
            Action::Compare if let Some(item) = item => self.compare(item),
            Action::Fire | Action::Skip | Action::Label | Action::Compare => {}
            Action::NextList => self.job_list = (self.job_list + 1) % self.job_lists().len(),
            Action::Explore => self.start_exploring(),
            Action::Track => self.ask(Purpose::Track, ""),
            Action::DayScript => self.ask(Purpose::Day, &self.balance.day.clone()),
            Action::Save if self.session.file.is_some() => self.command("save"),
            Action::Save => self.ask(Purpose::Command, "save "),
            Action::Help => self.overlay = Some(Overlay::help()),
            Action::Close => self.close_layer(),
            Action::Suspend => self.request = Some(Request::Suspend),
            Action::Quit if self.session.is_unsaved() => {
                self.overlay = Some(Overlay::Question(Question::Quit))
            }
            Action::Quit => self.request = Some(Request::Quit),
        }
    }

    fn close_layer(&mut self) {
        if self.pane_mut().marked.take().is_none() && std::mem::take(&mut self.pane_mut().filter).is_empty() {
            if self.screen == Screen::Jobs {
                self.job_list = 0;
            }
            self.problems.exploring = None;
        }
        self.say(Tone::Plain, "");
    }

    fn repeat(&mut self, times: usize, command: &str) {
        self.command(&if times == 1 { command.into() } else { format!("repeat {times} {command}") });
    }

    fn fire(&mut self, item: Item, times: usize) {
        if let Some(command) = item.command(self.profile, self.view()) {
            return self.repeat(times, &command);
        }
        match item {
            Item::Step(step) => self.command(&format!("goto {step}")),
            Item::Watch(_) => self.with_value(|app, value| app.command(&format!("unwatch {value}"))),
            Item::Break(_) => self.with_value(|app, value| app.command(&format!("unbreak {value}"))),
            Item::Problem(index) => self.go_to_problem(index),
            Item::Track(index) => self.balance.charted = index,
            Item::Run(which) => self.open_run(which),
            Item::Template(..) => self.open_editor(),
            Item::Save(index) if let Some(path) = self.save_path(index) => self.open_carefully(path),
            _ => self.edit(),
        }
    }

    /// The word for what Enter would do.
    pub(super) fn enter_hint(&self) -> Option<String> {
        let item = self.pane().item?;
        let word = match item.command(self.profile, self.view()) {
            Some(command) if command.starts_with("set ") => "toggle".into(),
            Some(command) => command.split(' ').next()?.replace("-post", "").replace('-', " "),
            None => match item {
                Item::Step(_) | Item::Problem(_) => "go there",
                Item::Watch(_) | Item::Break(_) => "remove",
                Item::Track(_) => "chart",
                Item::Run(_) | Item::Save(_) => "open",
                Item::Template(..) => "edit",
                _ => item.editable(self.profile, self.view()).map(|_| "edit")?,
            }
            .into(),
        };
        Some(word)
    }

    fn edit(&mut self) {
        let Some(path) = self.pane().item.and_then(|item| item.editable(self.profile, self.view())) else {
            return self.say(Tone::Faint, "this row has no stored value to edit");
        };
        let value = self.view().value(path);
        self.ask(
            Purpose::Edit(self.session.content().display_path(path)),
            &if value == Value::Null { String::new() } else { value.literal() },
        );
    }

    pub(super) fn selected_path(&self) -> Option<Path> {
        match self.pane().item? {
            Item::Problem(index) => self.problems.path(index),
            item => item.path(self.profile, self.view()),
        }
    }

    /// Acts on the selected value, as an expression.
    pub(super) fn with_value(&mut self, act: impl FnOnce(&mut Self, String)) {
        let value = match self.pane().item {
            Some(Item::Watch(index)) => self.session.watches.get(index).cloned(),
            Some(Item::Break(index)) => self.session.breaks.get(index).cloned(),
            Some(Item::Track(index)) => self.balance.tracks.get(index).cloned(),
            _ => self.selected_path().map(|path| self.session.content().display_path(path)),
        };
        match value {
            Some(value) => act(self, value),
            None => self.say(Tone::Faint, "select a row that shows a value first"),
        }
    }

    fn sideways(&mut self, by: isize) {
        match self.screen {
            Screen::Profile | Screen::Offers => self.switch_profile(by),
            Screen::Skills => self.fold(by < 0),
            Screen::Timeline => {
                self.command(&format!("{} {}", if by < 0 { "undo" } else { "redo" }, by.unsigned_abs()))
            }
            _ => self.perform(if by < 0 { Action::PreviousScreen } else { Action::NextScreen }, 1),
        }
    }

    fn switch_profile(&mut self, by: isize) {
        let count = self.session.content().count(Kind::Profile) as isize;
        self.profile = self.profile.map(|it| Id::new((it.index() as isize + by).rem_euclid(count) as u32));
    }

    fn next_difference(&mut self) {
        let changed = self.session.what_if.as_ref().map_or(&[][..], |it| &it.changed);
        let after = self.panes[Screen::Timeline as usize]
            .item
            .and_then(step_of)
            .filter(|_| self.screen == Screen::Timeline);
        let after = after.filter(|&step| self.session.ends_differently(step)).unwrap_or(StepId::START);
        match changed.get(changed.partition_point(|&step| step <= after)).or(changed.first()) {
            Some(&step) => self.show_step(step),
            None => self.say(
                Tone::Faint,
                "no step ends differently; edit the content or skip a step to see what would",
            ),
        }
    }

    /// Selects a step on the Timeline without moving the cursor.
    pub(super) fn show_step(&mut self, step: StepId) {
        self.catch_up();
        self.show(Screen::Timeline);
        self.pane_mut().filter.clear();
        self.pane_mut().item = Some(Item::Step(step));
    }

    fn compare(&mut self, item: Item) {
        match (self.pane_mut().marked.take(), item) {
            (Some(Item::Step(from)), Item::Step(to)) if from != to => {
                self.command(&format!("diff {from} {to}"))
            }
            (Some(Item::Save(from)), Item::Save(to)) if from != to => self.compare_saves(from, to),
            (Some(_), _) => self.say(Tone::Plain, ""),
            (None, _) => {
                self.pane_mut().marked = Some(item);
                self.say(Tone::Accent, "marked; press d on another row to compare the two");
            }
        }
    }

    fn open_editor(&mut self) {
        match (self.inspected_place(), &self.session.origin) {
            (_, Origin::Demo) => self.say(Tone::Bad, "the demo is built in, so it has no file to edit; `milepost init FOLDER` starts a world of your own"),
            (Some((file, line)), _) => self.request = Some(Request::Edit(file.into(), line)),
            (None, _) => self.say(Tone::Faint, "the inspector points to no file here"),
        }
    }
}

fn step_of(item: Item) -> Option<StepId> {
    if let Item::Step(step) = item { Some(step) } else { None }
}
