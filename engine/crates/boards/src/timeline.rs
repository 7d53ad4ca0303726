//! The replay laid out on a line: by time or, for untimed data, by row.

use std::collections::BTreeSet;

use jiff::ToSpan;
use podium_data::Micros;
use podium_data::calendar;
use podium_data::words::counted_grouped;
use podium_data::zones::{TimeZone, Zone};
use podium_model::{Millis, Point, Speed, Timeline};
use podium_runtime::{Position, Session, Store, Track, WallTime};

use crate::dates::PlainDates;
use crate::show::{self, DAY, HOUR, MINUTE, SECOND};

const DENSITY_BINS: usize = 240;
const MOST_DATES: usize = 5000;
const MOST_TICKS: Micros = 7;
const TICK_STEPS: [Micros; 17] = [
    SECOND / 10,
    SECOND,
    2 * SECOND,
    5 * SECOND,
    15 * SECOND,
    MINUTE,
    2 * MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    2 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
    2 * DAY,
    7 * DAY,
];
const TIMED_SPEEDS: [f64; 9] = [1.0, 10.0, 60.0, 300.0, 1800.0, 7200.0, 86_400.0, 604_800.0, 31_536_000.0];
const PLAY_SECONDS: f64 = 30.0;
const ROW_SPEEDS: [f64; 6] = [1.0, 10.0, 100.0, 1000.0, 10_000.0, 100_000.0];

/// The places that matter in a replay, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    pub start: Position,
    pub last_event: Position,
    /// Where the windows have drained or, for a feed, the present.
    pub end: Position,
    /// Whether more events may come, as from a feed.
    pub is_open: bool,
    /// The time of the first event. `None` for untimed data.
    pub first_time: Option<Micros>,
    /// Where events have plain dates, the timeline stays in their zone.
    pub zone_of_dates: Option<Zone>,
    clock_format: Option<&'static str>,
}

impl Extent {
    pub fn of(session: &mut Session, dates: &PlainDates, now: Millis) -> Extent {
        let present = session.feed_clock(WallTime::from_millis(now));
        let (store, run) = (session.store(), session.run());
        let earliest = run.map_or(Position::default(), |run| run.replay.earliest());
        let last_event = store.end().max(earliest);
        let end = match (run, last_event.clock) {
            _ if session.has_feed() => present.max(last_event.clock),
            (Some(run), Some(last)) => Some(run.drained(last)),
            (_, last) => last,
        };
        Extent {
            start: store.start().max(earliest),
            last_event,
            end: Position { clock: end, ..last_event },
            is_open: session.has_feed(),
            first_time: earliest.clock.or(store.span().map(|(first, _)| first)),
            zone_of_dates: dates.clock,
            clock_format: dates.clock_format,
        }
    }

    pub fn span(&self) -> Micros {
        self.last_event.clock.zip(self.first_time).map_or(0, |(last, first)| last - first)
    }

    pub fn point(&self, position: Position) -> Point {
        match self.first_time {
            Some(first) => show::to_millis(position.clock.unwrap_or(first)),
            None => position.events as f64,
        }
    }

    pub fn position(&self, store: &Store, point: Point) -> Position {
        let position = match self.first_time {
            Some(_) => store.at(show::to_micros(point)),
            None => store.after(point as usize),
        };
        position.min(self.end).max(self.start)
    }

    pub fn label(&self, point: Point, zone: &TimeZone) -> String {
        match self.first_time {
            Some(_) if let Some((format, zone)) = self.clock_format.zip(self.zone_of_dates) => {
                calendar::format(show::to_micros(point), &zone, format)
            }
            Some(_) => self.moment(show::to_micros(point), zone),
            None => counted_grouped(point as u64, "row"),
        }
    }

    /// The first that has an event in the stretch of this length that ends `at`.
    pub fn first_date(&self, store: &Store, length: Millis, at: Point, zone: &TimeZone) -> Option<String> {
        let before = self.has_plain_dates().then(|| store.at(show::to_micros(at - length)).events)?;
        let first = show::to_millis(store.after(before + 1).clock?);
        (at - length < first && first <= at).then(|| self.label(first, zone))
    }

    /// Whether [`Extent::label`] gives days, months or years.
    pub(crate) fn has_plain_dates(&self) -> bool {
        self.clock_format.is_some() && self.zone_of_dates.is_some()
    }

    pub(crate) fn moment(&self, time: Micros, zone: &TimeZone) -> String {
        show::moment(time, self.zone_of_dates.as_deref().unwrap_or(zone), self.span())
    }

