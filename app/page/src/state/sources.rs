//! The sources: the list, the bytes of its files, and how reading each one went.

use js_sys::{Date, Map};
use leptos::prelude::*;
use podium_protocol::{
    FeedMessage, Glimpse, Origin, PatternPreview, ReadOptions, Request, Source, SourceId, SourceState, SourceStatus,
    Unpivot,
};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use super::feeds::Feeds;
use super::refresh;
use super::worker::Worker;

#[derive(Clone, Copy)]
pub struct Sources {
    pub list: RwSignal<Vec<Source>>,
    pub statuses: RwSignal<Vec<SourceStatus>>,
    pub feeds: Feeds,
    pub preview: RwSignal<Option<PatternPreview>>,
    pub glimpse: RwSignal<Option<Glimpse>>,
    /// Files whose load was cancelled. They stay in the workspace, and the worker is not given their bytes.
    pub halted: RwSignal<Vec<SourceId>>,
    /// Blobs by source id.
    files: StoredValue<Map, LocalStorage>,
    worker: Worker,
}

/// Ids are random, so that those of different tabs, files and links do not meet.
pub fn new_source_id() -> SourceId {
    (js_sys::Math::random() * f64::from(u32::MAX)) as SourceId
}

impl Sources {
    pub(super) fn new(worker: Worker) -> Self {
        let (list, statuses) = (RwSignal::default(), RwSignal::default());
        let feeds = Feeds::new(worker, list.read_only(), statuses.read_only());
        Sources {
            list,
            statuses,
            feeds,
            preview: RwSignal::default(),
            glimpse: RwSignal::default(),
            halted: RwSignal::default(),
            files: StoredValue::new_local(Map::new()),
            worker,
        }
    }

    pub fn is_loading(&self) -> bool {
        self.statuses.read().iter().any(|status| matches!(status.state, SourceState::Loading(_)))
    }

    pub fn set(&self, sources: Vec<Source>) {
        let bytes = |source: &Source| match self.halted.read_untracked().contains(&source.id) {
            true => JsValue::UNDEFINED,
            false => self.files.read_value().get(&source.id.into()),
        };
        let files: Vec<_> = sources.iter().map(bytes).collect();
        self.worker.send_with_files(Request::SetSources(sources.clone()), &files);
        self.feeds.follow(&sources);
        refresh(self.list, sources);
    }

    pub(super) fn halt(&self, loading: &[Source]) {
        self.halted.write().extend(loading.iter().map(|source| source.id));
        self.set(self.list.get_untracked());
    }

    /// The files that did not come with the workspace.
    pub fn missing(&self) -> Vec<Source> {
        self.list.read().iter().filter(|source| matches!(source.origin, Origin::Missing(_))).cloned().collect()
    }

    /// Whether some file is missing or halted, so that what the worker has is not what the workspace is about.
    pub fn is_incomplete(&self) -> bool {
        let halted = self.halted.read();
        self.list.read().iter().any(|source| matches!(source.origin, Origin::Missing(_)) || halted.contains(&source.id))
    }

    pub fn size(&self, id: SourceId) -> Option<u64> {
        self.files.read_value().get(&id.into()).dyn_ref::<Blob>().map(|file| file.size() as u64)
    }

    /// It is too large to be copied, so neither the store nor a saved workspace has it.
    pub fn stays_on_disk(&self, id: SourceId) -> bool {
        self.size(id) > Some(podium_protocol::COPIED_FILE_BYTES)
    }

    pub fn edit(&self, id: SourceId, edit: impl FnOnce(&mut Source)) {
        let mut sources = self.list.get_untracked();
        if let Some(source) = sources.iter_mut().find(|source| source.id == id) {
            edit(source);
            self.set(sources);
        }
    }

    /// Typed events are few, so they live in the source itself and are saved and shared with it.
    pub fn add_typed(&self, id: SourceId, text: String) {
        self.edit(id, |source| {
            if let Origin::Feed(feed) = &mut source.origin {
                feed.typed.push(FeedMessage::new(text, Date::now()));
            }
        });
    }

    /// A source, not yet listed, for bytes that a person has brought. The worker names its input once it has read them.
    pub fn of_file(&self, label: String, blob: &Blob) -> Source {
        let id = new_source_id();
        self.files.read_value().set(&id.into(), blob);
        // To the minute, so that files which are opened together agree.
        let opened_at = Some((Date::now() / 60_000.0).ceil() * 60_000.0);
        let options = ReadOptions { opened_at, unpivot: Unpivot::Guess, ..ReadOptions::default() };
        Source { id, input: String::new(), label, origin: Origin::File, options }
    }

    /// The bytes of the listed sources, by id.
    pub(super) fn files(&self) -> Map {
        self.files_of(&self.list.read_untracked())
    }

    pub(super) fn files_of(&self, sources: &[Source]) -> Map {
        let listed = Map::new();
        for source in sources {
            let file = self.files.read_value().get(&source.id.into());
            if !file.is_undefined() {
                listed.set(&source.id.into(), &file);
            }
        }
        listed
    }

    pub(super) fn replace(&self, sources: Vec<Source>, files: Map) {
        self.files.set_value(files);
        refresh(self.halted, Vec::new());
        self.set(sources);
    }
}
