//! World: the actions, the clock, the scopes and the variables, and what is being watched.

use super::verdict;
use crate::content::{Action, Group, Id, Path, Var};
use crate::engine::Outcome;
use crate::language::{Field, Holder, Kind, Scope, Status, Value, Word};
use crate::tui::App;
use crate::tui::item::{Item, Listing};
use crate::tui::scene::Row;
use crate::tui::style::{Piece, Tone};

impl App {
    pub(super) fn list_world(&self, listing: &mut Listing) {
        let content = self.session.content();
        let scopes = [Scope::Own, Scope::Party]
            .into_iter()
            .flat_map(|scope| Holder::Scope.fields().map(move |field| scope.at(field)));
        listing
            .section(&["Actions"], |it| {
                it.numbered(0..content.count(Kind::Action), |n| Item::Action(Id::new(n)))
            })
            .section(&["Variables"], |it| {
                it.numbered(0..content.count(Kind::Var), |n| Item::Value(Id::<Var>::new(n).at(Field::Var)))
            })
            .section(&["Clock"], |it| {
                it.listed([Field::Day, Field::Time, Field::Stage].map(|field| Item::Value(field.into())))
            })
            .section(&["Scopes"], |it| it.listed(scopes.map(Item::Value)))
            .section(&["Groups", "done"], |it| {
                it.numbered(0..content.count(Kind::Group), |n| {
                    Item::Value(Id::<Group>::new(n).at(Field::GroupDone))
                })
            })
            .section(&["Watches"], |it| {
                it.numbered(0..self.session.watches.len() as u32, |n| Item::Watch(n as usize))
            })
            .section(&["Breakpoints"], |it| {
                it.numbered(0..self.session.breaks.len() as u32, |n| Item::Break(n as usize))
            });
    }

    pub(super) fn value_row(&self, path: Path) -> Row {
        let (view, content) = (self.view(), self.session.content());
        let (name, detail) = match path.field {
            Field::Var => (content.title(path.owner::<Var>()).into(), content.display_path(path)),
            Field::GroupDone => (content.name(path.owner::<Group>()).into(), String::new()),
            Field::Time => ("time".into(), duration(view.get(path))),
            _ => (content.display_path(path), String::new()),
        };
        self.cells([Tone::Plain.on(name), shown(view.value(path)), Tone::Faint.on(detail)], &[path])
    }

    pub(super) fn action_row(&self, id: Id<Action>) -> Row {
        let content = self.session.content();
        let gates = self.view().unmet(&content[id].requires, None);
        let status =
            verdict(gates.map(|it| it.map_or(Outcome::plain(Status::Ready), Outcome::blocked)), "ready", "");
        self.cells([Tone::Plain.on(content.title(id)), Piece::default(), status], &[])
    }

    pub(super) fn expression_row(&self, text: &str) -> Row {
        let expr = self.session.content().resolver().without_suggestions().expression(Word::whole(text));
        let value = expr.as_ref().ok().and_then(|expr| self.view().evaluate(expr).ok());
        let shows = expr.map(|expr| expr.paths(None)).unwrap_or_default();
        self.cells([Tone::Plain.on(text), value.map_or_else(|| Tone::Bad.on("✗ error"), shown)], &shows)
    }
}

/// A value in a table.
pub(super) fn shown(value: Value) -> Piece {
    Tone::Plain.on(match value {
        Value::Null => "–".into(),
        Value::Bool(flag) => if flag { "yes" } else { "no" }.into(),
        other => other.short(),
    })
}

/// The two largest units, such as `1d 4h`.
pub(super) fn duration(seconds: i64) -> String {
    let units =
        [(seconds / 86_400, "d"), (seconds / 3_600 % 24, "h"), (seconds / 60 % 60, "m"), (seconds % 60, "s")];
    let parts = units
        .iter()
        .skip_while(|(count, unit)| *count == 0 && *unit != "s")
        .take(2)
        .filter(|(count, _)| *count != 0 || seconds == 0);
    parts.map(|(count, unit)| format!("{count}{unit}")).collect::<Vec<_>>().join(" ")
}
