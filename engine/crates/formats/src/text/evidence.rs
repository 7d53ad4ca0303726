//! What the values of one column say about its type. It takes the same memory however many there are.

use super::duration;
use super::epoch::{self, Epoch};
use super::number::{self, Mark};
use super::sum::Sum;
use super::time::{Order, TimeRules};
use podium_data::limits::TIMES;
use podium_data::{Cell, Micros, Type};

/// Longer text is neither a number nor a time.
const LONGEST_VALUE_BYTES: usize = 400;

/// How many values were of some kind, and the first of them.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub count: u64,
    pub line: u64,
    pub value: String,
}

impl Tally {
    #[inline(always)]
    fn add(&mut self, text: &str, line: u64) {
        if self.count == 0 {
            self.keep_first(text, line);
        }
        self.count += 1;
    }

    #[cold]
    fn keep_first(&mut self, text: &str, line: u64) {
        (self.line, self.value) = (line, text[..text.floor_char_boundary(LONGEST_VALUE_BYTES)].into());
    }

    pub fn any(&self) -> Option<&Tally> {
        (self.count > 0).then_some(self)
    }
}

/// Whether a sequence has never gone down.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rising<T> {
    pub first: Option<T>,
    last: Option<T>,
    pub has_fallen: bool,
}

impl<T: PartialOrd + Copy> Rising<T> {
    pub fn has_risen(&self) -> bool {
        self.last > self.first
    }

    #[inline]
    pub fn add(&mut self, value: T) {
        match self.last.replace(value) {
            Some(last) => self.has_fallen |= value < last,
            None => self.first = Some(value),
        }
    }
}

/// All that depends on the order of the rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rises {
    /// By [`Order`].
    pub times: [Rising<Micros>; 2],
    pub patterned: Rising<Micros>,
    pub numbers: Rising<(i64, f64)>,
}

/// The shapes of the numbers that the two marks read differently, such as `1.250`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TwoWay {
    pub has_point: bool,
    pub has_comma: bool,
    pub ends_in_zero: bool,
    /// Some have only four digits.
    pub has_short: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// Every value that is not empty and not `NA` or its kin.
    pub values: Tally,
    pub missing: u64,
    booleans: u64,
    /// Numbers with either decimal mark. Those that the format calls strings are counted twice.
    pub numbers: u64,
    quoted_numbers: u64,
    /// Digits that would not survive as a number.
    pub codes: Tally,
    /// Integers that would not survive as a float.
    long_integers: Tally,
    /// By [`Mark`]: the numbers that only it can read, and whether it reads any fraction.
    pub only_with: [Tally; 2],
    has_fraction: [bool; 2],
    /// Numbers that the two marks read differently.
    pub two_way_numbers: Tally,
    pub two_way: TwoWay,
    /// The size of the largest integer that is written with neither mark.
    pub largest_bare: u64,
    pub sum: Sum,
    pub currency: Option<char>,
    other_currency: Tally,
    pub sizes: Sizes,
    pub times: u64,
    /// Of those, the ones that no event may have.
    pub far_times: u64,
    /// By [`Order`]: the dates that only it can read.
    pub only_in: [Tally; 2],
    pub two_way_dates: Tally,
    pub patterned: u64,
    /// Some time is not the start of a day.
    pub has_time_of_day: bool,
    pub words: Tally,
    /// The words that are lengths of time, and whether one of them can be nothing else.
    durations: u64,
    has_unmistakable_duration: bool,
    pub rises: Rises,
    /// As it was written, and its readings.
    latest_time: Option<(String, [Option<Micros>; 2])>,
}

/// What numbers would be as times.
#[derive(Clone, Debug, Default)]
pub struct Sizes {
    /// By [`epoch::UNITS`].
    pub units: [u64; 4],
    pub recent: u64,
    pub digit_dates: u64,
    pub spreadsheet_days: u64,
}

