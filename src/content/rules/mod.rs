//! The built-in moves, as guards, writes and effects. Each is described here and nowhere else.

mod formula;

use self::formula::{at_most, enough_are, greater_of, is_not, literal, minus, number, times, value};
use super::{
    Amount, Attribute, Challenge, Effect, Entity, Exchange, Expr, ExprType, Goods, Group, Guard, Hook, Id,
    Job, JobLinks, Milestone, Moment, Offer, Path, PathRef, Points, Profile, Quantity, Rule, Slot, Subjects,
    Test, Transfer, Unmet, Wording, Work,
};
use crate::language::expression::{Comparison, Node, Term};
use crate::language::{Derived, Reason, Scope, Stored, Value, WorkState};

pub const SECONDS_A_DAY: i64 = 86_400;
/// No purchase may take an attribute past this.
pub const HIGHEST_SCORE: i64 = 100;
/// 3d6 cannot roll under this.
pub const LOWEST_TARGET: i64 = 3;

/// What a designer adds to a move.
pub struct Authored {
    pub requires: Vec<Guard>,
    pub apply: Id<Hook>,
}

fn mine(field: Stored) -> PathRef {
    PathRef::Mine(Path { field, owner: 0, item: 0 })
}

pub fn morning() -> Rule {
    Rule::default()
        .add(Path::from(Stored::Day), 1)
        .add(Path::from(Stored::Time), SECONDS_A_DAY)
        .then(Effect::RunTriggers(Moment::Morning))
        .then(Effect::RollBoards)
}

pub fn wait(seconds: Amount) -> Rule {
    Rule::default()
        .add(Path::from(Stored::Time), Quantity::Argument { amount: seconds, least: 0, name: "SECONDS" })
}

pub fn action(subjects: &Subjects, authored: Authored, terms: Terms) -> Rule {
    let is_for = subjects.0.clone().map(|profiles| Guard {
        test: Test::IsFor(profiles),
        refusal: Unmet::Blocked(Reason::NotFor),
        wording: Wording::Silent,
    });
    terms
        .added_to(Rule::default().guards(is_for).guards(authored.requires))
        .then(Effect::Hook(authored.apply))
}

/// `fired` is where a trigger that runs once remembers that it has.
pub fn trigger(fired: Option<PathRef>, authored: Authored) -> Rule {
    let once = |fired| {
        Rule::default().guard(Test::is(fired, false), Unmet::Reused, Wording::Silent).set(fired, true)
    };
    fired.map(once).unwrap_or_default().guards(authored.requires).then(Effect::Hook(authored.apply))
}

/// An entry's `costs` and `gives`: each a path, with an amount that fits it.
pub struct Terms {
    pub owner: Entity,
    /// With the least that paying may leave.
    pub costs: Vec<(PathRef, Expr, Value)>,
    pub gives: Vec<Transfer>,
}

impl Terms {
    pub fn added_to(self, mut rule: Rule) -> Rule {
        let mut transfers = Vec::new();
        for (target, cost, least) in self.costs {
            let (span, room) = (cost.root.span.clone(), minus(value(target), literal(least)));
            let is_affordable = Node {
                span: span.clone(),
                term: Term::Compare(Comparison::AtMost, [cost.root.clone(), room].into()),
            };
            let test = Test::Holds(Expr { root: is_affordable, ty: ExprType::Truth, ..cost.clone() }.into());
            rule = rule.guard(test, Unmet::Blocked(Reason::TooLittle), Wording::Cost(target));
            let amount = Expr { root: Node { span, term: Term::Negate(cost.root.clone().into()) }, ..cost };
            transfers.push(Transfer { target, amount, is_earned: false });
        }
        transfers.extend(self.gives);
        Rule {
            exchange: (!transfers.is_empty()).then(|| Exchange { owner: self.owner, transfers }.into()),
            ..rule
        }
    }
}

fn link_guards(links: &JobLinks) -> Vec<Guard> {
    let state = |job: &Id<Job>| job.at(Stored::JobState);
    let guard = |reason, words| {
        move |test| Guard { test, refusal: Unmet::Blocked(reason), wording: Wording::OtherJobs(words) }
    };
    let after: Vec<_> = match links.after_need == links.after.len() {
        true => links
            .after
            .iter()
            .map(|job| Test::is(state(job), WorkState::Done))
            .map(guard(Reason::After, "after"))
            .collect(),
        false => vec![guard(Reason::After, "after enough of")(enough_are(
            links.after_need,
            links.after.iter().map(state),
            Value::Text(WorkState::Done.into()),
        ))],
    };
    let excludes = links.excludes.iter().map(|job| Test::is(state(job), WorkState::Offered));
    after.into_iter().chain(excludes.map(guard(Reason::Excluded, "not with"))).collect()
}

