//! The Web Worker around a [`Host`]: messages in and out, and a turn of work between them.

mod decoders;
mod opfs;

use std::borrow::Cow;
use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use gloo_timers::callback::Timeout;
use js_sys::{Array, Date, Uint8Array};
use podium_decoder_api::Modules;
use podium_formats::Bytes;
use podium_protocol::Request;
use podium_runtime::{CursorSettings, Settings};
use podium_worker::{Host, Pace};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync, MessageChannel, MessageEvent};

/// How often a playing replay moves on when no frame asks it to, as in a hidden tab.
const TICK_MS: u32 = 50;

struct BlobBytes(Blob);

impl Bytes for BlobBytes {
    fn size(&self) -> Option<u64> {
        Some(self.0.size() as u64)
    }

    fn read(&self, offset: u64, most: usize) -> io::Result<Cow<'_, [u8]>> {
        let part = self.0.slice_with_f64_and_f64(offset as f64, offset as f64 + most as f64);
        let buffer = part.and_then(|part| FileReaderSync::new()?.read_as_array_buffer(&part));
        let buffer = buffer.map_err(|_| io::Error::other("perhaps it has changed; open it again"))?;
        Ok(Uint8Array::new(&buffer).to_vec().into())
    }

    /// Each read is a round trip to the browser's own process.
    fn stride(&self) -> usize {
        512 << 10
    }
}

struct Shell {
    host: Host,
    scope: DedicatedWorkerGlobalScope,
    /// A message to oneself queues behind the page's, and has none of a timer's delay.
    next_turn: MessageChannel,
    is_turn_queued: bool,
    tick: Option<Timeout>,
    /// Files that are opened together are sorted into inputs by their columns, which cannot be told without their
    /// decoder. So a list that sets off its download is handled again when that ends.
    sources_to_repeat: Option<Array>,
}

fn request_in(message: &Array) -> (Request, Vec<Option<Arc<dyn Bytes>>>) {
    let request = serde_wasm_bindgen::from_value(message.get(0)).expect_throw("the page sends only requests");
    let bytes = |blob: JsValue| Some(Arc::new(BlobBytes(blob.dyn_into().ok()?)) as Arc<dyn Bytes>);
    (request, message.iter().skip(1).map(bytes).collect())
}

impl Shell {
    fn receive(&mut self, message: &Array) {
        let (request, bytes) = request_in(message);
        let lists_sources = matches!(request, Request::SetSources(_));
        self.host.handle(request, bytes);
        if lists_sources {
            self.sources_to_repeat = decoders::is_fetching().then(|| message.clone());
        }
        self.queue_turn();
    }

    fn queue_turn(&mut self) {
        if !std::mem::replace(&mut self.is_turn_queued, true) {
            self.next_turn.port2().post_message(&JsValue::NULL).unwrap_throw();
        }
    }
}

fn take_turn(shared: &Rc<RefCell<Shell>>) {
    let mut shell = shared.borrow_mut();
    shell.is_turn_queued = false;
    shell.tick = None;
    if let Some(message) = shell.sources_to_repeat.take_if(|_| !decoders::is_fetching()) {
        let (request, bytes) = request_in(&message);
        shell.host.carry_out(request, bytes);
    }
    match shell.host.work() {
        Pace::Busy if !decoders::is_fetching() => shell.queue_turn(),
        Pace::Busy | Pace::Ticking => {
            let shared = shared.clone();
            shell.tick = Some(Timeout::new(TICK_MS, move || shared.borrow_mut().queue_turn()));
        }
        Pace::Idle => {}
    }
    for answer in shell.host.take_answers() {
        shell.scope.post_message(&serde_wasm_bindgen::to_value(&answer).unwrap_throw()).unwrap_throw();
    }
}

fn listener(listen: impl FnMut(MessageEvent) + 'static) -> js_sys::Function {
    Closure::<dyn FnMut(MessageEvent)>::new(listen).into_js_value().unchecked_into()
}

fn main() {
    // A panic reaches the page as the worker's error event, with this text.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let next_turn = MessageChannel::new().unwrap_throw();
    let turns = next_turn.port1();
    let cursors = CursorSettings { open_spill: Some(opfs::spill_files()), ..CursorSettings::default() };
    let decoders = Some(Arc::new(Modules(decoders::module)) as _);
    let host = Host::new(Box::new(Date::now), Settings { cursors, decoders, ..Host::settings() });
    let (tick, sources_to_repeat) = (None, None);
    let shell = Shell { host, scope: scope.clone(), next_turn, is_turn_queued: false, tick, sources_to_repeat };
    let shell = Rc::new(RefCell::new(shell));
    shell.borrow_mut().queue_turn();

    let receiver = shell.clone();
    scope.set_onmessage(Some(&listener(move |event| receiver.borrow_mut().receive(&event.data().unchecked_into()))));
    turns.set_onmessage(Some(&listener(move |_| take_turn(&shell))));
}
