//! The line with which nginx or Apache is told how to write its log.
//!
//! A variable's value runs to the text that follows it in the format, so a line is read in one pass.

use std::borrow::Cow;

use jiff::fmt::strtime::BrokenDownTime;

use super::access::{client_and_proxies, count, request_parts};
use super::stamp;
use crate::text::row::Named;

/// Where the access log has another name for a variable of nginx.
const NGINX_NAMES: [(&str, &str); 15] = [
    ("remote_addr", "host"),
    ("remote_user", "user"),
    ("time_local", "time"),
    ("time_iso8601", "time"),
    ("msec", "time"),
    ("request_method", "method"),
    ("uri", "path"),
    ("args", "query"),
    ("query_string", "query"),
    ("body_bytes_sent", "bytes"),
    ("bytes_sent", "bytes"),
    ("http_referer", "referer"),
    ("http_user_agent", "agent"),
    ("host", "vhost"),
    ("server_name", "vhost"),
];
/// Each of Apache's letters, as the variable of nginx that has the same meaning, if there is one.
const APACHE_LETTERS: [(char, &str); 28] = [
    ('a', "remote_addr"),
    ('A', "server_addr"),
    ('b', "body_bytes_sent"),
    ('B', "body_bytes_sent"),
    ('D', "request_time_us"),
    ('f', "request_filename"),
    ('h', "remote_addr"),
    ('H', "server_protocol"),
    ('I', "request_length"),
    ('k', "connection_requests"),
    ('l', "ident"),
    ('L', "request_id"),
    ('m', "request_method"),
    ('O', "bytes_sent"),
    ('p', "server_port"),
    ('P', "pid"),
    ('q', "query_string"),
    ('r', "request"),
    ('R', "handler"),
    ('s', "status"),
    ('S', "bytes_transferred"),
    ('t', "time_local"),
    ('T', "request_time"),
    ('u', "remote_user"),
    ('U', "uri"),
    ('v', "server_name"),
    ('V', "host"),
    ('X', "connection_status"),
];
/// These stay text even if they look like numbers.
const TEXT_COLUMNS: [&str; 8] = ["host", "user", "method", "path", "query", "referer", "agent", "vhost"];

#[derive(Clone, Debug, Default)]
pub struct FormatLine {
    /// Before the first variable.
    opening: String,
    variables: Vec<Variable>,
}

#[derive(Clone, Debug)]
struct Variable {
    /// As nginx calls it.
    name: String,
    column: String,
    /// Of Apache's `%{format}t`.
    time_format: Option<String>,
    /// `$args` is joined to it, for which nginx writes a dash if there are none.
    ends_in_args: bool,
    /// The text up to the next variable.
    then: String,
}

