//! Opening workspaces beside each other, and undoing.

use leptos::prelude::*;
use podium_protocol::{Beginning, Dashboard, Example, Source, Transport, WorkspaceId};
use wasm_bindgen::prelude::*;

use super::App;
use super::bundle::Bundle;
use super::toasts::ToastKind;
use crate::host;

impl App {
    /// New data gets a workspace of its own, unless this one is waiting for it. The program goes along.
    pub fn bring(self, sources: Vec<Source>) {
        if self.supply_missing(&sources) {
            return;
        }
        self.offer_undo(match &sources[..] {
            [only] => format!("Opened {}.", only.label),
            several => format!("Opened {} files.", several.len()),
        });
        let is_awaited = self.sources.list.read_untracked().is_empty() && self.library.handle().current_id().is_some();
        self.frames.forget_results();
        self.sources.set(sources);
        if !is_awaited {
            // What was picked was of the data before. The worker decides whether the tiles suit this data.
            self.tiles.start_over(Dashboard { chips: Vec::new(), range: None, ..self.tiles.dashboard.get_untracked() });
            self.lesson.clear();
            self.shelve(String::new(), Beginning::Own);
        }
    }

    pub fn open_example(self, example: &Example) {
        self.open_beside(Bundle::of_example(example, self.replay.zone.get_untracked()), Beginning::Example);
        example.start.into_iter().for_each(|start| self.replay.transport(Transport::Seek(start)));
    }

    pub fn open_beside(self, bundle: Bundle, beginning: Beginning) {
        self.record();
        self.is_staged.set(false);
        let name = bundle.name.clone();
        self.tiles.start_over(Dashboard::default());
        self.lesson.clear();
        bundle.open(self);
        self.shelve(name, beginning);
    }

    /// What is on screen becomes a new workspace. With no name, it is named after its data.
    fn shelve(self, name: String, beginning: Beginning) {
        let mut bundle = Bundle::current(self);
        bundle.name = name;
        self.library.handle().add(bundle.to_js(), host::to_js(&beginning));
        self.library.steps_since_offer.set_value(1);
    }

    /// Says what is about to be done, with a button that undoes it.
    pub fn offer_undo(self, text: impl Into<String>) {
        self.record();
        self.library.steps_since_offer.set_value(0);
        self.toasts.show(ToastKind::Undoable, text.into());
    }

    pub fn undo(self) {
        self.tasks.spawn(self.walk(true));
    }

    pub fn redo(self) {
        self.tasks.spawn(self.walk(false));
    }

    /// Takes back the step that began a load. Any other load only stops, since its sources are a person's work.
    pub fn cancel_load(self, loading: &[Source]) {
        self.record();
        if !self.library.shelf.read_untracked().has_new_sources {
            return self.sources.halt(loading);
        }
        self.tasks.spawn(async move {
            self.walk(true).await;
            self.library.handle().drop_undone();
        });
    }

    /// Reads whatever has not been read, and goes to the place that was saved.
    pub fn reopen(self) {
        Bundle::current(self).open(self);
    }

    async fn walk(self, is_back: bool) {
        self.record();
        let library = self.library.handle();
        let Some(id) = library.destination(is_back) else { return };
        let was_live = library.current_id() == Some(id) && self.replay.playhead.read_untracked().live;
        self.toasts.dismiss();
        if self.visit(id, || library.walk(is_back)).await && was_live {
            self.replay.transport(Transport::End);
        }
    }

    /// Says whether it opened.
    pub async fn switch_to(self, id: WorkspaceId) -> bool {
        self.visit(id, || self.library.handle().enter(id)).await
    }

    /// Gets a workspace and its feeds' histories into memory. The error is for the user.
    pub async fn fetch(self, id: WorkspaceId) -> Result<(), String> {
        let steps: js_sys::Array = self.library.handle().fetch(id).await.map_err(host::message)?.unchecked_into();
        for step in steps {
            self.library.histories.restore(self, Bundle::from_js(Ok(step))?.sources()).await;
        }
        Ok(())
    }

    /// Once the workspace is in memory, `arrive` makes it current and gives what to show.
    async fn visit(self, id: WorkspaceId, arrive: impl FnOnce() -> JsValue) -> bool {
        let outcome = async {
            let is_here = self.library.handle().current_id() == Some(id);
            self.fetch(id).await?;
            self.record();
            let Some(bundle) = Some(arrive()).filter(JsValue::is_truthy) else { return Ok(false) };
            let bundle = Bundle::from_js(Ok(bundle))?;
            let has_history = bundle.sources().iter().any(|source| self.sources.feeds.has_history(source.id));
            if !is_here {
                self.tiles.start_over(Dashboard::default());
                self.lesson.clear();
            }
            bundle.open(self);
            self.record_consequence();
            if has_history && !is_here {
                self.replay.transport(Transport::End);
            }
            Ok::<_, String>(true)
        };
        outcome.await.unwrap_or_else(|reason| {
            self.toasts.fail(format!("The workspace was not opened. {reason}"));
            false
        })
    }
}
