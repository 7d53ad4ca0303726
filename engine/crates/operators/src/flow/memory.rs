//! Keeps a flow within its memory: it frees unused strings, and stops what has grown too large.

use super::sink::Sink;
use super::{Flow, Stage, Stopped};
use podium_data::limits::{LONG_TEXTS_BYTES, OPERATOR_STATE_BYTES};
use podium_language::expr::Evaluator;

/// Rows, counted over all operators, between checks of how much each holds.
pub const ROWS_PER_SIZE_CHECK: usize = 1 << 16;
const LEAST_BYTES_BETWEEN_SWEEPS: usize = 1 << 18;
/// So that unused strings are never much of what counts toward their limit.
const MOST_LONG_BYTES_BETWEEN_SWEEPS: usize = LONG_TEXTS_BYTES / 16;

#[derive(Clone)]
pub struct Memory {
    pub rows_since_size_check: usize,
    sweep_at_bytes: usize,
    /// Of the long computed strings that the last sweep left.
    kept_long_bytes: usize,
}

impl Default for Memory {
    fn default() -> Self {
        Memory { rows_since_size_check: 0, sweep_at_bytes: LEAST_BYTES_BETWEEN_SWEEPS, kept_long_bytes: 0 }
    }
}

impl Flow {
    #[inline]
    fn needs_sweep(&self) -> bool {
        let (pool, memory) = (self.pool(), &self.memory);
        pool.bytes() > memory.sweep_at_bytes
            || pool.counted_bytes() > memory.kept_long_bytes + MOST_LONG_BYTES_BETWEEN_SWEEPS
    }

    #[inline]
    pub(super) fn is_untidy(&self) -> bool {
        self.needs_sweep() || self.memory.rows_since_size_check > ROWS_PER_SIZE_CHECK
    }

    /// Between rounds, while no batch has rows.
    #[inline]
    pub(super) fn tidy(&mut self) {
        if self.needs_sweep() {
            self.sweep();
        }
        if self.memory.rows_since_size_check > ROWS_PER_SIZE_CHECK {
            self.stop_what_is_too_large();
        }
    }

    /// Frees the strings that no row uses any more. It reads all state, so larger state waits for more garbage.
    fn sweep(&mut self) {
        let mut marks = self.pool().marks();
        for stage in &self.stages {
            stage.operator.mark(&mut marks);
            stage.evaluators.iter().for_each(|evaluator| evaluator.mark(&mut marks));
        }
        self.sinks.iter().for_each(|sink| sink.mark(&mut marks));
        self.round.env.scripts.iter().for_each(|scripts| scripts.mark(&mut marks));
        for stage in &mut self.stages {
            stage.operator.forget_unmarked(&marks);
            stage.evaluators.iter_mut().for_each(|evaluator| evaluator.forget_unmarked(&marks));
        }
        self.sinks.iter_mut().for_each(|sink| sink.evaluator.forget_unmarked(&marks));
        self.round.env.pool.sweep(&marks);
        self.memory.sweep_at_bytes = self.pool().bytes() + self.bytes() / 2 + LEAST_BYTES_BETWEEN_SWEEPS;
        self.memory.kept_long_bytes = self.pool().counted_bytes();
    }

    fn stop_what_is_too_large(&mut self) {
        self.memory.rows_since_size_check = 0;
        let stages = self
            .stages
            .iter_mut()
            .map(|it| (&*self.plan.nodes[it.node].owner, it.operator.bytes(), &mut it.is_stopped));
        let sinks =
            self.sinks.iter_mut().map(|it| (&*self.plan.outputs[it.output].name, it.bytes(), &mut it.is_stopped));
        for (name, bytes, is_stopped) in stages.chain(sinks) {
            if bytes > OPERATOR_STATE_BYTES && !std::mem::replace(is_stopped, true) {
                let limit = OPERATOR_STATE_BYTES >> 20;
                let message =
                    format!("it holds more than the state limit of {limit} MiB; keep fewer rows, or use a cursor");
                self.report.stopped.push(Stopped { operator: name.into(), message });
            }
        }
    }

    /// An estimate of the memory that it holds.
    pub fn bytes(&self) -> usize {
        let stage = |it: &Stage| it.operator.bytes() + it.evaluators.iter().map(Evaluator::bytes).sum::<usize>();
        let shared = self.pool().bytes() + self.round.env.scripts.as_ref().map_or(0, |scripts| scripts.bytes());
        shared + self.stages.iter().map(stage).chain(self.sinks.iter().map(Sink::bytes)).sum::<usize>()
    }
}
