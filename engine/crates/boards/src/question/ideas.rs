//! The first screen for a table, and what to suggest after it.

use podium_data::Micros;
use podium_model::words::plural;
use podium_model::{Idea, Measure, Period, Question, TileKind, Versus};

use super::profile::{FEW_ROWS, Profile, place_among};
use crate::show::{self, DAY, HOUR, MINUTE, SECOND};

pub const WINDOWS: [Micros; 16] = [
    SECOND,
    10 * SECOND,
    30 * SECOND,
    MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    2 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
    7 * DAY,
    30 * DAY,
    90 * DAY,
    365 * DAY,
];
const FEED_WINDOW: Micros = 5 * MINUTE;
/// A first board should have enough events behind it to look like an answer.
const FEWEST_EVENTS_IN_WINDOW: usize = 200;
/// So many windows fit in the data: enough for a race to move, and more for an incident to stand out.
const WINDOWS_IN_A_RACE: Micros = 8;
const WINDOWS_IN_A_LOG: Micros = 30;
const WINDOWS_IN_A_SERIES: Micros = 150;
const MOST_TELLING_COLUMNS: usize = 12;
const FURTHER_BOARDS: usize = 5;

impl Profile<'_> {
    /// The length that cuts the data into about so many; longer if that would leave the last one nearly empty.
    fn window_for(&self, count: Micros, fewest_events: usize) -> Option<Micros> {
        if self.is_feed {
            return Some(FEED_WINDOW.min(FEED_WINDOW * WINDOWS_IN_A_LOG / count));
        }
        let times = self.times.as_deref()?;
        let last = *times.last()?;
        // A stray early date must not stretch the window.
        let span = last - times[times.len() / 100];
        let needed = last - times[times.len().saturating_sub(fewest_events)];
        let window = WINDOWS.into_iter().find(|&window| window >= span / count && window > needed);
        // One that holds everything would only add an empty stretch to the timeline.
        window.filter(|&window| window < last - times[0] || times.len() < FEW_ROWS)
    }

    pub fn usual_window(&self) -> Option<Micros> {
        self.window_for(WINDOWS_IN_A_RACE, FEWEST_EVENTS_IN_WINDOW)
    }

    fn period(&self, window: Option<Micros>) -> Period {
        window
            .filter(|_| !self.is_state() && !self.has_rows_without_time())
            .map_or(Period::AllTime, |it| Period::Sliding(show::to_millis(it)))
    }

    /// A window of time would have no place for them.
    fn has_rows_without_time(&self) -> bool {
        !self.is_feed && self.description.picked.as_ref().is_some_and(|picked| !picked.is_complete)
    }

    /// Those whose values repeat.
    pub fn telling(&self) -> Vec<String> {
        let keys = self.keys.iter().filter(|key| key.is_readable && key.is_preferred);
        let is_grouped = |name: &str, column: &str| name != column;
        let repeating = keys.filter(|key| {
            self.is_feed
                || key.distinct >= 2
                    && (10 * key.distinct <= 9 * key.present || is_grouped(&key.name, self.plain_name(key)))
        });
        repeating.take(MOST_TELLING_COLUMNS).map(|key| key.name.clone()).collect()
    }

    /// Best first, and how many of them to open with.
    pub fn ideas(&self) -> (Vec<Idea>, usize) {
        let usual = self.period(self.usual_window());
        let mut ideas = self.log_ideas(self.period(self.window_for(WINDOWS_IN_A_LOG, FEWEST_EVENTS_IN_WINDOW)));
        let is_log = ideas.len() > 1 && self.table.len() >= FEW_ROWS;
        let opening = if is_log { ideas.len() } else { 1 };
        let mut boards =
            self.boards(ideas.first().filter(|_| is_log).map_or(usual, |first| first.question.period)).into_iter();
        if !is_log {
            ideas.insert(
                0,
                boards
                    .next()
                    .filter(|_| !self.is_feed || self.is_state() || self.table.len() >= FEW_ROWS)
                    .map_or_else(|| self.last_resort(usual), |it| self.idea(it, None)),
            );
        }
        let first = ideas[0].question.clone();
        let mut further = boards.map(|question| self.idea(question, Some(&first))).take(FURTHER_BOARDS + opening);
        // After a log's own boards come the questions of an incident. Other data has more to say first.
        ideas.extend(further.by_ref().take(if is_log { 0 } else { 2 }));
        ideas.extend(self.about(&first));
        ideas.extend(further);
        let mut kept: Vec<Idea> = Vec::new();
        for (place, idea) in ideas.into_iter().enumerate() {
            let repeats = |known: &Idea| {
                known.label == idea.label || (known.kind, &known.question) == (idea.kind, &idea.question)
            };
            kept.extend((place < opening || !kept.iter().any(repeats)).then_some(idea));
        }
        (kept, opening)
    }

    fn idea(&self, question: Question, first: Option<&Question>) -> Idea {
        let label = match first {
            Some(first) if first.who == question.who => format!("by {}", question.measure.words()),
            _ => plural(&question.who),
        };
        let period = if self.has_rows_without_time() { Period::AllTime } else { question.period };
        Idea { label, kind: TileKind::Ranking, question: Question { period, ..question } }
    }

    /// Where no board would tell anybody apart.
    fn last_resort(&self, usual: Period) -> Idea {
        let best = &self.keys[0];
        if self.is_feed || self.table.len() < FEW_ROWS && (best.is_readable || self.figures.is_empty()) {
            return self.idea(self.question(&best.name, usual), None);
        }
        let ids = self.keys.iter().filter(|key| 2 * key.distinct <= key.present && !self.figures.contains(&key.name));
        let series = self.series(None).filter(|_| !self.figures.is_empty());
        let repeating =
            || ids.take(3).find_map(|key| self.tried(self.question(&key.name, usual))).map(|it| self.idea(it, None));
        series.or_else(repeating).unwrap_or_else(|| self.events(usual))
    }

    fn events(&self, period: Period) -> Idea {
        Idea { label: "the events".into(), kind: TileKind::Rows, question: self.question("", period) }
    }

    /// Of a board's measure or, without a board, of the best figure.
    fn series(&self, board: Option<&Question>) -> Option<Idea> {
        self.table.times.as_ref().filter(|_| !self.has_rows_without_time())?;
        let fine = self.period(self.window_for(WINDOWS_IN_A_SERIES, 2));
        let question = match (board, self.figures.first().cloned()) {
            (Some(board), _) if matches!(board.measure, Measure::Latest(_)) => board.clone(),
            (Some(board), _) if matches!(board.measure, Measure::Count) => {
                Question { period: fine, ..self.question("", fine) }
            }
            (Some(board), _) if matches!(board.measure, Measure::Maximum(_)) => return None,
            (Some(board), _) if board.second.is_some() => board.clone(),
            (Some(board), _) => board.of_all(),
            (None, Some(figure)) if place_among("count amount sales", &figure).is_some() => {
                Question { measure: Measure::Sum(figure), ..self.question("", fine) }
            }
            (None, figure) => Question { measure: Measure::Latest(figure?), ..self.question("", Period::AllTime) },
        };
        Some(Idea { label: format!("{} over time", question.measure.words()), kind: TileKind::Series, question })
    }

    /// Further views of the first board.
    fn about(&self, first: &Question) -> Vec<Idea> {
        let (mut ideas, is_ranked) = (Vec::new(), !first.who.is_empty());
        let compared = |label: String, versus| Idea {
            label,
            kind: TileKind::Ranking,
            question: Question { versus, ..first.clone() },
        };
        let is_figure = matches!(first.measure, Measure::Latest(_) | Measure::Maximum(_));
        if let (Period::Sliding(_), true) = (first.period, is_ranked) {
            let telling = Some(self.telling()).filter(|columns| !columns.is_empty() && !is_figure);
            let different =
                |columns| Question { versus: Versus::Difference(columns), ..self.question(&first.who, first.period) };
            ideas.extend(telling.map(|columns| Idea {
                label: "what is different".into(),
                kind: TileKind::Ranking,
                question: different(columns),
            }));
            ideas.push(compared("what is rising".into(), Versus::Rise));
            ideas.extend((!is_figure).then(|| compared("what is new".into(), Versus::FirstSeen)));
        }
        ideas.extend(self.series(is_ranked.then_some(first)));
        let total = match &first.measure {
            Measure::Latest(figure) if is_ranked => Some(self.added_up_by_period("", figure)),
            Measure::Count | Measure::Sum(_) => Some(first.of_all()),
            _ => None,
        };
        let label = |it: &Question| if matches!(it.measure, Measure::Average(_)) { "the average" } else { "the total" };
        ideas.extend(total.map(|question| Idea { label: label(&question).into(), kind: TileKind::Total, question }));
        ideas.push(self.events(first.period));
        ideas
    }
}