    pub fn timeline(&self, store: &Store, zone: &TimeZone, resizable: bool) -> Timeline {
        let zone = self.zone_of_dates.as_deref().unwrap_or(zone);
        let [start, last_event, end] = [self.start, self.last_event, self.end].map(|position| self.point(position));
        let (density, ticks, speeds, seconds) = match self.first_time {
            Some(first) => {
                let end = self.end.clock.unwrap_or(first).max(first);
                let density = store.density(first, end, DENSITY_BINS).into_iter().map(|count| count as u32).collect();
                (density, time_ticks(first, end, zone), &TIMED_SPEEDS[..], (end - first) as f64 / SECOND as f64)
            }
            None => (vec![1; DENSITY_BINS.min(end as usize)], row_ticks(end as u64), &ROW_SPEEDS[..], end),
        };
        // A speed at which it would all be over in a blink is no use.
        let useful = speeds.iter().filter(|&&speed| speed == 1.0 || speed * 5.0 <= seconds);
        Timeline {
            timed: self.first_time.is_some(),
            events: store.events() as u64,
            start,
            last_event,
            end,
            density,
            ticks,
            dates: self.dates(store).unwrap_or_default(),
            speeds: useful.map(|&speed| Speed::Times(speed)).chain([Speed::Fastest]).collect(),
            resizable,
        }
    }

    fn dates(&self, store: &Store) -> Option<Vec<Point>> {
        self.zone_of_dates?;
        let mut dates = BTreeSet::new();
        for time in store.tracks.iter().flat_map(Track::moments) {
            if dates.insert(time) && dates.len() > MOST_DATES {
                return None;
            }
        }
        Some(dates.into_iter().map(show::to_millis).collect())
    }

    /// A round speed that plays it all in about half a minute.
    pub fn suitable_speed(&self) -> Speed {
        let wanted = match self.first_time {
            Some(_) => self.span() as f64 / SECOND as f64 / PLAY_SECONDS,
            None => self.end.events as f64 / PLAY_SECONDS,
        };
        let units: &[f64] = if self.first_time.is_some() { &[31_536_000.0, 86_400.0, 3600.0, 60.0] } else { &[] };
        let unit = units.iter().copied().find(|unit| wanted >= 0.8 * unit).unwrap_or(1.0);
        let count = (wanted / unit).max(1.0);
        let decade = 10f64.powf(count.log10().floor());
        let rounds = [1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0].map(|digit| (digit * decade).round());
        let miss = |round: &f64| (round / count).ln().abs();
        Speed::Times(unit * rounds.into_iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(1.0))
    }
}

fn row_ticks(rows: u64) -> Vec<(Point, String)> {
    let mut steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    let step = steps.find(|step| rows / step < MOST_TICKS as u64).unwrap_or(u64::MAX);
    (0..=rows / step).map(|index| ((index * step) as f64, (index * step).to_string())).collect()
}

/// Round times in the zone.
fn time_ticks(first: Micros, end: Micros, zone: &TimeZone) -> Vec<(Point, String)> {
    let (times, format): (Vec<Micros>, _) = match TICK_STEPS.into_iter().find(|step| (end - first) / step < MOST_TICKS)
    {
        Some(step) => {
            let from = first - calendar::to_local(first, zone).rem_euclid(step);
            let format = match step {
                ..SECOND => "%M:%S%.1f",
                SECOND..MINUTE => "%H:%M:%S",
                MINUTE..DAY if end - first < DAY => "%H:%M",
                MINUTE..DAY => "%a %H:%M",
                _ => "%-d %b",
            };
            ((0..=MOST_TICKS).map(|index| from + index * step).collect(), format)
        }
        None => {
            let needed = (end - first) / (30 * DAY) / MOST_TICKS + 1;
            let years = (0..4).flat_map(|power| [1, 2, 5].map(|digit| 12 * digit * 10i64.pow(power)));
            let months = [1, 2, 3, 6].into_iter().chain(years).find(|&months| months >= needed).unwrap_or(needed);
            let tick = |index: i64| {
                let new_year = calendar::to_civil(first, zone).date().first_of_year();
                let past_round = 12 * i64::from(new_year.year()).rem_euclid((months / 12).max(1));
                calendar::from_civil(
                    new_year.checked_add(0.months().try_months(index * months - past_round).ok()?).ok()?.into(),
                    zone,
                )
            };
            ((0..=12 + MOST_TICKS).filter_map(tick).collect(), if months < 12 { "%b %Y" } else { "%Y" })
        }
    };
    let shown = times.into_iter().filter(|time| (first..=end).contains(time));
    shown.map(|time| (show::to_millis(time), calendar::format(time, zone, format))).collect()
}
