//! How wide a board's columns are, and what there is room for. A number is shown whole or not at all.

use super::shown::Face;
use crate::ui::grouped;

/// Further columns than these are left to the Tables view.
const OTHER_COLUMNS: usize = 4;
/// Words in a further column are cut at this length.
const LONGEST_WORDS: usize = 14;
/// The marks of movement, and the space between the columns.
const FIXED_ROOM: usize = 10;
const SHORTEST_BAR: usize = 8;
/// As in `.board .who`.
const NAMES_SHARE: f64 = 0.36;
/// As in `.board .trend`.
const TREND: usize = 7;
/// Where bars lie under the names: the room that they keep, and the space between the columns.
const COMPACT_NAMES: usize = 13;
const COMPACT_FIXED_ROOM: usize = 6;

/// The longest text so far in each column, in characters. They only ever grow, so that nothing jumps as rows come and go.
#[derive(Clone, Default, PartialEq)]
pub struct Widths {
    pub rank: usize,
    pub who: usize,
    pub value: usize,
    pub others: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    /// How many further columns are shown.
    pub others: usize,
    pub has_trend: bool,
    /// In characters.
    pub bar: usize,
}

/// In digits, of which a unit's `M` or `%` takes more than one.
fn length(text: &str) -> usize {
    text.chars().count() + usize::from(text.contains(['M', 'm', '%']))
}

impl Widths {
    pub fn new(other_headings: &[String]) -> Self {
        let others = other_headings.iter().take(OTHER_COLUMNS).map(|name| name.chars().count().clamp(4, 8));
        Widths { rank: 2, who: 8, value: 3, others: others.collect() }
    }

    pub fn widened(mut self, board: &Face) -> Self {
        for row in board.rows.iter().chain(&board.runners_up) {
            self.rank = self.rank.max(grouped(row.rank).len());
            self.who = self.who.max(row.who.chars().count());
            self.value = self.value.max(length(&row.value.text));
            for (width, other) in self.others.iter_mut().zip(&row.others) {
                let most = if other.text.contains(|it: char| it.is_ascii_digit()) { usize::MAX } else { LONGEST_WORDS };
                *width = (*width).max(length(&other.text).min(most));
            }
        }
        self.value = self.value.max(board.rest.as_ref().map_or(0, |rest| length(&rest.text)));
        self
    }

    /// On a board of `room` characters. Further columns were asked for, so they come before a trend.
    pub fn fit(&self, room: usize, is_compact: bool, wants_trend: bool) -> Room {
        let (fixed, least) = match is_compact {
            true => (COMPACT_FIXED_ROOM, self.who.min(COMPACT_NAMES)),
            false => (FIXED_ROOM + self.who.min((room as f64 * NAMES_SHARE) as usize), SHORTEST_BAR),
        };
        let mut bar = room.saturating_sub(self.rank + self.value + fixed);
        let mut take = |width: usize| bar.checked_sub(width).filter(|left| *left >= least).map(|left| bar = left);
        let others = self.others.iter().map_while(|width| take(width + 2)).count();
        let has_trend = wants_trend && take(TREND).is_some();
        Room { others, has_trend, bar }
    }
}
