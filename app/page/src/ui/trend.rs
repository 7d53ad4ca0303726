//! A line of values with no axes.

use leptos::prelude::*;

/// It is scaled from its least value to its greatest, unless that would make a drama of nothing.
fn path(values: &[Option<f64>]) -> String {
    let (low, high) =
        values.iter().flatten().fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    let (middle, span) =
        (low / 2.0 + high / 2.0, (high - low).max(high.abs().max(low.abs()) / 4.0).max(f64::MIN_POSITIVE));
    let point = |(at, value): (usize, &Option<f64>)| {
        let is_joined = at > 0 && values[at - 1].is_some();
        let (x, y) = (100.0 * at as f64 / (values.len() - 1).max(1) as f64, 50.0 - 100.0 * ((*value)? - middle) / span);
        Some(if is_joined { format!("L{x:.1} {y:.0}") } else { format!("M{x:.1} {y:.0}h0") })
    };
    values.iter().enumerate().filter_map(point).collect()
}

pub fn trend_line(values: Memo<Vec<Option<f64>>>) -> AnyView {
    let path = Memo::new(move |_| path(&values.read()));
    view! { <svg class="trend" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true"><path d=path /></svg> }.into_any()
}
