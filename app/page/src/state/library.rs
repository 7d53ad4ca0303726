//! The handle on `web/library.ts`, which holds a person's workspaces and their steps, and saves them.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use podium_protocol::{SaveState, Shelf};
use wasm_bindgen::prelude::*;

use super::bundle::Bundle;
use super::histories::Histories;
use super::toasts::ToastKind;
use super::{App, refresh};
use crate::host;

const WHILE_PLAYING_MS: u32 = 2000;

#[derive(Clone, Copy, Default)]
pub struct Library {
    pub shelf: RwSignal<Shelf>,
    pub(super) histories: Histories,
    handle: StoredValue<Option<host::Library>, LocalStorage>,
    /// How many steps have been made since a message offered to undo one.
    pub(super) steps_since_offer: StoredValue<u32>,
}

impl Library {
    pub fn handle(&self) -> host::Library {
        self.handle.get_value().expect("the library was started")
    }

    /// Whether the store has nothing yet of a feed's events.
    pub fn lacks_history(&self) -> bool {
        self.histories.is_at_first_write.get()
    }

    /// Whether the workspace on screen is one that goes to the browser's store.
    pub(super) fn is_stored(&self) -> bool {
        matches!(self.shelf.read().save, SaveState::Saved | SaveState::Saving | SaveState::Failed(_))
    }
}

impl App {
    /// From now on, every change of the program, the tiles, the sources, the notes or the zone is a step, whichever panel made it.
    pub fn start_library(self, is_stored: bool) {
        let on_change = Closure::<dyn Fn(JsValue)>::new(move |shelf| {
            let shelf: Shelf = serde_wasm_bindgen::from_value(shelf).expect("web/library.ts sends a shelf");
            self.sources.feeds.forget_all_but(&shelf.held);
            refresh(self.library.shelf, shelf);
        });
        let on_notice = Closure::<dyn Fn(String)>::new(move |text| self.toasts.fail(text));
        let handle = host::Library::new(is_stored, on_change.into_js_value(), on_notice.into_js_value());
        self.library.handle.set_value(Some(handle));
        self.library.histories.start(self);

        let resting_place = Memo::new(move |_| Some(self.replay.place.get()).filter(|place| !place.playing));
        Effect::new(move || {
            self.program.text.track();
            self.program.imports.track();
            self.program.question.track();
            self.program.board.track();
            self.tiles.dashboard.track();
            self.sources.list.track();
            self.lesson.notes.track();
            self.replay.zone.track();
            self.replay.speed.track();
            self.tab.track();
            self.cursor.track();
            _ = resting_place.get();
            self.record();
        });
        let timer = StoredValue::new_local(None::<Timeout>);
        Effect::new(move || {
            if self.replay.place.get().playing && timer.read_value().is_none() {
                timer.set_value(Some(Timeout::new(WHILE_PLAYING_MS, move || {
                    timer.set_value(None);
                    self.record();
                })));
            }
        });
    }

    pub(super) fn record(self) {
        if self.library.handle().record(Bundle::current(self).to_js(), false) {
            *self.library.steps_since_offer.write_value() += 1;
            let is_offered =
                self.toasts.shown.read_untracked().as_ref().is_some_and(|it| it.kind == ToastKind::Undoable);
            // Its Undo would now take back something else than it says.
            if is_offered && self.library.steps_since_offer.get_value() > 1 {
                self.toasts.dismiss();
            }
        }
    }

    /// Makes a change that follows from the last step, such as a program for new data. One undo takes back both.
    pub fn as_consequence(self, change: impl FnOnce()) {
        let made = || {
            untrack(|| {
                (
                    self.program.text.get(),
                    self.program.question.get(),
                    self.sources.list.get(),
                    self.tiles.dashboard.get(),
                )
            })
        };
        let before = made();
        change();
        if made() != before {
            self.record_consequence();
        }
    }

    pub(super) fn record_consequence(self) {
        self.library.handle().record(Bundle::current(self).to_js(), true);
    }
}
