//! What a designer wrote, checked, with every name resolved to a typed id.
//!
//! [`format`] reads the files, [`build`] checks them and makes the [`model`], and [`compile`] turns the text of
//! expressions and commands into that model.

mod build;
mod compile;
mod format;
mod model;
pub mod rules;

pub use compile::argument::Argument;
pub use compile::command::check_nesting;
pub use compile::expression::{Context, Resolver};
pub use format::records::schema;
pub use model::catalog::{Catalog, Entry, Id, Named, Place};
pub use model::cells::Cells;
#[cfg(test)]
pub use model::cells::recorded;
pub use model::definitions::*;
pub use model::derived::DerivedValue;
pub use model::expr::{Expr, ExprNode, ExprType, Operand};
pub use model::hooks::{Entity, Writer};
pub use model::import::{Mapping, Piece};
pub use model::op::{Amount, BoonTarget, CompiledCommand, DeedRef, Op, Publish, Who};
pub use model::path::{AnyPath, Path, PathRef};
pub use model::public_id::*;
pub use model::rule::{Effect, Guard, Points, Quantity, Rule, RuleId, Test, Unmet, Wording, WriteKind};
pub use model::watchers::{Watcher, Watchers};
pub use model::work::Work;

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, Site, Source};

/// A world's rules and its starting values. It never changes; a reload makes another.
#[derive(Debug, Default)]
pub struct Content {
    pub sources: Arc<[Source]>,
    /// What is worth a look, though it does not stop the content from running.
    pub notes: Vec<Diagnostic>,
    pub catalog: Catalog,
    pub seed: u64,
    /// A new world before its boards are rolled.
    pub start: Cells,
    pub watchers: Watchers,
    pub attributes: Vec<Attribute>,
    pub trainings: Vec<Training>,
    pub traits: Vec<Trait>,
    pub profiles: Vec<Profile>,
    pub milestones: Vec<Milestone>,
    pub offers: Vec<Offer>,
    pub challenges: Vec<Challenge>,
    pub skills: SkillRules,
    pub levels: LevelRules,
    pub deeds: Vec<Deed>,
    pub jobs: Vec<Job>,
    pub boards: Vec<Board>,
    pub slots: Vec<Slot>,
    pub actions: Vec<Action>,
    pub morning: Rule,
    pub hooks: Vec<Hook>,
    pub hooks_put_up_posts: bool,
    pub invariants: Vec<Invariant>,
    pub import: Vec<Mapping>,
    writers: model::hooks::Writers,
}

impl Content {
    /// Checks the files together, and reports every problem in them.
    pub fn load(sources: impl Into<Arc<[Source]>>) -> Result<Arc<Self>> {
        build::build(sources.into()).map(Arc::new)
    }

    /// Compiles what a user types: it may read `last` and `step`.
    pub fn resolver(&self) -> Resolver<'_> {
        Resolver::new(&self.catalog, Context::Session)
    }

    pub fn site(&self, place: Place) -> Site {
        place.site(&self.sources)
    }

    /// The file's name and the line.
    pub fn locate(&self, place: Place) -> (&str, usize) {
        let source = &self.sources[place.file as usize];
        (&source.name, source.line_of(place.start as usize))
    }
}

impl std::ops::Deref for Content {
    type Target = Catalog;

    fn deref(&self) -> &Catalog {
        &self.catalog
    }
}
