//! Random events for three inputs: the streams `a` and `b`, and the keyed window `u`, which gets opcodes.

use std::ops::Range;

use fastrand::Rng;
use podium_data::{Field, Table, Type};
use podium_engine::Value;
use podium_operators::flow::Flow;

use super::query::Keep;

pub const SECOND: i64 = 1_000_000;
/// In seconds. Only a recent count is taken for a time.
pub const CSV_START: i64 = 1_700_000_000;
pub const INPUTS: [&str; 3] = ["a", "b", "u"];
pub const KEYED: usize = 2;

pub struct Event {
    pub input: usize,
    /// In seconds.
    pub time: i64,
    pub opcode: char,
    /// `k`, `g` and `v`. The number in `k` stands for a string that sorts as it does.
    pub cells: [Option<i64>; 3],
}

pub struct Trace {
    pub events: Vec<Event>,
    pub keyed_keep: Keep,
}

/// Long, so that a few thousand of them fill the pool enough to be swept.
pub fn key_text(key: i64) -> Value {
    Value::Text(format!("k{key:04}{}", ".".repeat(if key < 20 { 0 } else { 2000 })).into())
}

impl Trace {
    pub fn random(random: &mut Rng, count: usize, keys: i64) -> Trace {
        let (mut clock, mut input) = (-10, 0);
        let switches_one_in = if random.bool() { 2 } else { 15 };
        let event = |_| {
            clock += if random.usize(..count) < 2 { 12 } else { random.i64(0..3) / 2 };
            if random.u8(..switches_one_in) == 0 {
                input = [0, 0, 1, 2][random.usize(..4)];
            }
            let lateness = if random.u8(..6) == 0 { random.i64(1..9) } else { 0 };
            let skewed_key = random.i64(0..keys).min(random.i64(0..2 * keys));
            let cells = [skewed_key, random.i64(0..3), random.i64(-2..2 + keys)];
            let opcode = if input == KEYED { random.choice(['i', 'i', 'p', 'p', 'u', 'd', 's']).unwrap() } else { 'i' };
            Event {
                input,
                time: clock - lateness,
                opcode,
                cells: cells.map(|cell| (random.u8(..10) > 0).then_some(cell)),
            }
        };
        let events = (0..count).map(event).collect();
        Trace { events, keyed_keep: Keep::random(random, (count / 50) as i64) }
    }

    pub fn declarations(&self) -> String {
        format!(
            "CREATE SCHEMA s (k string, g long, v long);
             CREATE INPUT STREAM a SCHEMA s; CREATE INPUT STREAM b SCHEMA s;
             CREATE INPUT WINDOW u SCHEMA s PRIMARY KEY (k) {};",
            self.keyed_keep.sql()
        )
    }

    pub fn clock(&self, events: usize) -> Option<i64> {
        self.events[..events].iter().map(|event| event.time).max()
    }

    /// One input's events as a file, in the order of their arrival. Times count from [`CSV_START`].
    pub fn csv(&self, input: usize) -> String {
        let last = |text: &str| if input == KEYED { format!(",{text}\n") } else { "\n".into() };
        let line = |Event { time, cells: [k, g, v], opcode, .. }: &Event| {
            let [g, v] = [g, v].map(|cell| cell.map_or(String::new(), |cell| cell.to_string()));
            let k = k.map_or(String::new(), |key| key_text(key).to_string());
            format!("{},{k},{g},{v}{}", CSV_START + time, last(&opcode.to_string()))
        };
        let lines = self.events.iter().filter(|event| event.input == input).map(line);
        format!("ts,k,g,v{}{}", last("_op"), String::from_iter(lines))
    }

    pub fn push(&self, flow: &mut Flow, range: Range<usize>) {
        for run in self.events[range].chunk_by(|a, b| a.input == b.input) {
            let fields = [("k", Type::Text), ("g", Type::Int), ("v", Type::Int), ("_op", Type::Text)];
            let mut table = Table {
                fields: fields.map(|(name, ty)| Field::new(name, ty)).into(),
                columns: vec![Vec::new(); 4],
                times: Some(run.iter().map(|event| event.time * SECOND).collect()),
                lines: vec![1; run.len()],
                ..Table::default()
            };
            for Event { cells: [k, g, v], opcode, .. } in run {
                let row = [
                    k.map(key_text),
                    g.map(Value::Int),
                    v.map(Value::Int),
                    Some(Value::Text(opcode.to_string().into())),
                ];
                for (column, value) in table.columns.iter_mut().zip(row) {
                    column.push(table.pool.cell(&value.unwrap_or(Value::Null)));
                }
            }
            if run[0].input != KEYED {
                table.fields.pop();
            }
            flow.hold(flow.plan().input(INPUTS[run[0].input]).unwrap(), &table, 0..run.len()).unwrap();
        }
        flow.settle().unwrap();
    }
}
