//! The simulator, against values worked out from the formulas.

use crate::support::*;

#[test]
fn it_samples_after_the_script_and_before_the_morning() {
    let workspace = Workspace::harbour();
    workspace.write("day.play", "add self.money (day)");
    let table =
        workspace.milepost("simulate day.play --runs 3 --days 3 --track self.money --format csv").exits(0);
    assert_eq!(
        table,
        "day,track,mean,min,p5,p50,p95,max\n1,self.money,1,1,1,1,1,1\n2,self.money,3,3,3,3,3,3\n3,self.money,6,6,6,6,6,6\n"
    );
    workspace.played("morning\nadd self.money 100\nsave-state a.json");
    assert_has(
        &workspace.milepost("simulate day.play --days 1 --from a.json --format csv").out,
        &["\n2,self.money,102,"],
    );
}

#[test]
fn growth_has_the_mean_that_the_formula_gives() {
    let workspace = Workspace::harbour();
    workspace.patch(r#""floor": 5, "ceiling": 20"#, r#""floor": 50, "ceiling": 0"#);
    workspace.write("day.play", "set ines.level 99\nrepeat 90 use ines combat.melee.slashing");
    let tracks = "--track ines.skill[combat.melee.slashing].raw --track ines.skill[combat].raw --track 'board[quay].post[0].need'";
    let report =
        workspace.milepost(&format!("simulate day.play --runs 4000 --days 1 {tracks} --format json")).json();
    let day = |track: usize| &report["tracks"][track]["days"][0];
    // 90 uses × ½ hit × weight 12 or 6 of 27 × a mean gain of 0.125. The standard error is under 0.01.
    for (track, mean) in [(0, 1.0 + 2.5), (1, 1.0 + 1.25), (2, 3.0)] {
        assert!((day(track)["mean"].as_f64().unwrap() - mean).abs() < 0.04, "{}", day(track));
    }
    assert_eq!(["min", "p5", "p50", "p95", "max"].map(|it| day(2)[it].as_i64().unwrap()), [2, 2, 3, 4, 4]);
}

#[test]
fn until_gives_the_days_to_a_goal_and_the_share_that_never_gets_there() {
    let workspace = Workspace::harbour();
    workspace.write(
        "day.play",
        "set ines.training[boating].points 2\nreopen cross-the-bar\nattempt ines cross-the-bar",
    );
    let goal = &workspace
        .milepost("simulate day.play --runs 4000 --days 3 --until 'stage == 1' --format json")
        .json()["until"];
    // A score of 10 wins half the time: an eighth never do, and the others take (4 × 1 + 2 × 2 + 3) / 7 days.
    assert!((goal["never"].as_f64().unwrap() - 0.125).abs() < 0.02, "{goal}");
    assert!((goal["days"]["mean"].as_f64().unwrap() - 11.0 / 7.0).abs() < 0.05, "{goal}");
}

#[test]
fn the_answer_is_the_same_on_any_number_of_cores_and_a_run_can_be_replayed() {
    let workspace = Workspace::demo();
    workspace.write("day.play", "play 15");
    let arguments = "simulate day.play --runs 60 --days 8 --track self.money --format json";
    let [one, many] = ["1", "5"].map(|cores| {
        run(workspace.command(BINARY).args(arguments.split(' ')).env("RAYON_NUM_THREADS", cores), b"").json()
    });
    assert_eq!(one, many);
    let script = workspace.milepost(&format!("{arguments} --print-run worst")).exits(0);
    let seed = script.lines().next().unwrap().trim_end_matches('.').rsplit(' ').next().unwrap();
    workspace
        .pipe(
            &format!("run - --seed {seed}"),
            &format!("{script}expect self.money == {}", one["tracks"][0]["days"][7]["min"]),
        )
        .exits(0);
}

#[test]
fn a_failing_run_is_named() {
    let workspace = Workspace::harbour();
    workspace.write("day.play", "expect day < 3");
    assert_has(&workspace.milepost("simulate day.play").exits(1), &["run 0 failed", "day 3"]);
}

/// A score of 5 wins 10 times in 216, so most runs never win within ten days.
fn long_odds() -> Workspace {
    let workspace = Workspace::harbour();
    workspace.write("day.play", "reopen cross-the-bar\nattempt ines cross-the-bar");
    workspace
}

#[test]
fn runs_that_never_arrive_count_as_the_latest() {
    let arguments = "simulate day.play --days 10 --until 'stage == 1'";
    assert_has(&long_odds().milepost(arguments).exits(0), &["p50 never, p95 never, max never"]);
    assert!(
        long_odds().milepost(&format!("{arguments} --format json")).json()["until"]["days"]["p50"].is_null()
    );
}

#[test]
fn of_runs_that_end_alike_the_best_got_there_first_and_the_worst_last() {
    let workspace = long_odds();
    let report = workspace
        .milepost(
            "simulate day.play --runs 50 --days 400 --track 'stage == 1' --until 'stage == 1' --format json",
        )
        .json();
    assert_eq!(report["until"]["never"], 0.0);
    assert_eq!(report["tracks"][0]["examples"], report["until"]["examples"]);
}
