//! Functions that turn what a log holds, which is nearly always unique, into something worth ranking.

mod json;
mod message;
mod network;
mod url;

pub use json::elements as json_elements;

use podium_data::Type::{Int, Text};
use podium_data::{Cell, Value};

use super::text::{OF_TEXT, OF_TWO_TEXTS};
use crate::expr::call::{Call, Outcome};
use crate::expr::function::Types::Fixed;
use crate::expr::function::{Function, define};
use crate::expr::{Arg, Fault};

#[rustfmt::skip]
pub static FUNCTIONS: &[Function] = &[
    define("message_kind", "message", OF_TEXT,
        "The first line, with `<*>` for its variable parts: `timeout after <*> calling <*>`.",
        |c| c.give_text(&message::message_kind(&c.text(0)))),
    define("route", "path", OF_TEXT,
        "A path or a URL without its host and query, and with `:id` for each id: `/product/:id`.",
        |c| c.give_text(&url::route(&c.text(0)))),
    define("status_class", "status", Fixed(&[Int], Text),
        "`1xx` to `5xx`. NULL for what is no HTTP status.",
        |c| status_class(c, Some(c.int(0)))),
    define("status_class", "s", OF_TEXT,
        "The same, for a string of three digits.",
        |c| status_class(c, c.text(0).parse().ok().filter(|_| c.text(0).len() == 3))),
    define("agent_name", "agent", OF_TEXT,
        "The browser, bot or tool that a `User-Agent` names: `Firefox`, `Googlebot`, `curl`, or else `Other`.",
        agent_name),
    define("url_host", "url", OF_TEXT,
        "The host in small letters, without login or port. NULL if there is none.",
        |c| give_if_any(c, url::host(&c.text(0)))),
    define("url_param", "url, name", OF_TWO_TEXTS,
        "The first value of a parameter, decoded, from a URL or a bare query string. NULL if it is absent.",
        |c| give_if_any(c, url::parameter(&c.text(0), &c.text(1)))),
    define("url_decode", "s", OF_TEXT,
        "With each `%XX` decoded, as UTF-8. A `+` stays, as it does in a path.",
        |c| c.give_text(&url::decode(&c.text(0)))),
    define("network", "ip, bits", Fixed(&[Text, Int], Text),
        "The IPv4 or IPv6 network of that many bits: `10.1.2.0/24`. NULL for what is no address.",
        |c| give_if_any(c, network::network(&c.text(0), c.int(1))?))
        .checked(check_bits),
    define("json_value", "json, path", OF_TWO_TEXTS,
        "The string, number or boolean at a path such as `$.items[0].name` or `$.\"a b\"`. NULL for anything else.",
        json_value)
        .checked(|args| args[1].literal_text().map(json::steps).transpose().map(drop)),
];

fn give_if_any(c: &mut Call, text: Option<String>) -> Outcome {
    text.map_or(Ok(Cell::NULL), |text| c.give_text(&text))
}

fn status_class(c: &mut Call, status: Option<i64>) -> Outcome {
    match status {
        Some(status @ 100..600) => c.give_text(["1xx", "2xx", "3xx", "4xx", "5xx"][status as usize / 100 - 1]),
        _ => Ok(Cell::NULL),
    }
}

fn agent_name(c: &mut Call) -> Outcome {
    /// Each byte goes past hundreds of patterns, and a real agent has named itself by here.
    const AGENT_BYTES: usize = 512;
    const KNOWN_AGENTS: usize = 32_768;
    thread_local! {
        /// A name takes a millisecond or two, and each flow's own cache starts empty at every edit or seek.
        static KNOWN: std::cell::RefCell<std::collections::HashMap<Box<str>, String>> = Default::default();
    }
    let agent = c.text(0);
    let agent = &agent[..agent.floor_char_boundary(AGENT_BYTES)];
    KNOWN.with_borrow_mut(|known| {
        if let Some(name) = known.get(agent) {
            return c.give_text(name);
        }
        // A W3C log has no room for spaces.
        let spaced = if agent.contains(' ') { agent.to_owned() } else { agent.replace('+', " ") };
        let name = simple_useragent::UserAgentParser::new().parse(&spaced).client.family;
        if known.len() >= KNOWN_AGENTS {
            known.clear();
        }
        c.give_text(known.entry(agent.into()).or_insert(name))
    })
}

fn check_bits(args: &[Arg]) -> Result<(), String> {
    match args[1].literal {
        Some(Value::Int(bits)) if !(0..=128).contains(&bits) => Err(format!("a network has 0 to 128 bits, not {bits}")),
        _ => Ok(()),
    }
}

fn json_value(c: &mut Call) -> Outcome {
    let steps = json::steps(&c.text(1)).map_err(|_| Fault::InvalidArgument)?;
    give_if_any(c, json::scalar_at(&c.text(0), &steps))
}
