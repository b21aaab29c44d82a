//! `route` and `map`.

use serde_json::{Value, json};

use crate::causes::{job, ring_of_three, world};
use crate::support::*;

fn moves(reply: &Value) -> Vec<&str> {
    reply["moves"]
        .as_array()
        .unwrap_or_else(|| panic!("{reply}"))
        .iter()
        .map(|it| it.as_str().unwrap())
        .collect()
}

#[test]
fn a_route_repeats_a_move_as_often_as_the_numbers_ask_and_starts_from_here() {
    let workspace = world(json!({
        "vars": [{ "id": "ore", "start": 0 }],
        "actions": [
            { "id": "mine", "gives": { "var[ore]": 1 } },
            { "id": "sell", "costs": { "var[ore]": 1 }, "gives": { "self.money": 2 } },
            { "id": "token", "apply": ["add self.rep 1"] },
        ],
        "jobs": [job("other", json!({})), job("rank", json!({ "minrep": 9000 }))],
    }));
    let mut sandbox = workspace.played("repeat 10 do token");
    let reply = sandbox.ask("route job[rank].state == 'done'");
    assert_eq!(moves(&reply), ["repeat 8990 do token", "take rank", "meet rank it", "hand-in rank"]);
    assert_eq!(value(&mut sandbox, "step"), 1);
    assert_eq!(moves(&sandbox.ask("route self.rep > 3")), [""; 0]);
    assert_eq!(workspace.milepost("route self.money>=5").exits(0), "do mine\ndo sell\n".repeat(3));
}

#[test]
fn each_route_in_the_demo_replays_and_no_line_of_it_can_be_dropped() {
    let workspace = Workspace::demo();
    let arrives = |lines: &[&str], goal: &str| {
        let mut sandbox = workspace.sandbox();
        lines.iter().for_each(|line| _ = sandbox.ask(line));
        value(&mut sandbox, goal) == true
    };
    for goal in ["job[beacon].state == 'done'", "ines.level >= 3", "self.money >= 200 and day == 4"] {
        let reply = workspace.sandbox().ask(&format!("route {goal}"));
        let lines = moves(&reply);
        assert!(arrives(&lines, goal), "{lines:?}");
        for dropped in 0..lines.len() {
            assert!(
                !arrives(&[&lines[..dropped], &lines[dropped + 1..]].concat(), goal),
                "{dropped} of {lines:?}"
            );
        }
    }
}

#[test]
fn with_no_route_the_answer_is_the_root_cause() {
    let workspace = world(ring_of_three());
    let cause = "cycle job[lens]: lens needs crown, which needs wyrm, which needs lens";
    assert_has(&workspace.milepost("route job[rest].times>0").exits(1), &["there is no route", cause]);
    let reply = workspace.sandbox().ask("route job[rest].state == 'done'");
    assert_eq!(reply["status"], "error");
    assert_has(&reply.to_string(), &[cause]);
}

#[test]
fn the_map_has_tiers_and_edges_from_what_is_needed() {
    let workspace = world(ring_of_three());
    let map = workspace.milepost("map --format json").json();
    let list = |map: &Value, name: &str, fields: [&str; 2]| -> Value {
        map[name].as_array().unwrap().iter().map(|it| json!(fields.map(|field| &it[field]))).collect()
    };
    let tiers = json!([
        ["job[start]", 0],
        ["job[lens]", null],
        ["job[crown]", null],
        ["job[wyrm]", null],
        ["job[feast]", null],
        ["job[rest]", null],
        ["job[either]", 1]
    ]);
    assert_eq!(list(&map, "nodes", ["id", "tier"]), tiers);
    assert_eq!(map["edges"].as_array().unwrap().len(), 8);
    let near = workspace.milepost("map --format json --around feast --depth 1").json();
    assert_eq!(
        list(&near, "edges", ["from", "to"]),
        json!([["job[crown]", "job[feast]"], ["job[feast]", "job[rest]"]])
    );
    assert_has(&workspace.milepost("map --around job[feest]").exits(2), &["job[feast]"]);
}

#[test]
fn a_title_stays_text_on_the_map() {
    let workspace = world(json!({ "jobs": [job("a", json!({ "title": "\"]; <b>&amp;\\" }))] }));
    assert_has(&workspace.milepost("map").exits(0), &[r#""job[a]" [label="\"]; <b>&amp;amp;\\"];"#]);
    assert_has(
        &workspace.milepost("map --format mermaid").exits(0),
        &[r##"n0["#34;#93;#59; #60;b#62;#38;amp#59;#92;"]"##],
    );
}
