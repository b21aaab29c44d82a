//! `milepost reference`: the reference page, made from the tables that the program itself runs on.

use strum::VariantArray;

use crate::analysis::audit::Code;
use crate::language::{Field, Reason, Verb};
use crate::limits;
use crate::tui::keys::{map as keymap, notation as keys};

pub fn page() -> String {
    let code = |text: &str| format!("`{text}`");
    let mut page =
        String::from("# Reference\n\n`milepost reference` prints this page from the program's own tables.\n");
    page += "\n## Commands\n\nThe first four groups are game commands: each is one step, and can stand in a hook.\n";
    for family in Verb::ALL.chunk_by(|a, b| a.family() == b.family()) {
        let rows = family.iter().map(|verb| vec![code(&verb.usage()), verb.help().into()]);
        page += &table(&[&family[0].family().to_string(), "What it does"], rows);
    }
    page += "\n## Paths\n\n`P` is a profile's id, or `me`. `SCOPE` is `self` or `party`.\n";
    let access = |field: Field| match field {
        _ if field.is_settable() => "`set`",
        _ if field.is_session() => "session",
        _ => "read",
    };
    let paths = Field::ALL.iter().filter(|it| it.has_path());
    page += &table(
        &["Path", "Access", "Meaning"],
        paths.map(|&it| vec![code(&it.pattern()), access(it).into(), it.help().into()]),
    );
    page += "\n## Keys\n";
    for (group, bindings) in keymap::GROUPS {
        let row = |it: &keymap::Binding| {
            vec![it.labels().iter().map(|key| code(key)).collect::<Vec<_>>().join(" "), it.describe()]
        };
        page += &table(&[group, "What it does"], bindings.iter().map(row));
    }
    let named: Vec<_> = keys::NAMED.iter().map(|(name, _)| code(&format!("<{name}>"))).collect();
    page += &format!(
        "\n`keys` and `--keys` take {}, `<C-r>` for Ctrl, `<A-b>` for Alt, and `<Click-12,3>`, `<ScrollUp-12,3>` and `<ScrollDown-12,3>` with a column and a row from 0.\n",
        named.join(" ")
    );
    page += "\n## Reasons\n\nA `requires` key or the word after `fail` is a reason too.\n";
    page +=
        &table(&["Id", "Meaning"], Reason::BUILT_IN.iter().map(|it| vec![code(it.id()), it.words().into()]));
    page += "\n## Problem codes\n\nOnly errors make `check` exit with 1.\n";
    page += &table(
        &["Code", "Severity", "Cause"],
        Code::VARIANTS
            .iter()
            .map(|it| vec![code(&it.to_string()), it.severity().to_string(), it.cause().into()]),
    );
    page += "\n## Limits\n";
    page + &table(
        &["What", "At most"],
        limits::ALL.iter().map(|(what, most)| vec![what.trim().into(), grouped(*most)]),
    )
}

fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: String = rows.map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("\n| {} |\n|{}\n{rows}", header.join(" | "), "---|".repeat(header.len()))
}

fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
