//! A colour for each name. A name keeps its colour while it is on screen, and usually when it comes back.

use leptos::prelude::*;
use podium_protocol::{Boards, COLOUR_COLUMN, Charts, Dashboard, Look, Snapshot};

pub const CHARTED_LEADERS: usize = 5;
/// Mid tones, which read on both themes.
const PALETTE: [u32; 16] = [
    0x5b6ee8, 0xf08a3c, 0x1fa98f, 0xe2568c, 0x9a6be0, 0xe0b020, 0x35a7dd, 0x7ab648, 0xe05a4f, 0xa9795a, 0xc878d0,
    0x3f7fa8, 0x3f8f55, 0xf0a0a0, 0x6fcfcf, 0xa3a042,
];

/// The further column whose values give a board's rows their colours, if there is one.
pub fn colour_column(boards: &Boards, look: &Look) -> Option<usize> {
    let wanted = look.colour_by.as_deref().unwrap_or(COLOUR_COLUMN);
    // A question numbers the name where the data has a column of that name.
    boards.others.iter().rposition(|name| name == wanted || look.colour_by.is_none() && *name == format!("{wanted}_2"))
}

#[derive(Clone, Copy, Default)]
pub struct Colours(StoredValue<Allocation>);

impl Colours {
    /// As `0xRRGGBB`.
    pub fn of(self, name: &str) -> u32 {
        PALETTE[self.0.write_value().slot(name)]
    }

    /// Done before the rows are drawn, so that those that have left give up their colours to those that come.
    pub(super) fn share_out(self, snapshot: &Snapshot, dashboard: &Dashboard, charts: &Charts) {
        if snapshot.boards.as_ref().is_some_and(|boards| boards.output.is_empty()) {
            // Other data starts again from the first colour.
            return self.0.set_value(Allocation::default());
        }
        let tiles = snapshot.tiles.iter().filter_map(|tile| Some((tile.id, tile.boards.as_ref()?)));
        let shown = Vec::from_iter(snapshot.tile.zip(snapshot.boards.as_ref()).into_iter().chain(tiles));
        if shown.is_empty() {
            return;
        }
        let rows = shown.into_iter().flat_map(|(id, boards)| {
            let column = dashboard.tile(id).and_then(|tile| colour_column(boards, &tile.look));
            let rows = boards.boards.iter().flat_map(|board| board.rows.iter().chain(&board.runners_up));
            rows.map(move |row| row.kin(column))
        });
        let leaders = charts.leaders.iter().take(CHARTED_LEADERS).map(|series| series.who.as_str());
        let selected = snapshot.selected.iter().map(|row| row.who.as_str());
        self.0.write_value().keep(rows.chain(leaders).chain(selected));
    }
}

#[derive(Default)]
struct Allocation {
    /// Each name with its place in the palette and the round in which it was last on screen.
    holders: Vec<(String, usize, u64)>,
    round: u64,
}

impl Allocation {
    /// Says which names are on screen now, so that their colours go to nobody else.
    fn keep<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        self.round += 1;
        let new: Vec<&str> = names.filter(|name| self.touch(name).is_none()).collect();
        new.into_iter().for_each(|name| _ = self.slot(name));
    }

    fn touch(&mut self, name: &str) -> Option<usize> {
        let (_, slot, seen) = self.holders.iter_mut().find(|holder| holder.0 == name)?;
        *seen = self.round;
        Some(*slot)
    }

    /// A new name takes the colour with the fewest holders on screen and, among those, the longest unseen.
    fn slot(&mut self, name: &str) -> usize {
        if let Some(slot) = self.touch(name) {
            return slot;
        }
        let mut demand = [(0, 0); PALETTE.len()];
        for &(_, slot, seen) in &self.holders {
            demand[slot] = (demand[slot].0 + u32::from(seen == self.round), demand[slot].1.max(seen));
        }
        let free = (0..PALETTE.len()).min_by_key(|&slot| demand[slot]).unwrap_or(0);
        self.holders.retain(|&(_, slot, seen)| slot != free || seen == self.round);
        self.holders.push((name.to_owned(), free, self.round));
        free
    }
}
