//! What a host asks for, and what follows from it.
//!
//! A request only notes what is wanted. [`Session::prepare`] then does it in short steps, so that a host can stay
//! responsive, or show progress, or simply call [`Session::settle`].

mod feed_rules;
mod feeds;
mod following;
mod forward;
mod glance;
mod loading;
mod made_tracks;
mod planning;
mod seeking;

pub use self::forward::Next;
pub use self::loading::Loaded;
pub use self::planning::Prepared;
use crate::error::Error;
use crate::journal::Journal;
use crate::news::{News, Warning};
use crate::replay::{Player, Store, Track};
use crate::run::{Order, Run};
use crate::settings::{Mode, Settings};
use crate::sources::{LoadState, LoadedInput, SourceId, SourceSpec, Sources};
use crate::streaming::Stream;
use crate::view::{Rewrite, View, ViewId};
use podium_data::diagnostic::{find_named, near_miss};
use podium_data::{Field, Micros, Pool, Value};
use podium_formats::{Options, ReadError, cell_of, quoted};
use podium_language::plan::{InputUse, OPCODE_COLUMN, Shape};

pub struct Session {
    settings: Settings,
    order: Order,
    /// Of the last program that could be parsed, so that the data stays typed while one is half written.
    inputs: Vec<InputUse>,
    /// The read options of cursors that windows read. One that is not here is untimed.
    cursor_options: Vec<(String, Options)>,
    sources: Sources,
    data_version: u64,
    needs: Needs,
    /// The input with a column of dates that the program cannot use as it was read, and why.
    doubt: Option<(String, ReadError)>,
    making: Option<made_tracks::Making>,
    run: Option<Run>,
    /// The checkpoints of the run before, until there is time to free them.
    retired: Vec<Player>,
    runs_started: u64,
    feed_grounds: Option<feed_rules::Grounds>,
    is_tentative: bool,
    /// How often feeds have been read again since the program changed, or a young one grew.
    rereadings: u8,
    /// The tracks of which the run has had only the later events, each with the time of the first.
    run_starts: Vec<(usize, Micros)>,

    // For playing forward.
    streams: Vec<Stream>,
    journal: Journal,
    /// Whether a later change may need the journal.
    is_recording: bool,
    pushes: loading::Pushes,
    followed: following::Followed,
    news: forward::Unsaid,
}

/// What is out of date.
#[derive(Default)]
struct Needs {
    sources: bool,
    plan: bool,
    /// The store has other tracks, so no run over the old ones can go on.
    restart: bool,
    /// The columns of feeds that are new or have another type, each with its input.
    retyped: Vec<(String, String)>,
    /// Of a run that had to stop, to fall back on.
    last_good: Option<Order>,
}

impl Needs {
    fn finish(&mut self) {
        *self = Needs { sources: self.sources, ..Needs::default() };
    }
}

impl Session {
    pub fn new(settings: Settings) -> Self {
        Session {
            settings,
            order: Order::default(),
            inputs: Vec::new(),
            cursor_options: Vec::new(),
            sources: Sources::default(),
            data_version: 0,
            needs: Needs::default(),
            doubt: None,
            making: None,
            run: None,
            retired: Vec::new(),
            runs_started: 0,
            feed_grounds: None,
            is_tentative: false,
            rereadings: 0,
            run_starts: Vec::new(),
            streams: Vec::new(),
            journal: Journal::default(),
            is_recording: true,
            pushes: loading::Pushes::default(),
            followed: following::Followed::default(),
            news: forward::Unsaid::default(),
        }
    }

    /// If it turns out to be wrong, the last good one keeps running.
    pub fn set_program(&mut self, text: &str) {
        self.order.program.text = text.into();
        self.note_new_order();
    }

    /// What `IMPORT` can read, as [`Program::files`](podium_language::plan::Program::files).
    pub fn set_files(&mut self, files: Vec<(String, String)>) {
        if self.order.program.files != files {
            self.order.program.files = files;
            self.note_new_order();
        }
    }

    /// As it has been asked for, which may not be what runs.
    pub fn program(&self) -> &podium_language::plan::Program {
        &self.order.program
    }

    /// Adds a view, or replaces the one of this id.
    pub fn set_view(&mut self, id: ViewId, view: View) {
        match self.order.views.iter_mut().find(|(known, _)| *known == id) {
            Some((_, known)) => *known = view,
            None => self.order.views.push((id, view)),
        }
        self.order.views_version += 1;
        self.note_new_order();
    }

    pub fn remove_view(&mut self, id: ViewId) {
        self.order.views_version += self.order.views.extract_if(.., |(known, _)| *known == id).count() as u64;
        self.note_new_order();
    }

    pub fn set_rewrite(&mut self, rewrite: Option<Rewrite>) {
        self.order.rewrite = rewrite;
        self.order.views_version += 1;
        self.note_new_order();
    }

    /// The global parameter that a name means.
    pub fn parameter(&self, name: &str) -> Result<Field, Error> {
        let declared = self.order.program.declared_parameters();
        find_named(name, &declared, |field| &field.name).pop().cloned().ok_or_else(|| {
            Error::Refused(match near_miss(name, declared.iter().map(|field| field.name.as_str())) {
                Some(meant) => format!("the program has no parameter `{name}`; did you mean `{meant}`?"),
                None => format!("the program has no parameter `{name}`; declare it in a global DECLARE"),
            })
        })
    }