pub fn abandon(job: Id<Job>) -> Rule {
    let (work, not_active) = (Work::Job(job), Unmet::Blocked(Reason::NotActive));
    Rule::default()
        .guard(Test::at_least(work.state(), WorkState::Active.into()), not_active, Wording::Silent)
        .guard(Test::is_not(work.state(), WorkState::Done), not_active, Wording::Silent)
        .set(work.state(), WorkState::Offered)
        .set(work.have(), 0)
        .set(work.ahead(), 0)
}

pub fn take(
    job: Id<Job>,
    links: &JobLinks,
    scope: Scope,
    minrep: Option<i64>,
    minstage: i64,
    requires: Vec<Guard>,
) -> Rule {
    let least = |name, path, least, reason| Guard {
        test: Test::at_least(path, least),
        refusal: Unmet::Blocked(reason),
        wording: Wording::Least(name),
    };
    Rule::default()
        .guard(Test::is(job.at(Stored::JobState), WorkState::Offered), Unmet::Reused, Wording::Silent)
        .guards(link_guards(links))
        .guards(minrep.map(|minrep| least("minrep", scope.at(Stored::Rep), minrep, Reason::LowRep)))
        .guards((minstage > 0).then(|| least("minstage", Stored::Stage.into(), minstage, Reason::EarlyStage)))
        .guards(requires)
        .set(job.at(Stored::JobState), WorkState::Active)
        .then(Effect::CountEarlierEvidence(job))
}

/// Its guards are also those of every command that moves an active job.
pub fn ready(job: Id<Job>) -> Rule {
    let state = job.at(Stored::JobState);
    Rule::default()
        .guard(
            Test::at_least(state, WorkState::Active.into()),
            Unmet::Blocked(Reason::NotActive),
            Wording::Silent,
        )
        .guard(Test::is(state, WorkState::Active), Unmet::Reused, Wording::Silent)
        .then(Effect::MakeReady(Work::Job(job)))
}

fn hand_in(work: Work, scope: Scope, [money, rep]: [Quantity; 2], tally: Option<Path>) -> Rule {
    let paid = Rule::default()
        .guard(Test::is_not(work.state(), WorkState::Done), Unmet::Reused, Wording::Silent)
        .guard(
            Test::is(work.state(), WorkState::Ready),
            Unmet::Blocked(Reason::NotReady),
            Wording::Finished(work),
        )
        .set(work.state(), WorkState::Done)
        .add(scope.at(Stored::Money), money)
        .add(scope.at(Stored::Rep), rep);
    tally.into_iter().fold(paid, |rule, tally| rule.add(tally, 1)).then(Effect::ReportPayment(work))
}

pub fn hand_in_job(
    job: Id<Job>,
    scope: Scope,
    reward: [Quantity; 2],
    group: Option<Id<Group>>,
    apply: Id<Hook>,
) -> Rule {
    hand_in(Work::Job(job), scope, reward, group.map(|group| group.at(Stored::GroupDone)))
        .then(Effect::Hook(apply))
}

/// `total` counts the board's paid posts.
pub fn hand_in_post(slot: Id<Slot>, scope: Scope, total: Path, refill: bool, apply: Id<Hook>) -> Rule {
    let reward = [Stored::PostMoney, Stored::PostRep].map(|field| Quantity::Cell(slot.at(field)));
    let paid = hand_in(Work::Post(slot), scope, reward, Some(total));
    if refill { paid.then(Effect::Refill(slot)) } else { paid }.then(Effect::Hook(apply))
}

pub fn award(milestone: Id<Milestone>, points: i64, authored: Authored) -> Rule {
    Rule { points: Points::Gain(points), ..Rule::default() }
        .guard(Test::HasReceipt(milestone), Unmet::Blocked(Reason::NoReceipt), Wording::Silent)
        .guard(Test::is(milestone.mine(Stored::Claimed), false), Unmet::Reused, Wording::Unclaimed)
        .guards(authored.requires)
        .add(mine(Stored::Earned), points)
        .add(mine(Stored::Unspent), points)
        .set(milestone.mine(Stored::Claimed), true)
        .set(milestone.mine(Stored::Gained), points)
        .then(Effect::RequireInBounds(mine(Stored::Earned)))
        .then(Effect::Hook(authored.apply))
}

pub fn unlock(offer: Id<Offer>) -> Rule {
    let unlocked = offer.at(Stored::Unlocked);
    Rule::default().guard(Test::is(unlocked, false), Unmet::Reused, Wording::Silent).set(unlocked, true)
}

