//! Numbers with their units, as a board shows them.

use crate::Number;

messages! {
    #[derive(Copy, Default)]
    pub enum Format {
        /// Every digit.
        #[default]
        Plain,
        /// `39.7B`
        Short,
        /// 0.041 is `4.1%`.
        Share,
        /// 61 is `61%`.
        Percent,
        Money(char),
        Bytes,
        Milliseconds,
        Seconds,
    }
}

const MAGNITUDES: [(f64, &str); 5] = [(1.0, ""), (1e3, "k"), (1e6, "M"), (1e9, "B"), (1e12, "T")];
const SIZES: [(f64, &str); 6] = [(1.0, " B"), (1e3, " kB"), (1e6, " MB"), (1e9, " GB"), (1e12, " TB"), (1e15, " PB")];
const DURATIONS: [(f64, &str); 6] =
    [(1e-3, " µs"), (1.0, " ms"), (1e3, " s"), (60e3, " min"), (3600e3, " h"), (86_400e3, " d")];

impl Format {
    pub fn text(self, number: &Number) -> String {
        self.text_among(number, 0.0)
    }

    /// In a column whose numbers reach `largest`, all are rounded or none is. What is no number, or beyond every unit,
    /// stays as it is.
    pub fn text_among(self, number: &Number, largest: f64) -> String {
        let Some(value) = number.value.filter(|value| value.abs() < 1e15) else { return number.text.clone() };
        let (size, digits) = (value.abs(), number.text.trim_start_matches('-'));
        let unsigned = match self {
            Format::Plain => digits.to_owned(),
            Format::Short if size.max(largest) < 1e4 => digits.to_owned(),
            Format::Short => in_units(size, &MAGNITUDES),
            Format::Share if (0.9995..1.0).contains(&size) => ">99.9%".to_owned(),
            Format::Share if size >= 0.001 && size != 1.0 => format!("{:.1}%", size * 100.0),
            Format::Share => format!("{}%", three_digits(size * 100.0)),
            Format::Percent => format!("{digits}%"),
            Format::Money(sign) if size.max(largest) < 1e5 => format!("{sign}{digits}"),
            Format::Money(sign) => format!("{sign}{}", in_units(size, &MAGNITUDES)),
            Format::Bytes => in_units(size, &SIZES),
            Format::Milliseconds => in_units(size, &DURATIONS),
            Format::Seconds => in_units(size * 1e3, &DURATIONS),
        };
        if value < 0.0 { format!("-{unsigned}") } else { unsigned }
    }
}

/// In the largest unit of which it rounds to at least one.
fn in_units(size: f64, units: &[(f64, &str)]) -> String {
    let reached = units.iter().rfind(|(unit, _)| size >= unit * 0.9995 || size == 0.0 && *unit == 1.0);
    let (unit, name) = reached.unwrap_or(&units[0]);
    format!("{}{name}", three_digits(size / unit))
}

fn three_digits(size: f64) -> String {
    if size == 0.0 || size >= 99.95 {
        return format!("{size:.0}");
    }
    let text = format!("{size:.*}", (2.0 - size.log10().floor()).min(12.0) as usize);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_get_their_units() {
        for (format, value, text) in [
            (Format::Money('$'), 39_712_000_000.0, "$39.7B"),
            (Format::Money('€'), -12.5, "-€12.5"),
            (Format::Short, 999_999.0, "1M"),
            (Format::Short, 100_400_000.0, "100M"),
            (Format::Short, 9999.0, "9999"),
            (Format::Share, 0.041, "4.1%"),
            (Format::Share, 0.000_012, "0.0012%"),
            (Format::Share, 0.9999, ">99.9%"),
            (Format::Share, 1.0, "100%"),
            (Format::Percent, 61.0, "61%"),
            (Format::Bytes, 0.0, "0 B"),
            (Format::Bytes, 1_530_000.0, "1.53 MB"),
            (Format::Milliseconds, 0.0, "0 ms"),
            (Format::Milliseconds, 90_000.0, "1.5 min"),
            (Format::Seconds, 0.25, "250 ms"),
        ] {
            assert_eq!(format.text(&Number { value: Some(value), text: value.to_string() }), text);
        }
        let sum = Number { value: Some(94_239.99), text: "94,239.99".into() };
        assert_eq!(
            [95_000.0, 107_000.0].map(|largest| Format::Money('$').text_among(&sum, largest)),
            ["$94,239.99", "$94.2k"]
        );
        assert_eq!(Format::Bytes.text(&Number { value: None, text: "–".into() }), "–");
    }
}
