//! Web server logs in the common and combined formats.

use std::borrow::Cow;

use super::logfmt::{take_key, take_word};
use super::tokens::is_digits;
use crate::text::row::Named;
use podium_data::Type;

/// The columns that every line has.
pub const USUAL: [&str; 10] =
    ["host", "user", "time", "method", "path", "query", "status", "bytes", "referer", "agent"];

/// The type of a column of a web server log that has had no value yet.
pub fn access_log_type(column: &str) -> Type {
    if matches!(column, "status" | "bytes") { Type::Int } else { Type::Text }
}

/// `host ident user [time] "request" status bytes "referer" "agent"`, and any further fields.
pub fn access_log<'a>(line: &'a str, values: &mut Vec<Named<'a>>, most: usize) -> Option<()> {
    let (who, rest) = line.split_once(" [")?;
    let (time, mut rest) = rest.split_once("] ")?;
    let (first, who) = split_addresses(who)?;
    let (second, who) = split_addresses(who)?;
    let (virtual_host, addresses, user) = match who.strip_prefix("- ") {
        Some(user) if second != "-" || user == "-" => (Some(first), second, user),
        _ => (None, first, who),
    };
    let (host, proxies) = client_and_proxies(addresses);
    let request = rest.starts_with('"').then(|| take_word(&mut rest))??;
    let (status, bytes) = (count(take_word(&mut rest)?)?, count(take_word(&mut rest)?)?);
    let [method, path, query] = match request {
        Cow::Borrowed(request) => request_parts(request).map(Cow::from),
        Cow::Owned(request) => request_parts(&request).map(|part| part.to_owned().into()),
    };
    let mut take_quoted = || if rest.starts_with('"') { take_word(&mut rest) } else { Some("".into()) };
    let (referer, agent) = (take_quoted()?, take_quoted()?);
    let usual = [host.into(), user.into(), time.into(), method, path, query, status, bytes, referer, agent];
    values.extend(usual.into_iter().enumerate().map(|(place, text)| named(USUAL[place].into(), text, is_text(place))));
    values.extend(virtual_host.map(|name| named("vhost".into(), name.into(), true)));
    values.extend((!proxies.is_empty()).then(|| named("proxies".into(), proxies.into(), true)));
    further_fields(rest, values, most)
}

/// A status or a size, or the dash that stands for none.
pub fn count(word: Cow<str>) -> Option<Cow<str>> {
    let digits = without_padding(&word);
    (word == "-" || is_digits(&word)).then_some(())?;
    Some(if digits.len() == word.len() { word } else { digits.to_owned().into() })
}

/// Servers write a status of `000` or `009`, whose zeros would make the whole column text.
#[inline]
pub fn without_padding(digits: &str) -> &str {
    &digits[digits.bytes().take(digits.len().saturating_sub(1)).take_while(|&byte| byte == b'0').count()..]
}

pub fn is_text(place_in_usual: usize) -> bool {
    !matches!(place_in_usual, 6 | 7)
}

/// A dash is NULL.
#[inline]
pub fn named<'a>(name: Cow<'a, str>, text: Cow<'a, str>, is_string: bool) -> Named<'a> {
    let is_null = text.is_empty() || text == "-";
    Named { name, text: if is_null { "".into() } else { text }, is_string: is_string && !is_null }
}

/// Those after the agent. It stops once there are more than `most` values.
pub fn further_fields<'a>(mut rest: &'a str, values: &mut Vec<Named<'a>>, most: usize) -> Option<()> {
    let (mut unnamed, mut has_met_quote) = (0, false);
    while !rest.is_empty() && values.len() <= most {
        let name = match take_key(&mut rest) {
            Some(key) if USUAL.contains(&key) => format!("{key}_2").into(),
            Some(key) => key.into(),
            None => {
                unnamed += 1;
                if unnamed == 1 { "extra1".into() } else { format!("extra{unnamed}").into() }
            }
        };
        let (is_bare, word) = (!rest.starts_with('"'), take_word(&mut rest)?);
        // A quote that nothing opened ends an agent or a referer, which an unescaped one has cut short.
        let quote = word.find('"').filter(|_| is_bare && !has_met_quote);
        if quote.is_some_and(|at| word[at..].bytes().all(|byte| byte == b'"')) {
            return None;
        }
        has_met_quote |= quote.is_some();
        values.push(named(name, word, false));
    }
    (values.len() <= most).then_some(())
}

/// Each proxy adds the address that it heard from, so the client's is the first.
pub fn client_and_proxies(addresses: &str) -> (&str, &str) {
    let addresses = addresses.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')).unwrap_or(addresses);
    match addresses.bytes().position(|byte| byte == b',') {
        Some(comma) => (addresses[..comma].trim(), addresses[comma + 1..].trim()),
        None => (addresses, ""),
    }
}

/// Splits at the first space that is not beside a comma, as those in a list of forwarded addresses are.
fn split_addresses(text: &str) -> Option<(&str, &str)> {
    let mut end = 0;
    loop {
        end += text[end..].bytes().position(|byte| byte == b' ')?;
        let rest = text[end..].trim_ascii_start();
        if !text[..end].ends_with(',') && !rest.starts_with(',') {
            return Some((&text[..end], rest));
        }
        end = text.len() - rest.len();
    }
}

/// Method, path and query. What is not a request at all, as scanners send, is kept whole as the path.
#[inline]
pub fn request_parts(request: &str) -> [&str; 3] {
    let is_method = |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'-');
    let Some(space) = request.bytes().position(|byte| byte == b' ').filter(|&at| is_method(&request[..at])) else {
        return ["", request, ""];
    };
    let (method, target) = (&request[..space], &request[space + 1..]);
    let is_protocol = |&start: &usize| target.as_bytes()[start..].starts_with(b" HTTP/");
    // Nearly always it is ` HTTP/1.1` or the like.
    let usual = target.len().checked_sub(9).filter(is_protocol);
    let protocol = usual.or_else(|| (0..target.len()).rfind(is_protocol));
    let target = protocol.map_or(target, |start| &target[..start]);
    memchr::memchr(b'?', target.as_bytes())
        .map_or([method, target, ""], |at| [method, &target[..at], &target[at + 1..]])
}
