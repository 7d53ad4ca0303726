//! The lessons of `examples/lessons/`. To add one, list its files here.

use podium_protocol::{Example, Workspace, stored};
use serde::Deserialize;

/// The menu has the lessons in this order. As with any example, a data file is never renamed or removed.
pub const FILES: &[(&str, &str)] = files![
    "lessons/expiry.json",
    "lessons/expiry.sql",
    "lessons/expiry.csv",
    "lessons/ties.json",
    "lessons/ties.sql",
    "lessons/ties.csv",
    "lessons/late.json",
    "lessons/late.sql",
    "lessons/late.csv",
    "lessons/tumbling.json",
    "lessons/tumbling.sql",
    "lessons/tumbling.csv",
    "lessons/trimmed-cache.json",
    "lessons/trimmed-cache.sql",
    "lessons/trimmed-cache.csv",
    "lessons/group-filter.json",
    "lessons/group-filter.sql",
    "lessons/group-filter.csv",
    "lessons/merge.json",
    "lessons/merge.sql",
    "lessons/merge-north.csv",
    "lessons/merge-south.csv",
    "lessons/half-ordered.json",
    "lessons/half-ordered.sql",
    "lessons/half-ordered.csv",
    "lessons/function-cost.json",
    "lessons/function-cost.sql",
    "lessons/function-cost.csv",
];

/// A stored record with a summary. Its `program` is the name of a file, where it is easier to read.
#[derive(Deserialize)]
struct Record {
    name: String,
    summary: String,
    workspace: stored::v2::Workspace,
}

pub fn all() -> impl Iterator<Item = Example> {
    FILES.iter().filter_map(|(name, text)| Some(lesson(name.strip_suffix(".json")?, text)))
}

fn lesson(id: &str, text: &str) -> Example {
    let Record { name, summary, workspace } = serde_json::from_str(text).expect("a lesson is a stored record");
    let Workspace { program, question, dashboard, sources, notes, view, .. } = workspace.into();
    Example {
        question,
        dashboard: dashboard.tidied(),
        speed: view.speed,
        tab: view.tab,
        notes,
        zone: Some(view.zone),
        id: id.into(),
        ..super::example(&program, &name, &summary, sources)
    }
}
