//! A workspace with its files: what is saved, shared, undone and sent to a new worker.

use js_sys::{Map, Object, Reflect};
use leptos::prelude::*;
use podium_protocol::*;
use wasm_bindgen::prelude::*;

use super::App;
use super::sources::new_source_id;
use crate::host;

pub struct Bundle {
    pub name: String,
    workspace: Workspace,
    /// Blobs by source id.
    files: Map,
}

impl Bundle {
    pub fn current(app: App) -> Self {
        let workspace = untrack(|| Workspace {
            program: app.program.text.get(),
            imports: app.program.imports.get(),
            question: app.program.question.get(),
            dashboard: app.tiles.dashboard.get(),
            sources: app.sources.list.get(),
            notes: app.lesson.notes.get(),
            view: Settings {
                board: app.program.board.get(),
                zone: app.replay.zone.get(),
                speed: app.replay.speed.get(),
                tab: app.tab.get(),
                place: app.replay.place.get(),
                cursor: app.cursor.get(),
            },
        });
        Bundle { name: app.library.shelf.read_untracked().name.clone(), workspace, files: app.sources.files() }
    }

    /// `zone` is the one on screen.
    pub(super) fn of_example(example: &Example, zone: String) -> Self {
        let Example { title, program, question, dashboard, sources, speed, start, tab, notes, .. } = example.clone();
        let zone = example.zone.clone().unwrap_or(zone);
        // The other tabs are for stepping through.
        let playing = notes.is_empty() && matches!(tab, Tab::Leaderboard | Tab::Totals);
        let Moment { position, tab, cursor } = match notes.first() {
            Some(note) => note.moment.clone(),
            None => Moment { position: Position { events: 0, clock: start }, tab, cursor: CursorPlace::default() },
        };
        let view = Settings { board: None, zone, speed, tab, place: Place { position, playing }, cursor };
        let workspace = Workspace { program, imports: Vec::new(), question, dashboard, sources, notes, view };
        Bundle { name: title, workspace, files: Map::new() }
    }

    /// With no program, one is written for the data.
    pub fn of_sources(app: App, name: &str, sources: Vec<Source>, program: String) -> Self {
        let files = app.sources.files_of(&sources);
        let (zone, speed) = (app.replay.zone.get_untracked(), Speed::default());
        let (tab, place, cursor, imports, dashboard, notes) = Default::default();
        let view = Settings { board: None, zone, speed, tab, place, cursor };
        let workspace = Workspace { program, imports, question: None, dashboard, sources, notes, view };
        Bundle { name: name.into(), workspace, files }
    }

    /// With no source but those that the person was shown, and each extract in the place of its own.
    pub fn with_only(mut self, app: App, shown: &[SourceId], extracts: Vec<Extract>) -> Self {
        let listed = &mut self.workspace.sources;
        for Extract { sources, name, text, options } in extracts {
            let Some(first) = listed.iter_mut().find(|it| sources.first() == Some(&it.id)) else { continue };
            *first = Source { label: name, origin: Origin::File, options, ..first.clone() };
            self.files.set(&first.id.into(), &host::text_blob(&text, "text/plain"));
            listed.retain(|it| !sources[1..].contains(&it.id));
        }
        // A feed that has had no event has nothing to give but its address.
        listed.retain(|source| shown.contains(&source.id) && !matches!(source.origin, Origin::Feed(_)));
        let files = Map::new();
        for id in listed.iter().map(|source| JsValue::from(source.id)).filter(|id| self.files.has(id)) {
            files.set(&id, &self.files.get(&id));
        }
        self.workspace.view.place.playing &= !app.replay.playhead.read().live;
        Bundle { files, ..self }
    }

    /// Makes this the workspace on screen, and sends all of it to the worker.
    pub fn open(self, app: App) {
        let Workspace { program, imports, question, dashboard, sources, notes, view } = self.workspace;
        let is_new_data = sources.iter().any(|source| source.input.is_empty());
        // Someone else's program must not reach a server without a click.
        app.remote.disconnect();
        app.frames.forget_results();
        app.replay.transport(Transport::Pause);
        app.sources.replace(sources, self.files);
        app.program.set_imports(imports);
        app.program.set(Written { program, question });
        app.program.set_board(view.board);
        app.tiles.set(dashboard);
        app.lesson.open(notes, view.place.position);
        app.replay.set_zone(view.zone);
        app.replay.set_speed(view.speed);
        app.tab.set(view.tab);
        app.worker.send(Request::Cursor(CursorCommand::Resume(view.cursor.fetched.unwrap_or(1))));
        app.cursor.set(view.cursor);
        app.opened.notify();
        app.replay.place.set(view.place);
        if is_new_data {
            return; // saved while it was loading, so it opens at its end
        }
        app.replay.transport(Transport::Restore(view.place.position));
        if view.place.playing {
            app.replay.transport(Transport::Play);
        }
    }

    pub fn sources(&self) -> &[Source] {
        &self.workspace.sources
    }

    /// The store knows bytes and histories by their source's id, so what comes from elsewhere must not choose one.
    pub fn with_new_ids(mut self) -> Self {
        let files = Map::new();
        for source in &mut self.workspace.sources {
            let file = self.files.get(&source.id.into());
            source.id = new_source_id();
            if source.origin == Origin::File {
                files.set(&source.id.into(), &file);
            }
        }
        Bundle { files, ..self }
    }

    /// What may go into a link or a file without being asked for.
    pub fn without_secrets(mut self) -> Self {
        self.workspace.sources = self.workspace.sources.iter().map(Source::without_secrets).collect();
        self
    }

    /// As the `Bundle` of `web/bundle.ts`, in the latest stored format.
    pub fn to_js(&self) -> JsValue {
        let bundle = Object::new();
        _ = Reflect::set(&bundle, &"version".into(), &stored::VERSION.into());
        _ = Reflect::set(&bundle, &"workspace".into(), &host::to_js(&stored::write(self.workspace.clone())));
        _ = Reflect::set(&bundle, &"name".into(), &self.name.as_str().into());
        _ = Reflect::set(&bundle, &"files".into(), &self.files);
        bundle.into()
    }

    /// Takes the outcome of a host function that reads a bundle. The error is for the user.
    pub fn from_js(outcome: Result<JsValue, JsValue>) -> Result<Self, String> {
        let bundle = outcome.map_err(host::message)?;
        let part = |name: &str| Reflect::get(&bundle, &name.into()).unwrap_or_default();
        let mut workspace = serde_wasm_bindgen::from_value(part("version"))
            .and_then(|version| stored::read(version, serde_wasm_bindgen::Deserializer::from(part("workspace"))))
            .map_err(|_| "It is damaged.")?;
        let files: Map = part("files").unchecked_into();
        let lacks_bytes = |source: &&mut Source| source.origin == Origin::File && !files.has(&source.id.into());
        workspace.sources.iter_mut().filter(lacks_bytes).for_each(|source| source.origin = Origin::Missing(None));
        Ok(Bundle { name: part("name").as_string().unwrap_or_default(), workspace, files })
    }
}
