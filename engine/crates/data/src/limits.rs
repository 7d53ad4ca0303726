//! Every limit on input. `docs/limits.md` lists them.

pub const PROGRAM_BYTES: usize = 1 << 20;
/// Applies to programs and to JSON.
pub const NESTING_DEPTH: usize = 128;
pub const ROW_BYTES: usize = 16 << 20;
/// How much of standard input is held while its first row is awaited.
pub const FEED_OPENING_BYTES: usize = 2 * ROW_BYTES;
/// A string that a function or operator returns.
pub const COMPUTED_TEXT_BYTES: usize = 16 << 20;
/// A computed string of this size or more counts toward [`LONG_TEXTS_BYTES`].
pub const LONG_TEXT_BYTES: usize = 1 << 10;
/// The long computed strings that a program holds at once.
pub const LONG_TEXTS_BYTES: usize = 512 << 20;
pub const TIME_FORMAT_BYTES: usize = 1000;
pub const COLUMNS: usize = 4096;
/// Of the columns that a `SCHEMA` does not declare, how many are kept to be looked at.
pub const IGNORED_COLUMNS: usize = 256;
/// The rows of totals that are set aside in one file.
pub const TOTAL_ROWS: usize = 1_000_000;
pub const PAGE_FILE_BYTES: u64 = 8 << 30;
/// A file that is copied whole: into the package's memory, or into the browser's store.
pub const COPIED_FILE_BYTES: u64 = 1 << 30;
/// The rows of one input that the page holds in memory. Those of a larger one are set aside in segments.
pub const HELD_INPUT_BYTES: usize = 1 << 30;
pub const SEGMENTED_ROWS: u64 = 500_000_000;
/// What a workbook, or a binary file in an archive, may inflate to.
pub const UNPACKED_BYTES: u64 = if cfg!(target_pointer_width = "32") { 1 << 30 } else { 4 << 30 };
/// The files of one zip archive that are read as one input.
pub const ARCHIVE_FILES: usize = 1000;
/// Archives within archives.
pub const ARCHIVE_DEPTH: usize = 2;
pub const SCRIPT_STEPS_PER_EVENT: u64 = 10_000_000;
pub const SCRIPT_CALL_DEPTH: usize = 10_000;
/// Variables, fields and intermediate values, over all the scripts of a program.
pub const SCRIPT_REGISTERS: usize = 1 << 22;
/// The last so many lines that scripts print are kept.
pub const PRINTED_LINES: usize = 1000;
/// Covers loaded data, operator state and checkpoints together, in WebAssembly.
pub const WASM_MEMORY_BYTES: usize = 2560 << 20;
/// A file that is held whole, at eight bytes a value.
pub const TABLE_BYTES: u64 = if cfg!(target_pointer_width = "32") { WASM_MEMORY_BYTES as u64 } else { 8 << 30 };
/// An event of a log with the lines that go on with it. Further ones start another.
pub const LOG_EVENT_BYTES: usize = 1 << 20;
/// The columns that a log may have before the `key=value` pairs in its messages make no more.
pub const LOG_FIELDS: usize = 128;
/// A pattern for a log's lines: its text, its groups, and a regular expression once compiled.
pub const PATTERN_BYTES: usize = 4 << 10;
pub const PATTERN_GROUPS: usize = 64;
pub const PATTERN_PROGRAM_BYTES: usize = 64 << 10;
/// What one operator may hold, or emit at once.
pub const OPERATOR_STATE_BYTES: usize = 1 << 30;
/// The rows that one batch of events sets moving, over all operators.
pub const ROUND_BYTES: usize = 1 << 30;
/// How often unions may repeat one row.
pub const UNION_COPIES: u64 = 1 << 16;
/// What the command line and the package keep of past events, beyond what their windows hold, to play them again.
pub const JOURNAL_BYTES: usize = 64 << 20;
pub const DECIMAL_DIGITS: u8 = 38;
/// In microseconds, how far a live event may be dated from the wall clock and still be near the present.
pub const FEED_CLOCK_SKEW: i64 = 300_000_000;
/// Of the rows that one load rejects, how many are kept with their reasons. All are counted.
pub const REJECTED_ROWS_LISTED: usize = 100_000;
/// How many more rows a live join may hold than its two sides together.
pub const JOIN_EXTRA_ROWS: i64 = 20_000_000;
/// Expressions and columns in a plan, once functions are inlined.
pub const PLAN_EXPRESSIONS: usize = 500_000;
/// Operators between a cursor and the farthest of its inputs.
pub const CURSOR_DEPTH: usize = 256;
/// The times that an event may have, in microseconds: the years 1 to 9999.
pub const TIMES: std::ops::RangeInclusive<i64> = -62_135_596_800_000_000..=253_402_207_200_000_000;
/// The SQL for ClickHouse. This is the server's own default limit.
pub const REMOTE_QUERY_BYTES: usize = 256 << 10;
pub const REMOTE_QUERY_SECONDS: u32 = 60;
pub const REMOTE_ANSWER_BYTES: usize = 256 << 20;
/// The rows of a board that the page fetches from ClickHouse.
pub const REMOTE_BOARD_ROWS: usize = 10_000;
/// The files that one program imports.
pub const IMPORTS: usize = 100;
/// The text of a program's modules, each counted as often as it is loaded.
pub const LOADED_MODULE_BYTES: usize = 4 << 20;
/// The periods of a `HOP` or a `CUMULATE` that one row is in.
pub const PERIODS_PER_ROW: i64 = 4096;
/// The ways in which one pattern can be partly matched.
pub const PATTERN_STATES: usize = 4096;
/// The matches that one pattern has begun, and neither finished nor given up.
pub const OPEN_MATCHES: usize = 1_000_000;
