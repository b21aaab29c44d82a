//! Timeline: every step of the tree in the order made, with what it changed.

use super::branches::Branches;
use super::cells::Marked;
use super::step_effect;
use crate::diagnostic::Result;
use crate::engine::{Mark, Note};
use crate::language::{Status, Stored};
use crate::session::{Session, StepId, StepKind, StepSummary};
use crate::tui::draw::columns::{Column, left, right};
use crate::tui::draw::layout::Arrangement;
use crate::tui::draw::notes::note_lines;
use crate::tui::draw::scene::Row;
use crate::tui::draw::style::{Piece, Pieces, Tone};
use crate::tui::filter::Filter;
use crate::tui::keys::map::KeyAction;
use crate::tui::listing::Listing;
use crate::tui::request::{Destination, Purpose, Request};
use crate::tui::screen::{Details, News, Screen, ScreenContext, Selection, Side};

/// The glyph for how a step ended, and words that a filter finds it by.
fn standing(summary: StepSummary) -> (&'static str, Tone, &'static str) {
    match (summary.kind, summary.status) {
        (StepKind::Skipped, _) => ("⊘", Tone::Faint, "skipped"),
        (StepKind::Gone, _) => ("?", Tone::Bad, "gone error"),
        _ if summary.diverged => ("≠", Tone::Bad, "divergence"),
        _ if summary.broke => ("!", Tone::Bad, "invariant broken"),
        (_, Some(Status::Error)) => ("✗", Tone::Bad, "error failed"),
        (_, Some(Status::Blocked)) => ("✗", Tone::Unmet, "blocked"),
        (_, Some(Status::Reused | Status::Complete)) => ("=", Tone::Faint, "reused done already"),
        _ => ("", Tone::Plain, "resolved"),
    }
}

#[derive(Default)]
pub struct TimelineScreen {
    marked: Marked<StepId>,
    /// The cursor and the version of the replay's inputs at the latest update.
    seen: Option<(StepId, u64)>,
    branches: Option<Branches>,
}

impl Screen for TimelineScreen {
    type Item = StepId;

    const COLUMNS: &[Column] = &[right(4).up_to(7), left(2, 12), left(14, 34), left(14, 999)];
    const ARRANGEMENT: Arrangement = Arrangement::WithoutRecentSteps;

    fn subtitle(&self, _: &ScreenContext) -> Option<String> {
        None
    }

    fn list(&self, cx: &ScreenContext, _: bool, listing: &mut Listing<StepId>) {
        listing.numbered(0..cx.session.timeline().newest().0 + 1, StepId);
    }