pub fn reopen(rule: Rule, challenge: Id<Challenge>) -> Rule {
    rule.add(challenge.at(Stored::ChallengeRevision), 1)
}

/// The terms of one offer.
pub struct Sale<'a> {
    pub offer: Id<Offer>,
    pub profile: Id<Profile>,
    pub goods: Goods,
    /// The price of each step towards a target.
    pub rate: i64,
    /// The attributes that rise with the one that is sold.
    pub followers: &'a [Id<Attribute>],
    pub needs_downtime: bool,
    pub reopens: Vec<Id<Challenge>>,
}

pub fn buy(sale: Sale, authored: Authored) -> Rule {
    let Sale { offer, profile, goods, .. } = sale;
    let (holding, unspent) = (goods.holding(profile), profile.at(Stored::Unspent));
    // There is at least one step to buy, or the purchase is `reused`. Saying so keeps a proof's bounds tight.
    let steps_to = |target| greater_of(minus(number(target), value(holding)), number(1));
    let (bought, lacks_it, price) = match goods {
        Goods::Skill { target, .. } | Goods::Attribute { target, .. } => (
            target,
            Test::Cell(holding.into(), Comparison::Less, target),
            times(steps_to(target), number(sale.rate)),
        ),
        Goods::Trait { cost, .. } => (1, Test::is(holding, false), number(cost)),
        Goods::BuyOff { cost, .. } => (0, Test::is(holding, true), number(cost)),
    };
    let flag = |path, reason, adjective| Guard {
        test: Test::is(path, true),
        refusal: Unmet::Blocked(reason),
        wording: Wording::Flag(adjective),
    };
    let score = |follower| profile.of(follower, Stored::AttrRaw);
    let fits = |&follower: &Id<Attribute>| Guard {
        test: at_most(steps_to(bought), minus(number(HIGHEST_SCORE), value(score(follower)))),
        refusal: Unmet::Blocked(Reason::AttributeLimit),
        wording: Wording::FollowerFits(offer, follower),
    };
    let mut rule = Rule { points: Points::Price(price.clone().into()), ..Rule::default() }
        .guard(Test::is(offer.at(Stored::Purchased), false), Unmet::Reused, Wording::NotBought(offer))
        .guard(lacks_it, Unmet::Reused, Wording::Price(offer))
        .guards([flag(offer.at(Stored::Unlocked), Reason::Locked, "unlocked")])
        .guards(
            sale.needs_downtime
                .then(|| flag(profile.at(Stored::Downtime), Reason::DowntimeRequired, "in downtime")),
        )
        .guards(sale.followers.iter().map(fits))
        .guards(authored.requires)
        .guard(
            at_most(price.clone(), value(unspent)),
            Unmet::Blocked(Reason::InsufficientPoints),
            Wording::Affordable(offer),
        )
        .set(offer.at(Stored::Purchased), true)
        // A hook may have put the offer back on sale; what it cost before moves to `spent_otherwise`.
        .add(profile.at(Stored::SpentOtherwise), Quantity::Cell(offer.at(Stored::Paid)))
        .set(offer.at(Stored::Paid), price.clone())
        .add(unspent, minus(number(0), price))
        .set(holding, bought);
    for &follower in sale.followers {
        rule = rule.add(score(follower), steps_to(bought));
    }
    sale.reopens
        .into_iter()
        .fold(rule.add(profile.at(Stored::Revision), 1), reopen)
        .then(Effect::Hook(authored.apply))
}

fn unless_completed(challenge: Id<Challenge>, wording: Wording) -> Rule {
    Rule::default().guard(Test::is(challenge.at(Stored::Completed), false), Unmet::Complete, wording)
}

pub fn attempt(challenge: Id<Challenge>) -> Rule {
    let target = || value(challenge.mine(Derived::AttemptTarget));
    let untried = is_not(
        value(challenge.mine(Stored::AttemptRevision)),
        value(challenge.at(Stored::ChallengeRevision)),
    );
    unless_completed(challenge, Wording::NotCompleted)
        .guard(untried, Unmet::Reused, Wording::Untried(challenge))
        .guard(
            is_not(target(), literal(Value::Null)),
            Unmet::Blocked(Reason::TrainingRequired),
            Wording::Silent,
        )
        .guard(
            at_most(number(LOWEST_TARGET), target()),
            Unmet::Blocked(Reason::TooDifficult),
            Wording::Target(challenge),
        )
        .then(Effect::RollAttempt(challenge))
}

pub fn win(challenge: Id<Challenge>, apply: Id<Hook>) -> Rule {
    unless_completed(challenge, Wording::Silent)
        .set(challenge.at(Stored::Completed), true)
        .then(Effect::Hook(apply))
}
