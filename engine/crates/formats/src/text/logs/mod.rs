//! Logs: text in which a line is an event, and not a row of cells.
//!
//! Most logs follow no standard, so [`LineLog`] knows no products. It finds a time near the start of a line
//! ([`stamp`], [`place`]), a level near that ([`level`]), and takes for a header whatever else nearly all lines of the
//! opening have in common there ([`header`]). The rest is the message. Nothing in a header is dropped: what has no
//! plain meaning becomes `extra1`, `extra2` and so on.

mod access;
mod colours;
mod dating;
mod format_line;
mod header;
mod json_log;
mod level;
mod lines;
mod logfmt;
mod pattern;
mod payload;
mod place;
mod plain_access;
mod recognise;
mod shape;
mod single;
mod slots;
mod stamp;
mod syslog;
mod tokens;
mod w3c;
mod wrapper;

pub use access::access_log_type;
pub use colours::without_colours;
pub use dating::{Choices, Dating, SurveyedOrder};
pub use json_log::JsonLog;
pub use lines::LineLog;
pub use logfmt::{is_key, logfmt, looks_like_logfmt};
pub use pattern::Pattern;
pub use plain_access::split_access_log;
pub use recognise::{is_access_line, line_log, opens_with_time};
pub use shape::Shape;
pub use single::split;
pub use w3c::FieldsLog;
