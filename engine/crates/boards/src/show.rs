//! Numbers, times and durations as people read them.

use podium_data::calendar;
use podium_data::words::grouped;
use podium_data::zones::TimeZone;
use podium_data::{Decimal, Field, MICROS_PER_SECOND, Micros, Value};
use podium_model::{Column, EMPTY_NAME, Millis, Number};

pub const SECOND: Micros = MICROS_PER_SECOND;
pub const MINUTE: Micros = 60 * SECOND;
pub const HOUR: Micros = 60 * MINUTE;
pub const DAY: Micros = 24 * HOUR;
/// A cell on screen is cut here. Exports are whole.
const SHOWN_CHARS: usize = 500;

pub fn to_millis(micros: Micros) -> Millis {
    micros as f64 / 1000.0
}

/// Bounded far beyond any date, so that sums and differences of times cannot overflow.
pub fn to_micros(millis: Millis) -> Micros {
    ((millis * 1000.0).round() as Micros).clamp(Micros::MIN / 8, Micros::MAX / 8)
}

pub fn to_float(value: &Value) -> Option<f64> {
    match value {
        Value::Int(value) => Some(*value as f64),
        Value::Float(value) => Some(*value),
        Value::Decimal(value) => Some(value.to_float()),
        Value::Interval(micros) => Some(*micros as f64 / SECOND as f64),
        _ => None,
    }
}

/// A measure. Floats get two places, so that a column of them lines up; small ones keep three digits.
pub fn measure(value: &Value, zone: &TimeZone) -> Number {
    let text = match *value {
        Value::Null => "–".to_owned(),
        Value::Int(_) | Value::Decimal(_) => grouped(&value.to_string()),
        Value::Float(float) if float != 0.0 && !(1e-6..1e15).contains(&float.abs()) => format!("{float:.2e}"),
        Value::Float(float) if float != 0.0 && float.abs() < 0.1 => {
            format!("{float:.*}", (2.0 - float.abs().log10().floor()) as usize)
        }
        Value::Float(float) => grouped(&format!("{float:.2}")),
        _ => label(value, zone),
    };
    Number { value: to_float(value), text }
}

/// A sum such as 0.1 + 0.2 misses the decimal that was meant in its last digits. Any other float stays as it is.
pub fn without_binary_error(float: f64) -> f64 {
    let rounded = |places: usize| format!("{float:.places$e}").parse().unwrap_or(float);
    if float.abs() < 1e12 && rounded(14) == rounded(12) { rounded(14) } else { float }
}

/// How far apart two measures are, exactly where they are exact.
pub fn distance(a: &Value, b: &Value, zone: &TimeZone) -> Number {
    let exact =
        |a: i128, b: i128, scale| a.checked_sub(b).map(|units| Value::Decimal(Decimal { units: units.abs(), scale }));
    let distance = match (a, b) {
        (&Value::Int(a), &Value::Int(b)) => exact(a.into(), b.into(), 0),
        (Value::Decimal(a), Value::Decimal(b)) => exact(a.units, b.units, a.scale),
        _ => to_float(a).zip(to_float(b)).map(|(a, b)| Value::Float((a - b).abs().min(f64::MAX))),
    };
    measure(&distance.unwrap_or(Value::Null), zone)
}

/// A value in a table, unrounded. `None` is NULL.
pub fn cell(value: &Value, zone: &TimeZone) -> Option<String> {
    match value {
        Value::Null => None,
        Value::Time(micros) => Some(calendar::format(*micros, zone, "%Y-%m-%d %H:%M:%S%.f")),
        Value::Text(text) => Some(match text.char_indices().nth(SHOWN_CHARS) {
            Some((cut, _)) => format!("{}…", &text[..cut]),
            None => text.to_string(),
        }),
        _ => Some(value.to_string()),
    }
}

/// A value that names something, and so must never be blank.
pub fn label(value: &Value, zone: &TimeZone) -> String {
    cell(value, zone).filter(|text| !text.trim().is_empty()).unwrap_or_else(|| EMPTY_NAME.to_owned())
}

pub fn columns(fields: &[Field]) -> Vec<Column> {
    let column =
        |field: &Field| Column { name: field.name.clone(), ty: field.ty.to_string(), is_number: field.ty.is_number() };
    fields.iter().map(column).collect()
}

/// A moment, with as much detail as suits data of this span.
pub fn moment(micros: Micros, zone: &TimeZone, span: Micros) -> String {
    let format = match span {
        ..MINUTE => "%Y-%m-%d %H:%M:%S%.3f",
        _ if span < 60 * DAY => "%Y-%m-%d %H:%M:%S",
        _ => "%Y-%m-%d %H:%M",
    };
    calendar::format(micros, zone, format)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_are_grouped_and_rounded() {
        for (value, text) in [
            (Value::Int(-1_234_567), "-1,234,567"),
            (Value::Int(i64::MAX), "9,223,372,036,854,775,807"),
            (Value::Int(999), "999"),
            (Value::Float(1234.5), "1,234.50"),
            (Value::Float(0.001_234_5), "0.00123"),
            (Value::Float(3e20), "3.00e20"),
        ] {
            assert_eq!(measure(&value, &TimeZone::UTC).text, text);
        }
    }
}
