//! The content as rules with guards and effects. It overstates what can happen and never understates it,
//! so whatever the model rules out is ruled out in play.

use rustc_hash::FxHashMap;

use super::range::Range;
use super::rule::{ANYTHING, Guard, Key, Quantity, Rule, SOME_MORE, Way, amount, exactly};
use crate::content::{
    Amount, Challenge, Content, Entity, Expr, Goods, HookLine, Id, Job, Milestone, Offer, Op, Profile, Slot,
    Test,
};
use crate::engine::{Move, View, Work};
use crate::language::{Field, Holder, WorkState};

pub struct Model<'c> {
    pub content: &'c Content,
    pub rules: Vec<Rule<'c>>,
    index: FxHashMap<Key, usize>,
    /// Any slot may hold any kind of post.
    pub(super) strays: bool,
}

const ACTIVE: i64 = WorkState::Active as i64;
const READY: i64 = WorkState::Ready as i64;
const DONE: i64 = WorkState::Done as i64;

impl<'c> Model<'c> {
    /// The model holds for `start` and every state that play leads to from there.
    pub fn new(content: &'c Content, start: View) -> Self {
        let posts = |op: &Op| match op.innermost() {
            Op::Set(target, _) | Op::Add(target, _) | Op::Observe(target, _) => {
                target.path(None).is_some_and(|it| it.field.holder() == Holder::Post)
            }
            op => matches!(op, Op::Post(..)),
        };
        let strays = start.flag(Field::StrayPosts.into()) || content.hooks().any(|(_, line)| posts(&line.op));
        let mut model = Self { content, rules: Vec::new(), index: FxHashMap::default(), strays };
        model.world();
        content.ids().for_each(|job| model.job(job));
        content.ids().for_each(|slot| model.slot(slot));
        content.ids().for_each(|milestone| model.milestone(milestone));
        content.ids().for_each(|offer| model.offer(offer));
        content.ids().for_each(|challenge| model.challenge(challenge));
        let boosted = model
            .rules
            .iter()
            .flat_map(|rule| &rule.effects)
            .filter(|it| it.path.field == Field::Boons)
            .map(|it| it.path.owner());
        let boosted: std::collections::BTreeSet<_> =
            boosted.chain(start.state.lists.boons.iter().map(|boon| boon.profile)).collect();
        for profile in boosted {
            let mut expire = Rule::new(Key::Expire(profile), None);
            expire.effect(profile.at(Field::Boons), Way::Set, ANYTHING).reads.push(Field::Time.into());
            model.rules.push(expire);
        }
        model.index = model.rules.iter().enumerate().map(|(number, rule)| (rule.key, number)).collect();
        model
    }

    pub fn find(&self, key: Key) -> Option<usize> {
        self.index.get(&key).copied()
    }

    /// The rules whose firing means that a player got to the thing.
    pub fn rules_for(&self, entity: Entity) -> Vec<usize> {
        use crate::language::Kind;
        let (content, number) = (self.content, entity.number);
        let keys = match entity.kind {
            Kind::Job => vec![Key::Move(Move::HandIn(Work::Job(Id::new(number))))],
            Kind::Offer => vec![Key::Move(Move::Buy(Id::new(number)))],
            Kind::Action => vec![Key::Move(Move::Do(Id::new(number)))],
            Kind::Challenge => {
                content.ids().map(|profile| Key::Move(Move::Attempt(profile, Id::new(number)))).collect()
            }
            _ => content[Id::<Milestone>::new(number)]
                .receipts
                .iter()
                .map(|&it| Key::Award(it, Id::new(number)))
                .collect(),
        };
        keys.into_iter().filter_map(|key| self.find(key)).collect()
    }

    fn finish(&mut self, mut rule: Rule<'c>, hook: &'c [HookLine]) {
        for line in hook {
            self.translate(&mut rule, &line.op, 1.0);
        }
        self.rules.push(rule);
    }

    fn world(&mut self) {
        let content = self.content;
        let mut morning = Rule::new(Key::Move(Move::Morning), None);
        self.translate(&mut morning, &Op::Morning, 1.0);
        self.rules.push(morning);
        for id in content.ids() {
            let mut act = Rule::new(Key::Move(Move::Do(id)), None);
            act.require(&content[id].requires);
            self.finish(act, &content[id].apply);
        }
    }

