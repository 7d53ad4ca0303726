//! What a host allows its cursors.

use std::io;
use std::sync::{Arc, Mutex, Weak};

use podium_cursors::{DEFAULT_BUDGET_BYTES, DeclaredOrder, OpenSpillFile};

/// Empty until the host is ready to give a spill file, which a browser can open only asynchronously.
pub type SpillSlot = Mutex<Option<OpenSpillFile>>;
/// Fills the slot, at once or later. If the slot has gone by then, so should the file.
pub type OpenSpill = Arc<dyn Fn(Weak<SpillSlot>) + Send + Sync>;

pub(crate) fn is_awaited(slot: &SpillSlot) -> bool {
    slot.lock().is_ok_and(|slot| slot.is_none())
}

/// Opens the file that is in the slot by then. It owns the slot, so that the file goes as soon as its user does.
pub fn opener(slot: Arc<SpillSlot>) -> OpenSpillFile {
    Box::new(move || match slot.lock().expect("nothing panics holding it").take() {
        Some(open) => open(),
        None => Err(io::Error::other("no spill file was given")),
    })
}

#[derive(Clone)]
pub struct CursorSettings {
    /// What sorts, groups and lookups may hold before they spill.
    pub budget_bytes: usize,
    /// Without it, a cursor that passes its budget fails.
    pub open_spill: Option<OpenSpill>,
    /// Follows each row back to the rows of the inputs.
    pub traces_origins: bool,
    pub declared_order: DeclaredOrder,
    /// Gives a cell that is only copied as the text that it was, where the session has kept that.
    pub copies_as_written: bool,
}

impl Default for CursorSettings {
    fn default() -> Self {
        let declared_order = DeclaredOrder::Checked;
        CursorSettings {
            budget_bytes: DEFAULT_BUDGET_BYTES,
            open_spill: None,
            traces_origins: false,
            declared_order,
            copies_as_written: false,
        }
    }
}

impl CursorSettings {
    /// For each of so many cursors that run side by side.
    pub(crate) fn shared_by(&self, cursors: usize) -> Self {
        CursorSettings { budget_bytes: self.budget_bytes / cursors, ..self.clone() }
    }

    /// The host fills the slot at once or later, unless it has no files to give.
    pub(crate) fn ask_for_file(&self) -> Arc<SpillSlot> {
        let slot = Arc::new(SpillSlot::default());
        self.open_spill.iter().for_each(|open| open(Arc::downgrade(&slot)));
        slot
    }

    /// For a host that can make a file at once. It is made at a cursor's first spill.
    pub fn spill_to(&mut self, open: impl Fn() -> OpenSpillFile + Send + Sync + 'static) {
        self.open_spill = Some(Arc::new(move |slot| {
            slot.upgrade().into_iter().for_each(|slot| *slot.lock().expect("nothing panics holding it") = Some(open()));
        }));
    }
}
