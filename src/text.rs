//! Wording shared by every message: making users' text safe to show, and guessing what they meant.

use std::borrow::Cow;

/// Text that can neither steer a terminal nor break or reorder its line.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_active) {
        return text.into();
    }
    let disarm = |c: char| match c {
        c if !is_active(c) => c,
        c if c.is_whitespace() => ' ',
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(disarm).collect()
}

/// Control codes, line separators, direction overrides and the two characters that XML forbids.
pub fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
}

/// At most `most` characters of `text`, with an ellipsis where it was cut.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]).into(),
        None => text.into(),
    }
}

/// A user's word as a message quotes it.
pub fn quote(word: &str) -> String {
    format!("`{}`", escape_controls(&clip(word, 80)))
}

/// `1 step`, `2 steps`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// `` `a`, `b` or `c` ``.
pub fn one_of<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quoted: Vec<_> = words.into_iter().map(quote).collect();
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}

/// The candidate that `word` is most likely a typo of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = clip(word, 100).to_lowercase();
    let tolerance = (word.chars().count() / 3).max(1);
    let close = |candidate: &'a str| {
        if candidate.len().abs_diff(word.len()) > 2 * tolerance + 16 {
            return None;
        }
        let lower = candidate.to_lowercase();
        let distance = strsim::osa_distance(&word, &lower);
        let shares_a_part = word.len() >= 3 && (lower.starts_with(&word) || lower.ends_with(&word));
        (distance <= tolerance || shares_a_part).then_some((distance, candidate))
    };
    candidates.into_iter().filter_map(close).min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// A hint that names the nearest candidate.
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let meant = nearest(word, candidates)?;
    let case = if meant.to_lowercase() == word.to_lowercase() { " Letter case matters." } else { "" };
    Some(format!("did you mean {}?{case}", quote(meant)))
}

/// A hint that names the nearest of a few fixed choices, or else all of them.
pub fn suggest_or_list(word: &str, choices: &[&str]) -> String {
    suggest(word, choices.iter().copied())
        .unwrap_or_else(|| format!("use {}", one_of(choices.iter().copied())))
}

/// A fraction to at most `places` decimals, with no trailing zeros.
pub fn rounded(number: f64, places: usize) -> String {
    if number.abs() >= 1e15 {
        return format!("{number:.3e}");
    }
    let text = format!("{number:.places$}");
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".into() } else { text.into() }
}

/// FNV-1a. Dice are keyed by it, so it must never change.
pub fn stable_hash(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
