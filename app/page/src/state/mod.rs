//! The state of one board: what a person chose, and what the worker last said about it.
//!
//! Each part has one owner, which is a module here. Read any public signal, but change it through its part's methods
//! where there are some, because they tell the worker. The parts are `Copy` handles, and end when the board is unmounted.

mod actions;
mod bundle;
mod colours;
mod currency;
mod feeds;
mod frames;
mod histories;
mod lesson;
mod library;
mod missing;
mod presentation;
mod program;
mod remote;
mod replay;
mod replies;
mod sources;
mod tasks;
mod tiles;
mod toasts;
mod worker;

use leptos::prelude::*;
use podium_protocol::{CursorPlace, Example, Extract, Tab};

pub use self::bundle::Bundle;
use self::colours::Colours;
pub use self::colours::{CHARTED_LEADERS, colour_column};
use self::frames::Frames;
pub use self::lesson::Draft;
use self::lesson::Lesson;
use self::library::Library;
pub use self::presentation::Presentation;
use self::program::Program;
use self::remote::Remote;
use self::replay::Replay;
use self::sources::Sources;
pub use self::sources::new_source_id;
use self::tasks::Tasks;
use self::tiles::Tiles;
pub use self::toasts::ToastKind;
use self::toasts::Toasts;
pub use self::worker::Health;
use self::worker::Worker;

/// A file or a paste, with its name.
pub type LabelledBytes = (String, web_sys::Blob);

#[derive(Clone, Copy)]
pub struct App {
    pub worker: Worker,
    pub program: Program,
    pub tiles: Tiles,
    pub sources: Sources,
    pub replay: Replay,
    pub lesson: Lesson,
    pub frames: Frames,
    pub remote: Remote,
    pub library: Library,
    pub colours: Colours,
    pub toasts: Toasts,
    pub tasks: Tasks,

    /// Empty until the first worker is ready.
    pub examples: RwSignal<Vec<Example>>,
    pub tab: RwSignal<Tab>,
    pub cursor: RwSignal<CursorPlace>,
    pub presenting: RwSignal<bool>,
    /// Whether the boards stand on the stage, to become a picture or a video.
    pub is_staged: RwSignal<bool>,
    /// The answer to the last request for them, until someone takes it.
    pub extracts: RwSignal<Option<Result<Vec<Extract>, String>>>,
    pub presentation: RwSignal<Presentation>,
    /// Fires when a whole workspace replaces the one on screen.
    pub opened: Trigger,
    /// The handler of the panel that gets each key before the shortcuts do.
    pub panel_keys: StoredValue<Option<Callback<String, bool>>>,
    /// The handler of the panel that adds what is pasted or dropped to the data, which that otherwise replaces.
    pub panel_intake: StoredValue<Option<Callback<Vec<LabelledBytes>>>>,
}

/// The board that the component being built belongs to. A timer, a task or a callback from JavaScript has no context,
/// so call this first, and move the handle into closures.
pub fn use_app() -> App {
    expect_context()
}

impl App {
    /// Starts a worker and a frame loop, which last as long as the current reactive owner.
    pub fn start() -> Self {
        let (toasts, tasks) = (Toasts::default(), Tasks::default());
        let worker = Worker::new(toasts);
        let app = App {
            worker,
            program: Program::new(worker),
            tiles: Tiles::new(worker),
            sources: Sources::new(worker),
            replay: Replay::new(worker),
            lesson: Lesson::new(),
            frames: Frames::start(worker),
            remote: Remote::new(worker, tasks),
            library: Library::default(),
            colours: Colours::default(),
            toasts,
            tasks,
            examples: RwSignal::default(),
            tab: RwSignal::default(),
            cursor: RwSignal::default(),
            presenting: RwSignal::default(),
            is_staged: RwSignal::default(),
            extracts: RwSignal::default(),
            presentation: RwSignal::default(),
            opened: Trigger::new(),
            panel_keys: StoredValue::default(),
            panel_intake: StoredValue::default(),
        };
        app.frames.watch(|view| &mut view.tile, move || Some(app.tiles.chosen.read().id));
        app.follow_stops();
        worker.start(move |event| replies::handle(app, event));
        app
    }
}

/// Sets a signal, and wakes its readers only if that changes it.
pub fn refresh<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.with_untracked(|old| *old != value) {
        signal.set(value);
    }
}
