//! Lines over the replay, drawn to SVG by plotters.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use podium_protocol::{Format, Number, Point};

/// Plotters places points on whole pixels, so it draws this much larger and the browser shrinks the result.
const ZOOM: i32 = 3;
const LINE_WIDTH: u32 = 7;
const EASING_STEPS: u32 = 16;
/// The least room for the labels of the vertical axis.
const LEFT_PX: i32 = 44;
pub const RIGHT_PX: i32 = 12;
pub const TOP_PX: i32 = 10;
const AXIS_PX: i32 = 26;
const LEGEND_ROW_PX: i32 = 20;
/// About the width of a character of a label.
const CHARACTER_PX: i32 = 7;

#[derive(Clone, Default, PartialEq)]
pub struct Plot {
    pub scale: Scale,
    pub format: Format,
    pub at: Vec<Point>,
    /// `at`, ready to show.
    pub labels: Vec<String>,
    pub ticks: Vec<(Point, String)>,
    pub lines: Vec<Line>,
    pub has_legend: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Scale {
    #[default]
    Value,
    /// From 1 at the top down to this rank.
    Rank(u32),
}

#[derive(Clone, PartialEq)]
pub struct Line {
    pub name: String,
    /// As `0xRRGGBB`.
    pub colour: u32,
    pub values: Vec<Option<f64>>,
}

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

fn rgb(colour: u32) -> RGBColor {
    RGBColor((colour >> 16) as u8, (colour >> 8) as u8, colour as u8)
}

/// `1.5k` for 1,500.
fn short(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e15).contains(&value.abs()) {
        return format!("{value:.1e}").replace(".0e", "e");
    }
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (size, suffix) = units.into_iter().find(|(size, _)| value.abs() >= *size).unwrap_or((1.0, ""));
    format!("{}{suffix}", (value / size * 1e6).round() / 1e6)
}

impl Plot {
    /// `plain` is for a format that would show every digit.
    pub fn text(&self, value: f64, plain: String) -> String {
        self.format.text(&Number { value: Some(value), text: plain })
    }

    pub fn span(&self) -> (Point, Point) {
        let first = self.at.first().copied().unwrap_or(0.0);
        (first, self.at.last().copied().unwrap_or(0.0).max(first + 1.0))
    }

    /// Ranks swap too often to read at every sample, so a chart of them keeps only as many as its width can show.
    pub fn thinned(&self, width: i32) -> Plot {
        let sample_px = if self.lines.len() > 1 { 18 } else { 8 };
        let room =
            if self.scale == Scale::Value { usize::MAX } else { ((width - LEFT_PX) / sample_px).max(2) as usize };
        // The board is bare at the first event and once it has drained, and every line would bend towards that.
        let is_thinned = self.at.len() > room;
        let is_drained = self.lines.iter().all(|line| line.values.last().is_none_or(Option::is_none));
        let first = usize::from(is_thinned);
        let count = self.at.len() - first - usize::from(is_thinned && is_drained);
        let kept = count.min(room);
        let picked = || (0..kept).map(|index| first + index * (count - 1) / (kept - 1).max(1));
        let line = |line: &Line| Line {
            values: picked().map(|index| line.values.get(index).copied().flatten()).collect(),
            ..line.clone()
        };
        Plot {
            scale: self.scale,
            format: self.format,
            has_legend: self.has_legend,
            at: picked().map(|index| self.at[index]).collect(),
            labels: picked().filter_map(|index| self.labels.get(index).cloned()).collect(),
            ticks: self.ticks.clone(),
            lines: self.lines.iter().map(line).collect(),
        }
    }

