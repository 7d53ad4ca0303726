//! The spellings of a date and time that are known without a format.

use super::scanner::Scanner;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;
use podium_data::calendar::MICROS_PER_DAY;

/// A time as written.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    /// Read day first and month first. They are equal where the spelling settles it, and at least one is there.
    pub dates: [Option<Date>; 2],
    pub time: Time,
    pub has_clock: bool,
    pub offset: Option<Offset>,
}

pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
pub const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Those of RFC 2822, and central Europe's. Others, such as IST, mean different things in different places.
const ZONES: [(&str, i32); 14] = [
    ("z", 0),
    ("ut", 0),
    ("utc", 0),
    ("gmt", 0),
    ("est", -5),
    ("edt", -4),
    ("cst", -6),
    ("cdt", -5),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
    ("cet", 1),
    ("cest", 2),
];
/// Two-digit years below this are in the 2000s, as in POSIX.
const CENTURY_PIVOT: i32 = 69;

pub fn parse(text: &str) -> Option<Written> {
    if !(6..=80).contains(&text.len()) {
        return None;
    }
    if let Some(written) = plain_iso(text.as_bytes()).or_else(|| of_web_server(text.as_bytes())) {
        return Some(written);
    }
    let mut scan = Scan(text.as_bytes());
    let mut clock = None;
    let dates = scan.dates(&mut clock)?;
    if clock.is_none() && !scan.0.is_empty() {
        if !scan.any_of(b"Tt:_") {
            scan.gap();
            scan.attempt(|scan| scan.word().eq_ignore_ascii_case(b"at").then(|| scan.gap()));
        }
        clock = Some(scan.clock()?);
    }
    let (time, is_next_day, offset) = clock.unwrap_or((Time::midnight(), false, None));
    let dates = if is_next_day { dates.map(|date| date?.tomorrow().ok()) } else { dates };
    (scan.0.is_empty() && dates != [None; 2]).then_some(Written { dates, time, has_clock: clock.is_some(), offset })
}

/// The commonest spellings, quickly: `2024-05-01`, perhaps with `T10:00:00`, milliseconds and `Z`.
#[inline]
fn plain_iso(text: &[u8]) -> Option<Written> {
    let number = |digits: &[u8]| digits.iter().all(u8::is_ascii_digit).then(|| value_of(digits));
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2, ref clock @ ..] = text else { return None };
    let dates = [Some(date(number(&[y1, y2, y3, y4])?, number(&[m1, m2])?, number(&[d1, d2])?)?); 2];
    let &[b'T' | b' ', h1, h2, b':', m1, m2, b':', s1, s2, ref rest @ ..] = clock else {
        return clock.is_empty().then_some(Written { dates, time: Time::midnight(), has_clock: false, offset: None });
    };
    let (millis, zone) =
        if let &[b'.', a, b, c, ref zone @ ..] = rest { (number(&[a, b, c])?, zone) } else { (0, rest) };
    let [hour, minute, second] = [number(&[h1, h2])?, number(&[m1, m2])?, number(&[s1, s2])?].map(|part| part as i8);
    let time = Time::new(hour, minute, second, millis * 1_000_000).ok()?;
    matches!(zone, [] | [b'Z']).then_some(Written {
        dates,
        time,
        has_clock: true,
        offset: zone.first().map(|_| Offset::UTC),
    })
}

/// `01/May/2024:10:00:00 +0200`, quickly.
#[inline]
fn of_web_server(text: &[u8]) -> Option<Written> {
    let text: &[u8; 26] = text.try_into().ok()?;
    let sign = match [text[2], text[6], text[11], text[14], text[17], text[20], text[21]] {
        [b'/', b'/', b':', b':', b':', b' ', sign @ (b'+' | b'-')] => {
            if sign == b'-' {
                -1
            } else {
                1
            }
        }
        _ => return None,
    };
    let pair =
        |at: usize| (text[at].is_ascii_digit() & text[at + 1].is_ascii_digit()).then(|| value_of(&text[at..at + 2]));
    let name = [text[3] | 0x20, text[4] | 0x20, text[5] | 0x20];
    let month = MONTHS.iter().position(|month| month.as_bytes()[..3] == name)? as i32 + 1;
    let dates = [Some(date(pair(7)? * 100 + pair(9)?, month, pair(0)?)?); 2];
    let time = Time::new(pair(12)? as i8, pair(15)? as i8, pair(18)? as i8, 0).ok()?;
    let offset =
        Offset::from_seconds(sign * (pair(22)? * 3600 + pair(24).filter(|&minutes| minutes < 60)? * 60)).ok()?;
    Some(Written { dates, time, has_clock: true, offset: Some(offset) })
}

