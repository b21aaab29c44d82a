//! The checked definitions that the rules read. Ids, titles and places are in the catalog.

use std::ops::{Index, RangeInclusive};

use crate::content::{Content, DeedRef, Entity, Expr, Guard, Id, Named, Op, Path, Place, Quantity, Rule};
use crate::language::{Kind, Scope, Stored, Symbol, Vital};

/// The `apply` of one entity.
#[derive(Debug)]
pub struct Hook {
    pub owner: Entity,
    pub lines: Vec<HookLine>,
}

/// One command of `apply`.
#[derive(Debug)]
pub struct HookLine {
    pub op: Op,
    pub text: String,
    pub place: Place,
}

#[derive(Debug, Default)]
pub struct Attribute {
    pub follows: Option<Id<Attribute>>,
    /// Those that follow it, directly or through others.
    pub followers: Vec<Id<Attribute>>,
    pub price: Option<i64>,
}

#[derive(Debug)]
pub struct Training {
    pub attribute: Id<Attribute>,
    pub difficulty: i64,
    pub default_penalty: Option<i64>,
    /// What each trait adds to attempts with it, in the order of the traits.
    pub modifiers: Vec<(Id<Trait>, i64)>,
}

#[derive(Debug)]
pub struct Trait {
    pub limitation: bool,
    pub modifiers: Vec<(Id<Training>, i64)>,
}

/// Where a vital's capacity comes from.
#[derive(Debug, Clone, Copy)]
pub enum Capacity {
    Authored(i64),
    Attribute(Id<Attribute>),
    None,
}

#[derive(Debug)]
pub struct Profile {
    pub npc: bool,
    pub capacities: [Capacity; 2],
    /// The training slots that it owns.
    pub slots: Vec<Id<Training>>,
    /// The milestones that it has a receipt for, in order.
    pub milestones: Vec<Id<Milestone>>,
    pub offers: Vec<Id<Offer>>,
}

impl Profile {
    pub fn capacity(&self, vital: Vital) -> Capacity {
        self.capacities[vital as usize]
    }

    pub fn has_receipt(&self, milestone: Id<Milestone>) -> bool {
        self.milestones.binary_search(&milestone).is_ok()
    }
}

#[derive(Debug)]
pub struct Milestone {
    pub points: i64,
    pub receipts: Vec<Id<Profile>>,
    pub award: Rule,
}

#[derive(Debug, Clone, Copy)]
pub enum Goods {
    Skill { training: Id<Training>, target: i64 },
    Attribute { attribute: Id<Attribute>, target: i64 },
    Trait { gained: Id<Trait>, cost: i64 },
    BuyOff { removed: Id<Trait>, cost: i64 },
}

#[derive(Debug)]
pub struct Offer {
    pub profile: Id<Profile>,
    pub goods: Goods,
    pub buy: Rule,
}

/// What a challenge is rolled against.
#[derive(Debug, Clone, Copy)]
pub enum Tested {
    Training(Id<Training>),
    Attribute(Id<Attribute>),
}

#[derive(Debug)]
pub struct Challenge {
    pub tested: Tested,
    pub modifier: i64,
    pub attempt: Rule,
    pub win: Rule,
}

#[derive(Debug, Default)]
pub struct SkillRules {
    pub floor: f64,
    pub ceiling: f64,
    pub default_gain: f64,
    pub cap_factor: f64,
    pub npc_multiplier: f64,
    pub place: Option<Place>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum AutoLevel {
    #[default]
    Off,
    Once,
    Repeat,
}

#[derive(Debug, Default)]
pub struct LevelRules {
    pub base_tnl: f64,
    pub tnl_rate: f64,
    pub auto_level: AutoLevel,
    pub overlevel_threshold: f64,
    pub overlevel_punish: f64,
    pub underlevel_threshold: f64,
    pub underlevel_bonus: f64,
    /// The engine keeps tnl for the first levels here, since a power is slow.
    pub early_tnl: std::sync::OnceLock<Vec<i64>>,
    pub place: Option<Place>,
}

#[derive(Debug, Default)]
pub struct Deed {
    /// By param; `None` is for work that names no param.
    pub evidence: Vec<(Option<Symbol>, Expr)>,
    pub jobs: Vec<Id<Job>>,
    /// The boards that have a template of this kind.
    pub boards: Vec<Id<Board>>,
}

#[derive(Debug)]
pub struct Job {
    pub deed: Option<DeedRef>,
    pub need: i64,
    pub money: i64,
    pub rep: i64,

    pub scope: Scope,
    pub group: Option<Id<Group>>,
    pub vendor: Option<String>,
    pub how: Option<String>,
    pub icon: Option<String>,
    pub take: Rule,
    pub ready: Rule,
    pub hand_in: Rule,
}

#[derive(Debug)]
pub struct Template {
    pub deed: DeedRef,
    pub need: RangeInclusive<i64>,
    pub money: Quantity,
    pub rep: Quantity,
    pub weight: u64,
    pub requires: Vec<Guard>,
    pub place: Place,
}

#[derive(Debug)]
pub struct Board {
    pub keep: i64,
    pub auto: bool,
    pub scope: Scope,
    pub templates: Vec<Template>,
}

/// A place for one post on a board.
#[derive(Debug)]
pub struct Slot {
    pub hand_in: Rule,
}

#[derive(Debug)]
pub struct Action {
    pub weight: u64,
    pub rule: Rule,
}

#[derive(Debug)]
pub struct Invariant {
    pub holds: Expr,
}

/// Entities that are no more than a name.
pub enum Var {}
pub enum Skill {}
pub enum Group {}

/// What a profile's dice are for. Each purpose has its own stream.
#[derive(Debug, Clone, Copy, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Dice {
    Chance,
    Growth,
    Kills,
    Attempts,
}

macro_rules! named {
    ($($type:ident $($section:ident)?),*) => {$(
        impl Named for $type {
            const KIND: Kind = Kind::$type;
        }
        $(impl Index<Id<$type>> for Content {
            type Output = $type;

            #[inline]
            fn index(&self, id: Id<$type>) -> &$type {
                &self.$section[id.index()]
            }
        })?
    )*};
}

named! {
    Var, Skill, Group, Slot slots, Dice, Attribute attributes, Training trainings, Trait traits, Profile profiles,
    Milestone milestones, Offer offers, Challenge challenges, Deed deeds, Job jobs, Board boards,
    Action actions, Invariant invariants
}

impl Index<Id<Hook>> for Content {
    type Output = Hook;

    #[inline]
    fn index(&self, id: Id<Hook>) -> &Hook {
        &self.hooks[id.index()]
    }
}

impl Goods {
    /// The profile's value that buying this changes.
    pub fn holding(self, profile: Id<Profile>) -> Path {
        match self {
            Self::Skill { training, .. } => profile.of(training, Stored::Points),
            Self::Attribute { attribute, .. } => profile.of(attribute, Stored::AttrRaw),
            Self::Trait { gained: it, .. } | Self::BuyOff { removed: it, .. } => {
                profile.of(it, Stored::HasTrait)
            }
        }
    }
}

impl Offer {
    pub fn holding(&self) -> Path {
        self.goods.holding(self.profile)
    }
}

impl Content {
    /// What proves work of this kind and param.
    pub fn evidence(&self, deed: DeedRef) -> Option<&Expr> {
        self[deed.kind].evidence.iter().find(|(param, _)| *param == deed.param).map(|(_, proof)| proof)
    }
}