    /// The bottom and the top of the vertical axis, and its labelled places.
    fn axis(&self) -> (f64, f64, Vec<f64>) {
        if let Scale::Rank(lowest) = self.scale {
            let step = lowest.div_ceil(20) * 5;
            let ranks = (1..=lowest)
                .filter(|rank| *rank == 1 || rank.is_multiple_of(step) || (lowest <= 10 && self.has_legend));
            return (f64::from(lowest) + 0.5, 0.7, ranks.map(f64::from).collect());
        }
        let values =
            self.lines.iter().flat_map(|line| line.values.iter().flatten()).filter(|value| value.abs() < 1e300);
        let (low, high) = values.fold((0.0, 0.0), |(low, high): (f64, f64), &value| (low.min(value), high.max(value)));
        let rough = if high > low { (high - low) / 4.0 } else { 1.0 };
        let decade = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|m| m * decade).find(|step| *step >= rough).unwrap_or(10.0 * decade);
        let (first, last) = ((low / step).floor() as i32, ((high / step).ceil() as i32).max(1));
        (f64::from(first) * step, f64::from(last) * step, (first..=last).map(|n| f64::from(n) * step).collect())
    }

    /// Each name of the legend with its left edge and its row.
    fn legend(&self, width: i32) -> Vec<(String, i32, i32)> {
        let (mut x, mut row) = (LEFT_PX, 0);
        let place = |line: &Line| {
            let mut name: String = line.name.chars().filter(|c| !c.is_control()).take(25).collect();
            if name.chars().count() == 25 {
                name.pop();
                name.push('…');
            }
            let needed = 26 + name.chars().count() as i32 * CHARACTER_PX;
            if x + needed > width && x > LEFT_PX {
                (x, row) = (LEFT_PX, row + 1);
            }
            x += needed;
            (name, x - needed, row)
        };
        self.lines.iter().filter(|_| self.has_legend).map(place).collect()
    }

    pub fn left_px(&self) -> i32 {
        let longest =
            self.axis().2.into_iter().map(|level| self.text(level, short(level)).chars().count()).max().unwrap_or(0);
        LEFT_PX.max(longest as i32 * CHARACTER_PX + 14)
    }

    /// The height under the lines, which holds the time axis and the legend.
    pub fn foot_px(&self, width: i32) -> i32 {
        AXIS_PX + self.legend(width).last().map_or(0, |(_, _, row)| (row + 1) * LEGEND_ROW_PX)
    }

    /// `lifted` is the line to stand out from the others.
    pub fn svg(&self, (width, height): (i32, i32), dark: bool, lifted: Option<usize>) -> String {
        let mut svg = String::new();
        if width > self.left_px() + RIGHT_PX && height > TOP_PX + self.foot_px(width) {
            let canvas = SVGBackend::with_string(&mut svg, ((width * ZOOM) as u32, (height * ZOOM) as u32));
            self.draw(&canvas.into_drawing_area(), (width, height), dark, lifted).expect("a string takes any drawing");
        }
        svg
    }

    /// The height of `value`, from 0 at the top of the lines' area to 1 at its bottom.
    pub fn depth(&self) -> impl Fn(f64) -> f64 + use<> {
        let (bottom, top, _) = self.axis();
        move |value| (top - value) / (top - bottom)
    }

    /// The points of a line, not a number where it breaks. A rank eases from one sample to the next, and dives off
    /// the bottom when it leaves the chart.
    fn course(&self, line: &Line, bottom: f64) -> Vec<(Point, f64)> {
        let samples = self.at.iter().copied().zip(line.values.iter().copied());
        if self.scale == Scale::Value {
            return samples.map(|(at, value)| (at, value.unwrap_or(f64::NAN))).collect();
        }
        let below = bottom + 0.3;
        let samples: Vec<_> = samples.map(|(at, rank)| (at, rank.map_or(below, |rank| rank.min(below)))).collect();
        let mut points = samples[..samples.len().min(1)].to_vec();
        for (&(start, from), &(end, to)) in samples.iter().zip(samples.iter().skip(1)) {
            let steps = if from == to { 1 } else { EASING_STEPS };
            let parts = (1..=steps).map(|step| f64::from(step) / f64::from(steps));
            points.extend(parts.map(|t| (start + (end - start) * t, from + (to - from) * t * t * (3.0 - 2.0 * t))));
        }
        points
    }

    fn draw(&self, canvas: &Canvas, (width, height): (i32, i32), dark: bool, lifted: Option<usize>) -> Drawn {
        // The surface, line and muted colours of styles/tokens.css. An exported chart has no style sheet.
        let [surface, grid, ink] =
            if dark { [0x17191f, 0x272a33, 0x9ca2b0] } else { [0xffffff, 0xe9eaee, 0x5f6574] }.map(rgb);
        let label = |text: &str, (x, y): (i32, i32), side| {
            let font = ("Inter, system-ui, sans-serif", 14 * ZOOM).into_font().color(&ink);
            canvas.draw_text(text, &font.pos(Pos::new(side, VPos::Center)), (x, y))
        };
        canvas.fill(&surface)?;
        let (left, foot) = (self.left_px(), self.foot_px(width));
        let ((start, end), (bottom, top, levels)) = (self.span(), self.axis());
        let area = canvas.margin(TOP_PX * ZOOM, foot * ZOOM, left * ZOOM, RIGHT_PX * ZOOM);
        let mut chart = ChartBuilder::on(&area).build_cartesian_2d(start..end, bottom..top)?;

        for level in levels {
            chart.draw_series(LineSeries::new(vec![(start, level), (end, level)], grid.stroke_width(ZOOM as u32)))?;
            label(
                &self.text(level, short(level)),
                ((left - 8) * ZOOM, chart.backend_coord(&(start, level)).1),
                HPos::Right,
            )?;
        }
        let mut free_from = 0;
        for (at, text) in self.ticks.iter().filter(|(at, _)| (start..=end).contains(at)) {
            let (x, half) = (chart.backend_coord(&(*at, bottom)).0, text.len() as i32 * CHARACTER_PX * ZOOM / 2);
            if x - half >= free_from && x + half <= width * ZOOM {
                label(text, (x, (height - foot + 13) * ZOOM), HPos::Center)?;
                free_from = x + half + 14 * ZOOM;
            }
        }
        // The first line is the most important, so it is drawn last.
        for (index, line) in self.lines.iter().enumerate().rev() {
            let opacity = if lifted.is_none_or(|lifted| lifted == index) { 1.0 } else { 0.28 };
            let colour = rgb(line.colour).mix(opacity);
            let is_inside = |(_, value): &(f64, f64)| (bottom.min(top)..=bottom.max(top)).contains(value);
            for run in self.course(line, bottom).split(|point| !is_inside(point)).filter(|run| run.len() > 1) {
                if self.scale == Scale::Value && self.lines.len() <= 2 {
                    chart.draw_series(AreaSeries::new(run.to_vec(), 0.0, colour.mix(0.1)))?;
                }
                chart.draw_series(LineSeries::new(run.to_vec(), colour.stroke_width(LINE_WIDTH)))?;
            }
        }
        for (line, (name, x, row)) in self.lines.iter().zip(self.legend(width)) {
            let y = (height - foot + AXIS_PX + row * LEGEND_ROW_PX + LEGEND_ROW_PX / 2) * ZOOM;
            canvas.draw(&Circle::new(((x + 4) * ZOOM, y), 4 * ZOOM, rgb(line.colour).filled()))?;
            label(&name, ((x + 13) * ZOOM, y), HPos::Left)?;
        }
        canvas.present()
    }
}
