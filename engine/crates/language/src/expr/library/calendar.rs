//! Functions of times. The calendar is that of the program's zone unless a zone is given.

use jiff::Span;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use crate::expr::call::{Call, Outcome, each_present, give_float, give_time, truncate};
use crate::expr::function::Types::Fixed;
use crate::expr::function::{Function, define};
use crate::expr::{Arg, Fault};
use crate::syntax::interval_of;
use podium_data::Type::{Float, Int, Interval, Text, Time};
use podium_data::calendar::{MICROS_PER_DAY, RANGE, from_civil, from_local, to_civil, to_local};
use podium_data::zones::{self, Zone};
use podium_data::{Cell, MICROS_PER_SECOND, Micros, Period, Value};

macro_rules! part {
    ($name:literal, $help:literal, $of:expr) => {
        define($name, "t [, zone]", Fixed(&[Time, Text], Int), $help, |c| {
            let of: fn(DateTime) -> i16 = $of;
            Ok(Cell(of(to_civil(c.int(0), &zone(c, 1)?)).into()))
        })
        .checked(|args| check_zone(args.get(1)))
    };
}

#[rustfmt::skip]
pub static FUNCTIONS: &[Function] = &[
    define("now", "", Fixed(&[], Time),
        "The engine's [clock](language.md#time).",
        |c| Ok(c.env.clock.map_or(Cell::NULL, Cell)))
        .also(&["current_timestamp", "localtimestamp", "sysdate", "sysseconddate", "sysmsdate", "systimestamp", "sysbigdatetime"])
        .reading_clock(),
    define("time_bucket", "width, t", Fixed(&[Interval, Time], Time),
        "The start of the [period](language.md#the-zone) of that width that holds `t`.",
        |c| bucket(c.args[0], c.args[1], c.zone))
        .checked(check_width)
        .by_column_in_utc(|_| Some(|a, b, out| each_present(a, b, out, |width, time| bucket(width, time, Zone::UTC)))),
    define("date_trunc", "unit, t [, zone]", Fixed(&[Text, Time, Text], Time),
        "The start of the `'second'`, `'minute'`, `'hour'`, `'day'`, `'week'` (from Monday), `'month'`, `'quarter'` \
         or `'year'`.",
        start_of_unit)
        .also(&["datetrunc"])
        .checked(|args| check_unit(&args[0]).and(check_zone(args.get(2)))),
    part!("year", "The year.", |t| t.year()),
    part!("quarter", "The quarter, from 1 to 4.", |t| (i16::from(t.month()) + 2) / 3),
    part!("month", "The month, from 1 to 12.", |t| t.month().into()),
    part!("week", "The ISO 8601 week, from 1 to 53.", |t| t.date().iso_week_date().week().into()),
    part!("dayofyear", "The day of the year, from 1.", |t| t.day_of_year()),
    part!("dayofmonth", "The day of the month, from 1.", |t| t.day().into())
        .also(&["day"]),
    part!("dayofweek", "The day of the week, with Sunday as 1.", |t| t.weekday().to_sunday_one_offset().into())
        .by_column_in_utc(|types| (types.len() == 1).then_some(|times, _, out| days_of_week(times, out, 4, 1))),
    part!("weekday", "The day of the week, with Monday as 0.", |t| t.weekday().to_monday_zero_offset().into())
        .by_column_in_utc(|types| (types.len() == 1).then_some(|times, _, out| days_of_week(times, out, 3, 0))),
    part!("hour", "The hour, from 0 to 23.", |t| t.hour().into()),
    part!("minute", "The minute, from 0 to 59.", |t| t.minute().into()),
    part!("second", "The whole second, from 0 to 59.", |t| t.second().into()),
    define("add_days", "t, days", Fixed(&[Time, Int], Time),
        "The same time of day, that many days later.",
        |c| {
            let shift = c.int(1).checked_mul(MICROS_PER_DAY);
            move_clocks(c, shift.and_then(|shift| shift.checked_add(to_local(c.int(0), &c.zone))))
        }),
    define("add_months", "t, months", Fixed(&[Time, Int], Time),
        "That many months later, on the month's last day if it is too short.",
        |c| {
            let from = to_civil(c.int(0), &c.zone);
            let later = Span::new().try_months(c.int(1)).and_then(|months| from.checked_add(months));
            move_clocks(c, later.ok().and_then(|later| from_civil(later, &TimeZone::UTC)))
        }),
    define("days_between", "from, to", Fixed(&[Time, Time], Int),
        "The whole days from one time to another, as the zone's clocks show them.",
        |c| Ok(Cell((to_local(c.int(1), &c.zone) - to_local(c.int(0), &c.zone)) / MICROS_PER_DAY))),
    define("seconds_between", "from, to", Fixed(&[Time, Time], Int),
        "The whole seconds from one time to another.",
        |c| Ok(Cell((c.int(1) - c.int(0)) / MICROS_PER_SECOND))),
    define("timezone", "zone, t", Fixed(&[Text, Time], Time),
        "The time at which the program's clocks show what the zone's show at `t`, as `t AT TIME ZONE zone`.",
        |c| {
            let local = to_local(c.int(1), &zone(c, 0)?);
            give_time(Some(from_local(local, &c.zone)))
        })
        .checked(|args| check_zone(args.first())),
    define("from_timezone", "zone, t", Fixed(&[Text, Time], Time),
        "The other way round, as `TIMESTAMP '2024-05-01 10:00' AT TIME ZONE zone`.",
        |c| give_time(Some(from_local(to_local(c.int(1), &c.zone), &zone(c, 0)?))))
        .checked(|args| check_zone(args.first())),
    define("epoch", "t", Fixed(&[Time], Float),
        "The seconds since the Unix epoch.",
        seconds),
    define("epoch", "length", Fixed(&[Interval], Float),
        "The seconds in an interval.",
        seconds),
    define("from_unixtime", "seconds", Fixed(&[Float], Time),
        "The time that many seconds after the Unix epoch.",
        from_seconds)
        .also(&["sectotime", "intdate"]),
];

