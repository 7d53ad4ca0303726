//! Text to instants, under the zone and the format that were given.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime;
use jiff::tz::{Offset, TimeZone};

use super::epoch::{Epoch, SPREADSHEET_DAYS, civil_of_digits};
use super::period_spelling::Period;
use super::{Options, ReadError, Setting, number, time_spelling};
use podium_data::calendar::MICROS_PER_DAY;
use podium_data::limits::TIMES;
use podium_data::zones;
use podium_data::{Decimal, Micros, calendar};

const MILLIS_PER_DAY: i128 = 86_400_000;

/// An index into the two readings of a date such as `01/05/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Debug)]
pub struct TimeRules {
    pub zone: TimeZone,
    /// The zone's offset, if it never changes.
    fixed_offset: Option<Offset>,
    pattern: Option<String>,
    pub order: Option<Order>,
    pub epoch: Option<Epoch>,
}

impl TimeRules {
    pub fn new(options: &Options) -> Result<Self, ReadError> {
        let zone = options.timezone.as_deref().map_or(Ok(TimeZone::UTC), zone_named)?;
        let mut rules =
            TimeRules { fixed_offset: zone.to_fixed_offset().ok(), zone, pattern: None, order: None, epoch: None };
        match options.time_format.as_deref() {
            None => {}
            Some("day-first") => rules.order = Some(Order::DayFirst),
            Some("month-first") => rules.order = Some(Order::MonthFirst),
            Some(name) if Epoch::named(name).is_some() => rules.epoch = Epoch::named(name),
            Some(pattern) if pattern.contains('%') => {
                let place = |letter: char| pattern.find(&format!("%{letter}")).or(pattern.find(&format!("%-{letter}")));
                let order = |(day, month)| if day < month { Order::DayFirst } else { Order::MonthFirst };
                rules.order = place('d').zip(place('m')).filter(|_| !pattern.starts_with("%Y")).map(order);
                rules.pattern = Some(pattern.into());
            }
            Some(other) => {
                let message = format!("`{other}` is not a time format");
                return Err(ReadError::BadSetting { setting: Setting::TimeFormat, message });
            }
        }
        Ok(rules)
    }

    /// The instant in each [`Order`]. `None` if the text is no known spelling of a time.
    #[inline]
    pub fn readings(&self, text: &str) -> Option<[Option<Micros>; 2]> {
        let written = time_spelling::parse(text)?;
        let instant = |date: Option<Date>| self.instant(date?.to_datetime(written.time), written.offset);
        let [day_first, month_first] = written.dates;
        let first = instant(day_first);
        Some([first, if month_first == day_first { first } else { instant(month_first) }])
            .filter(|both| *both != [None; 2])
    }

    pub fn zone(&self) -> &TimeZone {
        &self.zone
    }

    pub fn has_fixed_offset(&self) -> bool {
        self.fixed_offset.is_some()
    }

    pub fn in_zone(&self, zone: TimeZone) -> Self {
        TimeRules { fixed_offset: zone.to_fixed_offset().ok(), zone, ..self.clone() }
    }

    /// Whether a time is written as a date, with no time of day.
    pub fn is_date(&self, text: &str) -> bool {
        match self.pattern.as_ref().and_then(|pattern| strtime::parse(pattern, text).ok()) {
            Some(it) => it.hour().is_none() && it.timestamp().is_none(),
            None => time_spelling::parse(text).is_some_and(|written| !written.has_clock),
        }
    }

    pub fn has_pattern(&self) -> bool {
        self.pattern.is_some()
    }

    /// What the pattern leaves out is taken from the start of 1970.
    pub fn by_pattern(&self, text: &str) -> Option<Micros> {
        let mut parsed = strtime::parse(self.pattern.as_ref()?, text).ok()?;
        if let Some(timestamp) = parsed.timestamp() {
            return Some(timestamp.as_microsecond());
        }
        if parsed.iso_week().is_none() {
            parsed.set_year(parsed.year().or(Some(1970))).ok()?;
            if parsed.day_of_year().is_none() {
                parsed.set_month(parsed.month().or(Some(1))).ok()?;
                parsed.set_day(parsed.day().or(Some(1))).ok()?;
            }
        }
        let time = if parsed.hour().is_some() { parsed.to_time().ok()? } else { Time::midnight() };
        let civil = parsed.to_date().ok()?.to_datetime(time);
        match parsed.iana_time_zone().filter(|_| parsed.offset().is_none()) {
            Some(name) => calendar::from_civil(civil, &zones::find(name)?),
            None => self.instant(civil, parsed.offset()),
        }
    }

    /// Whether a time is the start of a day, here or in UTC.
    pub fn is_midnight(&self, time: Micros) -> bool {
        // Where summer time starts at midnight, that day starts at one.
        let day = |time| calendar::to_local(time, &self.zone).div_euclid(MICROS_PER_DAY);
        time % MICROS_PER_DAY == 0 || day(time - 1) < day(time)
    }

    /// The instant at which the clocks show a time of day, on the date that starts at `midnight`.
    pub fn on_date(&self, midnight: Micros, (clock, offset): (Micros, Option<Offset>)) -> Option<Micros> {
        let local = if midnight % MICROS_PER_DAY == 0 { midnight } else { calendar::to_local(midnight, &self.zone) };
        self.instant(calendar::to_utc(local - local.rem_euclid(MICROS_PER_DAY) + clock)?, offset)
    }

