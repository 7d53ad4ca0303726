//! Text to tables.
//!
//! A file is read twice, in chunks of any size. A [`Survey`] learns its layout and its types from all of its rows,
//! and gives a [`Schema`]. A [`Reader`] then turns the same bytes into tables. Neither keeps more than a row of the
//! text, so no early guess loses anything and a file may be of any size. [`read`] does both for bytes at hand.
//! A [`Feed`] cannot be read twice, so it surveys its opening rows only.

mod adapter;
mod as_written;
mod conform;
mod convert;
mod decimal_mark;
mod decode;
mod delimited;
mod duration;
mod epoch;
mod event_time;
mod evidence;
mod feed;
mod feed_opening;
mod files;
mod findings;
mod header;
mod json;
mod layout;
mod logs;
mod names;
mod number;
mod period_names;
mod period_spelling;
mod periods;
mod preview;
mod reader;
mod row;
mod sample;
mod scanner;
mod schema;
mod separator;
mod splitter;
mod strangers;
mod sum;
mod survey;
mod time;
mod time_of_day;
mod time_spelling;
mod titles;
mod totals;
mod typed_value;
mod typing;
mod units;
mod values;
mod wide;

use crate::{Doubt, Header, Notice, Options, Piece, ReadError, Setting, TimeColumn};
pub use conform::conform;
pub use convert::cell_of;
pub use feed::{Demands, Feed};
pub use feed_opening::Spoiled;
pub use files::TextSurvey;
pub use json::is_list_key;
pub use names::{has_word, names_only_a_time, time_word_rank};
pub use preview::{first_lines_of_text, try_pattern};
pub use reader::{MayChange, Reader};
pub use schema::Schema;
pub use survey::Survey;
pub use time::parse_time;
pub use values::{ValueReader, ValueSurvey, may_tell_the_time};
pub use wide::{PeriodColumns, amount};

/// Reads whole files as one input. The rows stay in file order.
pub fn read(files: &[&[u8]], options: &Options) -> Result<(Schema, Piece), ReadError> {
    let mut survey = Survey::new(options)?;
    for bytes in files {
        survey.push(bytes)?;
        survey.end_file()?;
    }
    let schema = survey.schema()?;
    let mut reader = Reader::new(&schema);
    reader.reserve_all()?;
    for bytes in files {
        reader.push(bytes)?;
        reader.end_file()?;
    }
    Ok((schema, reader.take()))
}
