//! Names, times and measures, as captions, stages and cards all give them.

use podium_data::words::grouped;
use podium_data::zones::TimeZone;
use podium_data::{Micros, Value, calendar};
use podium_language::plan::Retention;
use podium_model::Format;

use super::events::Event;
use crate::board::leaderboard::Board;
use crate::show::{self, DAY, MINUTE, SECOND};
use crate::timeline::Extent;

/// A list names no more than this many.
pub const MOST_NAMED: usize = 3;

const LONGEST_BARE_NAME: usize = 20;
/// The characters that are kept at each end of a very long name.
const NAME_ENDS: [usize; 2] = [30, 14];

pub struct Wording<'a> {
    pub board: &'a Board,
    pub extent: &'a Extent,
    pub zone: &'a TimeZone,
    pub format: Option<Format>,
    pub clock: Option<Micros>,
}

impl Wording<'_> {
    /// Of the window that the board's events are traced through.
    pub fn retention(&self) -> Retention {
        self.board.pipeline.paths.as_ref().map_or(Retention::All, |paths| paths[0].retention)
    }

    /// Within a sentence. Empty for the one row of a total.
    pub fn name(&self, key: &[Value]) -> String {
        quoted_if_long(self.label(key, &Vec::from_iter(self.board.layout.named_by())))
    }

    /// A card has room for little, so who it is comes before its partition.
    pub fn card_name(&self, key: &[Value]) -> String {
        self.label(key, &[&self.board.layout.who[..], &self.board.layout.partition].concat())
    }

    fn label(&self, key: &[Value], columns: &[usize]) -> String {
        let layout = &self.board.layout;
        let mut row = vec![Value::Null; self.board.plan.outputs[layout.rows].columns.len()];
        layout.key_columns().into_iter().zip(key).for_each(|(column, value)| row[column] = value.clone());
        layout.label_of(&row, columns, self.zone)
    }

    pub fn measure_name(&self) -> &str {
        let layout = &self.board.layout;
        layout.measure.map_or("", |column| &self.board.plan.outputs[layout.rows].fields[column].name)
    }

    pub fn when(&self, event: &Event) -> String {
        event.time.map_or_else(|| format!("#{}", grouped(&event.number.to_string())), |time| self.time(time))
    }

    /// As briefly as leaves no doubt at the present clock.
    pub fn time(&self, time: Micros) -> String {
        if self.extent.has_plain_dates() {
            return self.extent.label(show::to_millis(time), self.zone);
        }
        let length = if let Retention::Time(period) = self.retention() { Some(period.length) } else { None };
        let distance = self.clock.map_or(0, |clock| (clock - time).abs());
        let date = match distance.max(length.unwrap_or(self.extent.span())) {
            far if far >= 300 * DAY => "%-d %b %Y ",
            far if far >= DAY => "%-d %b ",
            _ => "",
        };
        let clock = match length.unwrap_or(self.extent.span()) < MINUTE && time % SECOND != 0 {
            true => "%H:%M:%S%.3f",
            false if time % MINUTE != 0 => "%H:%M:%S",
            false => "%H:%M",
        };
        calendar::format(time, self.zone, &format!("{date}{clock}"))
    }

    /// `None` if the board has no measure, or this one is NULL.
    pub fn measure(&self, value: &Value) -> Option<String> {
        let format = self.format.filter(|_| self.board.layout.measure.is_some() && *value != Value::Null)?;
        Some(format.text(&show::measure(value, self.zone)))
    }

    /// Two measures that differ, with enough digits to show it.
    pub fn measures(&self, old: &Value, new: &Value) -> Option<[String; 2]> {
        let short = [self.measure(old)?, self.measure(new)?];
        let full = [old, new].map(|value| show::measure(value, self.zone).text);
        [short, full, [old, new].map(|value| show::label(value, self.zone))].into_iter().find(|[old, new]| old != new)
    }
}

/// A name such as a log's message would otherwise run into the sentence around it.
fn quoted_if_long(name: String) -> String {
    let (characters, [head, tail]) = (Vec::from_iter(name.chars()), NAME_ENDS);
    match characters.len() {
        ..=LONGEST_BARE_NAME => name,
        length if length <= head + tail + 1 => format!("“{name}”"),
        length => {
            format!("“{}…{}”", String::from_iter(&characters[..head]), String::from_iter(&characters[length - tail..]))
        }
    }
}

/// `ash`, `ash and birch`, `ash, birch and 7 others`
pub fn listed(mut names: Vec<String>) -> String {
    if names.len() > MOST_NAMED {
        let others = names.split_off(MOST_NAMED - 1).len();
        names.push(format!("{} others", grouped(&others.to_string())));
    }
    podium_data::words::joined(names)
}

/// `1st`, `12th`, `1,022nd`
pub fn ordinal(rank: u32) -> String {
    let ending = match (rank % 10, rank % 100 / 10) {
        (1..=3, 1) | (0 | 4.., _) => "th",
        (last, _) => ["st", "nd", "rd"][last as usize - 1],
    };
    format!("{}{ending}", grouped(&rank.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_are_set_off_and_keep_both_ends() {
        assert_eq!(quoted_if_long("New York".into()), "New York");
        assert_eq!(quoted_if_long("workerEnv.init() ok <*>".into()), "“workerEnv.init() ok <*>”");
        assert_eq!(quoted_if_long("é".repeat(99) + "z"), format!("“{}…{}z”", "é".repeat(30), "é".repeat(13)));
    }

    #[test]
    fn ranks_and_lists_read_as_english() {
        assert_eq!([1, 2, 3, 4, 11, 13, 21, 1022].map(ordinal).join(" "), "1st 2nd 3rd 4th 11th 13th 21st 1,022nd");
        let names = |count: usize| listed("abcde".chars().take(count).map(String::from).collect());
        assert_eq!([1, 2, 3, 5].map(names), ["a", "a and b", "a, b and c", "a, b and 3 others"]);
    }
}
