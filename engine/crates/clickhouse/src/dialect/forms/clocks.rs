//! Between instants and what a zone's clocks show, both in microseconds. Only the offsets are asked of the server.

use podium_data::calendar::MICROS_PER_DAY;
use podium_data::zones::{self, TimeZone};
use podium_data::{MICROS_PER_SECOND, Micros, Period};

use crate::dialect::call::SqlCall;
use crate::dialect::{Sql, SqlScope, quote_text};

/// The times for which the server knows a zone. Within a year of the epoch, a period could start before it.
const KNOWN: [Micros; 2] = [32_000_000 * MICROS_PER_SECOND, 2_145_000_000 * MICROS_PER_SECOND];

pub enum Clocks {
    /// So far ahead of UTC.
    Fixed(Micros),
    /// Quoted, and in the spelling of the zone database, which the server insists on.
    Named(String),
}

impl Clocks {
    pub fn of(zone: &TimeZone) -> Clocks {
        match zone.to_fixed_offset() {
            Ok(offset) => Clocks::Fixed(Micros::from(offset.seconds()) * MICROS_PER_SECOND),
            Err(_) => Clocks::Named(quote_text(zone.iana_name().expect("a zone is an offset or has a name"))),
        }
    }

    /// Of the zone that the argument at `index` names, or else of the program's.
    pub fn of_argument(q: &SqlCall, index: usize) -> Result<Clocks, String> {
        let named = q.constant_text(index, "a zone")?.and_then(zones::find);
        Ok(Clocks::of(named.as_ref().unwrap_or(&q.zone)))
    }

    /// `time` must be short and never NULL. It may be the 0 that stands in for NULL.
    pub fn local(&self, scope: &mut SqlScope, time: &str) -> String {
        match self {
            Clocks::Fixed(0) => time.into(),
            Clocks::Fixed(offset) => format!("({time} + toInt64({offset}))"),
            Clocks::Named(zone) => {
                let stop = stop_unless_known(scope, time);
                scope.share(format!("({time} + {} + {stop})", offset_at(time, zone)))
            }
        }
    }

    /// `local` may be NULL. A time that is skipped or shown twice is read by the clocks from before.
    pub fn instant(&self, scope: &mut SqlScope, local: String) -> String {
        let zone = match self {
            Clocks::Fixed(0) => return local,
            Clocks::Fixed(offset) => return format!("({local} - toInt64({offset}))"),
            Clocks::Named(zone) => zone,
        };
        let local = scope.share(local);
        let present = scope.share(format!("ifNull({local}, toInt64({}))", KNOWN[0]));
        let before = scope.share(offset_at(&format!("{present} - {MICROS_PER_DAY}"), zone));
        let after = scope.share(offset_at(&format!("{present} - {before}"), zone));
        let exists = format!("{} = {after}", offset_at(&format!("{present} - {after}"), zone));
        format!("({local} - if({exists}, {after}, {before}) + {})", stop_unless_known(scope, &present))
    }

    /// The first instant of a day, counted from 1970-01-01.
    pub fn midnight(&self, day: &str) -> String {
        match self {
            Clocks::Fixed(0) => format!("({day} * {MICROS_PER_DAY})"),
            Clocks::Fixed(offset) => format!("({day} * {MICROS_PER_DAY} - toInt64({offset}))"),
            Clocks::Named(zone) => format!("(toInt64(toDateTime(toDate(greatest({day}, 1)), {zone})) * 1000000)"),
        }
    }
}

/// From what one zone's clocks show to when the other's show it: the program's, if `to_program`.
pub fn convert(q: &mut SqlCall, to_program: bool) -> Sql {
    let [named, own] = [Clocks::of_argument(q, 0)?, Clocks::of(&q.zone)];
    let [from, to] = if to_program { [named, own] } else { [own, named] };
    let time = q.arg(1);
    let local = from.local(q.scope, &format!("ifNull({time}, 0)"));
    Ok(to.instant(q.scope, format!("if(isNull({time}), NULL, {local})")))
}

fn offset_at(time: &str, zone: &str) -> String {
    let seconds = format!("greatest(intDiv({time}, 1000000), 86400)");
    format!("((toInt64(toDateTime(toString(toDateTime({seconds}), {zone}), 'UTC')) - {seconds}) * 1000000)")
}

fn stop_unless_known(scope: &mut SqlScope, time: &str) -> String {
    let outside = format!("{time} != 0 AND ({time} < {} OR {time} > {})", KNOWN[0], KNOWN[1]);
    scope.stop_if(&outside, "a time zone for a time before 1971 or after 2037")
}

/// The start of the period that holds `time`, which is as [`Clocks::local`] takes it.
pub fn period_start(scope: &mut SqlScope, period: Period, time: &str) -> Sql {
    let (clocks, length) = (Clocks::of(&period.zone), format!("toInt64({})", period.length));
    let local = clocks.local(scope, time);
    let shifted = if period.origin() == 0 { local.clone() } else { format!("({local} + {})", -period.origin()) };
    let elapsed = format!("({shifted} % {length} + ({shifted} % {length} < 0) * {length})");
    match clocks {
        Clocks::Fixed(_) => Ok(format!("({time} - {elapsed})")),
        Clocks::Named(_) if period.length % MICROS_PER_DAY != 0 || period.length > 366 * MICROS_PER_DAY => {
            Err("in a time zone, with a length that is not from 1 to 366 whole days".into())
        }
        Clocks::Named(_) => Ok(clocks.midnight(&format!("intDiv({local} - {elapsed}, {MICROS_PER_DAY})"))),
    }
}