impl FormatLine {
    /// The format may still be in its directive, as copied from a configuration.
    pub fn new(text: &str) -> Result<FormatLine, String> {
        let (text, mut format) = (unquoted(text.trim()), FormatLine::default());
        let is_nginx =
            text.split('$').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '{'));
        let mut rest = text.as_str();
        while let Some(first) = rest.chars().next() {
            rest = &rest[first.len_utf8()..];
            match first {
                '$' if is_nginx => format.take_nginx(&mut rest)?,
                '%' if !is_nginx => format.take_apache(&mut rest)?,
                '\\' if let Some(after) = rest.strip_prefix(['t', '"', '\\']) => {
                    format.literal(if rest.starts_with('t') { "\t" } else { &rest[..1] });
                    rest = after;
                }
                _ => format.literal(first.encode_utf8(&mut [0; 4])),
            }
        }
        if format.variables.is_empty() {
            return Err(
                "it has no named group such as (?<who>\\w+), no $variable of nginx and no %letter of Apache".into()
            );
        }
        // nginx writes `$uri$is_args$args`, and Apache `%U%q`.
        format.variables.dedup_by(|next, first| {
            let is_query = matches!(next.name.as_str(), "is_args" | "args" | "query_string");
            let joins = is_query && first.then.is_empty() && matches!(first.name.as_str(), "uri" | "request_uri");
            if joins {
                first.ends_in_args = next.name == "args";
                (first.name, first.then) = ("request_uri".into(), std::mem::take(&mut next.then));
            }
            joins
        });
        let is_open = |it: &Variable| it.then.is_empty() && it.time_format.is_none();
        let runs_on = |pair: &&[Variable]| is_open(&pair[0]) && !matches!(pair[1].name.as_str(), "request_uri" | "uri");
        match format.variables.windows(2).find(runs_on) {
            Some(pair) => {
                Err(format!("nothing stands between `{}` and `{}` to tell them apart", pair[0].name, pair[1].name))
            }
            None => Ok(format),
        }
    }

    fn literal(&mut self, text: &str) {
        self.variables.last_mut().map_or(&mut self.opening, |last| &mut last.then).push_str(text);
    }

    fn add(&mut self, name: &str, time_format: Option<&str>) {
        let usual = NGINX_NAMES.iter().find(|(known, _)| *known == name).map_or(name, |(_, column)| column);
        let is_in_request = |it: &Variable| match it.name.as_str() {
            "request" => ["method", "path", "query"].contains(&usual),
            "request_uri" => ["path", "query"].contains(&usual),
            _ => false,
        };
        let is_free = |column: &String| {
            !self.variables.iter().any(|it| it.column == *column || *column == usual && is_in_request(it))
        };
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let own = if name == "host" { "http_host" } else { name };
        let column = [usual.into(), own.into()].into_iter().chain(numbered).find(is_free).expect("the numbers go on");
        self.variables.push(Variable {
            name: name.into(),
            column,
            time_format: time_format.map(Into::into),
            ends_in_args: false,
            then: String::new(),
        });
    }

    fn take_nginx(&mut self, rest: &mut &str) -> Result<(), String> {
        let len = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        let (name, after) = rest.strip_prefix('{').and_then(|it| it.split_once('}')).unwrap_or(rest.split_at(len));
        if name.is_empty() {
            return Err("a `$` has no name after it".into());
        }
        self.add(&name.to_lowercase(), None);
        *rest = after;
        Ok(())
    }

    fn take_apache(&mut self, rest: &mut &str) -> Result<(), String> {
        let directive = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "<>!,".contains(c));
        let (argument, after) =
            directive.strip_prefix('{').and_then(|it| it.split_once('}')).unwrap_or(("", directive));
        let mut chars = after.chars();
        let letter = chars.next().ok_or("it ends in a `%` with no letter")?;
        *rest = chars.as_str();
        let name = argument.to_lowercase().replace('-', "_");
        let argument = argument.trim_start_matches("begin:").trim_start_matches("end:");
        match (letter, argument) {
            ('%', _) => self.literal("%"),
            ('t', "") => {
                self.literal("[");
                self.add("time_local", None);
                self.literal("]");
            }
            ('t', "sec" | "msec" | "usec") => self.add("msec", None),
            ('t', _) if argument.contains('%') => self.add("time_local", Some(argument)),
            ('t', _) => self.add(&name, None),
            ('T', "ms" | "us") => self.add(&format!("request_time_{name}"), None),
            ('i', _) => self.add(&format!("http_{name}"), None),
            ('o', _) => self.add(&format!("sent_http_{name}"), None),
            ('C', _) => self.add(&format!("cookie_{name}"), None),
            ('e' | 'n' | 'x', _) if !name.is_empty() => self.add(&name, None),
            _ => match APACHE_LETTERS.iter().find(|(known, _)| *known == letter) {
                Some((_, name)) => self.add(name, None),
                None => return Err(format!("`%{letter}` is not a field of Apache's LogFormat")),
            },
        }
        Ok(())
    }

    pub fn read<'a>(&self, line: &'a str, values: &mut Vec<Named<'a>>) -> Option<()> {
        let mut rest = line.strip_prefix(self.opening.trim_start())?;
        let mut is_quoted = self.opening.ends_with('"');
        for (place, variable) in self.variables.iter().enumerate() {
            let is_last = place + 1 == self.variables.len();
            let then = if is_last { variable.then.trim_end() } else { &variable.then };
            let text = variable.take(&mut rest, then, is_quoted, is_last)?;
            rest = rest.strip_prefix(then)?;
            is_quoted = then.ends_with('"');
            variable.add(text, values)?;
        }
        rest.is_empty().then_some(())
    }
}

