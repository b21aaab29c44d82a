//! Pricing, assessing and buying offers.

use crate::content::{Goods, Id, Offer, Publish};
use crate::engine::evaluate::Hurdles;
use crate::engine::outcome::{CommandResult, StepResult, fit};
use crate::engine::step::Step;
use crate::engine::{Event, Note, Observer, Outcome, View};
use crate::language::{Field, Reason, Status};

const HIGHEST_SCORE: i128 = 100;

impl<O: Observer> View<'_, O> {
    /// What the offer costs now; `None` if there is nothing left to buy.
    pub fn price(&self, id: Id<Offer>) -> StepResult<Option<i64>> {
        let (content, offer) = (self.content, &self.content[id]);
        let tell =
            |text: &dyn Fn() -> String| self.observer.note(|| Note::plain(text()).at(content.place(id)));
        if self.flag(id.at(Field::Purchased)) {
            tell(&|| format!("bought already, for {}", self.value(id.at(Field::Paid))));
            return Ok(None);
        }
        let held = self.wide(offer.holding());
        let price = match offer.goods {
            Goods::Skill { target, .. } => {
                let price = fit(i128::from(target) - held)?;
                tell(&|| format!("price = target {target} − invested {held} = {price}"));
                price
            }
            Goods::Attribute { attribute, target } => {
                let rate = content[attribute].price.unwrap_or(0);
                let price = fit((i128::from(target) - held) * i128::from(rate))?;
                tell(&|| {
                    format!(
                        "price = (target {target} − {} {held}) × {rate} = {price}",
                        content.name(attribute)
                    )
                });
                price
            }
            Goods::Trait { cost, .. } if held == 0 => cost,
            Goods::BuyOff { cost, .. } if held != 0 => cost,
            Goods::Trait { .. } | Goods::BuyOff { .. } => 0,
        };
        match offer.goods {
            _ if price <= 0 => tell(&|| {
                format!(
                    "nothing to buy: {} is {}",
                    content.display_path(offer.holding()),
                    self.value(offer.holding())
                )
            }),
            Goods::Trait { .. } | Goods::BuyOff { .. } => tell(&|| format!("price = its cost, {price}")),
            _ => {}
        }
        Ok((price > 0).then_some(price))
    }

    /// How buying would end; `Ready` if it would go through.
    pub fn assess(&self, id: Id<Offer>) -> CommandResult {
        let (content, offer) = (self.content, &self.content[id]);
        let Some(price) = self.price(id)? else { return Ok(Outcome::REUSED) };
        let mut hurdles = Hurdles::new(self);
        let mut needs = |path, reason, name: &str| {
            let passes = self.flag(path);
            hurdles.check(passes, reason, || if passes { name.into() } else { format!("not {name}") });
            if !passes && self.observer.explains() {
                self.observer.nested(|| self.explain_writers(path));
            }
        };
        needs(id.at(Field::Unlocked), Reason::Locked, "unlocked");
        if offer.needs_downtime {
            needs(offer.profile.at(Field::Downtime), Reason::DowntimeRequired, "in downtime");
        }
        if let Goods::Attribute { attribute, target } = offer.goods {
            let rise = i128::from(target) - self.wide(offer.holding());
            for &follower in &content[attribute].followers {
                let score = self.wide(offer.profile.of(follower, Field::AttrRaw));
                hurdles.check(score + rise <= HIGHEST_SCORE, Reason::AttributeLimit, || {
                    format!("{} follows: {score} + {rise} ≤ {HIGHEST_SCORE}", content.name(follower))
                });
            }
        }
        hurdles.require(&offer.requires, Some(offer.profile))?;
        let unspent = self.get(offer.profile.at(Field::Unspent));
        hurdles.check(price <= unspent, Reason::InsufficientPoints, || {
            format!("price {price} {} {unspent} unspent", if price <= unspent { "≤" } else { ">" })
        });
        Ok(Outcome {
            points: price,
            ..hurdles.failed.map_or(Outcome::plain(Status::Ready), Outcome::blocked)
        })
    }

    pub fn purchase_publication(&self, id: Id<Offer>, outcome: Outcome) -> Event {
        self.publication(self.content[id].profile, "purchase", self.content.name(id), outcome)
    }
}

impl<O: Observer> Step<'_, O> {
    pub(in crate::engine) fn unlock(&mut self, id: Id<Offer>) -> Outcome {
        if self.view().flag(id.at(Field::Unlocked)) {
            return Outcome::REUSED;
        }
        self.put(id.at(Field::Unlocked), true);
        Outcome::RESOLVED
    }

    pub(in crate::engine) fn buy(&mut self, id: Id<Offer>, publish: Publish) -> CommandResult {
        let mut outcome = self.view().assess(id)?;
        if outcome.status == Status::Ready {
            outcome.status = Status::Resolved;
            self.purchase(id, outcome.points)?;
        }
        if publish == Publish::Yes {
            self.observer.reward(|| self.view().purchase_publication(id, outcome));
        }
        Ok(outcome)
    }

    fn purchase(&mut self, id: Id<Offer>, price: i64) -> StepResult<()> {
        let offer = &self.content[id];
        let (profile, holding) = (offer.profile, offer.holding());
        self.put(id.at(Field::Purchased), true);
        // A hook may have put the offer back on sale; what it cost before stays in the ledger.
        self.add(profile.at(Field::SpentOtherwise), self.get(id.at(Field::Paid)))?;
        self.put(id.at(Field::Paid), price);
        self.add(profile.at(Field::Unspent), -price)?;
        match offer.goods {
            Goods::Skill { target, .. } => self.put(holding, target),
            Goods::Attribute { attribute, target } => {
                let rise = fit(i128::from(target) - self.view().wide(holding))?;
                self.put(holding, target);
                for &follower in &self.content[attribute].followers {
                    self.add(profile.of(follower, Field::AttrRaw), rise)?;
                }
            }
            Goods::Trait { .. } => self.put(holding, true),
            Goods::BuyOff { .. } => self.put(holding, false),
        }
        self.add(profile.at(Field::Revision), 1)?;
        for challenge in &offer.reopens {
            self.add(challenge.at(Field::ChallengeRevision), 1)?;
        }
        self.apply(id, &offer.apply, Some(profile))
    }
}
