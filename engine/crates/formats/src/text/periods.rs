//! A row's time from a column of years, quarters or months, or from a column for each part of a date.
//!
//! Such columns keep their own values. The survey follows each way of reading them that their names and their first
//! values allow, since only all of the rows tell whether `2011-12` is a month or a season, or `day` a day of the month.

use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, ToSpan};

use super::evidence::Rising;
use super::names::{EVENT_WORDS, is_among, words_of};
use super::period_spelling::{self, Period, USUAL_YEARS, whole};
use super::row::{Item, text_in};
use super::{Options, number, time_spelling};
use crate::find_column;
use podium_data::Type;

/// The rows in which such columns are looked for.
const OPENING_ROWS: u64 = 200;
const MOST_FOLLOWED: usize = 24;

const YEAR_WORDS: &str = "year yr yyyy fy jahr année annee año ano anno jaar rok år год season saison";
const PERIOD_WORDS: &str = "month yearmonth yyyymm ym quarter week period monat quartal mois mes periode période";
/// Years are also found under these, and so are seconds and milliseconds.
const VAGUE_WORDS: &str = "time date datum fecha zeit";
const VAGUE_YEARS: RangeInclusive<i16> = 1750..=2100;
const COUNT_WORDS: &str = "ts timestamp t epoch at ms sec seconds";
/// With these, a `year` is still the one that the row is about. A `birth_year` is a fact about it.
const QUALIFIERS: &str = "fiscal financial calendar academic school tax report reporting survey census ref reference \
    data observation obs of";

/// The parts of a date after its year, each with the names of its columns.
const CALENDAR: [(Part, &str); 5] = [
    (Part::Month, "month mon mo mm monthname monthnum monthnumber monat mois mes mês mese maand"),
    (Part::Day, "day dd dy dayofmonth tag jour dia día giorno dag"),
    (Part::Hour, "hour hr hh stunde heure hora time zeit uhrzeit"),
    (Part::Minute, "minute min minuto"),
    (Part::Second, "second sec sekunde seconde segundo"),
];
const QUARTERS: [(Part, &str); 1] = [(Part::Numbered("q"), "quarter qtr q quartal trimestre")];
const WEEKS: [(Part, &str); 1] = [(Part::Numbered("w"), "week wk weeknumber kw woche semaine semana")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Month,
    /// By its letter.
    Numbered(&'static str),
    Day,
    /// Or a whole time of day.
    Hour,
    Minute,
    Second,
}

impl Part {
    fn narrow(self, start: DateTime, text: &str) -> Option<DateTime> {
        let below = |limit: i16| whole(text).filter(|&number| number < limit);
        let midnight = |date: Date| date.to_datetime(Time::midnight());
        match self {
            Part::Month => {
                let month = whole(text).or_else(|| time_spelling::month_named(text))?;
                period_spelling::numbered(start.year(), "m", month).map(midnight)
            }
            Part::Numbered(unit) => {
                let number = whole(text.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == ' '))?;
                period_spelling::numbered(start.year(), unit, number).map(midnight)
            }
            Part::Day => start.with().day(below(32)? as i8).build().ok(),
            _ if text.is_empty() || number::is_missing(text) => Some(start),
            Part::Hour => match time_spelling::parse_clock(text) {
                Some((micros, None)) => start.checked_add(SignedDuration::from_micros(micros)).ok(),
                _ => start.checked_add(below(25)?.hours()).ok(),
            },
            Part::Minute => start.with().minute(below(60)? as i8).build().ok(),
            Part::Second => start.with().second(below(60)? as i8).build().ok(),
        }
    }
}

/// One way to read a row's time.
#[derive(Clone, Copy, Debug)]
pub struct PeriodColumns {
    pub column: usize,
    pub period: Period,
    parts: [Option<(usize, Part)>; CALENDAR.len()],
}

impl PeriodColumns {
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        [self.column].into_iter().chain(self.parts.iter().flatten().map(|&(column, _)| column))
    }

    pub fn has_time_of_day(&self) -> bool {
        self.parts.iter().flatten().any(|&(_, part)| part == Part::Hour)
    }

    /// The error is the column that cannot be read.
    pub fn read(&self, items: &[Item]) -> Result<DateTime, usize> {
        let start = self.period.start(text_in(self.column, items)).ok_or(self.column)?.to_datetime(Time::midnight());
        let narrow = |start, &(column, part): &(usize, Part)| part.narrow(start, text_in(column, items)).ok_or(column);
        self.parts.iter().flatten().try_fold(start, narrow)
    }
}

