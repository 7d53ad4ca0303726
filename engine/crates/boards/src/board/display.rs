//! A board's standings in words and bars.

use std::ops::Range;

use podium_data::zones::TimeZone;
use podium_model::{self as model, BoardRow, Boards, Totals};
use podium_operators::flow::Flow;

use super::commentary::Commentary;
use super::leaderboard::Board;
use super::standings::{Standing, Standings};
use crate::dates::pinned;
use crate::show;

impl Board {
    pub(super) fn show(
        &self,
        flow: &mut Flow,
        (wanted, boards): (Range<usize>, &[Standings]),
        commentary: &Commentary,
        zone: &TimeZone,
    ) -> Boards {
        let heads = self.layout.standings(flow, wanted, 0..1, 0);
        Boards {
            board_count: self.layout.board_count(flow) as u32,
            ..self.show_boards(boards, &heads, commentary, zone)
        }
    }

    /// From the rows that a server gave for each hidden output.
    pub(crate) fn show_fetched<'a>(
        &self,
        rows_of: &dyn Fn(usize) -> &'a [Vec<podium_data::Value>],
        view: &model::BoardView,
        zone: &TimeZone,
    ) -> Boards {
        let page =
            |output, rows: Range<usize>| rows_of(output).iter().take(rows.end).skip(rows.start).cloned().collect();
        let (wanted, titles) = self.layout.wanted(&page, view, zone);
        let standings = |rows| self.layout.standings_from(&page, wanted.clone(), rows, Default::default());
        let boards = standings(view.first_row as usize..view.first_row.saturating_add(view.rows) as usize);
        let shown = self.show_boards(&boards, &standings(0..1), &Commentary::default(), zone);
        Boards { board_count: rows_of(self.layout.kept).len() as u32, titles, ..shown }
    }

    /// `heads` has each board's first row, whose bar is the longest even when the board is scrolled past it.
    fn show_boards(
        &self,
        boards: &[Standings],
        heads: &[Standings],
        commentary: &Commentary,
        zone: &TimeZone,
    ) -> Boards {
        let (layout, fields) = (&self.layout, &self.plan.outputs[self.layout.rows].fields);
        let names = |columns: &[usize]| columns.iter().map(|&column| fields[column].name.clone()).collect::<Vec<_>>();
        let show = |(board, head): (&Standings, &Standings)| self.show_one(board, head.rows.first(), commentary, zone);
        Boards {
            output: self.output_name().into(),
            who: layout.heading(&self.plan),
            measure: names(layout.measure.as_slice()).concat(),
            others: names(&layout.others),
            partition: (!layout.partition.is_empty()).then(|| names(&layout.partition).join(" · ")),
            boards: boards.iter().zip(heads).map(show).collect(),
            board_count: boards.len() as u32,
            titles: Vec::new(),
            commentary: commentary.sentences.iter().cloned().collect(),
            caption: Default::default(),
        }
    }

    fn show_one(
        &self,
        board: &Standings,
        head: Option<&Standing>,
        commentary: &Commentary,
        zone: &TimeZone,
    ) -> model::Board {
        let layout = &self.layout;
        let size = |row: &Standing| show::to_float(layout.measure_of(&row.values)).unwrap_or(0.0);
        let sizes = || head.into_iter().chain(&board.rows).chain(&board.runners_up).map(size);
        let (lowest, highest) = (sizes().fold(0.0, f64::min), sizes().fold(0.0, f64::max));
        // Halves, so that the widest range is still finite.
        let fraction = |size: f64| if highest > lowest { size / 2.0 / (highest / 2.0 - lowest / 2.0) } else { 0.0 };
        let other = |row: &Standing, column: usize| {
            show::measure(&pinned(row.values[column].clone(), layout.dates[column]), zone)
        };
        let row = |row: &Standing, last: Option<&Standing>| BoardRow {
            key: row.key.clone(),
            rank: row.rank,
            who: layout.who_of(&row.values, zone),
            value: show::measure(layout.measure_of(&row.values), zone),
            bar: fraction(size(row)),
            others: layout.others.iter().map(|&column| other(row, column)).collect(),
            movement: commentary.movement(row),
            trend: Default::default(),
            behind: last
                .map(|last| show::distance(layout.measure_of(&last.values), layout.measure_of(&row.values), zone)),
        };
        let totals = board.kept.total.as_ref().zip(board.all.total.as_ref()).map(|(top, all)| Totals {
            groups: board.all.rows as u32,
            kept: board.kept.rows as u32,
            top: show::measure(top, zone),
            all: show::measure(all, zone),
            trend: Default::default(),
        });
        model::Board {
            title: layout.title_of(&board.partition, zone),
            limit: layout.limit,
            rows: board.rows.iter().map(|standing| row(standing, None)).collect(),
            row_count: board.kept.rows as u32,
            runners_up: board.runners_up.iter().map(|standing| row(standing, board.rows.last())).collect(),
            totals,
            rest: None,
            zero: fraction(lowest.abs()),
        }
    }
}
