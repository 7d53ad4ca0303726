//! A measure over time as CSV.

use podium_data::zones::TimeZone;
use podium_data::{Field, Type, Value};
use podium_formats::{RowFormat, RowWriter};

use super::state::BoardState;
use crate::show;
use crate::timeline::Extent;

impl BoardState {
    /// A row for each moment, and a column for each line. `None` until all are sampled.
    pub fn series_file(&self, extent: &Extent, zone: &TimeZone) -> Option<String> {
        let charts = Some(self.series(extent, zone)).filter(|charts| charts.complete || extent.is_open)?;
        let (plan, layout) = (&self.board.plan, &self.board.layout);
        let measure = layout.measure.map_or("value", |at| &plan.outputs[layout.rows].fields[at].name);
        let names = charts.leaders.iter().map(|line| if layout.who.is_empty() { measure } else { &line.who });
        let lines = names.map(|name| Field::new(name, Type::Float));
        let fields = Vec::from_iter([Field::new("moment", Type::Text)].into_iter().chain(lines));
        let mut writer = RowWriter::new(RowFormat::Spreadsheet, &fields);
        for (index, (&at, label)) in charts.at.iter().zip(&charts.labels).enumerate() {
            // The clock's own label may be a whole year.
            let moment = extent.first_time.map_or_else(|| label.clone(), |_| extent.moment(show::to_micros(at), zone));
            let values = charts.leaders.iter().map(|line| line.values[index].map_or(Value::Null, Value::Float));
            writer.row([Value::Text(moment.into())].into_iter().chain(values));
        }
        Some(writer.into_text())
    }
}
