//! Starts the user's editor.

use crate::diagnostic::{Error, Result};
use std::path::Path;
use std::process::Command;

/// Runs the user's editor on a line of a file.
pub fn edit(file: &Path, line: usize) -> Result<()> {
    let setting = ["VISUAL", "EDITOR"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|it| !it.trim().is_empty()));
    let setting = setting.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    let words =
        if Path::new(&setting).is_file() { Some(vec![setting.clone()]) } else { shlex::split(&setting) };
    let Some((program, arguments)) = words.as_ref().and_then(|it| it.split_first()) else {
        return Err(Error::new(format!("cannot understand the editor {}", crate::text::quote(&setting))));
    };
    // An absolute name cannot be taken for an option.
    let file = std::path::absolute(file).unwrap_or_else(|_| file.into());
    let mut command = Command::new(program);
    command.args(arguments);
    match Path::new(program).file_stem().and_then(|it| it.to_str()) {
        Some("code" | "codium" | "cursor") => command.arg("--goto").arg(format!("{}:{line}", file.display())),
        Some("subl" | "zed" | "hx") => command.arg(format!("{}:{line}", file.display())),
        Some("notepad") => command.arg(&file),
        _ => command.arg(format!("+{line}")).arg(&file),
    };
    command
        .status()
        .map(drop)
        .map_err(|cause| Error::hinted(format!("cannot run {program}: {cause}"), "set $EDITOR"))
}