impl Sizes {
    #[inline(always)]
    fn add(&mut self, whole: i64) {
        self.units[Epoch::by_size(whole) as usize] += 1;
        if Epoch::is_recent(whole) {
            self.recent += 1;
        } else if whole < epoch::SPREADSHEET_DAYS.end {
            self.spreadsheet_days += u64::from(whole >= epoch::SPREADSHEET_DAYS.start);
        } else {
            self.digit_dates += u64::from(epoch::civil_of_digits(whole).is_some());
        }
    }
}

/// No number, boolean, kind of `NA`, month or weekday starts so. Most text is told by this alone.
#[inline(always)]
fn is_surely_a_word(text: &str) -> bool {
    let [first, .., last] = text.as_bytes() else { return false };
    match first.to_ascii_lowercase() {
        b'a' | b'd' | b'j' | b'm' | b'o' | b's' | b'w' => text.len() < 10 && last.is_ascii_alphabetic(),
        b'f' | b'n' | b't' | b'u' => false,
        other => other.is_ascii_lowercase() || other == b'/',
    }
}

impl Evidence {
    /// With nothing but the order of the values so far.
    pub fn continuing(rises: Rises) -> Evidence {
        Evidence { rises, ..Evidence::default() }
    }

    #[inline(always)]
    pub fn add(&mut self, text: &str, is_string: bool, line: u64, rules: &TimeRules, plain: &mut String) {
        if rules.has_pattern()
            && let Some(time) = rules.by_pattern(text.trim())
        {
            self.patterned += 1;
            self.rises.patterned.add(time);
            self.has_time_of_day = self.has_time_of_day || !rules.is_midnight(time);
        }
        match number::plain_integer(text) {
            Some(integer) => {
                self.values.add(text, line);
                self.numbers += 1;
                self.quoted_numbers += u64::from(is_string);
                self.sum.add_plain_integer(integer);
                self.largest_bare = self.largest_bare.max(integer.unsigned_abs());
                self.add_integer(integer, text, line);
            }
            None if text.is_empty() => self.missing += u64::from(is_string),
            // A busy log has many lines for each second.
            None if let Some((latest, readings)) = &self.latest_time
                && latest == text =>
            {
                self.values.count += 1;
                self.add_time(*readings, text, line);
            }
            None if is_surely_a_word(text) => {
                self.values.add(text, line);
                self.words.add(text, line);
            }
            None => self.add_other(text.trim(), is_string, line, rules, plain),
        }
    }

    #[inline(always)]
    fn add_size(&mut self, whole: i64, fraction: f64) {
        self.sizes.add(whole);
        self.rises.numbers.add((whole, fraction));
    }

    #[inline(always)]
    fn add_integer(&mut self, integer: i64, text: &str, line: u64) {
        self.add_size(integer, 0.0);
        if integer.unsigned_abs() > 1 << 53 && integer as f64 as i128 != i128::from(integer) {
            self.long_integers.add(text, line);
        }
    }

    #[inline(never)]
    fn add_other(&mut self, text: &str, is_string: bool, line: u64, rules: &TimeRules, plain: &mut String) {
        if number::is_plain_fraction(text)
            && let Ok(float) = text.parse::<f64>()
        {
            self.values.add(text, line);
            self.only_with[Mark::Point as usize].add(text, line);
            self.has_fraction[Mark::Point as usize] = true;
            self.add_size(float.floor() as i64, float - float.floor());
            self.sum.count += 1.0;
            self.sum.add(float, false, Mark::Point);
            self.numbers += 1;
            self.quoted_numbers += u64::from(is_string);
            return;
        }
        let has_digit = text.len() <= LONGEST_VALUE_BYTES && text.bytes().any(|byte| byte.is_ascii_digit());
        if text.is_empty() || number::is_missing(text) {
            self.missing += 1;
            return;
        }
        self.values.add(text, line);
        if !has_digit && !is_string && number::boolean(text).is_some() {
            self.booleans += 1;
        } else if has_digit && let Some(readings) = rules.readings(text) {
            self.add_time(readings, text, line);
            let latest = self.latest_time.get_or_insert_default();
            text.clone_into(&mut latest.0);
            latest.1 = readings;
            self.has_time_of_day = self.has_time_of_day || readings.iter().flatten().any(|&it| !rules.is_midnight(it));
        } else if has_digit && self.add_number(text, line, plain) {
            self.numbers += 1;
            self.quoted_numbers += u64::from(is_string);
        } else {
            self.words.add(text, line);
            if let Some(duration) = has_digit.then(|| duration::parse(text)).flatten() {
                self.durations += 1;
                self.has_unmistakable_duration |= duration.is_unmistakable;
            }
        }
    }

