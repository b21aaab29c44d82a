//! The shape of a content file as it is written. The comments here are the schema's descriptions.

use jsonc_parser::ast::Value as Json;
use serde_json::json;

use super::hook::{self, Hook};
use super::listed::{MOST_WEIGHT, listed};
use super::problems::Problems;
use super::scalars::{ExprText, Names, Numeral, Seed, Tree};
use super::shape::{At, Choice, Given, Number, Pairs, Schema, Shape, Whole, record};
use crate::content::format::scalars::Formula;
use crate::content::model::catalog::Entry;
use crate::content::{AutoLevel, Moment};
use crate::language::{Value, Vital};
use crate::limits;

pub use super::job_records::{Board, Deed, Job, Objective, Template};
pub use super::listed::Listed;
pub use super::mapping_records::{EntrySource, Import, Lines};

/// The JSON Schema of a content file.
pub fn schema() -> Schema {
    let mut schema = File::schema();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "Milepost content".into();
    schema["allowComments"] = true.into();
    schema["allowTrailingCommas"] = true.into();
    schema["definitions"]["tree"] = json!({
        "anyOf": [Names::schema(), { "type": "object", "additionalProperties": Tree::schema() }]
    });
    schema["definitions"]["hook_entry"] = hook::entry_schema();
    schema
}

type Score = Whole<1, 100>;
type Price = Whole<1, 10_000>;
type Bank = Whole<0, 1_000_000>;
type Modifier = Whole<-1_000_000, 1_000_000>;
record!(File {
    /// Where editors find this schema.
    _schema as "$schema": String,
    /// What all dice are made from (1). It stands in one file only.
    seed: Seed,
    /// Variables that stand for the rest of the game.
    vars: Vec<At<Var>>,
    /// Lists of numbers, read with `at` and `rank`.
    tables: Vec<At<Table>>,
    /// Numbers and expressions with names.
    values: Vec<At<NamedValue>>,
    /// Scores from 1 to 100 that every profile has.
    attributes: Vec<At<Attribute>>,
    /// Skills that are bought with points and rolled with 3d6.
    trainings: Vec<At<Training>>,
    /// Advantages and limitations.
    traits: Vec<At<Trait>>,
    /// Players and NPCs.
    profiles: Vec<At<Profile>>,
    /// Objectives that give points, once to each profile.
    milestones: Vec<At<Milestone>>,
    /// What points can be spent on.
    offers: Vec<At<Offer>>,
    /// Checks that each profile may try once until they are reopened.
    challenges: Vec<At<Challenge>>,
    /// The tree of skills that grow with use. It stands in one file only.
    skills: Skills,
    /// Ranked talents, each declared once for all who may learn it.
    perks: Vec<At<Perk>>,
    /// XP and levels. It stands in one file only.
    levels: Levels,
    /// The kinds of work that jobs count.
    deeds: Vec<At<Deed>>,
    /// Written jobs.
    jobs: Vec<At<Job>>,
    /// Boards of posts that are rolled by the day.
    boards: Vec<At<Board>>,
    /// What a player can do in the game.
    actions: Vec<At<Action>>,
    /// What happens by itself: at the start, each morning, at each level, or when something turns true.
    triggers: Vec<At<Trigger>>,
    /// What must always hold.
    invariants: Vec<At<Invariant>>,
    /// Entries that are read from a game's own files, or stamped out from rows.
    sources: Vec<At<EntrySource>>,
    /// How to read the game's own saves.
    import: Vec<At<Import>>,
    /// A jq filter that gives the names of the players in one of the game's saves. Each is then a save, `FILE#NAME`.
    import_parts: Lines,
});

listed!(Var folded by group {
    /// A number, true or false, or one of `words`; this fixes the variable's type.
    start: Value where required,
    /// Whether it can hold fractions (false).
    fractional: bool,
    /// The texts that it may hold.
    words: Names,
    /// `add` stops here, and a `set` below it is an error.
    min: Numeral,
    /// `add` stops here, and a `set` above it is an error.
    max: Numeral,
    /// Whether each profile has its own, as `P.var[ID]` (false).
    per_profile: bool,
    /// The heading under which screens fold it.
    group: String,
});

listed!(Table {
    /// Its numbers, from row 1.
    rows: Vec<Numeral> where required,
});