impl Variable {
    fn take<'a>(&self, rest: &mut &'a str, then: &str, is_quoted: bool, is_last: bool) -> Option<Cow<'a, str>> {
        let text = *rest;
        if let Some(format) = &self.time_format {
            let (time, len) = BrokenDownTime::parse_prefix(format, text).ok()?;
            *rest = text.get(len..)?;
            let instant = time.to_timestamp().map(|it| it.to_string());
            return Some(
                instant.or_else(|_| time.to_datetime().map(|it| it.to_string())).map_or(text[..len].into(), Cow::from),
            );
        }
        // These have spaces of their own.
        let least = match self.name.as_str() {
            "time_local" => stamp::opening(text).map_or(0, |(_, len)| len),
            "request" if then == " " => text.find(" HTTP/").map_or(0, |at| at + 1),
            _ => 0,
        };
        let is_end = |&at: &usize| match &text.as_bytes()[..at] {
            _ if is_quoted => text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0,
            // A list, of proxies or of the servers that were tried: `0.1, 0.2 : 0.3`.
            [.., b','] | [.., b' ', b':'] if then.starts_with(' ') => false,
            _ => !(then == " " && self.name.starts_with("upstream_") && text[at..].starts_with(" : ")),
        };
        let end = match then {
            "" if is_last => text.len(),
            "" => text.find('/')?,
            _ => text[least..].match_indices(then).map(|(at, _)| least + at).find(is_end)?,
        };
        *rest = &text[end..];
        let value = &text[..end];
        Some(if is_quoted && value.contains("\\\"") { value.replace("\\\"", "\"").into() } else { value.into() })
    }

    /// `None` if the value shows that the line is in another format.
    fn add<'a>(&self, text: Cow<'a, str>, values: &mut Vec<Named<'a>>) -> Option<()> {
        let mut add = |column: &str, text: Cow<'a, str>| {
            let text = if text == "-" { "".into() } else { text };
            let is_string = !text.is_empty() && TEXT_COLUMNS.contains(&column);
            values.push(Named { name: column.to_owned().into(), text, is_string });
        };
        let owned = |text: &str| Cow::from(text.to_owned());
        match self.name.as_str() {
            "status" | "body_bytes_sent" | "bytes_sent" => add(&self.column, count(text)?),
            "request" => {
                ["method", "path", "query"]
                    .into_iter()
                    .zip(request_parts(&text))
                    .for_each(|(it, part)| add(it, owned(part)));
            }
            "request_uri" => {
                let without_args = text.strip_suffix('-').filter(|_| self.ends_in_args).unwrap_or(&text);
                let (path, query) = text.split_once('?').unwrap_or((without_args, ""));
                [("path", path), ("query", query)].into_iter().for_each(|(column, part)| add(column, owned(part)));
            }
            "query_string" => add(&self.column, owned(text.trim_start_matches('?'))),
            "remote_addr" => {
                let (client, proxies) = client_and_proxies(&text);
                add(&self.column, owned(client));
                (!proxies.is_empty()).then(|| add("proxies", owned(proxies)));
            }
            _ => add(&self.column, text),
        }
        Some(())
    }
}

/// The format itself, from `log_format main '…' '…';` or `LogFormat "…" combined`, or from the quoted parts alone.
fn unquoted(text: &str) -> String {
    let is_directive = ["log_format ", "LogFormat ", "CustomLog "].iter().any(|word| text.starts_with(word));
    let is_quoted = text.starts_with('\'') && text.trim_end_matches(';').ends_with('\'')
        || text.starts_with('"') && text.contains("\\\"");
    let Some(start) = text.find(['\'', '"']).filter(|_| is_directive || is_quoted) else { return text.into() };
    let (mut format, mut quote, mut chars) = (String::new(), None, text[start..].chars());
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (None, _) => {}
            (Some(_), '\\') => format.extend([c].into_iter().chain(chars.next())),
            (Some(open), _) if c == open => quote = None,
            (Some(_), _) => format.push(c),
        }
    }
    format
}
