//! The real binary in a pseudo-terminal.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::support::*;

struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    /// The screen, and the bytes received.
    seen: Arc<Mutex<(vt100::Parser, usize)>>,
    master: Box<dyn MasterPty + Send>,
}

/// How long a test waits for something that should come at once, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
fn wait_until(mut done: impl FnMut() -> bool, failure: impl Fn() -> String) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < PATIENCE, "{}", failure());
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Terminal {
    fn open(workspace: &Workspace, arguments: &[&str], environment: &[(&str, &str)]) -> Self {
        let mut terminal = Self::spawn(workspace, BINARY, arguments, environment);
        terminal.shows("milepost");
        terminal
    }

    fn spawn(workspace: &Workspace, program: &str, arguments: &[&str], environment: &[(&str, &str)]) -> Self {
        let pty = portable_pty::native_pty_system()
            .openpty(PtySize { rows: 40, cols: 120, ..PtySize::default() })
            .unwrap();
        let mut command = CommandBuilder::new(program);
        command.env("TERM", "xterm");
        command.args(arguments);
        command.cwd(workspace.path(""));
        ["VISUAL", "NO_COLOR"].iter().for_each(|name| command.env_remove(name));
        ["XDG_STATE_HOME", "HOME"].iter().for_each(|name| command.env(name, workspace.path("state")));
        environment.iter().for_each(|(name, value)| command.env(name, value));
        let child = pty.slave.spawn_command(command).unwrap();
        let [rows, columns] = [40, 120].map(|side| std::num::NonZeroU16::new(side).unwrap());
        let (mut output, seen) = (
            pty.master.try_clone_reader().unwrap(),
            Arc::new(Mutex::new((vt100::Parser::new(rows, columns, 0), 0))),
        );
        let (shared, mut bytes) = (Arc::downgrade(&seen), [0; 4096]);
        std::thread::spawn(move || {
            while let (Ok(count @ 1..), Some(seen)) = (output.read(&mut bytes), shared.upgrade()) {
                let mut seen = seen.lock().unwrap();
                seen.0.process(&bytes[..count]);
                seen.1 += count;
            }
        });
        Self { child, keyboard: pty.master.take_writer().unwrap(), seen, master: pty.master }
    }

    fn screen(&self) -> vt100::Screen {
        self.seen.lock().unwrap().0.screen().clone()
    }

    fn text(&self) -> String {
        self.screen().rows(0, 120).map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        wait_until(|| self.text().contains(text), || format!("{text:?} never showed:\n{}", self.text()));
        self
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[track_caller]
    fn is_given_back(&self) {
        let is_plain = |it: vt100::Screen| {
            !it.alternate_screen()
                && !it.hide_cursor()
                && !it.bracketed_paste()
                && it.mouse_protocol_mode() == Default::default()
        };
        let is_cooked = || format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON");
        wait_until(|| is_plain(self.screen()) && is_cooked(), || "the terminal was not restored".into());
    }

    #[track_caller]
    fn ends(&mut self) {
        wait_until(|| self.child.try_wait().unwrap().is_some(), || "it did not end".into());
    }
}

#[test]
fn a_purchase_an_undo_and_a_hot_reload() {
    let workspace = Workspace::demo();
    let mut terminal = Terminal::open(&workspace, &[], &[]);
    let rendered = workspace.milepost("render --keys '2jjjjj<Enter>'").exits(0);
    terminal.press("2jjjjj\r").shows("2 of 4 points unspent").shows(&rendered);
    terminal.press("u").shows("4 of 4 points unspent").press("\x12").shows("2 of 4 points unspent");
    let offers = workspace.read("content/offers.jsonc");
    workspace.write("content/offers.jsonc", &offers[..offers.len() / 2]);
    terminal.shows("content/offers.jsonc:").shows("last good content").shows("2 of 4 points unspent");
    workspace.write("swap", offers.replace(r#""first-aid", "target": 2"#, r#""first-aid", "target": 3"#));
    std::fs::rename(workspace.path("swap"), workspace.path("content/offers.jsonc")).unwrap();
    terminal.shows("1 of 4 points unspent").shows("1 step ends differently").shows("▸ First aid 2");
    std::fs::remove_dir_all(workspace.path("content")).unwrap();
    terminal.shows("there is no content");
    workspace.copy_in("content");
    terminal.shows("2 of 4 points unspent").press("q").shows("unsaved steps").press("y").ends();
    terminal.is_given_back();
    assert!(!Terminal::open(&workspace, &[], &[]).shows("? help").text().contains("Restore"));
}

#[test]
fn unsaved_steps_are_offered_back_after_a_kill_or_a_signal() {
    for signal in ["KILL", "TERM", "HUP"] {
        let workspace = Workspace::empty();
        let mut terminal = Terminal::open(&workspace, &[], &[]);
        terminal.shows("This is the demo").press("mmmu").shows("undid step 3").signal(signal);
        terminal.ends();
        if signal != "KILL" {
            terminal.is_given_back();
        }
        Terminal::open(&workspace, &[], &[])
            .shows("3 steps. Restore it?")
            .press("y")
            .shows("day 3 · stage 0 · step 2 of 3")
            .signal("KILL");
    }
}

#[test]
fn long_work_shows_progress_and_stops_with_nothing_half_done() {
    let workspace = Workspace::demo();
    let mut terminal = Terminal::open(&workspace, &[], &[]);
    terminal
        .press("m:repeat 900000000 do cast\r")
        .shows("working")
        .press("\x1b")
        .shows("stopped; nothing was changed")
        .shows("step 1 of 1");
    terminal.press("\x1b[200~print var[fish] + 7\x1b[201~\r").shows("var[fish] + 7 is 7").shows("? help");
    let quiet = Duration::from_millis(300);
    std::thread::sleep(quiet);
    let received = terminal.seen.lock().unwrap().1;
    std::thread::sleep(quiet * 4);
    assert_eq!(terminal.seen.lock().unwrap().1, received, "an idle screen was redrawn");
    terminal.signal("KILL");
}

#[test]
fn saving_first_goes_on_to_quit() {
    let workspace = Workspace::demo();
    Terminal::open(&workspace, &[], &[]).press("mq").shows("unsaved steps").press("sa.json\r").ends();
    assert_eq!(workspace.json("a.json")["state"]["day"], 2);
}

#[test]
fn the_terminal_is_lent_to_the_editor_and_to_the_shell() {
    let workspace = Workspace::demo();
    workspace.write("editor.sh", "echo \"editing $1 $(basename $2)\"; read line; echo $line > typed");
    let mut terminal = Terminal::open(&workspace, &[], &[("EDITOR", "sh editor.sh"), ("NO_COLOR", "1")]);
    terminal.press("4o").shows("editing +").shows("jobs.jsonc").is_given_back();
    terminal.press("hello\r").shows("Supper for the inn");
    assert_eq!(workspace.read("typed"), "hello\n");
    terminal.press("\x1a").is_given_back();
    wait_until(
        || {
            terminal.signal("CONT");
            terminal.text().contains("Supper for the inn")
        },
        || "it did not resume".into(),
    );
    let screen = terminal.press("\x1b[<0;3;2M").shows("╭ Home").shows("? help").screen();
    assert!((0..40).all(|row| {
        (0..120).all(|column| screen.cell(row, column).unwrap().fgcolor() == vt100::Color::Default)
    }));
    assert!(screen.cell(1, 3).unwrap().inverse());
    terminal.press("q").ends();
}

#[test]
fn a_followed_log_loses_nothing_and_touches_no_file() {
    let workspace = Workspace::harbour();
    let append = |text: &str| {
        std::fs::File::options()
            .create(true)
            .append(true)
            .open(workspace.path("game.play"))
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap()
    };
    let mut terminal = Terminal::open(&workspace, &["--follow", "game.play"], &[]);
    append("morning\nadd var[fi");
    terminal.shows("step 1 of 1");
    append("sh] 2\nsave evil.json\n");
    terminal.shows("step 2 of 2").shows("`save` is refused").press("u").shows("step 1 of 2");
    append("morning\n");
    terminal.shows("step 1 of 3");
    append("observe var[fish] 3\nmorning\n");
    terminal.shows("step 4 of 5").shows("diverged");
    workspace.write("game.play", "add stage 1\n");
    terminal.shows("↳ from 0").shows("step 4 of 6");
    append("add var[gold] 5\n");
    terminal.shows("step 4 of 7");
    workspace.write("content/more.json", r#"{ "vars": [{ "id": "gold", "start": 0 }] }"#);
    terminal.shows("content reloaded").press(":goto 7\r").shows("var[gold] 0 → 5").signal("KILL");
    terminal.ends();
    // Restored, the old steps stay and the log is read from its start.
    append("add var[gold] 10\n");
    let mut terminal = Terminal::open(&workspace, &["--follow", "game.play"], &[]);
    terminal
        .shows("7 steps. Restore it?")
        .press("y")
        .shows("of 10")
        .press(":goto 10\r")
        .shows("+10 gold")
        .signal("KILL");
    terminal.ends();
    Terminal::open(&workspace, &[], &[]).shows("10 steps. Restore it?").signal("KILL");
    assert!(!workspace.path("evil.json").exists());
}

#[test]
fn a_followed_save_makes_a_step_of_each_whole_rewrite() {
    let workspace = Workspace::harbour();
    workspace.write("content/import.json", r#"{ "import": [{ "from": "/gold", "to": "self.money" }] }"#);
    workspace.write("game.json", r#"{ "gold": 5 }"#);
    let mut terminal = Terminal::open(&workspace, &["--follow", "game.json"], &[]);
    terminal.shows("self.money 0 → 5");
    workspace.write("game.json", r#"{ "gold": 1"#);
    std::thread::sleep(Duration::from_millis(200));
    workspace.write("game.json", r#"{ "gold": 12 }"#);
    terminal.shows("self.money 5 → 12").shows("step 2 of 2");
    workspace.played("morning\nsave-state ours.json");
    std::fs::rename(workspace.path("ours.json"), workspace.path("game.json")).unwrap();
    terminal.shows("step 3 of 3").press(":save! game.json\r").shows("never written").signal("KILL");
}

#[test]
fn a_closed_terminal_ends_the_process() {
    let workspace = Workspace::demo();
    let Terminal { mut child, mut keyboard, seen, master } = Terminal::open(&workspace, &[], &[]);
    // The reader lets go of its end at the next frame.
    drop(seen);
    keyboard.write_all(b"j").unwrap();
    drop((keyboard, master));
    wait_until(|| child.try_wait().unwrap().is_some(), || "it outlived its terminal".into());
}

#[test]
fn declined_work_can_be_had_back() {
    let workspace = Workspace::demo();
    for (keys, step) in [("mmm", "step 3"), ("nm", "step 1")] {
        let mut terminal = Terminal::open(&workspace, &[], &[]);
        terminal.press(keys).shows(step).signal("KILL");
        terminal.ends();
    }
    Terminal::open(&workspace, &[], &[])
        .shows("1 step. Restore")
        .press("n")
        .shows("set aside; `:recover`")
        .press("q")
        .ends();
    let mut terminal = Terminal::open(&workspace, &[], &[]);
    terminal
        .shows("Welcome")
        .press(":recover\r")
        .shows("1 step. Restore")
        .press("n")
        .shows("3 steps. Restore");
    terminal.press("y").shows("day 4").signal("KILL");
}

#[test]
fn a_followed_log_is_audited_and_stops_at_its_first_fault() {
    let workspace = Workspace::harbour();
    workspace
        .write("game.play", format!("hand-in catch\n{}observe day 5\n", "add stage 1\n".repeat(300_000)));
    let mut terminal = Terminal::open(&workspace, &["--follow", "game.play"], &[]);
    terminal.shows("step 1 of 300002").shows("refused: `hand-in catch`");
    terminal.press("7").shows("2 errors").press("j").shows("the rules refused step 1, line 1").signal("KILL");

    workspace
        .write("other.play", format!("observe day 9\n{}observe day 5\n", "add stage 1\n".repeat(300_000)));
    Terminal::open(&Workspace::harbour(), &["--follow", workspace.path("other.play").to_str().unwrap()], &[])
        .shows("step 1 of 300002")
        .signal("KILL");
}

#[test]
fn a_followed_file_that_cannot_be_read_is_a_problem_until_it_can() {
    let workspace = Workspace::harbour();
    workspace.write("content/import.json", r#"{ "import": [{ "from": "/gold", "to": "self.money" }] }"#);
    workspace.write("game.json", r#"{ "gold": lots }"#);
    let mut terminal = Terminal::open(&workspace, &["--follow", "game.json"], &[]);
    terminal.shows("expected a value").shows("Problems(1)");
    workspace.write("game.json", r#"{ "gold": 5 }"#);
    terminal.shows("self.money 0 → 5").press("7").shows("0 errors").signal("KILL");

    let workspace = Workspace::harbour();
    assert!(workspace.command("mkfifo").arg("pipe").status().unwrap().success());
    Terminal::open(&workspace, &["--follow", "pipe"], &[]).shows("it is not a regular file").signal("KILL");
}

#[test]
fn alt_edits_words_in_the_prompt() {
    let workspace = Workspace::demo();
    let mut terminal = Terminal::open(&workspace, &[], &[]);
    terminal
        .press(":print stage + day\x1b\x7f70\x1bb1\x1b[1;3D2\r")
        .shows("stage + 2170 is 2170")
        .signal("KILL");
}

#[test]
fn a_burst_of_input_is_taken_whole() {
    let workspace = Workspace::demo();
    let mut terminal = Terminal::open(&workspace, &[], &[]);
    terminal.press(&("jk".repeat(750) + "m")).shows("day 2");
    terminal.press(&("\x1b[<35;10;10M".repeat(100) + "m")).shows("day 3").signal("KILL");
}

#[test]
fn a_busy_file_that_is_no_content_does_not_hold_up_a_reload() {
    let workspace = Workspace::harbour();
    (0..2_000)
        .for_each(|n| workspace.write(&format!("content/{n}.json"), format!("{{}}{}", " ".repeat(4_000))));
    let mut terminal = Terminal::open(&workspace, &[], &[]);
    terminal.press("4").shows("Supper for the inn");
    workspace.patch("Supper for the inn", "Dinner");
    let is_reloaded = || {
        (0..100).for_each(|n| workspace.write("content/.log", [n]));
        terminal.text().contains("Dinner")
    };
    let started = Instant::now();
    while !is_reloaded() {
        assert!(started.elapsed() < PATIENCE, "it was never reloaded");
    }
    terminal.signal("KILL");
}

#[test]
fn each_editor_gets_the_line_in_its_own_way() {
    use std::os::unix::fs::PermissionsExt;
    for (editor, arguments) in [
        ("idea", "--line 41 @"),
        ("rider", "--line 41 @"),
        ("mate", "-l 41 @"),
        ("code-insiders", "--goto @:41"),
        ("sublime_text", "@:41"),
        ("zeditor", "@:41"),
        ("notepad++", "-n41 @"),
        ("ed", "+41 @"),
    ] {
        let workspace = Workspace::with(&format!("{}{{ \"jobs\": [{{ \"id\": \"a\" }}] }}", "\n".repeat(40)));
        let program = format!("state/bin/{editor}");
        workspace.write(&program, "#!/bin/sh\necho \"$@\" > arguments\nexit 3");
        std::fs::set_permissions(workspace.path(&program), std::fs::Permissions::from_mode(0o755)).unwrap();
        let mut terminal = Terminal::open(&workspace, &[], &[("EDITOR", &format!("~/bin/{editor}"))]);
        terminal.press("o").shows("failed with exit status: 3").signal("KILL");
        let file = workspace.path("content/world.jsonc").canonicalize().unwrap();
        assert_eq!(workspace.read("arguments").trim(), arguments.replace('@', file.to_str().unwrap()));
    }
}

#[test]
fn suspending_under_a_wrapper_script_gives_the_shell_its_prompt() {
    let workspace = Workspace::demo();
    workspace.write("wrapper.sh", format!("'{BINARY}'\necho over"));
    let mut terminal = Terminal::spawn(&workspace, "bash", &["--norc", "-i"], &[]);
    terminal.press("sh wrapper.sh\r").shows("? help").press("\x1a").shows("Stopped");
    terminal.press("fg\r").shows("? help").press("q").shows("over").press("exit\r").ends();
}

#[test]
fn a_dumb_terminal_gets_a_message() {
    let workspace = Workspace::demo();
    Terminal::spawn(&workspace, BINARY, &[], &[("TERM", "dumb")]).shows("TERM is `dumb`").ends();
}
