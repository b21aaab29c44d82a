//! Deeds, jobs and boards as they are written. The comments here are the schema's descriptions.

use jsonc_parser::ast::Value as Json;
use serde_json::json;

use super::hook::Hook;
use super::listed::{Listed, Weight, listed};
use super::problems::Problems;
use super::scalars::{ExprText, Formula, Names, Need};
use super::shape::{At, Choice, Given, Pairs, Schema, Shape, Whole, record};
use crate::content::Entry;
use crate::language::Scope;
use crate::limits;

listed!(Deed {
    /// The varieties that work may ask for.
    params: Names,
    /// What the state proves was done: an expression for each param, with `*` for work that names none.
    evidence: Pairs<String>,
});

listed!(Job {
    /// The deed that it counts.
    kind: String,
    /// The one param that it takes.
    param: String,
    /// How many deeds it asks for (1 with a kind, else 0). With 0, the game says when it is ready.
    need: Whole<0>,
    /// In place of `kind`: several things to do.
    objectives: Vec<At<Objective>>,
    /// How many objectives make it ready (all).
    objectives_need: Whole<1>,
    /// Whether only the first objective that is not met can move (false).
    in_order: bool,
    /// Money that it pays: a number, or an expression that is rounded down (0).
    money: Formula,
    /// Rep that it pays: a number, or an expression that is rounded down (0).
    rep: Formula,
    /// Days from `take` until the morning on which it fails, unless it was handed in.
    deadline: ExprText,
    /// An expression that fails it while it is active or ready.
    fails_when: String,
    /// Days after it is handed in or has failed until it is offered again; 0 is at once.
    cooldown: ExprText,
    /// Jobs that must have been handed in before it is on offer.
    after: Names,
    /// How many of `after` must have been (all).
    after_need: Whole<1>,
    /// Jobs that rule it out while they are active, ready or done. It rules them out too.
    excludes: Names,
    /// The least rep, in its scope, at which it is on offer.
    minrep: Whole,
    /// The first stage at which it is on offer (0).
    minstage: Whole<0>,
    /// Whose job it is (`self`).
    scope: Choice<Scope>,
    /// The list that it belongs to.
    group: String,
    /// Who offers it.
    vendor: String,
    /// A hint for the player.
    how: String,
    /// The game's name for its picture.
    icon: String,
    /// Reason ids with expressions that must be true for it to be on offer, checked in order.
    requires: Pairs<String>,
    /// Stored paths, each with the amount that is taken from it. It is blocked unless all can be paid.
    costs: Pairs<ExprText>,
    /// Stored paths, each with the amount that is added to it. Giving `P.xp` acts as `xp` does.
    gives: Pairs<ExprText>,
    /// Commands to run after it is paid.
    apply: Hook,
});

record!(Objective {
    /// Its name within the job.
    id: String where required,
    /// What the screen calls it.
    title: String,
    /// The deed that it counts. With neither this nor `holds`, the move `meet` meets it.
    kind: String,
    /// The one param that it takes.
    param: String,
    /// How many deeds it asks for (1).
    need: Whole<1>,
    /// An expression that meets it, once it is true while the job is active.
    holds: String,
    /// Stored paths, each with the amount that `meet` takes from it.
    costs: Pairs<ExprText>,
});

listed!(Board {
    /// How many posts it holds (3).
    slots: Whole<1, { limits::SLOTS }>,
    /// Days that a post stays up (1).
    keep: Whole<1>,
    /// Whether a post is paid as soon as it is met (false).
    auto: bool,
    /// Whether a paid post is replaced at once (true).
    refill: bool,
    /// Whose board it is (`self`).
    scope: Choice<Scope>,
    /// Commands to run after a post is paid.
    apply: Hook,
    /// The templates that posts are drawn from.
    posts: Vec<At<Template>>,
});

record!(Template {
    /// A name for the designer's own use.
    _title as "title": String,
    /// A note for the designer's own use.
    _text as "text": String,
    /// The deed that the post counts.
    kind: String where required,
    /// The one param that it takes.
    param: String,
    /// How many deeds it asks for: a number, or `[low, high]` (1).
    need: Need,
    /// A number, or an expression that may use `need` and is rounded down (0).
    money: Formula,
    /// A number, or an expression that may use `need` and is rounded down (0).
    rep: Formula,
    /// Its share of the draws (1).
    weight: Weight,
    /// Reason ids with expressions that must be true for it to be drawn.
    requires: Pairs<String>,
});
