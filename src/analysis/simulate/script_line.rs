//! The lines of a day's script, compiled.

use crate::content::{Amount, Content, Expr, Op};
use crate::diagnostic::{Result, Source, SpanError};
use crate::language::{Call, Line, SessionVerb, Verb};

/// One line of the day's script.
pub struct ScriptLine {
    pub(super) task: Task,
    pub(super) text: String,
    pub(super) tolerant: bool,
}

pub(super) enum Task {
    Game(Op),
    Play(Amount, Option<Expr>),
    Expect(Expr),
}

impl ScriptLine {
    /// Lines that only show something are left out.
    pub fn parse_all(content: &Content, script: &Source) -> Result<Vec<Self>> {
        let parse = |(number, text)| {
            Self::parse(content, text).map_err(|error| error.in_line(&script.name, number, text)).transpose()
        };
        Ok((1..).zip(script.text.lines()).filter_map(parse).collect::<Result<_, _>>()?)
    }

    pub(super) fn has_goal(&self) -> bool {
        matches!(self.task, Task::Play(_, Some(_)))
    }

    fn parse(content: &Content, text: &str) -> Result<Option<Self>, SpanError> {
        let line = Line::new(text);
        if line.is_blank() {
            return Ok(None);
        }
        let (call, resolver) = (Call::parse(line.command)?, content.resolver());
        let task = match call.verb {
            Verb::Session(SessionVerb::Play) => Task::Play(
                resolver.amount(call.arg(0))?,
                call.optional(1).map(|it| resolver.toward(it)).transpose()?,
            ),
            Verb::Session(SessionVerb::Expect) => Task::Expect(resolver.condition(call.arg(0))?),
            Verb::Session(SessionVerb::Print)
            | Verb::Session(SessionVerb::Why)
            | Verb::Session(SessionVerb::Assess)
            | Verb::Session(SessionVerb::Label)
            | Verb::Session(SessionVerb::Watch) => return Ok(None),
            _ => Task::Game(resolver.op(&call)?),
        };
        Ok(Some(Self { task, text: call.tidy(), tolerant: line.tolerant }))
    }
}
