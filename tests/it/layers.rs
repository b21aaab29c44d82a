//! Imports point one way, and each outside concern has one home.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::*;

/// Each may use only those after it.
const LAYERS: [&str; 15] = [
    "cli",
    "tui",
    "analysis",
    "session",
    "explore",
    "dependencies",
    "game",
    "storage",
    "engine",
    "content",
    "data",
    "language",
    "diagnostic",
    "text",
    "limits",
];

fn without_tests(code: &str) -> String {
    code.split("#[cfg(test)]\nmod tests {").next().unwrap().into()
}

/// Each module's path, such as `engine::rule`, and its code. The crate's roots are left out.
fn modules() -> BTreeMap<String, String> {
    let root = repository("src");
    let files =
        walkdir::WalkDir::new(&root).into_iter().map(|it| it.unwrap().into_path()).filter(|it| it.is_file());
    let module = |file: std::path::PathBuf| {
        let parts: Vec<_> = file
            .strip_prefix(&root)
            .unwrap()
            .with_extension("")
            .iter()
            .map(|it| it.to_str().unwrap().to_owned())
            .collect();
        (
            parts.join("::").trim_end_matches("::mod").to_owned(),
            without_tests(&std::fs::read_to_string(&file).unwrap()),
        )
    };
    let modules: BTreeMap<_, _> = files
        .map(module)
        .filter(|(name, _)| !["lib", "main", "test_worlds"].contains(&name.as_str()))
        .collect();
    assert!(modules.len() > 100);
    modules
}

#[test]
fn imports_point_down() {
    for (module, code) in modules() {
        let layer = module.split("::").next().unwrap();
        let level = LAYERS.iter().position(|it| *it == layer).unwrap();
        let above = LAYERS[..level].iter().map(|it| format!("crate::{it}"));
        let foreign = [("ratatui::", &["tui"][..]), ("std::fs", &["cli", "storage"])]
            .into_iter()
            .filter(|(_, homes)| !homes.contains(&layer));
        for forbidden in above.chain(foreign.map(|(name, _)| name.into())) {
            assert!(!code.contains(&forbidden), "{module} uses {forbidden}");
        }
    }
}

#[test]
fn only_the_guard_and_the_journal_write_files() {
    let writers = [
        "fs::write",
        "File::create",
        "OpenOptions",
        "File::options",
        "AtomicWriteFile",
        "fs::rename",
        "fs::copy",
        "remove_file",
        "atomic::replace",
    ];
    let writing: Vec<_> = modules()
        .into_iter()
        .filter(|(_, code)| writers.iter().any(|it| code.contains(it)))
        .map(|(name, _)| name)
        .collect();
    assert_eq!(writing, ["storage::atomic", "storage::author", "storage::journal", "storage::overwrite"]);
}

/// Every name in a module's `use` lines, with the module that it is taken from.
fn imports(module: &str, code: &str) -> Vec<(String, String)> {
    let parent = module.rsplit_once("::").map_or("", |(parent, _)| parent);
    let statements = code
        .split("\nuse ")
        .skip(1)
        .chain(code.split("\npub use ").skip(1))
        .map(|rest| rest.split(';').next().unwrap());
    let names = |statement: &str| {
        let (from, names) = statement.split_once("::{").or_else(|| statement.rsplit_once("::")).unwrap();
        let from = match from.split_once("::").unwrap_or((from, "")) {
            ("crate", rest) => rest.to_owned(),
            ("super", rest) => format!("{parent}::{rest}"),
            ("self", rest) => format!("{module}::{rest}"),
            _ => format!("{module}::{from}"),
        };
        let from = from.trim_matches(':').to_owned();
        names
            .trim_end_matches('}')
            .split(',')
            .map(|name| (name.trim().to_owned(), from.clone()))
            .collect::<Vec<_>>()
    };
    statements.flat_map(names).collect()
}

/// Re-exports are followed to the file that defines the name. A folder's `mod.rs` and the files within it
/// may use each other: that is how one type's methods are split over files.
#[test]
fn no_two_files_import_each_other() {
    let modules = modules();
    let imports: BTreeMap<_, _> =
        modules.iter().map(|(module, code)| (module.as_str(), imports(module, code))).collect();
    let home = |name: &str, from: &str| {
        let defines = |module: &str| {
            ["struct", "enum", "trait", "type"].iter().any(|it| {
                modules[module]
                    .split(&format!("{it} {name}"))
                    .skip(1)
                    .any(|rest| !rest.starts_with(char::is_alphanumeric))
            })
        };
        let passed_on = |from: &String| {
            imports
                .get(from.as_str())?
                .iter()
                .find(|(it, from)| it == name || it == "*" && modules.contains_key(from) && defines(from))
                .map(|(_, from)| from.clone())
        };
        let submodule = Some(format!("{from}::{name}")).filter(|it| modules.contains_key(it));
        submodule.or_else(|| std::iter::successors(Some(from.to_owned()), passed_on).take(9).last()).unwrap()
    };
    let edges: BTreeSet<_> = imports
        .iter()
        .flat_map(|(&module, names)| {
            names.iter().map(move |(name, from)| (module.to_owned(), home(name, from)))
        })
        .collect();
    assert!(edges.contains(&("engine::command".into(), "content::model::op".into())));
    let is_mutual = |(a, b): &&(String, String)| {
        a < b && !b.starts_with(&format!("{a}::")) && edges.contains(&(b.clone(), a.clone()))
    };
    let mutual: Vec<_> = edges.iter().filter(is_mutual).collect();
    assert!(mutual.is_empty(), "{mutual:#?}");
}
