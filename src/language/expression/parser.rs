//! Reads the text of an expression.

use std::sync::Arc;

use strum::VariantNames;

use super::{Arithmetic, Comparison, Function, Node, Segment, Syntax, Term};
use crate::diagnostic::SpanError;
use crate::language::name::is_letter;
use crate::language::{Value, Word};
use crate::limits;
use crate::text::{is_active, quote, suggest_or_list};

/// Spans are in bytes of `text`.
pub fn parse(text: &str) -> Result<Syntax<'_>, SpanError> {
    if text.len() > limits::LINE_BYTES {
        return Err(SpanError::new(
            0..text.len(),
            format!("an expression is limited to {} bytes", limits::LINE_BYTES),
        ));
    }
    let mut parser = Parser { text, at: 0, end: 0, depth: 0 };
    parser.advance(0);
    let node = parser.any()?;
    if parser.rest().is_empty() { Ok(node) } else { Err(parser.unexpected("an operator")) }
}

struct Parser<'a> {
    text: &'a str,
    /// The start of the next token.
    at: usize,
    /// The end of the previous token.
    end: usize,
    depth: usize,
}

type Parsed<'a> = Result<Syntax<'a>, SpanError>;

impl<'a> Parser<'a> {
    fn any(&mut self) -> Parsed<'a> {
        self.list(["or", "||"], Self::all, Term::Any)
    }

    fn all(&mut self) -> Parsed<'a> {
        self.list(["and", "&&"], Self::negation, Term::All)
    }

    fn list(
        &mut self,
        joints: [&str; 2],
        item: fn(&mut Self) -> Parsed<'a>,
        term: fn(Vec<Syntax<'a>>) -> Term<Vec<Segment<'a>>>,
    ) -> Parsed<'a> {
        let start = self.at;
        let first = item(self)?;
        let mut items = Vec::new();
        while joints.iter().any(|joint| self.eat(joint)) {
            items.push(item(self)?);
        }
        if items.is_empty() {
            return Ok(first);
        }
        items.insert(0, first);
        Ok(self.node(start, term(items)))
    }

    fn negation(&mut self) -> Parsed<'a> {
        let start = self.at;
        if !(self.eat("not") || self.eat("!")) {
            return self.comparison();
        }
        let inner = self.nested(Self::negation)?;
        Ok(self.node(start, Term::Not(Arc::new(inner))))
    }

    fn comparison(&mut self) -> Parsed<'a> {
        use Comparison::*;
        const SIGNS: &[(&str, Comparison)] =
            &[("==", Equal), ("!=", Unequal), ("<=", AtMost), (">=", AtLeast), ("<", Less), (">", Greater)];
        let start = self.at;
        let left = self.sum()?;
        let Some(comparison) = self.operator(SIGNS) else { return Ok(left) };
        let right = self.sum()?;
        if self.operator(SIGNS).is_some() {
            return Err(SpanError::new(start..self.end, "comparisons cannot be chained")
                .hint("write `a < b and b < c`".to_owned()));
        }
        Ok(self.node(start, Term::Compare(comparison, Arc::new([left, right]))))
    }

    fn sum(&mut self) -> Parsed<'a> {
        self.chain(&[("+", Arithmetic::Add), ("-", Arithmetic::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed<'a> {
        use Arithmetic::*;
        self.chain(&[("*", Multiply), ("/", Divide), ("%", Remainder)], Self::signed)
    }

    fn chain(&mut self, signs: &[(&str, Arithmetic)], item: fn(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        let start = self.at;
        let first = item(self)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.operator(signs) {
            rest.push((operator, item(self)?));
        }
        Ok(if rest.is_empty() { first } else { self.node(start, Term::Chain(Arc::new(first), rest.into())) })
    }

    /// A negative number is one literal, so that the lowest whole number can be written; but `-2 ^ 2` is -4.
    fn signed(&mut self) -> Parsed<'a> {
        let (start, end) = (self.at, self.end);
        let is_literal = self.number()?.is_some() && !self.rest().starts_with('^');
        (self.at, self.end) = (start, end);
        if is_literal || !self.eat("-") {
            return self.power();
        }
        let inner = self.nested(Self::signed)?;
        Ok(self.node(start, Term::Negate(Arc::new(inner))))
    }

    fn power(&mut self) -> Parsed<'a> {
        let (start, base) = (self.at, self.atom()?);
        if !self.eat("^") {
            return Ok(base);
        }
        let exponent = self.nested(Self::signed)?;
        Ok(self.node(start, Term::Chain(Arc::new(base), [(Arithmetic::Power, exponent)].into())))
    }

    fn atom(&mut self) -> Parsed<'a> {
        let start = self.at;
        let term = if let Some(number) = self.number()? {
            Term::Literal(number)
        } else if self.eat("(") {
            let inner = self.nested(Self::any)?;
            self.close(")")?;
            inner.term
        } else if let Some(mark) = self.rest().chars().next().filter(|c| matches!(c, '\'' | '"')) {
            Term::Literal(self.quoted(mark)?)
        } else {
            self.named()?
        };
        Ok(self.node(start, term))
    }

    fn number(&mut self) -> Result<Option<Value>, SpanError> {
        let rest = self.rest();
        let sign = usize::from(rest.starts_with('-'));
        let digits = |from: usize| rest[from..].bytes().take_while(u8::is_ascii_digit).count();
        let mut length = sign + digits(sign);
        for joint in [".", "e", "E", "e-", "E-", "e+", "E+"] {
            if rest[length..].starts_with(joint)
                && digits(length + joint.len()) > 0
                && (joint == "." || length > sign)
            {
                length += joint.len() + digits(length + joint.len());
            }
        }
        // A profile's id may start with digits.
        if length == sign || rest[length..].starts_with(is_letter) {
            return Ok(None);
        }
        let digits = self.advance(length);
        Value::parse_number(digits.text).map(Some).ok_or_else(|| digits.error("this number is too large"))
    }

    fn quoted(&mut self, mark: char) -> Result<Value, SpanError> {
        let length = self.rest()[1..].find(mark).ok_or_else(|| {
            SpanError::new(self.at..self.text.len(), format!("this text has no closing {mark}"))
        })?;
        let word = self.advance(length + 2);
        if word.text.contains(is_active) {
            return Err(word.error("text cannot hold control characters"));
        }
        Ok(word.unquoted().into())
    }

    fn named(&mut self) -> Result<Term<Vec<Segment<'a>>>, SpanError> {
        let first = self.segment("a value")?;
        match (first.name.text, first.key) {
            ("true", None) => return Ok(Term::Literal(Value::Bool(true))),
            ("false", None) => return Ok(Term::Literal(Value::Bool(false))),
            ("null", None) => return Ok(Term::Literal(Value::Null)),
            (_, None) if self.eat("(") => return self.call(first.name),
            _ => {}
        }
        let mut segments = vec![first];
        while self.eat(".") {
            segments.push(self.segment("a field's name")?);
        }
        Ok(Term::Path(segments))
    }

    fn segment(&mut self, wanted: &str) -> Result<Segment<'a>, SpanError> {
        let length = self.rest().find(|c| !is_letter(c)).unwrap_or(self.rest().len());
        if length == 0 {
            return Err(self.unexpected(wanted));
        }
        let name = self.advance(length);
        if !self.eat("[") {
            return Ok(Segment { name, key: None });
        }
        let length = self
            .rest()
            .find(']')
            .ok_or_else(|| SpanError::new(self.end - 1..self.end, "this `[` is not closed"))?;
        let key = self.advance(length).trimmed();
        self.advance(1);
        Ok(Segment { name, key: Some(key) })
    }

    fn call(&mut self, name: Word<'a>) -> Result<Term<Vec<Segment<'a>>>, SpanError> {
        let function: Function = name.text.parse().map_err(|_| {
            name.error(format!("unknown function {}", quote(name.text)))
                .hint(suggest_or_list(name.text, Function::VARIANTS))
        })?;
        let mut arguments = vec![self.nested(Self::any)?];
        while self.eat(",") {
            arguments.push(self.nested(Self::any)?);
        }
        self.close(")")?;
        let (counts, wanted) = function.parameters();
        if !counts.contains(&arguments.len()) {
            return Err(name.error(format!("`{}` takes {wanted}", name.text)));
        }
        Ok(Term::Call(function, arguments.into()))
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        if self.depth == limits::NESTING {
            return Err(SpanError::new(
                self.at..self.at,
                format!("nesting is limited to {} levels", limits::NESTING),
            ));
        }
        self.depth += 1;
        let node = inner(self);
        self.depth -= 1;
        node
    }

    fn node(&self, start: usize, term: Term<Vec<Segment<'a>>>) -> Syntax<'a> {
        Node { span: start..self.end, term }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Takes `length` bytes as a token, and the spaces after them.
    fn advance(&mut self, length: usize) -> Word<'a> {
        let token = Word { text: &self.rest()[..length], start: self.at };
        self.end = self.at + length;
        self.at = self.text.len() - self.text[self.end..].trim_start().len();
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        let ends_here = |after: &str| !(token.starts_with(is_letter) && after.starts_with(is_letter));
        let found = self.rest().strip_prefix(token).is_some_and(ends_here);
        if found {
            self.advance(token.len());
        }
        found
    }

    fn operator<T: Copy>(&mut self, signs: &[(&str, T)]) -> Option<T> {
        signs.iter().find(|(sign, _)| self.eat(sign)).map(|&(_, operator)| operator)
    }

    fn close(&mut self, bracket: &str) -> Result<(), SpanError> {
        if self.eat(bracket) { Ok(()) } else { Err(self.unexpected(&quote(bracket))) }
    }

    fn unexpected(&self, wanted: &str) -> SpanError {
        let Some(c) = self.rest().chars().next() else {
            return SpanError::new(
                self.at..self.at,
                format!("the expression ends where {wanted} should come"),
            );
        };
        let letters = self.rest().find(|c| !is_letter(c)).unwrap_or(self.rest().len());
        let found = &self.rest()[..letters.max(c.len_utf8())];
        let hint = match found {
            "=" => Some("compare with `==`; a single `=` means nothing here"),
            "‘" | "’" | "“" | "”" => Some("this is a curly quote: use a straight `'`"),
            "&" | "AND" | "And" => Some("write `and`"),
            "|" | "OR" | "Or" => Some("write `or`"),
            "*" if self.text[..self.at].ends_with('*') => Some("a power is written `^`"),
            "≥" | "≤" | "≠" => Some("write `>=`, `<=` or `!=`"),
            "−" | "–" | "—" => Some("this is a dash: use a plain `-`"),
            "," => Some("a fraction has a point, as in `1.5`, and thousands have no separator"),
            _ => None,
        };
        SpanError::new(self.at..self.at + found.len(), format!("expected {wanted}, found {}", quote(found)))
            .hint(hint.map(String::from))
    }
}