    pub fn has_only_words(&self) -> bool {
        self.words.count == self.values.count && self.durations == 0 && self.patterned == 0
    }

    /// Whether every value is a length of time with its unit, or a bare zero.
    pub fn may_be_durations(&self) -> bool {
        let are_zeros = self.largest_bare == 0 && self.has_fraction == [false; 2] && self.two_way_numbers.count == 0;
        self.durations > 0 && self.durations + if are_zeros { self.numbers } else { 0 } == self.values.count
    }

    fn add_time(&mut self, readings: [Option<Micros>; 2], text: &str, line: u64) {
        self.times += 1;
        self.far_times += u64::from(readings[0].is_some_and(|time| !TIMES.contains(&time)));
        for (rise, time) in self.rises.times.iter_mut().zip(readings) {
            time.into_iter().filter(|time| TIMES.contains(time)).for_each(|time| rise.add(time));
        }
        match readings {
            [_, None] => self.only_in[Order::DayFirst as usize].add(text, line),
            [None, _] => self.only_in[Order::MonthFirst as usize].add(text, line),
            [first, second] if first != second => self.two_way_dates.add(text, line),
            _ => {}
        }
    }

    fn add_number(&mut self, text: &str, line: u64, plain: &mut String) -> bool {
        let mut read = |mark: Mark| {
            let spelling = number::rewrite(text, mark, plain)?;
            let value = plain.parse().ok().filter(|value: &f64| value.is_finite());
            self.sum.add(value.unwrap_or(0.0), spelling.is_integer, mark);
            Some(spelling)
        };
        let (with_comma, with_point) = (read(Mark::Comma), read(Mark::Point));
        let spelling = match (with_point, with_comma) {
            (None, None) => return false,
            (Some(spelling), None) => {
                self.only_with[Mark::Point as usize].add(text, line);
                spelling
            }
            (None, Some(spelling)) => {
                self.only_with[Mark::Comma as usize].add(text, line);
                number::rewrite(text, Mark::Comma, plain);
                spelling
            }
            (Some(spelling), Some(_)) => {
                if text.contains(['.', ',']) {
                    self.add_two_way_number(text, line);
                } else {
                    self.largest_bare = self.largest_bare.max(plain.trim_start_matches('-').parse().unwrap_or(0));
                }
                spelling
            }
        };
        self.sum.count += 1.0;
        for (has_fraction, spelling) in self.has_fraction.iter_mut().zip([with_point, with_comma]) {
            *has_fraction |= spelling.is_some_and(|spelling| !spelling.is_integer);
        }
        if spelling.currency.is_some_and(|currency| *self.currency.get_or_insert(currency) != currency) {
            self.other_currency.add(text, line);
        }
        let integer = || plain.parse().ok().and_then(Cell::from_int);
        match plain.parse::<f64>() {
            _ if spelling.is_code => self.codes.add(text, line),
            _ if spelling.is_integer => match integer() {
                Some(cell) => self.add_integer(cell.0, text, line),
                None => self.codes.add(text, line),
            },
            Ok(float) if float.is_finite() => self.add_size(float.floor() as i64, float - float.floor()),
            _ => self.codes.add(text, line),
        }
        true
    }

