//! Jobs: the written ones, and the boards slot by slot.

use super::verdict;
use crate::content::{Board, Id, Job, Slot};
use crate::engine::{JobList, Outcome, Work};
use crate::language::{Field, Kind, Scope, Status, Value, WorkState};
use crate::tui::App;
use crate::tui::item::{Item, Listing};
use crate::tui::scene::Row;
use crate::tui::style::{Piece, Tone, bar};

/// How many jobs of a group the list "shown" holds.
const SHOWN: usize = 3;

impl App {
    /// All jobs, and then each of a group's lists.
    pub(in crate::tui) fn job_lists(&self) -> Vec<Option<JobList<'_>>> {
        let vendors: indexmap::IndexSet<_> =
            self.session.content().jobs.iter().filter_map(|job| job.vendor.as_deref()).collect();
        let lists = [JobList::Taken, JobList::Shown(SHOWN), JobList::FirstOpen]
            .into_iter()
            .chain(vendors.into_iter().map(JobList::AtVendor));
        [None].into_iter().chain(lists.map(Some)).collect()
    }

    fn chosen_list(&self) -> Option<JobList<'_>> {
        (self.job_list > 0).then(|| self.job_lists().get(self.job_list).copied()).flatten().flatten()
    }

    pub(super) fn list_jobs(&self, listing: &mut Listing) {
        const JOBS: &[&str] = &["Jobs", "status", "have", "", "pays", "", "from"];
        let (view, content) = (self.view(), self.session.content());
        if let Some(list) = self.chosen_list() {
            // A group whose gates cannot be worked out is listed whole, so that the error shows on its row.
            let whole = |group| content.ids::<Job>().filter(|&id| content[id].group == group).collect();
            let groups = content.ids().map(Some).chain([None]);
            let mut jobs: Vec<_> =
                groups.flat_map(|group| view.jobs(group, list).unwrap_or_else(|_| whole(group))).collect();
            jobs.sort_unstable();
            listing.section(JOBS, |it| it.listed(jobs.into_iter().map(Item::Job)));
            return;
        }
        listing.section(JOBS, |it| it.numbered(0..content.count(Kind::Job), |n| Item::Job(Id::new(n))));
        listing.section(&["Boards", "status", "have", "", "pays", "age"], |listing| {
            for board in content.ids::<Board>() {
                let first = content.slot(board, 0).map_or(0, Id::number);
                listing
                    .one(Item::Board(board))
                    .numbered(first..first + content.slots(board).len() as u32, |n| Item::Post(Id::new(n)));
            }
            listing
        });
    }

    pub(super) fn jobs_title(&self) -> String {
        match self.chosen_list() {
            None => {
                let [money, rep] =
                    [Field::Money, Field::Rep].map(|field| self.view().get(Scope::Own.at(field)));
                format!("{money} money · {rep} rep")
            }
            Some(JobList::Taken) => "taken".into(),
            Some(JobList::Shown(most)) => format!("shown: each group's first {most} under way"),
            Some(JobList::FirstOpen) => "each group's first open".into(),
            Some(JobList::AtVendor(vendor)) => format!("at {vendor}"),
        }
    }

    pub(super) fn job_row(&self, id: Id<Job>) -> Row {
        let (content, job) = (self.session.content(), &self.session.content()[id]);
        let party = (job.scope == Scope::Party).then_some("party");
        let from = party.into_iter().chain(job.vendor.as_deref()).collect::<Vec<_>>().join(" · ");
        let mut row = self.work_row(Work::Job(id), Tone::Plain.on(content.title(id)), [String::new(), from]);
        row.changed |= self.just_changed(id.at(Field::OnOffer));
        row
    }

    pub(super) fn board_row(&self, id: Id<Board>) -> Row {
        let (content, board) = (self.session.content(), &self.session.content()[id]);
        let kept = self.view().flag(board.scope.at(Field::Kept));
        let traits = [(!kept, "guest"), (kept && board.scope == Scope::Party, "party"), (board.auto, "auto")];
        let traits: Vec<_> = traits.into_iter().filter_map(|(holds, word)| holds.then_some(word)).collect();
        let paid = format!("{} paid", self.view().get(id.at(Field::Total)));
        let cells = [
            Tone::Strong.on(content.title(id)),
            Tone::Faint.on(traits.join(" ")),
            Piece::default(),
            Piece::default(),
            Tone::Faint.on(paid),
        ];
        self.cells(cells, &[id.at(Field::Total)])
    }

    pub(super) fn post_row(&self, slot: Id<Slot>) -> Row {
        let (view, (board, position)) = (self.view(), self.session.content().board_of(slot));
        if view.state_of(Work::Post(slot)) == WorkState::Empty {
            return self.cells([Tone::Faint.on(format!(" {position} empty"))], &[slot.at(Field::PostState)]);
        }
        let param = Some(view.value(slot.at(Field::PostParam)))
            .filter(|&it| it != Value::Null)
            .map(|it| format!(":{it}"));
        let name =
            format!(" {position} {}{}", view.value(slot.at(Field::PostKind)), param.unwrap_or_default());
        let remarks = [format!("{}d", view.age(slot)), format!("of {}d", self.session.content()[board].keep)];
        let mut row = self.work_row(Work::Post(slot), Tone::Plain.on(name), remarks);
        row.changed |= self.just_changed(slot.at(Field::PostDay));
        row
    }

    fn work_row(&self, work: Work, name: Piece, [age, remark]: [String; 2]) -> Row {
        let view = self.view();
        let (state, have, need, [money, rep]) =
            (view.state_of(work), view.get(work.have()), view.need(work), view.reward(work));
        let status = match (state, work) {
            (WorkState::Offered, Work::Job(id)) => match view.job_gates(id) {
                Ok(None) => Tone::Accent.on("○ offered"),

                Ok(Some(crate::language::Reason::EarlyStage)) => Tone::Bad.on("✗ stage"),
                gates => verdict(
                    gates.map(|it| it.map_or(Outcome::plain(Status::Ready), Outcome::blocked)),
                    "",
                    "",
                ),
            },
            (WorkState::Ready, _) => Tone::Good.on("● ready"),
            (WorkState::Done, _) => Tone::Faint.on("✓ done"),
            _ => Tone::Plain.on("◐ active"),
        };
        let progress = if need > 0 { format!("{have}/{need}") } else { have.to_string() };
        let gauge = if need > 0 && state != WorkState::Offered {
            bar(have as f64 / need as f64, 8)
        } else {
            String::new()
        };
        let pays = if rep == 0 { format!("${money}") } else { format!("${money} {rep:+}★") };
        let cells = [
            name,
            status,
            Tone::Plain.on(progress),
            Tone::Accent.on(gauge),
            Tone::Faint.on(pays),
            Tone::Faint.on(age),
            Tone::Faint.on(remark),
        ];
        self.cells(cells, &[work.state(), work.have()])
    }
}
