//! A bounded set of looks at the first board and at the totals of each, taken by the background pass, for the charts.

use std::collections::HashMap;

use podium_data::Value;
use podium_data::zones::TimeZone;
use podium_model::{Board, Charts, Point, Series, Trend};
use podium_runtime::{Player, Position, Store};

use super::layout::Layout;
use super::standings::{BOARDS_LISTED, Standing, Standings, Tally};
use crate::show;
use crate::timeline::Extent;

pub const SAMPLES: usize = 200;
/// How far down each sample looks, above the cut and again below it.
const DEPTH: usize = 20;
const LEADERS: usize = 20;
const TREND_POINTS: usize = 32;
const FEED_STEP_MS: Point = 500.0;

struct Sample {
    first: Option<Standings>,
    /// For each board: its partition, and the totals of its top and of all.
    totals: Vec<(Vec<Value>, [Option<f64>; 2])>,
}

impl Sample {
    /// Where rows add up and all were seen, one that is not there has nothing.
    fn value_of(&self, layout: &Layout, key: &str) -> Option<f64> {
        let board = self.first.as_ref()?;
        let listed = || board.rows.iter().chain(&board.runners_up);
        match listed().find(|row| row.key == key) {
            Some(row) => show::to_float(layout.measure_of(&row.values)),
            None => (board.all.total.is_some() && listed().count() >= board.all.rows).then_some(0.0),
        }
    }
}

#[derive(Default)]
pub struct Samples {
    taken: Vec<(Position, Sample)>,
    step: Point,
}

impl Samples {
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        self.taken.iter().map(|(position, _)| *position)
    }

    /// Where the next sample belongs, or `None` if there is no room for one before the end.
    pub fn next(&mut self, extent: &Extent, store: &Store, is_feed: bool) -> Option<Position> {
        self.taken.retain(|(position, _)| *position >= extent.start);
        let [start, end] = [extent.start, extent.end].map(|position| extent.point(position));
        let Some(&(last, _)) = self.taken.last() else {
            let step = (end - start) / SAMPLES as f64;
            self.step = match extent.first_time {
                None => step.ceil().max(1.0),
                Some(_) => step.max(if is_feed { FEED_STEP_MS } else { 1.0 }),
            };
            return (store.events() > 0).then(|| extent.position(store, start));
        };
        // A feed's timeline grows, so its samples are thinned to every other one.
        if self.taken.len() > 3 * SAMPLES / 2 {
            self.taken = std::mem::take(&mut self.taken).into_iter().rev().step_by(2).rev().collect();
            self.step *= 2.0;
        }
        // More of a feed's events may yet come at its present moment.
        let point = extent.point(last) + self.step;
        Some(extent.position(store, point)).filter(|&next| next > last && (!is_feed || point < end))
    }

    pub fn take(&mut self, layout: &Layout, scout: &mut Player) {
        let first = layout.standings(&mut scout.flow, 0..1, 0..DEPTH, DEPTH).pop();
        let total = |tally: Tally| tally.total.map(|total| show::to_float(&total).unwrap_or(0.0));
        let boards = layout.standings(&mut scout.flow, 0..BOARDS_LISTED, 0..0, 0).into_iter();
        let totals = boards.map(|board| (board.partition, [board.kept, board.all].map(total))).collect();
        self.taken.push((scout.position(), Sample { first, totals }));
    }

    /// Gives a board's rows, and its total, their values from the start up to a position. Until the background pass
    /// has come that far they have none, since a line that stopped short would seem to lead up to now.
    pub fn add_trends(&self, source: &super::Board, (position, is_playing): (Position, bool), board: &mut Board) {
        let past = &self.taken[..self.taken.partition_point(|(taken, _)| *taken < position)];
        let is_just_before = |(last, _): &(Position, Sample)| match last.clock.zip(position.clock) {
            Some((last, now)) => show::to_millis(now - last) <= 2.0 * self.step,
            None => (position.events - last.events) as f64 <= 2.0 * self.step,
        };
        if !past.last().is_some_and(is_just_before) {
            return;
        }
        // While the window first fills, every line climbs, which says nothing.
        let full_at = source
            .sliding_length()
            .zip(past.iter().find_map(|(taken, _)| taken.clock))
            .map(|(length, start)| start + length);
        let filling = past.partition_point(|(taken, _)| taken.clock < full_at).min(past.len() / 2);
        let (layout, past) = (&source.layout, &past[filling..]);
        let mut picked = Vec::from_iter(past.iter().rev().step_by(past.len().div_ceil(TREND_POINTS)).map(|(_, it)| it));
        picked.reverse();
        // While playing, the present value would have every line drawn again in every frame.
        let trend = |value_in: &dyn Fn(&Sample) -> Option<f64>, now: Option<f64>| {
            Trend::of(&Vec::from_iter(picked.iter().copied().map(value_in).chain((!is_playing).then_some(now))))
        };
        for row in board.rows.iter_mut().chain(&mut board.runners_up) {
            row.trend = trend(&|sample| sample.value_of(layout, &row.key), row.value.value);
        }
        if let Some(totals) = &mut board.totals {
            totals.trend =
                trend(&|sample| sample.totals.first().and_then(|(_, [_, all])| *all).or(Some(0.0)), totals.all.value);
        }
    }

    /// Drops the samples that the scout has gone back behind.
    pub fn drop_after(&mut self, position: Position) {
        self.taken.retain(|(taken, _)| *taken <= position);
    }

    pub fn charts(
        &self,
        layout: &Layout,
        title: Option<&str>,
        extent: &Extent,
        zone: &TimeZone,
        complete: bool,
    ) -> Charts {
        let at: Vec<Point> = self.positions().map(|position| extent.point(position)).collect();
        let boards = || self.taken.iter().map(|(_, sample)| sample.first.as_ref());
        let is_charted = |partition: &[Value]| title.is_none_or(|title| layout.title_of(partition, zone) == title);
        let totals = self.taken.iter().map(|(_, sample)| sample.totals.iter().find(|board| is_charted(&board.0)));
        let (top_total, all_total) = totals.map(|board| board.map_or((None, None), |board| board.1.into())).unzip();

        let mut scores: HashMap<&str, (f64, &Standing)> = HashMap::new();
        for row in boards().flatten().flat_map(|board| &board.rows) {
            scores.entry(&row.key).or_insert((0.0, row)).0 += 1.0 / f64::from(row.rank + 2);
        }
        let mut leaders: Vec<_> = scores.into_values().collect();
        leaders.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.key.cmp(&b.1.key)));
        let series = |(_, leader): (f64, &Standing)| {
            let look = |board: Option<&Standings>| {
                let row = board
                    .and_then(|board| board.rows.iter().chain(&board.runners_up).find(|row| row.key == leader.key));
                (row.map(|row| row.rank), row.and_then(|row| show::to_float(layout.measure_of(&row.values))))
            };
            let (ranks, values) = boards().map(look).unzip();
            Series { who: layout.who_of(&leader.values, zone), ranks, values }
        };
        Charts {
            labels: at.iter().map(|&point| extent.label(point, zone)).collect(),
            top_total,
            all_total,
            leaders: leaders.into_iter().take(LEADERS).map(series).collect(),
            at,
            complete,
        }
    }
}