/// In UTC, without a calendar. The epoch is `days_in` days into a week, whose first day is numbered `first`.
fn days_of_week(times: &[Cell], out: &mut [Cell], days_in: i64, first: i64) -> bool {
    let day = |time: Cell| Cell((time.0.div_euclid(MICROS_PER_DAY) + days_in).rem_euclid(7) + first);
    out.iter_mut().zip(times).for_each(|(out, time)| *out = time.non_null().map_or(Cell::NULL, day));
    true
}

/// The zone that the argument at `index` names, or else the program's.
pub(super) fn zone(c: &mut Call, index: usize) -> Result<TimeZone, Fault> {
    match c.optional_text(index) {
        Some(name) => c.env.compiled.zone(&name),
        None => Ok(TimeZone::clone(&c.zone)),
    }
}

/// The result of `add_days` or `add_months`, from what the clocks show then.
fn move_clocks(c: &Call, local: Option<Micros>) -> Outcome {
    // An hour that the clocks show twice would be read as the first.
    if c.int(1) == 0 {
        return Ok(c.args[0]);
    }
    let local = local.filter(|local| (RANGE.start - MICROS_PER_DAY..RANGE.end + MICROS_PER_DAY).contains(local));
    give_time(if c.zone.is_utc() { local } else { local.map(|local| from_local(local, &c.zone)) })
}

pub(super) fn from_seconds(c: &mut Call) -> Outcome {
    // Apart, the whole seconds stay exact up to the year 9999.
    let (whole, fraction) = (truncate(c.float(0)), (c.float(0).fract() * 1e6).round() as Micros);
    give_time(whole.and_then(|whole| whole.checked_mul(MICROS_PER_SECOND)?.checked_add(fraction)))
}

pub(super) fn check_zone(zone: Option<&Arg>) -> Result<(), String> {
    let Some(name) = zone.and_then(Arg::literal_text) else { return Ok(()) };
    let unknown = || format!("unknown time zone '{name}'; use an IANA name such as 'Europe/Berlin'");
    zones::find(name).map(drop).ok_or_else(unknown)
}

fn seconds(c: &mut Call) -> Outcome {
    give_float(c.int(0) as f64 / 1e6)
}

fn check_width(args: &[Arg]) -> Result<(), String> {
    let width = match &args[0].literal {
        Some(Value::Interval(width) | Value::Int(width)) => Some(*width),
        _ => args[0].literal_text().and_then(|text| interval_of(text, Some(MICROS_PER_SECOND))),
    };
    if width.is_some_and(|width| width <= 0) {
        Err("the width of a bucket must be more than zero".into())
    } else {
        Ok(())
    }
}

#[inline]
fn bucket(width: Cell, time: Cell, zone: Zone) -> Outcome {
    if width.0 <= 0 {
        return Err(Fault::InvalidArgument);
    }
    give_time(Some(Period::every(width.0, zone).around(time.0).0))
}

/// What `date_trunc` rounds down to.
#[derive(Clone, Copy)]
pub enum TimeUnit {
    /// Shorter than a day.
    Fixed(Micros),
    Day,
    Week,
    Months(i8),
}

const UNITS: [(&str, TimeUnit); 8] = [
    ("second", TimeUnit::Fixed(MICROS_PER_SECOND)),
    ("minute", TimeUnit::Fixed(60 * MICROS_PER_SECOND)),
    ("hour", TimeUnit::Fixed(3600 * MICROS_PER_SECOND)),
    ("day", TimeUnit::Day),
    ("week", TimeUnit::Week),
    ("month", TimeUnit::Months(1)),
    ("quarter", TimeUnit::Months(3)),
    ("year", TimeUnit::Months(12)),
];

impl TimeUnit {
    pub fn named(name: &str) -> Option<TimeUnit> {
        let singular = name.strip_suffix(['s', 'S']).unwrap_or(name);
        UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(singular)).map(|found| found.1)
    }
}

fn check_unit(arg: &Arg) -> Result<(), String> {
    match arg.literal_text() {
        Some(name) if TimeUnit::named(name).is_none() => {
            Err(format!("unknown unit '{name}'; use one of {}", UNITS.map(|(name, _)| name).join(", ")))
        }
        _ => Ok(()),
    }
}

fn start_of_unit(c: &mut Call) -> Outcome {
    let zone = zone(c, 2)?;
    let (time, unit) = (c.int(1), TimeUnit::named(&c.text(0)).ok_or(Fault::InvalidArgument)?);
    let date = || to_civil(time, &zone).date();
    let first_day = match unit {
        // Keeping the offset keeps apart the two hours that share a name when the clocks go back.
        TimeUnit::Fixed(length) => return give_time(time.checked_sub(to_local(time, &zone).rem_euclid(length))),
        TimeUnit::Day => Ok(date()),
        TimeUnit::Week => date().checked_sub(Span::new().days(date().weekday().to_monday_zero_offset())),
        TimeUnit::Months(months) => Date::new(date().year(), date().month() - (date().month() - 1) % months, 1),
    };
    give_time(first_day.ok().and_then(|day| from_civil(day.into(), &zone)))
}
