//! Splits a web server log. Nearly all of its lines are written to the letter, and those are read in one pass, with their
//! columns known by number. Any other line is left to [`access_log`], which gives the same for these.

use super::access::{USUAL, access_log, further_fields, is_text, named, request_parts, without_padding};
use crate::ReadError;
use crate::text::row::{Item, Named, Rest, Sink};

const ESCAPE: u8 = 0x1B;
const TIME_BYTES: usize = "01/May/2024:10:00:00 +0200".len();
const TIME: usize = 2;

struct PlainLine<'a> {
    usual: [&'a str; USUAL.len()],
    virtual_host: Option<&'a str>,
    further: &'a str,
}

/// The unread part of a line.
struct Scan<'a>(&'a str);

impl<'a> Scan<'a> {
    #[inline(always)]
    fn skip(&mut self, expected: &str) -> Option<()> {
        self.0.strip_prefix(expected).map(|rest| self.0 = rest)
    }

    #[inline(always)]
    fn take(&mut self, len: usize) -> Option<&'a str> {
        let taken;
        (taken, self.0) = self.0.split_at_checked(len)?;
        Some(taken)
    }

    #[inline(always)]
    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> Option<&'a str> {
        self.take(self.0.bytes().position(|byte| !test(byte)).unwrap_or(self.0.len())).filter(|it| !it.is_empty())
    }

    /// With the space after it. It has no comma, quote or bracket at its start.
    #[inline(always)]
    fn word(&mut self) -> Option<&'a str> {
        self.take_while(|byte| (b'-'..=b'~').contains(&byte))
            .filter(|word| !word.starts_with('[') && self.skip(" ").is_some())
    }

    #[inline(always)]
    fn count(&mut self) -> Option<&'a str> {
        self.skip(" ")?;
        self.take_while(|byte| byte.is_ascii_digit()).map(without_padding).or_else(|| self.skip("-").map(|()| "-"))
    }

    #[inline(always)]
    fn quoted(&mut self) -> Option<&'a str> {
        if self.skip(" \"-\"").is_some() {
            return Some("-");
        }
        self.skip(" \"")?;
        let inside = self.take(memchr::memchr3(b'"', b'\\', ESCAPE, self.0.as_bytes())?)?;
        self.skip("\"").map(|()| inside)
    }
}

impl<'a> PlainLine<'a> {
    #[inline(always)]
    fn of(line: &'a str) -> Option<Self> {
        let mut scan = Scan(line);
        let (first, second, third) = (scan.word()?, scan.word()?, scan.word()?);
        let (virtual_host, host, user) = match scan.0.starts_with('[') {
            true => (None, first, third),
            false => (Some(first), second, scan.word().filter(|_| third == "-" && second != "-")?),
        };
        scan.skip("[")?;
        let is_odd = |odd: bool, byte: u8| odd | (byte == b']') | (byte == ESCAPE);
        let time = scan.take(TIME_BYTES).filter(|time| !time.bytes().fold(false, is_odd))?;
        scan.skip("]")?;
        let [method, path, query] = request_parts(scan.quoted()?);
        let (status, bytes) = (scan.count()?, scan.count()?);
        let (referer, agent) = if scan.0.is_empty() { ("", "") } else { (scan.quoted()?, scan.quoted()?) };
        let further =
            if scan.0.is_empty() { "" } else { Some(scan.0.trim()).filter(|it| !it.contains(char::from(ESCAPE)))? };
        let usual = [host, user, time, method, path, query, status, bytes, referer, agent];
        Some(PlainLine { usual, virtual_host, further })
    }
}

pub fn split_access_log(rest: &mut Rest, sink: &mut dyn Sink) -> Result<(), ReadError> {
    let (mut items, mut others, mut wanted, mut known_unwanted) = (Vec::new(), Vec::new(), Vec::new(), None);
    let most = sink.columns().most_in_row() - USUAL.len();
    loop {
        let number = rest.line;
        let Some(text) = rest.take_line()? else { return Ok(()) };
        others.clear();
        let line = PlainLine::of(text);
        let line = line.as_ref().filter(|line| {
            others.extend(line.virtual_host.map(|name| named("vhost".into(), name.into(), true)));
            line.further.is_empty() || further_fields(line.further, &mut others, most).is_some()
        });
        let Some(line) = line else {
            let mut alone = Rest { text, line: number, is_last: true };
            super::split(&mut alone, sink, &mut access_log, "not a line of a web server log")?;
            continue;
        };
        let unwanted = sink.unwanted_columns();
        if known_unwanted.replace(unwanted) != Some(unwanted) {
            wanted.clear();
            for (place, name) in USUAL.iter().enumerate() {
                let is_wanted = |&column: &usize| place == TIME || unwanted.unbounded_shr(column as u32) & 1 == 0;
                wanted.extend(sink.columns().index(name, number)?.filter(is_wanted).map(|column| (place, column)));
            }
        }
        items.clear();
        items.extend(wanted.iter().map(|&(place, column)| {
            let Named { text, is_string, .. } = named("".into(), line.usual[place].into(), is_text(place));
            Item { column, text, is_string }
        }));
        for Named { name, text, is_string } in others.drain(..) {
            items.extend(sink.columns().index(name.trim(), number)?.map(|column| Item { column, text, is_string }));
        }
        sink.row(number, &items);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::logs::without_colours;

    #[test]
    fn a_plain_line_reads_as_any_line_does() {
        let lines = [
            r#"10.0.0.7 - ada [01/May/2024:10:00:00 +0200] "GET /a?b=1 HTTP/1.1" 200 51 "http://x/" "curl/8 (é)""#,
            r#"shop:443 ::1 - - [01/May/2024:10:00:00 +0200] "-" 400 - "-" "-" "10.0.0.1" rt=0.2"#,
            r#"h - - [01/May/2024:10:00:00 +0200] "GET / HTTP/2" 304 0"#,
        ];
        let slips = [
            " ",
            "\t",
            "\"",
            "\\",
            "-",
            ",",
            "[",
            "]",
            "] ",
            " [",
            "\u{1B}[1m",
            "\u{A0}",
            "\0",
            "7",
            "0",
            "a",
            "?",
            " HTTP/",
            "",
        ];
        let (mut random, mut plain_lines) = (fastrand::Rng::with_seed(9), 0);
        let spelled = |values: &[Named]| {
            Vec::from_iter(values.iter().map(|it| format!("{}={} {}", it.name, it.text, it.is_string)))
        };
        for round in 0..30_000 {
            let mut text = lines[round % 3].to_owned();
            for _ in 0..round % 4 {
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                let end = text.floor_char_boundary(start + random.usize(..3));
                text.replace_range(start..end, slips[random.usize(..slips.len())]);
            }
            let Some(line) = PlainLine::of(&text) else { continue };
            let usual =
                |(place, text): (usize, &'static str)| named(text.into(), line.usual[place].into(), is_text(place));
            let mut found: Vec<Named> = USUAL.into_iter().enumerate().map(usual).collect();
            found.extend(line.virtual_host.map(|name| named("vhost".into(), name.into(), true)));
            let (cleaned, mut expected) = (without_colours(&text), Vec::new());
            let outcomes =
                [further_fields(line.further, &mut found, 99), access_log(cleaned.trim(), &mut expected, 99)];
            assert_eq!((outcomes[0], spelled(&found)), (outcomes[1], spelled(&expected)), "{text:?}");
            plain_lines += 1;
        }
        assert!(plain_lines > 10_000, "{plain_lines}");
    }
}
