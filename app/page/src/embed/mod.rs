//! The inside of `<podium-board>`. `web/packed/element.ts` has its attributes, and says what to do here.
//!
//! It has no editor, and its library is in memory only.

mod controls;
mod news;

use std::any::Any;

use leptos::prelude::*;
use podium_protocol::*;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, HtmlElement};

use self::controls::Controls;
use crate::panels::{IdleFeeds, Marker, Wall, use_mark};
use crate::state::{App, Bundle, new_source_id, refresh};
use crate::ui::error_note;

const INPUT: &str = "events";
const USUAL_SECONDS: f64 = 30.0;

#[derive(Clone, Copy, Default)]
struct Attributes {
    has_controls: RwSignal<bool>,
    seconds: RwSignal<Option<f64>>,
    /// Why the data did not come.
    failure: RwSignal<Option<String>>,
    /// Podium is to choose the question, and the element has room for one.
    wants_one_tile: RwSignal<bool>,
}

#[wasm_bindgen]
pub struct Embedded {
    app: App,
    attributes: Attributes,
    feed: Option<SourceId>,
    owner: Owner,
    view: Box<dyn Any>,
}

/// `tell` is called with the name and the details of each piece of news. Open something once it has said `ready`.
#[wasm_bindgen]
pub fn embed(parent: HtmlElement, tell: js_sys::Function) -> Embedded {
    let owner = Owner::new();
    // Effects can only be made once Leptos is mounting.
    let (started, attributes) = owner.with(|| (StoredValue::new(None), Attributes::default()));
    let board = move || {
        let app = App::start();
        started.set_value(Some(app));
        provide_context(app);
        app.start_library(false);
        app.presenting.set(true);
        follow(app, attributes);
        let problem = news::problem(app, attributes.failure);
        let select = news::spread(app, problem, tell);
        let has_board = Memo::new(move |_| app.frames.snapshot.read().has_results());
        view! {
            <IdleFeeds />
            {move || match problem.get() {
                Some(text) => error_note(text),
                None => view! { <Marker mark=use_mark(|| Subject::Boards) /> }.into_any(),
            }}
            <div class="embedded-boards" hidden=move || problem.read().is_some() && !has_board.get() on:click=select><Wall /></div>
            <Show when=move || attributes.has_controls.get()><Controls /></Show>
        }
    };
    let view = Box::new(owner.with(|| leptos::mount::mount_to(parent, board)));
    Embedded { app: started.get_value().expect("mounting builds the view"), attributes, feed: None, owner, view }
}

fn follow(app: App, attributes: Attributes) {
    let speed = Memo::new(move |_| {
        let (timeline, seconds) = (app.replay.timeline.read(), attributes.seconds.get());
        let length = (timeline.last_event - timeline.start) / if timeline.timed { 1000.0 } else { 1.0 };
        // A workspace has a speed of its own, and a feed has no length.
        let is_set = app.library.shelf.read().name != INPUT || app.replay.playhead.read().live;
        let seconds = seconds.or((!is_set).then_some(USUAL_SECONDS)).filter(|_| length > 0.0)?;
        Some(Speed::Times(length / seconds))
    });
    Effect::new(move || {
        if let Some(speed) = speed.get().filter(|speed| *speed != app.replay.speed.get()) {
            app.replay.set_speed(speed);
        }
    });
    Effect::new(move || {
        if attributes.wants_one_tile.get() && app.tiles.are_several() {
            app.tiles.edit(|dashboard| dashboard.tiles.truncate(1));
        }
    });
}

#[wasm_bindgen]
impl Embedded {
    #[wasm_bindgen(js_name = setAttributes)]
    pub fn set_attributes(&self, has_controls: bool, loops: bool, seconds: Option<f64>) {
        refresh(self.attributes.has_controls, has_controls);
        refresh(self.attributes.seconds, seconds);
        refresh(self.app.replay.loops, loops);
    }

    /// The empty program lets Podium choose the question.
    #[wasm_bindgen(js_name = openFile)]
    pub fn open_file(&self, name: String, file: Blob, program: String) {
        self.open(self.app.sources.of_file(name, &file), program);
    }

    /// With no address, it has only what is pushed.
    #[wasm_bindgen(js_name = openFeed)]
    pub fn open_feed(&mut self, address: String, program: String) {
        let kind = if address.starts_with("ws") { FeedKind::WebSocket } else { FeedKind::ServerSentEvents };
        let (id, has_server) = (new_source_id(), !address.is_empty());
        let label = if has_server { host_of(&address) } else { "pushed events".into() };
        let origin = Origin::Feed(Feed { kind, address, ..Feed::default() });
        self.open(Source { id, input: String::new(), label, origin, options: ReadOptions::default() }, program);
        self.feed = Some(id);
        if has_server {
            self.app.sources.feeds.connect(id);
        }
    }

    fn open(&self, source: Source, program: String) {
        let input = if program.is_empty() { "" } else { INPUT }.to_owned();
        self.attributes.wants_one_tile.set(program.is_empty());
        self.app.open_beside(
            Bundle::of_sources(self.app, INPUT, vec![Source { input, ..source }], program),
            Beginning::Link,
        );
        self.app.replay.transport(Transport::End);
    }

    #[wasm_bindgen(js_name = openWorkspace)]
    pub fn open_workspace(&self, bundle: JsValue, program: String) {
        match Bundle::from_js(Ok(bundle)) {
            Ok(bundle) => self.app.open_beside(bundle.with_new_ids(), Beginning::Link),
            Err(reason) => return self.fail(format!("The workspace was not opened. {reason}")),
        }
        // There is no bar to go on from a stop.
        self.app.lesson.clear();
        self.set_program(program);
        self.app.replay.transport(Transport::End);
    }

    #[wasm_bindgen(js_name = setProgram)]
    pub fn set_program(&self, program: String) {
        if !program.is_empty() {
            self.app.program.set(Written { program, question: None });
        }
    }

    pub fn fail(&self, reason: String) {
        self.attributes.failure.set(Some(reason));
    }

    /// `lines` are JSON objects.
    pub fn push(&self, lines: String, received: Millis) {
        self.feed
            .iter()
            .for_each(|&id| self.app.sources.feeds.receive(id, vec![FeedMessage::new(lines.clone(), received)]));
    }

    pub fn play(&self) {
        controls::play(self.app);
    }

    #[wasm_bindgen(js_name = playFromStart)]
    pub fn play_from_start(&self) {
        if self.feed.is_none() {
            [Transport::Restart, Transport::Play].into_iter().for_each(|command| self.app.replay.transport(command));
        }
    }

    pub fn pause(&self) {
        self.app.replay.transport(Transport::Pause);
    }

    pub fn seek(&self, to: Point) {
        self.app.replay.transport(Transport::Seek(to));
    }

    pub fn unmount(self) {
        crate::ui::unmount(&self.owner, self.view);
    }
}
