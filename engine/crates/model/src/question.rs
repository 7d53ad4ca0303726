//! A leaderboard described without code.

use crate::Millis;

messages! {
    pub struct Question {
        pub input: String,
        pub top: u32,
        /// The column to rank. If it is empty, all rows count as one.
        pub who: String,
        pub second: Option<Second>,
        pub measure: Measure,
        pub period: Period,
        /// A board for each value of this column.
        pub for_each: Option<String>,
        pub filters: Vec<Filter>,
        pub ties: Ties,
        pub is_lowest_first: bool,
        pub versus: Versus,
        /// Further columns.
        pub beside: Vec<Measure>,
        /// A row for all that are not on the board.
        pub has_others: bool,
        pub colour_by: Option<String>,
    }

    /// Another column that says who a row is about.
    pub enum Second {
        /// Each pair of values is ranked.
        And(String),
        /// A row counts for both of its values, as a match does for both teams.
        Or(String),
    }

    /// How the window is set against what came before it. All but the first need a window of time.
    #[derive(Default)]
    pub enum Versus {
        #[default]
        Nothing,
        /// The measure, less that of the window before.
        Rise,
        /// Only those with no event before the window.
        FirstSeen,
        /// The values of all these columns, by how much their share of the rows has grown.
        Difference(Vec<String>),
    }

    pub enum Measure {
        Count,
        Sum(String),
        SumOfProduct(String, String),
        Average(String),
        Maximum(String),
        Minimum(String),
        Latest(String),
        /// Of the rows for which the condition holds, among those who have at least so many rows.
        Share(Filter, u32),
        /// `percent` runs from 0 to 100.
        Percentile { column: String, percent: f64 },
        Distinct(String),
    }

    #[derive(Copy)]
    pub enum Period {
        Sliding(Millis),
        /// For untimed data.
        LastRows(u32),
        /// The period that holds the clock, in the zone that times are shown in.
        Calendar(CalendarUnit),
        AllTime,
    }

    #[derive(Copy)]
    pub enum CalendarUnit {
        Minute,
        Hour,
        Day,
        Week,
        Month,
        Year,
    }

    pub struct Filter {
        pub column: String,
        pub test: Test,
        /// As typed. The worker reads it as the column's cells were read.
        pub value: String,
    }

    #[derive(Copy)]
    pub enum Test {
        Is,
        IsNot,
        /// With commas or semicolons between the values.
        IsOneOf,
        Below,
        AtMost,
        Above,
        AtLeast,
        Contains,
        IsEmpty,
        IsNotEmpty,
    }

    #[derive(Copy)]
    pub enum Ties {
        /// 1, 2, 3: by name.
        Broken,
        /// 1, 1, 3.
        Shared,
        /// 1, 1, 2.
        Dense,
    }

    /// What can be asked of the loaded data.
    #[derive(Default)]
    pub struct Offer {
        pub inputs: Vec<InputOffer>,
    }

    pub struct InputOffer {
        pub name: String,
        pub timed: bool,
        /// Best first for ranking.
        pub columns: Vec<String>,
        /// Those that can be summed.
        pub numbers: Vec<String>,
        /// Sliding windows that suit the data's span, each with its label.
        pub windows: Vec<(Millis, String)>,
        pub suggested: Question,
        /// Those whose values repeat, and so can tell one window from another.
        pub telling: Vec<String>,
        /// Best first. The first asks `suggested`.
        pub ideas: Vec<Idea>,
        /// How many of the ideas make the first screen.
        pub opening: u32,
    }

    /// A tile worth adding.
    pub struct Idea {
        /// A few words, such as `failing routes`.
        pub label: String,
        pub kind: TileKind,
        pub question: Question,
    }

    /// What a question comes to with the present data and zone.
    pub struct Interpretation {
        pub program: String,
        /// For each of [`Question::conditions`], why it is not applied, if it is not.
        pub refusals: Vec<Option<String>>,
    }

    pub struct Written {
        pub program: String,
        /// `None` if the program is not one that a question writes.
        pub question: Option<Question>,
    }

    #[derive(Copy)]
    pub enum TileKind {
        Ranking,
        Total,
        /// The measure over the whole replay.
        Series,
        /// A question's newest events, or an output's own rows.
        Rows,
    }
}

