//! Use-based growth: roll, pick a node under the cap, clamp, gain.

use crate::content::{Amount, Dice, Expr, Id, Profile, Skill};
use crate::engine::dice::{StreamCursor, WORD_RANGE};
use crate::engine::evaluate::Bindings;
use crate::engine::outcome::{CommandResult, StepResult, finite};
use crate::engine::step::Step;
use crate::engine::{Declarer, Event, Fault, Mark, Note, Observer, Outcome, Rng, Use, ValueSource, View};
use crate::language::{Derived, Reason, Stored, Value, round_down};
use crate::text::{nearest, rounded};

/// A node's share of the draw, by its position in the lineage: `(segments + 1) × 3`.
#[inline(always)]
fn weight(depth: usize) -> u64 {
    (depth as u64 + 2) * 3
}

impl<O: Observer> View<'_, O> {
    /// The percent chance that using a skill of this raw value improves something.
    #[inline(always)]
    pub fn chance(&self, profile: Id<Profile>, raw: f64) -> StepResult<f64> {
        let rules = &self.content.skills;
        if let Some(formula) = &rules.chance {
            let chance = self.skill_formula("chance ", formula, profile, raw.into())?.clamp(0.0, 100.0);
            self.observer.note(|| Note::new(Mark::Odds, format!("chance {}%", rounded(chance, 2))));
            return Ok(chance);
        }
        let (floor, ceiling) = (rules.floor, rules.ceiling);
        let chance = floor + if ceiling + raw > 0.0 { ceiling * raw / (ceiling + raw) } else { 0.0 };
        self.observer.note(|| {
            let raw = rounded(raw, 3);
            let sum = format!("{floor} + {ceiling} × {raw} / ({ceiling} + {raw})");
            Note::new(Mark::Odds, format!("chance = {sum} = {}%", rounded(chance, 2))).at(rules.place)
        });
        Ok(chance)
    }

    #[inline(always)]
    pub fn cap(&self, profile: Id<Profile>) -> StepResult<f64> {
        let (level, rules) = (self.get(profile.at(Stored::Level)), &self.content.skills);
        if let Some(formula) = &rules.cap {
            return self.skill_formula("cap ", formula, profile, level.into());
        }
        let cap = level as f64 * rules.cap_factor;
        self.observer.note(|| {
            Note::plain(format!(
                "cap = level {level} × cap_factor {} = {}",
                rules.cap_factor,
                rounded(cap, 3)
            ))
            .at(rules.place)
        });
        Ok(cap)
    }

    #[inline(never)]
    fn skill_formula(
        &self,
        name: &str,
        formula: &Expr,
        profile: Id<Profile>,
        input: Value,
    ) -> StepResult<f64> {
        let value = self.work_out(name, formula, Bindings { me: Some(profile), input })?;
        value.as_float().ok_or_else(|| {
            Fault::new(Reason::BadValue, format!("the skills' {name}is null, not a number")).at(formula.place)
        })
    }
}

