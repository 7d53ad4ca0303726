//! The time that a piece of a line opens with. Unlike a cell's, it has no known end, and may lack a year or a date.

use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use crate::text::epoch::Epoch;
use crate::text::scanner::Scanner;
use crate::text::time_spelling::{self, MONTHS, WEEKDAYS};
use podium_data::Micros;

/// Stands for any year while a day is checked.
pub const LEAP_YEAR: i16 = 2000;
/// The start of 2040. A larger count is likelier an id or a telephone number.
const LATEST_EPOCH: Micros = 2_208_988_800_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamp {
    Civil(Day, Time, Option<Offset>),
    Epoch(Micros),
    /// Since the machine started.
    Uptime(Micros),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Day {
    Known(Date),
    /// `081109`, which could also be any number.
    Compact(Date),
    /// `03/04/2025`.
    YearLast([i8; 2], i16),
    /// `17/06/09`.
    Short([i8; 3]),
    /// `Mar  4`: the month and the day.
    Named([i8; 2]),
    /// `03-17` or `0317`, in either order.
    Pair([i8; 2]),
    Absent,
}

/// Stamps of one form are taken to come from one program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Dated,
    Named,
    Pair,
    Compact,
    Clock,
    Epoch,
    Uptime,
}

impl Form {
    /// Whether nothing but a time is written so.
    pub fn is_unmistakable(self) -> bool {
        matches!(self, Form::Dated | Form::Named)
    }
}

impl Stamp {
    pub fn form(self) -> Form {
        match self {
            Stamp::Civil(Day::Known(_) | Day::YearLast(..) | Day::Short(_), ..) => Form::Dated,
            Stamp::Civil(Day::Named(_), ..) => Form::Named,
            Stamp::Civil(Day::Pair(_), ..) => Form::Pair,
            Stamp::Civil(Day::Compact(_), ..) => Form::Compact,
            Stamp::Civil(Day::Absent, ..) => Form::Clock,
            Stamp::Epoch(_) => Form::Epoch,
            Stamp::Uptime(_) => Form::Uptime,
        }
    }
}

/// The stamp, and how many bytes it has.
pub fn opening(text: &str) -> Option<(Stamp, usize)> {
    let mut scan = Scan(text.as_bytes());
    let stamp = match scan.0.first()? {
        b'0'..=b'9' => scan.attempt(Scan::dated).or_else(|| scan.attempt(Scan::dateless)).or_else(|| scan.epoch())?,
        b'A'..=b'Z' => scan.worded()?,
        _ => return None,
    };
    let runs_on = match scan.0 {
        [b'.' | b'/', next, ..] => next.is_ascii_alphanumeric(),
        [next, ..] => next.is_ascii_alphanumeric(),
        [] => false,
    };
    (!runs_on).then_some((stamp, text.len() - scan.0.len()))
}

pub fn whole(text: &str) -> Option<Stamp> {
    opening(text).filter(|&(_, len)| len == text.len()).map(|(stamp, _)| stamp)
}

/// `0.012s`, or `12.345678` as the kernel writes it between brackets.
pub fn uptime(text: &str) -> Option<(Stamp, usize)> {
    let mut scan = Scan(text.as_bytes());
    let seconds = scan.number(1..=8).filter(|_| scan.0.starts_with(b"."))?;
    let (before, nanos) = (scan.0.len(), scan.fraction());
    let is_uptime = match (before - scan.0.len(), scan.one_of(b"s")) {
        (4.., Some(_)) => matches!(scan.0, [b' ' | b']', ..]),
        (digits, _) => digits == ".000000".len() && scan.0.starts_with(b"]"),
    };
    let stamp = Stamp::Uptime(Micros::from(seconds) * 1_000_000 + Micros::from(nanos / 1000));
    is_uptime.then_some((stamp, text.len() - scan.0.len()))
}

struct Scan<'a>(&'a [u8]);

impl<'a> Scanner<'a> for Scan<'a> {
    #[inline]
    fn rest(&mut self) -> &mut &'a [u8] {
        &mut self.0
    }
}