listed!(NamedValue folded by group {
    /// A number, or an expression. It is read as `value[ID]` or, if it uses `me`, as `P.value[ID]`.
    is: ExprText where required,
    /// The heading under which screens fold it.
    group: String,
});

listed!(Attribute {
    /// The score that profiles start with. Give this or `follows`.
    default: Score,
    /// An attribute whose score this one starts at, and rises with when that is bought.
    follows: String,
    /// Points for each step of the score. Without it, no offer can sell the attribute.
    price: Price,
    /// The vital whose capacity is this attribute's score.
    capacity: Choice<Vital>,
});

listed!(Training {
    /// The attribute that the score starts from.
    attribute: String where required,
    /// Taken off the score (1).
    difficulty: Whole<0, 2>,
    /// Added to the attribute, at most 20, for a profile with no points. Without it, such a profile cannot try.
    default_penalty: Modifier,
});

listed!(Trait {
    /// Whether it is a drawback that can be bought off (false).
    limitation: bool,
    /// What it adds to attempts, by training id.
    modifiers: Pairs<Modifier>,
});

listed!(Profile {
    /// Whether its skills follow its level (false).
    npc: bool,
    /// Starting scores, by attribute id.
    attributes: Pairs<Score>,
    /// The training slots that it owns, with their points; 0 reserves a slot.
    training: Pairs<Whole<0, 10_000>>,
    /// The traits that it starts with.
    traits: Names,
    /// Points earned before the start (0).
    earned: Bank,
    /// Points to spend, at most `earned` (0).
    unspent: Bank,
    /// Whether it starts free to learn (false).
    downtime: bool,
    /// Hp lost (0).
    injury: Whole<0>,
    /// Energy lost (0).
    fatigue: Whole<0>,
    /// Its capacity for hp, in place of an attribute's score.
    max_hp: Whole<0>,
    /// Its capacity for energy, in place of an attribute's score.
    max_energy: Whole<0>,
    /// The starting level (1).
    level: Whole<1>,
    /// XP towards the next level (0).
    xp: Whole<0>,
    /// Starting values, by skill path.
    skills: Pairs<Number<0>>,
});

