//! Proof by analysis: how far each value can move from a state, and so which rules can never fire.
//!
//! It starts from "nothing changes" and lets in each rule whose guards may pass, until no more come. A
//! rule's own effects count only once it is in, so a job cannot pay for its own gate.

use rustc_hash::FxHashMap;

use super::model::Model;
use super::range::Range;
use super::rule::{Guard, Key, Me, Quantity, Rule, Way, any_skill};
use crate::content::{Expr, Goods, Offer, Operand, Path};
use crate::engine::{Move, View};
use crate::language::{Field, Holder};

/// What the rules that are in may do to one stored value.
#[derive(Clone, Copy)]
struct Drift {
    base: Range,
    down: f64,
    up: f64,
}

/// What one effect has been found to give so far.
#[derive(Clone, Copy, Default)]
struct Share {
    range: Option<Range>,
    growths: u8,
}

pub struct Bounds<'a, 'c> {
    pub(super) model: &'a Model<'c>,
    pub(super) view: View<'a>,
    drifts: FxHashMap<Path, Drift>,
    pub(super) called: Vec<bool>,
    pub(super) fires: Vec<bool>,
}

impl<'a, 'c> Bounds<'a, 'c> {
    /// `banned` is a rule to do without.
    pub fn from(model: &'a Model<'c>, view: View<'a>, banned: Option<Key>) -> Self {
        let count = model.rules.len();
        let mut bounds = Self {
            model,
            view,
            drifts: FxHashMap::default(),
            called: vec![false; count],
            fires: vec![false; count],
        };
        let mut shares: Vec<_> =
            model.rules.iter().map(|rule| vec![Share::default(); rule.effects.len()]).collect();
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for (number, rule) in model.rules.iter().enumerate() {
                if !bounds.fires[number]
                    && banned != Some(rule.key)
                    && (rule.spontaneous || bounds.called[number])
                    && bounds.obstacle(rule).is_none()
                {
                    (bounds.fires[number], grew) = (true, true);
                    rule.calls
                        .iter()
                        .filter_map(|&key| model.find(key))
                        .for_each(|callee| bounds.called[callee] = true);
                }
                if bounds.fires[number] {
                    grew |= bounds.apply(rule, &mut shares[number]);
                }
            }
        }
        bounds
    }

    /// Says whether any effect gives more than it did.
    fn apply(&mut self, rule: &Rule, shares: &mut [Share]) -> bool {
        let mut grew = false;
        for (effect, share) in rule.effects.iter().zip(shares) {
            if share.range.is_some() && matches!(effect.quantity, Quantity::Within(_)) {
                continue;
            }
            let now = self.quantity(effect.quantity, rule.me);
            let mut joined = share.range.map_or(now, |before| before.join(now));
            if share.range == Some(joined) {
                continue;
            }
            share.growths += 1;
            // An effect that feeds on itself would grow for ever, a little at a time.
            if let Some(before) = share.range.filter(|_| share.growths > 8) {
                joined.low = if joined.low < before.low { f64::NEG_INFINITY } else { joined.low };
                joined.high = if joined.high > before.high { f64::INFINITY } else { joined.high };
            }
            let base = self.initial(effect.path);
            let drift = self.drifts.entry(effect.path).or_insert(Drift { base, down: 0.0, up: 0.0 });
            match effect.way {
                Way::Set => drift.base = drift.base.join(joined),
                Way::Add(times) => {
                    let times = if rule.once { times } else { f64::INFINITY };
                    let before = share.range.unwrap_or(Range::exactly(0.0));
                    let more = |now: f64, before: f64| {
                        if now > before.max(0.0) { (now - before.max(0.0)) * times } else { 0.0 }
                    };
                    drift.up += more(joined.high, before.high);
                    drift.down -= more(-joined.low, -before.low);
                }
            }
            (share.range, grew) = (Some(joined), true);
        }
        grew
    }

    fn quantity(&self, quantity: Quantity, me: Me) -> Range {
        match quantity {
            Quantity::Within(range) => range,
            Quantity::Computed(expr, need) => self.expression_with(expr, me, need),
            Quantity::Floored(expr, need) => self.expression_with(expr, me, need).floored(),
            Quantity::Stored(path) => self.range(path),
            Quantity::Cap(profile) => {
                let cap = self.range(profile.at(Field::Level)).high * self.model.content.skills.cap_factor;
                Range::between(1.0, cap.max(1.0))
            }
        }
    }

    fn initial(&self, path: Path) -> Range {
        match path.field {
            Field::Boons => Range::ANY,
            _ if path == any_skill(path.owner()) => Range::ANY,
            _ => Range::of(self.view.value(path)),
        }
    }

    fn may_change(&self, path: Path) -> bool {
        let all_skills = path.field == Field::SkillRaw && self.drifts.contains_key(&any_skill(path.owner()));
        all_skills || self.drifts.contains_key(&path)
    }

    pub fn range(&self, path: Path) -> Range {
        if path.field == Field::SkillRaw && self.drifts.contains_key(&any_skill(path.owner())) {
            return Range::ANY;
        }
        if path.field.access().is_stored() {
            let range = self.drifts.get(&path).map_or_else(
                || self.initial(path),
                |Drift { base, down, up }| Range { low: base.low + down, high: base.high + up, ..*base },
            );
            // A slot may be emptied, which makes its fields null.
            let may_vanish = path.field.holder() == Holder::Post && path.field != Field::PostState;
            return if range.low.is_nan() || range.high.is_nan() {
                Range::ANY
            } else {
                Range { null: range.null || may_vanish, ..range }
            };
        }
        let mut inputs = Vec::new();
        self.model.content.inputs(path, &mut inputs);
        if !inputs.iter().any(|&input| self.may_change(input)) {
            return self.view.read(path).map_or(Range::ANY, Range::of);
        }
        let boons = Path { field: Field::Boons, owner: path.owner, item: 0 };
        let unboosted = || !self.may_change(boons);
        let is_player = || !self.model.content[path.owner::<crate::content::Profile>()].npc;
        match path.field {
            Field::AttrValue if unboosted() => self.range(path.with(Field::AttrRaw)),
            Field::SkillValue if unboosted() && is_player() => self.range(path.with(Field::SkillRaw)),
            Field::SkillLevel if unboosted() && is_player() => {
                self.range(path.with(Field::SkillRaw)).floored()
            }
            Field::SkillRawLevel => self.range(path.with(Field::SkillRaw)).floored(),
            Field::OnOffer if !self.can_fire(Key::Move(Move::Take(path.owner()))) => Range::exactly(0.0),
            _ => Range::ANY,
        }
    }

    fn expression_with(&self, expr: &Expr, me: Me, need: Range) -> Range {
        Range::of_node(&expr.root, &|operand: Operand| operand.path(me).map_or(need, |path| self.range(path)))
    }

    pub fn expression(&self, expr: &Expr) -> Range {
        self.expression_with(expr, None, Range::ANY)
    }

    pub fn can_fire(&self, key: Key) -> bool {
        self.model.find(key).is_some_and(|rule| self.fires[rule])
    }

    /// The first guard that can never pass.
    pub(super) fn obstacle<'r>(&self, rule: &'r Rule<'c>) -> Option<&'r Guard<'c>> {
        rule.guards.iter().find(|guard| match guard {
            Guard::Holds(expr) => !self.expression_with(expr, rule.me, Range::ANY).may_hold(),
            Guard::Is(path, cell) => !self.range(*path).contains(*cell as f64),
            Guard::AtLeast(path, least) => self.range(*path).high < *least as f64,
            Guard::Affordable(offer) => self.lowest_price(*offer).is_none_or(|price| {
                price > self.range(self.model.content[*offer].profile.at(Field::Unspent)).high
            }),
            Guard::MayRoll(profile, challenge, reads) => {
                let fixed = !reads.iter().any(|&path| self.may_change(path))
                    && !self.view.flag(challenge.at(Field::Completed));
                fixed && matches!(self.view.assess_attempt(*profile, *challenge), Ok(Err(_)))
            }
        })
    }

    /// `None` if there is never anything to buy.
    pub fn lowest_price(&self, id: crate::content::Id<Offer>) -> Option<f64> {
        let (content, offer) = (self.model.content, &self.model.content[id]);
        let held = self.range(offer.holding());
        let steps_to = |target: i64| (held.low < target as f64).then(|| (target as f64 - held.high).max(1.0));
        match offer.goods {
            Goods::Skill { target, .. } => steps_to(target),
            Goods::Attribute { attribute, target } => {
                Some(steps_to(target)? * content[attribute].price? as f64)
            }
            Goods::Trait { cost, .. } => held.contains(0.0).then_some(cost as f64),
            Goods::BuyOff { cost, .. } => held.contains(1.0).then_some(cost as f64),
        }
    }
}
