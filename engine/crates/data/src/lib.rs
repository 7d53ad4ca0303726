//! Values and the containers that hold them.
//!
//! Inside the engine every value is one 64-bit [`Cell`], and its column says which [`Type`] it has. So a row is a
//! slice of cells that hashes and compares without looking at types. [`Value`] is the boxed form, for the edges.

mod batch;
pub mod calendar;
mod cell;
mod decimal;
pub mod diagnostic;
pub mod limits;
mod order;
mod period;
mod pool;
mod prefixed;
mod ranked_list;
mod row_set;
mod rows;
mod table;
mod tournament;
mod types;
mod value;
pub mod words;
pub mod zones;

pub use batch::{Batch, Opcode, Sign, extend};
pub use calendar::{MICROS_PER_SECOND, Micros};
pub use cell::Cell;
pub use decimal::Decimal;
pub use order::{RowOrder, SortKey, compare_cells};
pub use period::Period;
pub use pool::{Marks, Pool};
pub use prefixed::Prefixed;
pub use ranked_list::RankedList;
pub use row_set::{Lookup, RowSet};
pub use rows::Rows;
pub use table::{Rejected, Table, clocks_after};
pub use tournament::Tournament;
pub use types::{Field, Type};
pub use value::Value;
