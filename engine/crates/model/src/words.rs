//! The parts of a question, in words.

use crate::{Filter, Measure, Millis, Test};

pub const TESTS: [(Test, &str); 10] = [
    (Test::Is, "is"),
    (Test::IsNot, "is not"),
    (Test::IsOneOf, "is one of"),
    (Test::Below, "<"),
    (Test::AtMost, "≤"),
    (Test::Above, ">"),
    (Test::AtLeast, "≥"),
    (Test::Contains, "contains"),
    (Test::IsEmpty, "is empty"),
    (Test::IsNotEmpty, "is not empty"),
];

impl Test {
    pub fn takes_value(self) -> bool {
        !matches!(self, Test::IsEmpty | Test::IsNotEmpty)
    }
}

impl Filter {
    pub fn words(&self) -> String {
        let caption = TESTS.iter().find(|(known, _)| *known == self.test).map_or("", |(_, caption)| caption);
        let value = if self.test.takes_value() { self.value.trim() } else { "" };
        format!("{} {caption} {value}", self.column).trim_end().to_owned()
    }
}

impl Measure {
    pub fn words(&self) -> String {
        match self {
            Measure::Count => "count".into(),
            Measure::Sum(column) if column.to_lowercase().contains("total") => format!("sum of {}", spaced(column)),
            Measure::Sum(column) => format!("total {}", spaced(column)),
            Measure::SumOfProduct(left, right) => format!("total {} × {}", spaced(left), spaced(right)),
            Measure::Average(column) => format!("average {}", spaced(column)),
            Measure::Maximum(column) => format!("highest {}", spaced(column)),
            Measure::Minimum(column) => format!("lowest {}", spaced(column)),
            Measure::Latest(column) => format!("latest {}", spaced(column)),
            Measure::Percentile { column, percent } => format!("p{percent} of {}", spaced(column)),
            Measure::Distinct(column) => format!("distinct {}", plural(column)),
            Measure::Share(condition, _) => format!("share with {}", condition.words()),
        }
    }
}

/// Exactly, such as `90 minutes` or `5 hours 45 minutes`, but for years, which may be some leap days short and are
/// never longer. One year stays 365 days, since it could be taken for a calendar's.
pub fn length(millis: Millis) -> String {
    const UNITS: [(u64, &str); 5] =
        [(86_400_000, "day"), (3_600_000, "hour"), (60_000, "minute"), (1000, "second"), (1, "millisecond")];
    let counted = |count: u64, unit: &str| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
    let (days, millis) = (millis / 86_400_000.0, millis.round() as u64);
    let years = (days / 365.25).round();
    if years >= 2.0 && (365.0 * years..=365.0 * years + (years / 4.0).floor()).contains(&days) {
        return counted(years as u64, "year");
    }
    let at = UNITS.iter().position(|(size, _)| millis.is_multiple_of(*size)).unwrap_or(0);
    let (size, unit) = UNITS[at];
    match at.checked_sub(1).map(|larger| UNITS[larger]) {
        Some((larger, name)) if millis >= 2 * larger => {
            format!("{} {}", counted(millis / larger, name), counted(millis % larger / size, unit))
        }
        _ => counted(millis / size, unit),
    }
}

pub fn spaced(name: &str) -> String {
    name.replace('_', " ").trim().to_owned()
}

/// What one value of a column, or of a function of one, is called.
pub fn singular(name: &str) -> String {
    let Some((function, argument)) = name.strip_suffix(')').and_then(|call| call.split_once('(')) else {
        // A nested field goes by its own name.
        let is_path = name.split('.').all(|part| part.starts_with(char::is_alphabetic) && !part.contains(' '));
        return spaced(name.rsplit('.').next().filter(|own| is_path && *own != "name").unwrap_or(name));
    };
    match function {
        "route" | "network" | "status_class" => spaced(function),
        "message_kind" => "kind of message".into(),
        "agent_name" => "agent".into(),
        "url_host" => format!("{} host", spaced(argument.trim_matches('"'))),
        _ => name.into(),
    }
}

/// Only a name that ends in an English-looking word is inflected.
pub fn plural(name: &str) -> String {
    let one = singular(name);
    if let Some((head, rest)) = one.split_once(" of ").filter(|(head, _)| !head.contains(' ')) {
        return format!("{} of {rest}", plural(head));
    }
    let last = one.rsplit(' ').next().unwrap_or_default().to_lowercase();
    let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    match last.as_str() {
        "person" => format!("{}eople", &one[..one.len() - "erson".len()]),
        "who" => "names".into(),
        _ if last.len() < 2 || !last.bytes().all(|byte| byte.is_ascii_alphabetic()) => format!("values of {one}"),
        "weather" => format!("kinds of {one}"),
        "people" => one,
        "data" | "from" | "to" | "home" | "away" => format!("values of {one}"),
        _ if ends(&["ss", "us", "x", "ch", "sh"]) => format!("{one}es"),
        _ if ends(&["s"]) => one,
        "by" | "qty" => format!("values of {one}"),
        _ if ends(&["y"]) && !ends(&["ay", "ey", "oy", "uy"]) => format!("{}ies", &one[..one.len() - 1]),
        _ => format!("{one}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_in_units_that_a_person_would_use() {
        let minutes = [90.0, 345.0, 1440.0, 365.0 * 1440.0, 731.0 * 1440.0, 1826.0 * 1440.0];
        let words = ["90 minutes", "5 hours 45 minutes", "1 day", "365 days", "731 days", "5 years"];
        assert_eq!(minutes.map(|minutes| length(minutes * 60_000.0)), words);
    }

    #[test]
    fn names_become_plurals() {
        for (name, many) in [
            ("country", "countries"),
            ("home_team", "home teams"),
            ("status", "statuses"),
            ("Species", "Species"),
            ("Person", "People"),
            ("Phase of flight", "Phases of flight"),
            ("message_kind(msg)", "kinds of message"),
            ("status_class(status)", "status classes"),
            ("Größe", "values of Größe"),
            ("column1", "values of column1"),
            ("Mass (g)", "values of Mass (g)"),
        ] {
            assert_eq!(plural(name), many);
        }
    }
}
