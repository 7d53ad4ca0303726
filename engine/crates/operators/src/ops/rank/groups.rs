//! Applies changes that come with the slots of their groups, so that no row has to be searched for.

use super::{Entry, Ranking, Tier, Top};
use crate::ops::Changes;
use podium_data::{Batch, Cell, Lookup, Pool, Prefixed, Sign};

/// A batch's changes, by what they need. A change is quiet if it is plainly below its partition's floor.
#[derive(Clone, Default)]
pub(super) struct Screen {
    partitions: Lookup,
    words: Vec<i64>,
    /// For each change: its partition if it is quiet, and otherwise [`LOUD`].
    quiet_in: Vec<u32>,
    /// For each change, and for one more: what the change before it and it are to each other.
    links: Vec<u8>,
    /// Indices of changes. A quiet update is in none of these.
    others: Vec<u32>,
    going: Vec<u32>,
    coming: Vec<u32>,
    loud: Vec<u32>,
}

const LOUD: u32 = Lookup::ABSENT;

/// The bits of a link.
const IS_UPDATE: u8 = 1;
const IS_QUIET_UPDATE: u8 = 2;

impl Screen {
    /// It writes every candidate and advances past only some, because a branch could not be predicted.
    fn sort_out(&mut self, signs: &[Sign], slots: &[Cell]) {
        self.link(slots);
        self.others.resize(slots.len(), 0);
        let (links, others, mut count) = (&self.links[..], &mut self.others[..], 0);
        for (index, pair) in links.windows(2).enumerate() {
            others[count] = index as u32;
            count += usize::from((pair[0] | pair[1]) & IS_QUIET_UPDATE == 0);
        }
        let [going, coming, loud] = [&mut self.going, &mut self.coming, &mut self.loud].map(|list| {
            list.resize(count, 0);
            &mut list[..]
        });
        let (quiet_in, mut counts) = (&self.quiet_in[..], [0; 3]);
        for &index in &others[..count] {
            (going[counts[0]], coming[counts[1]], loud[counts[2]]) = (index, index, index);
            let at = index as usize;
            let is_quiet = (links[at] | links[at + 1] == 0) & (quiet_in[at] != LOUD);
            counts[0] += usize::from(is_quiet & (signs[at] < 0));
            counts[1] += usize::from(is_quiet & (signs[at] > 0));
            counts[2] += usize::from(!is_quiet);
        }
        self.going.truncate(counts[0]);
        self.coming.truncate(counts[1]);
        self.loud.truncate(counts[2]);
    }

    fn link(&mut self, slots: &[Cell]) {
        let neighbours = slots.iter().zip(&slots[1..]).zip(self.quiet_in.iter().zip(&self.quiet_in[1..]));
        self.links.clear();
        self.links.push(0);
        self.links.extend(neighbours.map(|((slot, next_slot), (&id, &next_id))| {
            let is_update = slot.0 as u32 == next_slot.0 as u32;
            u8::from(is_update) * IS_UPDATE + u8::from(is_update & (id == next_id) & (id != LOUD)) * IS_QUIET_UPDATE
        }));
        self.links.push(0);
    }
}

impl Ranking {
    /// `slots` has the slot of each change.
    pub(super) fn apply_by_slot(&mut self, changes: Changes, slots: &[Cell], out: &mut Batch, pool: &Pool) {
        const FEWEST_SCREENED: usize = 16;
        self.candidates.rows.grow_to(slots.iter().map(|slot| slot.0 as usize + 1).max().unwrap_or(0));
        self.candidates.entries.resize(self.candidates.rows.slot_limit(), Entry::default());
        if !self.can_screen || slots.len() < FEWEST_SCREENED {
            self.changed.load(changes, self.candidates.rows.types().len());
            return self.apply_loud(slots.len(), |at| (slots[at].0 as u32, changes.signs()[at]), out, pool);
        }
        let mut screen = std::mem::take(&mut self.screen);
        self.find_quiet(changes, &mut screen, pool);
        screen.sort_out(changes.signs(), slots);
        let loud = &screen.loud[..];
        self.changed.load_some(changes, self.candidates.rows.types().len(), loud);
        let change = |at: usize| (slots[loud[at] as usize].0 as u32, changes.signs()[loud[at] as usize]);
        self.apply_loud(loud.len(), change, out, pool);
        self.apply_quiet(changes, slots, &screen);
        self.screen = screen;
    }

