//! The escape sequences with which a program colours a terminal.

use std::borrow::Cow;

const ESCAPE: char = '\u{1B}';
const NO_BREAK_SPACE: char = '\u{A0}';

/// Also without the NULs that a crash or a rotation leaves before a line, and the byte-order mark of a joined file.
pub fn without_colours(line: &str) -> Cow<'_, str> {
    let line = line.trim_start_matches(['\0', '\u{FEFF}']);
    // A line that was copied from a web page may have no-break spaces for all its spaces.
    let has = |byte: u8| memchr::memchr(byte, line.as_bytes()).is_some();
    if !has(b' ') && line.matches(NO_BREAK_SPACE).nth(1).is_some() {
        return without_colours(&line.replace(NO_BREAK_SPACE, " ")).into_owned().into();
    }
    if !has(ESCAPE as u8) {
        return line.into();
    }
    let mut parts = line.split(ESCAPE);
    let mut plain = String::from(parts.next().unwrap_or_default());
    parts.for_each(|part| plain.push_str(after_sequence(part)));
    plain.into()
}

/// ECMA-48: a control sequence has parameters and a final byte, and a command such as a link runs to a bell or to
/// the next escape.
fn after_sequence(text: &str) -> &str {
    let rest = match text.as_bytes().first() {
        Some(b'[') => text[1..].trim_start_matches(|c| matches!(c, ' '..='?')),
        Some(b']') => return text.find(['\u{7}', '\n']).map_or("", |end| text[end..].trim_start_matches('\u{7}')),
        _ => text.trim_start_matches(|c| matches!(c, ' '..='/')),
    };
    rest.strip_prefix(|c| matches!(c, '0'..='~')).unwrap_or(rest)
}
