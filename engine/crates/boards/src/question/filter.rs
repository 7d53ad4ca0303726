//! A filter as a condition. Its value is read as its column's cells were, or the filter is refused: nothing is ever
//! compared as something that it is not.

use podium_data::calendar;
use podium_data::limits::DECIMAL_DIGITS;
use podium_data::zones::TimeZone;
use podium_data::{Field, Micros, Type, Value};
use podium_formats::{Description, Notation, TypedTime};
use podium_language::syntax::quote_text;
use podium_model::{Filter, Test};
use podium_runtime::Session;

use super::derived::{expression, type_of};
use crate::dates::pinned;
use crate::show::DAY;

/// A float holds this many digits exactly.
const FLOAT_DIGITS: usize = 15;

/// The columns of one input.
pub struct Columns<'a> {
    pub fields: &'a [Field],
    pub is_timed: bool,
    pub plays_as_arrived: bool,
    description: Option<&'a Description>,
    /// The zone that times are shown in, and whether the program runs in it too.
    zone: &'a TimeZone,
    is_program_in_zone: bool,
}

/// What a filter's value stands for, as literals.
enum Operand {
    One(String),
    /// From the first up to, but not including, the second.
    Stretch(String, String),
}

impl<'a> Columns<'a> {
    pub fn of(session: &'a Session, input: &str, zone: &'a TimeZone) -> Self {
        let found = session.loaded().find(|(track, _)| track.input == input);
        Columns {
            fields: found.map_or(&[][..], |(track, _)| track.fields()),
            is_timed: found.is_some_and(|(track, _)| track.is_timed()),
            plays_as_arrived: found.is_some_and(|(track, _)| track.plays_as_arrived()),
            description: found.map(|(_, loaded)| &loaded.description),
            zone,
            is_program_in_zone: *session.zone() == *zone,
        }
    }

    fn notation(&self, column: &str) -> Notation {
        self.description.and_then(|description| description.notation(column)).cloned().unwrap_or_default()
    }

    /// The error is for the person who typed the value.
    pub fn condition(&self, Filter { column, test, value }: &Filter) -> Result<String, String> {
        let ty = type_of(column, self.fields).unwrap_or(Type::Text);
        let (name, typed) = (expression(column, self.fields), value.trim());
        let operand = match test {
            Test::IsEmpty if ty == Type::Text => return Ok(format!("coalesce(trim({name}), '') = ''")),
            Test::IsNotEmpty if ty == Type::Text => return Ok(format!("trim({name}) <> ''")),
            Test::IsEmpty => return Ok(format!("{name} IS NULL")),
            Test::IsNotEmpty => return Ok(format!("{name} IS NOT NULL")),
            _ if typed.is_empty() => return Err("It needs a value.".into()),
            Test::IsOneOf => return self.is_one_of(column, ty, typed),
            Test::Contains if ty == Type::Text => return Ok(contains(&name, unquoted(typed))),
            Test::Contains => return Ok(contains(&format!("CAST({name} AS string)"), typed)),
            _ => self.operand(column, ty, *test, typed)?,
        };
        Ok(match (operand, test) {
            (Operand::One(value), Test::Is) => format!("{name} = {value}"),
            (Operand::One(value), Test::IsNot) => format!("({name} <> {value} OR {name} IS NULL)"),
            (Operand::One(value), Test::AtMost) => format!("{name} <= {value}"),
            (Operand::One(value), Test::Above) => format!("{name} > {value}"),
            (Operand::Stretch(from, to), Test::Is) => format!("{name} >= {from} AND {name} < {to}"),
            (Operand::Stretch(from, to), Test::IsNot) => {
                format!("({name} < {from} OR {name} >= {to} OR {name} IS NULL)")
            }
            (Operand::Stretch(_, to), Test::AtMost) => format!("{name} < {to}"),
            (Operand::Stretch(_, to), Test::Above) => format!("{name} >= {to}"),
            (Operand::One(from) | Operand::Stretch(from, _), Test::Below) => format!("{name} < {from}"),
            (Operand::One(from) | Operand::Stretch(from, _), _) => format!("{name} >= {from}"),
        })
    }

    /// Commas may be part of a number, so where there is a semicolon, only those part the values.
    fn is_one_of(&self, column: &str, ty: Type, typed: &str) -> Result<String, String> {
        let mark = if typed.contains(';') { ';' } else { ',' };
        let digit_at = |at: usize| typed.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        if ty != Type::Text
            && mark == ','
            && typed.match_indices(',').any(|(at, _)| digit_at(at.wrapping_sub(1)) && digit_at(at + 1))
        {
            return Err(
                "A comma between digits may be part of a number. Put a space after it, or use semicolons.".into()
            );
        }
        let literal = |value: &str| match self.operand(column, ty, Test::Is, value)? {
            Operand::One(literal) => Ok(literal),
            Operand::Stretch(..) => Err(format!("{column} holds times. Give a day a filter of its own.")),
        };
        let values = typed.split(mark).map(str::trim).filter(|value| !value.is_empty());
        match values.map(literal).collect::<Result<Vec<_>, String>>()? {
            none if none.is_empty() => Err("It needs a value.".into()),
            literals => Ok(format!("{} IN ({})", expression(column, self.fields), literals.join(", "))),
        }
    }

