//! How reading each source has gone.

use podium_boards::show;
use podium_data::zones::TimeZone;
use podium_formats::{GuessScope, ReadError};
use podium_protocol::{Remedy, SourceId, SourceState, SourceStatus};
use podium_runtime::{LoadState, Session};

const PREVIEW_ROWS: usize = 8;
const REJECTED_SAMPLES: usize = 20;

/// Files that are read as one input have the same status. `late` is by track.
pub fn status(session: &Session, id: SourceId, late: &[u64], zone: &TimeZone) -> SourceStatus {
    let state = match session.load_state(id) {
        LoadState::Loading(progress) => SourceState::Loading(progress.unwrap_or(0.0)),
        LoadState::Ready => SourceState::Ready,
        LoadState::Failed(error) => SourceState::Failed { message: error.to_string(), remedy: remedy(error) },
    };
    let sheets = match session.load_state(id) {
        LoadState::Failed(error) => error.sheets().to_vec(),
        _ => Vec::new(),
    };
    let Some((index, (track, loaded))) = session.track_of(id).and_then(|index| session.loaded().enumerate().nth(index))
    else {
        return SourceStatus { id, state, sheets, ..SourceStatus::default() };
    };
    let (fields, description, report) = (track.fields(), &loaded.description, &loaded.report);
    if session.is_stale() {
        // The rows are from before the options that failed. Inspect needs their columns, to take an option back.
        return SourceStatus { id, state, columns: show::columns(fields), ..SourceStatus::default() };
    }
    // A file shows its first rows, and a feed its latest.
    let first = if track.is_feed() { track.len().saturating_sub(PREVIEW_ROWS) } else { 0 };
    let cells = |row| track.row(row).iter().map(|value| show::cell(value, zone)).collect();
    let doubt = description.picked.as_ref().and_then(|picked| picked.doubt.as_ref());
    SourceStatus {
        id,
        state,
        format: description.format.to_owned(),
        columns: show::columns(fields),
        time_column: description.time_column.clone(),
        time_remedy: doubt.filter(|_| loaded.options().guess.scope == GuessScope::Any).and_then(remedy),
        preview: (first..track.len()).take(PREVIEW_ROWS).map(cells).collect(),
        rows: (track.len() + track.forgotten()) as u64,
        late: late.get(index).copied().unwrap_or(0),
        rejected: report.rejected_count,
        rejected_samples: report
            .rejected
            .iter()
            .take(REJECTED_SAMPLES)
            .map(|row| (row.line, row.reason.clone()))
            .collect(),
        repeats: session.repeats(index),
        sheets: if sheets.is_empty() { description.sheets.names.clone() } else { sheets },
        sheet: description.sheets.chosen.clone(),
        is_unpivoted: description.is_unpivoted,
        last_id: report.last_id.clone(),
        notices: loaded.feed_notices().iter().chain(&description.notices).map(|notice| notice.text.clone()).collect(),
    }
}

fn remedy(error: &ReadError) -> Option<Remedy> {
    match error.cause() {
        ReadError::Undecodable { .. } => Some(Remedy::Encoding),
        ReadError::DayAndMonth { .. } => Some(Remedy::DayOrMonthFirst),
        ReadError::ThousandsOrFraction { .. } => Some(Remedy::DecimalMark),
        ReadError::DaysOrSeconds { .. } => Some(Remedy::DaysOrSeconds),
        ReadError::WhichSheet { .. } => Some(Remedy::Sheet),
        _ => None,
    }
}
