//! A card around a [`Plot`] of the replay, with the playhead, a read-out under the pointer, and export.

use leptos::html::Div;
use leptos::prelude::*;
use podium_protocol::{Series, Staleness, Subject, Transport};
use wasm_bindgen::JsCast;
use web_sys::PointerEvent;

use super::marker::{Marker, use_mark};
use crate::host;
use crate::state::{App, use_app};
use crate::ui::{
    Icon, Line, Menu, MenuItem, Plot, RIGHT_PX, Scale, TOP_PX, css_colour, grouped, is_dark, percent, use_size,
};

/// The replay's samples, with these lines.
pub fn plot(app: App, scale: Scale, lines: Vec<Line>) -> Plot {
    let charts = app.replay.charts.read();
    Plot {
        scale,
        format: Default::default(),
        at: charts.at.clone(),
        labels: charts.labels.clone(),
        ticks: app.replay.timeline.read().ticks.clone(),
        lines,
        has_legend: true,
    }
}

pub fn rank_line(app: App, series: &Series) -> Line {
    let values = series.ranks.iter().map(|rank| rank.map(f64::from)).collect();
    Line { name: series.who.clone(), colour: app.colours.of(&series.who), values }
}

#[component]
pub fn Chart(title: &'static str, plot: Memo<Plot>) -> impl IntoView {
    let app = use_app();
    let node = NodeRef::<Div>::new();
    let size = use_size(node);
    let picture =
        move || may_save(app).then(|| untrack(|| plot.read().thinned(size.get().0).svg(size.get(), is_dark(), None)));
    // Any other reason holds for the whole tab, which has the mark for it.
    let mark = use_mark(|| Subject::Details);
    let mark = Memo::new(move |_| mark.get().filter(|staleness| *staleness == Staleness::Sample));
    let file_name = move |extension: &str| format!("{}.{extension}", title.to_lowercase().replace(' ', "-"));
    let save_svg = move || {
        if let Some(svg) = picture() {
            host::download(&file_name("svg"), &host::text_blob(&svg, "image/svg+xml"));
        }
    };
    let save_png = move || {
        let Some(svg) = picture() else { return };
        app.tasks.spawn(async move {
            match host::to_png(&svg).await {
                Ok(blob) => host::download(&file_name("png"), blob.unchecked_ref()),
                Err(error) => app.toasts.fail(format!("The picture was not made. {}", host::message(error))),
            }
        });
    };
    view! {
        <section class="card chart" class:is-stale=move || mark.read().is_some() aria-label=title>
            <div class="card-head">
                <h3>{title}</h3>
                <Menu label="Save chart" symbol=Icon::DOWNLOAD icon_only=true>
                    <MenuItem label="Save as SVG" action=save_svg />
                    <MenuItem label="Save as PNG" action=save_png />
                </Menu>
            </div>
            <Marker mark />
            <ChartBody label=title.to_owned() plot node />
        </section>
    }
}

#[component]
pub fn ChartBody(#[prop(into)] label: Signal<String>, plot: Memo<Plot>, node: NodeRef<Div>) -> impl IntoView {
    let (app, size) = (use_app(), use_size(node));
    let plot = Memo::new(move |_| plot.read().thinned(size.get().0));
    // The sample under the pointer, and the line nearest to it.
    let (sample, nearest) = (RwSignal::new(None::<usize>), RwSignal::new(None::<usize>));
    let lifted = Memo::new(move |_| nearest.get());
    let fraction_at = move |at: f64| {
        let (start, end) = plot.read().span();
        ((at - start) / (end - start)).clamp(0.0, 1.0)
    };
    let hover = move |event: PointerEvent| {
        let area = event_target::<web_sys::Element>(&event).get_bounding_client_rect();
        let x = (f64::from(event.client_x()) - area.left()) / area.width();
        let y = (f64::from(event.client_y()) - area.top()) / area.height();
        let plot = plot.read_untracked();
        let ((start, end), depth) = (plot.span(), plot.depth());
        let index = closest(plot.at.iter().map(|at| Some((at - start) / (end - start) - x)));
        sample.set(index);
        let gaps = plot.lines.iter().map(|line| Some(depth((*line.values.get(index?)?)?) - y));
        nearest.set(closest(gaps).filter(|_| plot.lines.len() > 2));
    };
    let leave = move |_| {
        sample.set(None);
        nearest.set(None);
    };
    let seek = move |_| {
        if let Some(at) = sample.get_untracked().and_then(|index| plot.read_untracked().at.get(index).copied()) {
            app.replay.transport(Transport::Seek(at));
        }
    };
    let read_out = move || {
        let (plot, index) = (plot.read(), sample.get()?);
        let fraction = fraction_at(*plot.at.get(index)?);
        Some(view! {
            <div class="chart-rule" style=format!("--along:{}", percent(fraction))>
                <div class="read-out" class:flipped={fraction > 0.5} role="tooltip">
                    <strong>{plot.labels.get(index).cloned()}</strong>
                    {read_out_lines(&plot, index, lifted.get())}
                </div>
            </div>
        })
    };
    let inset = move || {
        plot.with(|plot| format!("{TOP_PX}px {RIGHT_PX}px {}px {}px", plot.foot_px(size.get().0), plot.left_px()))
    };
    let playhead = Memo::new(move |_| percent(fraction_at(app.replay.playhead.read().at)));
    view! {
        <div class="chart-body" node_ref=node>
            // Plotters escapes the text that it writes.
            <div class="chart-picture" role="img" aria-label=label
                inner_html=move || plot.read().svg(size.get(), is_dark(), lifted.get()) />
            <div class="chart-area" style:inset=inset on:pointermove=hover on:pointerdown=hover on:pointerleave=leave on:click=seek>
                <div class="chart-future"><div style:translate=playhead /></div>
                {read_out}
            </div>
        </div>
    }
}

fn may_save(app: App) -> bool {
    let is_complete = app.replay.charts.read_untracked().complete;
    if !is_complete {
        app.toasts.fail("Nothing was downloaded, because the chart is still being drawn.");
    }
    app.may_download() && is_complete
}

fn closest(gaps: impl Iterator<Item = Option<f64>>) -> Option<usize> {
    let gaps = gaps.enumerate().filter_map(|(index, gap)| Some((index, gap?.abs())));
    gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

fn read_out_lines(plot: &Plot, sample: usize, lifted: Option<usize>) -> AnyView {
    let lines = plot.lines.iter().enumerate().map(|(index, line)| {
        let value = line.values.get(sample).copied().flatten();
        let text = match (value, plot.scale) {
            (None, _) => "–".into(),
            (Some(rank), Scale::Rank(_)) => format!("#{rank}"),
            (Some(value), _) if (1000.0..1e18).contains(&value) => plot.text(value, grouped(value.round() as u64)),
            (Some(value), _) => plot.text(value, ((value * 1e4).round() / 1e4).to_string()),
        };
        // CSS puts the lines in the order in which they stand at that moment.
        let order = value.filter(|_| plot.scale != Scale::Value).unwrap_or(1e6);
        view! {
            <p class:lifted=lifted == Some(index) style:order=order.to_string()>
                <i class="dot" style:background=css_colour(line.colour) />
                <span>{line.name.clone()}</span>
                <b>{text}</b>
            </p>
        }
    });
    lines.collect_view().into_any()
}
