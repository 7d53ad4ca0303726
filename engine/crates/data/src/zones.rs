//! Time zones by name. Only the database that is built in is read, never the system's, so that a result does not
//! depend on the machine.

use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

pub use jiff::tz::TimeZone;
use jiff::tz::{Offset, TimeZoneDatabase};

/// A program's zone. It is `Copy`, so that kernels and periods can carry it for nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Zone(Option<&'static TimeZone>);

impl Zone {
    pub const UTC: Zone = Zone(None);

    #[inline]
    pub fn is_utc(self) -> bool {
        self.0.is_none()
    }
}

/// Each distinct zone is stored once, for the life of the process.
impl From<TimeZone> for Zone {
    fn from(zone: TimeZone) -> Zone {
        static STORED: Mutex<Vec<&TimeZone>> = Mutex::new(Vec::new());
        if zone == TimeZone::UTC {
            return Zone::UTC;
        }
        let mut stored = STORED.lock().unwrap_or_else(PoisonError::into_inner);
        if !stored.contains(&&zone) {
            stored.push(Box::leak(Box::new(zone.clone())));
        }
        Zone(stored.iter().copied().find(|known| **known == zone))
    }
}

impl Deref for Zone {
    type Target = TimeZone;

    #[inline]
    fn deref(&self) -> &TimeZone {
        static UTC: TimeZone = TimeZone::UTC;
        self.0.unwrap_or(&UTC)
    }
}

/// Not `jiff::tz::db()`, which prefers the system's as soon as any crate in the build turns that on.
fn database() -> TimeZoneDatabase {
    TimeZoneDatabase::bundled()
}

/// By its IANA name, in any letter case.
pub fn find(name: &str) -> Option<TimeZone> {
    if name.eq_ignore_ascii_case("UTC") {
        return Some(TimeZone::UTC);
    }
    database().get(name).ok()
}

/// The zone that is always so far east of UTC, which must be less than 26 hours.
pub fn fixed(seconds: i64) -> TimeZone {
    let offset = i32::try_from(seconds).ok().and_then(|seconds| Offset::from_seconds(seconds).ok());
    TimeZone::fixed(offset.expect("the readers refuse a larger offset"))
}

/// The names that [`find`] knows, sorted.
pub fn names() -> Vec<String> {
    let mut names: Vec<String> = database().available().map(|name| name.to_string()).chain(["UTC".into()]).collect();
    names.sort_unstable();
    names.dedup();
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zones_are_found_in_any_letter_case() {
        assert_eq!(find("utc"), Some(TimeZone::UTC));
        assert_eq!(find("europe/berlin").unwrap().iana_name(), Some("Europe/Berlin"));
        assert_eq!(find("Mars/Olympus"), None);
        assert!(names().len() > 400 && names().iter().all(|name| find(name).is_some()));
    }
}
