//! The latest step of the replay, and the window that it happened to.

messages! {
    #[derive(Default)]
    pub struct Steps {
        pub caption: StepText,
        /// Those that the board has, in the order in which a change passes them.
        pub stages: Vec<Stage>,
        /// `None` if the program is too indirect to say which events the board stands on.
        pub window: Option<WindowEvents>,
    }

    #[derive(Default)]
    pub enum StepText {
        /// Such as `tansy’s event of 06:02 expired, 6 to 5; tulip enters`.
        Told(String),
        /// The replay is at its start.
        NoStep,
        /// Too many events are playing for anyone to read of each.
        Playing,
        /// The program holds too much to be played a second time.
        TooLarge,
        #[default]
        Pending,
    }

    pub struct Stage {
        pub kind: StageKind,
        /// Such as `last 10 minutes` or `top 3`. It may be empty.
        pub setting: String,
        pub is_changed: bool,
        /// What the step did here. Empty if that is not known.
        pub note: String,
    }

    #[derive(Copy, Eq, Hash)]
    pub enum StageKind {
        Window,
        Groups,
        Ranking,
        Filter,
    }

    #[derive(Default)]
    pub struct WindowEvents {
        /// Those in the window's stretch, counting those that a condition leaves out. `None` if they were not counted.
        pub count: Option<u64>,
        /// The next to leave first. Of a large window, these are only its two ends.
        pub cards: Vec<EventCard>,
        /// How many of `cards` come before those that are not sent, and how many those are.
        pub gap: Option<(u32, u64)>,
        /// Some of those that the step took out, and the number of all.
        pub left: Vec<EventCard>,
        pub left_count: u64,
        /// The latest of those that came too late during the window's stretch, and the number of all.
        pub dropped: Vec<EventCard>,
        pub dropped_count: u64,
        /// When the next event leaves, such as `at 06:12`.
        pub next_leaves: Option<String>,
    }

    pub struct EventCard {
        /// Stays the same while the replay moves.
        pub id: String,
        /// As [`BoardRow::key`](crate::BoardRow::key).
        pub key: String,
        pub who: String,
        /// Its time or, for untimed data, its number.
        pub when: String,
        pub is_filtered_out: bool,
        /// It came after a newer event.
        pub is_out_of_order: bool,
        /// It came with the step.
        pub is_new: bool,
        /// Nothing leaves before it does.
        pub is_next: bool,
    }
}
