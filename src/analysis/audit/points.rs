//! Audits a profile: its points against what it was awarded and paid, its purchases and claims, and its skills.

use super::{Auditor, Code};
use crate::content::{Cells, Id, Milestone, Offer, Profile, Quantity};
use crate::engine::UnknownData;
use crate::language::{Derived, Kind, Stored, Value};
use crate::text::{quote, rounded};

impl Auditor<'_> {
    pub(super) fn profile(&mut self, profile: Id<Profile>) {
        for &offer in &self.view.content[profile].offers {
            self.purchase(offer);
        }
        if !self.is_import {
            self.spending(profile);
        }
        self.claims(profile);
        if self.view.content.has_skills && !self.view.content[profile].npc {
            self.skills(profile);
        }
    }

    fn spending(&mut self, profile: Id<Profile>) {
        let view = self.view;
        let wide = |path| i128::from(view.get(path));
        let offers = &view.content[profile].offers;
        let paid = offers.iter().map(|offer| wide(offer.at(Stored::Paid))).sum::<i128>()
            + wide(profile.at(Stored::SpentOtherwise));
        let (earned, unspent) = (profile.at(Stored::Earned), profile.at(Stored::Unspent));
        let spent = wide(earned) - wide(unspent);
        if spent != paid && !(0..=self.paid_for_unknown_offers()).contains(&(spent - paid)) {
            let message = format!(
                "is {}, but {} earned less {paid} paid leaves {}",
                wide(unspent),
                wide(earned),
                wide(earned) - paid
            );
            self.report(Code::Points, unspent, message, &[earned.into()]);
            self.offer_repair(
                i64::try_from(wide(earned) - paid).ok().filter(|&left| left >= 0).map(Value::from),
            );
        }
    }

    /// An offer that content no longer has is reported as an unknown id. Any profile may have paid for it.
    fn paid_for_unknown_offers(&self) -> i128 {
        let unknown_offers = self
            .view
            .state
            .lists
            .extras
            .values()
            .filter(|it| matches!(it.cause, UnknownData::UnknownId(Kind::Offer, _)));
        let paid = |json: &str| serde_json::from_str::<serde_json::Value>(json).ok()?["paid"].as_i64();
        unknown_offers.filter_map(|it| paid(it.json.get())).map(i128::from).sum()
    }

    fn purchase(&mut self, id: Id<Offer>) {
        let (view, offer) = (self.view, &self.view.content[id]);
        let [purchased, paid, unlocked] =
            [Stored::Purchased, Stored::Paid, Stored::Unlocked].map(|field| id.at(field));
        if !view.flag(purchased) && !view.flag(paid) || self.hooks_write(&[purchased]) {
            return;
        }
        let holding = offer.holding();
        // A purchase leaves nothing to buy, by any of the guards that ask that.
        let is_in_effect = offer
            .buy
            .reuse_guards()
            .chunks(1)
            .all(|guard| !matches!(view.refusal(guard, Some(offer.profile)), Ok(None)));
        // A trait may be bought and then bought off, or the other way round.
        let is_reversed = || {
            let others = view.content[offer.profile]
                .offers
                .iter()
                .filter(|&&other| view.flag(other.at(Stored::Purchased)));
            let kinds = std::mem::discriminant;
            others
                .map(|&other| &view.content[other])
                .any(|other| other.holding() == holding && kinds(&other.goods) != kinds(&offer.goods))
        };
        let (message, related) = if !view.flag(purchased) {
            (format!("is false, but {} points were paid for it", view.get(paid)), paid)
        } else if !is_in_effect && !is_reversed() && !self.hooks_write(&[holding]) {
            (
                format!("is true, but {} is {}", view.content.display_path(holding), view.stored(holding)),
                holding,
            )
        } else if self.is_import {
            return;
        } else if !view.flag(unlocked) && !self.hooks_write(&[unlocked]) {
            ("is true, but the offer is locked".into(), unlocked)
        } else if !view.flag(paid)
            && offer.buy.points.price().and_then(Quantity::expression).is_none_or(|it| it.place.is_none())
        {
            ("is true, but no price was paid".into(), paid)
        } else {
            return;
        };
        self.report(Code::Purchase, purchased, message, &[related.into()]);
    }

    fn claims(&mut self, profile: Id<Profile>) {
        let (view, earned) = (self.view, profile.at(Stored::Earned));
        let mut is_exact = !self.hooks_write(&[earned]);
        let mut gained = 0;
        let claims = view.state.cells.items(Stored::Claimed, profile.number());
        for (claim, milestone) in claims.filter_map(|claim| Some((claim, claim.id::<Milestone>()?))) {
            let then = view.get(claim.with(Stored::Gained));
            gained += i128::from(if then > 0 { then } else { view.content[milestone].points });
            if self.hooks_write(&[claim]) {
                is_exact = false;
            } else if !view.content[profile].has_receipt(milestone) {
                self.report(Code::Claim, claim, "is true, but the profile has no receipt for it".into(), &[]);
            }
        }
        for claim in
            view.state.cells.items(Stored::Gained, profile.number()).map(|path| path.with(Stored::Claimed))
        {
            if !view.flag(claim) && !self.hooks_write(&[claim]) {
                self.report(
                    Code::Claim,
                    claim,
                    "is false, but its points were given, and could be given again".into(),
                    &[],
                );
            }
        }
        let (has, bank) = (i128::from(view.get(earned)), i128::from(view.content.start.get(earned)));
        if is_exact && has < gained {
            self.report(
                Code::Claim,
                earned,
                format!("is {has}, but the claimed milestones gave {gained}"),
                &[],
            );
        } else if is_exact && has > bank + gained && !self.is_import {
            self.report(
                Code::Unearned,
                earned,
                format!("is {has}, but the start gave {bank} and milestones {gained}"),
                &[],
            );
        }
    }

    fn skills(&mut self, profile: Id<Profile>) {
        let (view, content) = (self.view, self.view.content);
        let cap = match view.cap(profile) {
            Ok(cap) => cap,
            Err(fault) => {
                return self.report(
                    Code::Failure,
                    profile.at(Stored::Level),
                    format!("gives no cap for skills: {}", fault.describe(content)),
                    &[],
                );
            }
        };
        let mut notes = Vec::new();
        for path in view.state.cells.items(Stored::SkillRaw, profile.number()) {
            let (Some(raw), authored) =
                (Cells::to_float(view.get(path)), Cells::to_float(content.start.get(path)))
            else {
                continue;
            };
            if raw > cap.max(authored.unwrap_or(1.0)) {
                notes.push((
                    Code::AboveCap,
                    path,
                    format!("is {}, and the cap is {}", rounded(raw, 3), rounded(cap, 3)),
                ));
            }
            let name = || content.display(Kind::Skill, path.item);
            let twin =
                || content.entries(Kind::Skill).iter().find(|it| strsim::osa_distance(it.id, name()) <= 2);
            if let Some(twin) = authored.is_none().then(twin).flatten() {
                notes.push((
                    Code::UnlistedSkill,
                    path,
                    format!("is not learnable, but {} is", quote(twin.id)),
                ));
            }
        }
        notes.sort_by_key(|(_, path, _)| content.display(Kind::Skill, path.item));
        for (code, path, message) in notes {
            self.report(code, path, message, &[profile.at(Derived::Cap).into()]);
        }
    }
}
