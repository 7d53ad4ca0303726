//! The handle on the Web Worker that hosts the engine. If the worker dies, another takes its place.

use std::mem::{replace, take};
use std::rc::Rc;

use js_sys::{Array, Date};
use leptos::prelude::*;
use leptos::task::spawn_local;
use podium_protocol::{Answer, Choices, Millis, Reply, Request, Transport};
use wasm_bindgen::prelude::*;
use web_sys::MessageEvent;

use super::refresh;
use super::toasts::Toasts;
use crate::host;

/// After this many deaths in a minute it is the program or the data that kills it, and restarting waits for an edit.
const MOST_DEATHS: usize = 3;
const DEATHS_REMEMBERED_MS: Millis = 60_000.0;
/// How long a worker may owe a snapshot before the page says so. Frames count too, since a tab may have slept.
const SILENCE: (Millis, u32) = (3000.0, 30);
/// Silence is no sign of death, which a lock tells of. But some pages have no locks, and a worker may be stuck.
const PATIENCE: (Millis, u32) = (300_000.0, 3000);

#[derive(Clone, Copy, PartialEq)]
pub enum Health {
    Starting,
    Well,
    /// It is alive, as far as can be told, and does not answer.
    Silent,
    /// There is no worker, and none is on its way.
    Down,
}

pub(super) enum Event {
    Answered(Box<Answer>),
    /// What the worker was asked will not be answered.
    Died,
    /// A new worker is ready, and knows nothing. `pressed` are the buttons pressed while it was starting.
    Replaced {
        pressed: Vec<Transport>,
    },
}

#[derive(Clone, Copy)]
pub struct Worker {
    pub health: RwSignal<Health>,
    /// What the present worker has been sent.
    pub chosen: RwSignal<Choices>,
    state: StoredValue<State, LocalStorage>,
    toasts: Toasts,
}

#[derive(Default)]
struct State {
    thread: Option<Thread>,
    listener: Option<Rc<dyn Fn(Event)>>,
    deaths: Vec<Millis>,
    pressed: Vec<Transport>,
    has_been_ready: bool,
    /// When the present silence began, and how many frames it has lasted.
    silence: Option<(Millis, u32)>,
    has_had_traffic: bool,
}

struct Thread {
    handle: web_sys::Worker,
    /// Also that of the lock which it holds.
    name: String,
    is_ready: bool,
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.handle.set_onmessage(None);
        self.handle.set_onerror(None);
        self.handle.terminate();
    }
}

impl Worker {
    pub(super) fn new(toasts: Toasts) -> Self {
        let (health, chosen) = (RwSignal::new(Health::Starting), RwSignal::default());
        Worker { health, chosen, state: StoredValue::default(), toasts }
    }

    pub(super) fn start(self, listener: impl Fn(Event) + 'static) {
        self.state.write_value().listener = Some(Rc::new(listener));
        self.spawn();
    }

