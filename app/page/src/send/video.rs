//! Takes the stage through the replay, moment by moment, for `web/picture/video.ts` to make frames of.

use leptos::html::Div;
use leptos::prelude::*;
use podium_protocol::{Point, Timeline, Transport};
use wasm_bindgen::JsCast;
use web_sys::{Blob, HtmlElement};

use crate::host;
use crate::state::{App, use_app};
use crate::ui::{Dialog, select};

const LENGTHS: [u32; 6] = [5, 10, 20, 30, 60, 120];
/// More than these could not be read. The frames between them glide.
const MOMENTS_A_SECOND: usize = 4;

#[component]
pub fn VideoControls(stage: NodeRef<Div>) -> impl IntoView {
    let app = use_app();
    let (seconds, is_shown, done) = (RwSignal::new(20), RwSignal::new(false), RwSignal::new(0.0));
    // One that was cancelled takes a moment to stop.
    let is_running = RwSignal::new(false);
    let start = move |_| {
        let Some(stage) = stage.get_untracked().filter(|_| !is_running.get_untracked()) else { return };
        [is_shown, is_running].iter().for_each(|signal| signal.set(true));
        done.set(0.0);
        let (playhead, seconds) = (app.replay.playhead.get_untracked(), seconds.get_untracked());
        app.tasks.spawn(async move {
            let go_on = |part| done.try_set(part).is_none() && is_shown.get_untracked();
            match film(app, &stage, seconds, go_on).await {
                Ok(Some(file)) => host::download(&app.file_name(file.type_().trim_start_matches("video/")), &file),
                Ok(None) => {}
                Err(reason) => app.toasts.fail(format!("The video was not made. {reason}")),
            }
            app.replay.transport(if playhead.live { Transport::End } else { Transport::Restore(playhead.position) });
            [is_shown, is_running].iter().for_each(|signal| _ = signal.try_set(false));
        });
    };
    let lengths = || LENGTHS.map(|seconds| (seconds, format!("{seconds} seconds"))).into();
    view! {
        <div class="row">
            {select("Length of the video", lengths, move || seconds.get(), move |length| seconds.set(length))}
            <button class="button primary" on:click=start>"Make a video"</button>
        </div>
        <Dialog title="Making the video" open=is_shown is_firm=true>
            <progress aria-label="Video" value=done />
            <div class="row">
                <p class="muted grow">"It goes on while this tab is in view."</p>
                <button class="button" on:click=move |_| is_shown.set(false)>"Cancel"</button>
            </div>
        </Dialog>
    }
}

/// Evenly from the first event to the last. Dated rows are shown on their dates, and never between two.
fn moments(timeline: &Timeline, most: usize) -> Vec<Point> {
    let &Timeline { start, last_event, timed, .. } = timeline;
    let first = if timed { start } else { (start + 1.0).min(last_event) };
    let at = |part: f64| match &timeline.dates[..] {
        [] if part == 1.0 => last_event,
        [] => first + ((last_event - first) * part).round(),
        dates => dates[((dates.len() - 1) as f64 * part).round() as usize],
    };
    let mut moments = Vec::from_iter((0..most).map(|index| at(index as f64 / (most - 1) as f64)));
    moments.dedup();
    moments
}

/// `None` if `go_on`, which is told how much is done, calls it off.
async fn film(
    app: App,
    stage: &HtmlElement,
    seconds: u32,
    go_on: impl Fn(f64) -> bool,
) -> Result<Option<Blob>, String> {
    app.replay.transport(Transport::Pause);
    app.drawn().await?;
    let moments = moments(&app.replay.timeline.read_untracked(), seconds as usize * MOMENTS_A_SECOND);
    let video: host::Video =
        host::start_video(stage, seconds, moments.len()).await.map_err(host::message)?.unchecked_into();
    let outcome = async {
        for (index, &moment) in moments.iter().enumerate() {
            app.replay.transport(Transport::Seek(moment));
            app.drawn().await?;
            if !go_on(index as f64 / moments.len() as f64) {
                return Ok(None);
            }
            video.add_moment().await.map_err(host::message)?;
        }
        let file = video.finish().await.map_err(host::message)?;
        Ok(go_on(1.0).then(|| file.unchecked_into()))
    };
    let outcome = outcome.await;
    video.close();
    outcome
}