    fn add_two_way_number(&mut self, text: &str, line: u64) {
        self.two_way_numbers.add(text, line);
        let digits = || text.bytes().filter(u8::is_ascii_digit);
        self.two_way.has_point |= text.contains('.');
        self.two_way.has_comma |= text.contains(',');
        self.two_way.ends_in_zero |= digits().next_back() == Some(b'0');
        self.two_way.has_short |= digits().count() == 4;
    }

    /// Whether most values are dates, and none has a time of day.
    pub fn holds_only_dates(&self) -> bool {
        let in_digits = if self.largest_bare < 100_000_000 { self.sizes.digit_dates } else { 0 };
        !self.has_time_of_day && 2 * self.patterned.max(self.times + in_digits) > self.values.count
    }

    /// The narrowest type that holds every value.
    pub fn ty(&self, mark: Mark) -> Type {
        let all = self.values.count;
        match all {
            0 if self.missing == 0 => Type::Null,
            0 => Type::Text,
            _ if self.booleans == all => Type::Bool,
            _ if self.times == all => Type::Time,
            _ if self.has_unmistakable_duration && self.may_be_durations() => Type::Interval,
            _ if self.numbers != all || self.holds_digit_strings(mark) => Type::Text,
            _ if self.codes.count > 0 || self.spoils_numbers(mark).is_some() => Type::Text,
            _ if self.has_fraction[mark as usize] => Type::Float,
            _ => Type::Int,
        }
    }

    /// Whether its values are strings that spell whole numbers. They are often ids, and a price or a share is not.
    pub fn holds_digit_strings(&self, mark: Mark) -> bool {
        self.quoted_numbers == self.values.count.max(1) && !self.has_fraction[mark as usize] && self.currency.is_none()
    }

    /// Whether all of its values could be a spreadsheet's numbers for days.
    pub fn may_count_days(&self) -> bool {
        self.sizes.spreadsheet_days == self.numbers.max(1) && self.currency.is_none()
    }

    /// The first value that keeps a column of numbers from being one, other than a code.
    pub fn spoils_numbers(&self, mark: Mark) -> Option<&Tally> {
        let beside_fractions = self.long_integers.any().filter(|_| self.has_fraction[mark as usize]);
        self.words.any().or(self.only_with[1 - mark as usize].any()).or(self.other_currency.any()).or(beside_fractions)
    }

    /// Whether every value so far is of this type, and leaves no doubt about how the next would be spelled.
    pub fn is_plainly(&self, ty: Type) -> bool {
        let doubts = [&self.two_way_numbers, &self.only_with[Mark::Comma as usize], &self.two_way_dates];
        let has_no_doubts = doubts.into_iter().chain(&self.only_in).all(|tally| tally.count == 0);
        match ty {
            Type::Text | Type::Bool => true,
            Type::Time => has_no_doubts && self.times > 0 && self.times == self.values.count,
            _ => has_no_doubts && self.numbers > 0 && self.numbers == self.values.count,
        }
    }

    pub fn is_mostly_numbers(&self) -> bool {
        2 * (self.numbers - self.quoted_numbers) >= self.values.count.max(1) && 2 * self.codes.count <= self.numbers
    }

    /// The mark that more of the numbers need.
    pub fn mark(&self) -> Option<Mark> {
        let [point, comma] = &self.only_with;
        (point.count + comma.count > 0).then_some(if comma.count > point.count { Mark::Comma } else { Mark::Point })
    }

    /// The order that some dates need and none contradicts.
    pub fn order(&self) -> Option<Order> {
        match &self.only_in {
            [Tally { count: 1.., .. }, Tally { count: 0, .. }] => Some(Order::DayFirst),
            [Tally { count: 0, .. }, Tally { count: 1.., .. }] => Some(Order::MonthFirst),
            _ => None,
        }
    }
}
