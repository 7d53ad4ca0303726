//! Samples of the first board over the whole replay. They grow as the background pass advances.

use crate::Point;

messages! {
    /// Every series has one value for each of `at`.
    #[derive(Default)]
    pub struct Charts {
        pub at: Vec<Point>,
        /// `at`, ready to show.
        pub labels: Vec<String>,
        pub top_total: Vec<Option<f64>>,
        pub all_total: Vec<Option<f64>>,
        /// The rows that spent longest near the top, best first.
        pub leaders: Vec<Series>,
        pub complete: bool,
    }

    #[derive(Default)]
    pub struct Series {
        pub who: String,
        /// `None` where the row was too far down to be sampled.
        pub ranks: Vec<Option<u32>>,
        pub values: Vec<Option<f64>>,
    }
}
