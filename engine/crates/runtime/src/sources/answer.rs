//! Where the rows are in the JSON that a polled address answers with.
//!
//! An API may wrap its list in objects, and the list may be short or empty. So the place where rows were first found
//! is remembered, and an answer without that place, such as an error's, is not taken for an empty list.

use std::collections::BTreeMap;

use podium_formats::quoted;
use serde_json::value::RawValue;

const DEEPEST_LIST: usize = 3;
/// Keys that name a row itself, and not something that it is about, as `user_id` does.
const ID_KEYS: [&str; 6] = ["id", "_id", "uuid", "guid", "event_id", "eventid"];

type Members<'a> = BTreeMap<String, &'a RawValue>;

fn members(json: &str) -> Members<'_> {
    serde_json::from_str(json).unwrap_or_default()
}

/// The key and the value, as it is written.
pub fn id_of(row: &str) -> Option<(String, &str)> {
    let members = members(row);
    let found = ID_KEYS.iter().find_map(|id| members.iter().find(|(key, _)| key.eq_ignore_ascii_case(id)))?;
    Some((found.0.clone(), found.1.get())).filter(|(_, value)| *value != "null")
}

#[derive(Default)]
pub struct Answers {
    /// The keys that lead to the list. Empty for an answer that is a list.
    path: Option<Vec<String>>,
}

impl Answers {
    pub fn path(&self) -> Option<&[String]> {
        self.path.as_deref()
    }

    /// The error is the reason for rejecting the whole answer.
    pub fn rows<'a>(&mut self, answer: &'a str) -> Result<Vec<&'a str>, String> {
        let values = serde_json::Deserializer::from_str(answer).into_iter::<&RawValue>();
        let values: Vec<&str> = (values.map(|value| value.map(RawValue::get)).collect::<Result<_, _>>())
            .map_err(|_| format!("the answer is not JSON: {}", quoted(answer.trim())))?;
        if let (None, &[only]) = (&self.path, &values[..]) {
            self.path = find_list(only);
        }
        let Some(path) = &self.path else { return Ok(values) };
        let list = path.iter().try_fold(answer, |json, key| Some(members(json).remove(key)?.get()));
        // Some languages write an empty list as `null`.
        let rows = list.and_then(|list| serde_json::from_str::<Option<Vec<&RawValue>>>(list).ok());
        let rows =
            rows.ok_or_else(|| format!("the answer lacks the list that earlier ones had: {}", quoted(answer.trim())))?;
        Ok(rows.into_iter().flatten().map(RawValue::get).collect())
    }
}

/// `None` for an object that is a row itself.
fn find_list(json: &str) -> Option<Vec<String>> {
    if json.starts_with('[') {
        return Some(Vec::new());
    }
    let mut lists = Vec::new();
    note_lists(json, &mut Vec::new(), &mut lists);
    let has_id = id_of(json).is_some();
    let judged = lists.into_iter().filter_map(|(path, list)| {
        let is_usual = path.last().is_some_and(|key| podium_formats::is_list_key(key));
        let (first, is_most) = (list[1..].trim_start().bytes().next(), 2 * list.len() > json.len());
        let holds_rows = match first {
            Some(b'{') => is_usual && is_most || !has_id && (is_usual || is_most || members(json).len() <= 3),
            Some(b']') => is_usual && !has_id,
            _ => false,
        };
        holds_rows.then_some(((is_usual, list.len()), path))
    });
    judged.max().map(|(_, path)| path)
}

fn note_lists<'a>(json: &'a str, path: &mut Vec<String>, lists: &mut Vec<(Vec<String>, &'a str)>) {
    if json.starts_with('[') {
        lists.push((path.clone(), json));
    } else if json.starts_with('{') && path.len() < DEEPEST_LIST {
        for (key, value) in members(json).into_iter().filter(|(key, _)| key != "errors") {
            path.push(key);
            note_lists(value.get(), path, lists);
            path.pop();
        }
    }
}
