//! The forward-only operators. Each knows columns by position, and nothing of names or plans.

mod group;
mod held;
mod join;
mod lookup;
mod program;
mod rowwise;
mod runs;
mod scan;
mod sort;
mod sorter;
mod union;

pub use group::{Group, GroupSpec};
pub use join::{Join, JoinSide, JoinSpec};
pub use lookup::Lookup;
pub use program::{Program, ProgramSpec};
pub use rowwise::{Compute, Filter, Limit, Number, Pick};
pub use scan::{OrderCheck, Scan, ScanColumn, ScanSpec};
pub use sort::{Sort, SortSpec};
pub use sorter::Sorter;
pub use union::{Concat, Merge};
