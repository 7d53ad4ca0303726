//! Reads a value that a person has typed, in the [`Notation`] of a column.

use jiff::tz::TimeZone;
use podium_data::{Cell, Pool, Type, zones};

use super::Options;
use super::convert::Reading;
use super::epoch::Epoch;
use super::evidence::Evidence;
use super::number::{self, Mark};
use super::time::{Order, TimeRules};
use crate::{Notation, TypedTime};

const EPOCH_NAMES: [&str; 5] = ["seconds", "milliseconds", "microseconds", "nanoseconds", "spreadsheet"];

fn is_date(text: &str, epoch: Option<Epoch>, rules: &TimeRules) -> bool {
    match (number::plain_integer(text), epoch) {
        (Some(_), Some(Epoch::Digits)) => text.len() == 8,
        (Some(_), Some(Epoch::Spreadsheet)) => true,
        _ => rules.is_date(text),
    }
}

impl Notation {
    pub(super) fn new(reading: Reading, (options, rules): (&Options, &TimeRules), evidence: &Evidence) -> Self {
        let counts_days = reading.epoch == Some(Epoch::Spreadsheet);
        let has_time_of_day = evidence.has_time_of_day || counts_days && evidence.ty(reading.mark) != Type::Int;
        let starts_with_date = reading.period.is_some()
            || reading.ty == Type::Time && is_date(evidence.values.value.trim(), reading.epoch, rules);
        let epoch = EPOCH_NAMES.into_iter().find(|name| Epoch::named(name) == reading.epoch);
        let order = reading.order.map(|order| if order == Order::DayFirst { "day-first" } else { "month-first" });
        let pattern = options.time_format.as_deref().filter(|_| reading.by_pattern);
        Notation {
            has_decimal_comma: reading.mark == Mark::Comma,
            time_format: pattern.or(epoch).or(order).map(Into::into),
            zone_of_dates: (starts_with_date && !has_time_of_day).then(|| rules.zone.clone().into()),
            unit: evidence.currency,
        }
    }

    fn mark(&self) -> Mark {
        if self.has_decimal_comma { Mark::Comma } else { Mark::Point }
    }

    fn rules(&self) -> Option<TimeRules> {
        TimeRules::new(&Options { time_format: self.time_format.clone(), ..Options::default() }).ok()
    }

    /// As Rust would parse it, with every digit. A point that can be nothing else is a decimal point in any column,
    /// since results are shown with one.
    pub fn number(&self, text: &str) -> Option<String> {
        let mut plain = String::new();
        let mut read = |mark| number::rewrite(text, mark, &mut plain);
        read(self.mark()).or_else(|| read(Mark::Point))?;
        Some(plain)
    }

    /// Whether a column of such values would be one of numbers, as one of codes such as `007` would not.
    pub fn is_quantity(&self, text: &str) -> bool {
        number::rewrite(text, self.mark(), &mut String::new()).is_some_and(|spelling| !spelling.is_code)
    }

    pub fn boolean(&self, text: &str) -> Option<bool> {
        let reading = Reading { is_chosen: true, ..Reading::of(Type::Bool) };
        let cell = reading.cell(text, true, &self.rules()?, &mut Pool::default(), &mut String::new());
        Some(cell?.non_null()? == Cell::TRUE)
    }

    /// `None` also where day and month could be either way round, and the column does not settle it.
    pub fn time(&self, text: &str) -> Option<TypedTime> {
        let rules = self.rules()?;
        let epoch = rules.epoch.or(Some(Epoch::Digits));
        let reading = Reading { mark: self.mark(), order: rules.order, epoch, ..Reading::of(Type::Time) };
        let in_zone = |zone: TimeZone| {
            let rules = rules.in_zone(zone);
            let only_way = || rules.readings(text).filter(|both| both.contains(&None))?.into_iter().flatten().next();
            rules.by_pattern(text).or_else(|| reading.time(text, &rules, &mut String::new())).or_else(only_way)
        };
        let time = in_zone(TimeZone::UTC)?;
        Some(match in_zone(zones::fixed(3600)) {
            Some(elsewhere) if elsewhere == time => TypedTime::Instant(time),
            _ if is_date(text, epoch, &rules) => TypedTime::Day(time),
            _ => TypedTime::Local(time),
        })
    }
}
