//! What the page's address holds: a shared workspace in its fragment, which a browser sends to no server, and the
//! presenter view in its query.

use leptos::prelude::{location, window};
use wasm_bindgen::JsValue;

use crate::state::Presentation;

const FRAGMENT: &str = "#w=";
const DATA_FRAGMENT: &str = "#data=";

fn path(presentation: Option<Presentation>) -> String {
    let query = presentation.map(|Presentation { tab, timeline, captions, loops }| {
        let parts = [
            (true, "?present"),
            (tab, "&tab"),
            (timeline, "&timeline"),
            (captions == Some(true), "&captions"),
            (captions == Some(false), "&captions=0"),
            (loops == Some(true), "&loop"),
            (loops == Some(false), "&loop=0"),
        ];
        String::from_iter(parts.into_iter().filter_map(|(is_on, part)| is_on.then_some(part)))
    });
    location().pathname().unwrap_or_default() + &query.unwrap_or_default()
}

fn replace(address: &str) {
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(address)));
}

/// `None` unless the address asks for the presenter view.
pub fn presentation() -> Option<Presentation> {
    let query = location().search().unwrap_or_default();
    let switch = |name: &str| {
        let parts = query.trim_start_matches('?').split('&').map(|part| part.split_once('=').unwrap_or((part, "")));
        parts
            .filter(|part| part.0 == name)
            .map(|part| matches!(part.1, "" | "1" | "true" | "yes"))
            .reduce(|a, b| a || b)
    };
    let is_on = |name| switch(name) == Some(true);
    is_on("present").then(|| Presentation {
        tab: is_on("tab"),
        timeline: is_on("timeline"),
        captions: switch("captions"),
        loops: switch("loop"),
    })
}

pub fn set_presentation(presentation: Option<Presentation>) {
    replace(&(path(presentation) + &location().hash().unwrap_or_default()));
}

pub(super) fn packed_workspace() -> Option<String> {
    location().hash().ok()?.strip_prefix(FRAGMENT).map(str::to_owned)
}

/// The file that a link written by hand names, in full. It may be escaped or not.
pub(super) fn data() -> Option<String> {
    let given = location().hash().ok()?.strip_prefix(DATA_FRAGMENT)?.to_owned();
    let given = if given.contains('/') { given } else { js_sys::decode_uri_component(&given).ok()?.into() };
    Some(web_sys::Url::new_with_base(&given, &location().href().ok()?).ok()?.href())
}

pub(super) fn remove_workspace() {
    replace(&(location().pathname().unwrap_or_default() + &location().search().unwrap_or_default()));
}

pub(super) fn link_to(packed_workspace: &str, presentation: Option<Presentation>) -> String {
    format!("{}{}{FRAGMENT}{packed_workspace}", location().origin().unwrap_or_default(), path(presentation))
}
