//! Game commands with typed arguments. Each displays as the line that a log holds.

use std::fmt;

use super::{ActionId, BoardId, ChallengeId, DeedId, JobId, MilestoneId, OfferId, ProfileId, Query};
use crate::language::{BoonClass, Scope, Value};

/// A game command. The variants are the verbs of the reference page, with their arguments in order.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Command<'a> {
    /// `award P MILESTONE`
    Award(ProfileId, MilestoneId),
    /// `buy OFFER`
    Buy(OfferId),
    /// An award or a purchase that also emits `rpg.progress`.
    Publish(&'a Command<'a>),
    /// `unlock OFFER`
    Unlock(OfferId),
    /// `attempt P CHALLENGE`
    Attempt(ProfileId, ChallengeId),
    /// `reopen CHALLENGE`
    Reopen(ChallengeId),
    /// `use P SKILL [BOUND]`
    Use(ProfileId, &'a str, Option<f64>),
    /// `improve P SKILL [BOUND]`
    Improve(ProfileId, &'a str, Option<f64>),
    /// `add-skill P SKILL VALUE`
    AddSkill(ProfileId, &'a str, f64),
    /// `remove-skill P SKILL`
    RemoveSkill(ProfileId, &'a str),
    /// `wipe-skills P`
    WipeSkills(ProfileId),
    /// `xp P AMOUNT`
    Xp(ProfileId, i64),
    /// `advance P`
    Advance(ProfileId),
    /// `kill P VICTIM`
    Kill(ProfileId, ProfileId),
    /// `set-level P LEVEL`
    SetLevel(ProfileId, i64),
    /// `boon P CLASS TARGET AMOUNT SECONDS NAME`
    Boon(ProfileId, BoonClass, &'a str, i64, i64, &'a str),
    /// `dispel P NAME`
    Dispel(ProfileId, &'a str),
    /// `take JOB`
    Take(JobId),
    /// `ready JOB`
    Ready(JobId),
    /// `hand-in JOB`
    HandIn(JobId),
    /// `complete JOB`
    Complete(JobId),
    /// `set-have JOB N`
    SetHave(JobId, i64),
    /// `add-have JOB N`
    AddHave(JobId, i64),
    /// `mark JOB BIT`
    Mark(JobId, u8),
    /// `count KIND[:PARAM] N`
    Count(DeedId, Option<&'a str>, i64),
    /// `count-in SCOPE KIND[:PARAM] N`
    CountIn(Scope, DeedId, Option<&'a str>, i64),
    /// `hand-in-post BOARD SLOT`
    HandInPost(BoardId, usize),
    /// `post BOARD SLOT KIND[:PARAM] NEED MONEY REP`
    Post(BoardId, usize, DeedId, Option<&'a str>, i64, i64, i64),
    /// `roll-boards`
    RollBoards,
    /// `morning`
    Morning,
    /// `wait SECONDS`
    Wait(i64),
    /// `do ACTION`
    Do(ActionId),
    /// `set PATH VALUE`
    Set(&'a Query, Value),
    /// `add PATH AMOUNT`
    Add(&'a Query, Value),
    /// `observe PATH VALUE`
    Observe(&'a Query, Value),
    /// `repeat N COMMAND`
    Repeat(u64, &'a Command<'a>),
    /// Any game command as text. Its comment, if it has one, is its note in the log.
    Line(&'a str),
}

/// A text that stays one argument, whatever it holds.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            text if crate::language::check_id(crate::language::Kind::Skill, text).is_ok() => {
                f.write_str(text)
            }
            text if !text.contains('"') => write!(f, "\"{text}\""),
            text if !text.contains('\'') => write!(f, "'{text}'"),
            text => write!(f, "\"{}\"", text.replace('"', "”")),
        }
    }
}

impl fmt::Display for Command<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = |bound: Option<f64>| bound.map(|x| format!(" {x:?}")).unwrap_or_default();
        let param = |param: Option<&str>| param.map(|name| format!(":{}", Quoted(name))).unwrap_or_default();
        match *self {
            Self::Award(who, milestone) => write!(f, "award {who} {milestone}"),
            Self::Buy(offer) => write!(f, "buy {offer}"),
            Self::Publish(command) => write!(f, "{command} publish"),
            Self::Unlock(offer) => write!(f, "unlock {offer}"),
            Self::Attempt(who, challenge) => write!(f, "attempt {who} {challenge}"),
            Self::Reopen(challenge) => write!(f, "reopen {challenge}"),
            Self::Use(who, skill, most) => write!(f, "use {who} {}{}", Quoted(skill), bound(most)),
            Self::Improve(who, skill, most) => write!(f, "improve {who} {}{}", Quoted(skill), bound(most)),
            Self::AddSkill(who, skill, value) => write!(f, "add-skill {who} {} {value:?}", Quoted(skill)),
            Self::RemoveSkill(who, skill) => write!(f, "remove-skill {who} {}", Quoted(skill)),
            Self::WipeSkills(who) => write!(f, "wipe-skills {who}"),
            Self::Xp(who, amount) => write!(f, "xp {who} {amount}"),
            Self::Advance(who) => write!(f, "advance {who}"),
            Self::Kill(who, victim) => write!(f, "kill {who} {victim}"),
            Self::SetLevel(who, level) => write!(f, "set-level {who} {level}"),
            Self::Boon(who, class, target, amount, seconds, name) => {
                write!(f, "boon {who} {class} {} {amount} {seconds} {}", Quoted(target), Quoted(name))
            }
            Self::Dispel(who, name) => write!(f, "dispel {who} {}", Quoted(name)),
            Self::Take(job) => write!(f, "take {job}"),
            Self::Ready(job) => write!(f, "ready {job}"),
            Self::HandIn(job) => write!(f, "hand-in {job}"),
            Self::Complete(job) => write!(f, "complete {job}"),
            Self::SetHave(job, n) => write!(f, "set-have {job} {n}"),
            Self::AddHave(job, n) => write!(f, "add-have {job} {n}"),
            Self::Mark(job, bit) => write!(f, "mark {job} {bit}"),
            Self::Count(deed, of, n) => write!(f, "count {deed}{} {n}", param(of)),
            Self::CountIn(scope, deed, of, n) => write!(f, "count-in {scope} {deed}{} {n}", param(of)),
            Self::HandInPost(board, slot) => write!(f, "hand-in-post {board} {slot}"),
            Self::Post(board, slot, deed, of, need, money, rep) => {
                write!(f, "post {board} {slot} {deed}{} {need} {money} {rep}", param(of))
            }
            Self::RollBoards => f.write_str("roll-boards"),
            Self::Morning => f.write_str("morning"),
            Self::Wait(seconds) => write!(f, "wait {seconds}"),
            Self::Do(action) => write!(f, "do {action}"),
            Self::Set(path, value) => write!(f, "set {} {}", path.expr.text, value.literal()),
            Self::Add(path, amount) => write!(f, "add {} {}", path.expr.text, amount.literal()),
            Self::Observe(path, value) => write!(f, "observe {} {}", path.expr.text, value.literal()),
            Self::Repeat(times, command) => write!(f, "repeat {times} {command}"),
            Self::Line(text) => f.write_str(text),
        }
    }
}
