//! Functions of strings. They count characters, from 1.

use crate::expr::Fault;
use crate::expr::call::{Call, Outcome, check_text_size, give_bool};
use crate::expr::function::Types::{Fixed, Rule};
use crate::expr::function::{Function, Types, define};
use podium_data::Cell;
use podium_data::Type::{Bool, Int, Text};

pub const OF_TEXT: Types = Fixed(&[Text], Text);
pub const OF_TWO_TEXTS: Types = Fixed(&[Text, Text], Text);
const OF_TEXT_AND_COUNT: Types = Fixed(&[Text, Int], Text);
const OF_ANYTHING: Types = Rule("any → string", |args| Some((vec![Text; args.len()], Text)));
const TEST: Types = Fixed(&[Text, Text], Bool);

#[rustfmt::skip]
pub static FUNCTIONS: &[Function] = &[
    define("||", "a, b", OF_ANYTHING,
        "The two as strings, joined.",
        concatenate),
    define("concat", "a, ...", OF_ANYTHING,
        "The arguments as strings, joined. NULL if any is NULL.",
        concatenate),
    define("length", "s", Fixed(&[Text], Int),
        "The number of characters.",
        |c| Ok(Cell(c.text(0).chars().count() as i64)))
        .also(&["len", "char_length", "character_length"]),
    define("upper", "s", OF_TEXT,
        "In capitals, by Unicode's rules.",
        |c| c.give_text(&c.text(0).to_uppercase()))
        .also(&["ucase"]),
    define("lower", "s", OF_TEXT,
        "In small letters, by Unicode's rules.",
        |c| c.give_text(&c.text(0).to_lowercase()))
        .also(&["lcase"]),
    define("substring", "s, start [, count]", Fixed(&[Text, Int, Int], Text),
        "`count` characters, or all, from `start`. A start below 1 is taken as 1.",
        |c| c.give_text(split_after(split_after(&c.text(0), c.int(1).max(1) - 1).1, c.int_or(2, i64::MAX)).0))
        .also(&["substr"]),
    define("left", "s, count", OF_TEXT_AND_COUNT,
        "The first `count` characters.",
        |c| c.give_text(split_after(&c.text(0), c.int(1)).0)),
    define("right", "s, count", OF_TEXT_AND_COUNT,
        "The last `count` characters.",
        |c| c.give_text(split_after(&c.text(0), c.text(0).chars().count() as i64 - c.int(1).max(0)).1)),
    define("trim", "s [, characters]", OF_TWO_TEXTS,
        "Without spaces, or any of `characters`, at either end.",
        |c| c.give_text(c.text(0).trim_matches(trimmed(c)))),
    define("ltrim", "s [, characters]", OF_TWO_TEXTS,
        "Without spaces, or any of `characters`, at the start.",
        |c| c.give_text(c.text(0).trim_start_matches(trimmed(c)))),
    define("rtrim", "s [, characters]", OF_TWO_TEXTS,
        "Without spaces, or any of `characters`, at the end.",
        |c| c.give_text(c.text(0).trim_end_matches(trimmed(c)))),
    define("lpad", "s, length [, fill]", Fixed(&[Text, Int, Text], Text),
        "Filled on the left to `length`, with spaces or `fill`. A longer string is cut.",
        |c| pad(c, |text, padding| padding + text)),
    define("rpad", "s, length [, fill]", Fixed(&[Text, Int, Text], Text),
        "Filled on the right to `length`, with spaces or `fill`. A longer string is cut.",
        |c| pad(c, |text, padding| text.to_owned() + &padding)),
    define("abap_alphanum", "s, length", OF_TEXT_AND_COUNT,
        "A string of digits with zeros in front, up to `length`. Any other string is unchanged.",
        alphanum),
    define("replace", "s, old, new", Fixed(&[Text, Text, Text], Text),
        "With every `old` replaced by `new`.",
        replace),
    define("split_part", "s, separator, n", Fixed(&[Text, Text, Int], Text),
        "The `n`th part, counting from the end if `n` is negative; `''` if there is none.",
        split_part),
    define("split_index", "s, separator, n", Fixed(&[Text, Text, Int], Text),
        "The `n`th part, counting from 0 as Flink does; NULL if there is none.",
        split_index),
    define("strpos", "s, part", Fixed(&[Text, Text], Int),
        "Where `part` first starts in `s`, or 0.",
        |c| Ok(Cell(c.text(0).split_once(&*c.text(1)).map_or(0, |(before, _)| before.chars().count() as i64 + 1))))
        .also(&["instr", "locate"]),
    define("starts_with", "s, part", TEST,
        "Whether `s` starts with `part`.",
        |c| give_bool(c.text(0).starts_with(&*c.text(1)))),
    define("ends_with", "s, part", TEST,
        "Whether `s` ends with `part`.",
        |c| give_bool(c.text(0).ends_with(&*c.text(1)))),
    define("contains", "s, part", TEST,
        "Whether `part` is in `s`.",
        |c| give_bool(c.text(0).contains(&*c.text(1)))),
    define("ascii", "s", Fixed(&[Text], Int),
        "The code point of the first character; NULL if there is none.",
        |c| Ok(c.text(0).chars().next().map_or(Cell::NULL, |first| Cell(u32::from(first).into())))),
    define("chr", "code, ...", Fixed(&[Int], Text),
        "The characters with these code points.",
        |c| {
            let characters = c.args.iter().map(|code| char::from_u32(code.0.try_into().ok()?));
            c.give_text(&characters.collect::<Option<String>>().ok_or(Fault::InvalidArgument)?)
        })
        .also(&["char"]),
    define("reverse", "s", OF_TEXT,
        "The characters from last to first.",
        |c| c.give_text(&c.text(0).chars().rev().collect::<String>())),
];