/// The column that a question's `colour_by` gives its output.
pub const COLOUR_COLUMN: &str = "colour";

impl Question {
    /// The ten with the most rows.
    pub fn new(input: &str, who: &str, period: Period) -> Self {
        Question {
            input: input.into(),
            top: 10,
            who: who.into(),
            second: None,
            measure: Measure::Count,
            period,
            for_each: None,
            filters: Vec::new(),
            ties: Ties::Broken,
            is_lowest_first: false,
            versus: Versus::Nothing,
            beside: Vec::new(),
            has_others: false,
            colour_by: None,
        }
    }

    /// The same measure of the same rows, with nobody ranked. It is a count where the measure is only of each one's own.
    pub fn of_all(&self) -> Self {
        let is_own = matches!(self.second, Some(Second::Or(_)))
            || matches!(self.measure, Measure::Latest(_)) && !self.who.is_empty();
        let measure = if is_own { Measure::Count } else { self.measure.clone() };
        let filters = self.filters.iter().filter(|filter| !self.only_hides_empty(filter)).cloned().collect();
        Question { measure, filters, ..Question::new(&self.input, "", self.period) }
    }

    /// Whether a filter is the one that keeps "(empty)" off the board.
    pub fn only_hides_empty(&self, filter: &Filter) -> bool {
        filter.test == Test::IsNotEmpty && filter.column == self.who
    }

    /// Its filters, and then the conditions of its shares.
    pub fn conditions(&self) -> impl Iterator<Item = &Filter> {
        let of_shares = self.measures().filter_map(|it| if let Measure::Share(own, _) = it { Some(own) } else { None });
        self.filters.iter().chain(of_shares)
    }

    pub fn measures(&self) -> impl Iterator<Item = &Measure> {
        std::iter::once(&self.measure).chain(&self.beside)
    }

    /// The measure or, by its place, a further column.
    pub fn measure_mut(&mut self, further: Option<usize>) -> Option<&mut Measure> {
        further.map_or(Some(&mut self.measure), |index| self.beside.get_mut(index))
    }

    /// `versus`, if the period allows it.
    pub fn comparison(&self) -> &Versus {
        match (&self.versus, self.period) {
            (Versus::FirstSeen, _) if self.who.is_empty() => &Versus::Nothing,
            (Versus::Difference(columns), _) if columns.is_empty() => &Versus::Nothing,
            (versus, Period::Sliding(_) | Period::Calendar(_)) => versus,
            _ => &Versus::Nothing,
        }
    }

    /// The calendar period that is set against the one before it, if one is.
    pub fn compared_unit(&self) -> Option<CalendarUnit> {
        match self.period {
            Period::Calendar(unit) if *self.comparison() != Versus::Nothing => Some(unit),
            _ => None,
        }
    }

    /// Whether a row for all the others would mean something.
    pub fn may_have_others(&self) -> bool {
        !self.who.is_empty() && *self.comparison() == Versus::Nothing && !matches!(self.measure, Measure::Latest(_))
    }
}

impl CalendarUnit {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Second {
    pub fn column(&self) -> &String {
        let (Second::And(column) | Second::Or(column)) = self;
        column
    }
}

impl Measure {
    /// The first column that it reads, or the second.
    pub fn column_mut(&mut self, index: usize) -> Option<&mut String> {
        use Measure::*;
        match (self, index) {
            (Sum(name) | SumOfProduct(name, _) | Average(name) | Distinct(name), 0) => Some(name),
            (Maximum(name) | Minimum(name) | Latest(name) | Share(Filter { column: name, .. }, _), 0) => Some(name),
            (Percentile { column: name, .. }, 0) | (SumOfProduct(_, name), 1) => Some(name),
            _ => None,
        }
    }

    pub fn condition_mut(&mut self) -> Option<&mut Filter> {
        if let Measure::Share(condition, _) = self { Some(condition) } else { None }
    }

    pub fn columns(&self) -> Vec<String> {
        (0..2).filter_map(|index| self.clone().column_mut(index).cloned()).collect()
    }
}