    /// Results become what they would be had the parameter always had this value.
    pub fn set_parameter(&mut self, name: &str, value: &Value) -> Result<(), Error> {
        let (Field { name, ty }, pool) = (self.parameter(name)?, &mut Pool::default());
        let misfit =
            || Error::Refused(format!("{} is not a {ty}, as the parameter `{name}` is", quoted(&value.to_string())));
        let cell = cell_of(value, ty, pool).ok_or_else(misfit)?;
        let bound = &mut self.order.program.parameters;
        bound.retain(|(known, _)| *known != name);
        bound.push((name, pool.value(cell, ty)));
        bound.sort_by(|a, b| a.0.cmp(&b.0));
        self.note_new_order();
        Ok(())
    }

    /// Gives the rows of a cursor that a window reads their times, as the options would give a file's.
    pub fn set_cursor_options(&mut self, cursor: &str, options: Options) {
        self.cursor_options.retain(|(known, _)| known != cursor);
        self.cursor_options.push((cursor.into(), options));
        self.note_new_data();
    }

    /// The whole list, every time. Unchanged sources are not read again, and leaving one out cancels its load.
    pub fn set_sources(&mut self, sources: Vec<SourceSpec>) {
        self.sources.list(sources);
        self.note_new_order();
    }

    /// For a track whose sources were listed with no input.
    pub fn name_input(&mut self, track: usize, input: &str) {
        self.sources.name_input(track, input);
        self.needs.sources = true;
        self.note_new_data();
    }

    fn note_new_order(&mut self) {
        (self.needs.sources, self.needs.plan, self.making) = (true, true, None);
        self.rereadings = 0;
    }

    fn note_new_data(&mut self) {
        (self.needs.restart, self.needs.plan, self.making) = (true, true, None);
        self.data_version += 1;
    }

    /// As last set, whether or not it runs.
    pub fn text(&self) -> &str {
        &self.order.program.text
    }

    /// Those of the last program that could be parsed.
    pub fn program_inputs(&self) -> &[InputUse] {
        &self.inputs
    }

    /// Whether the program, as last set, can be parsed.
    pub fn is_well_formed(&self) -> bool {
        self.order.program.inputs().is_ok()
    }

    pub fn run(&self) -> Option<&Run> {
        self.run.as_ref()
    }

    pub fn store(&self) -> &Store {
        &self.sources.store
    }

    /// The inputs that have been loaded, in the order of their tracks.
    pub fn loaded(&self) -> impl Iterator<Item = (&Track, &LoadedInput)> {
        self.sources.store.tracks.iter().zip(&self.sources.loaded)
    }

    /// Rises whenever the loaded inputs, or their columns, are others.
    pub fn data_version(&self) -> u64 {
        self.data_version
    }

    pub fn track_of(&self, source: SourceId) -> Option<usize> {
        self.sources.track_of(source)
    }

    pub fn load_state(&self, source: SourceId) -> LoadState<'_> {
        let input = self.track_of(source).map(|track| &self.store().tracks[track].input);
        match (self.sources.state(source, self.settings.mode), &self.doubt) {
            (LoadState::Ready, Some((doubted, doubt))) if Some(doubted) == input => LoadState::Failed(doubt),
            (state, _) => state,
        }
    }

    pub fn is_loading(&self) -> bool {
        self.sources.is_loading()
    }

    /// Whether none of the listed sources could be read, so that the store holds what was there before them.
    pub fn is_stale(&self) -> bool {
        self.sources.is_stale()
    }

    /// Whether the run is of the data that is loaded, and no other run is being prepared.
    pub fn is_prepared(&self) -> bool {
        !self.is_loading() && !self.needs.sources && !self.needs.plan
    }

    /// What the planner is told about the data.
    pub fn shapes(&self) -> Vec<Shape> {
        let mut shapes = [self.sources.shapes(), self.pushes.shapes.clone()].concat();
        for shape in shapes.iter_mut().filter(|_| self.settings.mode == Mode::Loaded) {
            // A declared input is ready for updates and deletes, whether or not its first data has them.
            if self.input_use(&shape.name).is_some_and(|input| input.fields.is_some()) {
                shape.fields.push(Field::new(OPCODE_COLUMN, podium_data::Type::Text));
            }
        }
        let timed = self.cursor_options.iter().filter(|(name, _)| self.input_use(name).is_none());
        shapes.extend(timed.map(|(name, _)| Shape { name: name.clone(), timed: true, ..Shape::default() }));
        shapes
    }

    fn input_use(&self, name: &str) -> Option<&InputUse> {
        find_named(name, &self.inputs, |input| &input.name).pop()
    }

    /// What has gone amiss so far in the running program.
    pub fn warnings(&self) -> Vec<Warning> {
        let of_cursors = self.news.of_cursors.iter().cloned();
        self.run.iter().flat_map(|run| Warning::of(run.flow())).chain(of_cursors).collect()
    }

    /// What is left of the memory limit. Checkpoints do not count, because they give way.
    pub fn room(&self) -> usize {
        if self.settings.memory_bytes == usize::MAX {
            return usize::MAX;
        }
        let state = self.run.as_ref().map_or(0, |run| run.replay.state_bytes());
        self.settings.memory_bytes.saturating_sub(self.sources.bytes() + state)
    }

    fn tell(&mut self, news: Vec<News>) {
        if self.settings.mode == Mode::Streamed {
            self.news.waiting.extend(news);
        } else {
            Warning::gather(&mut self.news.of_cursors, news);
        }
    }

    pub fn cursor_settings(&self) -> &crate::CursorSettings {
        &self.settings.cursors
    }

    /// A pass of its own over a cursor of the running program. It keeps the rows that the sources have now.
    pub fn open_cursor(&self, output: usize, settings: &crate::CursorSettings) -> Result<crate::CursorRun, Error> {
        let run = self.run.as_ref().ok_or_else(|| Error::Refused("no program is running".into()))?;
        crate::CursorRun::new(&run.plan, output, &self.sources, settings)
    }
}
