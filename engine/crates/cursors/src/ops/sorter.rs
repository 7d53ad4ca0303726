//! The stable external sort.
//!
//! Rows are sorted in chunks small enough to stay in the processor's cache and to take a few milliseconds. When the
//! sorted chunks fill the budget they are merged into one spilled run, a block at a time. So no step is long, and a
//! host can pause or cancel between any two.

use std::collections::VecDeque;
use std::mem::take;
use std::ops::Range;

use crate::error::Result;
use crate::operator::{BATCH_BYTES, Context, Operator, Pull};
use crate::spill::{Extent, PREFIX_BYTES, Record, Run, RunMerge, Spill, decode_row, encode_key, encode_row};
use podium_data::{Batch, Marks, Pool, RowOrder, Type};

const CHUNK_BYTES: usize = 1 << 20;
const BLOCK_BYTES: Range<usize> = (4 << 10)..(64 << 10);
/// However small the budget, so that the passes stay few.
const LEAST_FAN_IN: usize = 8;

struct Entry {
    prefix: [u64; 2],
    start: usize,
}

/// A merge on its way to the spill file.
struct Spilling {
    merge: RunMerge,
    blocks: Vec<Extent>,
    rows: usize,
}

pub struct Sorter {
    types: Vec<Type>,
    order: RowOrder,
    /// Only this many of the first rows will be read.
    keep: usize,
    /// At least `keep` earlier rows have a key up to this one.
    cutoff: Option<Vec<u8>>,
    budget_bytes: usize,
    longest_record: usize,
    chunk: Vec<u8>,
    entries: Vec<Entry>,
    // In arrival order, the runs are those of `spilled`, `spilling`, `unmerged`, then `in_memory`.
    spilled: Vec<Run>,
    spilling: Option<Spilling>,
    unmerged: VecDeque<Run>,
    in_memory: Vec<Run>,
    in_memory_bytes: usize,
    block: Vec<u8>,
    output: Option<RunMerge>,
}

impl Sorter {
    pub fn new(types: Vec<Type>, order: RowOrder, keep: usize, budget_bytes: usize) -> Self {
        Sorter {
            types,
            order,
            keep,
            cutoff: None,
            budget_bytes,
            longest_record: 0,
            chunk: Vec::new(),
            entries: Vec::new(),
            spilled: Vec::new(),
            spilling: None,
            unmerged: VecDeque::new(),
            in_memory: Vec::new(),
            in_memory_bytes: 0,
            block: Vec::new(),
            output: None,
        }
    }

    fn block_bytes(&self) -> usize {
        (self.budget_bytes / 1024).clamp(BLOCK_BYTES.start, BLOCK_BYTES.end)
    }

    /// A quarter of the budget is left for the blocks of a merge, and for the chunk being sorted.
    fn is_full(&self) -> bool {
        self.in_memory_bytes > self.budget_bytes / 4 * 3
    }

    fn fan_in(&self) -> usize {
        (self.budget_bytes / 4 / (self.block_bytes() + self.longest_record)).max(LEAST_FAN_IN)
    }

    pub fn add(&mut self, batch: &Batch, rows: Range<usize>, pool: &Pool) {
        let chunk_bytes = CHUNK_BYTES.min(self.budget_bytes / 4);
        for row in rows {
            let start = self.chunk.len();
            let record = Record::write(
                &mut self.chunk,
                |out| self.order.0.iter().for_each(|key| encode_key(batch.columns[key.column][row], key, pool, out)),
                |out| encode_row(batch, row, &self.types, pool, out),
            );
            if self.cutoff.as_deref().is_some_and(|cutoff| record.key() >= cutoff) {
                self.chunk.truncate(start);
                continue;
            }
            let prefix = record.prefix();
            self.longest_record = self.longest_record.max(record.whole().len());
            self.entries.push(Entry { prefix: [(prefix >> 64) as u64, prefix as u64], start });
            if self.chunk.len() > chunk_bytes {
                self.sort_chunk();
            }
        }
    }

