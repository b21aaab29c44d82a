//! Imports point one way, and each outside concern has one home.

use crate::support::*;

/// Each may use only those after it.
const LAYERS: [&str; 12] = [
    "cli",
    "tui",
    "analysis",
    "session",
    "game",
    "storage",
    "engine",
    "content",
    "language",
    "diagnostic",
    "text",
    "limits",
];

#[test]
fn imports_point_down() {
    let root = repository("src");
    let files = walkdir::WalkDir::new(&root)
        .into_iter()
        .map(|it| it.unwrap().into_path())
        .filter(|it| it.extension().is_some_and(|it| it == "rs"));
    let mut checked = 0;
    for file in files.filter(|it| !it.ends_with("lib.rs") && !it.ends_with("main.rs")) {
        let layer = file
            .strip_prefix(&root)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        let level = LAYERS.iter().position(|it| *it == layer).unwrap();
        let above = LAYERS[..level].iter().map(|it| format!("crate::{it}"));
        let foreign = [("ratatui::", &["tui"][..]), ("std::fs", &["cli", "storage"])]
            .into_iter()
            .filter(|(_, homes)| !homes.contains(&layer));
        let code = std::fs::read_to_string(&file).unwrap();
        for forbidden in above.chain(foreign.map(|(name, _)| name.into())) {
            assert!(!code.contains(&forbidden), "{} uses {forbidden}", file.display());
        }
        checked += 1;
    }
    assert!(checked > 50);
}
