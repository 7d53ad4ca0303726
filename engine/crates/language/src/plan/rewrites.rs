//! Changes to a bound plan that keep every result, and spare work. One pass makes them all.

use super::sharing::Replaced;
use super::{NodeId, Op, Plan};

impl Plan {
    pub(super) fn rewrite(&mut self) {
        let mut readers = vec![0; self.nodes.len()];
        let read = self.nodes.iter().flat_map(|node| node.inputs.iter().copied());
        read.chain(self.outputs.iter().map(|output| output.node)).for_each(|node| readers[node] += 1);
        // What sees single steps must see them where the program has put it.
        let pinned = (0..self.nodes.len()).filter(|&id| self.nodes[id].needs_steps);
        pinned.for_each(|node| readers[node] = usize::MAX);

        let mut replaced = Replaced::default();
        for id in 0..self.nodes.len() {
            if self.nodes[id].inputs.iter().any(|input| replaced.contains_key(input)) {
                self.redirect_in_place(id, &replaced);
            }
            match self.nodes[id].op {
                _ if self.nodes[id].is_cursor || self.nodes[id].needs_steps => {}
                Op::Rank(_) => replaced.extend(self.limit_first(id, &readers).map(|columns| (id, (id, columns)))),
                Op::Join(_) => self.compare_columns(id),
                Op::Filter(condition) => self.move_comparisons(id, condition, &readers),
                _ => {}
            }
        }
        for output in 0..self.outputs.len() {
            if replaced.contains_key(&self.outputs[output].node) {
                self.redirect_output(output, &replaced);
            }
        }
    }

    pub(super) fn redirect_in_place(&mut self, id: NodeId, replaced: &Replaced) {
        let mut node = self.nodes[id].clone();
        self.redirect_node(&mut node, replaced);
        self.nodes[id] = node;
    }
}
