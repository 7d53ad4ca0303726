//! From a row of the board back to the events in the store that it stands on.

use std::ops::Range;

use podium_data::diagnostic::find_named;
use podium_data::{Batch, Cell, Micros, Table, Value};
use podium_language::expr::{Env, Evaluator, ExprId, ExprKind};
use podium_language::plan::{ColumnSource, KeepFeed, NodeId, Op, Period, Plan, Retention};
use podium_runtime::{Position, Store, Track};

use super::layout::Layout;

/// Unions of unions multiply paths, and past this many a board goes unexplained.
const MOST_PATHS: usize = 64;

/// One way from an input to the board. Its expressions read the node that it has reached.
#[derive(Clone, Debug)]
pub struct Path {
    pub node: NodeId,
    /// The board's key columns.
    pub keys: Vec<ExprId>,
    pub conditions: Vec<ExprId>,
    pub retention: Retention,
    pub is_grouped: bool,
}

/// Every path, or `None` where an event's part is less direct, as through a join: see [`super::tracer`].
pub fn paths(plan: &mut Plan, layout: &Layout) -> Option<Vec<Path>> {
    let rows = &plan.outputs[layout.rows];
    let keys = layout.key_columns().into_iter().map(|column| rows.columns[column]).collect();
    let start = Path { node: rows.node, keys, conditions: Vec::new(), retention: Retention::All, is_grouped: false };
    let (mut open, mut done) = (vec![start], Vec::new());
    while let Some(mut path) = open.pop() {
        let node = plan.nodes[path.node].clone();
        let is_counted = matches!(path.retention, Retention::Rows(_) | Retention::EveryRows(_));
        let mut own_condition = None;
        match &node.op {
            Op::Input(_) => {
                let is_plain = |id| {
                    plan.as_column(id)
                        .is_none_or(|(_, it)| matches!(it.source, ColumnSource::Field(_) | ColumnSource::Time))
                };
                plan.exprs
                    .reachable(&[&path.keys[..], &path.conditions].concat())
                    .into_iter()
                    .all(is_plain)
                    .then_some(())?;
                done.push(path);
                continue;
            }
            // The last so many rows are only a stretch of the store if they come straight from it.
            _ if is_counted || open.len() + done.len() > MOST_PATHS => return None,
            Op::Filter(condition) => own_condition = Some(*condition),
            Op::Rank(_) | Op::Aggregate { .. } if !path.is_grouped && path.retention == Retention::All => {
                path.conditions.clear();
                path.is_grouped = matches!(node.op, Op::Aggregate { .. });
            }
            Op::Keep(keep) if matches!(keep.feed, KeepFeed::Signed) && keep.per.is_empty() => {
                path.retention = match (path.retention, keep.retention) {
                    (Retention::All, own) if own != Retention::All => own,
                    _ => return None,
                };
            }
            Op::Emit(_) if !plan.nodes[node.inputs[0]].retracts => {}
            Op::Union => {}
            _ => return None,
        }
        for (side, &input) in node.inputs.iter().enumerate() {
            let mut down =
                |exprs: &[ExprId]| exprs.iter().map(|&it| plan.lower(it, path.node, side)).collect::<Option<Vec<_>>>();
            let (keys, mut conditions) = (down(&path.keys)?, down(&path.conditions)?);
            conditions.extend(own_condition);
            open.push(Path { node: input, keys, conditions, ..path });
        }
    }
    Some(done)
}

impl Path {
    pub fn input(&self, plan: &Plan) -> usize {
        let Op::Input(input) = plan.nodes[self.node].op else { unreachable!("a finished path ends at an input") };
        input
    }

    pub fn track(&self, plan: &Plan, store: &Store) -> Option<usize> {
        store.tracks.iter().position(|track| plan.input(&track.input) == Some(self.input(plan)))
    }

    pub fn period(&self) -> Option<Period> {
        if let Retention::Time(period) = self.retention { Some(period) } else { None }
    }

    /// The window holds rows dated after this.
    pub fn horizon(&self, position: Position) -> Option<Micros> {
        Some(self.period()?.horizon(position.clock?))
    }

    /// The first row that can be in the window, when `arrived` have come.
    pub fn first_row(&self, track: &Track, position: Position, arrived: usize) -> usize {
        match (self.retention, self.horizon(position).filter(|_| track.is_timed())) {
            (Retention::Rows(count), _) => arrived.saturating_sub(count.try_into().unwrap_or(usize::MAX)),
            (Retention::EveryRows(count), _) => ((arrived as u64).saturating_sub(1) / count * count) as usize,
            (_, Some(horizon)) => track.rows_playing(|time| time <= horizon).min(arrived),
            _ => 0,
        }
    }

    /// Whether a row was already behind the window when it arrived.
    pub fn is_late(&self, track: &Track, row: usize) -> bool {
        let horizon = self.period().and_then(|period| Some(period.horizon(track.clock(row)?)));
        horizon.is_some() && track.time(row) <= horizon
    }

