//! logfmt, and the quoted words that other logs share with it.

use std::borrow::Cow;

use crate::text::row::Named;
use podium_data::limits::COLUMNS;

/// `key=value key="a value" flag`.
pub fn logfmt<'a>(mut line: &'a str, values: &mut Vec<Named<'a>>, most: usize) -> Option<()> {
    let mut has_pair = false;
    while !line.is_empty() && values.len() <= most {
        let (name, text) = match take_key(&mut line) {
            Some(key) => {
                has_pair = true;
                (key.into(), take_word(&mut line)?)
            }
            None => (take_word(&mut line).filter(|flag| is_key(flag))?, "true".into()),
        };
        values.push(Named { name, text, is_string: false });
    }
    has_pair.then_some(())
}

pub fn looks_like_logfmt(mut line: &str) -> bool {
    logfmt(line, &mut Vec::new(), COLUMNS).is_some() && take_key(&mut line).is_some()
}

/// The pairs that a message ends in, or is made of. None if it has more bare words among them than pairs.
pub fn trailing_pairs(message: &str) -> Option<Vec<Named<'_>>> {
    let equals = message.find('=')?;
    let start = message[..equals].rfind([' ', '\t']).map_or(0, |space| space + 1);
    let (mut rest, mut pairs, mut bare_words) = (message[start..].trim_end(), Vec::new(), 0);
    while !rest.is_empty() && pairs.len() < COLUMNS {
        match (take_key(&mut rest), take_word(&mut rest)?) {
            (Some(key), text) => pairs.push(Named { name: key.into(), text, is_string: false }),
            (None, _) if pairs.is_empty() => return None,
            (None, _) => bare_words += 1,
        }
    }
    // `a=1, b=2` is a sentence, and its commas would spoil the values.
    let is_prose = pairs.iter().any(|pair| pair.text.ends_with([',', ';']) && !pair.text.contains(' '));
    (2 * bare_words < pairs.len() && !is_prose).then_some(pairs)
}

pub fn is_key(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || matches!(c, '_' | '@'))
        && word.chars().all(|c| c.is_alphanumeric() || "_@.-/#:[]".contains(c))
        && !word.ends_with(':')
        && !word.contains("://")
}

/// Takes `key=`.
pub fn take_key<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (key, after) = rest.split_at(rest.find(['=', ' ', '\t'])?);
    *rest = after.strip_prefix('=').filter(|_| is_key(key))?;
    Some(key)
}

/// Takes a bare or quoted word, and the spaces after it. `None` if a quote does not close.
#[inline]
pub fn take_word<'a>(rest: &mut &'a str) -> Option<Cow<'a, str>> {
    let Some(inside) = rest.strip_prefix('"') else {
        let (word, after) = rest.split_at(rest.bytes().position(|it| it == b' ' || it == b'\t').unwrap_or(rest.len()));
        *rest = after.trim_start();
        return Some(word.into());
    };
    let (mut end, mut has_escapes) = (0, false);
    loop {
        end += memchr::memchr2(b'"', b'\\', inside.as_bytes().get(end..)?)?;
        if inside.as_bytes()[end] == b'"' {
            break;
        }
        (end, has_escapes) = (end + 2, true);
    }
    let (word, with_quotes) = (&inside[..end], &rest[..end + 2]);
    *rest = inside[end + 1..].trim_start();
    if !has_escapes {
        return Some(word.into());
    }
    // Escapes are JSON's, except for a server's `\x16`, which stays as written.
    Some(serde_json::from_str::<String>(with_quotes).unwrap_or_else(|_| word.replace("\\\"", "\"")).into())
}
