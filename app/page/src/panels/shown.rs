//! A tile's boards as its look has them: numbers in their formats, and rows in their colours.

use leptos::prelude::*;
use podium_protocol::{Board, BoardRow, Boards, EMPTY_NAME, Format, Look, Movement, Number, TileId, Trend};

use crate::state::{App, colour_column};

/// One tile's results, in the grid or in its full view.
#[derive(Clone, Copy)]
pub struct Shown {
    pub tile: Memo<TileId>,
    pub boards: Memo<Option<Boards>>,
    pub look: Memo<Look>,
    pub is_in_grid: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Headings {
    pub who: String,
    pub measure: String,
    pub others: Vec<String>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Face {
    pub limit: Option<u32>,
    pub rows: Vec<Row>,
    pub row_count: u32,
    pub runners_up: Vec<Row>,
    pub rest: Option<Figure>,
    pub zero: f64,
}

#[derive(Clone, Default, PartialEq)]
pub struct Figure {
    pub text: String,
    /// With every digit.
    pub exact: String,
}

#[derive(Clone, PartialEq)]
pub struct Row {
    pub key: String,
    pub rank: u32,
    pub who: String,
    /// The name whose colour it has.
    pub kin: String,
    pub value: Figure,
    pub bar: f64,
    pub others: Vec<Figure>,
    pub movement: Movement,
    pub trend: Trend,
    pub behind: String,
}

/// `largest` is the greatest size in its column.
fn figure(number: &Number, format: Format, largest: f64) -> Figure {
    Figure { text: format.text_among(number, largest), exact: number.text.clone() }
}

fn largest<'a>(numbers: impl Iterator<Item = &'a Number>) -> f64 {
    numbers.filter_map(|number| number.value).map(f64::abs).fold(0.0, f64::max)
}

impl Shown {
    fn new(app: App, tile: Memo<TileId>, boards: Memo<Option<Boards>>, is_in_grid: bool) -> Self {
        let look = move |_: Option<&Look>| {
            app.tiles.dashboard.read().tile(tile.get()).map(|it| it.look.clone()).unwrap_or_default()
        };
        Shown { tile, boards, look: Memo::new(look), is_in_grid }
    }

    pub fn of_tile(app: App, id: TileId, is_in_grid: bool) -> Self {
        let boards = Memo::new(move |_| app.frames.snapshot.read().shown(id)?.boards.clone());
        Shown::new(app, Memo::new(move |_| id), boards, is_in_grid)
    }

    pub fn of_open_board(app: App) -> Self {
        let tile = Memo::new(move |_| app.frames.snapshot.read().tile.unwrap_or_default());
        Shown::new(app, tile, Memo::new(move |_| app.frames.boards.get()), false)
    }

    /// One part of the boards, which wakes its readers only when it changes.
    pub fn part<T: Default + PartialEq + Send + Sync + 'static>(self, part: fn(&Boards) -> T) -> Memo<T> {
        Memo::new(move |_| self.boards.read().as_ref().map(part).unwrap_or_default())
    }

    pub fn format(self) -> Format {
        self.look.read().format.or_else(|| Some(self.boards.read().as_ref()?.caption.format)).unwrap_or_default()
    }

    pub fn has_trends(self) -> bool {
        self.look.read().has_trends.unwrap_or(self.is_in_grid)
    }

    pub fn has_runners_up(self) -> bool {
        self.look.read().has_runners_up.unwrap_or(!self.is_in_grid)
    }

    pub fn figure(self, number: &Number) -> Figure {
        self.figure_among(number, 0.0)
    }

    fn figure_among(self, number: &Number, largest: f64) -> Figure {
        let Figure { text, exact } = figure(number, self.format(), largest);
        if !self.boards.read().as_ref().is_some_and(|boards| boards.caption.is_change) {
            return Figure { text, exact };
        }
        // A share that goes from 2% to 5% has not risen by 3%.
        Figure {
            text: format!("{}{}", if number.value > Some(0.0) { "+" } else { "" }, text.replace('%', " pts")),
            exact,
        }
    }

    pub fn headings(self) -> Memo<Headings> {
        Memo::new(move |_| {
            let Some(boards) = &*self.boards.read() else { return Headings::default() };
            let colour = colour_column(boards, &self.look.read());
            let others = boards.others.iter().enumerate().filter(|(at, _)| Some(*at) != colour);
            Headings {
                who: boards.who.clone(),
                measure: boards.measure.clone(),
                others: others.map(|it| it.1.clone()).collect(),
            }
        })
    }

    /// Of the board with this title, or else of the first.
    pub fn face(self, title: Option<String>) -> Memo<Face> {
        Memo::new(move |_| {
            let Some(boards) = &*self.boards.read() else { return Face::default() };
            let board = boards.boards.iter().find(|board| title.as_ref().is_none_or(|title| board.title == *title));
            board.map(|board| self.dress(boards, board)).unwrap_or_default()
        })
    }

    pub fn dress(self, boards: &Boards, board: &Board) -> Face {
        let (look, format) = (self.look.read(), self.format());
        let (colour, caption) = (colour_column(boards, &look), &boards.caption);
        let highest = largest(board.rows.iter().map(|row| &row.value));
        let highest_others =
            Vec::from_iter((0..boards.others.len()).map(|at| largest(board.rows.iter().map(|row| &row.others[at]))));
        let other = |(at, number): (usize, &Number)| {
            let guessed = caption.other_formats.get(at).copied().unwrap_or_default();
            // The two sides of a change are in its unit.
            figure(number, if caption.is_change && at < 2 { format } else { guessed }, highest_others[at])
        };
        let row = |row: &BoardRow| Row {
            key: row.key.clone(),
            rank: row.rank,
            who: row.who.clone(),
            kin: row.kin(colour).to_owned(),
            value: self.figure_among(&row.value, highest),
            bar: row.bar,
            others: row.others.iter().enumerate().filter(|(at, _)| Some(*at) != colour).map(other).collect(),
            movement: row.movement,
            trend: row.trend.clone(),
            behind: match &row.behind {
                Some(gap) if gap.value == Some(0.0) => "level".into(),
                Some(gap) => format!("{} behind", format.text(gap)),
                None => String::new(),
            },
        };
        let rows = |rows: &[BoardRow]| {
            Vec::from_iter(rows.iter().filter(|it| !look.hides_empty || it.who != EMPTY_NAME).map(row))
        };
        let kept = rows(&board.rows);
        Face {
            limit: board.limit,
            row_count: board.row_count - (board.rows.len() - kept.len()) as u32,
            rows: kept,
            runners_up: if self.has_runners_up() { rows(&board.runners_up) } else { Vec::new() },
            rest: board.rest.as_ref().map(|rest| self.figure_among(rest, highest)),
            zero: board.zero,
        }
    }
}
