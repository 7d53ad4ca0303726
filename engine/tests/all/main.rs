//! The engine's integration tests, as one binary because linking is slow.

mod binary_files;
mod blow_ups;
#[cfg(feature = "cli")]
mod cases;
#[cfg(feature = "cli")]
mod clickhouse;
#[cfg(all(feature = "cli", unix))]
mod command_line;
mod cursors;
mod damaged_programs;
mod engine;
mod exports;
mod flex;
mod functions;
mod ingest;
mod layering;
mod local;
#[cfg(feature = "cli")]
mod manual;
mod meanings;
mod oracle;
mod ranking;
mod relay;
mod replay;
mod rewrites;
mod session;
#[cfg(unix)]
mod setup;
