//! What leaves the tab for other people: pictures, a video, and the whole page as one file.

mod html_file;
mod studio;
mod video;

pub use html_file::HtmlFileDialog;
pub use studio::Studio;
