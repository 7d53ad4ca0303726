//! Which functions suit a column, judged from its name and a sample of its values.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use podium_data::{Field, Type, Value};
use podium_language::expr::{Arg, Env, Kernel, function};
use podium_language::syntax::{quote_name, quote_text};
use serde_json::Value as Json;

const MESSAGE_WORDS: [&str; 8] = ["message", "msg", "log", "line", "error", "err", "exception", "reason"];
const STATUS_WORDS: [&str; 3] = ["status", "response", "http"];
/// With no more different values than this, a column makes a fair board as it is.
const FEW_VALUES: usize = 20;
const MOST_PARAMETERS: usize = 4;
const MOST_JSON_PATHS: usize = 8;
const LONGEST_KEY: usize = 40;
/// Longer values are not looked at, so an offer is quick whatever the data.
const LONGEST_VALUE: usize = 16 << 10;

pub struct Suggestion {
    pub name: String,
    /// How many different values it has in the sample, if it makes a better board than its column.
    pub improves: Option<usize>,
}

/// `values` are all different, and none is NULL.
pub fn suggestions(field: &Field, values: &[Value], is_feed: bool) -> Vec<Suggestion> {
    let texts = values.iter().map(Value::to_string).filter(|text| text.len() <= LONGEST_VALUE && text != "-");
    let sample = Sample { field, texts: texts.collect(), is_feed };
    match field.ty {
        _ if sample.texts.is_empty() => Vec::new(),
        Type::Int => sample.status().into_iter().collect(),
        Type::Text if sample.share(|text| text.trim_start().starts_with("{\"")) >= 0.25 => sample.json_values(),
        Type::Text => match sample.status().or_else(|| sample.agent()).or_else(|| sample.network()) {
            Some(only) => vec![only],
            None => sample.message_kind().into_iter().chain(sample.parts_of_urls()).collect(),
        },
        _ => Vec::new(),
    }
}

pub fn is_the_message(field: &Field) -> bool {
    ["message", "msg"].iter().any(|name| field.name.eq_ignore_ascii_case(name))
}

struct Sample<'a> {
    field: &'a Field,
    texts: Vec<String>,
    /// A feed is judged by its first events, which may have nothing to mask.
    is_feed: bool,
}

