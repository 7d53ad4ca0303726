//! JSON Lines, arrays of objects, and lists inside an object, as in GeoJSON.
//!
//! This file finds where each object ends, so that an array of any size is read a row at a time and a broken
//! object costs only itself. `serde_json` parses each one.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::row::{Named, Rest, Sink, is_fence};
use super::{Notice, ReadError};
use crate::quoted;
use podium_data::limits::{COLUMNS, NESTING_DEPTH, ROW_BYTES};

/// Whether an object that wraps a list usually keeps it under this key.
pub fn is_list_key(key: &str) -> bool {
    ["features", "data", "items", "results", "events", "rows", "records", "value"]
        .contains(&key.to_lowercase().as_str())
}

#[derive(Clone, Debug, Default)]
pub struct Json {
    /// The key, with its quotes, of the list that holds the rows.
    list_key: Option<String>,
    wrapper: Wrapper,
    in_list: bool,
    /// Spaces since the last line end.
    indent: usize,
}

/// What a log adds to the reading of its JSON.
pub trait Company {
    fn amend(&mut self, values: &mut Vec<Named>);

    /// Takes a line that is not JSON. False if it is to be rejected.
    fn take_line(&mut self, line: u64, text: &str, sink: &mut dyn Sink) -> Result<bool, ReadError>;
}

/// Walks over the object around a list.
#[derive(Clone, Debug, Default)]
struct Wrapper {
    depth: usize,
    last_string: String,
}

