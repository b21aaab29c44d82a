//! A graph that runs down a list, one node to a row, with its edges in lanes as in a log of commits.

use std::ops::RangeInclusive;

pub struct Lanes {
    /// For each lane, the rows of its lines, in order.
    lanes: Vec<Vec<RangeInclusive<usize>>>,
    most: usize,
    /// Whether lines had to share the last lane, which is then dotted.
    overflows: bool,
}

impl Lanes {
    pub fn new(most: usize) -> Self {
        Self { lanes: Vec::new(), most, overflows: false }
    }

    /// Gives a line the lane that it `continues`, or else the first free one. Lines are added by their first row.
    pub fn add(&mut self, rows: RangeInclusive<usize>, continues: impl IntoIterator<Item = usize>) -> usize {
        let end_of = |lane: usize| self.lanes.get(lane).and_then(|lines| Some(*lines.last()?.end()));
        let continued = continues.into_iter().filter(|&lane| end_of(lane) == Some(*rows.start())).min();
        let free = continued.or_else(|| (0..self.most).find(|&lane| end_of(lane) < Some(*rows.start())));
        let lane = free.unwrap_or(self.most - 1);
        self.overflows |= free.is_none();
        self.lanes.resize(self.lanes.len().max(lane + 1), Vec::new());
        let shared = self.lanes[lane].pop_if(|_| free.is_none());
        self.lanes[lane].push(shared.map_or(rows.clone(), |it| *it.start()..=*it.end().max(rows.end())));
        lane
    }

    /// One row: a node in its lane, the lanes that it is joined to, and the lines that pass by.
    pub fn draw(&self, row: usize, (node_lane, glyph): (usize, char), joined: &[usize]) -> String {
        let (left, right) =
            joined.iter().fold((node_lane, node_lane), |(left, right), &it| (left.min(it), right.max(it)));
        let cell = |(lane, lines): (usize, &Vec<RangeInclusive<usize>>)| {
            let here = lines[lines.partition_point(|it| *it.end() < row)..]
                .iter()
                .take_while(|it| *it.start() <= row);
            let (up, down) =
                (here.clone().any(|it| *it.start() < row), here.clone().any(|it| *it.end() > row));
            let glyph = match (up, down) {
                _ if lane == node_lane => glyph,
                _ if joined.contains(&lane) => junction(up, down, lane > left, lane < right),
                (false, false) if (left..right).contains(&lane) => '─',
                (false, false) => ' ',
                _ if self.overflows && lane + 1 == self.most => '┆',
                _ => '│',
            };
            [glyph, if (left..right).contains(&lane) { '─' } else { ' ' }]
        };
        self.lanes.iter().enumerate().flat_map(cell).collect::<String>().trim_end().into()
    }
}

fn junction(up: bool, down: bool, left: bool, right: bool) -> char {
    let [both_ways, to_the_left, to_the_right] = match (up, down) {
        (true, true) => ['┼', '┤', '├'],
        (true, false) => ['┴', '╯', '╰'],
        (false, _) => ['┬', '╮', '╭'],
    };
    match (left, right) {
        (true, true) => both_ways,
        (true, false) => to_the_left,
        (false, _) => to_the_right,
    }
}
