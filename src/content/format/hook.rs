//! An `apply` list as it is written: commands, and `if`s and `pick`s that hold more lists.

use jsonc_parser::ast::Value as Json;
use serde_json::json;

use super::problems::Problems;
use super::scalars::ExprText;
use super::shape::{At, Given, Schema, Shape, record};

pub type Hook = Vec<At<HookEntry>>;

#[derive(Debug)]
pub enum HookEntry {
    Command(At<String>),
    If(Box<Conditional>),
    Pick(Box<Pick>),
}

record!(Conditional {
    /// An expression that decides which list runs.
    r#if as "if": String,
    /// What runs if it is true.
    then: Hook,
    /// What runs if it is not.
    r#else as "else": Hook,
});

record!(Pick {
    /// The outcomes, of which one is drawn by weight.
    pick: Vec<At<Outcome>> where required,
});

record!(Outcome {
    /// Its share of the draws: a number, or an expression that is rounded down (1).
    weight: ExprText,
    /// What runs if it is drawn.
    apply: Hook,
});

impl Shape for HookEntry {
    const SEPARATORS: &[char] = &['\n'];

    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        match node {
            Json::StringLit(_) => At::read(node, problems).map(Self::Command),
            Json::Object(object) if object.get("pick").is_some() => {
                Pick::read(node, problems).map(|it| Self::Pick(it.into()))
            }
            Json::Object(object) if object.get("if").is_some() => {
                Conditional::read(node, problems).map(|it| Self::If(it.into()))
            }
            _ => problems.mismatch(node, "a command in quotes, or an object with `if` or `pick`"),
        }
    }

    fn schema() -> Schema {
        json!({ "$ref": "#/definitions/hook_entry" })
    }
}

pub fn entry_schema() -> Schema {
    let mut conditional = Conditional::schema();
    conditional["required"] = json!(["if"]);
    json!({ "anyOf": [{ "type": "string" }, conditional, Pick::schema()] })
}