    fn job(&mut self, id: Id<Job>) {
        let (content, job, work) = (self.content, &self.content[id], Work::Job(id));
        let mut take = Rule::new(Key::Move(Move::Take(id)), None);
        take.turns(content, work.state(), WorkState::Offered as i64, ACTIVE);
        take.guards.extend(job.minrep.map(|least| Guard::AtLeast(job.scope.at(Field::Rep), least)));
        take.guards.extend((job.minstage > 0).then(|| Guard::AtLeast(Field::Stage.into(), job.minstage)));
        take.require(&job.requires);
        take.set(work.ahead(), 0);
        self.rules.push(take);
        self.progress(work, job.need, job.deed.and_then(|deed| content.evidence(deed)));
        let mut force = Rule { spontaneous: false, ..Rule::new(Key::Force(id), None) };
        force.turns(content, work.state(), ACTIVE, READY);
        self.rules.push(force);
        let mut pay = Rule::new(Key::Move(Move::HandIn(work)), None);
        pay.turns(content, work.state(), READY, DONE);
        pay.add(job.scope.at(Field::Money), job.money);
        pay.add(job.scope.at(Field::Rep), job.rep);
        if let Some(group) = job.group {
            pay.add(group.at(Field::GroupDone), 1);
        }
        self.finish(pay, &job.apply);
    }

    fn progress(&mut self, work: Work, need: i64, proofs: impl IntoIterator<Item = &'c Expr>) {
        for (number, proof) in proofs.into_iter().enumerate() {
            let mut prove = Rule::new(Key::Prove(work, number), None);
            prove.guards.extend([
                Guard::Is(work.state(), ACTIVE),
                Guard::Is(work.scope(self.content).at(Field::Kept), 1),
            ]);
            prove
                .effect(work.have(), Way::Set, Quantity::Floored(proof, Range::ANY))
                .reads
                .push(work.ahead());
            prove.effect(work.ahead(), Way::Set, SOME_MORE).reads.push(work.have());
            self.rules.push(prove);
        }
        if need > 0 {
            let mut meet = Rule::new(Key::Meet(work), None);
            meet.guards.extend([Guard::Is(work.state(), ACTIVE), Guard::AtLeast(work.have(), need)]);
            meet.set(work.state(), READY);
            // Progress stops at the need, and evidence less a baseline can be anything below the evidence.
            meet.effect(work.have(), Way::Set, Quantity::Within(Range::between(0.0, need as f64)));
            self.rules.push(meet);
        }
    }

