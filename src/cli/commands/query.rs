//! `milepost query`: expressions over many saves.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::analysis::batch;
use crate::cli::output::{Cell, Format, Out, warn, with_progress};
use crate::cli::{Exit, World};
use crate::content::Expr;
use crate::diagnostic::{Error, Result};
use crate::engine::SessionValues;
use crate::language::{Derived, Value, Word};
use crate::storage::disk;
use crate::storage::save::SaveFile;

#[derive(clap::Args)]
pub struct Options {
    /// Saves, or folders of them
    #[arg(value_name = "SAVE|FOLDER")]
    paths: Vec<PathBuf>,
    /// One column for each expression
    #[arg(long, value_name = "EXPR", required = true, num_args = 1..)]
    select: Vec<String>,
    /// Only the saves in which this is true
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    condition: Option<String>,
    /// The form of the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(world: &World, mut options: Options, out: &mut Out) -> Result<Exit> {
    let content = world.load()?;
    let resolver = content.resolver();
    // `--select` takes every word after it, so in `--select day saves/` it has the saves too.
    let is_path = |text: &mut String| {
        SaveFile::split(Path::new(text)).0.exists() && resolver.expression(Word::whole(text)).is_err()
    };
    let trailing: Vec<_> = std::iter::from_fn(|| options.select.pop_if(is_path)).collect();
    options.paths.extend(trailing.into_iter().rev().map(PathBuf::from));
    if options.paths.is_empty() || options.select.is_empty() {
        return Err(Error::hinted(
            "`query` needs a save or folder that exists, and an expression",
            "as in `milepost query saves/ --select day`",
        ));
    }
    let column = |text: &String| {
        resolver.expression(Word::whole(text)).map_err(|error| error.in_line("--select", 1, text))
    };
    let columns = options.select.iter().map(column).collect::<Result<Vec<_>, _>>()?;
    let condition = |text: &String| {
        resolver.condition(Word::whole(text)).map_err(|error| error.in_line("--where", 1, text))
    };
    let condition = options.condition.as_ref().map(condition).transpose()?;
    let reads_step = columns
        .iter()
        .chain(&condition)
        .any(|expr| expr.paths(None).iter().any(|path| path.field == Derived::Step.into()));
    let ask = |path: &Path, opened: batch::Opened| {
        let (engine, envelope) = opened?;
        let history = reads_step
            .then(|| envelope.history())
            .transpose()
            .map_err(|why| disk::failure("read the history of", path, why))?
            .flatten();
        let session_values = SessionValues { step: history.map_or(0, |it| it.cursor.into()), last: None };
        let value = |expr: &Expr| {
            engine
                .view()
                .at(&session_values)
                .evaluate(expr)
                .map_err(|fault| Error::new(format!("{}: {}", disk::name_of(path), fault.message)))
        };
        if !condition.as_ref().map_or(Ok(true), |it| value(it).map(Value::is_true))? {
            return Ok(None);
        }
        Ok(Some((disk::name_of(path), columns.iter().map(value).collect::<Result<Vec<_>>>()?)))
    };
    let files = batch::saves(&content, &options.paths)?;
    let answers: Vec<Result<_>> =
        with_progress("reading", |progress| batch::each_save(&content, &files, progress, ask))?;
    let failures = answers
        .iter()
        .filter_map(|it| it.as_ref().err())
        .inspect(|error| warn(format_args!("error: {}", error.brief())))
        .count();
    let rows = answers.into_iter().flatten().flatten();
    let header: Vec<_> = ["file"].into_iter().chain(options.select.iter().map(String::as_str)).collect();
    match options.format {
        Format::Table => {
            let rows = rows.map(|(file, values)| {
                [file].into_iter().chain(values.into_iter().map(Value::short)).collect()
            });
            out.table(&header, &rows.collect::<Vec<_>>())
        }
        Format::Csv => out.csv(
            &header,
            rows.map(|(file, values)| {
                [Cell::Text(file)].into_iter().chain(values.into_iter().map(Cell::Value)).collect()
            }),
        ),
        Format::Json => {
            let cells = |(file, values): (String, Vec<Value>)| {
                [file.into()].into_iter().chain(values.into_iter().map(|it| serde_json::json!(it)))
            };
            out.json(
                &rows
                    .map(|row| header.iter().zip(cells(row)).collect::<IndexMap<_, serde_json::Value>>())
                    .collect::<Vec<_>>(),
            )
        }
    }?;
    Ok(Exit::found_if(failures > 0))
}
