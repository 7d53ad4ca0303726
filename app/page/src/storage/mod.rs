//! Saving and sharing workspaces: in the browser's store, in a file and in a link.

pub mod address;
mod fetching;
mod file;
mod incomplete;
mod list;
mod missing;
mod presenter_choice;
mod share;
mod start;
mod status;

pub use fetching::Download;
pub use file::{save_to_file, take_files};
pub use incomplete::IncompleteAddresses;
pub use list::WorkspacesDialog;
pub use missing::MissingFiles;
pub use share::ShareDialog;
pub use start::{clear, start_saved, start_unsaved};
pub use status::{SaveBanner, SaveStatus};