impl Scan<'_> {
    fn spaces(&mut self) -> Option<()> {
        (!self.take_while(|&byte| byte == b' ').is_empty()).then_some(())
    }

    fn number(&mut self, digits: std::ops::RangeInclusive<usize>) -> Option<i32> {
        let run = self.take_while(u8::is_ascii_digit);
        digits.contains(&run.len()).then(|| value_of(run) as i32)
    }

    fn small(&mut self) -> Option<i8> {
        self.number(1..=2).map(|number| number as i8)
    }

    fn year(&mut self) -> Option<i16> {
        self.number(4..=4).filter(|year| (1900..2200).contains(year)).map(|year| year as i16)
    }

    /// `Mar  4 09:00:01`, `Tue Mar 04 09:00:01 2025`, `Mar 4, 2025 9:00:01 AM`, or a weekday before digits.
    fn worded(&mut self) -> Option<Stamp> {
        if self.name_among(&WEEKDAYS).is_some() {
            self.one_of(b",");
            self.spaces()?;
        }
        let Some(month) = self.name_among(&MONTHS) else { return self.dated() };
        self.one_of(b" -/.")?;
        self.spaces();
        let day = self.small()?;
        self.one_of(b",");
        self.one_of(b" -/")?;
        self.spaces();
        if let Some(year) = self.attempt(Scan::year) {
            return self.on(Day::Known(Date::new(year, month, day).ok()?));
        }
        self.before_year(month, day)
    }

    /// A time of day, and the year if that follows it.
    fn before_year(&mut self, month: i8, day: i8) -> Option<Stamp> {
        let (time, offset) = (self.clock(true)?, self.zone());
        let year = self.attempt(|scan| {
            scan.spaces()?;
            // A zone whose name has no one meaning.
            scan.attempt(|scan| {
                (3..=5).contains(&scan.take_while(u8::is_ascii_uppercase).len()).then(|| scan.spaces())?
            });
            scan.year().filter(|year| (1970..2100).contains(year) && matches!(scan.0, [] | [b' ' | b']' | b':', ..]))
        });
        let date = Date::new(year.unwrap_or(LEAP_YEAR), month, day).ok()?;
        Some(Stamp::Civil(if year.is_some() { Day::Known(date) } else { Day::Named([month, day]) }, time, offset))
    }

    fn dated(&mut self) -> Option<Stamp> {
        let digits = self.take_while(u8::is_ascii_digit);
        let part = |from: usize, to: usize| value_of(&digits[from..to]);
        let date = |year: i64, at: usize| {
            Date::new(year as i16, part(at, at + 2) as i8, part(at + 2, at + 4) as i8).ok().filter(|_| year >= 1970)
        };
        match digits.len() {
            1 | 2 => self.after_small(part(0, digits.len()) as i8),
            4 if matches!(self.0, [b' ', ..] | [b'/', _, _, _, _, _, _, b'.', ..]) => {
                let date = date(LEAP_YEAR.into(), 0)?;
                self.one_of(b" /");
                let time = self.attempt(|scan| scan.clock(true)).or_else(|| self.compact_clock())?;
                // Without a fraction it is likelier a number and then a time.
                (time.subsec_nanosecond() > 0 || self.0.starts_with(b" ") && digits[0] == b'0').then_some(Stamp::Civil(
                    Day::Pair([date.month(), date.day()]),
                    time,
                    None,
                ))
            }
            4 => {
                let separator = self.one_of(b"-/.")?;
                let month = self.attempt(Scan::small).or_else(|| self.name_among(&MONTHS))?;
                self.one_of(&[separator])?;
                let day = self.small()?;
                self.on(Day::Known(Date::new(part(0, 4) as i16, month, day).ok()?))
            }
            6 => self.on(Day::Compact(date(2000 + part(0, 2), 2)?)),
            8 if part(0, 4) < 2100 => self.on(Day::Known(date(part(0, 4), 4)?)),
            14 if part(0, 4) < 2100 => {
                let time = Time::new(part(8, 10) as i8, part(10, 12) as i8, part(12, 14) as i8, self.fraction());
                Some(Stamp::Civil(Day::Compact(date(part(0, 4), 4)?), time.ok()?, self.zone()))
            }
            _ => None,
        }
    }

    /// The dates that open with one or two digits.
    fn after_small(&mut self, first: i8) -> Option<Stamp> {
        let separator = self.one_of(b"-/. ")?;
        if let Some(month) = self.name_among(&MONTHS) {
            self.one_of(&[separator, b' '])?;
            let short = |scan: &mut Self| Some(2000 + scan.number(2..=2).filter(|_| scan.0.starts_with(b" "))? as i16);
            return match self.attempt(Scan::year).or_else(|| self.attempt(short)) {
                Some(year) => self.on(Day::Known(Date::new(year, month, first).ok()?)),
                None => self.before_year(month, first),
            };
        }
        let second = self.small().filter(|_| separator != b' ')?;
        let is_day = |year| [(first, second), (second, first)].iter().any(|&(a, b)| Date::new(year, a, b).is_ok());
        let day = match self.one_of(&[separator]).map(|_| self.attempt(Scan::year)) {
            None => is_day(LEAP_YEAR).then_some(Day::Pair([first, second]))?,
            Some(Some(year)) if separator == b'.' => Day::Known(Date::new(year, second, first).ok()?),
            Some(Some(year)) => is_day(year).then_some(Day::YearLast([first, second], year))?,
            Some(None) => {
                let third = self.number(2..=2)? as i8;
                let [year_first, year_last] = [first, third].map(|year| 2000 + i16::from(year));
                match Date::new(year_last, second, first) {
                    Ok(date) if separator == b'.' => Day::Known(date),
                    _ if is_day(year_last) || Date::new(year_first, second, third).is_ok() => {
                        Day::Short([first, second, third])
                    }
                    _ => return None,
                }
            }
        };
        self.on(day)
    }

    /// The time of day that follows a date.
    fn on(&mut self, day: Day) -> Option<Stamp> {
        let joint = self.one_of(b" T_-:,\t")?;
        self.spaces();
        self.attempt(|scan| scan.one_of(b"-@").and_then(|_| scan.spaces()));
        let has_year = matches!(day, Day::Known(_) | Day::YearLast(..));
        let compact = |scan: &mut Self| scan.compact_clock().filter(|_| has_year || matches!(day, Day::Compact(_)));
        let time = self.attempt(|scan| scan.clock(!has_year)).or_else(|| self.attempt(compact)).or_else(|| {
            let (hour, mark) = (self.number(2..=2)?, self.one_of(b".-").filter(|_| has_year)?);
            let (minute, second) = (self.number(2..=2)?, self.one_of(&[mark]).and_then(|_| self.number(2..=2))?);
            Time::new(hour as i8, minute as i8, second as i8, self.fraction()).ok()
        })?;
        // `2025-03-04,120000` is a date and an amount.
        let is_tight_cell = joint == b',' && time.subsec_nanosecond() == 0 && !self.0.starts_with(b" ");
        (!is_tight_cell).then(|| Stamp::Civil(day, time, self.zone()))
    }

    fn dateless(&mut self) -> Option<Stamp> {
        let is_padded = matches!(self.0, [_, b':', _, _, b':', ..] | [_, _, b':', _, _, b':', ..]);
        let has_half_of_day =
            matches!(self.0, [_, b':', _, _, b'A' | b'P', b'M', ..] | [_, _, b':', _, _, b'A' | b'P', b'M', ..]);
        Some(Stamp::Civil(Day::Absent, self.clock(false).filter(|_| is_padded || has_half_of_day)?, None))
    }

    fn epoch(&mut self) -> Option<Stamp> {
        let digits =
            Some(self.take_while(u8::is_ascii_digit)).filter(|digits| matches!(digits.len(), 10 | 13 | 16 | 19))?;
        let count: i64 = str::from_utf8(digits).ok()?.parse().ok().filter(|&count| Epoch::is_recent(count))?;
        let nanos = if self.0.starts_with(b".") { Micros::from(self.fraction()) } else { 0 };
        let micros = match digits.len() {
            10 => count * 1_000_000 + nanos / 1000,
            13 => count * 1000 + nanos / 1_000_000,
            16 => count,
            _ => count / 1000,
        };
        (micros < LATEST_EPOCH).then_some(Stamp::Epoch(micros))
    }

    fn clock(&mut self, needs_seconds: bool) -> Option<Time> {
        let (mut hour, minute) = (self.small()?, self.one_of(b":").and_then(|_| self.small())?);
        let second = self.attempt(|scan| scan.one_of(b":").and_then(|_| scan.small()));
        let nanos = match second {
            None if needs_seconds => return None,
            None => 0,
            // After a colon stands a count of milliseconds, which may not be padded.
            Some(_) => self.attempt(Scan::count_of_millis).unwrap_or_else(|| self.fraction()),
        };
        if let Some(is_afternoon) = self.attempt(Scan::is_afternoon).filter(|_| hour <= 12) {
            hour = hour % 12 + if is_afternoon { 12 } else { 0 };
        }
        // A leap second counts as the second before it.
        Time::new(hour, minute, second.map_or(0, |second| if second == 60 { 59 } else { second }), nanos).ok()
    }

    fn count_of_millis(&mut self) -> Option<i32> {
        let millis = self.one_of(b":").and_then(|_| self.number(1..=3))?;
        (!matches!(self.0, [b'.' | b'a'..=b'z' | b'A'..=b'Z', ..])).then_some(millis * 1_000_000)
    }

    fn compact_clock(&mut self) -> Option<Time> {
        let digits = self.number(6..=6)?;
        Time::new((digits / 10_000) as i8, (digits / 100 % 100) as i8, (digits % 100) as i8, self.fraction()).ok()
    }

    /// In nanoseconds. After a comma, other numbers of digits are the next cell of a table.
    fn fraction(&mut self) -> i32 {
        let fraction = self.attempt(|scan| {
            let (mark, digits) = (scan.one_of(b".,")?, scan.take_while(u8::is_ascii_digit));
            let kept = &digits[..digits.len().min(9)];
            let is_fraction = if mark == b',' { matches!(digits.len(), 3 | 6 | 9) } else { !digits.is_empty() };
            is_fraction.then(|| value_of(kept) as i32 * 10i32.pow(9 - kept.len() as u32))
        });
        fraction.unwrap_or(0)
    }

    fn is_afternoon(&mut self) -> Option<bool> {
        self.0 = self.0.strip_prefix("\u{202F}".as_bytes()).or(self.0.strip_prefix(b" ")).unwrap_or(self.0);
        match self.take_while(u8::is_ascii_alphanumeric) {
            b"AM" | b"am" => Some(false),
            b"PM" | b"pm" => Some(true),
            _ => None,
        }
    }

    /// `Z`, `+01:00`, ` -0700`, ` UTC`, or an offset and then its name.
    fn zone(&mut self) -> Option<Offset> {
        if self.one_of(b"Z").is_some() {
            return Some(Offset::UTC);
        }
        let offset = self.attempt(Scan::offset);
        let named = self.attempt(|scan| {
            scan.one_of(b" ")?;
            let name = Some(scan.take_while(u8::is_ascii_uppercase)).filter(|name| (3..=4).contains(&name.len()))?;
            let is_whole = !matches!(scan.0, [b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.' | b'=', ..]);
            let named = time_spelling::parse_offset(str::from_utf8(name).ok().filter(|_| is_whole)?)?;
            Some(scan.attempt(Scan::offset).filter(|_| named == Offset::UTC).unwrap_or(named))
        });
        offset.or(named)
    }

    fn offset(&mut self) -> Option<Offset> {
        let (is_apart, sign) = (self.one_of(b" ").is_some(), self.one_of(b"+-")?);
        let digits = self.take_while(u8::is_ascii_digit);
        let minutes = self.attempt(|scan| scan.one_of(b":").and_then(|_| scan.number(2..=2))).map(i64::from);
        let (hours, minutes) = match (digits.len(), minutes) {
            (4, None) => (value_of(&digits[..2]), value_of(&digits[2..])),
            (2, Some(minutes)) => (value_of(digits), minutes),
            // ` -12` may be a temperature.
            (2, None) if !is_apart || digits[0] == b'0' || self.0.starts_with(b" [") => (value_of(digits), 0),
            _ => return None,
        };
        let seconds = (hours <= 14 && minutes % 15 == 0 && minutes < 60).then_some(hours * 3600 + minutes * 60)? as i32;
        Offset::from_seconds(if sign == b'-' { -seconds } else { seconds }).ok()
    }
}

fn value_of(digits: &[u8]) -> i64 {
    digits.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'))
}
