//! Reports as HTML pages.

use crate::support::*;

const CYCLE: &str = r#"{ "jobs": [
  { "id": "a", "title": "<script>alert(1)</script>", "objectives": [{ "id": "go" }], "after": ["b"] },
  { "id": "b", "title": "Fish & \"chips\"\u202e", "objectives": [{ "id": "go" }], "after": ["a"] },
] }"#;

#[test]
fn a_cycle_is_pictured_and_titles_stay_text() {
    let workspace = Workspace::with(CYCLE);
    workspace.write("report.play", "report screen.html");
    workspace.milepost("run report.play").exits(0);
    workspace.milepost("check --html check.html").exits(1);
    workspace.milepost("explore --json --html explore.html").json();
    for page in ["check.html", "explore.html", "screen.html"].map(|name| workspace.read(name)) {
        assert_has(&page, &["1 error", "&lt;script&gt;alert(1)", "Fish &amp; &quot;chips&quot;"]);
        assert_eq!(page.matches(r#"<path class="edge cycle""#).count(), 2);
        for foreign in ["<script", "\u{202e}", "http:", "https:", "src="] {
            assert!(!page.contains(foreign), "{foreign}");
        }
    }
}

#[test]
fn it_replaces_only_an_earlier_report() {
    let workspace = Workspace::harbour();
    workspace.write("index.html", "<!DOCTYPE html>mine");
    assert_has(&workspace.milepost("check --html index.html").exits(2), &["is not a report"]);
    assert_eq!(workspace.read("index.html"), "<!DOCTYPE html>mine");
    workspace.milepost("check --html new.html").exits(0);
    workspace.milepost("explore --html new.html");
    assert_has(&workspace.read("new.html"), &["What players cannot reach"]);
}

const WAGES: &str = r#"{
  "vars": [{ "id": "n", "start": 0 }],
  "actions": [{ "id": "work", "gives": { "self.money": 10 } }, { "id": "slip", "apply": ["set var[n] 1 / var[n]"] }],
}"#;

#[test]
fn forecasts_have_charts_and_failures_have_their_steps() {
    let workspace = Workspace::with(WAGES);
    workspace.write("day.play", "do work");
    workspace.milepost("simulate day.play --runs 4 --days 3 --flows self.money --html a.html").exits(0);
    assert_has(&workspace.read("a.html"), &["<polyline", r#"<rect class="gain""#, "<td>30</td>", "do work"]);
    workspace.milepost("tune day.play --runs 4 --days 3 --html a.html").exits(0);
    assert_has(&workspace.read("a.html"), &[r#"<rect class="loss""#, "actions[work]"]);
    workspace.milepost("tune day.play --runs 4 --days 3 --vary 'actions[work].gives[self.money]=1..30' --target 60 --html a.html").exits(0);
    assert_eq!(workspace.read("a.html").matches("<polyline").count(), 2);

    workspace.write("day.play", "do work\ndo slip");
    workspace.milepost("simulate day.play --html a.html").exits(1);
    assert_has(&workspace.read("a.html"), &["These steps show it", "do work\ntry do slip"]);
    workspace.milepost("explore --html a.html").exits(1);
    assert_has(&workspace.read("a.html"), &["These steps show it", "do slip"]);
    workspace.played("do work\nskip 1\ndo work\nreport a.html");
    assert_has(&workspace.read("a.html"), &["# skipped: do work\ndo work"]);
}