impl<O: Observer> Step<'_, O> {
    /// Uses a skill up to `most` times, stopping after a use that leaves something to settle, and gives the
    /// count. A miss moves only the dice, which nothing reads, so a run of misses is drawn in one go.
    #[inline(always)]
    pub(in crate::engine) fn use_skill(
        &mut self,
        profile: Id<Profile>,
        lineage: &[Id<Skill>],
        bound: f64,
        most: u64,
    ) -> StepResult<u64> {
        let Some(&skill) = lineage.last() else { return Ok(most) };
        if self.view().raw(profile, skill).is_none() {
            self.create_by_use(profile, lineage, skill);
            return Ok(1);
        }
        let (mut chance_dice, mut growth_dice) = (self.open_stream(profile, Dice::Chance), None);
        let mut uses = 0;
        while uses < most && (uses == 0 || !self.writes.anything_woken()) {
            let chance = self.view().chance(profile, self.view().raw(profile, skill).unwrap_or(0.0))?;
            let threshold = (chance * (WORD_RANGE / 100.0)) as i64;
            let (drawn, word) = chance_dice.until_under(threshold, most - uses);
            let hit = i64::from(word) < threshold;
            uses += drawn;
            self.observer.with(|trace| trace.unlisted += drawn - 1);
            self.observer.note(|| {
                let roll = rounded(f64::from(word) / WORD_RANGE * 100.0, 2);
                Note::check(hit, format!("rolled {roll}, which must be under {}", rounded(chance, 2)))
            });
            let (result, gained) = if hit {
                let dice = match &mut growth_dice {
                    Some(dice) => dice,
                    none => none.insert(self.open_stream(profile, Dice::Growth)),
                };
                self.grow(profile, lineage, bound, dice)?
                    .map_or((Use::Capped, None), |gained| (Use::Improved, Some(gained)))
            } else {
                (Use::Missed, None)
            };
            self.observer.emit(|| self.used(profile, skill, result, gained, None));
        }
        self.close_stream(chance_dice);
        if let Some(dice) = growth_dice {
            self.close_stream(dice);
        }
        Ok(uses)
    }

    #[inline(never)]
    pub(in crate::engine) fn use_once(
        &mut self,
        profile: Id<Profile>,
        lineage: &[Id<Skill>],
        bound: f64,
    ) -> StepResult<()> {
        self.use_skill(profile, lineage, bound, 1).map(drop)
    }

    #[cold]
    fn create_by_use(&mut self, profile: Id<Profile>, lineage: &[Id<Skill>], skill: Id<Skill>) {
        self.observer
            .note(|| Note::plain("the skill was unknown: it is created at 1.0, and nothing is rolled"));
        self.observer.emit(|| {
            let mut known: Vec<_> =
                self.view().known_skills(profile).into_iter().map(|it| self.content.name(it)).collect();
            known.sort_unstable();
            self.used(profile, skill, Use::Created, None, nearest(self.content.name(skill), known))
        });
        self.add_skill(profile, lineage, 1.0);
    }

    fn used(
        &self,
        profile: Id<Profile>,
        skill: Id<Skill>,
        result: Use,
        gained: Option<(Id<Skill>, f64)>,
        near: Option<&'static str>,
    ) -> Event {
        let (node, gain) = gained.map(|(node, gain)| (self.content.name(node), gain)).unzip();
        Event::Used {
            actor: self.content.public_id(profile),
            skill: self.content.name(skill),
            result,
            node,
            gain: gain.unwrap_or(0.0),
            near,
        }
    }

    /// Gives the node that gained and how much; `None` if all are capped.
    #[inline(always)]
    fn grow(
        &mut self,
        profile: Id<Profile>,
        lineage: &[Id<Skill>],
        bound: f64,
        dice: &mut StreamCursor,
    ) -> StepResult<Option<(Id<Skill>, f64)>> {
        let cap = self.view().cap(profile)?;
        // Bit `depth` is set for each node that is under the cap.
        let (mut open, mut total) = (0_u64, 0);
        for (depth, &node) in lineage.iter().enumerate() {
            let is_open = u64::from(self.view().raw(profile, node).is_some_and(|raw| raw < cap));
            (open, total) = (open | is_open << depth, total + is_open * weight(depth));
        }
        let share = |depth: usize| weight(depth) * (open >> depth & 1);
        for (depth, &node) in lineage.iter().enumerate() {
            self.observer.note(|| {
                let (name, raw) =
                    (self.content.name(node), self.view().describe(profile.of(node, Stored::SkillRaw)));
                Note::new(
                    Mark::Odds,
                    match share(depth) {
                        0 => format!("{name} {raw} is capped"),
                        share => format!("{name} {raw} has weight {share} of {total}"),
                    },
                )
            });
        }
        if total == 0 {
            return Ok(None);
        }
        // Counted with no early exit: which node wins cannot be predicted, and a wrong guess is slow.
        let ticket = dice.below(total);
        let (mut passed, mut chosen) = (0, 0);
        for depth in 0..lineage.len() - 1 {
            passed += share(depth);
            chosen += usize::from(passed <= ticket);
        }
        let node = lineage[chosen];
        let raw = self.view().raw(profile, node).unwrap_or(0.0);
        let clamped = if bound < cap - raw { bound } else { cap - raw };
        self.observer.note(|| {
            let sum = format!("min({}, cap {} − {})", rounded(bound, 4), rounded(cap, 3), rounded(raw, 3));
            Note::plain(format!(
                "drew {}; the bound is clamped to {sum} = {}",
                self.content.name(node),
                rounded(clamped, 4)
            ))
        });
        Ok(Some((node, self.gain(profile, node, raw, clamped, dice.fraction())?)))
    }

    #[inline(always)]
    fn gain(
        &mut self,
        profile: Id<Profile>,
        skill: Id<Skill>,
        raw: f64,
        bound: f64,
        fraction: f64,
    ) -> StepResult<f64> {
        let gain = fraction * bound;
        let risen = finite(raw + gain)?;
        self.put_raw(profile, skill, risen);
        self.observer
            .note(|| Note::plain(format!("gain {}, drawn below {}", rounded(gain, 4), rounded(bound, 4))));
        if self.observer.is_listening() && round_down(risen) > round_down(raw) {
            let (actor, skill) = (self.content.public_id(profile), self.content.name(skill));
            self.observer.reward(|| Event::Raised { actor, skill, level: round_down(risen) as i64 });
        }
        Ok(gain)
    }

    /// An unknown skill is created first.
    pub(in crate::engine) fn improve(
        &mut self,
        profile: Id<Profile>,
        lineage: &[Id<Skill>],
        bound: f64,
    ) -> CommandResult {
        self.add_skill(profile, lineage, 1.0);
        if let Some(&skill) = lineage.last() {
            self.observer.note(|| {
                Note::new(Mark::Odds, format!("gains from 0 up to {}, with no cap", rounded(bound, 4)))
            });
            let fraction = self.roll(profile, Dice::Growth, StreamCursor::fraction);
            self.gain(profile, skill, self.view().raw(profile, skill).unwrap_or(0.0), bound, fraction)?;
        }
        Ok(Outcome::RESOLVED)
    }
}

impl<'c> Declarer<'c> {
    pub(in crate::engine) fn use_skill(
        &mut self,
        profile: Id<Profile>,
        lineage: &[Id<Skill>],
        bound: Option<&'c Amount>,
    ) {
        let nodes = lineage.iter().map(|&skill| profile.of(skill, Stored::SkillRaw));
        let part = self.part().rolls().fraction(bound).reads(nodes.clone());
        lineage
            .last()
            .into_iter()
            .for_each(|&skill| _ = part.derives(profile.of(skill, Derived::SkillChance)));
        nodes.fold(part, |part, node| part.sets(node, ValueSource::Cap(profile)));
    }
}
