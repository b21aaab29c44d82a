//! A parsed file: its values, and where its records are written.

use std::ops::Range;

use jaq_json::{Map, Val};

use super::cell::OddCell;
use super::value::ValExt;
use crate::diagnostic::SpanError;
use crate::limits;

/// Bytes in one of a file's texts. Only a workbook has more than one: a text for each sheet.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Span {
    pub text: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(super) fn new(text: usize, bytes: Range<usize>) -> Self {
        Self { text: text as u32, start: bytes.start as u32, end: bytes.end as u32 }
    }
}

#[derive(Debug, Default)]
pub struct Document {
    pub root: Val,
    /// Each object and list, by its [identity](ValExt::identity).
    pub spans: Vec<(usize, Span)>,
    /// Cells that are more than their value, by its identity.
    pub odd_cells: Vec<(usize, OddCell)>,
    /// Where something is nested past the limit. A text stands in its place.
    pub too_deep: Option<usize>,
}

/// Builds a [`Document`] from the leaves up, within the limits.
#[derive(Default)]
pub(super) struct DocumentBuilder {
    pub document: Document,
    values: usize,
}

impl DocumentBuilder {
    /// Counts values that stand at this byte.
    pub fn count(&mut self, values: usize, at: usize) -> Result<(), SpanError> {
        self.values += values;
        if self.values > limits::DATA_VALUES {
            return Err(SpanError::new(
                at..at,
                format!("a file is limited to {} values", limits::DATA_VALUES),
            ));
        }
        Ok(())
    }

    pub fn counted(&self) -> usize {
        self.values
    }

    pub fn object(&mut self, fields: Map, span: Span) -> Val {
        self.placed(Val::obj(fields), span)
    }

    pub fn list(&mut self, items: Vec<Val>, span: Span) -> Val {
        self.placed(Val::Arr(items.into()), span)
    }

    fn placed(&mut self, value: Val, span: Span) -> Val {
        self.document.spans.extend(value.identity().map(|identity| (identity, span)));
        value
    }

    /// What stands for a value that is nested past the limit.
    pub fn too_deep(&mut self, at: usize) -> Val {
        self.document.too_deep.get_or_insert(at);
        "(nested too deeply)".to_owned().into()
    }

    pub fn finish(self, root: Val) -> Document {
        Document { root, ..self.document }
    }
}

/// The fault of a file that is nested past the limit, at this byte.
pub(super) fn too_deep(at: usize) -> SpanError {
    SpanError::new(at..at + 1, format!("nesting is limited to {} levels", limits::DATA_DEPTH))
}
