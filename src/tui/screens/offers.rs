//! Offers: the milestones that give a profile points, the offers that take them, and the challenges.

use super::verdict;
use crate::content::{Challenge, Goods, Id, Milestone, Offer, Profile, Test};
use crate::engine::Outcome;
use crate::language::{Field, Kind, Status, Value};
use crate::text::rounded;
use crate::tui::App;
use crate::tui::item::{Item, Listing};
use crate::tui::scene::Row;
use crate::tui::style::Tone;

impl App {
    pub(super) fn list_offers(&self, profile: Id<Profile>, listing: &mut Listing) {
        let content = self.session.content();
        listing
            .section(&["Milestones", "", "points", "status"], |it| {
                it.listed(content[profile].milestones.iter().copied().map(Item::Milestone))
            })
            .section(&["Offers", "kind", "price", "status"], |it| {
                it.listed(content[profile].offers.iter().copied().map(Item::Offer))
            })
            .section(&["Challenges", "tests", "score", "status"], |it| {
                it.numbered(0..content.count(Kind::Challenge), |n| Item::Challenge(Id::new(n)))
            });
    }

    pub(super) fn points_left(&self, profile: Id<Profile>) -> String {
        let [unspent, earned] =
            [Field::Unspent, Field::Earned].map(|field| self.view().get(profile.at(field)));
        format!("{unspent} of {earned} points unspent")
    }

    pub(super) fn milestone_row(&self, profile: Id<Profile>, id: Id<Milestone>) -> Row {
        let content = self.session.content();
        let status = verdict(self.view().assess_award(profile, id), "ready", "claimed");
        let cells = [
            Tone::Plain.on(content.title(id)),
            Tone::Faint.on(""),
            Tone::Plain.on(format!("+{}", content[id].points)),
            status,
        ];
        self.cells(cells, &[profile.of(id, Field::Claimed)])
    }

    pub(super) fn offer_row(&self, id: Id<Offer>) -> Row {
        let (view, content) = (self.view(), self.session.content());
        let kind = match content[id].goods {
            Goods::Skill { .. } => "skill",
            Goods::Attribute { .. } => "attribute",
            Goods::Trait { .. } => "trait",
            Goods::BuyOff { .. } => "buy-off",
        };
        let price = super::world::shown(view.price(id).ok().flatten().into());
        let status = verdict(
            view.assess(id),
            "ready",
            if view.flag(id.at(Field::Purchased)) { "bought" } else { "has it" },
        );
        let shows = [Field::OfferStatus, Field::OfferReason, Field::Price].map(|field| id.at(field));
        self.cells([Tone::Plain.on(content.title(id)), Tone::Faint.on(kind), price, status], &shows)
    }

    pub(super) fn challenge_row(&self, profile: Id<Profile>, id: Id<Challenge>) -> Row {
        let (view, content) = (self.view(), self.session.content());
        let tests = match content[id].test {
            Test::Training(it) => content.name(it),
            Test::Attribute(it) => content.name(it),
        };
        let (score, status) = match view.assess_attempt(profile, id) {
            Ok(Ok(target)) => (
                target.score.into(),
                verdict(
                    Ok(Outcome::plain(Status::Ready)),
                    &format!("{}% to win", rounded(target.chance(), 0)),
                    "",
                ),
            ),
            Ok(Err(outcome)) if outcome.status == Status::Reused => {
                let roll = view.value(profile.of(id, Field::AttemptRoll));
                (view.value(profile.of(id, Field::AttemptScore)), Tone::Bad.on(format!("✗ rolled {roll}")))
            }
            Ok(Err(outcome)) => (Value::Null, verdict(Ok(outcome), "", "completed")),
            Err(fault) => (Value::Null, verdict(Err(fault), "", "")),
        };
        let shows = [
            id.at(Field::Completed),
            id.at(Field::ChallengeRevision),
            profile.of(id, Field::AttemptRevision),
        ];
        self.cells(
            [Tone::Plain.on(content.title(id)), Tone::Faint.on(tests), super::world::shown(score), status],
            &shows,
        )
    }
}
