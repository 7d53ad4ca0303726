//! The order in which an input's rows play, and so which of them come late.

use leptos::prelude::*;
use podium_protocol::{Millis, Order, Origin};

use super::SourceCard;
use crate::state::App;
use crate::ui::{duration, select};

const FIRST_PERCENT: u8 = 20;
const SECOND: Millis = 1000.0;
const MINUTE: Millis = 60.0 * SECOND;
const HOUR: Millis = 60.0 * MINUTE;
const DAY: Millis = 24.0 * HOUR;
#[rustfmt::skip]
const DELAYS: [Millis; 20] = [
    SECOND, 5.0 * SECOND, 10.0 * SECOND, 30.0 * SECOND,
    MINUTE, 2.0 * MINUTE, 5.0 * MINUTE, 10.0 * MINUTE, 20.0 * MINUTE, 30.0 * MINUTE,
    HOUR, 2.0 * HOUR, 6.0 * HOUR, 12.0 * HOUR,
    DAY, 2.0 * DAY, 14.0 * DAY, 60.0 * DAY, 730.0 * DAY, 3650.0 * DAY,
];

/// A feed's rows play as they come, and rows without times as they stand.
pub fn has_choice(card: SourceCard) -> bool {
    card.first(|source| !matches!(source.origin, Origin::Feed(_)))
        && (card.status.read().time_column.is_some() || is_chosen(card))
}

pub fn is_chosen(card: SourceCard) -> bool {
    card.first(|source| source.options.order) != Order::ByTime
}

/// About twice the window, so that some of the events that are held back still count and some are dropped.
fn first_delay(app: App) -> Millis {
    let (now, timeline) = (app.replay.playhead.read_untracked(), app.replay.timeline.read_untracked());
    let window = now.window_start.map_or((timeline.last_event - timeline.start) / 20.0, |start| now.at - start);
    let wanted = 2.0 * window.max(timeline.end - timeline.last_event);
    DELAYS.into_iter().find(|&delay| delay >= wanted).unwrap_or(DELAYS[DELAYS.len() - 1])
}

pub fn controls(card: SourceCard) -> impl IntoView {
    let order = Memo::new(move |_| card.first(|source| source.options.order));
    let set = move |order: Order| card.set_option(&|options| options.order = order);
    let delay =
        Memo::new(move |_| if let Order::Delayed { percent, by } = order.get() { Some((percent, by)) } else { None });
    let (percent, by) = (move || delay.get().unwrap_or_default().0, move || delay.get().unwrap_or_default().1);
    let orders = move || {
        let (percent, by) = delay.get().unwrap_or_else(|| (FIRST_PERCENT, first_delay(card.app)));
        let orders = [
            (Order::ByTime, "by time"),
            (Order::AsArrived, "as in the file"),
            (Order::Delayed { percent, by }, "some held back"),
        ];
        let is_generated = card.first(|source| matches!(source.origin, Origin::Generator(_)));
        let is_offered =
            |(offered, _): &(Order, &str)| !is_generated || *offered != Order::AsArrived || *offered == order.get();
        orders.into_iter().filter(is_offered).map(|(order, words)| (order, words.to_owned())).collect()
    };
    let delays = move || {
        let mut delays = Vec::from_iter(DELAYS.into_iter().filter(|&delay| delay != by()).chain([by()]));
        delays.sort_by(Millis::total_cmp);
        delays.into_iter().map(|delay| (delay, format!("up to {}", duration(delay)))).collect()
    };
    view! {
        <div class="knobs order">
            <span>"Order"</span>
            {select("Order of events", orders, move || order.get(), set)}
            <Show when=move || delay.read().is_some()>
                <span>"Share"</span>
                <input type="range" aria-label="Share held back" max="100" step="5" prop:value=percent
                    aria-valuetext=move || format!("{}%", percent())
                    on:change:target=move |event| set(Order::Delayed { percent: event.target().value_as_number() as u8, by: untrack(by) }) />
                <span>{move || format!("{}%", percent())}</span>
                <span>"Delay"</span>
                {select("Longest delay", delays, by, move |by| set(Order::Delayed { percent: untrack(percent), by }))}
            </Show>
        </div>
    }
}
