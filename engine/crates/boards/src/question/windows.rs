//! A question's period as program text.

use podium_data::Micros;
use podium_data::words::duration;
use podium_model::{CalendarUnit, Millis, Period};

use crate::show;

/// A duration as `KEEP` takes it.
pub fn interval(micros: Micros) -> String {
    duration(micros).to_uppercase()
}

/// Of a sliding window.
pub fn length(millis: Millis) -> Micros {
    show::to_micros(millis).max(1000)
}

pub fn keep(period: Period) -> String {
    match period {
        Period::Sliding(millis) => format!(" KEEP {}", interval(length(millis))),
        Period::LastRows(rows) => format!(" KEEP {} ROWS", rows.max(1)),
        Period::Calendar(unit) => format!(" KEEP EVERY CALENDAR {}", unit.name().to_uppercase()),
        Period::AllTime => String::new(),
    }
}

/// Of the period that holds the clock.
pub fn start_of(unit: CalendarUnit) -> String {
    format!("date_trunc('{}', now())", unit.name())
}

/// Of the period before that. A day may have 23 hours, so it is not taken off as a length.
pub fn start_of_last(unit: CalendarUnit) -> String {
    match unit {
        CalendarUnit::Day => format!("add_days({}, -1)", start_of(unit)),
        CalendarUnit::Week => format!("add_days({}, -7)", start_of(unit)),
        _ => format!("{} - INTERVAL '1 {}'", start_of(unit), unit.name()),
    }
}
