//! Takes one line of the language and does what it says.

use std::path::Path;

use super::{Answer, Compiled, Reply, Session, StepId};
use crate::content::{CompiledCommand, Expr, Id, Offer, Publish, RuleId};
use crate::diagnostic::SpanError;
use crate::engine::Note;

use crate::language::{Call, Line, Scope, SessionVerb, Verb, Word};
use crate::storage::Overwrite;
use crate::storage::save::SaveFile;
use crate::text::{quote, suggest};

impl Session {
    /// File names are relative to `folder`.
    pub fn execute(&mut self, line: Line, folder: &Path) -> Answer {
        if line.is_blank() {
            return Ok(Reply::Nothing);
        }
        // A command that stands in the timeline already is compiled already.
        if let Some(known) = self.timeline.find_line(line.command.text)
            && let Compiled::Game(_) = self.replay.compiled(&self.timeline, known)
        {
            return self.step(known, line.note, None);
        }
        let call = Call::parse(line.command)?;
        match call.verb {
            Verb::Game(_) => {}
            Verb::Session(verb) => return self.session_command(verb, &call, line.note, folder),
            Verb::Screen(_) => {
                return Err(call.text.error(format!("`{}` works only in a script", call.verb.name())).into());
            }
        }
        let op = self.content().resolver().op(&call)?;
        self.run_compiled(CompiledCommand { op, text: call.tidy() }, line.note)
    }

    pub fn run_compiled(&mut self, command: CompiledCommand, note: Option<&str>) -> Answer {
        let line = self.timeline.intern(&command.text);
        self.replay.provide(line, command.op);
        self.step(line, note, None)
    }

    fn session_command(
        &mut self,
        verb: SessionVerb,
        call: &Call,
        note: Option<&str>,
        folder: &Path,
    ) -> Answer {
        let content = self.content().clone();
        let resolver = content.resolver();
        let first = call.arg(0);
        let file = || crate::storage::disk::resolve(folder, first.unquoted());
        Ok(match verb {
            SessionVerb::Assess => self.assess(resolver.id(first)?, Publish::parse(call.optional(1))?),
            SessionVerb::Print => self.print(&resolver.expression(first)?),
            SessionVerb::Expect => self.expect(&resolver.condition(first)?),
            SessionVerb::Why => Reply::Notes(self.why(&resolver.expression(first)?)?),
            SessionVerb::History => self.history(resolver.expression(first)?)?,
            SessionVerb::Preview => Reply::Notes(self.preview(&resolver.command(first)?)),
            SessionVerb::Route => self.route(&resolver.condition(first)?)?,
            SessionVerb::Diff => {
                let second = call.optional(1).map_or(Ok(self.cursor()), |word| self.find_step(word))?;
                Reply::Changes(self.diff(self.find_step(first)?, second)?)
            }
            SessionVerb::Play => self.play(
                self.times(call)?,
                call.optional(1).map(|it| resolver.toward(it)).transpose()?.as_ref(),
            )?,
            SessionVerb::Undo => self.undo(self.times(call)?)?,
            SessionVerb::Redo => self.redo(self.times(call)?)?,
            SessionVerb::Goto => self.go(self.find_step(first)?)?,
            SessionVerb::Continue => self.run_forward()?,
            SessionVerb::Reverse => self.run_backward()?,
            SessionVerb::Label => self.label_step(self.cursor(), first)?,
            SessionVerb::Skip => self.skip(self.find_step(first)?)?,
            SessionVerb::Watch => self.watch(resolver.expression(first)?),
            SessionVerb::Break => self.keep(|it| &mut it.breaks, resolver.condition(first)?, "breaking at"),
            SessionVerb::Unwatch => self.unwatch(call.optional(0))?,
            SessionVerb::Unbreak => self.unbreak(call.optional(0))?,
            SessionVerb::Save => self.save(call.optional(0).map(|_| file()), Overwrite::IfReplaceable)?,
            SessionVerb::SaveAnyway => self.save(call.optional(0).map(|_| file()), Overwrite::Forced)?,
            SessionVerb::SaveState => self.save_state(&file(), Overwrite::IfReplaceable)?,
            SessionVerb::SaveStateAnyway => self.save_state(&file(), Overwrite::Forced)?,
            SessionVerb::Load => {
                let scope = call.optional(1).map(Scope::parse).transpose()?;
                self.load(&file(), &SaveFile::read(&file())?, scope, note)?
            }
            SessionVerb::Pin => self.pin()?,
            SessionVerb::Unpin => self.unpin()?,
            SessionVerb::Repin => self.repin()?,
            SessionVerb::Reload => self.reload(self.origin.read(&self.content().files))?,
            SessionVerb::Export => self.export(&file(), Overwrite::IfReplaceable)?,
            SessionVerb::ExportAnyway => self.export(&file(), Overwrite::Forced)?,
        })
    }

