//! XP, levels and kills.

use crate::content::{Amount, AutoLevel, Dice, Id, Path, Profile};
use crate::engine::{
    Declarer, Event, Fault, Footprint, Mark, Note, Observer, Outcome, Range, Rng, ValueSource, View,
};
use crate::language::{Reason, Stored, Value, round_down};

use crate::engine::outcome::{CommandResult, finite, fit};
use crate::engine::step::Step;
use crate::text::rounded;

impl<O: Observer> View<'_, O> {
    /// The XP from `level` to the next. It saturates.
    pub fn tnl(&self, level: i64) -> i64 {
        let rules = &self.content.levels;
        let formula =
            |level: i64| round_down(rules.base_tnl * libm::pow(rules.tnl_rate, level as f64 - 1.0)) as i64;
        let remembered = rules.early_tnl.get_or_init(|| (0..128).map(formula).collect());
        let tnl = remembered.get(level as usize).copied().unwrap_or_else(|| formula(level));
        self.observer.note(|| {
            let sum =
                format!("base_tnl {} × tnl_rate {} ^ (level {level} − 1)", rules.base_tnl, rules.tnl_rate);
            Note::plain(format!("tnl = {sum} = {tnl}")).at(rules.place)
        });
        tnl
    }
}

impl<O: Observer> Step<'_, O> {
    pub(in crate::engine) fn earn(&mut self, profile: Id<Profile>, amount: i64) -> CommandResult {
        self.add(profile.at(Stored::Xp), amount)?;
        self.observer.reward(|| Event::Earned { actor: self.content.public_id(profile), amount });
        let auto_level = self.content.levels.auto_level;
        while auto_level != AutoLevel::Off
            && self.advance(profile)?.is_resolved()
            && auto_level == AutoLevel::Repeat
        {
            self.spend(1)?;
        }
        Ok(Outcome::RESOLVED)
    }

    pub(in crate::engine) fn advance(&mut self, profile: Id<Profile>) -> CommandResult {
        let view = self.view();
        let (xp, tnl) = (view.get(profile.at(Stored::Xp)), view.tnl(view.get(profile.at(Stored::Level))));
        let blocked = (xp < tnl).then_some(Reason::InsufficientXp);
        self.observer.note(|| {
            Note::check(
                blocked.is_none(),
                format!(
                    "the next level: xp {xp} of {tnl}{}",
                    blocked.map(|reason| format!(" ({reason})")).unwrap_or_default()
                ),
            )
        });
        if let Some(reason) = blocked {
            return Ok(Outcome::blocked(reason));
        }
        self.add(profile.at(Stored::Xp), -tnl)?;
        let level = self.add(profile.at(Stored::Level), 1)?;
        self.observer.reward(|| Event::Advanced { actor: self.content.public_id(profile), level });
        Ok(Outcome::RESOLVED)
    }

    pub(in crate::engine) fn set_level(&mut self, profile: Id<Profile>, level: i64) -> CommandResult {
        self.put(profile.at(Stored::Level), level);
        if self.content[profile].npc && self.content.has_skills {
            let raw = finite(level as f64 * self.content.skills.npc_multiplier)?;
            let skills = self.view().known_skills(profile);
            self.spend(skills.len())?;
            skills.into_iter().for_each(|skill| self.put_raw(profile, skill, raw));
        }
        Ok(Outcome::RESOLVED)
    }

    pub(in crate::engine) fn kill(&mut self, killer: Id<Profile>, victim: Id<Profile>) -> CommandResult {
        let (view, rules) = (self.view(), &self.content.levels);
        let level =
            |who: Id<Profile>| fit(view.wide(who.at(Stored::Level)) + view.wide(who.at(Stored::LevelMod)));
        let (ours, theirs) = (level(killer)?, level(victim)?);
        let base = view.tnl(theirs.max(1)) as f64 / 10.0;
        let spread = base / 10.0;
        let gap = ours as f64 - theirs as f64;
        let factor = if gap > rules.overlevel_threshold {
            1.0 - rules.overlevel_punish * (gap - rules.overlevel_threshold)
        } else if gap < rules.underlevel_threshold {
            1.0 - rules.underlevel_bonus * gap
        } else {
            1.0
        };
        let xp_for = |drawn: u64| round_down((base - spread + drawn as f64) * factor).max(0.0);
        self.observer.note(|| {
            Note::new(
                Mark::Odds,
                format!("from {} to {} XP", xp_for(0), xp_for((spread as u64).saturating_sub(1))),
            )
        });
        let drawn = self.roll(killer, Dice::Kills, |dice| dice.below(spread as u64));
        let xp = Value::Float(xp_for(drawn)).as_int().ok_or_else(Fault::overflow)?;
        self.observer.note(|| {
            let [base, spread, factor] = [base, spread, factor].map(|x| rounded(x, 3));
            Note::plain(format!(
                "XP = (base {base} − spread {spread} + drawn {drawn}) × {factor} for a gap of {gap} = {xp}"
            ))
            .at(rules.place)
        });
        self.earn(killer, xp)
    }
}

impl<'c> Declarer<'c> {
    pub(in crate::engine) fn earn(&mut self, profile: Id<Profile>) -> &mut Footprint<'c> {
        let most_levels = match self.content.levels.auto_level {
            AutoLevel::Off => 0.0,
            AutoLevel::Once => 1.0,
            AutoLevel::Repeat => f64::INFINITY,
        };
        self.advance(profile, most_levels)
    }

    pub(in crate::engine) fn advance(
        &mut self,
        profile: Id<Profile>,
        most_levels: f64,
    ) -> &mut Footprint<'c> {
        let [xp, level] = [Stored::Xp, Stored::Level].map(|field| profile.at(field));
        self.part()
            .reads([xp, level])
            .sets(xp, ValueSource::AT_LEAST_ZERO)
            .adds(level, ValueSource::Within(Range::between(0.0, most_levels)))
    }

    pub(in crate::engine) fn set_level(&mut self, profile: Id<Profile>, level: &'c Amount) {
        let is_npc = self.content[profile].npc;
        let part = self.part();
        let level = part.whole(level, 1);
        part.sets(profile.at(Stored::Level), level);
        if is_npc {
            part.sets(Path::all_skills(profile), ValueSource::ANY);
        }
    }

    pub(in crate::engine) fn kill(&mut self, killer: Id<Profile>, victim: Id<Profile>) {
        let levels = [killer, victim].map(|who| [who.at(Stored::Level), who.at(Stored::LevelMod)]);
        self.earn(killer).rolls().reads(levels.into_iter().flatten());
    }
}
