//! The timeline: the density of events, the window, and the playhead. Both ends of the window can be dragged, and a
//! drag anywhere else asks about that range.

use leptos::html::Div;
use leptos::prelude::*;
use podium_protocol::{Point, Request, Timeline, Transport};
use web_sys::{KeyboardEvent, PointerEvent};

use crate::state::use_app;
use crate::ui::{capture, counted, duration, is_dragging, percent};

/// A press that moves less than this is not a drag.
const LEAST_DRAG_PX: i32 = 4;
/// A press this near to the playhead takes hold of it.
const PLAYHEAD_REACH_PX: f64 = 12.0;
/// Until the playhead is this far along, a window that began before the data has no edge to take hold of.
const LEAST_ROOM: f64 = 0.08;

fn fraction_along(timeline: &Timeline, at: Point) -> f64 {
    ((at - timeline.start) / (timeline.end - timeline.start).max(1.0)).clamp(0.0, 1.0)
}

/// The largest that it holds twice.
fn unit_of(length: f64, timed: bool) -> f64 {
    let units: &[f64] = if timed { &[86_400_000.0, 3_600_000.0, 60_000.0, 1000.0] } else { &[] };
    units.iter().copied().find(|unit| length >= 2.0 * unit).unwrap_or(1.0)
}

/// The length and the end of a dragged range. Both ends go to round places, by no more than a hand would miss them.
fn range_between(one: Point, other: Point, timeline: &Timeline) -> (f64, Point) {
    let span = timeline.end - timeline.start;
    let unit = unit_of(span / 100.0, timeline.timed).max(if timeline.timed && span >= 20_000.0 { 1000.0 } else { 1.0 });
    let [from, to] = [one.min(other), one.max(other)].map(|at| (at / unit).round() * unit);
    // A window leaves out its start, so one that is to have the first event begins before it.
    let from = if timeline.timed && one.min(other) <= timeline.start {
        (timeline.start / unit).ceil() * unit - unit
    } else {
        from
    };
    ((to - from).max(unit), to)
}

/// Rounds a dragged length to one that a person would have typed.
fn tidy(length: f64, timed: bool) -> f64 {
    let unit = unit_of(length, timed);
    let count = (length / unit).max(1.0);
    let step = if count < 20.0 { 1.0 } else { 5.0 * 10f64.powf((count / 20.0).log10().floor()) };
    (count / step).round() * step * unit
}

fn density_path(Timeline { density, .. }: &Timeline) -> String {
    let tallest = f64::from(density.iter().copied().max().unwrap_or(0).max(1));
    let height = |events: u32| if events == 0 { 0.0 } else { (f64::from(events) / tallest * 90.0).max(4.0) };
    let steps: String = density.iter().map(|events| format!("V{:.0}h1", 100.0 - height(*events))).collect();
    format!("M0 100{steps}V100z")
}

/// How many notches a key moves a slider, if it is one of a slider's keys.
fn notches(event: &KeyboardEvent) -> Option<f64> {
    let notches = match event.key().as_str() {
        "ArrowRight" | "ArrowUp" => 1.0,
        "ArrowLeft" | "ArrowDown" => -1.0,
        "PageUp" => 10.0,
        "PageDown" => -10.0,
        _ => return None,
    };
    event.prevent_default();
    Some(notches)
}

