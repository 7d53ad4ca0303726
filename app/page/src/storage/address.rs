//! What the page's address holds: a shared workspace in its fragment, which a browser sends to no server, and the
//! presenter view in its query.

use leptos::prelude::{location, window};
use wasm_bindgen::JsValue;

const FRAGMENT: &str = "#w=";
const DATA_FRAGMENT: &str = "#data=";
const PRESENTER_QUERY: &str = "?present";

fn path(presenting: bool) -> String {
    location().pathname().unwrap_or_default() + if presenting { PRESENTER_QUERY } else { "" }
}

fn replace(address: &str) {
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(address)));
}

pub fn is_presenting() -> bool {
    let query = location().search().unwrap_or_default();
    let is_on = |part: &str| matches!(part, "present" | "present=" | "present=1" | "present=true" | "present=yes");
    query.trim_start_matches('?').split('&').any(is_on)
}

pub fn set_presenting(on: bool) {
    replace(&(path(on) + &location().hash().unwrap_or_default()));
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

pub(super) fn link_to(packed_workspace: &str, presenting: bool) -> String {
    format!("{}{}{FRAGMENT}{packed_workspace}", location().origin().unwrap_or_default(), path(presenting))
}