    fn spawn(self) {
        let Ok((handle, name)) = host::start_engine().map(|engine| (engine.worker(), engine.name())) else {
            self.health.set(Health::Down);
            return self.toasts.fail("The engine cannot start, because this browser allows no worker here.");
        };
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            self.receive(serde_wasm_bindgen::from_value(event.data()).expect("the worker speaks the protocol"));
        });
        let on_error = Closure::<dyn Fn()>::new(move || self.replace_dead());
        handle.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
        handle.set_onerror(Some(on_error.into_js_value().unchecked_ref()));
        self.state.write_value().thread = Some(Thread { handle, name, is_ready: false });
        self.health.set(Health::Starting);
        self.chosen.set(Choices::default());
    }

    /// A worker can end with no event.
    fn watch_for_end(self, name: String) {
        spawn_local(async move {
            let has_ended = host::when_ended(&name).await.is_ok();
            let is_present = |state: &State| state.thread.as_ref().is_some_and(|thread| thread.name == name);
            if has_ended && self.state.try_with_value(is_present) == Some(true) {
                self.replace_dead();
            }
        });
    }

    /// For a person who will wait no longer.
    pub fn restart(self) {
        self.state.write_value().deaths.clear();
        self.toasts.dismiss();
        self.discard();
        self.spawn();
    }

    fn discard(self) {
        self.state.update_value(|state| (state.thread, state.silence) = (None, None));
        self.health.set(Health::Down);
        self.tell(Event::Died);
    }

    /// The listener may send requests, so the state must not be held while it runs.
    fn tell(self, event: Event) {
        let listener = self.state.read_value().listener.clone();
        listener.expect("the worker was started")(event);
    }

    fn receive(self, answer: Answer) {
        let mut state = self.state.write_value();
        state.silence = None;
        state.has_had_traffic |= !matches!(answer.reply, Reply::Snapshot(_));
        let says_ready = matches!(answer.reply, Reply::Ready { .. });
        if let Some(thread) = state.thread.as_mut().filter(|_| says_ready) {
            thread.is_ready = true;
            self.watch_for_end(thread.name.clone());
        }
        let event = match says_ready && replace(&mut state.has_been_ready, true) {
            true => Event::Replaced { pressed: take(&mut state.pressed) },
            false => Event::Answered(Box::new(answer)),
        };
        drop(state);
        refresh(self.health, Health::Well);
        self.tell(event);
    }

    fn replace_dead(self) {
        let was_ready = self.is_ready();
        self.discard();
        let mut state = self.state.write_value();
        state.deaths.retain(|death| Date::now() - death < DEATHS_REMEMBERED_MS);
        state.deaths.push(Date::now());
        let may_restart = state.deaths.len() < MOST_DEATHS;
        drop(state);
        match (may_restart, was_ready) {
            (true, true) => {
                self.toasts.fail("The engine stopped and was started again. Your program and data are kept.")
            }
            (true, false) => {}
            (false, true) => self
                .toasts
                .fail("The engine keeps stopping. Your program and data are kept; change either to start it again."),
            (false, false) => self.toasts.fail("The engine cannot start. Check the connection, and try again."),
        }
        if may_restart {
            self.spawn();
        }
    }

    /// To be called on each frame that is drawn while the worker owes a snapshot.
    pub(super) fn note_silence(self) {
        let (since, frames) = self.state.read_value().silence.unwrap_or((Date::now(), 0));
        self.state.write_value().silence = Some((since, frames + 1));
        let outlasts = |(millis, least_frames)| frames > least_frames && Date::now() - since > millis;
        if outlasts(PATIENCE) {
            self.replace_dead();
        } else if outlasts(SILENCE) {
            refresh(self.health, Health::Silent);
        }
    }

    pub(super) fn is_ready(self) -> bool {
        self.state.read_value().thread.as_ref().is_some_and(|thread| thread.is_ready)
    }

    /// Whether anything but frames has crossed, either way, since the last call.
    pub(super) fn take_traffic(self) -> bool {
        take(&mut self.state.write_value().has_had_traffic)
    }

    /// While no worker is ready, a change to the workspace is dropped, since the next worker is sent all of it.
    pub fn send(self, request: Request) {
        self.send_with_files(request, &[]);
    }

    pub(super) fn send_with_files(self, request: Request, files: &[JsValue]) {
        let message = Array::of1(&host::to_js(&request));
        files.iter().for_each(|file| _ = message.push(file));
        let mut state = self.state.write_value();
        state.has_had_traffic |= !matches!(request, Request::Frame(_));
        match (&state.thread, request) {
            (Some(Thread { handle, is_ready: true, .. }), request) => {
                handle.post_message(&message).expect("a request can be cloned");
                let mut chosen = self.chosen.get_untracked();
                chosen.note(&request);
                refresh(self.chosen, chosen);
            }
            (Some(_), Request::Transport(command)) if state.has_been_ready => state.pressed.push(command),
            (None, Request::SetProgram { .. } | Request::SetSources(_)) => {
                drop(state);
                self.spawn();
            }
            _ => {}
        }
    }
}
