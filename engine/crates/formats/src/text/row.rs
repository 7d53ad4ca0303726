//! Rows as text: what every format is split into.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{OPCODES, time_word_rank};
use super::{Options, ReadError};
use podium_data::limits::{COLUMNS, IGNORED_COLUMNS, ROW_BYTES};

/// In one row, counting those that a `SCHEMA` ignores.
pub const MOST_VALUES: usize = 1 << 20;

/// One value of a row. A NULL is left out, or is empty and not `is_string`.
#[derive(Debug)]
pub struct Item<'a> {
    pub column: usize,
    pub text: Cow<'a, str>,
    /// The format itself says that this is a string, as JSON does.
    pub is_string: bool,
}

/// A row's value in a column, trimmed. It is empty if there is none.
pub fn text_in<'i>(column: usize, items: &'i [Item]) -> &'i str {
    items.iter().rfind(|item| item.column == column).map_or("", |item| item.text.trim())
}

/// The names of an input's columns, in the order met, over all of its files.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub names: Vec<String>,
    indexes: FxHashMap<String, usize>,
    /// After the survey: how many there may be. The values of any further name are dropped.
    pub most: Option<usize>,
    /// Under a `SCHEMA`, the names that matter, in lower case. Only so many of the others are kept.
    wanted: FxHashSet<String>,
    ignored: usize,
    pub has_omitted: bool,
}

impl Columns {
    pub fn new(options: &Options) -> Columns {
        let times = options.time.names();
        let names = options.declared.iter().map(|field| &field.name).chain(times).map(String::as_str).chain([OPCODES]);
        let wanted = names.filter(|_| !options.declared.is_empty()).map(|name| name.trim().to_lowercase());
        Columns { wanted: wanted.collect(), ..Columns::default() }
    }

    /// How many values a row may have. Under a `SCHEMA`, most of them need not become columns.
    pub fn most_in_row(&self) -> usize {
        if self.wanted.is_empty() { COLUMNS } else { MOST_VALUES }
    }

    /// Whether a new name is to be a column. One that could be the time has a second chance.
    fn admits(&mut self, name: &str) -> bool {
        if self.wanted.is_empty() || self.wanted.contains(&name.to_lowercase()) {
            return true;
        }
        let admits =
            self.ignored < IGNORED_COLUMNS || self.ignored < 2 * IGNORED_COLUMNS && time_word_rank(name).is_some();
        self.ignored += usize::from(admits);
        self.has_omitted |= !admits;
        admits
    }

    pub fn has(&self, name: &str) -> bool {
        self.indexes.contains_key(name)
    }

    pub fn index(&mut self, name: &str, line: u64) -> Result<Option<usize>, ReadError> {
        if let Some(&index) = self.indexes.get(name) {
            return Ok(Some(index));
        }
        if self.most == Some(self.names.len()) || !self.admits(name) {
            return Ok(None);
        }
        if self.names.len() == COLUMNS + self.ignored {
            return Err(ReadError::TooManyColumns { line });
        }
        self.indexes.insert(name.into(), self.names.len());
        self.names.push(name.into());
        Ok(Some(self.names.len() - 1))
    }

    /// The column of each name in a header. An earlier file may have spelled it in another letter case.
    pub fn of_header(&mut self, names: &[String], line: u64) -> Result<Vec<Option<usize>>, ReadError> {
        let in_header: FxHashSet<&String> = names.iter().collect();
        let earlier = self.names.iter().enumerate().filter(|(_, name)| !in_header.contains(name));
        let mut unclaimed: FxHashMap<_, _> = earlier.map(|(index, name)| (name.to_lowercase(), index)).collect();
        let mut column_of = |name: &String| {
            if !self.indexes.contains_key(name)
                && let Some(index) = unclaimed.remove(&name.to_lowercase())
            {
                self.indexes.insert(name.clone(), index);
            }
            self.index(name, line)
        };
        names.iter().map(&mut column_of).collect()
    }
}

/// Takes the rows of a file. Each row of the file comes to exactly one of `row` and `reject`.
pub trait Sink {
    fn columns(&mut self) -> &mut Columns;
    fn row(&mut self, line: u64, items: &[Item]);
    fn reject(&mut self, line: u64, reason: String);

    /// A bit for each of the first 64 columns whose values the next row may leave out.
    fn unwanted_columns(&mut self) -> u64 {
        0
    }

    /// A row of CSV or its kin, which may be one of totals.
    fn table_row(&mut self, line: u64, items: &[Item]) {
        self.row(line, items);
    }

    /// Hands on a row of a format in which each value carries its name.
    fn named_row(&mut self, line: u64, values: &mut Vec<Named>) -> Result<(), ReadError> {
        let (mut items, columns) = (Vec::<Item>::with_capacity(values.len()), self.columns());
        for Named { name, text, is_string } in values.drain(..) {
            // Rows mostly list their values in one order.
            let next = items.last().map_or(0, |item| item.column + 1);
            let is_next = columns.names.get(next).is_some_and(|known| *known == name);
            if let Some(column) = if is_next { Some(next) } else { columns.index(name.trim(), line)? } {
                items.push(Item { column, text, is_string });
            }
        }
        self.row(line, &items);
        Ok(())
    }
}

pub struct Named<'a> {
    pub name: Cow<'a, str>,
    pub text: Cow<'a, str>,
    pub is_string: bool,
}

impl<'a> Named<'a> {
    /// Text, whatever it looks like. If it is empty, it is NULL.
    pub fn string(name: &'static str, text: &'a str) -> Self {
        Named { name: name.into(), text: text.into(), is_string: !text.is_empty() }
    }
}

/// The text not yet split, and its place in the file.
pub struct Rest<'a> {
    pub text: &'a str,
    pub line: u64,
    /// No more text will come to complete a row.
    pub is_last: bool,
}

impl<'a> Rest<'a> {
    /// Takes the next `bytes`, which hold `line_ends` line ends.
    #[inline]
    pub fn take_counted(&mut self, bytes: usize, line_ends: u64) -> Result<&'a str, ReadError> {
        if bytes > ROW_BYTES {
            return Err(ReadError::RowTooLong { line: self.line });
        }
        let (taken, text) = self.text.split_at(bytes);
        self.text = text;
        self.line += line_ends;
        Ok(taken)
    }

    pub fn take(&mut self, bytes: usize) -> Result<&'a str, ReadError> {
        self.take_counted(bytes, count_lines(&self.text[..bytes]))
    }

    /// The next whole line, without its end.
    pub fn take_line(&mut self) -> Result<Option<&'a str>, ReadError> {
        Ok(match memchr::memchr(b'\n', self.text.as_bytes()) {
            Some(end) => Some(&self.take_counted(end + 1, 1)?[..end]),
            None if self.is_last && !self.text.is_empty() => Some(self.take_counted(self.text.len(), 0)?),
            None => None,
        })
    }
}

pub fn count_lines(text: &str) -> u64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
}

/// Whether a line is the fence that comes along with text copied from Markdown.
pub fn is_fence(line: &str) -> bool {
    line.trim().strip_prefix("```").is_some_and(|language| language.chars().all(char::is_alphanumeric))
}