    /// The first argument as a count; 1 if there is none.
    fn times(&self, call: &Call) -> Result<usize, SpanError> {
        let Some(word) = call.optional(0) else { return Ok(1) };
        let value = self
            .view()
            .amount(&self.content().resolver().amount(word)?, None)
            .map_err(|fault| word.error(fault.message))?;
        value
            .as_int()
            .and_then(|n| n.try_into().ok())
            .ok_or_else(|| word.error(format!("N is a whole number of at least 0, not `{value}`")))
    }

    /// A step by its label, its number, or `(EXPR)`.
    fn find_step(&self, word: Word) -> Result<StepId, SpanError> {
        let labels = &self.timeline.labels;
        if let Some(&step) = labels.get(word.unquoted()) {
            return Ok(step);
        }
        let number =
            self.content().resolver().amount(word).map_err(|error| match word.text.starts_with('(') {
                true => error,
                false => word
                    .error(format!("no step has the label {}", quote(word.text)))
                    .hint(suggest(word.text, labels.keys().map(String::as_str))),
            })?;
        let number = self.view().amount(&number, None).map_err(|fault| word.error(fault.message))?;
        let newest = self.timeline.newest();
        let step = number.as_int().and_then(|n| n.try_into().ok()).map(StepId).filter(|&step| step <= newest);
        step.ok_or_else(|| {
            word.error(format!("there is no step {number}")).hint(format!("the steps are 0 to {newest}"))
        })
    }

    pub fn label_step(&mut self, step: StepId, name: Word) -> Result<Reply, SpanError> {
        if name.unquoted().trim().is_empty() {
            return Err(name.error("a label cannot be empty"));
        }
        if crate::language::Value::parse_number(name.unquoted()).is_some() {
            return Err(name.error("a label cannot be a number, since `goto` takes step numbers too"));
        }
        self.timeline.labels.insert(name.unquoted().into(), step);
        self.edited();
        Ok(Reply::Done(format!("step {step} is labelled {}", quote(name.unquoted()))))
    }

    pub fn watch(&mut self, expr: Expr) -> Reply {
        self.keep(|it| &mut it.watches, expr, "watching")
    }

    /// Drops one watch, or all.
    pub fn unwatch(&mut self, which: Option<Word>) -> Answer {
        self.forget(|it| &mut it.watches, which, "watch")
    }

    /// Drops one breakpoint, or all.
    pub fn unbreak(&mut self, which: Option<Word>) -> Answer {
        self.forget(|it| &mut it.breaks, which, "breakpoint")
    }

    fn keep(&mut self, list: fn(&mut Self) -> &mut Vec<String>, expr: Expr, doing: &str) -> Reply {
        if !list(self).iter().any(|kept| **kept == *expr.text) {
            list(self).push(expr.text.to_string());
        }
        self.moved();
        Reply::Done(format!("{doing} {}", expr.text))
    }

    fn forget(&mut self, list: fn(&mut Self) -> &mut Vec<String>, which: Option<Word>, noun: &str) -> Answer {
        let before = list(self).len();
        list(self).retain(|kept| which.is_some_and(|which| kept != which.text));
        let dropped = before - list(self).len();
        if let Some(which) = which.filter(|_| dropped == 0) {
            let hint = suggest(which.text, list(self).iter().map(String::as_str));
            return Err(which.error(format!("there is no such {noun}")).hint(hint).into());
        }
        self.moved();
        Ok(Reply::Done(format!("dropped {}", crate::text::count(dropped, noun))))
    }

    fn assess(&mut self, offer: Id<Offer>, publish: Publish) -> Reply {
        let outcome = match self.view().assess(RuleId::Buy(offer)) {
            Ok(outcome) => outcome,
            Err(fault) => return Reply::Failed(fault.describe(self.content()), Vec::new()),
        };
        self.session_values.last = Some(outcome);
        Reply::Assessed(
            outcome,
            self.view().publication(RuleId::Buy(offer), outcome).filter(|_| publish == Publish::Yes),
        )
    }

    fn print(&self, expr: &Expr) -> Reply {
        self.view()
            .evaluate(expr)
            .map_or_else(|fault| Reply::Failed(fault.describe(self.content()), Vec::new()), Reply::Value)
    }

    fn expect(&self, condition: &Expr) -> Reply {
        if self.view().holds(condition) {
            return Reply::Held;
        }
        let notes: Vec<Note> =
            self.view().listen(|view| view.explain_condition(condition, None.into(), None));
        Reply::Failed(format!("expected {}", quote(&condition.text)), notes)
    }
}
