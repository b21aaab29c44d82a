//! The rules about events, which a script cannot see.

use milepost::Sandbox;
use serde_json::{Value, json};

use crate::support::*;

fn events(sandbox: &mut Sandbox, command: &str, name: &str) -> Vec<Value> {
    let answer = sandbox.ask(command);
    answer["events"].as_array().unwrap().iter().filter(|event| event["event"] == name).cloned().collect()
}

#[test]
fn only_publish_emits_progress_and_it_does_so_for_any_status() {
    let mut world = Workspace::harbour().played("take catch\nset job[catch].state 'done'");
    assert_eq!(world.ask("buy learn.boating")["events"], json!([]));
    let blocked = json!({
        "event": "rpg.progress", "version": 1, "actor": "ines", "kind": "purchase", "id": "learn.boating", "status": "blocked",
        "reason": "rpg.development-locked", "points": 4, "unspentPoints": 0, "earnedPoints": 0, "developmentRevision": 0,
    });
    assert_eq!(
        events(&mut world, "buy learn.boating publish", "rpg.progress"),
        std::slice::from_ref(&blocked)
    );
    assert_eq!(events(&mut world, "assess learn.boating publish", "rpg.progress"), [blocked]);
    let awards = events(&mut world, "repeat 2 award ines harbour.first-catch publish", "rpg.progress");
    let facts: Vec<_> =
        awards.iter().map(|it| json!([it["kind"], it["status"], it["points"], it["earnedPoints"]])).collect();
    assert_eq!(facts, [json!(["award", "resolved", 6, 6]), json!(["award", "reused", 0, 6])]);
}

#[test]
fn work_events_carry_the_work() {
    let mut world = Workspace::harbour().played("take catch\npost quay 1 wood 2 18 1");
    let facts = |event, have| json!({ "event": event, "job": "catch", "kind": "fish", "param": null, "have": have, "need": 3, "money": 30, "rep": 5, "scope": "self" });
    assert_eq!(
        world.ask("count fish 5")["events"],
        json!([facts("jobs.progressed", 3), facts("jobs.completed", 3)])
    );
    assert_eq!(events(&mut world, "hand-in catch", "jobs.handed-in"), [facts("jobs.handed-in", 3)]);
    let completed = events(&mut world, "count wood 9", "jobs.completed");
    assert_eq!(
        json!([completed[1]["board"], completed[1]["slot"], completed[1]["money"]]),
        json!(["quay", 1, 18])
    );
    assert_eq!(events(&mut world, "repeat 2 morning", "jobs.lost").len(), 2);
}

#[test]
fn a_job_is_announced_each_time_it_opens_but_not_at_the_start_or_on_load() {
    let workspace = Workspace::with(r#"{ "jobs": [{ "id": "open" }, { "id": "later", "minstage": 1 }] }"#);
    let mut world = workspace.sandbox();
    let mut offered = |command| {
        events(&mut world, command, "jobs.offered").iter().map(|it| it["job"].to_string()).collect::<String>()
    };
    let told = ["wait 1", "set stage 1", "set stage 2", "set stage 0", "set stage 1"].map(&mut offered);
    assert_eq!(told, ["", "\"later\"", "", "", "\"later\""]);
    world.play("save-state open.json\nset stage 0").unwrap();
    assert_eq!(
        [world.ask("load open.json"), world.ask("wait 1")].map(|it| it["events"].clone()),
        [json!([]), json!([])]
    );
}

#[test]
fn a_use_says_what_came_of_it() {
    let workspace = Workspace::harbour();
    workspace.patch(r#""floor": 5, "ceiling": 20"#, r#""floor": 100, "ceiling": 0"#);
    let mut world = workspace.sandbox();
    let created = &events(&mut world, "use ines general.fsh", "skills.used")[0];
    assert_eq!([&created["result"], &created["near"]], ["created", "general.fish"]);
    assert_eq!(events(&mut world, "use ines general.fish", "skills.used")[0]["result"], "improved");
    world.play("set ines.skill[general].raw 3\nset ines.skill[general.fish].raw 3\nset ines.skill[combat].raw 1.999999999").unwrap();
    assert_eq!(events(&mut world, "use ines general.fish", "skills.used")[0]["result"], "capped");
    assert_eq!(events(&mut world, "improve ines combat 0.5", "skills.raised")[0]["level"], 2);
    workspace.patch(r#""floor": 100"#, r#""floor": 0"#);
    assert_eq!(
        events(&mut workspace.sandbox(), "use ines general.fish", "skills.used")[0]["result"],
        "missed"
    );
}

#[test]
fn a_failed_step_emits_nothing_and_a_blocked_line_of_a_hook_is_reported() {
    let workspace = Workspace::harbour();
    workspace.patch(r#""add var[fish] 1","#, r#""buy learn.boating publish", "expect day == 1","#);
    let mut world = workspace.sandbox();
    assert_eq!(events(&mut world, "do cast", "hook.passed")[0]["reason"], "rpg.development-locked");
    world.play("morning").unwrap();
    let failed = world.ask("do cast");
    assert_eq!(json!([failed["status"], failed["events"], failed["changes"]]), json!(["error", [], []]));
}

#[test]
fn an_invariant_is_reported_at_the_step_that_broke_it_and_the_step_stands() {
    let mut world = Workspace::harbour().sandbox();
    let broke = ["add self.money -1", "add self.money -1", "set self.money 0", "set self.money -5"];
    assert_eq!(broke.map(|it| events(&mut world, it, "invariant.broken").len()), [1, 0, 0, 1]);
    assert_eq!(value(&mut world, "self.money"), -5);
}
