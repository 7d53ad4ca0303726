//! The operators as boxes, with events flowing from top to bottom.

use leptos::prelude::*;
use podium_protocol::{Operator, PlanPage, Work};

use crate::ui::{counted, grouped};

/// A box and the room around it, in pixels. `styles/plan.css` has the same size for the box.
const BOX: (usize, usize) = (264, 88);
const GAP: (usize, usize) = (20, 34);

/// Each box's left and top. It goes below all of its inputs, and as nearly under the first as there is room.
fn arrange(operators: &[Operator]) -> Vec<(usize, usize)> {
    let mut cells: Vec<(usize, usize)> = Vec::new();
    for operator in operators {
        let inputs = || operator.inputs.iter().map(|&input| cells[input as usize]);
        let row = inputs().map(|(_, row)| row + 1).max().unwrap_or(0);
        let first_lane = inputs().map(|(lane, _)| lane).min().unwrap_or(0);
        let lane = (first_lane..).find(|&lane| !cells.contains(&(lane, row))).unwrap_or(first_lane);
        cells.push((lane, row));
    }
    cells.into_iter().map(|(lane, row)| (lane * (BOX.0 + GAP.0), row * (BOX.1 + GAP.1))).collect()
}

/// An arrow that skips rows keeps to the gap between lanes, so that it passes behind no box.
fn arrow(from: (usize, usize), to: (usize, usize)) -> String {
    let (start, end) = ((from.0 + BOX.0 / 2, from.1 + BOX.1), (to.0 + BOX.0 / 2, to.1 - 1));
    let (first_turn, last_turn) = (start.1 + GAP.1 / 2 - 3, end.1 - GAP.1 / 2 - 2);
    let detour = match last_turn > first_turn + BOX.1 {
        true => format!("H{}V{last_turn}", from.0 + BOX.0 + GAP.0 / 2),
        false => String::new(),
    };
    format!("M{} {}V{first_turn}{detour}H{}V{}m-4 -5l4 5l4 -5", start.0, start.1, end.0, end.1)
}

pub fn diagram(page: Memo<PlanPage>) -> AnyView {
    let shape = Memo::new(move |_| {
        page.read().operators.iter().map(|operator| Operator { work: None, ..operator.clone() }).collect::<Vec<_>>()
    });
    let drawing = move || {
        let operators = shape.get();
        let places = arrange(&operators);
        let arrows = operators
            .iter()
            .zip(&places)
            .flat_map(|(operator, &to)| operator.inputs.iter().map(move |&input| (input as usize, to)));
        let arrows: String = arrows.map(|(input, to)| arrow(places[input], to)).collect();
        let (right, bottom) = places.iter().fold((0, 0), |most, place| (most.0.max(place.0), most.1.max(place.1)));
        let follows =
            |(at, operator): (usize, &Operator)| operator.inputs.iter().all(|&input| input as usize + 1 == at);
        let is_chain = right == 0 && operators.iter().enumerate().all(follows);
        let boxes = operators.into_iter().zip(places).enumerate();
        view! {
            <div class="diagram" class:chain=is_chain style=format!("width:{}px;height:{}px", right + BOX.0, bottom + BOX.1)>
                <svg aria-hidden="true"><path d=arrows /></svg>
                <ol aria-label="Operators">{boxes.map(|(index, (operator, place))| operator_box(page, index, operator, place)).collect_view()}</ol>
            </div>
        }
    };
    let count = move || match (page.read().operators.len() as u32, page.read().operator_count) {
        (shown, all) if shown < all => format!("the first {shown} of {}", grouped(all)),
        (_, all) => counted(all, "operator"),
    };
    view! {
        <section class="card operators">
            <div class="card-head"><h3>"Operators"</h3><span class="muted">{count}</span></div>
            <div class="diagram-scroll" role="group" aria-label="Diagram" tabindex="0">{drawing}</div>
        </section>
    }
    .into_any()
}

fn operator_box(page: Memo<PlanPage>, index: usize, operator: Operator, (left, top): (usize, usize)) -> AnyView {
    let work = Memo::new(move |_| page.read().operators.get(index).and_then(|operator| operator.work));
    let rows = move || work.get().map_or("not run by the replay".into(), |work| counted(work.rows, "row"));
    let is_input = operator.inputs.is_empty();
    let changes = move || {
        let shown =
            |Work { changes_in, changes_out, .. }| format!("{} in · {} out", grouped(changes_in), grouped(changes_out));
        work.get().filter(|_| !is_input).map(shown)
    };
    let (verb, rest) = operator.description.split_once(' ').unwrap_or((&operator.description, ""));
    let sources: Vec<String> = operator.inputs.iter().map(|input| (input + 1).to_string()).collect();
    let names =
        (!operator.outputs.is_empty()).then(|| view! { <span class="chip names">{operator.outputs.join(", ")}</span> });
    view! {
        <li class:source=is_input style=format!("left:{left}px;top:{top}px")>
            {names}
            <p class="what" title=operator.description.clone()><strong>{verb.to_owned()}</strong>{format!(" {rest}")}</p>
            {(!is_input).then(|| view! { <span class="unseen">{format!("Reads operator {}.", sources.join(" and "))}</span> })}
            <p class="work"><strong>{rows}</strong><span class="muted" title="Changes so far: rows that came or went">{changes}</span></p>
        </li>
    }
    .into_any()
}
