//! Turns rows of a table into an input's batch, and moves the clock with them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Report;
use crate::ops::Round;
use podium_data::diagnostic::find_named;
use podium_data::{Batch, Cell, Field, Micros, Opcode, Pool, Rejected, Table, Type, clocks_after, extend};
use podium_language::expr::ExprKind;
use podium_language::plan::{ColumnSource, ElementKind, Input, NodeId, OPCODE_COLUMN, Op, Period, Plan, Retention};

/// What an input has counted.
#[derive(Clone, Copy, Debug, Default)]
pub struct InputTally {
    pub arrivals: i64,
    pub late: u64,
}

#[derive(Clone)]
pub struct InputPort {
    pub node: NodeId,
    pub batch: usize,
    pub arrivals: i64,
    /// The place of the first row of the table that it is given.
    pub first_place: usize,
    index: usize,
    input: Input,
    outputs: Vec<ColumnSource>,
    /// The time windows that its rows reach with their own times. An event behind any of them is late.
    windows: Vec<Period>,
    next_id: i64,
    fit: Option<Fit>,
    known_codes: KnownCodes,
}

/// Where the input's fields are in tables of one shape.
#[derive(Clone)]
struct Fit {
    fields: Vec<Field>,
    columns: Vec<Option<usize>>,
    opcode: Option<usize>,
}

/// Guesses at the flow's code for a table's string, by the table's code. A guess is checked before it is used, so
/// nothing needs to be told when the table or either pool changes.
#[derive(Default)]
struct KnownCodes(Vec<u32>);

/// A checkpoint does not need them.
impl Clone for KnownCodes {
    fn clone(&self) -> Self {
        KnownCodes::default()
    }
}

impl KnownCodes {
    const MOST: usize = 1 << 18;

    fn import(&mut self, cells: &[Cell], from: &Pool, pool: &mut Pool, out: &mut Vec<Cell>) {
        let size = from.code_limit().next_power_of_two().min(Self::MOST).max(self.0.len());
        self.0.resize(size, 0);
        out.extend(cells.iter().map(|&cell| {
            if cell.is_null() {
                return cell;
            }
            let (text, guess) = (from.text(cell), &mut self.0[cell.0 as usize & (size - 1)]);
            if !pool.holds(*guess, text) {
                *guess = pool.intern_shared(text).0 as u32;
            }
            Cell((*guess).into())
        }));
    }
}

impl InputPort {
    pub fn new(plan: &Plan, node: NodeId, batch: usize, layout: &[usize], is_running: &[bool]) -> Self {
        let Op::Input(index) = plan.nodes[node].op else { unreachable!("a port fills an input") };
        InputPort {
            node,
            batch,
            arrivals: 0,
            first_place: 0,
            index,
            input: plan.inputs[index].clone(),
            outputs: layout.iter().map(|&column| plan.nodes[node].columns[column].source.clone()).collect(),
            windows: windows_timed_by(plan, node, is_running),
            next_id: plan.inputs[index].first_id,
            fit: None,
            known_codes: KnownCodes::default(),
        }
    }

    pub fn count_from(&mut self, arrivals: i64) {
        (self.arrivals, self.next_id) = (arrivals, self.input.first_id + arrivals);
    }

    pub fn is_late(&self, time: Micros, clock: Micros) -> bool {
        self.windows.iter().any(|window| time <= window.horizon(clock))
    }

    pub fn reads(&self, field: &str) -> bool {
        self.outputs
            .iter()
            .any(|source| matches!(*source, ColumnSource::Field(index) if self.input.fields[index].name == field))
    }

    pub fn fit(&mut self, table: &Table) -> Result<(), String> {
        if table.times.is_none() && !table.is_empty() && self.outputs.contains(&ColumnSource::Time) {
            return Err("its rows need a time, but have no time column".into());
        }
        if self.fit.as_ref().is_some_and(|fit| fit.fields == table.fields) {
            return Ok(());
        }
        let find = |name: &str| {
            find_named(name.trim(), table.fields.iter().enumerate(), |(_, it)| it.name.trim()).first().copied()
        };
        let column = |(index, field): (usize, &Field)| match find(&field.name) {
            Some((column, found)) if found.ty == field.ty || found.ty == Type::Null => Ok(Some(column)),
            _ if self.input.generated.contains(&index) || !self.outputs.contains(&ColumnSource::Field(index)) => {
                Ok(None)
            }
            Some((_, found)) => Err(format!("the column `{}` is a {}, not a {}", field.name, found.ty, field.ty)),
            None => {
                let found: Vec<&str> = table.fields.iter().map(|field| field.name.as_str()).collect();
                Err(format!("there is no column `{}`; the columns are: {}", field.name, found.join(", ")))
            }
        };
        let columns = self.input.fields.iter().enumerate().map(column).collect::<Result<_, _>>()?;
        self.fit =
            Some(Fit { fields: table.fields.clone(), columns, opcode: find(OPCODE_COLUMN).map(|(column, _)| column) });
        Ok(())
    }

