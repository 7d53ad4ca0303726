//! Live feeds: their connections, and the histories from which a new worker can start again.

use std::collections::HashMap;

use leptos::prelude::*;
use podium_protocol::*;
use wasm_bindgen::prelude::*;

use super::worker::Worker;
use crate::host::{self, Connection};

/// The store is given at most so many messages at a time, and little more than so much text.
const STRETCH_MESSAGES: usize = 5000;
const STRETCH_BYTES: usize = 4 << 20;

#[derive(Clone, Copy)]
pub struct Feeds {
    /// Fires when some history has gained messages.
    pub grown: Trigger,
    links: StoredValue<HashMap<SourceId, Link>, LocalStorage>,
    states: RwSignal<HashMap<SourceId, LinkState>>,
    /// Why a history is not being saved.
    troubles: RwSignal<HashMap<SourceId, String>>,
    sources: ReadSignal<Vec<Source>>,
    statuses: ReadSignal<Vec<SourceStatus>>,
    worker: Worker,
}

#[derive(Default)]
struct Link {
    connection: Option<OpenConnection>,
    history: History,
    /// How many messages the history has dropped.
    dropped: u64,
    last_event_id: Option<String>,
    /// Whether the worker has the history so far.
    is_sent: bool,
}

impl Link {
    fn extend(&mut self, messages: Vec<FeedMessage>) {
        let last_id = messages.iter().rev().find_map(|message| Some(message.id.as_ref()?.last.clone()));
        self.last_event_id = last_id.or(self.last_event_id.take());
        messages.into_iter().for_each(|message| self.history.push(message));
        self.dropped += self.history.trim() as u64;
    }
}

struct OpenConnection(Connection);

impl Drop for OpenConnection {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Feeds {
    pub(super) fn new(
        worker: Worker,
        sources: ReadSignal<Vec<Source>>,
        statuses: ReadSignal<Vec<SourceStatus>>,
    ) -> Self {
        let (grown, states, troubles) = (Trigger::new(), RwSignal::default(), RwSignal::default());
        Feeds { grown, links: StoredValue::default(), states, troubles, sources, statuses, worker }
    }

    pub fn trouble(&self, id: SourceId) -> Option<String> {
        self.troubles.read().get(&id).cloned()
    }

    pub fn set_trouble(&self, id: SourceId, trouble: Option<String>) {
        if untrack(|| self.trouble(id)) != trouble {
            let mut troubles = self.troubles.write();
            troubles.remove(&id);
            troubles.extend(trouble.map(|trouble| (id, trouble)));
        }
    }

    pub fn state(&self, id: SourceId) -> LinkState {
        self.states.read().get(&id).cloned().unwrap_or_default()
    }

    /// The listed feeds that have a server, and do not hear it.
    pub fn idle(&self) -> Vec<SourceId> {
        let has_server = |id: &SourceId| self.settings(*id).is_some_and(|feed| !feed.address.is_empty());
        let listed: Vec<SourceId> = self.sources.read().iter().map(|source| source.id).collect();
        listed.into_iter().filter(has_server).filter(|&id| !matches!(self.state(id), LinkState::Connected(_))).collect()
    }

    pub fn are_any(&self) -> bool {
        self.sources.read().iter().any(|source| matches!(source.origin, Origin::Feed(_)))
    }

    fn set_state(&self, id: SourceId, state: LinkState) {
        self.states.write().insert(id, state);
    }

    pub fn settings(&self, id: SourceId) -> Option<Feed> {
        self.sources.read().iter().find_map(|source| match &source.origin {
            Origin::Feed(feed) if source.id == id => Some(feed.clone()),
            _ => None,
        })
    }

    /// Only ever call this from a click: a link or a saved file must not make the page connect anywhere.
    pub fn connect(self, id: SourceId) {
        let Some(feed) = untrack(|| self.settings(id)) else { return };
        self.disconnect(id);
        let progress = Closure::<dyn Fn() -> JsValue>::new(move || host::to_js(&self.progress(id)));
        let on_messages = Closure::<dyn Fn(JsValue)>::new(move |messages| {
            self.receive(id, serde_wasm_bindgen::from_value(messages).expect("web/feed.ts sends messages"));
        });
        let on_state = Closure::<dyn Fn(JsValue)>::new(move |state| {
            self.set_state(id, serde_wasm_bindgen::from_value(state).expect("web/feed.ts sends a state"));
        });
        let connection = host::connect(
            host::to_js(&feed),
            progress.into_js_value(),
            on_messages.into_js_value(),
            on_state.into_js_value(),
        );
        self.with_link(id, |link| link.connection = Some(OpenConnection(connection)));
        self.worker.send(Request::Transport(Transport::End));
    }