    fn find_quiet(&mut self, changes: Changes, screen: &mut Screen, pool: &Pool) {
        let (Screen { partitions, words, quiet_in, .. }, first_key) = (screen, &self.candidates.order.0[0]);
        Prefixed::first_words(first_key, changes.column(first_key.column), pool, words);
        quiet_in.clear();
        let id_if = |is_quiet: bool, id: u32| id | u32::from(!is_quiet).wrapping_neg();
        let key = self.partition_key.positions();
        if let ([], [only]) = (key, &mut self.partitions[..]) {
            let floor = only.below_cut.floor_word();
            only.below_cut.count_changes(words.iter().filter(|&&word| word > floor).count());
            return quiet_in.extend(words.iter().map(|&word| id_if(word > floor, 0)));
        }
        partitions.find(&self.partition_keys, words.len(), &|position| changes.column(key[position]));
        quiet_in.extend(partitions.slots().iter().zip(&*words).map(|(&id, &word)| {
            let Some(partition) = self.partitions.get_mut(id as usize) else { return LOUD };
            let is_quiet = word > partition.below_cut.floor_word();
            partition.below_cut.count_changes(is_quiet.into());
            id_if(is_quiet, id)
        }));
    }

    /// Where there is a floor, a better row than these already misses the cut. So this leaves nothing to settle.
    fn apply_quiet(&mut self, changes: Changes, slots: &[Cell], screen: &Screen) {
        let (candidates, partitions) = (&mut self.candidates, &mut self.partitions[..]);
        let at = |&index: &u32| (slots[index as usize].0 as u32, screen.quiet_in[index as usize]);
        for (slot, id) in screen.going.iter().map(at) {
            partitions[id as usize].below_cut.remove_from_rest(slot, candidates);
            candidates.entry(slot).tier = Tier::Absent;
        }
        for (slot, id) in screen.coming.iter().map(at) {
            candidates.entry(slot).partition = id;
            partitions[id as usize].below_cut.add_to_rest(slot, candidates);
        }
        candidates.rows.scatter(slots, |position| changes.column(position));
    }

    /// `change` gives the slot and the sign of each row of `self.changed`.
    fn apply_loud(&mut self, count: usize, change: impl Fn(usize) -> (u32, Sign), out: &mut Batch, pool: &Pool) {
        let rows = std::mem::take(&mut self.changed);
        let mut at = 0;
        while at < count {
            let ((slot, sign), next) = (change(at), change((at + 1).min(count - 1)));
            if (sign < 0) & (next == (slot, 1)) {
                at += 1;
                self.update(slot, rows.get(at), out, pool);
            } else if sign < 0 {
                self.remove(slot, out, pool);
            } else {
                self.candidates.rows.set(slot, rows.get(at).iter().copied());
                self.insert(slot, pool);
            }
            at += 1;
        }
        self.changed = rows;
    }

    fn update(&mut self, slot: u32, new: &[Cell], out: &mut Batch, pool: &Pool) {
        let Entry { tier, is_shown, partition: id, .. } = *self.candidates.entry(slot);
        let is_sorted = tier == Tier::Top && matches!(self.partitions[id as usize].top, Top::Sorted(_));
        let moves = self.partition_key.positions().iter().any(|&at| self.candidates.rows.get(slot)[at] != new[at]);
        // A sorted top finds a row by its old value.
        if is_sorted || moves {
            self.remove(slot, out, pool);
            self.candidates.rows.set(slot, new.iter().copied());
            return self.insert(slot, pool);
        }
        if is_shown {
            self.emit(slot, -1, out);
            self.pending.push(slot);
        }
        self.candidates.rows.set(slot, new.iter().copied());
        if !self.update_within_tier(slot, pool) {
            self.remove(slot, out, pool);
            self.insert(slot, pool);
        }
    }

    /// False, with nothing done, if the slot's new row may belong in another tier.
    #[inline]
    fn update_within_tier(&mut self, slot: u32, pool: &Pool) -> bool {
        let candidates = &mut self.candidates;
        let Entry { tier, partition: id, .. } = *candidates.entry(slot);
        let partition = &mut self.partitions[id as usize];
        let below_cut = &mut partition.below_cut;
        below_cut.count_changes(1);
        if tier == Tier::Rest {
            return below_cut.is_below_floor(candidates.rows.get(slot), candidates, pool);
        }
        let row = candidates.prefixed(slot, pool);
        match (tier, &mut partition.top) {
            (Tier::Top, Top::Unsorted(top)) if below_cut.starts_after(&row, candidates, pool) => {
                top.update(row, candidates, pool)
            }
            (Tier::Heap, top)
                if !top.ends_after(&row, candidates, pool)
                    && !below_cut.is_below_floor(candidates.rows.get(slot), candidates, pool) =>
            {
                below_cut.update_in_heap(row, candidates, pool);
                // It may now be tied with the last of the top.
                if matches!(top, Top::Sorted(_)) {
                    self.unsettle(id);
                }
            }
            _ => return false,
        }
        true
    }
}
