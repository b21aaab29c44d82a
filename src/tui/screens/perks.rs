//! A profile's perks as trees, for the Skills screen.

use indexmap::IndexMap;

use super::amounts;
use super::cells::status;
use crate::content::{Id, Perk, Profile, RuleId};
use crate::engine::View;
use crate::language::{Derived, Reason, Stored};
use crate::tui::draw::scene::Row;
use crate::tui::draw::style::Tone;
use crate::tui::screen::ScreenContext;

/// The deepest level that is indented further.
const DEEPEST: usize = 8;

/// Where a perk stands in its tree: under the first of its `after` that is in the same group.
#[derive(Clone, Copy)]
pub struct Branch {
    depth: usize,
    /// Bit `n` is set if the line of level `n` goes on below this row.
    lines: u32,
}

/// The perks that the profile can learn or has, each followed by those under it.
pub fn tree(view: View, profile: Id<Profile>) -> IndexMap<Id<Perk>, Branch> {
    let content = view.content;
    let is_shown = |&perk: &Id<Perk>| {
        content[perk].subjects.profiles().contains(&profile) || view.rank(profile, perk) != 0
    };
    let parent = |perk: Id<Perk>| {
        content[perk]
            .links
            .after
            .iter()
            .copied()
            .find(|it| content[*it].group == content[perk].group && is_shown(it))
    };
    let (mut rows, perks) = (IndexMap::new(), content.ids::<Perk>().filter(is_shown));
    // Perks in a ring have no root, so the first of them stands in for one.
    for root in perks.clone().filter(|&perk| parent(perk).is_none()).chain(perks) {
        let mut pending = vec![(root, Branch { depth: 0, lines: 0 })];
        while let Some((perk, branch)) = pending.pop() {
            if rows.contains_key(&perk) {
                continue;
            }
            rows.insert(perk, branch);
            let (depth, children) = (
                (branch.depth + 1).min(DEEPEST),
                content[perk]
                    .dependents
                    .iter()
                    .copied()
                    .filter(|it| is_shown(it) && parent(*it) == Some(perk)),
            );
            pending.extend(children.rev().enumerate().map(|(from_last, child)| {
                (child, Branch { depth, lines: branch.lines | u32::from(from_last > 0) << depth })
            }));
        }
    }
    rows
}

impl Branch {
    fn drawing(self) -> String {
        let glyph = |level: usize| match (level == self.depth, self.lines >> level & 1 == 1) {
            (true, true) => "├ ",
            (true, false) => "└ ",
            (false, true) => "│ ",
            (false, false) => "  ",
        };
        (1..=self.depth).map(glyph).collect()
    }
}

pub fn row(cx: &ScreenContext, profile: Id<Profile>, perk: Id<Perk>, branch: Branch) -> Option<Row> {
    let (view, content, learn) = (cx.view(), cx.content(), RuleId::Learn(profile, perk));
    let (rank, outcome) = (profile.of(perk, Stored::PerkRank), view.assess(learn));
    let price = match view.price(learn) {
        Ok(None) => [String::new(), String::new()],
        Ok(Some(points)) => [
            if points == 0 { String::new() } else { format!("{points} pt") },
            amounts::exchange(view, learn).join(" "),
        ],
        Err(_) => ["✗".into(), String::new()],
    };
    let state = match outcome.as_ref().map(|it| it.reason) {
        Ok(Some(Reason::InsufficientPoints)) => Tone::Plain.on("○ points"),
        Ok(Some(Reason::TooLittle)) => Tone::Plain.on("○ cost"),
        Ok(Some(Reason::PerkExcluded)) => Tone::Faint.on("⊘ barred"),
        Ok(Some(_)) => Tone::Faint.on("○ locked"),
        _ => status(outcome, "ready", "top"),
    };
    let indent = if content[perk].group.is_some() { "  " } else { "" };
    let name = Tone::Plain.on(format!("{indent}{}{}", branch.drawing(), content.title(perk)));
    let ranks = if view.flag(rank) { Tone::Strong } else { Tone::Faint }.on(format!(
        "{}/{}",
        view.describe(rank),
        content[perk].ranks
    ));
    let [points, costs] = price.map(|text| Tone::Faint.on(text));
    cx.row([name, ranks, state, points, costs], &[rank.into(), rank.with(Derived::PerkStatus).into()])
}
