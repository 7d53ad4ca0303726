//! What evaluation reads and writes besides its rows.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use dyn_clone::DynClone;
use jiff::tz::TimeZone;
use regex_lite::Regex;
use rustc_hash::FxHashMap;

use super::time_format::{self, Token};
use podium_data::limits::{LONG_TEXT_BYTES, LONG_TEXTS_BYTES};
use podium_data::zones;
use podium_data::{Cell, Marks, Micros, Pool};

#[derive(Clone, Default)]
pub struct Env {
    pub pool: Pool,
    pub clock: Option<Micros>,
    pub faults: Faults,
    /// Turns off the reuse of results by distinct value, so that a benchmark can measure what it saves.
    pub evaluate_each_row: bool,
    pub compiled: Compiled,
    /// Whoever sweeps the pool must mark this too.
    pub scripts: Option<Box<dyn ScriptState>>,
    /// Why an expression could not go on: a script function has stopped, or strings are past their limit. It stops the
    /// operator that evaluated it.
    pub failure: Option<String>,
}

impl Env {
    #[inline]
    pub fn intern_computed(&mut self, text: &str) -> Result<Cell, Fault> {
        if text.len() < LONG_TEXT_BYTES { Ok(self.pool.intern(text)) } else { self.intern_long(text) }
    }

    /// Operators count only their cells, so nothing else bounds what a few rows with huge strings take.
    #[cold]
    fn intern_long(&mut self, text: &str) -> Result<Cell, Fault> {
        if self.pool.counted_bytes() + text.len() <= LONG_TEXTS_BYTES {
            return Ok(self.pool.intern_counted(text));
        }
        let limit = LONG_TEXTS_BYTES >> 20;
        self.failure = Some(format!("its strings pass the limit of {limit} MiB on long computed strings"));
        Err(Fault::TextTooLong)
    }
}

/// The variables of a program's scripts.
pub trait ScriptState: Any + DynClone + Send {
    fn mark(&self, marks: &mut Marks);
    fn bytes(&self) -> usize;
    /// The lines that `print` wrote after the first `skip`, as far as they are kept, and the number of all.
    fn printed(&self, skip: u64) -> (Vec<String>, u64);
}

dyn_clone::clone_trait_object!(ScriptState);

/// Why a value is NULL although its operands are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Overflow,
    DivisionByZero,
    Conversion,
    InvalidArgument,
    TextTooLong,
    Script,
    SeveralRows,
}

impl Fault {
    const ALL: [Fault; 7] = [
        Fault::Overflow,
        Fault::DivisionByZero,
        Fault::Conversion,
        Fault::InvalidArgument,
        Fault::TextTooLong,
        Fault::Script,
        Fault::SeveralRows,
    ];
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Fault::Overflow => "overflow",
            Fault::DivisionByZero => "division by zero",
            Fault::Conversion => "a failed conversion",
            Fault::InvalidArgument => "an argument outside its function's range",
            Fault::TextTooLong => "a string past the limit on a computed string's size",
            Fault::Script => "a script function that failed or ran too many steps",
            Fault::SeveralRows => "a subquery that gives several rows where one value is wanted",
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Faults([i64; Fault::ALL.len()]);

impl Faults {
    pub fn count(&mut self, fault: Fault) {
        self.add(fault, 1);
    }

    /// A negative count takes back those of rows that have gone.
    pub fn add(&mut self, fault: Fault, count: i64) {
        self.0[fault as usize] += count;
    }

    /// Keeps the larger count of each fault.
    pub fn raise_to(&mut self, other: &Faults) {
        self.0.iter_mut().zip(other.0).for_each(|(count, other)| *count = other.max(*count));
    }

    /// The faults that have happened, and how often.
    pub fn iter(&self) -> impl Iterator<Item = (Fault, u64)> {
        Fault::ALL.into_iter().zip(self.0).filter(|&(_, count)| count > 0).map(|(fault, count)| (fault, count as u64))
    }

    /// One warning for each kind of fault that has happened.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.iter().map(|(fault, count)| match count {
            1 => format!("1 value is NULL because of {fault}"),
            _ => format!("{count} values are NULL because of {fault}"),
        })
    }
}

/// Patterns, formats and zones can come from the data, so the caches of them are emptied at this size.
const CACHED_ENTRIES: usize = 256;

/// Regular expressions, time formats and time zones, by their text.
#[derive(Clone, Default)]
pub struct Compiled {
    patterns: FxHashMap<Arc<str>, Result<Arc<Regex>, Fault>>,
    time_formats: FxHashMap<Arc<str>, Result<Arc<[Token]>, Fault>>,
    zones: FxHashMap<Arc<str>, Result<TimeZone, Fault>>,
}

impl Compiled {
    pub(super) fn pattern(&mut self, text: &Arc<str>) -> Result<Arc<Regex>, Fault> {
        cached(&mut self.patterns, text, || Regex::new(text).map(Arc::new).map_err(|_| Fault::InvalidArgument))
    }

    pub(super) fn time_format(&mut self, text: &Arc<str>) -> Result<Arc<[Token]>, Fault> {
        let tokens = || time_format::tokens(text).map(Arc::from).map_err(|_| Fault::InvalidArgument);
        cached(&mut self.time_formats, text, tokens)
    }

    pub(super) fn zone(&mut self, name: &Arc<str>) -> Result<TimeZone, Fault> {
        cached(&mut self.zones, name, || zones::find(name).ok_or(Fault::InvalidArgument))
    }
}

fn cached<T: Clone>(
    cache: &mut FxHashMap<Arc<str>, Result<T, Fault>>,
    key: &Arc<str>,
    make: impl FnOnce() -> Result<T, Fault>,
) -> Result<T, Fault> {
    if cache.len() >= CACHED_ENTRIES {
        cache.clear();
    }
    cache.entry(key.clone()).or_insert_with(make).clone()
}