pub(super) fn concatenate(c: &mut Call) -> Outcome {
    let parts = || c.args.iter().map(|&cell| &**c.env.pool.text(cell));
    check_text_size(parts().map(str::len).fold(0, usize::saturating_add))?;
    c.give_text(&parts().collect::<String>())
}

fn to_count(count: i64) -> usize {
    count.max(0).try_into().unwrap_or(usize::MAX)
}

fn split_after(text: &str, characters: i64) -> (&str, &str) {
    text.split_at(text.char_indices().nth(to_count(characters)).map_or(text.len(), |(at, _)| at))
}

fn trimmed(c: &Call) -> impl Fn(char) -> bool + use<> {
    let set = c.optional_text(1);
    move |character| set.as_deref().unwrap_or(" ").contains(character)
}

/// Enough of `fill`, repeated, to bring `text` up to `length` characters.
fn padding(text: &str, length: i64, fill: &str) -> Result<String, Fault> {
    let missing = to_count(length).saturating_sub(text.chars().count());
    check_text_size(missing)?;
    let Some(whole_fills) = missing.checked_div(fill.chars().count()) else { return Ok(String::new()) };
    Ok(fill.repeat(whole_fills) + split_after(fill, (missing % fill.chars().count()) as i64).0)
}

fn pad(c: &mut Call, join: fn(&str, String) -> String) -> Outcome {
    let text = c.text(0);
    let padding = padding(&text, c.int(1), c.optional_text(2).as_deref().unwrap_or(" "))?;
    c.give_text(&join(split_after(&text, c.int(1)).0, padding))
}

fn alphanum(c: &mut Call) -> Outcome {
    let text = c.text(0);
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(c.args[0]);
    }
    c.give_text(&(padding(&text, c.int(1), "0")? + &text))
}

fn replace(c: &mut Call) -> Outcome {
    let (text, old, new) = (c.text(0), c.text(1), c.text(2));
    if old.is_empty() {
        return Ok(c.args[0]);
    }
    check_text_size(text.matches(&*old).count().saturating_mul(new.len()))?;
    c.give_text(&text.replace(&*old, &new))
}

fn split_part(c: &mut Call) -> Outcome {
    let (text, separator) = (c.text(0), c.text(1));
    if separator.is_empty() || c.int(2) == 0 {
        return Err(Fault::InvalidArgument);
    }
    let mut parts = text.split(&*separator);
    let index = if c.int(2) > 0 { c.int(2) - 1 } else { parts.clone().count() as i64 + c.int(2) };
    c.give_text(usize::try_from(index).ok().and_then(|index| parts.nth(index)).unwrap_or(""))
}

fn split_index(c: &mut Call) -> Outcome {
    let (text, separator) = (c.text(0), c.text(1));
    if separator.is_empty() {
        return Err(Fault::InvalidArgument);
    }
    let index = usize::try_from(c.int(2)).ok().filter(|_| !text.is_empty());
    index.and_then(|index| text.split(&*separator).nth(index)).map_or(Ok(Cell::NULL), |part| c.give_text(part))
}
