//! A line of values with no axes.

use leptos::prelude::*;
use podium_protocol::Trend;

fn path(heights: &[Option<f64>]) -> String {
    let point = |(at, height): (usize, &Option<f64>)| {
        let (x, y) = (1000 * at / (heights.len() - 1).max(1), 100 - (100.0 * (*height)?) as u32);
        Some(if at > 0 && heights[at - 1].is_some() { format!("L{x} {y}") } else { format!("M{x} {y}h0") })
    };
    heights.iter().enumerate().filter_map(point).collect()
}

pub fn trend_line(trend: Memo<Trend>) -> AnyView {
    view! {
        <svg class="trend" viewBox="0 0 1000 100" preserveAspectRatio="none" aria-hidden="true">
            <path d=move || path(&trend.read().heights()) />
        </svg>
    }
    .into_any()
}
