//! A window's events as cards.

use podium_data::words::counted_grouped;
use podium_language::plan::Retention;
use podium_model::{EventCard, WindowEvents};

use super::events::{Contents, Event};
use super::outcome::Outcome;
use super::wording::Wording;
use crate::board::standings::key_of;

/// Of the events that leave at once, this many are seen to.
const LEAVING_CARDS: usize = 40;

pub fn window(contents: &Contents, outcome: Option<&Outcome>, wording: &Wording) -> WindowEvents {
    let traffic = outcome.and_then(|outcome| outcome.traffic.as_ref());
    let (arrived, left) = traffic.map_or((&[][..], &[][..]), |it| (&it.arrived[..], &it.left[..]));
    let card = |event: &Event| EventCard {
        id: format!("{}.{}", event.track, event.number),
        key: key_of(&event.keys[0]),
        who: Vec::from_iter(event.keys.iter().map(|key| wording.card_name(key))).join(", "),
        when: wording.when(event),
        is_filtered_out: event.is_filtered_out,
        is_out_of_order: event.is_out_of_order(),
        is_new: arrived.iter().any(|new| (new.track, new.number) == (event.track, event.number)),
        is_next: false,
    };
    let retention = wording.retention();
    let expiry =
        |event: &Event| if let Retention::Time(period) = retention { Some(period.expiry(event.time?)) } else { None };
    let first_expiry = contents.events.first().and_then(expiry);
    let held = |(place, event): (usize, &Event)| {
        let is_next = match retention {
            Retention::All => false,
            Retention::Time(_) => expiry(event) == first_expiry,
            Retention::Rows(_) => place == 0,
            Retention::EveryRows(_) => true,
        };
        EventCard { is_next, ..card(event) }
    };
    let unsent = contents.count.unwrap_or(0) - contents.events.len();
    WindowEvents {
        count: contents.count.map(|count| count as u64),
        cards: contents.events.iter().enumerate().map(held).collect(),
        gap: (unsent > 0).then_some((contents.events.len() as u32 / 2, unsent as u64)),
        left: left.iter().take(LEAVING_CARDS).map(card).collect(),
        left_count: left.len() as u64,
        dropped: contents.dropped.iter().map(card).collect(),
        dropped_count: contents.dropped_count as u64,
        next_leaves: match contents.arrivals_to_go.filter(|_| !contents.events.is_empty()) {
            Some(1) => Some("with the next arrival".into()),
            Some(count) => Some(format!("after {}", counted_grouped(count, "more arrival"))),
            None => first_expiry.map(|time| format!("at {}", wording.time(time))),
        },
    }
}
