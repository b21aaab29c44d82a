//! `milepost map`: what needs what, for Graphviz, for Mermaid or as JSON.

use serde_json::json;

use crate::cli::output::Out;
use crate::cli::{Exit, World};
use crate::content::Content;
use crate::dependencies::Dependencies;
use crate::dependencies::map::{Map, Node, Reach};
use crate::diagnostic::{Error, Result};
use crate::text::{escape_controls, one_of, quote, suggest};

#[derive(clap::Args)]
pub struct Options {
    /// The language to print it in
    #[arg(long, value_enum, default_value_t = Format::Dot)]
    format: Format,
    /// Only what is near this, such as `job[lens]`
    #[arg(long, value_name = "SUBJECT")]
    around: Option<String>,
    /// How many steps from the subject count as near
    #[arg(long, value_name = "N", default_value_t = 2, requires = "around")]
    depth: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Json,
}

pub fn run(world: &World, options: Options, out: &mut Out) -> Result<Exit> {
    let content = world.load()?;
    let dependencies = Dependencies::new(world.engine(&content, None)?);
    let whole = dependencies.map();
    let part;
    let map = match &options.around {
        Some(subject) => {
            let reach = Reach {
                steps: options.depth,
                most_adjacent: usize::MAX,
                most_in_all: usize::MAX,
                goes_by_tier: false,
            };
            part = whole.part(whole.near(find(whole, subject.trim(), &content)?, reach));
            &part
        }
        None => whole,
    };
    let ids: Vec<_> = map.nodes.keys().map(|node| node.id(&content)).collect();
    let nodes = map
        .nodes
        .iter()
        .enumerate()
        .map(|(at, (node, &tier))| (at, escape_controls(&node.title(&content)).into_owned(), tier));
    match options.format {
        Format::Json => {
            let nodes =
                map.nodes.iter().zip(&ids).map(
                    |((node, tier), id)| json!({ "id": id, "title": node.title(&content), "tier": tier }),
                );
            let edges = map.edges.iter().map(|&(from, to)| json!({ "from": ids[from], "to": ids[to] }));
            out.json(&json!({ "nodes": nodes.collect::<Vec<_>>(), "edges": edges.collect::<Vec<_>>() }))?;
        }
        Format::Dot => {
            out.line("digraph map {\n  rankdir=LR;\n  node [shape=box];")?;
            for (at, title, tier) in nodes {
                let style = if tier.is_none() { ", color=red, style=dashed" } else { "" };
                out.say(format!(
                    "  {} [label={}{style}];",
                    dot_string(&ids[at]),
                    dot_string(&title.replace('&', "&amp;"))
                ))?;
            }
            map.edges.iter().try_for_each(|&(from, to)| {
                out.say(format!("  {} -> {};", dot_string(&ids[from]), dot_string(&ids[to])))
            })?;
            out.line("}")?;
        }
        Format::Mermaid => {
            out.line("flowchart LR\n  classDef unreachable stroke:red,stroke-dasharray:4")?;
            for (at, title, tier) in nodes {
                out.line(format_args!(
                    "  n{at}[\"{}\"]{}",
                    mermaid_text(&title),
                    if tier.is_none() { ":::unreachable" } else { "" }
                ))?;
            }
            map.edges.iter().try_for_each(|(from, to)| out.line(format_args!("  n{from} --> n{to}")))?;
        }
    }
    Ok(Exit::Fine)
}

/// By its id on the map or, if only one has it, by its bare id.
fn find(map: &Map, subject: &str, content: &Content) -> Result<usize> {
    let ids: Vec<_> = map.nodes.keys().map(|node| node.id(content)).collect();
    let is_named = |&(at, node): &(usize, &Node)| {
        ids[at] == subject
            || matches!(node, Node::Entity(it) if content.display(it.kind, it.number) == subject)
    };
    match map.nodes.keys().enumerate().filter(is_named).collect::<Vec<_>>()[..] {
        [(at, _)] => Ok(at),
        [] => Err(Error::hinted(
            format!("the map has no {}", quote(subject)),
            suggest(subject, ids.iter().map(String::as_str))
                .unwrap_or_else(|| "a subject is written as `job[ID]`".into()),
        )),
        ref several => Err(Error::hinted(
            format!("{} names more than one thing", quote(subject)),
            format!("write {}", one_of(several.iter().map(|&(at, _)| ids[at].as_str()))),
        )),
    }
}

fn dot_string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Mermaid reads markup within a label, but shows `#N;` as the character with that code.
fn mermaid_text(text: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || " .,'!?-".contains(c);
    text.chars().map(|c| if plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) }).collect()
}
