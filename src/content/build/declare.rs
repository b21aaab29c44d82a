//! The first pass: gives every name its number, so that the second can refer forwards.

use rustc_hash::FxHashMap;
use strum::VariantNames;

use super::{section, variables};
use crate::content::format::problems::Problems;
use crate::content::format::records::{Action, File, Listed};
use crate::content::format::scalars::Tree;
use crate::content::format::shape::At;
use crate::content::model::catalog::Entry;
use crate::content::{ActionKind, Catalog, Dice, Id, Place};
use crate::language::{Kind, Scope, Symbol, check_id, check_skill, normal_form};
use crate::limits;
use crate::text::quote;

pub fn catalog(files: &[File], problems: &mut Problems) -> Catalog {
    let mut names = Declarer { catalog: Catalog::default(), problems };
    for kind in [Kind::Var, Kind::ProfileVar] {
        names.section(kind, variables::vars(files, kind));
    }
    for kind in [Kind::Value, Kind::ProfileValue] {
        names.section(kind, variables::values(files, kind));
    }
    names.section(Kind::Table, section(files, |file| &file.tables));
    names.section(Kind::Attribute, section(files, |file| &file.attributes));
    names.section(Kind::Training, section(files, |file| &file.trainings));
    names.section(Kind::Trait, section(files, |file| &file.traits));
    names.section(Kind::Profile, section(files, |file| &file.profiles));
    names.section(Kind::Milestone, section(files, |file| &file.milestones));
    names.section(Kind::Offer, section(files, |file| &file.offers));
    names.section(Kind::Challenge, section(files, |file| &file.challenges));
    names.section(Kind::Perk, section(files, |file| &file.perks));
    names.section(Kind::Deed, section(files, |file| &file.deeds));
    names.section(Kind::Job, section(files, |file| &file.jobs));
    names.section(Kind::Board, section(files, |file| &file.boards));
    names.section(Kind::Action, section(files, |file| &file.actions));
    names.section(Kind::Trigger, section(files, |file| &file.triggers));
    names.section(Kind::Invariant, section(files, |file| &file.invariants));
    Scope::VARIANTS.iter().for_each(|name| names.implied(Kind::Scope, name, None));
    Dice::VARIANTS.iter().for_each(|name| names.implied(Kind::Dice, name, None));
    for group in section(files, |file| &file.jobs).filter_map(|job| job.group.get()) {
        names.check_spelling(Kind::Group, group);
        names.implied(Kind::Group, group, Some(group.place));
    }
    for group in section(files, |file| &file.perks).filter_map(|perk| perk.group.get()) {
        names.implied(Kind::PerkGroup, group, Some(group.place));
    }
    if let Some(tree) = files.iter().find_map(|file| file.skills.get()?.learnable.get()) {
        names.skills(tree, "");
    }
    names.deeds(files);
    names.slots(files);
    names.objectives(files);
    let mut catalog = names.catalog;
    catalog.has_skills = files.iter().any(|file| !file.skills.is_absent());
    catalog.has_levels = files.iter().any(|file| !file.levels.is_absent());
    let kind = |action: &At<Action>| ActionKind {
        is_helper: action.helper.cloned() == Some(true),
        is_per_profile: action.per_profile.cloned() == Some(true) || !action.r#for.is_absent(),
    };
    catalog.action_kinds = section(files, |file| &file.actions).map(kind).collect();
    variables::declare(files, &mut catalog, problems);
    super::perks::declare_costs(files, &mut catalog);
    catalog
}

struct Declarer<'a> {
    catalog: Catalog,
    problems: &'a mut Problems,
}

