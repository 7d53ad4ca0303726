//! Workspaces as they lie in browsers, files and links. `docs/workspaces.md` describes the containers.
//!
//! The format has types of its own, so the messages can change without changing what is stored. A format that only adds
//! to the one before reads that too. One that changes a name or a meaning needs a module beside it, and a migration in
//! [`read`].

mod convert;
pub mod v2;

use serde::de::{Deserialize, Deserializer, Error};

pub use self::v2 as latest;
use crate::Workspace;

/// The format that [`write`] gives.
pub const VERSION: u32 = 2;

/// Reads the `workspace` field of a record, given its `version` field.
pub fn read<'de, D: Deserializer<'de>>(version: u32, workspace: D) -> Result<Workspace, D::Error> {
    let migrated: latest::Workspace = match version {
        1 | 2 => v2::Workspace::deserialize(workspace)?,
        _ => return Err(D::Error::custom("unknown format")),
    };
    let workspace = Workspace::from(migrated);
    Ok(Workspace { dashboard: workspace.dashboard.tidied(), ..workspace })
}

pub fn write(workspace: Workspace) -> latest::Workspace {
    workspace.into()
}
