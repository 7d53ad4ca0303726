//! Waiting for the browser, and taking a view down.

use std::any::Any;

use leptos::prelude::*;
use wasm_bindgen_futures::JsFuture;

pub async fn next_frame() {
    _ = JsFuture::from(js_sys::Promise::new(&mut |resolve, _| _ = window().request_animation_frame(&resolve))).await;
}

pub fn unmount(owner: &Owner, view: Box<dyn Any>) {
    // An effect that is already due would otherwise run after its signals have gone.
    owner.pause();
    drop(view);
    owner.cleanup();
}
