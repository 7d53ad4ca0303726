//! Vectors and dictionaries. Scripts hold them by handle, so an assignment shares a container and does not copy it.

use std::sync::Arc;

use super::code::ContainerLayout;
use super::keys::Keys;
use podium_data::limits::OPERATOR_STATE_BYTES;
use podium_data::{Cell, Marks, Pool};

/// A handle is this plus an index, so the collector can tell handles from other cells without knowing their types.
/// A number that looks like one only keeps some garbage.
const HANDLE_BASE: i64 = 0x7FF8_C0DE << 32;
const LEAST_GARBAGE_BYTES: usize = 1 << 16;

/// The state limit was reached.
pub struct Full;

#[derive(Clone)]
pub struct Container {
    layout: Arc<ContainerLayout>,
    /// The values, one after another: by index in a vector, and by the slot of the key in a dictionary.
    cells: Vec<Cell>,
    keys: Option<Box<Keys>>,
}

impl Container {
    pub fn new(layout: Arc<ContainerLayout>) -> Self {
        let keys = layout.key.as_ref().map(|types| Box::new(Keys::new(types, layout.compared.clone())));
        Container { keys, layout, cells: Vec::new() }
    }

    fn width(&self) -> usize {
        self.layout.value.len()
    }

    pub fn len(&self) -> usize {
        self.keys.as_ref().map_or(self.cells.len() / self.width(), |keys| keys.len())
    }

    /// Here and below, a key or value is the start of the slice that is given.
    fn index_of(&self, key: &[Cell]) -> Option<usize> {
        match &self.keys {
            Some(keys) => keys.find(key).map(|slot| slot as usize),
            None => usize::try_from(key[0].0).ok().filter(|&index| index < self.len()),
        }
    }

    pub fn get(&self, key: &[Cell]) -> Option<&[Cell]> {
        Some(&self.cells[self.index_of(key)? * self.width()..][..self.width()])
    }

    /// A vector grows to reach the index, which must not be negative. `room` is how many bytes it may gain.
    pub fn put(&mut self, key: &[Cell], value: &[Cell], room: usize) -> Result<(), Full> {
        let index = match &mut self.keys {
            Some(keys) => keys.insert(key).into(),
            None => key[0].0 as u64,
        };
        let width = self.width();
        if index >= (self.cells.len() / width) as u64 {
            self.resize(index + 1, room)?;
        }
        self.cells[index as usize * width..][..width].copy_from_slice(&value[..width]);
        Ok(())
    }

    pub fn is_vector(&self) -> bool {
        self.keys.is_none()
    }

    pub fn resize(&mut self, length: u64, room: usize) -> Result<(), Full> {
        let most = self.cells.capacity() + room / size_of::<Cell>();
        let cells = length.checked_mul(self.width() as u64).filter(|&cells| cells <= most as u64).ok_or(Full)? as usize;
        if cells > self.cells.capacity() {
            let capacity = cells.max(2 * self.cells.capacity()).min(most);
            self.cells.try_reserve_exact(capacity - self.cells.len()).map_err(|_| Full)?;
        }
        self.cells.resize(cells, Cell::NULL);
        Ok(())
    }

    pub fn remove(&mut self, key: &[Cell]) {
        let width = self.width();
        if let (Some(index), Some(keys)) = (self.index_of(key), &mut self.keys) {
            keys.remove(index as u32);
            self.cells[index * width..][..width].fill(Cell::NULL);
        }
    }

    pub fn clear(&mut self) {
        *self = Container::new(self.layout.clone());
    }

    /// A vector of a dictionary's keys, in order.
    pub fn sorted_keys(&self, pool: &Pool) -> Container {
        let keys = self.keys.as_ref().expect("only a dictionary has keys");
        let layout =
            ContainerLayout { key: None, compared: None, value: keys.types().to_vec(), holds_containers: false };
        Container { layout: Arc::new(layout), cells: keys.sorted(pool), keys: None }
    }

    fn bytes(&self) -> usize {
        let keys = self.keys.as_ref().map_or(0, |keys| size_of::<Keys>() + keys.bytes());
        size_of::<Container>() + self.cells.capacity() * size_of::<Cell>() + keys
    }
}

#[derive(Default)]
pub struct Heap {
    containers: Vec<Option<Container>>,
    free: Vec<usize>,
    bytes: usize,
    collect_at_bytes: usize,
}

// A cloned vector loses its spare capacity, so the bytes are counted afresh.
impl Clone for Heap {
    fn clone(&self) -> Self {
        let containers = self.containers.clone();
        let bytes = containers.iter().flatten().map(Container::bytes).sum();
        Heap { containers, free: self.free.clone(), bytes, collect_at_bytes: self.collect_at_bytes }
    }
}

fn index_of(handle: Cell) -> Option<usize> {
    usize::try_from(handle.0.checked_sub(HANDLE_BASE)?).ok()
}

impl Heap {
    pub fn get(&self, handle: Cell) -> Option<&Container> {
        self.containers.get(index_of(handle)?)?.as_ref()
    }

    /// `None` if the handle is NULL. `change` is told how many bytes the container may gain.
    pub fn change(
        &mut self,
        handle: Cell,
        change: impl FnOnce(&mut Container, usize) -> Result<(), Full>,
    ) -> Option<Result<(), Full>> {
        let container = self.containers.get_mut(index_of(handle)?)?.as_mut()?;
        let before = container.bytes();
        let outcome = change(container, OPERATOR_STATE_BYTES.saturating_sub(self.bytes));
        self.bytes = self.bytes - before + container.bytes();
        Some(outcome.and(self.check()))
    }

    /// `roots` must have every handle that is in use outside the heap.
    pub fn add(&mut self, container: Container, roots: [&[Cell]; 2]) -> Result<Cell, Full> {
        if self.bytes > self.collect_at_bytes {
            self.collect(roots);
        }
        self.bytes += container.bytes();
        let index = self.free.pop().unwrap_or_else(|| {
            self.containers.push(None);
            self.containers.len() - 1
        });
        self.containers[index] = Some(container);
        self.check().map(|()| Cell(HANDLE_BASE + index as i64))
    }

    fn check(&self) -> Result<(), Full> {
        if self.bytes <= OPERATOR_STATE_BYTES { Ok(()) } else { Err(Full) }
    }

    fn collect(&mut self, roots: [&[Cell]; 2]) {
        let mut is_used = vec![false; self.containers.len()];
        let mut pending = roots.to_vec();
        while let Some(cells) = pending.pop() {
            for index in cells.iter().filter_map(|&cell| index_of(cell)) {
                if let Some(Some(container)) = self.containers.get(index)
                    && !std::mem::replace(&mut is_used[index], true)
                    && container.layout.holds_containers
                {
                    pending.push(&container.cells);
                }
            }
        }
        for index in (0..is_used.len()).filter(|&index| !is_used[index]) {
            if let Some(garbage) = self.containers[index].take() {
                self.bytes -= garbage.bytes();
                self.free.push(index);
            }
        }
        let scanned = self.bytes + roots.map(size_of_val).iter().sum::<usize>() + is_used.len();
        let halfway_to_limit = OPERATOR_STATE_BYTES.saturating_sub(self.bytes) / 2;
        self.collect_at_bytes = self.bytes + scanned.min(halfway_to_limit).max(LEAST_GARBAGE_BYTES);
    }

    pub fn mark(&self, marks: &mut Marks) {
        for container in self.containers.iter().flatten() {
            container.keys.iter().for_each(|keys| keys.mark(marks));
            marks.rows(&container.cells, container.width(), &container.layout.value);
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
