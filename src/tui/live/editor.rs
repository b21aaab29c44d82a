//! Starts the user's editor on a line of a file.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::diagnostic::{Error, Result};
use crate::storage::disk;
use crate::text::quote;

pub fn edit(file: &Path, line: usize) -> Result<()> {
    let is_set = |name| std::env::var(name).ok().filter(|it| !it.trim().is_empty());
    let setting = is_set("VISUAL").or_else(|| is_set("EDITOR"));
    let setting = setting.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    let failure = |why: String| {
        Error::hinted(format!("the editor {} {why}", quote(&setting)), "set $VISUAL or $EDITOR")
    };

    // On Windows a backslash separates folders, and escapes nothing.
    let quoted = setting.replace(std::path::MAIN_SEPARATOR, "/");
    let words = if Path::new(&setting).is_file() { Some(vec![quoted]) } else { shlex::split(&quoted) };
    let Some((name, arguments)) = words.as_ref().and_then(|words| words.split_first()) else {
        return Err(failure("has a quote that is not closed".into()));
    };
    // Unlike `Command`, `which` finds a script such as `code.cmd` on Windows.
    let program =
        which::which(disk::resolve(Path::new(""), name)).map_err(|_| failure("was not found".into()))?;
    // An absolute name cannot be taken for an option.
    let file = std::path::absolute(file).map_err(|cause| disk::failure("find", file, cause))?;
    let status = Command::new(&program).args(arguments).args(at_line(name, &file, line)).status();
    match status.map_err(|cause| failure(format!("cannot be run: {cause}")))? {
        status if status.success() => Ok(()),
        status => Err(failure(format!("failed with {status}"))),
    }
}

/// The arguments with which this editor opens a file at a line.
fn at_line(editor: &str, file: &Path, line: usize) -> Vec<OsString> {
    let name = Path::new(editor).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut file_and_line = file.as_os_str().to_owned();
    file_and_line.push(format!(":{line}"));
    let after = |option: &str| vec![option.into(), line.to_string().into(), file.into()];
    match name.trim_end_matches("64") {
        "code" | "code-insiders" | "code-oss" | "codium" | "vscodium" | "cursor" | "windsurf" => {
            vec!["--goto".into(), file_and_line]
        }
        "subl" | "sublime_text" | "zed" | "zeditor" | "zedit" | "hx" | "helix" => vec![file_and_line],
        "idea" | "rider" | "clion" | "rustrover" | "pycharm" | "webstorm" | "goland" | "phpstorm"
        | "rubymine" | "studio" | "kate" | "xed" => after("--line"),
        "mate" => after("-l"),
        "notepad++" => vec![format!("-n{line}").into(), file.into()],
        "notepad" => vec![file.into()],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}