    /// The table must have been [`InputPort::fit`].
    pub fn fill(&mut self, table: &Table, rows: Range<usize>, out: &mut Batch, round: &mut Round, report: &mut Report) {
        let Some(column) = self.fit.as_ref().and_then(|fit| fit.opcode) else {
            return self.append(table, rows, Opcode::Insert, out, round, report);
        };
        for row in rows {
            match self.opcode_at(table, row, column) {
                Ok(Some(opcode)) => self.append(table, row..row + 1, opcode, out, round, report),
                dropped => {
                    round.env.clock = round.env.clock.max(table.times.as_ref().map(|times| times[row]));
                    if let Err(reason) = dropped {
                        report.reject(&self.input.name, Rejected { line: table.lines[row], reason });
                    }
                }
            }
        }
    }

    /// `None` for a row that a stream drops.
    fn opcode_at(&self, table: &Table, row: usize, column: usize) -> Result<Option<Opcode>, String> {
        if table.columns[column][row].is_null() {
            return Ok(Some(Opcode::Insert));
        }
        let written = table.value(row, column).to_string();
        match Opcode::parse(&written).or_else(|| Opcode::from_number(written.parse().ok()?)) {
            None => Err(format!("`{written}` is not an opcode: insert, update, delete, upsert or safedelete")),
            Some(opcode) if self.input.kind == ElementKind::Stream => Ok((!opcode.removes()).then_some(Opcode::Insert)),
            Some(opcode) if opcode == Opcode::Insert || self.input.obeys_opcodes => Ok(Some(opcode)),
            Some(_) => {
                Err(format!("`{written}` needs the column {OPCODE_COLUMN} to be there from the input's first data"))
            }
        }
    }

    fn append(
        &mut self,
        table: &Table,
        rows: Range<usize>,
        opcode: Opcode,
        out: &mut Batch,
        round: &mut Round,
        report: &mut Report,
    ) {
        let (count, env) = (rows.len() as i64, &mut round.env);
        let times = table.times.as_ref().map_or(&[][..], |times| &times[rows.clone()]);
        let fit = self.fit.as_ref().expect("the table was fitted");
        for (column, source) in out.columns.iter_mut().zip(&self.outputs) {
            let fill = |column: &mut Vec<Cell>, cell: Cell| column.resize(column.len() + rows.len(), cell);
            match *source {
                ColumnSource::Field(index) if self.input.generated.contains(&index) && opcode == Opcode::Insert => {
                    column.extend((self.next_id..self.next_id + count).map(Cell));
                }
                ColumnSource::Field(index) => {
                    match (fit.columns[index].map(|at| &table.columns[at][rows.clone()]), self.input.fields[index].ty) {
                        (None, _) => fill(column, Cell::NULL),
                        (Some(cells), Type::Text) => self.known_codes.import(cells, &table.pool, &mut env.pool, column),
                        (Some(cells), ty @ Type::Decimal { .. }) => {
                            column.extend(cells.iter().map(|&cell| env.pool.import(cell, ty, &table.pool)));
                        }
                        (Some(cells), _) => extend(column, cells),
                    }
                }
                ColumnSource::Time => column.extend(times.iter().map(|&time| Cell(time))),
                ColumnSource::Clock if times.is_empty() => fill(column, env.clock.map_or(Cell::NULL, Cell)),
                ColumnSource::Clock => column.extend(clocks_after(env.clock, times).map(Cell)),
                ColumnSource::Arrival => column.extend((self.arrivals..self.arrivals + count).map(Cell)),
                ColumnSource::Opcode => fill(column, Cell(opcode as i64)),
                ColumnSource::Place => column.extend(rows.clone().map(|row| Cell((self.first_place + row) as i64))),
                _ => column.extend(table.lines[rows.clone()].iter().map(|&line| Cell(line as i64))),
            }
        }
        out.signs.resize(out.len() + rows.len(), 1);
        self.arrivals += count;
        self.next_id += if opcode == Opcode::Insert { count } else { 0 };
        let mut clock = env.clock.unwrap_or(Micros::MIN);
        for &time in times {
            if time >= clock {
                clock = time;
            } else if self.is_late(time, clock) {
                report.late[self.index] += 1;
            }
        }
        env.clock = if times.is_empty() { env.clock } else { Some(clock) };
    }
}

fn windows_timed_by(plan: &Plan, input: NodeId, is_running: &[bool]) -> Vec<Period> {
    let mut is_input_time = FxHashSet::default();
    let mut windows = Vec::new();
    for (id, node) in plan.nodes.iter().enumerate().filter(|&(id, _)| is_running[id]) {
        let is_time = |known: &FxHashSet<_>, expr| match plan.exprs.kind(expr) {
            ExprKind::Column { node, index } => known.contains(&(*node, *index)),
            _ => false,
        };
        for (index, column) in node.columns.iter().enumerate() {
            let is_from_input = match &column.source {
                ColumnSource::Time => id == input,
                ColumnSource::Carried { expr, .. } => is_time(&is_input_time, *expr),
                ColumnSource::Merged(exprs) => exprs.iter().any(|&expr| is_time(&is_input_time, expr)),
                _ => false,
            };
            if is_from_input {
                is_input_time.insert((id, index));
            }
        }
        if let Op::Keep(keep) = &node.op
            && let (Retention::Time(period), Some(time)) = (keep.retention, keep.time)
            && is_time(&is_input_time, time)
        {
            windows.push(period);
        }
    }
    windows
}
