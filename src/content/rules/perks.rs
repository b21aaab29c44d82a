//! The move that buys a rank of a perk.

use super::formula::{compared, number, value};
use super::{Authored, Price, Terms, mine};
use crate::content::{Effect, Id, Links, Perk, Quantity, Rule, Subjects, Test, Unmet, Wording};
use crate::language::expression::Comparison;
use crate::language::{Reason, Stored};

/// What a perk's rule is made from. Its expressions read `rank` from the state.
pub struct PerkPlan<'a> {
    pub id: Id<Perk>,
    pub ranks: i64,
    pub subjects: &'a Subjects,
    pub links: &'a Links<Perk>,
    pub points: Quantity,
    pub terms: Terms,
    pub authored: Authored,
}

pub fn learn(PerkPlan { id, ranks, subjects, links, points, terms, authored }: PerkPlan) -> Rule {
    let rank = |perk: Id<Perk>| value(perk.mine(Stored::PerkRank));
    let is_held = |perk| compared(number(1), Comparison::AtMost, rank(perk));
    let is_free = |perk| compared(rank(perk), Comparison::AtMost, number(0));
    let price = Price::written(&points);
    let rule = Rule::default()
        .guard(
            Test::Cell(id.mine(Stored::PerkRank), Comparison::Less, ranks),
            Unmet::Reused,
            Wording::NextRank(id),
        )
        .guards(subjects.guard())
        .guards(links.guards((is_held, Reason::PerkAfter), (is_free, Reason::PerkExcluded)))
        .guards(authored.requires)
        .add(id.mine(Stored::PerkRank), 1)
        .add(id.mine(Stored::PaidRanks), 1);
    let rule = match points.is_zero() {
        true => rule,
        false => price
            .charged(rule)
            .add(id.mine(Stored::PaidPoints), price.quantity())
            .add(mine(Stored::SpentOtherwise), price.quantity()),
    };
    terms.added_to(rule).then(Effect::ReportRank(id)).then(Effect::Hook(authored.apply))
}
