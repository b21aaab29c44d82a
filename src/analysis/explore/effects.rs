//! What each command of a hook may do, in the terms of the model.

use super::model::Model;
use super::range::Range;
use super::rule::{ANYTHING, Key, Quantity, Rule, SOME_MORE, Way, amount, any_skill, exactly};
use crate::content::{Amount, AutoLevel, DeedRef, Expr, Id, Op, Profile, Slot, Who};
use crate::engine::{Move, Work};
use crate::language::{Field, Holder, Type, WorkState};

impl<'c> Model<'c> {
    /// Adds what a hook's command may do, `times` over, to the rule.
    pub(super) fn translate(&self, rule: &mut Rule<'c>, op: &'c Op, times: f64) {
        let (content, me, add) = (self.content, rule.me, Way::Add(times));
        let who = |who: &Who| who.or(me).unwrap_or(Id::new(0));
        let earn = |rule: &mut Rule<'c>, profile: Id<Profile>, lucky: bool, by: Option<&'c Amount>| {
            let levels = match content.levels.auto_level {
                AutoLevel::Off if lucky || by.is_some() => exactly(0),
                AutoLevel::Repeat => SOME_MORE,
                _ => Quantity::Within(Range::between(0.0, 1.0)),
            };
            let [xp, level] = [Field::Xp, Field::Level].map(|field| profile.at(field));
            for (path, way, quantity) in [(xp, Way::Set, SOME_MORE), (level, add, levels)] {
                let effect = rule.effect(path, way, quantity);
                (effect.lucky, effect.reads) = (lucky, vec![xp, level]);
            }
            rule.conditions.extend(by.and_then(computed));
        };
        match op {
            Op::Award(profile, milestone, _) => rule.calls.push(Key::Award(who(profile), *milestone)),
            Op::Buy(offer, _) => rule.calls.push(Key::Move(Move::Buy(*offer))),
            Op::Take(job) => rule.calls.push(Key::Move(Move::Take(*job))),
            Op::Do(action) => rule.calls.push(Key::Move(Move::Do(*action))),
            Op::HandIn(job) => rule.calls.push(Key::Move(Move::HandIn(Work::Job(*job)))),
            Op::Ready(job) => rule.calls.push(Key::Force(*job)),
            Op::Complete(job) => {
                rule.calls.extend([Key::Force(*job), Key::Move(Move::HandIn(Work::Job(*job)))])
            }
            Op::HandInPost(board, _) => {
                rule.calls.extend(content.slots(*board).map(|it| Key::Move(Move::HandIn(Work::Post(it)))))
            }
            Op::Attempt(profile, challenge) => {
                rule.calls.push(Key::Move(Move::Attempt(who(profile), *challenge)));
                rule.calls_by_luck = true;
            }
            Op::Unlock(offer) => rule.set(offer.at(Field::Unlocked), 1),
            Op::Reopen(challenge) => _ = rule.effect(challenge.at(Field::ChallengeRevision), add, exactly(1)),
            Op::Use(profile, lineage, _)
            | Op::Improve(profile, lineage, _)
            | Op::AddSkill(profile, lineage, _) => {
                let reach = if matches!(op, Op::Use(..)) { Quantity::Cap(who(profile)) } else { SOME_MORE };
                for &skill in lineage {
                    let effect = rule.effect(who(profile).of(skill, Field::SkillRaw), Way::Set, reach);
                    (effect.lucky, effect.reads) = (true, vec![who(profile).at(Field::Level)]);
                }
            }
            Op::RemoveSkill(profile, _) | Op::WipeSkills(profile) => {
                _ = rule.effect(any_skill(who(profile)), Way::Set, ANYTHING)
            }
            Op::SetLevel(profile, level) => {
                rule.effect(who(profile).at(Field::Level), Way::Set, amount(level));
                if content[who(profile)].npc {
                    rule.effect(any_skill(who(profile)), Way::Set, ANYTHING);
                }
            }
            Op::Xp(profile, by) => earn(rule, who(profile), false, Some(by)),
            Op::Advance(profile) => earn(rule, who(profile), false, None),
            Op::Kill { killer, .. } => earn(rule, who(killer), true, None),
            Op::Boon { who: profile, amount, seconds, .. } => {
                rule.effect(who(profile).at(Field::Boons), Way::Set, ANYTHING);
                rule.conditions.extend([amount, seconds].into_iter().filter_map(computed));
            }
            Op::Dispel(profile, _) => _ = rule.effect(who(profile).at(Field::Boons), Way::Set, ANYTHING),
            Op::SetHave(job, n) => {
                rule.effect(job.at(Field::JobHave), Way::Set, amount(n)).reads.push(job.at(Field::JobState))
            }
            Op::AddHave(job, n) => {
                rule.effect(job.at(Field::JobHave), add, amount(n)).reads.push(job.at(Field::JobState))
            }
            Op::Mark(job, bit) => {
                rule.effect(job.at(Field::JobHave), add, SOME_MORE).reads.push(job.at(Field::JobState));
                rule.conditions.extend(computed(bit));
            }
            Op::Count(_, deed, n) => {
                for work in self.counted_by(*deed) {
                    let reads = vec![work.state(), work.ahead(), work.scope(content).at(Field::Kept)];
                    rule.effect(work.have(), add, amount(n)).reads.clone_from(&reads);
                    rule.effect(work.ahead(), Way::Set, exactly(0)).reads = reads;
                }
            }
            Op::Post(board, _, amounts) => {
                let [position, need, money, rep] = &**amounts;
                rule.conditions.extend(computed(position));
                content
                    .slots(*board)
                    .for_each(|slot| Self::put_up(rule, slot, [need, money, rep].map(amount)));
            }
            Op::Morning | Op::RollBoards => {
                if matches!(op, Op::Morning) {
                    rule.effect(Field::Day.into(), add, exactly(1));
                    rule.effect(Field::Time.into(), add, exactly(crate::engine::SECONDS_A_DAY));
                }
                for slot in content.ids::<Slot>() {
                    rule.effect(slot.at(Field::PostState), Way::Set, exactly(WorkState::Empty as i64))
                        .lucky = true;
                }
            }
            Op::Wait(seconds) => _ = rule.effect(Field::Time.into(), add, amount(seconds)),
            Op::Set(target, value) | Op::Observe(target, value) | Op::Add(target, value) => {
                let Some(path) = target.path(me) else { return };
                let is_safe = Quantity::Computed(value, Range::ANY).constant().is_some_and(|n| n >= 0.0)
                    && !matches!(path.field.ty(), Type::Int(_, most) if most < i64::MAX);
                rule.risks.extend((path.field.is_bounded() && !is_safe).then_some(path));
                rule.risks.extend(value.paths(me).into_iter().filter(|_| value.text.contains(['/', '%'])));
                rule.effect(
                    path,
                    if matches!(op, Op::Add(..)) { add } else { Way::Set },
                    Quantity::Computed(value, Range::ANY),
                );
                match path.field.holder() {
                    Holder::Skill => _ = rule.effect(any_skill(path.owner()), Way::Set, ANYTHING),
                    Holder::Post => Self::put_up(rule, path.owner(), [ANYTHING; 3]),
                    _ => {}
                }
            }
            Op::Repeat(n, inner) => {
                rule.conditions.extend(computed(n));
                let rounds =
                    if let Amount::Fixed(n) = n { n.as_float().unwrap_or(0.0) } else { f64::INFINITY };
                if rounds > 0.0 {
                    self.translate(rule, inner, times * rounds);
                }
            }
            Op::Expect(condition) => {
                rule.conditions.push(condition);
                rule.has_checks = true;
            }
            Op::Fail(_) => rule.has_checks = true,
            Op::Reseed(_) => {}
        }
    }

    fn counted_by(&self, deed: DeedRef) -> Vec<Work> {
        let content = self.content;
        let takes = |wanted: DeedRef| {
            wanted.kind == deed.kind && wanted.param.is_none_or(|_| wanted.param == deed.param)
        };
        let jobs =
            content[deed.kind].jobs.iter().copied().filter(|&job| content[job].deed.is_some_and(takes));
        let may_take = |&slot: &Id<Slot>| {
            self.strays || content[content.board_of(slot).0].templates.iter().any(|it| takes(it.deed))
        };
        jobs.map(Work::Job).chain(content.ids().filter(may_take).map(Work::Post)).collect()
    }
}

fn computed(amount: &Amount) -> Option<&Expr> {
    if let Amount::Computed(expr) = amount { Some(expr) } else { None }
}
