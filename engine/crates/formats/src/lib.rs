//! Bytes to tables, and rows to bytes. It does no I/O: a host lends it [`Bytes`] to read.
//!
//! An [`Opening`] looks at an input's files and gives a [`TableSource`], which can be scanned any number of times.
//! Files that are not text go through the [`Decoders`] that the host lends, and computed rows are a [`TypedTable`].
//! A [`Feed`] is read once, as it arrives.

mod binary;
mod bytes;
mod error;
mod guess;
mod notation;
mod opening;
mod options;
mod reshape;
mod source;
mod spellings;
mod text;
mod typed;
mod unpivot;
mod writer;

pub use bytes::File;
pub use error::{Doubt, Notice, ReadError, Setting, quoted};
pub use guess::{Guess, GuessScope, Picked, Sorting};
pub use notation::{Notation, TypedTime};
pub use opening::{Opening, first_lines};
pub use options::{Header, Options, TimeColumn, Unpivot};
pub use podium_decoder_api::{Bytes, Decoders, Format};
pub use reshape::{append_rows, retain_rows};
pub use source::{
    Description, NO_TIME, PeriodTime, Piece, Scan, ScanRequest, Sheets, TableSource, find_column, find_declared,
    takes_declared_names,
};
pub use spellings::Spellings;
pub use text::{
    Demands, Feed, MayChange, Reader, Schema, Spoiled, Survey, cell_of, conform, is_list_key, names_only_a_time,
    parse_time, read, try_pattern,
};
pub use typed::{Conversion, Parts, TypedTable, typed_source};
pub use writer::{RowFormat, RowWriter};