    /// If the clocks show a time twice, as summer time ends, the instant that is nearer to `previous`. `time` is the
    /// earlier one, and `is_local` tells whether it was written without an offset.
    #[inline(always)]
    pub fn nearer_repeat(&self, time: Micros, previous: Option<Micros>, is_local: impl Fn() -> bool) -> Micros {
        const HOUR: Micros = MICROS_PER_DAY / 24;
        let is_repeated = || calendar::to_local(time + HOUR, &self.zone) == calendar::to_local(time, &self.zone);
        let is_later = !self.has_fixed_offset() && previous >= Some(time + HOUR / 2) && is_repeated() && is_local();
        if is_later { time + HOUR } else { time }
    }

    /// Whether a time is written as the clocks of the zone showed it, and not as an instant.
    pub fn is_local(&self, text: &str) -> bool {
        match self.pattern.as_ref().and_then(|pattern| strtime::parse(pattern, text).ok()) {
            Some(it) => it.offset().is_none() && it.timestamp().is_none() && it.iana_time_zone().is_none(),
            None => time_spelling::parse(text).is_some_and(|written| written.offset.is_none()),
        }
    }

    /// A local time that happens twice is the earlier one.
    #[inline(always)]
    pub fn instant(&self, civil: DateTime, offset: Option<Offset>) -> Option<Micros> {
        match offset.or(self.fixed_offset) {
            Some(offset) => calendar::from_offset(civil, offset),
            None => calendar::from_civil(civil, &self.zone),
        }
    }
}

/// Here, because a count of days or a row of digits is a local time.
impl Epoch {
    #[inline(always)]
    pub fn of_integer(self, count: i64, rules: &TimeRules) -> Option<Micros> {
        // Clamping keeps a huge count out of range without a checked multiplication, which is slow in WebAssembly.
        let times = |factor: i64| count.clamp(i64::MIN / factor, i64::MAX / factor) * factor;
        let micros = match self {
            Epoch::Seconds => times(1_000_000),
            Epoch::Millis => times(1000),
            Epoch::Micros => count,
            Epoch::Nanos => count.div_euclid(1000),
            Epoch::Digits => return rules.instant(civil_of_digits(count)?, None),
            Epoch::Spreadsheet => return self.of_text(&count.to_string(), rules),
        };
        TIMES.contains(&micros).then_some(micros)
    }

    /// `plain` is a number as Rust would parse it.
    pub fn of_text(self, plain: &str, rules: &TimeRules) -> Option<Micros> {
        let billionths = Decimal::parse(plain, 9)?.units;
        let micros = match self {
            Epoch::Digits if billionths % 1_000_000_000 != 0 => return None,
            Epoch::Digits => return self.of_integer((billionths / 1_000_000_000).try_into().ok()?, rules),
            Epoch::Spreadsheet => {
                let days = billionths.checked_sub(i128::from(SPREADSHEET_DAYS.start) * 1_000_000_000)?;
                // A spreadsheet keeps times to the millisecond.
                let millis = Decimal::divide_units(days.checked_mul(MILLIS_PER_DAY)?, 1_000_000_000)?;
                let as_if_utc = Micros::try_from(millis).ok()?.checked_mul(1000)?;
                return rules.instant(calendar::to_utc(as_if_utc)?, None);
            }
            unit => billionths.div_euclid(1000i128.pow(unit as u32 + 1)),
        };
        Epoch::Micros.of_integer(micros.try_into().ok()?, rules)
    }
}

fn zone_named(name: &str) -> Result<TimeZone, ReadError> {
    let message = format!("`{name}` is not the name of a time zone");
    let zone = zones::find(name).or_else(|| time_spelling::parse_offset(name).map(TimeZone::fixed));
    zone.ok_or(ReadError::BadSetting { setting: Setting::Timezone, message })
}

/// One time that a person typed, in any spelling that data may have. `None` also if it could be read two ways.
pub fn parse_time(text: &str, options: &Options) -> Result<Option<Micros>, ReadError> {
    let rules = TimeRules::new(options)?;
    let text = text.trim();
    let spelled = || match (rules.readings(text)?, rules.order) {
        (readings, Some(order)) => readings[order as usize],
        ([Some(first), Some(second)], None) => (first == second).then_some(first),
        ([first, second], None) => first.or(second),
    };
    let counted = || {
        let whole = number::plain_integer(text.split('.').next()?)?;
        rules.epoch.unwrap_or_else(|| Epoch::likeliest(whole)).of_text(text, &rules)
    };
    let period = || rules.instant(Period::PartOfYear.start(text)?.into(), None);
    Ok(rules.by_pattern(text).or_else(spelled).or_else(counted).or_else(period))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_is_a_name_or_an_offset() {
        let read =
            |zone: &str| parse_time("1970-01-01 02:00", &Options { timezone: Some(zone.into()), ..Options::default() });
        assert_eq!((read("UTC"), read("+02:00")), (Ok(Some(7_200_000_000)), Ok(Some(0))));
        assert_eq!(read("Europe/Athens"), Ok(Some(0)));
    }

    #[test]
    fn a_spreadsheet_reaches_the_last_day() {
        let options = Options { time_format: Some("spreadsheet".into()), ..Options::default() };
        assert_eq!(parse_time("2958465", &options), parse_time("9999-12-31", &Options::default()));
    }
}
