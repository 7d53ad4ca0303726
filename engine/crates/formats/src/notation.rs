//! How one column's cells are written, so that a value which a person types can be read as they were.

use podium_data::Micros;
use podium_data::zones::Zone;

/// The default is for a column that was never text.
#[derive(Clone, Debug, Default)]
pub struct Notation {
    pub(crate) has_decimal_comma: bool,
    /// As the read option of this name, whether it was given or found.
    pub(crate) time_format: Option<String>,
    pub(crate) zone_of_dates: Option<Zone>,
    /// The currency sign or `%` that its numbers were written with.
    pub unit: Option<char>,
}

/// A time as it was typed. The first two count from 1970 on the clocks of no zone in particular.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypedTime {
    Day(Micros),
    Local(Micros),
    Instant(Micros),
}

impl Notation {
    /// If the cells are plain dates, the zone at whose midnights they are held.
    pub fn zone_of_dates(&self) -> Option<Zone> {
        self.zone_of_dates
    }

    pub fn decimal_mark(&self) -> char {
        if self.has_decimal_comma { ',' } else { '.' }
    }
}