#[component]
pub fn TimelineSlider() -> impl IntoView {
    let app = use_app();
    let (timeline, playhead) = (app.replay.timeline, app.replay.playhead);
    let fraction = move |at| fraction_along(&timeline.read(), at);
    let track = NodeRef::<Div>::new();
    let point_under = move |event: &PointerEvent| {
        let area = track.get_untracked().expect("the event came from it").get_bounding_client_rect();
        let fraction = ((f64::from(event.client_x()) - area.left()) / area.width()).clamp(0.0, 1.0);
        timeline.with_untracked(|timeline| (timeline.start + fraction * (timeline.end - timeline.start)).round())
    };
    let set_range = move |length: f64| app.tiles.edit(|dashboard| dashboard.range = Some(length));
    let range = Memo::new(move |_| app.tiles.dashboard.read().range);
    // Where a press beside the playhead began, in pixels and on the line, and the range that it has swept.
    let (anchor, swept) = (StoredValue::new(None::<(i32, Point)>), RwSignal::new(None::<(f64, Point)>));
    let follow = move |event: PointerEvent| match anchor.get_value() {
        _ if !is_dragging(&event) => {}
        None => app.replay.transport(Transport::Seek(point_under(&event))),
        Some((x, from)) => {
            let is_meant = (event.client_x() - x).abs() >= LEAST_DRAG_PX;
            swept.set(is_meant.then(|| range_between(from, point_under(&event), &timeline.read_untracked())));
        }
    };
    let press = move |event: PointerEvent| {
        capture(&event);
        let (at, width) = (point_under(&event), track.get_untracked().map_or(0, |track| track.client_width()));
        let distance = untrack(|| fraction(at) - fraction(playhead.read().at)).abs() * f64::from(width);
        anchor.set_value((distance > PLAYHEAD_REACH_PX).then_some((event.client_x(), at)));
        follow(event);
    };
    let release = move |_| {
        let (pressed, dragged) = (anchor.write_value().take(), swept.write().take());
        if let Some((length, _)) = dragged {
            app.replay.transport(Transport::Pause);
            set_range(length);
        }
        let to = dragged.map(|(_, to)| to).or(pressed.map(|(_, at)| at));
        to.into_iter().for_each(|to| app.replay.transport(Transport::Seek(to)));
    };
    let seek_by_key = move |event: KeyboardEvent| {
        let Some(notches) = notches(&event) else { return };
        let Timeline { start, end, .. } = *timeline.read_untracked();
        let (now, step) = (playhead.read_untracked().at, notches * ((end - start) / 100.0).ceil());
        if event.shift_key() {
            let length = range.get_untracked().unwrap_or(0.0) - step;
            let length =
                (length >= step.abs() / 2.0).then(|| range_between(now - length, now, &timeline.read_untracked()).0);
            return app.tiles.edit(|dashboard| dashboard.range = length);
        }
        let at = now + step;
        app.replay.transport(Transport::Seek(at.min(end).max(start)));
    };

    // While the window's edge is dragged, its length is only shown. Letting go rewrites the program or, where
    // that is not all that is on screen, makes it the range.
    let dragged = RwSignal::new(None::<f64>);
    let length = Memo::new(move |_| dragged.get().or(playhead.with(|now| Some((now.at - now.window_start?).round()))));
    let timed = move || timeline.read().timed;
    let words = move |length: f64| if timed() { duration(length) } else { counted(length as u64, "row") };
    let length_text = move || length.get().map(words);
    let pressed_at = StoredValue::new(0);
    let resize = move |event: PointerEvent| {
        if is_dragging(&event) {
            let length = playhead.read_untracked().at - point_under(&event);
            // Back where it began, or past the playhead, the drag is called off.
            let is_meant = length > 0.0 && (event.client_x() - pressed_at.get_value()).abs() >= LEAST_DRAG_PX;
            dragged.set(is_meant.then(|| tidy(length, untrack(timed))));
        }
    };
    let set_length = move |length: f64| match timeline.read_untracked().resizable {
        true => app.program.rewrite(Request::ResizeWindow(length)),
        false => set_range(length),
    };
    let has_edge = Memo::new(move |_| timeline.read().resizable || range.read().is_some() || app.tiles.are_several());
    let finish_resize = move |_| dragged.write().take().into_iter().for_each(set_length);
    let resize_by_key = move |event: KeyboardEvent| {
        if let Some((notches, length)) = notches(&event).zip(length.get_untracked()) {
            let wanted = if notches < 0.0 { length * 2.0 } else { length / 2.0 };
            set_length(tidy(wanted, untrack(timed)));
        }
    };

    let now = Memo::new(move |_| fraction(playhead.read().at));
    let edge = Memo::new(move |_| length.get().map_or(0.0, |length| fraction(playhead.read().at - length)));
    let tick = move |(at, label): (Point, String)| view! { <span style:left=percent(fraction(at))>{label}</span> };
    view! {
        <div class="timeline">
            <div class="timeline-track" node_ref=track role="slider" tabindex="0" aria-label="Timeline"
                aria-valuemin=move || timeline.read().start
                aria-valuemax=move || timeline.read().end
                aria-valuenow=move || playhead.read().at
                aria-valuetext=move || playhead.read().label.clone()
                on:pointerdown=press
                on:pointermove=follow
                on:pointerup=release
                on:pointercancel=move |_| { anchor.set_value(None); swept.set(None) }
                on:keydown=seek_by_key>
                <svg viewBox=move || format!("0 0 {} 100", timeline.read().density.len().max(1)) preserveAspectRatio="none" aria-hidden="true">
                    <path d=move || density_path(&timeline.read()) />
                </svg>
                <div class="timeline-window" style=move || format!("--at:{:.4};--length:{:.4}", edge.get(), now.get() - edge.get()) />
                {move || swept.get().map(|(length, to)| view! {
                    <div class="timeline-swept" style:left=percent(fraction(to - length)) style:right=percent(1.0 - fraction(to))>
                        <span>{words(length)}</span>
                    </div>
                })}
                <div class="timeline-head" style=move || format!("--at:{:.4}", now.get()) />
            </div>
            <Show when=move || has_edge.get() && length.read().is_some()>
                <div class="timeline-edge" role="slider" tabindex="0" aria-label="Window length"
                    aria-valuemin="1"
                    aria-valuemax=move || timeline.with(|timeline| timeline.end - timeline.start).max(length.get().unwrap_or(0.0))
                    aria-valuenow=length
                    aria-valuetext=length_text
                    class:idle=move || edge.get() == 0.0 && now.get() < LEAST_ROOM && dragged.read().is_none()
                    style=move || format!("--at:{:.4};--now:{:.4}", edge.get(), now.get())
                    on:pointerdown=move |event| { capture(&event); pressed_at.set_value(event.client_x()) }
                    on:pointermove=resize
                    on:pointerup=finish_resize
                    on:pointercancel=move |_| dragged.set(None)
                    on:keydown=resize_by_key>
                    <span>{length_text}</span>
                </div>
            </Show>
            <div class="timeline-ticks" aria-hidden="true">{move || timeline.get().ticks.into_iter().filter(|(at, _)| fraction(*at) < 0.92).map(tick).collect_view()}</div>
        </div>
    }
}
