//! Paths and expressions that are checked once and read many times.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::content::{AnyPath, Content, Context, Expr, Resolver};
use crate::diagnostic::SpanError;
use crate::language::Word;

/// A checked path or expression. It displays as it was written.
///
/// It works under other rules too, such as after [`Game::reload`](crate::Game::reload), but there it is
/// compiled again at each use: make a new one where speed matters.
#[derive(Clone)]
pub struct Query {
    expr: Expr,
    content: Arc<Content>,
}

fn compile(content: &Content, text: &str) -> Result<Expr, SpanError> {
    Resolver::new(content, Context::Game).expression(Word::whole(text))
}

impl Query {
    pub(crate) fn new(content: &Arc<Content>, text: &str) -> Result<Self, SpanError> {
        Ok(Self { expr: compile(content, text)?, content: content.clone() })
    }

    pub(crate) fn of_path(content: &Arc<Content>, path: AnyPath) -> Self {
        Self { expr: Expr::of_path(content, path), content: content.clone() }
    }

    pub(crate) fn compiled_for(&self, content: &Arc<Content>) -> Result<Cow<'_, Expr>, SpanError> {
        if Arc::ptr_eq(&self.content, content) {
            return Ok(Cow::Borrowed(&self.expr));
        }
        compile(content, &self.expr.text).map(Cow::Owned)
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.expr.text)
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Query").field(&self.expr.text).finish()
    }
}
