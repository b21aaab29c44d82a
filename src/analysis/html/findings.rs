//! Findings of every kind, each as a card with the map around its subject.

use maud::html;

use super::{Page, map, plain, preformatted};
use crate::analysis::audit;
use crate::analysis::log::LogFinding;
use crate::content::{Content, Entity};
use crate::dependencies::{Cause, Dependencies};
use crate::diagnostic::{Diagnostic, Severity};
use crate::explore;
use crate::text::count;

const MOST_CARDS: usize = 1_000;
/// Only the first cards get a picture.
const MOST_PICTURES: usize = 100;

pub struct Card {
    severity: Severity,
    kind: String,
    heading: String,
    place: Option<String>,
    text: Vec<String>,
    /// Lines of a file.
    excerpt: Vec<String>,
    /// A script that shows it.
    steps: Vec<String>,
    subject: Option<Entity>,
}

impl Card {
    pub fn new(severity: Severity, kind: impl ToString, heading: impl Into<String>) -> Self {
        let (place, text, excerpt, steps, subject) = Default::default();
        Self {
            severity,
            kind: kind.to_string(),
            heading: heading.into(),
            place,
            text,
            excerpt,
            steps,
            subject,
        }
    }

    pub fn with_steps(self, steps: Vec<String>) -> Self {
        Self { steps, ..self }
    }

    pub fn of_content(problem: &Diagnostic) -> Self {
        Self {
            place: problem.sites.first().map(|site| format!("{}:{}", site.file, site.line)),
            text: problem.hint.iter().cloned().collect(),
            excerpt: problem.sites.iter().map(|site| site.marked()).collect(),
            ..Self::new(problem.severity, problem.code_name(), &problem.message)
        }
    }

    pub fn of_cycle(cycle: &Cause, content: &Content) -> Self {
        let mut card = Self::of_content(&cycle.diagnostic(content));
        card.text.insert(0, std::mem::replace(&mut card.heading, content.title_of(cycle.subject).into()));
        Self { subject: Some(cycle.subject), excerpt: Vec::new(), ..card }
    }

    pub fn of_state(finding: &audit::Finding, file: Option<&str>) -> Self {
        Self {
            place: file.map(String::from),
            text: vec![finding.hint.clone()],
            subject: finding.at.and_then(|path| path.entity()),
            ..Self::new(finding.severity, finding.code, finding.sentence())
        }
    }

    pub fn of_log(found: &LogFinding, file: &str) -> Self {
        Self {
            excerpt: found.context(),
            ..Self::of_state(&found.finding, Some(&format!("{file}:{}", found.at.line)))
        }
    }

    pub fn of_search(finding: &explore::Finding, content: &Content) -> Self {
        Self {
            place: finding
                .place
                .map(|place| content.locate(place))
                .map(|(file, line)| format!("{file}:{line}")),
            text: vec![finding.reason.clone()],
            steps: explore::script_lines(&explore::fold(&finding.moves, content)),
            subject: finding.entity,
            ..Self::new(finding.severity(), finding.kind, finding.title.as_ref().unwrap_or(&finding.subject))
        }
    }
}

impl Page {
    /// Errors first. Content that does not load has no `dependencies`.
    pub fn findings(&mut self, mut cards: Vec<Card>, dependencies: Option<&Dependencies>) {
        cards.sort_by_key(|card| card.severity);
        let errors = cards.partition_point(|card| card.severity == Severity::Error);
        self.heading(&match cards.len() {
            0 => "No problems".into(),
            all => format!("{}, {}", count(errors, "error"), count(all - errors, "note")),
        });
        for (position, card) in cards.iter().take(MOST_CARDS).enumerate() {
            let pictured = dependencies.zip(card.subject).filter(|_| position < MOST_PICTURES);
            self.blocks.push(html! {
                article.error[position < errors] {
                    h3 { span.kind { (card.kind) ": " } (plain(&card.heading)) }
                    @if let Some(place) = &card.place { div.faint { (plain(place)) } }
                    (preformatted(&card.excerpt))
                    @for text in &card.text { p { (plain(text)) } }
                    @if let Some(picture) = pictured.and_then(|(dependencies, subject)| map::picture(dependencies, subject)) { (picture) }
                    @if !card.steps.is_empty() { p { "These steps show it:" } (preformatted(&card.steps)) }
                }
            });
        }
        if cards.len() > MOST_CARDS {
            self.paragraph(&format!("And {} more, which --json lists.", cards.len() - MOST_CARDS));
        }
    }
}
