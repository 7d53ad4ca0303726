//! Cursors that windows read. Where rows are held, each runs to its end before the replay starts.

use super::Session;
use super::planning::Prepared;
use crate::cursor::CursorPieces;
use crate::error::Error;
use crate::replay::Track;
use crate::run::Draft;
use crate::settings::Mode;
use crate::sources::LiveClock;
use podium_data::Table;
use podium_data::diagnostic::{Diagnostic, find_named};
use podium_formats::{Options, TimeColumn, append_rows};
use podium_language::plan::{Plan, Role};

/// A draft that waits for its cursors.
pub struct Making {
    draft: Draft,
    /// What to report, if the draft is only a fall-back.
    outcome: Option<Result<Prepared, Error>>,
    /// The inputs that are still to be filled, the next one last.
    inputs: Vec<usize>,
    running: Option<(CursorPieces, Table)>,
    tracks: Vec<Track>,
}

impl Session {
    pub(super) fn begin(&mut self, draft: Draft, outcome: Option<Result<Prepared, Error>>) -> Result<Prepared, Error> {
        let is_made =
            |&input: &usize| draft.plan.inputs[input].from_cursor.is_some() && self.settings.mode != Mode::Streamed;
        let inputs = (0..draft.plan.inputs.len()).rev().filter(is_made).collect();
        self.making = Some(Making { draft, outcome, inputs, running: None, tracks: Vec::new() });
        self.news.of_cursors.clear();
        self.make_tracks()
    }

    pub(super) fn make_tracks(&mut self) -> Result<Prepared, Error> {
        let mut making = self.making.take().expect("a draft is waiting");
        let Some(&input) = making.inputs.last() else {
            self.start(making.draft, making.tracks)?;
            return making.outcome.unwrap_or(Ok(Prepared::Running));
        };
        let plan = making.draft.plan.clone();
        let Err(error) = self.fill(&mut making, &plan, input) else {
            self.making = Some(making);
            return Ok(Prepared::Working);
        };
        if let Some(outcome) = making.outcome {
            self.run = None;
            self.needs.finish();
            return outcome;
        }
        let cursor = &plan.outputs[plan.inputs[input].from_cursor.expect("a cursor fills it")];
        let said = Diagnostic::error(cursor.span, format!("`{}` stopped: {}", cursor.name, error.reason()));
        self.fall_back(Err(Error::Program(vec![said])))
    }

    fn fill(&mut self, making: &mut Making, plan: &Plan, input: usize) -> Result<(), Error> {
        let (mut pieces, mut table) = match making.running.take() {
            Some(running) => running,
            None => (self.cursor_pieces(plan, input)?, Table::default()),
        };
        // A cursor's rows play as the files that it reads would.
        let arrived_at = self.sources.loaded.iter().find_map(|loaded| loaded.recipe.first().arrived_at);
        // An input has its track already, and is read only to check its order.
        let is_kept = plan.inputs[input].from_cursor.is_some_and(|output| plan.outputs[output].role != Role::Input);
        let mut news = Vec::new();
        let piece = pieces.next(&mut news)?;
        self.tell(news);
        let Some(piece) = piece else {
            table.fields = pieces.description().fields;
            table.columns.resize(table.fields.len(), Vec::new());
            let mut track = Track::of_file(plan.inputs[input].name.clone(), Table::default());
            let clocks = arrived_at
                .filter(|_| table.times.is_some())
                .map(|wall| LiveClock::default().take_as_given(&mut table, wall));
            track.replace(table, clocks);
            making.tracks.extend(is_kept.then_some(track));
            making.inputs.pop();
            return Ok(());
        };
        if is_kept && !piece.is_empty() {
            append_rows(&piece, 0..piece.len(), &mut table);
        }
        // A vector that grows needs as much again, and more.
        if table.bytes() > self.room().saturating_sub(making.tracks.iter().map(Track::bytes).sum()) / 4 {
            return Err(Error::Refused(
                "its rows would pass the memory limit; the command line has no such limit".into(),
            ));
        }
        making.running = Some((pieces, table));
        Ok(())
    }

    /// For an input of the plan that a cursor fills.
    pub(super) fn cursor_pieces(&self, plan: &Plan, input: usize) -> Result<CursorPieces, Error> {
        let of_cursor = find_named(&plan.inputs[input].name, &self.cursor_options, |(name, _)| name).pop();
        let of_file =
            self.sources.tracks_of(plan, input).next().map(|track| &self.sources.loaded[track].recipe.options);
        let options =
            of_cursor.map(|(_, options)| options).or(of_file).filter(|it| matches!(it.time, TimeColumn::Named(_)));
        let untimed = Options { time: TimeColumn::None, ..Options::default() };
        let options = Options { declared: Vec::new(), overrides: Vec::new(), ..options.cloned().unwrap_or(untimed) };
        let settings =
            self.settings.cursors.shared_by(plan.inputs.iter().filter(|it| it.from_cursor.is_some()).count());
        CursorPieces::new(plan, input, &self.sources, &settings, options)
    }
}
