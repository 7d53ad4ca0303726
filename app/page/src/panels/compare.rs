//! Two outputs side by side, with what is wrong in the left one marked.

use leptos::prelude::*;
use podium_protocol::{
    CompareRow, CompareSide, CompareView, Comparison, HuntState, Mark, Request, Staleness, Subject, Transport,
};

use super::marker::use_mark;
use super::no_board::NoBoard;
use crate::state::{App, use_app};
use crate::ui::{Empty, counted, css_colour, grouped, select};

const USUAL_TOP: u32 = 10;
const MOST_TOP: u32 = 1000;

/// Its label, its noun, the class of its chip, and what it means.
fn describe(mark: Mark) -> (&'static str, &'static str, &'static str, &'static str) {
    match mark {
        Mark::Ghost => ("Ghost", "ghost", "chip error", "is listed, but has left the window or misses the cut"),
        Mark::Duplicate => ("Duplicate", "duplicate", "chip error", "is listed again"),
        Mark::Stale => ("Stale", "stale count", "chip warning", "has a count that is out of date"),
        Mark::Missing => ("Missing", "missing row", "chip error", "belongs in the list, and is not there"),
        Mark::Tie => ("Tie", "tie", "chip", "is another pick among equal counts, and no mistake"),
    }
}

#[component]
pub fn ComparePanel() -> impl IntoView {
    let app = use_app();
    let asked = RwSignal::new(CompareView { left: None, right: None, top: USUAL_TOP });
    app.frames.watch(|view| &mut view.compare, move || Some(asked.get()));
    let comparison = Memo::new(move |_| app.frames.snapshot.read().comparison.clone());
    let has_two = Memo::new(move |_| comparison.read().as_ref().map(|it| !it.left.output.is_empty()));
    let shown = Memo::new(move |_| comparison.get().unwrap_or_default());
    move || {
        match has_two.get() {
        None => view! { <NoBoard /> }.into_any(),
        Some(false) => view! {
            <Empty title="There is only one output">"Add another window to the program, or open a Flex top 10 from the Examples menu."</Empty>
        }
        .into_any(),
        Some(true) => view! {
            <div class="compare">
                <Summary asked shown />
                <Side asked shown is_left=true />
                <Side asked shown is_left=false />
                <Legend />
            </div>
        }
        .into_any(),
    }
    }
}

#[component]
fn Summary(asked: RwSignal<CompareView>, shown: Memo<Comparison>) -> impl IntoView {
    let app = use_app();
    let mark = use_mark(|| Subject::Details);
    // A verdict would be taken for one on the program in the editor.
    let marks = Memo::new(move |_| match mark.get() {
        Some(flaw @ (Staleness::LastGood | Staleness::Unread(_) | Staleness::Stopped)) => {
            (Some(format!("No verdict. {}", flaw.reason())), Vec::new())
        }
        _ => (shown.read().problem.clone(), shown.read().marks.clone()),
    });
    let verdict = move || {
        let (problem, marks) = marks.get();
        let agrees = marks.iter().all(|(mark, _)| *mark == Mark::Tie);
        let headline = problem.unwrap_or(if agrees { "The lists agree" } else { "The lists differ" }.into());
        let chip = |(mark, count)| view! { <span class=describe(mark).2>{counted(count, describe(mark).1)}</span> };
        view! { <strong>{headline}</strong> {marks.into_iter().map(chip).collect_view()} }
    };
    let hunt = Memo::new(move |_| {
        let snapshot = app.frames.snapshot.read();
        snapshot
            .hunt
            .as_ref()
            .filter(|hunt| hunt.view == *asked.read())
            .map(|hunt| (hunt.state.clone(), hunt.unsearched))
    });
    let is_searching = move || matches!(hunt.get(), Some((HuntState::Searching(_), _)));
    let toggle = move |_| {
        app.worker.send(Request::Transport(if is_searching() {
            Transport::Pause
        } else {
            Transport::FirstDifference(asked.get())
        }));
    };
    let outcome = move || match hunt.get() {
        None => "It plays from the start, and stops where the two first part.".into(),
        Some((HuntState::Searching(done), _)) => format!("Searching… {:.0}%", done * 100.0),
        Some((HuntState::Found { moment, cause }, _)) => format!("They first differ at {moment}, {cause}."),
        Some((HuntState::NotFound, 0)) => "They agree after every step.".into(),
        Some((HuntState::NotFound, since)) => {
            format!("The search found no difference, but has not seen the latest {}.", counted(since, "event"))
        }
    };
    view! {
        <div class="card compare-summary">
            <div class="grow">
                <p class="verdict" role="status" aria-live="off" aria-label="Verdict">{verdict}</p>
                <p class="muted" role="status" aria-label="First difference">{outcome}</p>
            </div>
            <button class="button primary" disabled=move || marks.read().0.is_some() on:click=toggle>
                {move || if is_searching() { "Stop searching" } else { "Find the first difference" }}
            </button>
        </div>
    }
}