impl Sample<'_> {
    fn share(&self, test: impl Fn(&str) -> bool) -> f64 {
        self.texts.iter().filter(|text| test(text)).count() as f64 / self.texts.len() as f64
    }

    fn is_called(&self, words: &[&str]) -> bool {
        let name = self.field.name.to_lowercase();
        name.split(|it: char| !it.is_alphanumeric())
            .any(|part| words.iter().any(|word| part == *word || part.strip_suffix("code") == Some(word)))
    }

    fn suggest(&self, function: &str, constant: Option<String>) -> Suggestion {
        let rest = constant.map(|constant| format!(", {constant}")).unwrap_or_default();
        Suggestion { name: format!("{function}({}{rest})", quote_name(&self.field.name)), improves: None }
    }

    /// What a function of one string makes of each value.
    fn results(&self, function: &str) -> Vec<String> {
        let kernel = Kernel::resolve(function, &[Arg::from(Type::Text)]).expect("it takes a string");
        let mut env = Env::default();
        let result = |text: &String| {
            let cell = kernel.apply(&[env.pool.intern(text)], &mut env);
            env.pool.value(cell, Type::Text).to_string()
        };
        self.texts.iter().map(result).collect()
    }

    /// `None` if the function changes no value, and no more are to come.
    fn grouping(&self, function: &str, is_wanted: bool) -> Option<Suggestion> {
        let results = self.results(function);
        let groups = results.iter().collect::<HashSet<_>>().len();
        let is_better = is_wanted || self.texts.len() > FEW_VALUES && 2 * groups <= self.texts.len();
        let suggestion = Suggestion { improves: is_better.then_some(groups), ..self.suggest(function, None) };
        (self.is_feed || results != self.texts).then_some(suggestion)
    }

    fn status(&self) -> Option<Suggestion> {
        let is_status = |text: &str| matches!(text.parse(), Ok(100..600u16));
        (self.is_called(&STATUS_WORDS) && self.share(is_status) >= 0.5).then(|| self.suggest("status_class", None))
    }

    /// It is not tried on the sample, since its first call is slow.
    fn agent(&self) -> Option<Suggestion> {
        let is_named = self.is_called(&["agent", "useragent", "ua"]) && self.share(|text| text.contains('/')) >= 0.5;
        let suits = is_named || self.share(|text| text.starts_with("Mozilla/")) >= 0.25;
        let improves = Some(self.texts.len());
        (suits && function("agent_name").is_some()).then(|| Suggestion { improves, ..self.suggest("agent_name", None) })
    }

    fn network(&self) -> Option<Suggestion> {
        let address =
            |text: &str| text.parse().ok().or_else(|| text.parse().ok().map(|it: std::net::SocketAddr| it.ip()));
        let is_v4 = |text: &str| address(text).is_some_and(|ip| ip.to_canonical().is_ipv4());
        // More than 32 bits would be a fault for each IPv4 address.
        let bits = if self.share(is_v4) > 0.0 { "24" } else { "48" };
        (self.share(|text| address(text).is_some()) >= 0.5).then(|| self.suggest("network", Some(bits.into())))
    }

    fn message_kind(&self) -> Option<Suggestion> {
        let has_words = |count: usize| self.share(|text| text.split_whitespace().nth(count - 1).is_some());
        if self.is_called(&MESSAGE_WORDS) && has_words(2) > 0.0 {
            return self.grouping("message_kind", is_the_message(self.field));
        }
        let is_prose = has_words(4) >= 0.5 && !self.is_called(&["title", "name"]);
        is_prose.then(|| self.grouping("message_kind", false)).flatten().filter(|it| it.improves.is_some())
    }

    fn parts_of_urls(&self) -> Vec<Suggestion> {
        let is_url = |text: &str| {
            text.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(|it| it.is_alphabetic() || it == '-'))
        };
        let is_place = |text: &str| is_url(text) || text.starts_with('/');
        let has_places = self.share(is_place) >= 0.5;
        let has_queries = !has_places && self.share(|text| text.contains('=') && !text.contains(' ')) >= 0.75;
        if !has_places && !has_queries {
            return Vec::new();
        }
        let mut found = Vec::new();
        found.extend((self.share(is_url) >= 0.25).then(|| self.suggest("url_host", None)));
        found.extend(has_places.then(|| self.grouping("route", false)).flatten());
        let queries = self
            .texts
            .iter()
            .filter_map(|text| if has_queries { Some(&**text) } else { Some(text.split_once('?')?.1) });
        let keys =
            queries.flat_map(|query| query.split('&')).filter_map(|pair| Some(pair.split_once('=')?.0.to_owned()));
        let keys = commonest(keys.filter(|key| is_plain(key) && !key.contains(['%', '+'])), MOST_PARAMETERS);
        found.extend(keys.iter().map(|key| self.suggest("url_param", Some(quote_text(key)))));
        found.extend((self.results("url_decode") != self.texts).then(|| self.suggest("url_decode", None)));
        found
    }

    fn json_values(&self) -> Vec<Suggestion> {
        let mut paths = Vec::new();
        for json in self.texts.iter().filter_map(|text| serde_json::from_str(text).ok()) {
            note_paths(&json, "$", &mut paths);
        }
        let paths = commonest(paths.into_iter(), MOST_JSON_PATHS);
        paths.iter().map(|path| self.suggest("json_value", Some(quote_text(path)))).collect()
    }
}

fn is_plain(key: &str) -> bool {
    (1..=LONGEST_KEY).contains(&key.len()) && !key.contains(|it: char| it == '"' || it.is_control())
}

fn note_paths(json: &Json, path: &str, paths: &mut Vec<String>) {
    for (key, value) in json.as_object().into_iter().flatten().filter(|(key, _)| is_plain(key)) {
        let is_word = key.chars().all(|it| it.is_alphanumeric() || it == '_');
        let path = if is_word { format!("{path}.{key}") } else { format!("{path}.\"{key}\"") };
        match value {
            Json::Object(_) => note_paths(value, &path, paths),
            Json::Array(_) | Json::Null => {}
            _ => paths.push(path),
        }
    }
}

fn commonest(all: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    all.for_each(|it| *counts.entry(it).or_default() += 1);
    let mut counted: Vec<_> = counts.into_iter().collect();
    counted.sort_by_key(|&(_, count)| Reverse(count));
    counted.into_iter().take(most).map(|(it, _)| it).collect()
}
