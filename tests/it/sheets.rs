//! Sheets as people really save them.

use std::io::Write;

use crate::support::*;

const CLEAN: &str = "id,title,money,after,gives.var[gold],apply,in_order,notes\n\
                     1,\"First, of all\",1250,,2.5,\"add stage 1\nadd stage 2\",,x\n\
                     007,Second,5,,,,,\n\
                     3,Third,,\"1,007\",0.25,,,\n";
const PLAY: &str = "take 1\ncomplete 1\nexpect self.money == 1250 and var[gold] == 2.5 and stage == 3 and not job[3].on_offer
                    take 007\ncomplete 007\ntake 3\ncomplete 3\nexpect self.money == 1255 and var[gold] == 2.75";

fn with_sheet(name: &str, bytes: impl AsRef<[u8]>) -> Workspace {
    let content = r#"{ "vars": [{ "id": "gold", "start": 0, "fractional": true }], "sources": [{ "files": "../@", "section": "jobs" }] }"#;
    let workspace = Workspace::with(&content.replace('@', name));
    workspace.write(name, bytes);
    workspace
}

/// A row is the XML of its cells, and the rows are numbered from 1.
fn workbook(sheets: &[(&str, &[String], &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let mut add = |name: &str, text: String| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    };
    let each = |form: &dyn Fn(usize, &str) -> String| {
        sheets.iter().enumerate().map(|(n, sheet)| form(n + 1, sheet.0)).collect::<String>()
    };
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    add(
        "_rels/.rels",
        format!(
            r#"<Relationships><Relationship Id="r" Type="{kinds}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
        ),
    );
    add(
        "xl/workbook.xml",
        format!(
            r#"<workbook xmlns:r="{kinds}"><sheets>{}</sheets></workbook>"#,
            each(&|n, name| format!(r#"<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>"#))
        ),
    );
    add(
        "xl/_rels/workbook.xml.rels",
        format!(
            "<Relationships>{}</Relationships>",
            each(&|n, _| format!(
                r#"<Relationship Id="r{n}" Type="{kinds}/worksheet" Target="worksheets/sheet{n}.xml"/>"#
            ))
        ),
    );
    for (n, (_, rows, more)) in (1..).zip(sheets) {
        let rows: String =
            (1..).zip(*rows).map(|(row, cells)| format!(r#"<row r="{row}">{cells}</row>"#)).collect();
        add(
            &format!("xl/worksheets/sheet{n}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData>{more}</worksheet>"),
        );
    }
    zip.finish().unwrap().into_inner()
}

/// Cells are parted by `|`. One that starts with `<` is its own XML.
fn row(cells: &str) -> String {
    let cell = |text: &str| match text {
        "" => "<c/>".into(),
        _ if text.starts_with('<') => text.into(),
        _ if text.parse::<f64>().is_ok() && text != "007" => format!("<c><v>{text}</v></c>"),
        _ => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    cells.split('|').map(cell).collect()
}

#[test]
fn a_sheet_gives_the_same_world_however_it_is_saved() {
    let european = "\u{FEFF}sep=;\r\nQuest list;;;;;\r\n;;;;;\r\n ID ;Title;MONEY;After;  GIVES.VAR[GOLD] ;Apply\r\n\
                    1;First, of all;1 250;;2,5;\"add stage 1\r\nadd stage 2\"\r\n;;;;;\r\n=\"007\";Second; 5,0 ;;;\r\n3;Third;;1, 007;25%;\r\n";
    let tabs = "id\tmoney\tafter\tgives.var[gold]\tapply\n1\t1,250.00\t\t2.5\tadd stage 3\n007\t5\n\n3\t\t1,007\t.25\nTotal\t1255\n";
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzipped.write_all(CLEAN.as_bytes()).unwrap();
    let rows = [
        "Quests",
        "",
        "Id|Money|After|Gives.var[gold]|Apply",
        "1|<c><f>625*2</f><v>1250</v></c>||2.5000000000000004|add stage 3",
        "007|5",
        "3||1, 007|0.25",
    ]
    .map(row);
    let book = workbook(&[("Notes", &[row("a|a")], ""), ("JOBS", &rows, "")]);
    for (name, bytes) in [
        ("a.csv", CLEAN.into()),
        ("a.csv", european.into()),
        ("a.tsv", tabs.into()),
        ("a.csv.gz", gzipped.finish().unwrap()),
        ("a.xlsx", book),
    ] {
        let workspace = with_sheet(name, bytes);
        assert_has(&workspace.milepost("check").exits(0), &["3 jobs"]);
        workspace.played(PLAY);
    }
}

#[test]
fn a_column_that_is_no_field_is_a_note_and_a_near_miss_an_error() {
    assert_has(
        &with_sheet("a.csv", CLEAN).milepost("check").exits(0),
        &["note: the column `notes` is no field of `jobs`", "a.csv:1"],
    );
    assert_has(
        &with_sheet("a.csv", "id,Mony\na,5\n").milepost("check").exits(1),
        &["`mony`", "did you mean `money`?"],
    );
}

#[test]
fn what_is_ambiguous_or_broken_is_named_at_its_row() {
    for (text, parts) in [
        ("id;money\na;1.250\n", &["`1.250`, which could be 1.250 or 1250", "a.csv:2"][..]),
        ("id,gives.var[gold]\na,1\nb,\"1,250\"\n", &["could be 1250 or 1.250", "a.csv:3"]),
        ("id,money\na,1\n\nb,1,5\n", &["more cells than the header", "a.csv:4"]),
        ("id,title\na,\"open\nb,c\n", &["never closed", "a.csv:2"]),
        ("id,money,Money\na,1,2\n", &["two columns are named `money`"]),
        ("id,need\r\na,1\r\nb,lots\r\n", &["found the text `lots`", "a.csv:3"]),
    ] {
        assert_has(&with_sheet("a.csv", text).milepost("check").exits(1), parts);
    }
    for (cell, cause) in [
        ("<c><f>A1</f></c>", "B2 has a formula but no result"),
        (r#"<c t="e"><f>1/0</f><v>#DIV/0!</v></c>"#, "B2 holds the error #DIV/0!"),
    ] {
        let book = workbook(&[("Sheet1", &[row("id|title"), row(&format!("a|{cell}"))], "")]);
        assert_has(&with_sheet("a.xlsx", book).milepost("check").exits(1), &[cause, "a.xlsx[Sheet1]:2"]);
    }
    let two = workbook(&[("A", &[row("id")], ""), ("B", &[row("id")], "")]);
    assert_has(&with_sheet("a.xlsx", two).milepost("check").exits(1), &["no one sheet", "`A` or `B`"]);
}

#[test]
fn a_merged_cell_stands_in_each_of_its_rows() {
    let rows = ["id|money", "a|4", "b"].map(row);
    let book = workbook(&[("S", &rows, r#"<mergeCells><mergeCell ref="B2:B3"/></mergeCells>"#)]);
    with_sheet("a.xlsx", book).played("take b\ncomplete b\nexpect self.money == 4");
}

#[test]
fn a_template_sees_numbers_under_any_spelling_of_a_column() {
    let workspace = with_sheet("a.csv", "KEY;Base Gold;Needs\n1;2,5;\n2;4;\n3;1;1,2\n");
    workspace.patch(
        r#""section""#,
        r#""entry": { "id": "{.key}", "money": "{.BaseGold * 2}", "after": "{.needs}" }, "section""#,
    );
    workspace.played("take 1\ncomplete 1\nexpect self.money == 5 and not job[3].on_offer\ntake 2\ncomplete 2\nexpect job[3].on_offer");
    workspace.patch(".needs", ".neds");
    assert_has(&workspace.milepost("check").exits(1), &["no column `neds`; did you mean `needs`?"]);
}

#[test]
fn a_workbook_that_unpacks_to_too_much_is_refused() {
    let book = workbook(&[("S", &[" ".repeat(129 << 20)], "")]);
    assert!(book.len() < 1 << 20);
    assert_has(&with_sheet("a.xlsx", book).milepost("check").exits(1), &["past the limit of 128 MiB"]);
}
