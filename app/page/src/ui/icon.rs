//! Line icons on a grid of 20.

use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Icon(&'static str);

impl Icon {
    pub const PLAY: Icon = Icon("M6.5 4.2v11.6L16 10z");
    pub const PAUSE: Icon = Icon("M5.5 4.5h2.5v11H5.5zM12 4.5h2.5v11H12z");
    pub const STEP: Icon = Icon("M8 5l5 5-5 5");
    pub const STEP_BACK: Icon = Icon("M12 5l-5 5 5 5");
    pub const NEXT_CHANGE: Icon = Icon("M4.5 5l5 5-5 5M11 5l5 5-5 5");
    pub const PREVIOUS_CHANGE: Icon = Icon("M15.5 5l-5 5 5 5M9 5l-5 5 5 5");
    pub const RESTART: Icon = Icon("M5 4.5v11M15 5l-7 5 7 5z");
    pub const END: Icon = Icon("M15 4.5v11M5 5l7 5-7 5z");
    pub const EXAMPLES: Icon = Icon("M3.5 3.5h5v5h-5zM11.5 3.5h5v5h-5zM3.5 11.5h5v5h-5zM11.5 11.5h5v5h-5z");
    pub const PASTE: Icon = Icon("M7 4.5H4.5V17h11V4.5H13M7 3h6v3H7zM7.5 10h5M7.5 13h3");
    pub const OPEN: Icon = Icon("M2.5 15.5v-11H8l1.5 2H16V9M2.5 15.5L5 9h13l-2.5 6.5z");
    pub const GLOBE: Icon = Icon("M10 3a7 7 0 100 14 7 7 0 000-14zM3 10h14M10 3c-4 4-4 10 0 14M10 3c4 4 4 10 0 14");
    pub const FEED: Icon = Icon(
        "M9.5 9.5h1v1h-1zM7 7a4.2 4.2 0 000 6M13 7a4.2 4.2 0 010 6M4.5 4.5a7.8 7.8 0 000 11M15.5 4.5a7.8 7.8 0 010 11",
    );
    pub const SHARE: Icon =
        Icon("M8 12l4-4M9 5.5l1.2-1.2a3.9 3.9 0 015.5 5.5L14.5 11M11 14.5l-1.2 1.2a3.9 3.9 0 01-5.5-5.5L5.5 9");
    pub const DOWNLOAD: Icon = Icon("M10 3v9.5M6 9l4 4 4-4M4 16.5h12");
    pub const PRESENT: Icon = Icon("M2.5 4h15v9.5h-15zM10 13.5V17M6.5 17h7");
    pub const MOON: Icon = Icon("M16.5 12A7 7 0 018 3.5a7 7 0 108.5 8.5z");
    pub const SUN: Icon = Icon(
        "M10 7a3 3 0 100 6 3 3 0 000-6zM10 2.5v1M10 16.5v1M2.5 10h1M16.5 10h1M4.7 4.7l.7.7M14.6 14.6l.7.7M4.7 15.3l.7-.7M14.6 5.4l.7-.7",
    );
    pub const MORE: Icon = Icon("M4 9.5h1v1H4zM9.5 9.5h1v1h-1zM15 9.5h1v1h-1z");
    pub const CLOSE: Icon = Icon("M5.5 5.5l9 9M14.5 5.5l-9 9");
    pub const WIDEN: Icon = Icon("M3 10h14M6 7l-3 3 3 3M14 7l3 3-3 3");
    pub const UNDO: Icon = Icon("M7.5 4L4 7.5 7.5 11M4 7.5h8a4.25 4.25 0 010 8.5H8");
    pub const REDO: Icon = Icon("M12.5 4L16 7.5 12.5 11M16 7.5H8A4.25 4.25 0 008 16h4");
    pub const EXPAND: Icon = Icon("M6 8l4 4 4-4");
    pub const PLUS: Icon = Icon("M10 4.5v11M4.5 10h11");
    pub const ENLARGE: Icon = Icon("M11.5 4H16v4.5M16 4l-5 5M8.5 16H4v-4.5M4 16l5-5");
    pub const GRIP: Icon = Icon("M7 5h1M12 5h1M7 10h1M12 10h1M7 15h1M12 15h1");
    pub const EXCLUDE: Icon = Icon("M10 3.5a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM7 10h6");
    pub const LIST: Icon = Icon("M4 5.5h12M4 10h12M4 14.5h12");
    pub const BOLT: Icon = Icon("M11 2.5L4.5 11.5H9.5l-.5 6 6.5-9h-5z");
}

pub fn icon(Icon(path): Icon) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 20 20" aria-hidden="true"><path d=path /></svg> }.into_any()
}
