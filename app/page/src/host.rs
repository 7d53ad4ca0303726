//! The browser plumbing of `web/host.ts`, and the conversions that cross to it.

use js_sys::Array;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, HtmlElement};

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[derive(Clone)]
    pub type Library;
    #[wasm_bindgen(constructor)]
    pub fn new(is_stored: bool, on_change: JsValue, on_notice: JsValue) -> Library;
    #[wasm_bindgen(method, catch)]
    pub async fn latest(library: &Library) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn fetch(library: &Library, id: u32) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    pub async fn list(library: &Library) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn enter(library: &Library, id: u32) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn add(library: &Library, bundle: JsValue, beginning: JsValue);
    #[wasm_bindgen(method)]
    pub fn record(library: &Library, bundle: JsValue, follows: bool) -> bool;
    #[wasm_bindgen(method)]
    pub fn destination(library: &Library, is_back: bool) -> Option<u32>;
    #[wasm_bindgen(method)]
    pub fn walk(library: &Library, is_back: bool) -> JsValue;
    #[wasm_bindgen(method, js_name = dropUndone)]
    pub fn drop_undone(library: &Library);
    #[wasm_bindgen(method, js_name = currentId)]
    pub fn current_id(library: &Library) -> Option<u32>;
    #[wasm_bindgen(method)]
    pub fn keep(library: &Library, id: u32, name: Option<&str>);
    #[wasm_bindgen(method, js_name = setDeleted)]
    pub fn set_deleted(library: &Library, id: u32, is_deleted: bool);

    #[wasm_bindgen(catch, js_name = loadHistory)]
    pub async fn load_history(feed: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = saveHistory)]
    pub async fn save_history(feed: &str, stretch: JsValue) -> Result<JsValue, JsValue>;

    pub type Connection;
    pub fn connect(feed: JsValue, progress: JsValue, on_messages: JsValue, on_state: JsValue) -> Connection;
    #[wasm_bindgen(method)]
    pub fn close(connection: &Connection);
    #[wasm_bindgen(js_name = canSendHeader)]
    pub fn can_send_header(name: &str) -> bool;
    #[wasm_bindgen(catch, js_name = fetchFile)]
    pub async fn fetch_file(
        address: &str,
        name: &str,
        on_progress: JsValue,
        signal: &web_sys::AbortSignal,
        stays_on_origin: bool,
    ) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = copyOf)]
    pub async fn copy_of(file: &Blob) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = isWorkspace)]
    pub async fn is_workspace(file: &Blob) -> JsValue;
    #[wasm_bindgen(catch, js_name = toFile)]
    pub async fn to_file(bundle: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = fromFile)]
    pub async fn from_file(file: &Blob) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = toLink)]
    pub async fn to_link(bundle: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = fromLink)]
    pub async fn from_link(text: &str) -> Result<JsValue, JsValue>;

    pub type Engine;
    #[wasm_bindgen(catch, js_name = startEngine)]
    pub fn start_engine() -> Result<Engine, JsValue>;
    #[wasm_bindgen(method, getter)]
    pub fn worker(this: &Engine) -> web_sys::Worker;
    #[wasm_bindgen(method, getter)]
    pub fn name(this: &Engine) -> String;
    #[wasm_bindgen(catch, js_name = whenEnded)]
    pub async fn when_ended(name: &str) -> Result<(), JsValue>;

    /// `site`, `file` or `element`.
    pub fn role() -> String;
    #[wasm_bindgen(catch, js_name = toHtml)]
    pub async fn to_html(bundle: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = carriedWorkspace)]
    pub async fn carried_workspace() -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = tracePicture)]
    pub async fn trace_picture(stage: &HtmlElement) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = startVideo)]
    pub async fn start_video(stage: &HtmlElement, seconds: u32, moments: usize) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = toPng)]
    pub async fn to_png(svg: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = copyText)]
    pub async fn copy_text(text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = postQueries)]
    pub async fn post_queries(call: JsValue) -> Result<JsValue, JsValue>;
    pub fn download(name: &str, blob: &Blob);
    #[wasm_bindgen(js_name = storedTheme)]
    pub fn stored_theme(choice: Option<&str>) -> Option<String>;
    #[wasm_bindgen(js_name = slideRows)]
    pub fn slide_rows(board: &HtmlElement);

    #[wasm_bindgen(catch, js_name = openEditor)]
    pub async fn open_editor(parent: &HtmlElement, on_edit: JsValue) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(editor: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = setStatus)]
    pub fn set_status(editor: &Editor, status: JsValue);
    #[wasm_bindgen(method)]
    pub fn select(editor: &Editor, from: u32, to: u32);
    #[wasm_bindgen(method)]
    pub fn destroy(editor: &Editor);

    pub type Video;
    #[wasm_bindgen(method, catch, js_name = addMoment)]
    pub async fn add_moment(video: &Video) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn finish(video: &Video) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    pub fn close(video: &Video);
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).expect("the page's types are plain data")
}

pub fn text_blob(text: &str, media_type: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_str_sequence_and_options(&Array::of1(&text.into()), &options).expect("any text makes a blob")
}

/// The message of something thrown.
pub fn message(thrown: JsValue) -> String {
    thrown.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{thrown:?}"), |error| error.message().into())
}
