//! The parts that panels are made of, which know nothing of a board's state. Their styles are in `styles/controls.css`.

mod controls;
mod focus;
mod icon;
mod keyed;
mod lifetime;
mod overlays;
mod plot;
mod secrets;
mod settled;
mod table;
mod text;
mod theme;
mod trend;

pub use controls::{
    CopyButton, Empty, IconButton, Section, capture, checkbox, error_note, is_dragging, on_window, select, use_size,
};
pub use focus::{focus_board_next, focus_in_board};
pub use icon::{Icon, icon};
pub use keyed::keyed_list;
pub use lifetime::{next_frame, unmount};
pub use overlays::{Dialog, Menu, MenuItem};
pub use plot::{Line, Plot, RIGHT_PX, Scale, TOP_PX};
pub use secrets::{headers_box, headers_in, headers_text, subscription_box};
pub use settled::settled;
pub use table::{RowWindow, VirtualTable, column_widths, data_cells};
pub use text::{counted, css_colour, duration, grouped, percent, size};
pub use theme::{follow_theme, is_dark, toggle_theme};
pub use trend::trend_line;
