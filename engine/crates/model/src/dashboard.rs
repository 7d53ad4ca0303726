//! Several tiles on one timeline, and what narrows them all.

use crate::{Boards, Format, Question, TablePage, TileKind};

pub type TileId = u32;

pub const MOST_TILES: usize = 24;
pub const MOST_CHIPS: usize = 40;
/// A tile is from 1 to this many columns wide, and from 1 to [`TALLEST_TILE`] rows high.
pub const GRID_COLUMNS: u8 = 6;
pub const TALLEST_TILE: u8 = 4;

messages! {
    pub struct Dashboard {
        /// In reading order. There is at least one.
        pub tiles: Vec<Tile>,
        pub chips: Vec<Chip>,
        /// The length that every tile's window is given, in milliseconds or, for untimed data, in rows.
        pub range: Option<f64>,
    }

    /// With neither an output nor a question, it shows the program's board.
    pub struct Tile {
        pub id: TileId,
        pub output: Option<String>,
        /// It runs beside the program, and is no part of its text.
        pub question: Option<Question>,
        pub kind: TileKind,
        pub width: u8,
        pub height: u8,
        pub look: Look,
    }

    /// None of this changes a result. What is empty or `None` is chosen from the data, or by the room.
    #[derive(Default)]
    pub struct Look {
        pub title: String,
        pub subtitle: String,
        pub source: String,
        pub format: Option<Format>,
        /// One of [`Boards::others`].
        pub colour_by: Option<String>,
        pub has_trends: Option<bool>,
        pub has_runners_up: Option<bool>,
        pub hides_empty: bool,
    }

    /// A row that was picked. Chips with one subject are alternatives, and all else must hold at once.
    pub struct Chip {
        /// The tile that goes on showing its other rows, for as long as it has this [`Boards::who`].
        pub tile: Option<TileId>,
        pub heading: String,
        /// As [`BoardRow::key`](crate::BoardRow::key).
        pub key: String,
        /// Such as `route` and `/cart`.
        pub subject: String,
        pub value: String,
        pub input: String,
        /// Program text, over the input's columns.
        pub condition: String,
        /// Its rows are left out, of its own tile too.
        pub excludes: bool,
    }

    pub struct TileView {
        pub id: TileId,
        pub rows: u32,
    }

    #[derive(Default)]
    pub struct TileShown {
        pub id: TileId,
        pub boards: Option<Boards>,
        /// For [`TileKind::Rows`].
        pub table: Option<TablePage>,
        /// Why it has no result.
        pub problem: Option<String>,
    }
}

impl Default for Dashboard {
    fn default() -> Self {
        Dashboard { tiles: vec![Tile::new(TileKind::Ranking)], chips: Vec::new(), range: None }
    }
}

impl Tile {
    /// At the size that suits its kind. [`Dashboard::insert`] gives it an id.
    pub fn new(kind: TileKind) -> Self {
        let (width, height) = match kind {
            TileKind::Ranking | TileKind::Rows => (3, 2),
            TileKind::Total | TileKind::Series => (3, 1),
        };
        Tile { id: 0, output: None, question: None, kind, width, height, look: Look::default() }
    }

    pub fn is_programs_board(&self) -> bool {
        self.output.is_none() && self.question.is_none()
    }

    pub fn resize(&mut self, width: i32, height: i32) {
        self.width = width.clamp(1, GRID_COLUMNS.into()) as u8;
        self.height = height.clamp(1, TALLEST_TILE.into()) as u8;
    }
}

impl Chip {
    pub fn words(&self) -> String {
        format!("{} {} {}", self.subject, if self.excludes { "≠" } else { "=" }, self.value)
    }

    /// Whether this is the board that it was picked on, which it does not filter.
    pub fn spares(&self, tile: TileId, heading: &str) -> bool {
        !self.excludes && self.tile == Some(tile) && self.heading == heading
    }
}

impl Dashboard {
    pub fn tile(&self, id: TileId) -> Option<&Tile> {
        self.tiles.iter().find(|tile| tile.id == id)
    }