/// What the name of a column says about the periods in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// Nothing, or that they are a fact about the row.
    Other,
    /// `time` or `date`.
    Vague,
    /// That they are when the row happened.
    Plain,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub columns: PeriodColumns,
    pub naming: Naming,
    /// Its years may be of any century.
    is_named_year: bool,
    pub read: u64,
    /// Rows that have a value in its first column.
    filled: u64,
    unusual_years: u64,
    pub order: Rising<DateTime>,
}

impl Candidate {
    /// A few bad rows among years are slips only if the name says that they are years.
    fn is_credible(&self) -> bool {
        match self.is_named_year || self.naming == Naming::Plain {
            true => 2 * self.read > self.filled && 2 * self.unusual_years <= self.read,
            false => self.read > 0 && 10 * self.read >= 9 * self.filled && self.unusual_years == 0,
        }
    }

    fn part_count(&self) -> usize {
        self.columns.columns().count()
    }

    fn may_be_picked(&self, rows: u64) -> bool {
        let is_full = 10 * self.read >= 9 * rows;
        match self.naming {
            Naming::Plain => 2 * self.read > rows,
            Naming::Vague => is_full,
            Naming::Other => is_full && (self.is_named_year || self.columns.period == Period::PartOfYear),
        }
    }
}

#[derive(Default)]
pub struct Periods {
    rows: u64,
    /// By column: whether its first value has been seen.
    is_seen: Vec<bool>,
    candidates: Vec<Candidate>,
}

impl Periods {
    #[inline(always)]
    pub fn add(&mut self, items: &[Item], names: &[String], options: &Options) {
        if self.rows < OPENING_ROWS {
            self.look_for_columns(items, names, options);
        }
        if !self.candidates.is_empty() {
            self.follow(items, true, true);
        }
    }

    /// A row that may be one of totals takes its place in the order at once, and is counted only if it proves not to be.
    #[inline(never)]
    pub fn follow(&mut self, items: &[Item], orders: bool, counts: bool) {
        for candidate in &mut self.candidates {
            let start = candidate.columns.read(items).ok();
            start.into_iter().filter(|_| orders).for_each(|start| candidate.order.add(start));
            if counts {
                let text = text_in(candidate.columns.column, items);
                candidate.read += u64::from(start.is_some());
                candidate.filled += u64::from(!text.is_empty() && !number::is_missing(text));
                let years = if candidate.naming == Naming::Vague { VAGUE_YEARS } else { USUAL_YEARS };
                candidate.unusual_years += u64::from(start.is_some_and(|start| !years.contains(&start.year())));
            }
        }
    }

    #[cold]
    pub fn look_for_columns(&mut self, items: &[Item], names: &[String], options: &Options) {
        self.rows += 1;
        self.is_seen.resize(names.len(), false);
        for Item { column, text, .. } in items {
            let text = text.trim();
            if !self.is_seen[*column] && text.bytes().any(|byte| byte.is_ascii_digit()) {
                self.is_seen[*column] = true;
                self.candidates.extend(candidates(*column, text, names, options));
                self.candidates.truncate(MOST_FOLLOWED);
            }
        }
    }

    /// A further part counts if most rows have it.
    fn credible(&self) -> impl Iterator<Item = &Candidate> {
        self.candidates.iter().filter(|candidate| candidate.is_credible())
    }

    /// The likeliest, for a table that has no column of dates.
    pub fn pick(&self, rows: u64) -> Option<&Candidate> {
        best(self.credible().filter(|candidate| candidate.may_be_picked(rows)))
    }

    /// For a column that a person has named. It may be any of the parts.
    pub fn with_column(&self, column: usize) -> Option<&Candidate> {
        best(self.credible().filter(|candidate| candidate.columns.columns().any(|own| own == column)))
    }

    /// How a column that is declared a timestamp is read by itself.
    pub fn of_column(&self, column: usize) -> Option<Period> {
        let alone = self.credible().filter(|it| it.columns.column == column && it.part_count() == 1);
        best(alone).map(|candidate| candidate.columns.period)
    }
}