#[component]
fn Side(asked: RwSignal<CompareView>, shown: Memo<Comparison>, is_left: bool) -> impl IntoView {
    let app = use_app();
    let side = Memo::new(move |_| if is_left { shown.read().left.clone() } else { shown.read().right.clone() });
    let text = move |part: fn(&CompareSide) -> String| Memo::new(move |_| part(&side.read()));
    let output = text(|side| side.output.clone());
    let label = if is_left { "List to check" } else { "Right answer" };
    let outputs = move || app.program.status.read().outputs.iter().map(|name| (name.clone(), name.clone())).collect();
    let pick = move |name| asked.update(|asked| *if is_left { &mut asked.left } else { &mut asked.right } = Some(name));
    let is_ranked_here = Memo::new(move |_| !is_left && shown.read().is_ranked_here);
    let set_top = move |text: String| {
        if let Ok(top @ 1..=MOST_TOP) = text.parse() {
            asked.update(|asked| asked.top = top);
        }
    };
    let footer = text(|side| match side.row_count - side.rows.len() as u32 {
        _ if side.rows.is_empty() => "No rows at this point.".into(),
        0 => String::new(),
        more => format!("and {} more", grouped(more)),
    });
    view! {
        <section class="card compare-side" aria-label=label>
            <div class="card-head">
                <h3>{label}</h3>
                <div class="row">
                    <Show when=move || side.read().is_flex><span class="chip">"Flex"</span></Show>
                    <Show when=move || is_ranked_here.get()>
                        <label class="row muted">"top"
                            <input class="field narrow" type="number" min="1" max=MOST_TOP value=asked.get_untracked().top
                                on:input:target=move |event| set_top(event.target().value()) />
                            "of"
                        </label>
                    </Show>
                    {select(label, outputs, move || output.get(), pick)}
                </div>
            </div>
            <table aria-label=format!("{label}: rows")>
                <thead>
                    <tr>
                        <th scope="col" class="rank">"#"</th>
                        <th scope="col">{text(|side| side.who.clone())}</th>
                        <th scope="col" class="mark"><span class="unseen">"Mark"</span></th>
                        <th scope="col" class="value">{text(|side| side.measure.clone())}</th>
                    </tr>
                </thead>
                <tbody>{move || (1..).zip(side.get().rows).map(|(place, it)| row(app, place, it)).collect_view()}</tbody>
            </table>
            <p class="muted">{footer}</p>
        </section>
    }
}

fn row(app: App, place: u32, CompareRow { who, value, mark, note }: CompareRow) -> impl IntoView {
    let chip = mark.map(describe).map(|(label, _, class, _)| view! { <span class=class>{label}</span> });
    view! {
        <tr class:wrong=mark.is_some_and(|mark| mark != Mark::Tie)>
            <td class="rank">{place}</td>
            <th scope="row" title=who.clone()>
                <i class="dot" style:background=css_colour(app.colours.of(&who)) /><span class="who">{who.clone()}</span>
            </th>
            <td class="mark"><span class="muted">{note}</span>{chip}</td>
            <td class="value">{value}</td>
        </tr>
    }
}

#[component]
fn Legend() -> impl IntoView {
    let entry = |(label, _, class, meaning)| view! { <div><dt class=class>{label}</dt><dd>{meaning}</dd></div> };
    let marks = [Mark::Ghost, Mark::Duplicate, Mark::Stale, Mark::Missing, Mark::Tie];
    view! { <dl class="compare-legend muted small-print">{marks.map(describe).map(entry).collect_view()}</dl> }
}