    fn operand(&self, column: &str, ty: Type, test: Test, typed: &str) -> Result<Operand, String> {
        let notation = self.notation(column);
        let number = || {
            let refusal = format!("{column} holds numbers, such as 1250{}5.", notation.decimal_mark());
            notation.number(typed).and_then(|plain| number_literal(&plain, ty)).ok_or(refusal)
        };
        let literal = match ty {
            Type::Text if !matches!(test, Test::Is | Test::IsNot) && notation.is_quantity(typed) => {
                return Err(format!("{column} holds text, which has no size. Inspect can make it a number."));
            }
            Type::Text | Type::Null => quote_text(unquoted(typed)),
            Type::Bool => {
                let truth = notation.boolean(typed).ok_or_else(|| format!("{column} holds true or false."))?;
                truth.to_string().to_uppercase()
            }
            Type::Time => {
                let refusal = || format!("{column} holds times, such as 2025-04-01 or 1 Apr 2025 14:30.");
                return Ok(self.times(notation.time(typed).ok_or_else(refusal)?, &notation));
            }
            Type::Interval => format!("INTERVAL '{} seconds'", number()?),
            _ => number()?,
        };
        Ok(Operand::One(literal))
    }

    fn times(&self, time: TypedTime, notation: &Notation) -> Operand {
        let instant = |time: Micros| quote_text(&Value::Time(time.min(calendar::RANGE.end - 1)).to_string());
        let local = |local: Micros| match notation.zone_of_dates() {
            Some(zone) => instant(calendar::from_local(local, &zone)),
            // Without an offset it follows the zone, even once the program has been edited by hand.
            None if self.is_program_in_zone && local < calendar::RANGE.end => {
                let pattern = if local % DAY == 0 { "%Y-%m-%d" } else { "%Y-%m-%d %H:%M:%S%.f" };
                quote_text(&calendar::format(local, &TimeZone::UTC, pattern))
            }
            None => instant(calendar::from_local(local, self.zone)),
        };
        match time {
            TypedTime::Day(start) => Operand::Stretch(local(start), local(start + DAY)),
            TypedTime::Local(time) => Operand::One(local(time)),
            TypedTime::Instant(time) => Operand::One(instant(time)),
        }
    }

    /// The filter that keeps the rows with this value.
    pub fn filter_for(&self, column: &str, value: &Value) -> Filter {
        let notation = self.notation(column);
        let (test, value) = match value {
            Value::Null => (Test::IsEmpty, String::new()),
            Value::Text(text) if needs_quotes(text) => (Test::Is, format!("\"{text}\"")),
            Value::Text(text) => (Test::Is, text.to_string()),
            Value::Time(_) => (Test::Is, pinned(value.clone(), notation.zone_of_dates()).to_string()),
            _ => (Test::Is, value.to_string().replace('.', &notation.decimal_mark().to_string())),
        };
        Filter { column: column.to_owned(), test, value }
    }
}

fn inside_quotes(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"')
}

/// Double quotes keep outer spaces, as they do in a file. Around anything else they are part of the value.
fn needs_quotes(text: &str) -> bool {
    std::iter::successors(Some(text), |text| inside_quotes(text)).any(|text| text.is_empty() || text.trim() != text)
}

fn unquoted(typed: &str) -> &str {
    inside_quotes(typed).filter(|inside| needs_quotes(inside)).unwrap_or(typed)
}

fn contains(text: &str, part: &str) -> String {
    let escaped = part.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_");
    let escape = if escaped == part { "" } else { " ESCAPE '\\'" };
    format!("{text} ILIKE {}{escape}", quote_text(&format!("%{escaped}%")))
}

/// `None` if no column could hold it.
fn number_literal(plain: &str, ty: Type) -> Option<String> {
    let float = plain.parse::<f64>().ok().filter(|float| float.is_finite())?;
    let is_short = plain.len() <= usize::from(DECIMAL_DIGITS);
    Some(match plain.parse::<i128>() {
        Ok(integer) if is_short && ty != Type::Float && integer != i128::from(i64::MIN) => integer.to_string(),
        _ if ty != Type::Float && ty != Type::Interval && is_short && plain.len() > FLOAT_DIGITS => {
            let places = plain.split_once('.').map_or(0, |(_, fraction)| fraction.len());
            match plain.contains(['e', 'E']) {
                true => Value::Float(float).to_string(),
                false => format!("CAST('{plain}' AS decimal({DECIMAL_DIGITS},{places}))"),
            }
        }
        _ => Value::Float(float).to_string(),
    })
}