impl Wrapper {
    /// Takes text up to and including the next `[` that is a value of the outer object.
    fn reach_list(&mut self, rest: &mut Rest) -> Result<bool, ReadError> {
        while let Some(first) = rest.text.chars().next() {
            let len = match first {
                '"' if let Some(len) = string_len(rest.text.as_bytes()) => len,
                '"' if !rest.is_last => break,
                _ => first.len_utf8(),
            };
            let token = rest.take(len)?;
            match first {
                '"' if self.depth == 1 => token.clone_into(&mut self.last_string),
                '{' | '[' => self.depth += 1,
                '}' | ']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if first == '[' && self.depth == 2 {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The length of the string that `bytes` opens with, up to its closing quote or the end of its line.
fn string_len(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr3(b'"', b'\\', b'\n', bytes.get(at..)?)?;
        match bytes[at] {
            b'"' => return Some(at + 1),
            b'\n' => return Some(at),
            _ => at += if *bytes.get(at + 1)? == b'\n' { 1 } else { 2 },
        }
    }
}

impl Json {
    pub fn find(head: &str, is_file: bool) -> Json {
        let start = head.find(['{', '[']).unwrap_or(0);
        let (document, after) = head[start..].split_at(value_len(&head[start..], 0, true).unwrap_or(0));
        let is_alone = is_file && !after.contains('{');
        let mut rest = Rest { text: document, line: 1, is_last: true };
        let mut wrapper = Wrapper::default();
        while document.starts_with('{') && wrapper.reach_list(&mut rest) == Ok(true) {
            let key = wrapper.last_string.trim_matches('"');
            let holds_objects = rest.text.trim_start().starts_with('{');
            let is_usual = is_list_key(key);
            let is_geojson = key == "features" && document.contains("\"FeatureCollection\"");
            if is_geojson || is_alone && holds_objects && (is_usual || 4 * rest.text.len() > 3 * document.len()) {
                return Json { list_key: Some(wrapper.last_string), ..Json::default() };
            }
        }
        Json::default()
    }

    pub fn notice(&self) -> Option<Notice> {
        let key = self.list_key.as_ref()?.trim_matches('"');
        (key != "features").then(|| Notice::new(format!("the rows are those of the list {}", quoted(key)), None))
    }

    pub fn split(
        &mut self,
        rest: &mut Rest,
        sink: &mut dyn Sink,
        mut log: Option<&mut dyn Company>,
    ) -> Result<(), ReadError> {
        let (mut values, most) = (Vec::new(), sink.columns().most_in_row());
        while let Some(&first) = rest.text.as_bytes().first() {
            if let Some(key) = self.list_key.as_ref().filter(|_| !self.in_list) {
                if !self.wrapper.reach_list(rest)? {
                    return Ok(());
                }
                self.in_list = self.wrapper.last_string == *key;
                continue;
            }
            let line = rest.line;
            match first {
                b'\n' => self.indent = 0,
                b' ' | b'\t' => self.indent += 1,
                b',' | 0x1E => {}
                b'[' if !self.in_list => match rest.text[1..].trim_start().bytes().next() {
                    None if !rest.is_last => return Ok(()),
                    None | Some(b'{' | b']' | b'[') => self.in_list = true,
                    Some(_) if other_line(rest, sink, &mut log)? => continue,
                    Some(_) => return Ok(()),
                },
                b']' => {
                    self.wrapper.depth = self.wrapper.depth.saturating_sub(1);
                    self.in_list = false;
                }
                _ if first == b'{' || self.in_list => {
                    let Some(len) = value_len(rest.text, self.indent, rest.is_last) else { return Ok(()) };
                    let text = rest.take(len)?;
                    let mut name_bytes = 0;
                    match flatten(text, "", 1, &mut name_bytes, &mut values, most) {
                        Ok(()) => {
                            log.iter_mut().for_each(|log| log.amend(&mut values));
                            sink.named_row(line, &mut values)?;
                        }
                        Err(_) if values.len() > most => return Err(ReadError::TooManyColumns { line }),
                        Err(fault) => sink.reject(line, format!("{fault}: {}", quoted(text))),
                    }
                    values.clear();
                    continue;
                }
                _ if rest.text.starts_with('\u{FEFF}') => {
                    rest.take('\u{FEFF}'.len_utf8())?;
                    continue;
                }
                _ if other_line(rest, sink, &mut log)? => continue,
                _ => return Ok(()),
            }
            rest.take_counted(1, (first == b'\n').into())?;
        }
        if rest.is_last && std::mem::take(&mut self.in_list) {
            self.wrapper = Wrapper::default();
            sink.reject(rest.line, "the JSON list is cut short: it has no closing `]`".into());
        }
        Ok(())
    }
}

/// False if the line has not ended yet.
fn other_line(rest: &mut Rest, sink: &mut dyn Sink, log: &mut Option<&mut dyn Company>) -> Result<bool, ReadError> {
    let line = rest.line;
    let Some(len) = rest.text.find('\n').or(rest.is_last.then_some(rest.text.len())) else { return Ok(false) };
    let text = rest.take(len)?.trim();
    if !text.is_empty()
        && !is_fence(text)
        && !text.starts_with("//")
        && !log.as_mut().map_or(Ok(false), |log| log.take_line(line, text, sink))?
    {
        sink.reject(line, format!("not a JSON object: {}", quoted(text)));
    }
    Ok(true)
}

/// The length of the value that `text` opens with, or `None` if more text is needed to tell.
///
/// A broken value ends before the first line that cannot belong to it, going by that line's indent and first
/// character.
fn value_len(text: &str, indent: usize, is_last: bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let all = is_last.then_some(bytes.len());
    let is_spread = bytes.get(1) == Some(&b'\n');
    let (mut at, mut depth, mut previous) = (0, 0usize, b' ');
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => {
                let Some(len) = string_len(&bytes[at..]) else { return all };
                at += len - 1;
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b',' | b']' | b'\n' if depth == 0 => return Some(at),
            b'}' | b']' => depth = depth.saturating_sub(1),
            b'\n' => {
                let Some(next_indent) = bytes[at + 1..].iter().position(|byte| !matches!(byte, b' ' | b'\t')) else {
                    return all;
                };
                let next = bytes[at + 1 + next_indent];
                let expects_value = is_spread && matches!(previous, b':' | b'[' | b',');
                if next_indent <= indent && !expects_value && !matches!(next, b'"' | b'}' | b']' | b',' | b'\n') {
                    return Some(at);
                }
            }
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            previous = byte;
        }
        at += 1;
    }
    all
}

/// The values of a text that is one whole object.
pub fn object(text: &str) -> Option<Vec<Named<'_>>> {
    let mut values = Vec::new();
    (text.starts_with('{') && text.ends_with('}'))
        .then(|| flatten(text, "", 1, &mut 0, &mut values, COLUMNS).ok())??;
    Some(values)
}

/// Adds an object's values to `values`, those of nested objects under names such as `a.b`.
fn flatten<'a>(
    object: &'a str,
    prefix: &str,
    depth: usize,
    name_bytes: &mut usize,
    values: &mut Vec<Named<'a>>,
    most_values: usize,
) -> Result<(), String> {
    let too_deep = || format!("JSON nested deeper than the limit of {NESTING_DEPTH}");
    if !object.starts_with('{') {
        return Err("not a JSON object".into());
    }
    if depth == 1 && object.len() > 2 * NESTING_DEPTH && nesting(object) > NESTING_DEPTH {
        return Err(too_deep());
    }
    for (Key(key), value) in serde_json::from_str::<Members>(object).map_err(broken)?.0 {
        let name = if depth == 1 { key } else { format!("{prefix}.{key}").into() };
        *name_bytes += name.len();
        if *name_bytes > ROW_BYTES || values.len() > most_values {
            return Err(format!("the names of its fields are longer than the limit of {} MiB", ROW_BYTES >> 20));
        }
        let raw = value.get();
        let (text, is_string) = match raw.as_bytes()[0] {
            b'{' => {
                flatten(raw, &name, depth + 1, name_bytes, values, most_values)?;
                continue;
            }
            b'"' if raw.contains('\\') => (serde_json::from_str::<String>(raw).map_err(broken)?.into(), true),
            b'"' => (raw[1..raw.len() - 1].into(), true),
            b'[' => (tokens(raw).filter(|token| !token.trim().is_empty()).collect::<String>().into(), true),
            b'n' => ("".into(), false),
            _ => (raw.into(), false),
        };
        values.push(Named { name, text, is_string });
    }
    Ok(())
}

/// Each string as a whole, and every other character by itself.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let len = if first == '"' { string_len(text.as_bytes()).unwrap_or(text.len()) } else { first.len_utf8() };
        let token;
        (token, text) = text.split_at(len);
        Some(token)
    })
}

fn nesting(text: &str) -> usize {
    let depths = tokens(text).scan(0usize, |depth, token| {
        *depth = match token {
            "{" | "[" => *depth + 1,
            "}" | "]" => depth.saturating_sub(1),
            _ => *depth,
        };
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Without serde's line and column, which count from the object and not from the file.
fn broken(error: serde_json::Error) -> String {
    let message = error.to_string();
    format!("broken JSON ({})", message.split(" at line ").next().unwrap_or_default())
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members in their order, with each value as written, so that long numbers lose no digit.
struct Members<'a>(Vec<(Key<'a>, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::with_capacity(16)))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