    fn sort_chunk(&mut self) {
        let record = |entry: &Entry| Record::first_of(&self.chunk[entry.start..]);
        self.entries.sort_unstable_by_key(|entry| (entry.prefix, entry.start));
        for tied in self.entries.chunk_by_mut(|a, b| a.prefix == b.prefix) {
            if tied.len() > 1 && record(&tied[0]).key().len() > PREFIX_BYTES {
                tied.sort_unstable_by_key(|entry| (record(entry).key(), entry.start));
            }
        }
        self.entries.truncate(self.keep);
        if self.entries.len() == self.keep {
            self.cutoff = self.entries.last().map(|last| record(last).key().to_vec());
        }
        let mut sorted = Vec::with_capacity(self.chunk.len());
        self.entries.drain(..).for_each(|entry| sorted.extend(record(&entry).whole()));
        sorted.shrink_to_fit();
        self.chunk.clear();
        self.in_memory_bytes += sorted.len();
        self.in_memory.push(Run::in_memory(sorted));
    }

    /// Does one step of spilling, if any is due. No rows may be added until this returns false.
    pub fn catch_up(&mut self, spill: &mut Spill) -> Result<bool> {
        if self.spilling.is_none() && self.is_full() {
            let runs = take(&mut self.in_memory);
            self.in_memory_bytes = 0;
            self.start_spilling(runs, spill)?;
        }
        let block_bytes = self.block_bytes();
        let Some(spilling) = &mut self.spilling else { return Ok(false) };
        let mut has_more = true;
        while has_more && self.block.len() < block_bytes {
            has_more = spilling.rows < self.keep && spilling.merge.next(spill, |r| self.block.extend(r.whole()))?;
            spilling.rows += 1;
        }
        if !self.block.is_empty() {
            spilling.blocks.push(spill.write(&self.block)?);
            self.block.clear();
        }
        if !has_more {
            self.spilled.push(Run::spilled(take(&mut spilling.blocks)));
            self.spilling = None;
        }
        Ok(true)
    }

    fn start_spilling(&mut self, runs: Vec<Run>, spill: &mut Spill) -> Result<()> {
        self.spilling = Some(Spilling { merge: RunMerge::new(runs, spill)?, blocks: Vec::new(), rows: 0 });
        Ok(())
    }

    /// One step towards the last merge: while the spilled runs are too many, neighbours are merged.
    fn prepare_output(&mut self, spill: &mut Spill) -> Result<()> {
        if !self.entries.is_empty() {
            self.sort_chunk();
        }
        if self.catch_up(spill)? {
            return Ok(());
        }
        if self.spilled.len() + self.unmerged.len() <= self.fan_in() {
            let runs = self.spilled.drain(..).chain(self.unmerged.drain(..)).chain(self.in_memory.drain(..));
            self.output = Some(RunMerge::new(runs.collect(), spill)?);
            return Ok(());
        }
        if self.unmerged.is_empty() {
            self.unmerged = take(&mut self.spilled).into();
        }
        let neighbours = self.unmerged.drain(..self.fan_in().min(self.unmerged.len())).collect();
        self.start_spilling(neighbours, spill)
    }

    /// Gives rows in order, or takes a step toward that. False after the last. None may be added after the first call.
    pub fn take_rows(&mut self, out: &mut Batch, want: usize, spill: &mut Spill, pool: &mut Pool) -> Result<bool> {
        let Some(output) = &mut self.output else { return self.prepare_output(spill).map(|()| true) };
        let mut bytes = 0;
        while out.len() < want && bytes < BATCH_BYTES {
            let decode = |record: Record| {
                bytes += record.row().len();
                decode_row(&mut record.row(), &self.types, pool, out);
            };
            if !output.next(spill, decode)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Operator for Sorter {
    fn pull(&mut self, out: &mut Batch, want: usize, cx: &mut Context) -> Result<Pull> {
        Ok(if self.take_rows(out, want, &mut cx.spill, &mut cx.env.pool)? { Pull::More } else { Pull::End })
    }

    fn mark(&self, _: &mut Marks) {}
}