    pub fn place_of(&self, id: TileId) -> Option<usize> {
        self.tiles.iter().position(|tile| tile.id == id)
    }

    /// `None` if it is full.
    pub fn insert(&mut self, place: usize, tile: Tile) -> Option<TileId> {
        let id = (0..MOST_TILES as TileId).find(|&id| self.tile(id).is_none())?;
        self.tiles.insert(place.min(self.tiles.len()), Tile { id, ..tile });
        Some(id)
    }

    /// The last tile stays.
    pub fn remove(&mut self, id: TileId) {
        if self.tiles.len() > 1 {
            self.tiles.retain(|tile| tile.id != id);
            self.chips.iter_mut().for_each(|chip| _ = chip.tile.take_if(|tile| *tile == id));
        }
    }

    pub fn move_to(&mut self, id: TileId, place: usize) {
        if let Some(from) = self.place_of(id) {
            let tile = self.tiles.remove(from);
            self.tiles.insert(place.min(self.tiles.len()), tile);
        }
    }

    /// Picking the same row in the same way takes its chip away. Says whether there was room.
    pub fn toggle(&mut self, chip: Chip) -> bool {
        let same = self.chips.iter().position(|it| (&it.input, &it.condition) == (&chip.input, &chip.condition));
        match same {
            Some(at) if (self.chips[at].excludes, self.chips[at].tile) == (chip.excludes, chip.tile) => {
                self.chips.remove(at);
            }
            Some(at) => self.chips[at] = chip,
            None if self.chips.len() >= MOST_CHIPS => return false,
            None => self.chips.push(chip),
        }
        true
    }

    /// Within its limits, whoever wrote the file that it came from.
    pub fn tidied(self) -> Self {
        let Dashboard { tiles, mut chips, range } = self;
        chips.truncate(MOST_CHIPS);
        let mut tidy = Dashboard { tiles: Vec::new(), chips, range: range.filter(|length| *length >= 1.0) };
        for mut tile in tiles {
            tile.resize(tile.width.into(), tile.height.into());
            match tidy.tile(tile.id) {
                None if (tile.id as usize) < MOST_TILES => tidy.tiles.push(tile),
                _ => _ = tidy.insert(usize::MAX, tile),
            }
        }
        if tidy.tiles.is_empty() { Dashboard { tiles: Dashboard::default().tiles, ..tidy } } else { tidy }
    }

    /// How many rows of the grid the tiles fill, each taking the first free place after the one before.
    pub fn grid_rows(&self) -> usize {
        let (mut filled, mut row, mut column) = ([0; GRID_COLUMNS as usize], 0, 0);
        for tile in &self.tiles {
            let width = usize::from(tile.width);
            while filled.get(column..column + width).is_none_or(|under| under.iter().any(|&end| end > row)) {
                (row, column) = if column + width >= filled.len() { (row + 1, 0) } else { (row, column + 1) };
            }
            filled[column..column + width].fill(row + usize::from(tile.height));
        }
        filled.into_iter().max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sized(sizes: &[(u8, u8)]) -> Dashboard {
        let tiles = sizes.iter().map(|&(width, height)| Tile { width, height, ..Tile::new(TileKind::Ranking) });
        Dashboard { tiles: tiles.collect(), ..Dashboard::default() }.tidied()
    }

    #[test]
    fn rows_are_counted_as_a_css_grid_fills_them() {
        assert_eq!(sized(&[(2, 2); 6]).grid_rows(), 4);
        assert_eq!(sized(&[(3, 2), (3, 1), (3, 1)]).grid_rows(), 2);
        assert_eq!(sized(&[(4, 2), (3, 1), (2, 1)]).grid_rows(), 3);
    }

    #[test]
    fn a_damaged_layout_keeps_its_tiles_within_the_limits() {
        let tidy = sized(&[(0, 9); 30]);
        assert_eq!(Vec::from_iter(tidy.tiles.iter().map(|tile| tile.id)), Vec::from_iter(0..24));
        assert_eq!((tidy.tiles[0].width, tidy.tiles[0].height), (1, 4));
        assert_eq!(sized(&[]), Dashboard::default());
    }
}
