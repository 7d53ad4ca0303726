//! What a person asks of a board and what a board shows, as plain data.
//!
//! It knows no engine, so a page can use it without downloading one.

/// Declares types that can cross between threads as messages.
#[cfg(not(feature = "typescript"))]
#[macro_export]
macro_rules! messages {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)] $item)* };
}

/// Declares types that can cross between threads as messages, and can describe themselves in TypeScript.
#[cfg(feature = "typescript")]
#[macro_export]
macro_rules! messages {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, $crate::ts_rs::TS)]
        #[ts(crate = "::podium_model::ts_rs")]
        $item
    )*};
}

// The derive needs one path to `ts_rs` that holds in every crate that uses the macro, this one included.
#[cfg(feature = "typescript")]
extern crate self as podium_model;
#[cfg(feature = "typescript")]
pub use ts_rs;

mod board;
mod changes;
mod chart;
mod compare;
mod cursor;
mod dashboard;
mod format;
mod history;
mod plan;
mod question;
mod steps;
mod table;
mod transport;
mod trend;
mod why;
pub mod words;

pub use board::*;
pub use changes::*;
pub use chart::*;
pub use compare::*;
pub use cursor::*;
pub use dashboard::*;
pub use format::*;
pub use history::*;
pub use plan::*;
pub use question::*;
pub use steps::*;
pub use table::*;
pub use transport::*;
pub use trend::*;
pub use why::*;

/// Milliseconds: since the Unix epoch for a time, or the length of a duration.
pub type Millis = f64;