fn best<'a>(candidates: impl Iterator<Item = &'a Candidate>) -> Option<&'a Candidate> {
    candidates.min_by_key(|it| {
        let is_within_year = !matches!(it.columns.period, Period::Year | Period::Season) || it.part_count() > 1;
        // Only `2011-12` and its like read as both, and under `season` they are seasons.
        let is_as_named = it.is_named_year == (it.columns.period == Period::Season);
        let is_fine = is_within_year && (is_as_named || it.part_count() > 1 || it.columns.period != Period::PartOfYear);
        std::cmp::Reverse((it.naming > Naming::Other, is_fine, it.part_count(), it.naming, it.read, is_as_named))
    })
}

/// Whether a column of this name could have a say in a row's time, whatever it holds.
pub fn may_name_a_period(name: &str) -> bool {
    let (words, name) = (words_of(name), squeezed(name));
    let parts = || CALENDAR.iter().chain(&QUARTERS).chain(&WEEKS).map(|(_, names)| *names);
    let lists = || [YEAR_WORDS, PERIOD_WORDS, VAGUE_WORDS].into_iter().chain(parts());
    lists().any(|list| is_among(&name, list) || words.iter().any(|word| is_among(word, list)))
}

/// The ways to read a column whose first value this is.
fn candidates(column: usize, text: &str, names: &[String], options: &Options) -> Vec<Candidate> {
    let spellings = [Period::Year, Period::Season, Period::PartOfYear, Period::Digits, Period::ShortYear];
    let words = words_of(&names[column]);
    let has = |list| words.iter().any(|word| is_among(word, list));
    let (is_named_year, is_named_period) = (has(YEAR_WORDS), has(PERIOD_WORDS));
    let lists = [YEAR_WORDS, PERIOD_WORDS, VAGUE_WORDS, QUALIFIERS, EVENT_WORDS];
    let naming = match words.iter().all(|word| lists.iter().any(|list| is_among(word, list))) && !has(COUNT_WORDS) {
        true if is_named_year || is_named_period => Naming::Plain,
        true if has(VAGUE_WORDS) => Naming::Vague,
        _ => Naming::Other,
    };
    let is_meant = naming > Naming::Other || is_given_as_time(column, names, options) && !has(COUNT_WORDS);
    let suits = |period: &Period| match period {
        Period::PartOfYear => true,
        Period::Year | Period::Season => is_meant || is_named_year,
        Period::Digits => is_named_period,
        Period::ShortYear => is_named_period || is_meant && naming == Naming::Other,
    };
    let mut found = Vec::new();
    for period in spellings.into_iter().filter(suits).filter(|period| period.start(text).is_some()) {
        let columns = PeriodColumns { column, period, parts: Default::default() };
        let order = Rising::default();
        let whole = Candidate { columns, naming, is_named_year, read: 0, filled: 0, unusual_years: 0, order };
        if period == Period::Year && is_named_year {
            found.extend(with_parts(columns, names).into_iter().map(|columns| Candidate { columns, ..whole.clone() }));
        }
        found.push(whole);
    }
    found
}

fn is_given_as_time(column: usize, names: &[String], options: &Options) -> bool {
    let named = options.time.names();
    let typed = options.declared.iter().chain(&options.overrides).filter(|field| field.ty == Type::Time);
    named.iter().chain(typed.map(|field| &field.name)).any(|name| find_column(name, names) == Some(column))
}

fn squeezed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A year with one more part at a time. The others are named as it is: `start_month` goes with `start_year`.
fn with_parts(year: PeriodColumns, names: &[String]) -> Vec<PeriodColumns> {
    let (own, names) = (squeezed(&names[year.column]), Vec::from_iter(names.iter().map(|name| squeezed(name))));
    let Some((before, after)) = YEAR_WORDS.split_whitespace().find_map(|word| own.split_once(word)) else {
        return Vec::new();
    };
    let find = |words: &str| {
        let is_it = |name: &str, word| name.strip_prefix(before).and_then(|it| it.strip_suffix(after)) == Some(word);
        words.split_whitespace().find_map(|word| names.iter().position(|name| is_it(name, word)))
    };
    let mut found = Vec::new();
    for chain in [&CALENDAR[..], &WEEKS, &QUARTERS] {
        let mut columns = year;
        for (place, part) in chain.iter().map_while(|&(part, words)| Some((find(words)?, part))).enumerate() {
            columns.parts[place] = Some(part);
            found.push(columns);
        }
    }
    found
}
