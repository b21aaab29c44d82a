//! The map around one subject, as SVG: what is needed stands above what it unlocks.

use maud::{Markup, html};

use super::plain;
use crate::content::Entity;
use crate::dependencies::Dependencies;
use crate::dependencies::map::{Map, Node, Reach, Side};
use crate::text::clip;

const REACH: Reach = Reach { steps: 2, most_adjacent: 10, most_in_all: 8, goes_by_tier: true };
const BOX: (usize, usize) = (170, 30);
/// From one box to the next.
const PITCH: (usize, usize) = (182, 58);
const BOXES_IN_A_ROW: usize = 5;
/// The room on the right for edges that lead back up.
const MARGIN: usize = 50;

/// The column and the row of each node. Each stands below all that it needs, and one that needs nothing stands
/// just above what it unlocks, so that few edges pass other boxes.
fn arrange(map: &Map) -> Vec<(usize, usize)> {
    let mut levels = Vec::new();
    for at in 0..map.nodes.len() {
        levels.push(
            map.neighbours(at, Side::Needs)
                .iter()
                .filter_map(|&it| Some(levels.get(it)? + 1))
                .max()
                .unwrap_or(0),
        );
    }
    let level_of = |at: usize| match map.neighbours(at, Side::Needs) {
        [] => map
            .neighbours(at, Side::Unlocks)
            .iter()
            .map(|&it| levels[it])
            .min()
            .map_or(0, |below: usize| below.saturating_sub(1)),
        _ => levels[at],
    };
    let mut order: Vec<_> = (0..map.nodes.len()).collect();
    order.sort_by_key(|&at| (level_of(at), map.neighbours(at, Side::Needs).is_empty()));
    let mut places = vec![(0, 0); order.len()];
    for (row, nodes) in order
        .chunk_by(|&a, &b| level_of(a) == level_of(b))
        .flat_map(|it| it.chunks(BOXES_IN_A_ROW))
        .enumerate()
    {
        nodes.iter().enumerate().for_each(|(column, &at)| places[at] = (column, row));
    }
    places
}

/// `None` if the subject needs nothing and unlocks nothing.
pub fn picture(dependencies: &Dependencies, subject: Entity) -> Option<Markup> {
    let map = dependencies.around(Node::Entity(subject), REACH).filter(|it| !it.edges.is_empty())?;
    let corners: Vec<_> =
        arrange(&map).into_iter().map(|(column, row)| (2 + column * PITCH.0, 2 + row * PITCH.1)).collect();
    let (width, height) = corners
        .iter()
        .fold((0, 0), |(width, height), (x, y)| (width.max(x + BOX.0 + MARGIN), height.max(y + BOX.1 + 2)));
    let cycle_of = |at| dependencies.cycle_of(map.node(at)).map(|cycle| cycle.subject);
    let edge = |&(from, to): &(usize, usize)| {
        let ((x1, y1), (x2, y2)) = (corners[from], corners[to]);
        let (line, arrow) = if y1 < y2 {
            let (x1, y1, x2, bend) = (x1 + BOX.0 / 2, y1 + BOX.1, x2 + BOX.0 / 2, y2 - 20);
            (
                format!("M{x1} {y1}C{x1} {} {x2} {bend} {x2} {}", y1 + 20, y2 - 6),
                format!("M{x2} {y2}l-4 -7h8z"),
            )
        } else {
            let (x1, y1, x2, y2) = (x1 + BOX.0, y1 + BOX.1 - 8, x2 + BOX.0, y2 + 8);
            let bend = x1.max(x2) + MARGIN;
            (format!("M{x1} {y1}C{bend} {y1} {bend} {y2} {} {y2}", x2 + 6), format!("M{x2} {y2}l7 -4v8z"))
        };
        let is_in_cycle = cycle_of(from).is_some() && cycle_of(from) == cycle_of(to);
        html! { path.edge.cycle[is_in_cycle] d=(line) {} path.arrow.cycle[is_in_cycle] d=(arrow) {} }
    };
    let content = dependencies.content();
    Some(html! {
        figure {
            svg role="img" width=(width) viewBox=(format!("0 0 {width} {height}")) {
                @for it in &map.edges { (edge(it)) }
                @for (at, ((node, tier), (x, y))) in map.nodes.iter().zip(&corners).enumerate() {
                    g.node.centre[node.entity() == Some(subject)].cycle[cycle_of(at).is_some()].unreachable[tier.is_none()] {
                        title { (plain(&node.title(content))) " (" (plain(&node.id(content))) ")" }
                        rect x=(x) y=(y) width=(BOX.0) height=(BOX.1) rx="5" {}
                        text x=(x + BOX.0 / 2) y=(y + 20) text-anchor="middle" { (plain(&clip(&node.title(content), 22))) }
                    }
                }
            }
            figcaption { "An arrow leads from what is needed to what needs it. Red is a cycle, and dashes are out of reach." }
        }
    })
}