listed!(Milestone {
    /// The points that it gives.
    points: Price where required,
    /// The profiles that can be awarded it.
    receipts: Names where required,
    /// Reason ids with expressions that must be true, checked in order. `me` is the profile.
    requires: Pairs<String>,
    /// Commands to run after the award. `me` is the profile.
    apply: Hook,
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum OfferKind {
    Skill,
    Attribute,
    Trait,
    RemoveTrait,
}

listed!(Offer {
    /// Whose offer it is.
    profile: String where required,
    /// What it sells: `skill`, `attribute`, `trait` or `remove-trait`.
    kind: Choice<OfferKind> where required,
    /// For `skill`: one of the profile's training slots.
    training: String,
    /// For `attribute`: the attribute.
    attribute: String,
    /// For `trait` and `remove-trait`: the trait.
    r#trait as "trait": String,
    /// For `skill`, the points to have invested; for `attribute`, the score to reach, at most 100.
    target: Price,
    /// For `trait` and `remove-trait`: the price: a number, or an expression that may use `me` and is rounded down.
    cost: Formula<1, 10_000>,
    /// Whether it is open from the start (false).
    unlocked: bool,
    /// Whether the profile must have downtime (true).
    needs_downtime: bool,
    /// Reason ids with expressions that must be true, checked in order. `me` is the profile.
    requires: Pairs<String>,
    /// Challenges that can be tried again after the purchase.
    reopens: Names,
    /// Commands to run after the purchase. `me` is the profile.
    apply: Hook,
});

listed!(Challenge {
    /// The training that it tests. Give this or `attribute`.
    training: String,
    /// The attribute that it tests.
    attribute: String,
    /// Added to the score (0).
    modifier: Modifier,
    /// Commands to run after a success. `me` is the profile.
    apply: Hook,
});

record!(Skills {
    /// The nodes that every profile starts with: nested objects that end in lists of names.
    learnable: Tree where required,
    /// A use improves something `floor + ceiling × raw / (ceiling + raw)` percent of the time.
    improve_chance: Chance,
    /// In place of `improve_chance`: the percent chance, as an expression that may use `raw` and `me`.
    chance: ExprText,
    /// A gain is drawn below this bound.
    default_gain: Number<0> where required,
    /// Use raises a skill to at most the level times this.
    cap_factor: Number<0>,
    /// In place of `cap_factor`: the cap, as an expression that may use `level` and `me`.
    cap: ExprText,
    /// An NPC's skills are its level times this.
    npc_multiplier: Number<0> where required,
});

record!(Chance {
    /// The chance at a skill of 0, in percent.
    floor: Number<0, 100> where required,
    /// The most that skill adds to the floor.
    ceiling: Number<0> where required,
});

listed!(Perk folded by group {
    /// The top rank (1).
    ranks: Whole<1, { limits::RANKS }>,
    /// The profiles that can learn it, in place of all players.
    r#for as "for": Names,
    /// The tree that it belongs to.
    group: String,
    /// What a rank takes from `unspent`: a number, or an expression that may use `rank` and `me` (1).
    points: Formula<0, 1_000_000>,
    /// Stored paths, each with the amount that a rank takes from it. An amount may use `rank` and `me`.
    costs: Pairs<ExprText>,
    /// Perks of which the profile must have a rank.
    after: Names,
    /// Of how many of `after` it must (all).
    after_need: Whole<1>,
    /// Perks that rule it out while the profile has a rank of them. It rules them out too.
    excludes: Names,
    /// Reason ids with expressions that must be true, checked in order. They may use `rank` and `me`.
    requires: Pairs<String>,
    /// Commands to run after each rank is bought, with `rank` and `me`. A respec does not undo them.
    apply: Hook,
    /// Value ids, each with an expression in `rank` that is added to the profile's value.
    adds: Pairs<ExprText>,
});

record!(Levels {
    /// The XP that the next level costs, as an expression that may use `level` and `me`. Null marks the top level.
    tnl: ExprText,
    /// In place of `tnl`, with `tnl_rate`: XP from level 1 to level 2.
    base_tnl: Number<1>,
    /// Each level costs this many times the one before.
    tnl_rate: Number<0>,
    /// How many levels earned XP may bring at a time: `off`, `once` or `repeat` (`repeat`).
    auto_level: Choice<AutoLevel>,
    /// How many levels a killer may be above the victim at full XP (0).
    overlevel_threshold: Number,
    /// The share of XP lost for each level past that (0).
    overlevel_punish: Number<0>,
    /// A killer whose level less the victim's is below this gets a bonus (0).
    underlevel_threshold: Number,
    /// The share of XP added for each level that the victim is above the killer (0).
    underlevel_bonus: Number<0>,
});

listed!(Action folded by group {
    /// Reason ids with expressions that must be true, checked in order.
    requires: Pairs<String>,
    /// Stored paths, each with the amount that is taken from it. It is blocked unless all can be paid.
    costs: Pairs<ExprText>,
    /// Stored paths, each with the amount that is added to it. Giving `P.xp` acts as `xp` does.
    gives: Pairs<ExprText>,
    /// The commands that it runs.
    apply: Hook,
    /// How often `play` picks it, against 1 for any other move: a number, or an expression that is rounded down (1).
    weight: Formula<0, MOST_WEIGHT>,
    /// The heading under which screens fold it.
    group: String,
    /// Whether it is no move of a player's, so that only a hook can `do` it (false).
    helper: bool,
    /// Whether each player does it for themselves, as `do ACTION P`, with `me` (false).
    per_profile: bool,
    /// The profiles that do it, in place of the players. They may be NPCs.
    r#for as "for": Names,
});

listed!(Trigger {
    /// The moment at which it runs: `start`, `morning` or `level`. Give this or `when`.
    on: Choice<Moment>,
    /// An expression. It runs each time that this goes from false to true.
    when: String,
    /// Reason ids with expressions that must be true, or else that one run is lost.
    requires: Pairs<String>,
    /// The commands that it runs.
    apply: Hook,
    /// Whether it runs only the first time; with `me`, the first time for each profile (false).
    once: bool,
    /// Whether it runs for each player, with `me` (false; true on `level`).
    per_profile: bool,
    /// The profiles that it runs for, in place of the players. They may be NPCs.
    r#for as "for": Names,
});

listed!(Invariant {
    /// An expression that must stay true.
    holds: String where required,
});
