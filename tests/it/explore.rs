//! The search, on worlds with planted faults and on sound ones.

use serde_json::{Value, json};

use crate::support::*;

/// Whether the script, played for real, shows the finding.
fn shows(world: &std::path::Path, finding: &Value, script: &[Value]) -> bool {
    let mut sandbox = milepost::Sandbox::new(world.join("content")).unwrap();
    let answers: Vec<_> = script.iter().map(|command| sandbox.ask(command.as_str().unwrap())).collect();
    let broke = json!({ "event": "invariant.broken", "invariant": finding["subject"] });
    match finding["kind"].as_str().unwrap() {
        "invariant" => answers.iter().any(|it| it["events"].as_array().unwrap().contains(&broke)),
        _ => {
            answers.last().is_some_and(|it| it["status"] == "error")
                && script.last() == finding["script"].as_array().unwrap().last()
        }
    }
}

#[test]
fn each_world_gives_exactly_its_findings_with_scripts_that_cannot_be_shortened() {
    for world in subfolders("tests/explore") {
        let expected: Value =
            serde_json::from_str(&std::fs::read_to_string(world.join("expected.json")).unwrap()).unwrap();
        let mut command = std::process::Command::new(BINARY);
        command
            .current_dir(&world)
            .args(["explore", "--json", "--seconds", "60"])
            .args(expected["goal"].as_str().iter().flat_map(|goal| ["--goal", goal]));
        let report = run(&mut command, b"").json();
        let findings = report["findings"].as_array().unwrap();
        let mut found: Vec<_> =
            findings.iter().map(|it| json!([it["kind"], it["subject"]]).to_string()).collect();
        let mut planted: Vec<_> =
            expected["findings"].as_array().unwrap().iter().map(Value::to_string).collect();
        found.sort();
        planted.sort();
        assert_eq!(found, planted, "in {}", world.display());
        for finding in findings.iter().filter(|it| it["kind"] == "invariant" || it["kind"] == "error") {
            let script = finding["script"].as_array().unwrap();
            assert!(shows(&world, finding, script), "{finding}");
            for dropped in (0..script.len()).step_by(script.len().div_ceil(20)) {
                assert!(
                    !shows(&world, finding, &[&script[..dropped], &script[dropped + 1..]].concat()),
                    "{finding}"
                );
            }
        }
    }
}

#[test]
fn the_demo_explores_clean() {
    assert_has(&Workspace::demo().milepost("explore --seconds 60").exits(0), &["49 of 49"]);
}

#[test]
fn from_a_save_it_says_what_is_lost_and_the_same_on_any_number_of_cores() {
    let workspace = Workspace::harbour();
    workspace.patch(r#""offers": ["#, r#""offers": [{ "id": "will", "profile": "ines", "kind": "attribute", "attribute": "will", "target": 11, "unlocked": true },"#);
    workspace.milepost("explore").exits(0);
    workspace.played("take catch\ncomplete catch\nbuy will\nsave a.json");
    let arguments = ["explore", "--from", "a.json", "--json", "--seconds", "60"];
    let [one, many] = ["1", "5"].map(|cores| {
        run(workspace.command(BINARY).args(arguments).env("RAYON_NUM_THREADS", cores), b"").json()
    });
    assert_eq!(one, many);
    let lost = json!([{ "kind": "unreachable", "subject": "offer[learn.boating]", "reason": "it costs at least 4, but ines.unspent stays 1", "locks": [] }]);
    assert_eq!(one["findings"], lost);
}
