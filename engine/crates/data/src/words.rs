//! Counts and durations as every message words them.

use crate::calendar::MICROS_PER_DAY;
use crate::{MICROS_PER_SECOND, Micros};

const UNITS: [(Micros, &str); 6] = [
    (MICROS_PER_DAY, "day"),
    (3600 * MICROS_PER_SECOND, "hour"),
    (60 * MICROS_PER_SECOND, "minute"),
    (MICROS_PER_SECOND, "second"),
    (1000, "millisecond"),
    (1, "microsecond"),
];

/// The noun as it stands after that count.
fn plural(count: u64, noun: &str) -> String {
    format!("{noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `1 row` or `2310 rows`, for text that a program may read.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {}", plural(count, noun))
}

/// Such as `2,310 rows`.
pub fn counted_grouped(count: u64, noun: &str) -> String {
    format!("{} {}", grouped(&count.to_string()), plural(count, noun))
}

/// Puts commas between the thousands of a plainly written number.
pub fn grouped(number: &str) -> String {
    let unsigned = number.trim_start_matches('-');
    let whole = unsigned.find('.').unwrap_or(unsigned.len());
    let mut text = number[..number.len() - unsigned.len()].to_owned();
    for (index, digit) in unsigned.chars().enumerate() {
        if (1..whole).contains(&index) && (whole - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// In the largest unit that holds it exactly, such as `90 minutes`.
pub fn duration(length: Micros) -> String {
    let (count, unit) = exact_duration(length);
    format!("{count} {unit}")
}

/// The two parts of [`duration`].
pub fn exact_duration(length: Micros) -> (i64, String) {
    let (size, unit) = UNITS.into_iter().find(|(size, _)| length % size == 0).unwrap_or(UNITS[5]);
    (length / size, plural((length / size).unsigned_abs(), unit))
}

/// In its two largest units, such as `1 hour 12 minutes`. Parts of a second are only for what is shorter.
pub fn rough_duration(length: Micros) -> String {
    let largest = UNITS.iter().position(|(size, _)| length >= *size).unwrap_or(5);
    let (size, unit) = UNITS[largest];
    let first = counted_grouped((length / size) as u64, unit);
    match UNITS[..4].get(largest + 1).map(|(part, unit)| (length % size / part, unit)) {
        Some((rest @ 1.., unit)) => format!("{first} {}", counted(rest as u64, unit)),
        _ => first,
    }
}

/// `a, b and c`.
pub fn joined(mut names: Vec<String>) -> String {
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_agree_with_their_nouns() {
        assert_eq!([0, 1, 2310].map(|count| counted(count, "row")), ["0 rows", "1 row", "2310 rows"]);
        assert_eq!(counted_grouped(2310, "row"), "2,310 rows");
        assert_eq!(["-1234567.8912", "999"].map(grouped), ["-1,234,567.8912", "999"]);
    }

    #[test]
    fn durations_use_the_units_that_suit_them() {
        let minute = 60 * MICROS_PER_SECOND;
        assert_eq!([90 * minute, MICROS_PER_DAY, 1001].map(duration), ["90 minutes", "1 day", "1001 microseconds"]);
        assert_eq!(rough_duration(72 * minute + MICROS_PER_SECOND), "1 hour 12 minutes");
        assert_eq!(rough_duration(MICROS_PER_SECOND + 1000), "1 second");
    }
}