/// A time of day by itself: the microseconds since midnight, and its offset.
pub fn parse_clock(text: &str) -> Option<(i64, Option<Offset>)> {
    let is_clock = match text.trim_start_matches(|c: char| c.is_ascii_digit()).as_bytes() {
        // `2:1` is a score, and `1:23.456` a lap.
        [b':', b'0'..=b'9', b'0'..=b'9', rest @ ..] => !matches!(rest, [b'.' | b',', ..]),
        rest => rest.ends_with(b"m") || rest.ends_with(b"M") || rest.ends_with(b"m."),
    };
    let mut scan = Scan(text.as_bytes());
    let (time, is_next_day, offset) = is_clock.then(|| scan.clock())??;
    let since_midnight = time.duration_since(Time::midnight()).as_micros() as i64;
    scan.0.is_empty().then_some((if is_next_day { MICROS_PER_DAY } else { since_midnight }, offset))
}

/// From 1, for a name that may be abbreviated.
pub fn month_named(text: &str) -> Option<i16> {
    let mut scan = Scan(text.as_bytes());
    scan.name(&MONTHS).filter(|_| scan.0.is_empty()).map(|month| month as i16)
}

pub fn full_year(two_digits: i32) -> i32 {
    two_digits + if two_digits < CENTURY_PIVOT { 2000 } else { 1900 }
}

pub fn parse_offset(text: &str) -> Option<Offset> {
    let mut scan = Scan(text.as_bytes());
    scan.zone().filter(|_| scan.0.is_empty())
}

/// The time of day, whether it is `24:00`, and the offset.
type Clock = (Time, bool, Option<Offset>);

struct Scan<'a>(&'a [u8]);

impl<'a> Scanner<'a> for Scan<'a> {
    #[inline]
    fn rest(&mut self) -> &mut &'a [u8] {
        &mut self.0
    }
}

impl<'a> Scan<'a> {
    #[inline]
    fn any_of(&mut self, bytes: &[u8]) -> bool {
        self.one_of(bytes).is_some()
    }

    /// Commas and spaces, also the no-break ones that browsers put before AM and PM.
    fn gap(&mut self) {
        let spaces = [" ", ",", "\u{A0}", "\u{202F}"];
        while let Some(rest) = spaces.iter().find_map(|space| self.0.strip_prefix(space.as_bytes())) {
            self.0 = rest;
        }
    }

