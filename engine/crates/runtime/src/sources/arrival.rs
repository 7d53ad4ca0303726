//! The order in which a file's rows play. Out of time order they obey a feed's rule: the clock is the newest time seen,
//! and a row that is already behind a window is late.

use crate::replay::Track;
use podium_data::{Micros, Table};

/// The fractional parts of the golden ratio and of √2, out of 2⁶⁴. Their multiples spread evenly over any run of rows,
/// so a share holds among a dozen events as it does among a million.
const CHOICE_STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;
const DELAY_STRIDE: u64 = 0x6a09_e667_f3bc_c908;

/// It counts only where a session holds the rows, and only for rows that have times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrival {
    #[default]
    ByTime,
    AsWritten,
    /// By time, but this share of the rows is held back, each by up to `by`.
    Delayed {
        percent: u8,
        by: Micros,
    },
}

impl Arrival {
    pub(super) fn track(self, input: String, table: Table) -> Track {
        match (self, &table.times) {
            (Arrival::AsWritten, Some(_)) => Track::of_arrivals(input, table, Vec::new()),
            (Arrival::Delayed { percent, by }, Some(times)) => {
                let order = delayed_order(times, percent, by);
                Track::of_arrivals(input, table, order)
            }
            _ => Track::of_file(input, table),
        }
    }

    /// What it takes to put each row in its place.
    pub(super) fn bytes_per_row(self, is_in_time_order: bool) -> u64 {
        match self {
            Arrival::ByTime if is_in_time_order => 0,
            Arrival::AsWritten => 8,
            _ => 24,
        }
    }
}

/// The places of the rows, as they arrive. A greater share holds back the same rows by the same lengths, and others too.
fn delayed_order(times: &[Micros], percent: u8, by: Micros) -> Vec<u32> {
    let part_of = |whole: u64, number: u64, stride: u64| {
        ((u128::from(number.wrapping_mul(stride)) * u128::from(whole)) >> 64) as u64
    };
    let mut order: Vec<(Micros, u32)> = times.iter().copied().zip(0..).collect();
    order.sort_unstable();
    for ((arrival, _), number) in order.iter_mut().zip(1..) {
        if part_of(100, number, CHOICE_STRIDE) < percent.into() {
            *arrival = arrival.saturating_add(part_of(by.max(0) as u64, number, DELAY_STRIDE) as Micros);
        }
    }
    order.sort_unstable();
    order.into_iter().map(|(_, place)| place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rows that come after a newer one, each with how far behind it is.
    fn overtaken(rows: Micros, percent: u8, by: Micros) -> Vec<(u32, Micros)> {
        let mut newest = 0;
        let behind = |place: u32| {
            newest = newest.max(Micros::from(place));
            (newest > place.into()).then_some((place, newest - Micros::from(place)))
        };
        delayed_order(&Vec::from_iter(0..rows), percent, by).into_iter().filter_map(behind).collect()
    }

    #[test]
    fn the_share_is_held_back_and_by_no_more_than_was_asked() {
        let held = overtaken(100_000, 20, 1000);
        assert!((19_800..=20_000).contains(&held.len()), "{}", held.len());
        assert!((990..1000).contains(&held.iter().map(|it| it.1).max().unwrap()));
        assert_eq!(overtaken(12, 25, 1_000_000).len(), 3);
        assert_eq!((overtaken(100, 0, 1000), overtaken(100, 50, -5)), (vec![], vec![]));
    }

    #[test]
    fn a_cursor_still_reads_the_file_as_it_stands() {
        let file = Table { times: Some(vec![50, 10, 20, 30, 40]), lines: vec![1, 2, 3, 4, 5], ..Table::default() };
        for arrival in [Arrival::AsWritten, Arrival::Delayed { percent: 50, by: 100 }] {
            let track = arrival.track(String::new(), file.clone());
            assert!((0..5).map(|row| track.clock(row).unwrap()).is_sorted() && !track.is_feed());
            assert!(!track.table().times.as_ref().unwrap().is_sorted());
            assert_eq!((&track.in_file_order().times, &track.in_file_order().lines), (&file.times, &file.lines));
        }
    }
}
