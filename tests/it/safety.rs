//! Limits are refused plainly, and users' text stays text.

use crate::support::*;

#[test]
fn what_is_past_a_limit_is_refused_in_a_short_message() {
    let invariant = |holds: String| format!(r#"{{ "invariants": [{{ "id": "i", "holds": "{holds}" }}] }}"#);
    let chain: Vec<_> = (1..5_000)
        .map(|n| format!(r#"{{ "id": "j{n}", "requires": {{ "r": "job[j{}].on_offer" }} }}"#, n - 1))
        .collect();
    for (content, says) in [
        ("[".repeat(100_000), "nesting depth"),
        (invariant("(".repeat(5_000) + "true"), "nesting is limited"),
        (invariant("1 + ".repeat(500_000) + "1 > 0"), "limited to 16384 bytes"),
        (r#"{ "boards": [{ "id": "b", "slots": 1000000000 }] }"#.into(), "from 1 to 1000"),
        (format!(r#"{{ "jobs": [{{ "id": "{}" }}] }}"#, "x".repeat(1 << 20)), "limited to 512 bytes"),
        (format!(r#"{{ "jobs": [{{ "id": "j0" }}, {}] }}"#, chain.join(",")), "too long a chain"),
        (format!(r#"{{ "jobs": [{}] }}"#, "{},".repeat(500_001)), "limited to 500000 entries"),
        (format!("[{}]", "1,".repeat(8_000_000)), "limited to 2000000 commas"),
        (" ".repeat(17 << 20), "limit of 16 MiB"),
        (
            format!(
                r#"{{ "boards": [{}] }}"#,
                (0..900).map(|n| format!(r#"{{ "id": "b{n}", "slots": 1000 }},"#)).collect::<String>()
            ),
            "200000 slots",
        ),
    ] {
        let told = Workspace::with(&content).milepost("check").exits(1);
        assert_has(&told, &[says]);
        assert!(told.lines().all(|line| line.len() < 1_000));
    }
}

#[test]
fn a_step_that_would_never_end_is_an_error() {
    let doubling: Vec<_> =
        (0..60).map(|n| format!(r#"{{ "id": "a{n}", "apply": ["do a{0}", "do a{0}"] }}"#, n + 1)).collect();
    let workspace = Workspace::harbour();
    workspace.write(
        "content/more.json",
        format!(r#"{{ "actions": [{}, {{ "id": "a60" }}] }}"#, doubling.join(",")),
    );
    for command in
        ["repeat 2 do a0", "repeat 100000 repeat 100000 wait 1", "repeat 9000000000000000000 morning"]
    {
        assert_has(&workspace.pipe("run - --quiet", command).exits(1), &["step.too-much-work"]);
    }
    assert_has(
        &workspace.pipe("run -", &format!("use ines {}a", "a.".repeat(40))).exits(2),
        &["limited to 32 parts"],
    );
    assert_has(&workspace.pipe("run -", "play 99999999999").exits(2), &["limited to"]);
}

#[test]
fn hostile_text_is_inert_everywhere() {
    const HOSTILE: &str = r#"=\u001b[31m<b>&\"'\n\u202e\u009bx"#;
    let workspace = Workspace::harbour();
    workspace.patch("Supper for the inn", HOSTILE);
    workspace.played("morning # note\nlabel here\nsave a.json");
    workspace.replace("a.json", "\"note\": \"note\"", &format!(r#""note": "{HOSTILE}\nsave! evil.json""#));
    workspace.replace("a.json", "\"here\"", &format!(r#""{HOSTILE}\nsave! evil.json""#));
    workspace.replace("a.json", "\"kind\": \"wood\"", &format!("\"kind\": \"{HOSTILE}\", \"{HOSTILE}\": 1"));
    workspace.write("out.play", "export again.play\nwhy step\nprint board[quay].post[0].kind");
    for arguments in [
        "render a.json --keys 4",
        "render a.json --keys 6",
        "render a.json --keys 7",
        "render a.json --keys 4 --format svg",
        "check a.json",
        "check a.json --json",
        "run out.play --from a.json",
        "query a.json --select board[quay].post[0].kind",
        "run again.play",
    ] {
        let ran = workspace.milepost(arguments);
        assert!(ran.code < 2, "{arguments}: {}", ran.err);
        assert!(!(ran.out + &ran.err).contains(['\x1b', '\u{202e}', '\u{9b}']), "{arguments}");
    }
    assert!(!workspace.path("evil.json").exists());
    assert_has(&workspace.milepost("render --keys 4 --format svg").out, &["&lt;b&gt;&amp;"]);
    assert_has(
        &workspace.milepost("query a.json --select board[quay].post[0].kind --format csv").out,
        &["a.json,\"'="],
    );
}

#[test]
fn a_history_or_a_snapshots_name_cannot_reach_other_files() {
    let workspace = Workspace::harbour();
    workspace.played("morning\nsave a.json");
    workspace.replace("a.json", "\"morning\"", "\"save! evil.json\"");
    workspace.played("open a.json\nunpin\nreload\nexport b.play");
    workspace.milepost("run b.play").exits(0);
    workspace.write("tests/a.play", "snapshot /../../../evil");
    assert_has(&workspace.milepost("test --update").exits(1), &["no name for a snapshot"]);
    assert!(!workspace.path("evil.json").exists() && !workspace.path("tests/snapshots").exists());
}
