//! Recognises the quest books of two Minecraft mods, and fills in the mapping for each.

use std::path::{Path, PathBuf};

use crate::data::{Val, ValExt};
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::storage::disk;
use crate::text::count;

/// Where a book's files may be, from the folder that a user names.
const FTB_FOLDERS: [&str; 5] = [".", "..", "quests", "ftbquests/quests", "config/ftbquests/quests"];
const DATABASES: [&str; 4] = [
    "DefaultQuests.json",
    "QuestDatabase.json",
    "betterquesting/DefaultQuests.json",
    "config/betterquesting/DefaultQuests.json",
];

/// The content, and what was found, if the path is a quest book. `glob` names a file from the content folder.
pub fn content(path: &Path, glob: impl Fn(&Path) -> String) -> Result<Option<(String, String)>> {
    let is_named = |within: &&str| *within != ".." || path.ends_with("chapters");
    if let Some(book) = FTB_FOLDERS
        .into_iter()
        .filter(is_named)
        .map(|it| path.join(it))
        .find(|it| it.join("chapters").is_dir())
    {
        return Ok(Some(ftb_quests(&disk::real_path(&book), glob)));
    }
    let Some(file) =
        [path.into()].into_iter().chain(DATABASES.map(|it| path.join(it))).find(|it: &PathBuf| it.is_file())
    else {
        return Err(Error::hinted(
            format!("{} is a folder with no quest book in it", disk::name_of(path)),
            "name FTB's `quests` folder, BetterQuesting's database, or one file of records",
        ));
    };
    let data = disk::read_data(&file, limits::SOURCE_BYTES)?;
    Ok(better_questing(&data.parsed_whole()?.document.root)
        .map(|text| (with_files(&text, [glob(&file)]), "a BetterQuesting database".into())))
}

fn with_files(template: &str, globs: impl IntoIterator<Item = String>) -> String {
    let quoted: Vec<_> = globs.into_iter().map(|glob| serde_json::Value::from(glob).to_string()).collect();
    template.replace("\"@FILES@\"", &quoted.join(", "))
}

/// From 1.21 on, a book has its own language files. Before that, a pack could keep its texts with KubeJS.
fn ftb_quests(book: &Path, glob: impl Fn(&Path) -> String) -> (String, String) {
    let below = |folder: PathBuf, extension| disk::list(&folder, &[extension]).unwrap_or_default();
    let assets =
        book.ancestors().nth(3).into_iter().flat_map(|pack| below(pack.join("kubejs/assets"), "json"));
    let is_english = |file: &PathBuf| {
        file.ends_with("lang/en_us.json")
            || file.ends_with("lang/en_us.snbt")
            || file.starts_with(book.join("lang/en_us"))
    };
    let languages: Vec<_> = assets.chain(below(book.join("lang"), "snbt")).filter(is_english).collect();
    let globs =
        [glob(&book.join("chapters")) + "/*.snbt"].into_iter().chain(languages.iter().map(|file| glob(file)));
    let found = match languages.len() {
        0 => "an FTB Quests book with no language file, so a quest with no title of its own is named after its item".into(),
        files => format!("an FTB Quests book with {}", count(files, "language file")),
    };
    (with_files(include_str!("ftb-quests.jsonc"), globs), found)
}

/// Since version 3, each key ends in the number of its type. One fork names a quest by two numbers.
fn better_questing(root: &Val) -> Option<String> {
    let quests = root.field("questDatabase:9").or(root.field("questDatabase"))?;
    let has_two_numbers =
        quests.children().next().is_some_and(|(_, quest)| quest.field("questIDLow:4").is_some());
    let two_numbers = r#"\"\\(.[\"questIDHigh:4\"])_\\(.[\"questIDLow:4\"])\""#;
    let [quest, in_line, prerequisites] = match has_two_numbers {
        true => {
            [two_numbers.into(), two_numbers.into(), format!(r#".[\"preRequisites:9\"][]? | {two_numbers}"#)]
        }
        false => [
            r#".[\"questID:3\"]"#,
            r#".[\"id:3\"]"#,
            r#"(.[\"preRequisites:11\"] // .[\"preRequisites:9\"])[]?"#,
        ]
        .map(String::from),
    };
    let text = include_str!("better-questing.jsonc")
        .replace("@QUEST@", &quest)
        .replace("@QUEST_IN_LINE@", &in_line)
        .replace("@PREREQUISITES@", &prerequisites);
    let untyped =
        |text: String, kind| text.replace(&format!(":{kind}\\\""), "\\\"").replace(&format!(":{kind}/"), "/");
    Some(if root.field("questDatabase").is_some() {
        [1, 3, 8, 9, 10, 11].into_iter().fold(text, untyped)
    } else {
        text
    })
}