    fn word(&mut self) -> &'a [u8] {
        self.take_while(u8::is_ascii_alphabetic)
    }

    /// A number, and how many digits it has.
    #[inline]
    fn number(&mut self) -> Option<(i32, usize)> {
        let digits = self.take_while(u8::is_ascii_digit);
        (1..=8).contains(&digits.len()).then(|| (value_of(digits), digits.len()))
    }

    #[inline]
    fn short_number(&mut self) -> Option<i32> {
        self.number().filter(|&(_, len)| len <= 2).map(|(value, _)| value)
    }

    fn year(&mut self) -> Option<i32> {
        match self.number()? {
            (year, 4) => Some(year),
            (year, 2) => Some(full_year(year)),
            _ => None,
        }
    }

    /// It may end in a full stop.
    fn name(&mut self, names: &[&str]) -> Option<i32> {
        let place = self.name_among(names)?;
        self.any_of(b".");
        Some(place.into())
    }

    fn ordinal_suffix(&mut self) {
        self.attempt(|scan| matches!(scan.word(), b"st" | b"nd" | b"rd" | b"th").then_some(()));
    }

    /// Sets `clock` where the time of day stands before the year.
    fn dates(&mut self, clock: &mut Option<Clock>) -> Option<[Option<Date>; 2]> {
        let settled = |year, month, day| Some([date(year, month, day); 2]);
        if !self.0[0].is_ascii_digit() {
            self.name(&WEEKDAYS);
            self.gap();
            if let Some(month) = self.name(&MONTHS) {
                self.gap();
                let day = self.short_number()?;
                self.ordinal_suffix();
                self.gap();
                if self.0.iter().take(3).any(|&byte| byte == b':') {
                    *clock = Some(self.clock()?);
                    self.gap();
                }
                return settled(self.number().filter(|&(_, len)| len == 4)?.0, month, day);
            }
        }
        let (first, len) = self.number()?;
        if len == 8 && self.0.first() == Some(&b'T') {
            return settled(first / 10_000, first / 100 % 100, first % 100);
        }
        if len == 4 {
            let separator = self.one_of(b"-/.")?;
            let month = self.attempt(Self::short_number).or_else(|| self.name(&MONTHS))?;
            self.one_of(&[separator])?;
            return settled(first, month, self.short_number()?);
        }
        self.ordinal_suffix();
        let separator = self.one_of(b"-/. ").filter(|_| len <= 2)?;
        self.any_of(b" ");
        if let Some(month) = self.name(&MONTHS) {
            self.any_of(b"-/");
            self.gap();
            return settled(self.year()?, month, first);
        }
        let (second, second_len) = self.number().filter(|&(_, len)| len <= 2)?;
        self.one_of(&[separator])?;
        self.any_of(b" ");
        let has_short_year = !self.0.get(2).is_some_and(u8::is_ascii_digit);
        let year = self.year()?;
        match separator {
            b'/' => Some([date(year, second, first), date(year, first, second)]),
            b'-' if !has_short_year => Some([date(year, second, first), date(year, first, second)]),
            // `1.2.10` is a version.
            b'.' if !has_short_year || len + second_len == 4 && (!self.0.is_empty() || first < 10 || second < 10) => {
                settled(year, second, first)
            }
            _ => None,
        }
    }

    fn clock(&mut self) -> Option<Clock> {
        let (mut hour, mut minute, mut second, mut has_minutes) = (0, 0, 0, true);
        match self.number()? {
            (compact, 6) => (hour, minute, second) = (compact / 10_000, compact / 100 % 100, compact % 100),
            (compact, 4) => (hour, minute) = (compact / 100, compact % 100),
            (written, 1 | 2) => {
                hour += written;
                has_minutes = self.any_of(b":");
                if has_minutes {
                    minute = self.short_number()?;
                    second = if self.any_of(b":") { self.short_number()? } else { 0 };
                }
            }
            _ => return None,
        }
        let nanos = self.attempt(Self::fraction).unwrap_or(0);
        match self.attempt(Self::is_afternoon) {
            Some(is_afternoon) if hour <= 12 => hour = hour % 12 + if is_afternoon { 12 } else { 0 },
            None if has_minutes => {}
            _ => return None,
        }
        let is_next_day = (hour, minute, second, nanos) == (24, 0, 0, 0);
        // A leap second counts as the second before it.
        let second = if second == 60 { 59 } else { second };
        let time = Time::new(if is_next_day { 0 } else { hour as i8 }, minute as i8, second as i8, nanos).ok()?;
        let offset = self.attempt(Self::zone);
        if offset.is_some() && !self.0.is_empty() {
            self.attempt(Self::zone_comment);
        }
        Some((time, is_next_day, offset))
    }

    fn fraction(&mut self) -> Option<i32> {
        self.one_of(b".,")?;
        let digits = self.take_while(u8::is_ascii_digit);
        let kept = &digits[..digits.len().min(9)];
        (!kept.is_empty()).then(|| value_of(kept) * 10i32.pow(9 - kept.len() as u32))
    }

    fn is_afternoon(&mut self) -> Option<bool> {
        self.gap();
        let letter = self.one_of(b"aApP")?;
        self.any_of(b".");
        self.one_of(b"mM")?;
        self.any_of(b".");
        Some(letter.eq_ignore_ascii_case(&b'p'))
    }

    fn zone(&mut self) -> Option<Offset> {
        self.gap();
        let name = self.word();
        let named =
            ZONES.iter().find(|(zone, _)| zone.as_bytes().eq_ignore_ascii_case(name)).map(|(_, hours)| hours * 3600);
        let seconds = match (named, self.one_of(b"+-")) {
            (Some(seconds), None) => seconds,
            (_, Some(sign)) if name.is_empty() || named == Some(0) => {
                let (hours, minutes) = match self.number()? {
                    (compact, 4) => (compact / 100, compact % 100),
                    (hours, 1 | 2) => (hours, if self.any_of(b":") { self.short_number()? } else { 0 }),
                    _ => return None,
                };
                (minutes < 60).then_some(hours * 3600 + minutes * 60)? * if sign == b'-' { -1 } else { 1 }
            }
            _ => return None,
        };
        Offset::from_seconds(seconds).ok()
    }

    /// The zone's name after its offset: `[Europe/Berlin]`, `(CEST)` or `CEST`.
    fn zone_comment(&mut self) -> Option<()> {
        self.gap();
        if self.any_of(b"[(") {
            self.take_while(|byte| !b"])".contains(byte));
            return self.one_of(b"])").map(drop);
        }
        (3..=5).contains(&self.take_while(u8::is_ascii_uppercase).len()).then_some(())
    }
}

#[inline]
fn value_of(digits: &[u8]) -> i32 {
    digits.iter().fold(0, |value, digit| value * 10 + i32::from(digit - b'0'))
}

fn date(year: i32, month: i32, day: i32) -> Option<Date> {
    Date::new(year as i16, month as i8, day as i8).ok()
}
