//! Plain dates. The engine holds one as a midnight, and on the clocks of another zone that would be another day.

use podium_data::zones::Zone;
use podium_data::{Type, Value, calendar};
use podium_language::expr::ExprId;
use podium_language::plan::{ColumnSource, Op, Plan};
use podium_runtime::{LoadedInput, Session, Track};

use crate::show::DAY;

/// The columns of the data that hold plain dates, each with the zone at whose midnights it holds them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlainDates {
    /// An input, a column and its zone.
    columns: Vec<(String, String, Zone)>,
    /// Where the events themselves are dated so, the program and its clock stay in this zone.
    pub clock: Option<Zone>,
    /// How such a clock is written: as a year, a month or a day.
    pub clock_format: Option<&'static str>,
}

impl PlainDates {
    pub fn of(session: &Session) -> Self {
        let mut columns = Vec::new();
        for (track, loaded) in session.loaded() {
            for (name, notation) in &loaded.description.notations {
                columns.extend(notation.zone_of_dates().map(|zone| (track.input.clone(), name.clone(), zone)));
            }
        }
        let timed = session.loaded().filter(|(_, loaded)| loaded.description.timed);
        let clock = unanimous(timed.map(|(track, loaded)| zone_of_clock(track, loaded)));
        PlainDates { columns, clock, clock_format: clock.map(|zone| clock_format(session, &zone)) }
    }

    pub(crate) fn zone_of(&self, input: &str, column: &str) -> Option<Zone> {
        let mut columns = self.columns.iter();
        let found = columns.find(|it| it.0.eq_ignore_ascii_case(input) && it.1.eq_ignore_ascii_case(column));
        found.map(|&(.., zone)| zone)
    }

    /// For each column of an output: the zone of the dates that it is made of, if it is made of nothing else.
    pub(crate) fn zones_of_output(&self, plan: &Plan, output: usize) -> Vec<Option<Zone>> {
        let zone = |&column: &ExprId| match plan.exprs.ty(column) {
            Type::Time if !self.columns.is_empty() => self.trace(plan, column),
            _ => None,
        };
        plan.outputs[output].columns.iter().map(zone).collect()
    }

    fn trace(&self, plan: &Plan, column: ExprId) -> Option<Zone> {
        let (mut open, mut seen, mut zones) = (vec![column], std::collections::HashSet::new(), Vec::new());
        while let Some(expr) = open.pop() {
            let parts = plan.exprs.reachable(&[expr]).into_iter().filter(|&part| seen.insert(part));
            for (node, column) in parts.filter_map(|part| plan.as_column(part)).filter(|it| it.1.ty == Type::Time) {
                match (&column.source, &plan.nodes[node].op) {
                    (ColumnSource::Carried { expr, .. }, _) => open.push(*expr),
                    (ColumnSource::Merged(each), _) => open.extend(each),
                    (ColumnSource::GroupKey(key), Op::Aggregate { keys, .. }) => open.push(keys[*key]),
                    (ColumnSource::Aggregate(call), Op::Aggregate { calls, .. }) => open.extend(&calls[*call].args),
                    (ColumnSource::Field(field), Op::Input(input)) => {
                        let input = &plan.inputs[*input];
                        zones.push(self.zone_of(&input.name, &input.fields[*field].name));
                    }
                    _ => zones.push(self.clock),
                }
            }
        }
        unanimous(zones.into_iter())
    }
}

fn clock_format(session: &Session, zone: &Zone) -> &'static str {
    let days = session.store().tracks.iter().flat_map(Track::moments).map(|time| calendar::to_civil(time, zone));
    match days.clone().all(|day| day.day() == 1) {
        true if days.clone().all(|day| day.month() == 1) => "%Y",
        true => "%b %Y",
        false => "%Y-%m-%d",
    }
}

fn unanimous(mut zones: impl Iterator<Item = Option<Zone>>) -> Option<Zone> {
    zones.next()?.filter(|&first| zones.all(|zone| zone == Some(first)))
}

fn zone_of_clock(track: &Track, loaded: &LoadedInput) -> Option<Zone> {
    if let Some(period) = loaded.description.period.as_ref().filter(|_| !loaded.is_feed()) {
        return period.zone_of_dates;
    }
    let name = &loaded.description.fields[loaded.description.time_field?].name;
    let zone = loaded.description.notation(name)?.zone_of_dates().filter(|_| !loaded.is_feed())?;
    // Another column may have given the dates a time of day.
    let table = track.outline();
    let dates = &table.columns[table.fields.iter().position(|field| field.name == *name)?];
    dates.iter().zip(table.times.as_ref()?).all(|(date, &time)| date.is_null() || date.0 == time).then_some(zone)
}

/// A value of a column of dates, as text that no zone can shift. Any other value stays as it is.
pub fn pinned(value: Value, zone_of_dates: Option<Zone>) -> Value {
    let day = |time, zone: &Zone| calendar::to_local(time, zone).div_euclid(DAY);
    match (&value, zone_of_dates) {
        (&Value::Time(time), Some(zone)) if day(time.saturating_sub(1), &zone) < day(time, &zone) => {
            Value::Text(calendar::format(time, &zone, "%Y-%m-%d").into())
        }
        _ => value,
    }
}
