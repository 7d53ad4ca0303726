//! Notes at moments, which make a workspace a lesson, and the stops that a viewer walks along.
//!
//! The order of the notes is the author's. It need not be the order of time.

use podium_model::{Millis, Position};

use super::{CursorPlace, Tab};

messages! {
    pub struct Note {
        pub moment: Moment,
        pub text: String,
        /// Whether its stops also draw the window, and tell the latest step.
        pub has_captions: bool,
        pub prediction: Option<Prediction>,
    }

    /// A question that is asked with its note, and answered at a moment of its own.
    pub struct Prediction {
        pub question: String,
        pub answer: String,
        pub moment: Moment,
    }

    #[derive(Default)]
    pub struct Moment {
        pub position: Position,
        pub tab: Tab,
        /// Counts only in Merge & join, where the position does not.
        pub cursor: CursorPlace,
    }
}

impl Moment {
    pub fn is_on_the_clock(&self) -> bool {
        self.tab != Tab::Cursors
    }

    pub fn shows_the_same_as(&self, other: &Moment) -> bool {
        self.tab == other.tab
            && if self.is_on_the_clock() { self.position == other.position } else { self.cursor == other.cursor }
    }
}

/// Greater for a later position. Events that arrive together, or late, share a clock.
fn order(position: Position) -> (Option<Millis>, u64) {
    (position.clock, position.events)
}

/// A note, or the answer to its question.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    /// The index of its note.
    pub note: usize,
    pub moment: Moment,
    /// The note's text, or the answer.
    pub text: String,
    pub question: Option<String>,
    pub is_answer: bool,
    pub has_captions: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stops(pub Vec<Stop>);

impl Stops {
    pub fn of(notes: &[Note]) -> Self {
        let mut stops = Vec::new();
        for (note, Note { moment, text, has_captions, prediction }) in notes.iter().cloned().enumerate() {
            let question = prediction.as_ref().map(|prediction| prediction.question.clone());
            stops.push(Stop { note, moment, text, question: question.clone(), is_answer: false, has_captions });
            if let Some(Prediction { answer, moment, .. }) = prediction {
                stops.push(Stop { note, moment, text: answer, question, is_answer: true, has_captions });
            }
        }
        Stops(stops)
    }

    /// With their indexes: those from `first` on, and then the earlier ones, nearest first.
    fn around(&self, first: usize) -> impl Iterator<Item = (usize, &Stop)> {
        let all = self.0.iter().enumerate();
        all.clone().skip(first).chain(all.take(first).rev())
    }

    /// The stop that shows `moment`. Of several, it is `current` or else the next one.
    pub fn showing(&self, moment: &Moment, current: usize) -> Option<usize> {
        self.around(current).find(|(_, stop)| stop.moment.shows_the_same_as(moment)).map(|(index, _)| index)
    }

    /// The first stop that a replay meets after `from`, up to and including `to`. If `to` is the earlier, the replay has
    /// started again.
    pub fn met_between(&self, from: Position, to: Position, current: usize) -> Option<usize> {
        let from = if order(to) < order(from) { Position::default() } else { from };
        let when = |stop: &Stop| order(stop.moment.position);
        // Once the data has changed, a return to a stop can fall short of its count of events.
        let is_being_left = |index, stop: &Stop| index == current && from.clock.is_some() && from.clock == when(stop).0;
        self.around(current + 1)
            .filter(|&(index, stop)| !is_being_left(index, stop))
            .filter(|(_, stop)| stop.moment.is_on_the_clock() && order(from) < when(stop) && when(stop) <= order(to))
            .reduce(|first, other| if when(other.1) < when(first.1) { other } else { first })
            .map(|(index, _)| index)
    }

    /// The first stop that a cursor meets in fetching so many more rows.
    pub fn met_in_fetching(&self, from: &CursorPlace, rows: u64, current: usize) -> Option<usize> {
        let fetched = from.fetched?;
        self.around(current + 1)
            .filter(|(_, stop)| !stop.moment.is_on_the_clock() && stop.moment.cursor.output == from.output)
            .filter_map(|(index, stop)| Some((index, stop.moment.cursor.fetched?)))
            .filter(|&(_, at)| fetched < at && at - fetched <= rows)
            .min_by_key(|&(_, at)| at)
            .map(|(index, _)| index)
    }

    /// The last stop before `position`, or else the first of all.
    pub fn last_before(&self, position: Position) -> usize {
        self.0.iter().rposition(|stop| order(stop.moment.position) < order(position)).unwrap_or(0)
    }
}

/// The index for a new note: after the one in view, unless that would put it out of the order of time.
pub fn place_for_note(notes: &[Note], moment: &Moment, in_view: usize) -> usize {
    let when = |note: &Note| order(note.moment.position);
    let (now, next) = (order(moment.position), (in_view + 1).min(notes.len()));
    let fits = notes[..next].last().is_none_or(|note| when(note) <= now)
        && notes.get(next).is_none_or(|note| now <= when(note));
    match fits || !moment.is_on_the_clock() {
        true => next,
        false => notes.iter().rposition(|note| when(note) <= now).map_or(0, |index| index + 1),
    }
}
