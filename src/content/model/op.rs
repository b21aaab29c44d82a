//! Game commands, compiled: every name is an id, so running one does no string work.

use crate::content::{
    Action, Attribute, Board, Catalog, Challenge, Deed, Expr, Id, Job, Milestone, Offer, Operand, Profile,
    Skill,
};
use crate::language::{BoonClass, Reason, Scope, Status, Symbol, Value, Vital};

/// A profile as a command names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Who {
    Me,
    Named(Id<Profile>),
}

impl Who {
    #[inline]
    pub fn or(self, me: Option<Id<Profile>>) -> Option<Id<Profile>> {
        if let Self::Named(profile) = self { Some(profile) } else { me }
    }
}

/// A number in a command.
#[derive(Debug, Clone)]
pub enum Amount {
    Fixed(Value),
    Computed(Box<Expr>),
}

impl From<i64> for Amount {
    fn from(n: i64) -> Self {
        Self::Fixed(n.into())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Publish {
    No,
    Yes,
}

/// A skill's ancestors from the root down, and then the skill. Never empty.
pub type Lineage = smallvec::SmallVec<[Id<Skill>; 4]>;

/// `KIND[:PARAM]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct DeedRef {
    pub kind: Id<Deed>,
    pub param: Option<Symbol>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BoonTarget {
    Skill(Id<Skill>),
    Attribute(Id<Attribute>),
    Vital(Vital),
}

#[derive(Debug, Clone)]
pub enum Op {
    Award(Who, Id<Milestone>, Publish),
    Buy(Id<Offer>, Publish),
    Unlock(Id<Offer>),
    Attempt(Who, Id<Challenge>),
    Reopen(Id<Challenge>),
    Use(Who, Lineage, Option<Amount>),
    Improve(Who, Lineage, Option<Amount>),
    AddSkill(Who, Lineage, Amount),
    RemoveSkill(Who, Id<Skill>),
    WipeSkills(Who),
    Xp(Who, Amount),
    Advance(Who),
    Kill {
        killer: Who,
        victim: Who,
    },
    SetLevel(Who, Amount),
    Boon {
        who: Who,
        target: BoonTarget,
        amount: Amount,
        seconds: Amount,
        name: Symbol,
    },
    Dispel(Who, Symbol),
    Take(Id<Job>),
    Ready(Id<Job>),
    HandIn(Id<Job>),
    Complete(Id<Job>),
    SetHave(Id<Job>, Amount),
    AddHave(Id<Job>, Amount),
    Mark(Id<Job>, Amount),
    /// With no scope, it counts in the kept ones.
    Count(Option<Scope>, DeedRef, Amount),
    HandInPost(Id<Board>, Amount),
    /// The amounts are the slot, the need, the money and the rep.
    Post(Id<Board>, DeedRef, Box<[Amount; 4]>),
    RollBoards,
    Morning,
    Wait(Amount),
    Do(Id<Action>),
    Fail(Reason),
    Set(Operand, Box<Expr>),
    Add(Operand, Box<Expr>),
    Observe(Operand, Box<Expr>),
    Repeat(Amount, Box<Op>),
    Reseed(u64),
    Expect(Box<Expr>),
}

impl Op {
    /// Whether ending so means that the rules did not let it happen: it is blocked, or it can happen only
    /// once and has happened.
    pub fn is_refused(&self, status: Status) -> bool {
        let happens_once = matches!(
            self,
            Self::Take(_)
                | Self::HandIn(_)
                | Self::HandInPost(..)
                | Self::Complete(_)
                | Self::Buy(..)
                | Self::Award(..)
        );
        status == Status::Blocked || status == Status::Reused && happens_once
    }

    /// The path that an `observe` reports on.
    pub fn observed(&self) -> Option<crate::content::Path> {
        if let Self::Observe(target, _) = self.innermost() { target.path(None) } else { None }
    }

    /// The command that is run, however many `repeat`s surround it.
    pub fn innermost(&self) -> &Self {
        if let Self::Repeat(_, inner) = self { inner.innermost() } else { self }
    }
}

impl Catalog {
    pub fn display_deed(&self, deed: DeedRef) -> String {
        deed.param
            .map_or_else(|| self.name(deed.kind).into(), |param| format!("{}:{param}", self.name(deed.kind)))
    }

    pub fn display_target(&self, target: BoonTarget) -> (BoonClass, &'static str) {
        match target {
            BoonTarget::Skill(skill) => (BoonClass::Skill, self.name(skill)),
            BoonTarget::Attribute(attribute) => (BoonClass::Attribute, self.name(attribute)),
            BoonTarget::Vital(vital) => (BoonClass::Vital, vital.into()),
        }
    }
}
