//! Logs that name their fields in a comment, and may do so again: W3C's extended format, and Zeek's.

use std::borrow::Cow;

use super::access::without_padding;
use super::colours::without_colours;
use crate::text::delimited::{Record, take_record};
use crate::text::row::{Item, Rest, Sink, is_fence};
use crate::{ReadError, quoted};

#[derive(Clone, Debug, Default)]
pub struct FieldsLog {
    is_zeek: bool,
    /// A space stands for any run of blanks.
    separator: u8,
    /// For each value of a line, its column and what it is.
    fields: Vec<(Option<usize>, Kind)>,
    /// W3C's times are in UTC, unless a comment says that they are local.
    is_local: bool,
    /// Of the `#Date` comment, for lines that have only a time of day.
    date: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Any,
    Date,
    Clock,
    Text,
    Flag,
    Status,
}

impl FieldsLog {
    pub fn find(head: &str) -> Option<FieldsLog> {
        let comments = head.lines().map(str::trim_start).filter(|line| !line.is_empty() && !is_fence(line));
        let (directive, _) = comments.take_while(|line| line.starts_with('#')).find_map(field_list)?;
        Some(FieldsLog { is_zeek: directive == "#fields", ..FieldsLog::default() })
    }

    pub fn name(&self) -> &'static str {
        if self.is_zeek { "Zeek log" } else { "W3C log" }
    }

    pub fn split(&mut self, rest: &mut Rest, sink: &mut dyn Sink) -> Result<(), ReadError> {
        loop {
            let line = rest.line;
            let Some(text) = rest.take_line()?.map(without_colours) else { return Ok(()) };
            let text = text.trim_matches(' ');
            if text.starts_with('#') {
                self.obey(text, line, sink)?;
            } else if !text.trim().is_empty() && !is_fence(text) {
                let mut items = Vec::with_capacity(self.fields.len());
                self.cut(text, &mut items, sink.columns().most_in_row(), line)?;
                match items.len() == self.fields.len() {
                    true => sink.row(line, self.read(&mut items)),
                    false => {
                        let (expected, found) = (self.fields.len(), items.len());
                        sink.reject(line, format!("expected {expected} fields and found {found}: {}", quoted(text)));
                    }
                }
            }
        }
    }

    fn obey(&mut self, comment: &str, line: u64, sink: &mut dyn Sink) -> Result<(), ReadError> {
        if let Some((_, list)) = field_list(comment) {
            self.separator = [b'\t', b','].into_iter().find(|mark| list.as_bytes().contains(mark)).unwrap_or(b' ');
            let names: Vec<&str> =
                list.split(char::from(self.separator)).map(str::trim).filter(|it| !it.is_empty()).collect();
            let has_clock = !self.is_zeek && names.contains(&"time");
            self.fields.clear();
            for name in names {
                self.fields.push(match name {
                    "date" if has_clock => (None, Kind::Date),
                    "time" if has_clock => (sink.columns().index(name, line)?, Kind::Clock),
                    "sc-status" => (sink.columns().index(name, line)?, Kind::Status),
                    _ => (sink.columns().index(name, line)?, Kind::Any),
                });
            }
        } else if let Some(types) = comment.strip_prefix("#types\t") {
            for ((_, kind), name) in self.fields.iter_mut().zip(types.split('\t')) {
                *kind = match name {
                    "bool" => Kind::Flag,
                    "time" | "interval" | "count" | "int" | "double" | "port" => Kind::Any,
                    _ => Kind::Text,
                };
            }
        } else if let Some(date) = comment.strip_prefix("#Date:") {
            date.split_whitespace().next().unwrap_or_default().clone_into(&mut self.date);
        } else if let Some(format) = comment.strip_prefix("#Time Format:") {
            self.is_local = format.trim().eq_ignore_ascii_case("local");
        }
        Ok(())
    }

    fn cut<'a>(&self, text: &'a str, items: &mut Vec<Item<'a>>, most: usize, line: u64) -> Result<(), ReadError> {
        let item = |text: Cow<'a, str>| Item { column: 0, text, is_string: false };
        // Some servers name the fields between spaces, and write them between tabs.
        if self.separator == b'\t' || self.separator == b' ' && text.split('\t').count() == self.fields.len().max(2) {
            items.extend(text.split('\t').take(most + 1).map(|value| item(value.into())));
        } else if self.separator == b',' {
            let record = take_record(&mut Rest { text, line, is_last: true }, b',', items, most)?;
            items.truncate(if matches!(record, Some((Record::Cells, _))) { usize::MAX } else { 0 });
        } else {
            let mut rest = text;
            while !rest.is_empty() && items.len() <= most {
                items.push(item(take_value(&mut rest)));
            }
        }
        Ok(())
    }

    fn read<'i, 'a>(&self, items: &'i mut Vec<Item<'a>>) -> &'i [Item<'a>] {
        let date = self.fields.iter().position(|(_, kind)| *kind == Kind::Date).map(|at| items[at].text.clone());
        let date = date.as_deref().unwrap_or(&self.date);
        let mut fields = self.fields.iter();
        items.retain_mut(|item| {
            let Some(&(Some(column), kind)) = fields.next() else { return false };
            item.column = column;
            match (kind, &*item.text) {
                (_, "-") => item.text = "".into(),
                (_, "(empty)") if self.is_zeek => (item.text, item.is_string) = ("".into(), kind == Kind::Text),
                (Kind::Clock, clock) if !date.is_empty() && clock.contains(':') && !clock.contains(['-', '/']) => {
                    item.text = format!("{date} {clock}{}", if self.is_local { "" } else { "Z" }).into();
                }
                (Kind::Flag, flag @ ("T" | "F")) => item.text = if flag == "T" { "true" } else { "false" }.into(),
                (Kind::Status, digits) if digits.starts_with('0') => {
                    item.text = without_padding(digits).to_owned().into()
                }
                (Kind::Text, _) => item.is_string = true,
                _ => {}
            }
            true
        });
        items
    }
}

/// The directive that names the fields, and their names.
fn field_list(comment: &str) -> Option<(&'static str, &str)> {
    let zeek = || Some(("#fields", comment.strip_prefix("#fields\t")?));
    comment.strip_prefix("#Fields:").map(|list| ("#Fields", list.trim())).or_else(zeek)
}

/// Takes a word, or a string in which a quote is doubled, and the blanks after it.
fn take_value<'a>(rest: &mut &'a str) -> Cow<'a, str> {
    let text = *rest;
    let mut is_quoted = false;
    let is_end = |byte: u8| {
        is_quoted ^= byte == b'"' && text.starts_with('"');
        !is_quoted && matches!(byte, b' ' | b'\t')
    };
    let (value, after) = text.split_at(text.bytes().position(is_end).unwrap_or(text.len()));
    *rest = after.trim_start_matches([' ', '\t']);
    match value.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')) {
        Some(inside) if inside.contains('"') => inside.replace("\"\"", "\"").into(),
        inside => inside.unwrap_or(value).into(),
    }
}
