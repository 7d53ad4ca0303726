//! Several boards in one run.

mod arrangement;
mod caption;
mod tiles;
mod units;

pub use self::arrangement::{Arrangement, Asked};
pub use self::tiles::Tiles;