    fn empty_text(&self, _: &ScreenContext) -> &'static str {
        "There is nothing here."
    }

    fn row(&self, cx: &mut ScreenContext, step: StepId) -> Option<Row> {
        let effect = step_effect(cx.session, step);
        let starts_a_day = cx
            .session
            .report(step)
            .is_ok_and(|it| it.changes.iter().any(|change| change.at == Some(Stored::Day.into())));
        let (session, timeline) = (&*cx.session, cx.session.timeline());
        let (parent, on_branch) = (timeline.parent(step), timeline.is_on_branch(step));
        let (glyph, tone, _) = standing(session.summary(step));
        let (node, tone) = match glyph.chars().next() {
            _ if self.marked.0 == Some(step) => ('◆', Tone::Changed),
            _ if step == session.cursor() => ('◉', Tone::Key),
            Some(glyph) => (glyph, tone),
            None if on_branch => ('●', Tone::Accent),
            None => ('○', Tone::Faint),
        };
        let is_current = on_branch && step <= session.cursor();
        let command = if step == StepId::START { "start" } else { timeline.command(step) };
        let tags = (timeline.labels_of(step).map(|label| format!("[{label}]")))
            .chain((step.0 > parent.0 + 1).then(|| format!("↳ from {parent}")))
            .chain(session.pinned_steps().any(|it| it == step).then(|| "pinned".into()))
            .chain(timeline.note(step).map(|note| format!("# {note}")));
        let text = tags.chain([effect.text().into()]).collect::<Vec<String>>().join("  ");
        let cells = vec![
            Tone::Faint.on(step.to_string()),
            tone.on(self.branches.as_ref()?.draw(step, node)),
            if is_current { Tone::Plain } else { Tone::Faint }.on(command),
            if is_current || effect.tone == Tone::Bad { effect.tone } else { Tone::Faint }.on(text),
        ];
        Some(Row { cells, changed: session.ends_differently(step), is_ruled: starts_a_day, ..Row::default() })
    }

    fn details(&self, _: &ScreenContext, step: StepId) -> Option<Details> {
        Some(Details::default().on_enter("go there", Request::Goto(step)))
    }

    fn explain(&self, cx: &mut ScreenContext, step: StepId) -> Vec<Note> {
        cx.session
            .explain_step(step)
            .unwrap_or_else(|_| vec![Note::new(Mark::Aside, "stopped before the step was replayed")])
    }

    /// Steps whose command, ending, note or label matches. Each distinct text is matched once.
    fn matching(&self, cx: &ScreenContext, filter: &Filter) -> Option<Vec<StepId>> {
        let timeline = cx.session.timeline();
        let lines: Vec<_> = timeline.lines().map(|line| filter.matches(line)).collect();
        let labelled: Vec<_> =
            timeline.labels.iter().filter(|(name, _)| filter.matches(name)).map(|(_, &step)| step).collect();
        let mut endings = rustc_hash::FxHashMap::default();
        let matches = |&step: &StepId| {
            let (_, _, words) = standing(cx.session.summary(step));
            lines[timeline.line(step).index()]
                || *endings.entry(words.as_ptr()).or_insert_with(|| filter.matches(words))
                || timeline.note(step).is_some_and(|note| filter.matches(note))
                || labelled.contains(&step)
        };
        Some((0..=timeline.newest().0).map(StepId).filter(matches).collect())
    }

    fn likely_index(step: StepId) -> Option<usize> {
        Some(step.index())
    }

    fn key(
        &mut self,
        _: &ScreenContext,
        key: KeyAction,
        times: usize,
        selection: &mut Selection<StepId>,
    ) -> Option<Vec<Request>> {
        Some(vec![match key {
            KeyAction::Left => Request::Key(KeyAction::Undo, times),
            KeyAction::Right => Request::Key(KeyAction::Redo, times),
            KeyAction::Skip => Request::Skip(selection.item?),
            KeyAction::Label => Request::Ask(Purpose::Label(selection.item?), String::new()),
            _ => return self.marked.key(key, selection.item, Request::Diff),
        }])
    }

    fn reveal(
        &mut self,
        cx: &ScreenContext,
        to: &Destination,
        selection: &mut Selection<StepId>,
    ) -> Result<bool> {
        let changed = cx.session.changed_steps();
        let after = selection
            .item
            .filter(|&step| cx.is_shown && cx.session.ends_differently(step))
            .unwrap_or(StepId::START);
        Ok(selection.choose(match *to {
            Destination::Step(step) => Some(step),
            Destination::NextDifference => {
                changed.get(changed.partition_point(|&step| step <= after)).or(changed.first()).copied()
            }
            _ => None,
        }))
    }

    /// The selection follows the cursor, and a reload takes it to the first step that ends differently.
    fn update(
        &mut self,
        cx: &mut ScreenContext,
        _: News,
        selection: &mut Selection<StepId>,
    ) -> Option<Request> {
        self.branches.take_if(|it| !it.fits(cx.session.timeline()));
        if cx.is_shown {
            self.branches.get_or_insert_with(|| Branches::new(cx.session.timeline()));
        }
        let (cursor, version) = (cx.session.cursor(), cx.session.versions().inputs);
        match self.seen.replace((cursor, version)) {
            Some((_, before))
                if before != version && selection.choose(cx.session.changed_steps().first().copied()) => {}
            Some((before, _)) if before == cursor && selection.item.is_some() => {}
            _ => selection.item = Some(cursor),
        }
        None
    }

    fn side(&self, cx: &mut ScreenContext, step: Option<StepId>, width: usize, _: usize) -> Side {
        step.filter(|_| width >= 60)
            .and_then(|step| old_beside_new(cx.session, step, width))
            .map_or(Side::Explanation, Side::Lines)
    }
}

/// A step that ends differently since a reload, in two columns.
fn old_beside_new(session: &mut Session, step: StepId, width: usize) -> Option<Vec<Pieces>> {
    let before = session.notes_before(step).ok()??;
    let now: Vec<_> =
        session.report(step).ok()?.notes(session.content()).into_iter().map(|it| it.at(None)).collect();
    let half = width / 2;
    let [left, right] = [("before", &before, &now), ("now", &now, &before)].map(|(heading, ours, theirs)| {
        let lines = ours.iter().flat_map(|note| {
            let mut lines = note_lines(session, std::slice::from_ref(note), half - 1, usize::MAX);
            lines
                .iter_mut()
                .flatten()
                .filter(|_| !theirs.contains(note))
                .for_each(|piece| piece.tone = Tone::Changed);
            lines
        });
        [vec![Tone::Strong.on(format!(" {heading}"))]].into_iter().chain(lines).collect::<Vec<_>>()
    });
    let join = |index: usize| {
        let mut line = left.get(index).cloned().unwrap_or_default();
        let used: usize = line.iter().map(Piece::width).sum();
        line.push(Tone::Faint.on(format!("{:>1$}", "│", half.saturating_sub(used))));
        line.into_iter().chain(right.get(index).cloned().unwrap_or_default()).collect()
    };
    let heading = vec![Tone::Strong.on(format!(" {}", session.describe(step)))];
    Some([heading].into_iter().chain((0..left.len().max(right.len())).map(join)).collect())
}
