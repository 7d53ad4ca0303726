//! What has been read back lately, so that it need not be read again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

pub struct Recent<T: ?Sized> {
    /// Each has its key and its size. The one used last comes first.
    kept: Mutex<VecDeque<(usize, usize, Arc<T>)>>,
    budget_bytes: usize,
}

impl<T: ?Sized> Recent<T> {
    pub fn new(budget_bytes: usize) -> Self {
        Recent { kept: Mutex::default(), budget_bytes }
    }

    /// `read` gives the item and its size. The newest is kept even if it is over the budget.
    pub fn get(&self, key: usize, read: impl FnOnce() -> (Arc<T>, usize)) -> Arc<T> {
        let mut kept = self.kept.lock().expect("nothing panics holding it");
        match kept.iter().position(|(known, ..)| *known == key) {
            Some(0) => {}
            Some(place) => kept.remove(place).into_iter().for_each(|found| kept.push_front(found)),
            None => {
                let (item, bytes) = read();
                let mut total = bytes;
                kept.retain(|(_, bytes, _)| {
                    total += *bytes;
                    total <= self.budget_bytes
                });
                kept.push_front((key, bytes, item));
            }
        }
        kept[0].2.clone()
    }
}