    fn slot(&mut self, slot: Id<Slot>) {
        let (content, work) = (self.content, Work::Post(slot));
        let (id, _) = content.board_of(slot);
        let board = &content[id];
        for (number, template) in board.templates.iter().enumerate() {
            let mut draw = Rule::new(Key::Draw(slot, number), None);
            draw.require(&template.requires);
            let need = Range::between(*template.need.start() as f64, *template.need.end() as f64);
            let reward = |it: &'c Amount| {
                if let Amount::Computed(expr) = it { Quantity::Floored(expr, need) } else { amount(it) }
            };
            Self::put_up(
                &mut draw,
                slot,
                [Quantity::Within(need), reward(&template.money), reward(&template.rep)],
            );
            draw.add(id.at(Field::Serial), 1);
            draw.effects
                .iter_mut()
                .for_each(|effect| (effect.lucky, effect.reads) = (true, vec![Field::Day.into()]));
            self.rules.push(draw);
        }
        let proofs: Vec<_> = match self.strays {
            true => content.deeds.iter().flat_map(|deed| &deed.evidence).map(|(_, proof)| proof).collect(),
            false => board.templates.iter().filter_map(|it| content.evidence(it.deed)).collect(),
        };
        self.progress(work, 1, proofs);
        let mut pay = Rule::new(Key::Move(Move::HandIn(work)), None);
        pay.guards.push(Guard::Is(work.state(), READY));
        pay.effect(work.state(), Way::Set, Quantity::Within(Range::between(0.0, DONE as f64))).lucky = true;
        pay.effect(board.scope.at(Field::Money), Way::Add(1.0), Quantity::Stored(slot.at(Field::PostMoney)));
        pay.effect(board.scope.at(Field::Rep), Way::Add(1.0), Quantity::Stored(slot.at(Field::PostRep)));
        pay.add(id.at(Field::Total), 1);
        self.finish(pay, &board.apply);
    }

    /// The quantities are the need, the money and the rep.
    pub(super) fn put_up(rule: &mut Rule<'c>, slot: Id<Slot>, [need, money, rep]: [Quantity<'c>; 3]) {
        for field in Holder::Post.fields() {
            let quantity = match field {
                Field::PostState => exactly(ACTIVE),
                Field::PostHave | Field::PostAhead => exactly(0),
                Field::PostNeed => need,
                Field::PostMoney => money,
                Field::PostRep => rep,
                _ => ANYTHING,
            };
            rule.effect(slot.at(field), Way::Set, quantity);
        }
    }

    fn milestone(&mut self, id: Id<Milestone>) {
        let milestone = &self.content[id];
        for &profile in &milestone.receipts {
            let mut award = Rule { spontaneous: false, ..Rule::new(Key::Award(profile, id), Some(profile)) };
            award.turns(self.content, profile.of(id, Field::Claimed), 0, 1);
            award.require(&milestone.requires);
            award.add(profile.at(Field::Earned), milestone.points);
            award.add(profile.at(Field::Unspent), milestone.points);
            self.finish(award, &milestone.apply);
        }
    }

    fn offer(&mut self, id: Id<Offer>) {
        let (content, offer) = (self.content, &self.content[id]);
        let (profile, holding) = (offer.profile, offer.holding());
        let mut buy = Rule::new(Key::Move(Move::Buy(id)), Some(profile));
        buy.turns(content, id.at(Field::Purchased), 0, 1);
        buy.guards.push(Guard::Is(id.at(Field::Unlocked), 1));
        buy.guards.extend(offer.needs_downtime.then(|| Guard::Is(profile.at(Field::Downtime), 1)));
        buy.require(&offer.requires);
        buy.guards.push(Guard::Affordable(id));
        buy.effect(id.at(Field::Paid), Way::Set, SOME_MORE);
        buy.effect(
            profile.at(Field::Unspent),
            Way::Add(1.0),
            Quantity::Within(Range::between(f64::NEG_INFINITY, 0.0)),
        );
        match offer.goods {
            Goods::Skill { target, .. } => buy.set(holding, target),
            Goods::Attribute { attribute, target } => {
                buy.set(holding, target);
                for &follower in &content[attribute].followers {
                    buy.effect(profile.of(follower, Field::AttrRaw), Way::Add(1.0), SOME_MORE);
                }
            }
            Goods::Trait { .. } => buy.set(holding, 1),
            Goods::BuyOff { .. } => buy.set(holding, 0),
        }
        buy.add(profile.at(Field::Revision), 1);
        offer.reopens.iter().for_each(|challenge| buy.add(challenge.at(Field::ChallengeRevision), 1));
        self.finish(buy, &offer.apply);
    }

    fn challenge(&mut self, id: Id<Challenge>) {
        let (content, challenge) = (self.content, &self.content[id]);
        for profile in content.ids::<Profile>() {
            let key = Key::Move(Move::Attempt(profile, id));
            if content[profile].npc && !self.hooks_attempt(id) {
                continue;
            }
            let mut reads = vec![
                id.at(Field::ChallengeRevision),
                profile.of(id, Field::AttemptRevision),
                profile.of(id, Field::AttemptFaces),
            ];
            match challenge.test {
                Test::Attribute(attribute) => {
                    content.inputs(profile.of(attribute, Field::AttrValue), &mut reads)
                }
                Test::Training(training) => {
                    content.inputs(profile.of(training, Field::Score), &mut reads);
                    let modifies = |&it: &Id<crate::content::Trait>| {
                        content[it].modifiers.iter().any(|(of, _)| *of == training)
                    };
                    reads.extend(content.ids().filter(modifies).map(|it| profile.of(it, Field::HasTrait)));
                }
            }
            let mut attempt = Rule { spontaneous: !content[profile].npc, ..Rule::new(key, Some(profile)) };
            attempt.turns(content, id.at(Field::Completed), 0, 1);
            attempt.guards.push(Guard::MayRoll(profile, id, reads));
            for field in Holder::Attempt.fields() {
                attempt.effect(profile.of(id, field), Way::Set, ANYTHING).lucky = field == Field::AttemptRoll;
            }
            self.finish(attempt, &challenge.apply);
        }
    }

    fn hooks_attempt(&self, id: Id<Challenge>) -> bool {
        self.content.hooks().any(|(_, line)| matches!(line.op.innermost(), Op::Attempt(_, it) if *it == id))
    }
}
