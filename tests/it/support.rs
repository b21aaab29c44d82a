//! A scratch folder with a world in it, and the ways to run Milepost there.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use milepost::Sandbox;
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_milepost");

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn is_updating() -> bool {
    std::env::var_os("MILEPOST_UPDATE").is_some()
}

#[track_caller]
pub fn assert_current(path: &str, text: &str) {
    if is_updating() {
        fs::write(repository(path), text).unwrap();
    }
    let stored = fs::read_to_string(repository(path)).unwrap_or_default().replace("\r\n", "\n");
    let diff = similar::TextDiff::from_lines(&*stored, text).unified_diff().to_string();
    assert!(stored == text, "{path} is stale; `MILEPOST_UPDATE=1 cargo test` rewrites it\n{diff}");
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

/// The folders directly within one of the repository's, in order.
pub fn subfolders(path: &str) -> Vec<PathBuf> {
    let mut folders: Vec<_> = fs::read_dir(repository(path))
        .unwrap()
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_dir())
        .collect();
    folders.sort();
    assert!(!folders.is_empty());
    folders
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    /// Standard output and error together, given that it exited so.
    #[track_caller]
    pub fn exits(&self, code: i32) -> String {
        let all = format!("{}{}", self.out, self.err);
        assert_eq!(self.code, code, "{all}");
        all
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {}{}", self.out, self.err))
    }
}

pub fn run(command: &mut Command, input: &[u8]) -> Ran {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().expect("it was killed by a signal"), out, err }
}

pub struct Workspace(TempDir);

impl Workspace {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(content: &str) -> Self {
        let workspace = Self::empty();
        workspace.write("content/world.jsonc", content);
        workspace
    }

    /// The small world that most tests use.
    pub fn harbour() -> Self {
        Self::with(include_str!("../fixtures/harbour/content/world.jsonc"))
    }

    pub fn demo() -> Self {
        let workspace = Self::empty();
        workspace.copy_in("content");
        workspace
    }

    pub fn copy_in(&self, folder: &str) {
        for entry in fs::read_dir(repository(folder)).unwrap().map(Result::unwrap) {
            self.write(&format!("{folder}/{}", entry.file_name().display()), fs::read(entry.path()).unwrap());
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        assert_has(&self.read(name), &[old]);
        self.write(name, self.read(name).replace(old, new));
    }

    #[track_caller]
    pub fn patch(&self, old: &str, new: &str) {
        self.replace("content/world.jsonc", old, new);
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn edit_json(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        let mut json = self.json(name);
        edit(&mut json);
        self.write(name, serde_json::to_string_pretty(&json).unwrap() + "\n");
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("XDG_STATE_HOME", self.path("state"));
        command
    }

    /// The arguments are split as a shell would split them.
    pub fn milepost(&self, arguments: &str) -> Ran {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, input: &str) -> Ran {
        run(self.command(BINARY).args(shlex::split(arguments).unwrap()), input.as_bytes())
    }

    pub fn sandbox(&self) -> Sandbox {
        Sandbox::new(self.path("content")).unwrap()
    }

    /// A new world after a script that must pass.
    #[track_caller]
    pub fn played(&self, script: &str) -> Sandbox {
        let mut sandbox = self.sandbox();
        sandbox.play(script).unwrap();
        sandbox
    }

    /// The whole state at the cursor, dice and all.
    pub fn state(&self, sandbox: &mut Sandbox) -> String {
        sandbox.play("save-state! state-now.json").unwrap();
        self.read("state-now.json")
    }
}

#[track_caller]
pub fn value(sandbox: &mut Sandbox, expression: &str) -> Value {
    let answer = sandbox.ask(&format!("print {expression}"));
    assert_eq!(answer["status"], "resolved", "{answer}");
    answer["value"].clone()
}
