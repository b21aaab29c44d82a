//! The widths of a list's columns.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

#[derive(Debug, Clone, Copy)]
pub struct Column {
    least: u16,
    most: u16,
    pub align: Align,
    /// It is left out of a list narrower than this.
    needs: u16,
    /// It gets the room that it needs before the others get theirs.
    is_title: bool,
}

pub const fn left(least: u16, most: u16) -> Column {
    Column { least, most, align: Align::Left, needs: 0, is_title: false }
}

pub const fn title(least: u16, most: u16) -> Column {
    Column { is_title: true, ..left(least, most) }
}

pub const fn right(width: u16) -> Column {
    Column { align: Align::Right, ..left(width, width) }
}

impl Column {
    pub const fn up_to(self, most: u16) -> Self {
        Self { most, ..self }
    }

    pub const fn only_from(self, needs: u16) -> Self {
        Self { needs, ..self }
    }

    /// Takes no more room than its widest cell needs, so that the others get the rest.
    pub fn fitted(self, widest: usize) -> Self {
        Self { most: (widest + 1).clamp(self.least.into(), self.most.into()) as u16, ..self }
    }

    /// Each column's least width, and an even share of what is left up to its most.
    pub fn widths(columns: &[Self], room: u16) -> Vec<u16> {
        let mut widths: Vec<_> =
            columns.iter().map(|it| if room >= it.needs { it.least } else { 0 }).collect();
        if let Some(title) = columns.iter().position(|it| it.is_title) {
            widths[title] = (columns[title].most - 1).min(room / 5 * 3 + 2).max(widths[title]);
        }
        // The last columns make way. One that would show only a few letters is left out.
        let mut left = room + 1;
        for width in widths.iter_mut().filter(|it| **it > 0) {
            *width = if left > (*width).min(7) { (*width).min(left - 1) } else { 0 };
            left = if *width > 0 { left - *width - 1 } else { 0 };
        }
        let mut spare = (room + 1).saturating_sub(widths.iter().filter(|&&it| it > 0).map(|it| it + 1).sum());
        loop {
            let growing: Vec<_> =
                (0..widths.len()).filter(|&at| (1..columns[at].most).contains(&widths[at])).collect();
            if spare == 0 || growing.is_empty() {
                return widths;
            }
            let share = spare.div_ceil(growing.len() as u16);
            for at in growing {
                let more = share.min(spare).min(columns[at].most - widths[at]);
                (widths[at], spare) = (widths[at] + more, spare - more);
            }
        }
    }
}