impl Declarer<'_> {
    fn section<'f, T: Listed + 'f>(&mut self, kind: Kind, records: impl Iterator<Item = &'f At<T>>) {
        // Where each earlier id stands; a current id's place is in its entry.
        let mut earlier_ids = FxHashMap::default();
        for record in records {
            let (id, was) = record.ids();
            let mut entry =
                id.get().map_or_else(|| Entry::new("", None), |id| Entry::new(id, Some(id.place)));
            record.describe(&mut entry);
            entry.group = record
                .group()
                .inspect(|name| self.check_spelling(Kind::Group, name))
                .map(|name| Symbol::new(&normal_form(name)));
            entry.key = was.first().map_or(entry.key, |oldest| Symbol::new(&normal_form(oldest)));
            let current = id.get().map(|written| (written, entry.id));
            let number = self.catalog.push(kind, entry);
            for (written, name) in
                current.into_iter().chain(was.iter().map(|old| (old, Entry::new(old, None).id)))
            {
                self.check_spelling(kind, written);
                let twin = kind.twin().and_then(|twin| Some((twin, self.catalog.find(twin, name)?)));
                if let Some((kind, holder)) =
                    self.catalog.bind(kind, name, number).err().map(|holder| (kind, holder)).or(twin)
                {
                    let first =
                        earlier_ids.get(name).copied().or(self.catalog.entries(kind)[holder as usize].place);
                    let message = format!("the {kind} id {} is used twice", quote(name));
                    self.problems.clash(written.place, first.unwrap_or(written.place), message);
                } else if Some(written.place) != id.get().map(|id| id.place) {
                    earlier_ids.insert(name, written.place);
                }
            }
        }
    }

    fn check_spelling(&mut self, kind: Kind, name: &At<String>) {
        if let Err(why) = check_id(kind, name) {
            self.problems.add(name.place, why);
        }
    }

    /// Declares a name by using it. Using it again is fine.
    fn implied(&mut self, kind: Kind, name: &str, place: Option<Place>) {
        let entry = Entry::new(name, place);
        if self.catalog.bind(kind, entry.id, self.catalog.count(kind)).is_ok() {
            self.catalog.push(kind, entry);
        }
    }

    /// Parents come before their children.
    fn skills(&mut self, tree: &Tree, prefix: &str) {
        for (name, children) in &tree.0 {
            let path = format!("{prefix}{}", name.value);
            let twin = self
                .catalog
                .find(Kind::Skill, &path)
                .and_then(|it| self.catalog.entries(Kind::Skill)[it as usize].place);
            if let Err(why) = check_skill(&path) {
                self.problems.add(name.place, why);
            } else if name.contains('.') {
                self.problems.add(name.place, "a name in `learnable` has no `.`; nest it instead");
            } else if let Some(twin) = twin {
                self.problems.clash(name.place, twin, format!("the skill {} is listed twice", quote(&path)));
            } else {
                self.implied(Kind::Skill, &path, Some(name.place));
                self.skills(children, &format!("{path}."));
            }
        }
    }

    fn deeds(&mut self, files: &[File]) {
        for (number, deed) in (0..).zip(section(files, |file| &file.deeds)) {
            let symbol = |name: &At<String>| Symbol::new(&normal_form(name));
            let names = deed.id.get().into_iter().chain(deed.was.list());
            self.catalog.deeds_by_symbol.extend(names.map(|name| (symbol(name), Id::new(number))));
            let mut params = indexmap::IndexMap::new();
            for param in deed.params.list() {
                self.check_spelling(Kind::Deed, param);
                if let Some(earlier) = params.insert(symbol(param), param.place) {
                    self.problems.clash(param.place, earlier, format!("{} is listed twice", quote(param)));
                }
            }
            self.catalog.deed_params.push(params.into_keys().collect());
        }
    }

    fn objectives(&mut self, files: &[File]) {
        for (number, job) in (0..).zip(section(files, |file| &file.jobs)) {
            let (first, job_key, mut places) = (
                self.catalog.count(Kind::Objective),
                self.catalog.entries(Kind::Job)[number as usize].key,
                FxHashMap::default(),
            );
            if let Some(extra) = job.objectives.list().get(limits::OBJECTIVES) {
                self.problems
                    .add(extra.place, format!("a job is limited to {} objectives", limits::OBJECTIVES));
            }
            for objective in job.objectives.list().iter().take(limits::OBJECTIVES) {
                let entry = Entry::new(objective.id.get().map_or("", |id| id), Some(objective.place));
                if let Some(id) = objective.id.get() {
                    self.check_spelling(Kind::Objective, id);
                    if let Some(earlier) = places.insert(entry.id, id.place) {
                        self.problems.clash(
                            id.place,
                            earlier,
                            format!("the objective id {} is used twice", quote(id)),
                        );
                    }
                }
                let entry = Entry {
                    key: Symbol::new(&format!("{job_key} {}", entry.id)),
                    title: objective.title.cloned(),
                    ..entry
                };
                let id = Id::new(self.catalog.push(Kind::Objective, entry));
                self.catalog.objective_jobs.push(Id::new(number));
                self.catalog
                    .played_objectives
                    .extend((objective.kind.is_absent() && objective.holds.is_absent()).then_some(id));
            }
            self.catalog.job_objectives.push(first..self.catalog.count(Kind::Objective));
        }
    }

    fn slots(&mut self, files: &[File]) {
        let mut is_refused = false;
        for (number, board) in (0..).zip(section(files, |file| &file.boards)) {
            let first = self.catalog.count(Kind::Slot);
            let Entry { key, place, .. } = self.catalog.entries(Kind::Board)[number as usize];
            let (wanted, room) = (board.slots.int().unwrap_or(3), limits::ALL_SLOTS - i64::from(first));
            if wanted > room && !std::mem::replace(&mut is_refused, true) {
                self.problems.add(
                    board.place,
                    format!("all boards together are limited to {} slots", limits::ALL_SLOTS),
                );
            }
            for position in 0..wanted.min(room) {
                self.catalog.push(Kind::Slot, Entry::new(&format!("{key} {position}"), place));
                self.catalog.slot_boards.push(Id::new(number));
            }
            self.catalog.board_slots.push(first..self.catalog.count(Kind::Slot));
        }
    }
}