    /// Visits each of `rows` that passes the conditions and has one of `keys`, with the index of that key.
    pub fn find(
        &self,
        plan: &Plan,
        track: &Track,
        rows: Range<usize>,
        keys: &[Vec<Value>],
        visit: &mut dyn FnMut(usize, usize),
    ) {
        self.evaluate(plan, track, rows, |rows, results, env| {
            for (which, key) in keys.iter().enumerate() {
                let cells = key.iter().map(|value| env.pool.cell(value)).chain(std::iter::repeat(Cell::TRUE));
                let wanted: Vec<(&&[Cell], Cell)> = results.iter().zip(cells).collect();
                let matching =
                    (0..rows.len()).filter(|&index| wanted.iter().all(|(column, cell)| column[index] == *cell));
                matching.for_each(|index| visit(rows.start + index, which));
            }
        })
    }

    /// For each of `rows`: its key, and whether it passes the conditions.
    pub fn read(&self, plan: &Plan, track: &Track, rows: Range<usize>) -> Vec<(Vec<Value>, bool)> {
        let mut read = Vec::new();
        self.evaluate(plan, track, rows, |rows, results, env| {
            let (keys, conditions) = results.split_at(self.keys.len());
            let row = |index: usize| {
                let key =
                    keys.iter().zip(&self.keys).map(|(cells, &key)| env.pool.value(cells[index], plan.exprs.ty(key)));
                (key.collect(), conditions.iter().all(|cells| cells[index] == Cell::TRUE))
            };
            read.extend((0..rows.len()).map(row));
        });
        read
    }

    /// Gives `take` the rows a stretch at a time, with a column for each key and then for each condition.
    fn evaluate(
        &self,
        plan: &Plan,
        track: &Track,
        rows: Range<usize>,
        mut take: impl FnMut(Range<usize>, &[&[Cell]], &mut Env),
    ) {
        let roots = [&self.keys[..], &self.conditions].concat();
        track.visit(rows, |table, rows, first| {
            let mut env = Env::default();
            let batch = self.columns_read(plan, &roots, table, rows.clone(), &mut env);
            let mut evaluator = Evaluator::new(&plan.exprs, &roots, &|_, index| index, &mut env.pool);
            evaluator.run(&batch, &mut env);
            let results: Vec<&[Cell]> = (0..roots.len()).map(|root| evaluator.output(root, &batch)).collect();
            take(first + rows.start..first + rows.end, &results, &mut env);
        });
    }

    fn columns_read(&self, plan: &Plan, roots: &[ExprId], table: &Table, rows: Range<usize>, env: &mut Env) -> Batch {
        let (node, input) = (&plan.nodes[self.node], &plan.inputs[self.input(plan)]);
        let mut batch = Batch::new(node.columns.len());
        batch.signs = vec![1; rows.len()];
        for id in plan.exprs.reachable(roots) {
            let ExprKind::Column { index, .. } = *plan.exprs.kind(id) else { continue };
            let cells = match node.columns[index].source {
                ColumnSource::Field(field) => {
                    let (field, columns) = (&input.fields[field], table.fields.iter().zip(&table.columns));
                    let found = find_named(field.name.trim(), columns, |(found, _)| &found.name).into_iter().next();
                    let cells = found.filter(|(found, _)| found.ty == field.ty).map(|(_, cells)| &cells[rows.clone()]);
                    cells.map(|cells| cells.iter().map(|&cell| env.pool.import(cell, field.ty, &table.pool)).collect())
                }
                _ => table.times.as_ref().map(|times| times[rows.clone()].iter().map(|&time| Cell(time)).collect()),
            };
            batch.columns[index] = cells.unwrap_or_else(|| vec![Cell::NULL; rows.len()]);
        }
        batch
    }
}

/// A row's events that came into the window, and went out of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traffic {
    pub arrived: u64,
    pub left: u64,
}

/// For each of `keys`, between two positions. `None` if that would mean reading more than `most_rows`.
pub fn traffic(
    plan: &Plan,
    paths: &[Path],
    store: &Store,
    [from, to]: [Position; 2],
    keys: &[Vec<Value>],
    most_rows: usize,
) -> Option<Vec<Traffic>> {
    let mut traffic = vec![Traffic::default(); keys.len()];
    let (before, after) = (store.arrived(from), store.arrived(to));
    for (path, index) in paths.iter().filter_map(|path| Some((path, path.track(plan, store)?))) {
        let (track, arrivals) = (&store.tracks[index], before[index]..after[index]);
        let mut expiries = path.first_row(track, from, arrivals.start)..path.first_row(track, to, arrivals.end);
        let has_left = |row: usize| match path.period().and_then(|_| track.time(row)) {
            None => true,
            time => path.horizon(from) < time && time <= path.horizon(to),
        };
        // Rows that are out of time order leave from anywhere in the window.
        if track.plays_as_arrived() && path.period().is_some() {
            expiries.end = (expiries.end..arrivals.end).rfind(|&row| has_left(row)).map_or(expiries.end, |row| row + 1);
        }
        if arrivals.len() + expiries.len() > most_rows {
            return None;
        }
        path.find(plan, track, arrivals, keys, &mut |row, key| {
            traffic[key].arrived += u64::from(!path.is_late(track, row));
        });
        path.find(plan, track, expiries, keys, &mut |row, key| {
            traffic[key].left += u64::from(has_left(row) && !path.is_late(track, row));
        });
    }
    Some(traffic)
}
