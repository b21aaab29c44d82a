//! The manual stays true: its examples are run, and its generated parts are current.
//!
//! Each page gets a copy of the demo. A block with `title="FILE"` is written there or, if it is a diff,
//! applied. In a `console` block, a line after `$` is run as a program, and one after `:` is typed into one
//! session that lasts for the page. What follows each is its output.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::support::*;

struct Reader {
    workspace: Workspace,
    session: Option<(Child, Lines<BufReader<ChildStdout>>)>,
}

impl Reader {
    fn follow(&mut self, info: &str, body: &str) -> String {
        match (info.split(' ').next().unwrap(), info.split('"').nth(1)) {
            ("console", _) => {
                return body
                    .lines()
                    .filter_map(|line| Some(format!("{line}\n{}", self.obey(line)?)))
                    .collect();
            }
            ("diff", Some(file)) => {
                let side = |sign| body.lines().find_map(|line| line.strip_prefix(sign)).unwrap();
                self.workspace.replace(file, side('-'), side('+'));
            }
            (_, Some(file)) => self.workspace.write(file, body),
            _ => {}
        }
        body.into()
    }

    fn obey(&mut self, line: &str) -> Option<String> {
        if let Some(words) = line.strip_prefix("$ ").map(|it| shlex::split(it).unwrap()) {
            let ran = run(
                self.workspace
                    .command(if words[0] == "milepost" { BINARY } else { &words[0] })
                    .args(&words[1..]),
                b"",
            );
            assert!(ran.code < 2, "{line}: {}", ran.err);
            return Some(ran.out + &ran.err);
        }
        let command = line.strip_prefix(':')?;
        let (child, output) = self.session.get_or_insert_with(|| {
            let mut child = self
                .workspace
                .command(BINARY)
                .args(["run", "-"])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let output = BufReader::new(child.stdout.take().unwrap()).lines();
            (child, output)
        });
        writeln!(child.stdin.as_mut().unwrap(), "{command}\nprint 'over'").unwrap();
        Some(
            std::iter::repeat_with(|| output.next().expect(line).unwrap())
                .take_while(|it| it != "'over' = over")
                .map(|it| it + "\n")
                .collect(),
        )
    }
}

#[test]
fn the_examples_give_the_output_shown() {
    let mut pages: Vec<_> = std::fs::read_dir(repository("docs"))
        .unwrap()
        .map(|it| format!("docs/{}", it.unwrap().file_name().display()))
        .collect();
    pages.retain(|it| it.ends_with(".md"));
    for page in &pages {
        let mut reader = Reader { workspace: Workspace::demo(), session: None };
        reader.workspace.copy_in("saves");
        let text = std::fs::read_to_string(repository(page)).unwrap();
        let part = |(index, part): (usize, &str)| match part.split_once('\n').filter(|_| index % 2 == 1) {
            Some((info, body)) => format!("{info}\n{}", reader.follow(info, body)),
            None => part.into(),
        };
        assert_current(page, &text.split("```").enumerate().map(part).collect::<Vec<_>>().join("```"));
        if let Some((mut child, _)) = reader.session {
            assert!(child.wait().unwrap().success());
        }
    }
    assert_has(
        &std::fs::read_to_string(repository("README.md")).unwrap(),
        &pages.iter().map(String::as_str).collect::<Vec<_>>(),
    );
}

#[test]
fn the_reference_and_the_picture_are_current() {
    let workspace = Workspace::demo();
    assert_current("docs/reference.md", &workspace.milepost("reference").exits(0));
    for (name, keys) in [("screen", "<Enter><Enter><Enter><Enter><Enter>"), ("map", "4jjjjjjjjjM")] {
        let picture = workspace.milepost(&format!("render --size 120x28 --format svg --keys '{keys}'"));
        assert_current(&format!("docs/{name}.svg"), &picture.exits(0));
    }
}