    fn progress(&self, id: SourceId) -> Progress {
        let statuses = self.statuses.read_untracked();
        let status = statuses.iter().find(|status| status.id == id);
        Progress {
            has_messages: self.with_link(id, |link| !link.history.messages().is_empty()),
            has_rows: status.is_some_and(|status| status.rows > 0),
            last_id: status.and_then(|status| status.last_id.clone()),
            last_event_id: self.with_link(id, |link| link.last_event_id.clone()),
        }
    }

    pub fn disconnect(&self, id: SourceId) {
        self.with_link(id, |link| link.connection = None);
        self.set_state(id, LinkState::Off);
    }

    fn with_link<T>(&self, id: SourceId, action: impl FnOnce(&mut Link) -> T) -> T {
        action(
            self.links
                .write_value()
                .entry(id)
                .or_insert_with(|| Link { is_sent: self.worker.is_ready(), ..Link::default() }),
        )
    }

    pub fn receive(&self, id: SourceId, messages: Vec<FeedMessage>) {
        // A closed connection still hands over what it had queued, and by then the board may be gone.
        if self.links.is_disposed() {
            return;
        }
        let is_sent = self.with_link(id, |link| {
            link.extend(messages.clone());
            link.is_sent
        });
        self.grown.notify();
        if is_sent {
            self.worker.send(Request::Feed { source: id, messages });
        }
    }

    /// Follows a new list of sources. A feed that has left it is disconnected, and keeps its history for an undo.
    pub(super) fn follow(&self, sources: &[Source]) {
        let is_listed = |id: SourceId| sources.iter().any(|source| source.id == id);
        let known: Vec<_> = self.links.read_value().iter().map(|(id, link)| (*id, link.is_sent)).collect();
        for (id, is_sent) in known {
            match (is_listed(id), is_sent) {
                (true, false) if self.worker.is_ready() => {
                    let (preface, messages) = self.with_link(id, |link| {
                        link.is_sent = true;
                        (link.history.preface().to_vec(), link.history.messages().to_vec())
                    });
                    self.worker.send(Request::FeedPreface { source: id, messages: preface });
                    self.worker.send(Request::Feed { source: id, messages });
                }
                (false, true) => {
                    self.disconnect(id);
                    self.with_link(id, |link| link.is_sent = false);
                }
                (false, false) => self.disconnect(id),
                _ => {}
            }
        }
    }

    /// The browser's store has the histories of the others, if anything still needs them.
    pub(super) fn forget_all_but(&self, kept: &[SourceId]) {
        self.links.write_value().retain(|id, link| link.is_sent || kept.contains(id));
    }

    pub(super) fn has_history(&self, id: SourceId) -> bool {
        self.links.read_value().get(&id).is_some_and(|link| !link.history.messages().is_empty())
    }

    pub(super) fn note_new_worker(&self) {
        self.links.write_value().values_mut().for_each(|link| link.is_sent = false);
    }

    fn with_messages<T>(&self, id: SourceId, action: impl FnOnce(&[FeedMessage]) -> T) -> T {
        match self.settings(id).filter(|feed| feed.kind == FeedKind::Typed) {
            Some(feed) => action(&feed.typed),
            None => self.with_link(id, |link| action(link.history.messages())),
        }
    }

    /// How many messages the history holds, and when the last came.
    pub fn history_extent(&self, id: SourceId) -> (usize, Option<Millis>) {
        self.with_messages(id, |messages| (messages.len(), messages.last().map(|message| message.received)))
    }

    /// The next part of a history for a store that has had `saved` of its messages, or none. `None` if it has all.
    pub fn stretch(&self, id: SourceId, saved: Option<u64>) -> Option<Stretch> {
        let links = self.links.read_value();
        let Link { history, dropped, .. } = links.get(&id)?;
        let (from, mut bytes) = (saved.unwrap_or(0).max(*dropped), 0);
        let unsaved = history.messages().iter().skip((from - *dropped) as usize).take(STRETCH_MESSAGES);
        let fits = |message: &&FeedMessage| {
            bytes += message.text.len();
            bytes - message.text.len() < STRETCH_BYTES
        };
        let messages: Vec<FeedMessage> = unsaved.take_while(fits).cloned().collect();
        let preface = history.preface().to_vec();
        (!messages.is_empty()).then_some(Stretch { first: *dropped, from, preface, messages })
    }

    /// For a source that is about to be listed.
    pub fn restore(&self, id: SourceId, Stretch { first, preface, messages, .. }: Stretch) {
        let mut link = Link { history: History::after(preface), dropped: first, ..Link::default() };
        link.extend(messages);
        self.links.write_value().insert(id, link);
    }
}
