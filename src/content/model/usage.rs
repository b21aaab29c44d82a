//! Which of the built-in values a world has a use for. Screens leave the others out.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::{AnyPath, Capacity, Content, Op, Path, PathRef, Quantity, Test};
use crate::language::Holder;
use crate::language::{Derived, Scope, Stored, Vital};

/// The values of the world, the scopes and the profiles that content's own text names.
#[derive(Debug, Default)]
pub struct Mentions {
    paths: FxHashSet<AnyPath>,
    /// The answers of [`Content::uses`], which each frame asks for and which take a walk through all content.
    known_uses: Mutex<FxHashMap<Path, bool>>,
}

/// A profile's field counts for all profiles.
fn generalised(path: AnyPath) -> AnyPath {
    if path.holder() == Holder::Profile { AnyPath { owner: 0, ..path } } else { path }
}

impl Mentions {
    pub fn add(&mut self, path: AnyPath) {
        if matches!(path.holder(), Holder::World | Holder::Scope | Holder::Profile) {
            self.paths.insert(generalised(path));
        }
    }

    fn has(&self, path: impl Into<AnyPath>) -> bool {
        self.paths.contains(&generalised(path.into()))
    }
}

impl Content {
    /// For a stored value of the world, a scope or a profile. Any other is in use.
    pub fn uses(&self, path: Path) -> bool {
        let mut known = self.mentions.known_uses.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(path).or_insert_with(|| self.find_use(path))
    }

    fn find_use(&self, path: Path) -> bool {
        let mentions =
            |fields: [Derived; 2]| fields.into_iter().any(|field| self.mentions.has(path.with(field)));
        let has_capacity =
            |vital| self.profiles.iter().any(|it| !matches!(it.capacity(vital), Capacity::None));
        let has_op = |test: fn(&Op) -> bool| self.hook_lines().any(|(_, line)| test(line.op.innermost()));
        let gates_on = |path| {
            self.jobs
                .iter()
                .flat_map(|job| &job.take.guards)
                .any(|it| matches!(it.test, Test::Cell(PathRef::Fixed(tested), ..) if tested == path))
        };
        let has_levels = self.has_levels || self.has_skills;
        self.mentions.has(path)
            || match path.field {
                Stored::Time => has_op(|op| matches!(op, Op::Boon { .. })),
                Stored::Stage => gates_on(path),
                Stored::Money => {
                    self.rewards().any(|(scope, [money, _])| scope.at(path.field) == path && !money.is_zero())
                }
                Stored::Rep => {
                    gates_on(path)
                        || self
                            .rewards()
                            .any(|(scope, [_, rep])| scope.at(path.field) == path && !rep.is_zero())
                }
                Stored::Kept => self.rewards().any(|(scope, _)| scope == Scope::Party),
                Stored::Earned | Stored::Unspent => {
                    !self.milestones.is_empty()
                        || !self.offers.is_empty()
                        || self.perks.iter().any(|it| !it.learn.points.is_free())
                }
                Stored::Downtime | Stored::Revision => !self.offers.is_empty(),
                Stored::Level => has_levels || has_op(|op| matches!(op, Op::SetLevel(..))),
                Stored::Xp => self.has_levels,
                Stored::LevelMod => has_levels && self.profiles.iter().any(|it| it.npc),
                Stored::Injury => has_capacity(Vital::Hp) || mentions([Derived::Hp, Derived::MaxHp]),
                Stored::Fatigue => {
                    has_capacity(Vital::Energy) || mentions([Derived::Energy, Derived::MaxEnergy])
                }
                Stored::Dead | Stored::Unconscious => has_capacity(Vital::Hp),
                _ => true,
            }
    }

    /// The scope, the money and the rep of each job and template.
    fn rewards(&self) -> impl Iterator<Item = (Scope, [&Quantity; 2])> {
        let templates = self
            .boards
            .iter()
            .flat_map(|board| board.templates.iter().map(|it| (board.scope, [&it.money, &it.rep])));
        self.jobs.iter().map(|job| (job.scope, [&job.money, &job.rep])).chain(templates)
    }
}
