//! The event time of each row.

use super::Builder;
use crate::text::convert::Reading;
use crate::text::event_time::EventTime;
use crate::text::number;
use crate::text::periods::PeriodColumns;
use crate::text::row::{Item, text_in};
use crate::text::time_of_day::Spelling;
use crate::{NO_TIME, quoted};
use podium_data::limits::TIMES;
use podium_data::{Cell, Micros};

impl Builder {
    /// The error is the reason to reject the row.
    #[inline(always)]
    pub(super) fn time(&mut self, items: &[Item]) -> Result<Micros, String> {
        let Some(event_time) = &self.schema.time else { return Ok(NO_TIME) };
        if let Some(time) = self.time_field.and_then(|field| self.row[field].non_null())
            && TIMES.contains(&time.0)
            && event_time.time_of_day.is_none()
            && self.schema.rules.has_fixed_offset()
        {
            return Ok(*self.latest_time.insert(time.0));
        }
        self.unusual_time(*event_time, items)
    }

    #[inline(never)]
    fn unusual_time(&mut self, event_time: EventTime, items: &[Item]) -> Result<Micros, String> {
        let EventTime { column, reading, time_of_day, period, fallback } = event_time;
        let time = match period {
            Some(period) => self.start_of(period, items),
            None => self.time_in(column, reading, items),
        };
        let time = match (time, time_of_day) {
            (Ok(date), Some((clock, spelling))) if date != NO_TIME => self
                .at_time_of_day(date, clock, spelling, items)
                .or_else(|reason| fallback.and(Some(date)).ok_or(reason)),
            (time, _) => time,
        };
        match (time, fallback) {
            (Ok(time), _) if time != NO_TIME => {
                let rules = &self.schema.rules;
                let is_local = || match time_of_day {
                    Some((clock, spelling)) => spelling.read(text_in(clock, items)).is_some_and(|it| it.1.is_none()),
                    None => period.is_some() || rules.is_local(text_in(column, items)),
                };
                let nearer = rules.nearer_repeat(time, self.latest_time, is_local);
                if let Some(field) = self.time_field.filter(|_| nearer != time && time_of_day.is_none()) {
                    self.row[field] = Cell(nearer);
                }
                Ok(*self.latest_time.insert(nearer))
            }
            (time, None) => time,
            _ if self.keeps_timeless => Ok(NO_TIME),
            (_, Some(first)) => Ok(self.latest_time.unwrap_or(first)),
        }
    }

    #[inline]
    fn time_in(&mut self, column: usize, reading: Reading, items: &[Item]) -> Result<Micros, String> {
        if let Some(time) = self.time_field.and_then(|field| self.row[field].non_null()) {
            return if TIMES.contains(&time.0) { Ok(time.0) } else { Err(self.far_time(column)) };
        }
        let text = text_in(column, items);
        if let Some((_, time)) = self.latest_written.as_ref().filter(|(latest, _)| latest == text) {
            return Ok(*time);
        }
        match reading.time(text, &self.schema.rules, &mut self.plain) {
            Some(time) if TIMES.contains(&time) => {
                let latest = self.latest_written.get_or_insert_default();
                text.clone_into(&mut latest.0);
                latest.1 = time;
                Ok(time)
            }
            Some(_) => Err(self.far_time(column)),
            None if self.keeps_timeless && (text.is_empty() || number::is_missing(text)) => Ok(NO_TIME),
            None if text.is_empty() => Err(format!("no time in column `{}`", self.schema.columns.names[column])),
            None => Err(self.reason(column, text, reading)),
        }
    }

    fn start_of(&self, period: PeriodColumns, items: &[Item]) -> Result<Micros, String> {
        let column = match period.read(items) {
            Ok(start) => {
                let time = self.schema.rules.instant(start, None).filter(|time| TIMES.contains(time));
                return time.ok_or_else(|| self.far_time(period.column));
            }
            Err(column) => column,
        };
        let (text, name) = (text_in(column, items), &self.schema.columns.names[column]);
        match text.is_empty() || number::is_missing(text) {
            true if self.keeps_timeless => Ok(NO_TIME),
            true => Err(format!("no time in column `{name}`")),
            false => Err(format!("{} in column `{name}` does not make a time", quoted(text))),
        }
    }

    /// A date with no time of day is its start.
    #[inline(never)]
    fn at_time_of_day(
        &self,
        date: Micros,
        column: usize,
        spelling: Spelling,
        items: &[Item],
    ) -> Result<Micros, String> {
        let (text, rules) = (text_in(column, items), &self.schema.rules);
        match spelling.read(text) {
            // A feed's later dates may bring their own.
            _ if !rules.is_midnight(date) => Ok(date),
            Some(clock) => {
                rules.on_date(date, clock).filter(|it| TIMES.contains(it)).ok_or_else(|| self.far_time(column))
            }
            None if text.is_empty() || number::is_missing(text) => Ok(date),
            None => {
                Err(format!("{} in column `{}` is not a time of day", quoted(text), self.schema.columns.names[column]))
            }
        }
    }

    #[cold]
    fn far_time(&self, column: usize) -> String {
        format!(
            "the time in column `{}` is outside the limit of 0001-01-01 to 9999-12-30",
            self.schema.columns.names[column]
        )
    }
}
