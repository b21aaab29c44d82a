//! Keys as text: typed as they stand, with named keys in angle brackets, as in `2jj<Enter>u<C-r>`.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

use crate::diagnostic::SpanError;
use crate::language::Word;
use crate::text::{quote, suggest};

pub const NAMED: &[(&str, KeyCode)] = &[
    ("Enter", KeyCode::Enter),
    ("CR", KeyCode::Enter),
    ("Esc", KeyCode::Esc),
    ("Tab", KeyCode::Tab),
    ("S-Tab", KeyCode::BackTab),
    ("BackTab", KeyCode::BackTab),
    ("Backspace", KeyCode::Backspace),
    ("BS", KeyCode::Backspace),
    ("Delete", KeyCode::Delete),
    ("Del", KeyCode::Delete),
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("PageUp", KeyCode::PageUp),
    ("PageDown", KeyCode::PageDown),
    ("Space", KeyCode::Char(' ')),
    ("Hash", KeyCode::Char('#')),
    ("lt", KeyCode::Char('<')),
    ("gt", KeyCode::Char('>')),
];

/// Written with a column and a row from 0, as in `<Click-12,3>`.
const POINTER: &[(&str, MouseEventKind)] = &[
    ("Click", MouseEventKind::Down(MouseButton::Left)),
    ("ScrollUp", MouseEventKind::ScrollUp),
    ("ScrollDown", MouseEventKind::ScrollDown),
];

/// A `<` that starts no name, as in `:print day < 3`, is itself.
pub fn parse(text: Word) -> Result<Vec<Event>, SpanError> {
    let (mut events, mut rest) = (Vec::new(), text);
    while let Some(c) = rest.text.chars().next() {
        let inside = rest.text.strip_prefix('<').and_then(|it| {
            it.find(['>', '<', ' ']).filter(|&end| it[end..].starts_with('>')).map(|end| &it[..end])
        });
        let name = inside.filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()));
        let (token, after) = rest.split_at(name.map_or(c.len_utf8(), |name| name.len() + 2));
        events.push(match name {
            None => Event::Key(KeyCode::Char(c).into()),
            Some(name) => named(name).ok_or_else(|| {
                token
                    .error(format!("unknown key {}", quote(token.text)))
                    .hint(suggest(name, NAMED.iter().map(|(name, _)| *name)))
            })?,
        });
        rest = after;
    }
    Ok(events)
}

fn named(name: &str) -> Option<Event> {
    if let Some((_, code)) = NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
        return Some(Event::Key((*code).into()));
    }
    let (prefix, rest) = name.split_once('-').filter(|_| name.len() < 32)?;
    if let Some(&(_, kind)) = POINTER.iter().find(|(known, _)| known.eq_ignore_ascii_case(prefix)) {
        let (column, row) = rest.split_once(',')?;
        return Some(Event::Mouse(MouseEvent {
            kind,
            column: column.parse().ok()?,
            row: row.parse().ok()?,
            modifiers: KeyModifiers::NONE,
        }));
    }
    let modifier = match prefix.to_ascii_lowercase().as_str() {
        "c" | "ctrl" => KeyModifiers::CONTROL,
        "a" | "alt" => KeyModifiers::ALT,
        _ => return None,
    };
    let letter = rest.parse::<char>().ok().map(|c| Event::Key(KeyCode::Char(c.to_ascii_lowercase()).into()));
    let key = letter.or_else(|| named(rest))?.as_key_event()?;
    Some(Event::Key(KeyEvent::new(key.code, key.modifiers | modifier)))
}
