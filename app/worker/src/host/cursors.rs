//! The cursors' share of a turn: Merge & join, and cursors in Tables and Export.

use podium_boards::{Exported, Finished};
use podium_formats::RowFormat;
use podium_protocol::{Export, Reply, Snapshot, View};
use podium_runtime::TimeBudget;

use super::Host;

impl Host {
    pub(super) fn watch_cursors(&mut self, view: &View) {
        self.cursors.watch(view.cursor.clone());
        self.cursors.watch_table(view.table.as_ref());
    }

    /// Says whether it is a cursor that is asked for. The answer then comes in a later turn.
    pub(super) fn export_cursor(&mut self, what: &Export) -> bool {
        let (output, format) = match what {
            Export::Csv { output } => (output, RowFormat::Spreadsheet),
            Export::RawCsv { output } => (output, RowFormat::RawCsv),
            Export::JsonLines { output } => (output, RowFormat::JsonLines),
            _ => return false,
        };
        self.cursors.export(&self.session, output, format)
    }

    /// Says whether there is nothing left to do.
    pub(super) fn work_on_cursors(&mut self, budget: &TimeBudget) -> bool {
        let (is_done, finished) = self.cursors.work(&self.session, &self.chosen.zone, budget);
        for finished in finished {
            match finished {
                Finished::Exported(Exported { output, format, text, notice }) => {
                    let (extension, media_type) = if format == RowFormat::JsonLines {
                        (".jsonl", "application/jsonl")
                    } else {
                        (".csv", "text/csv")
                    };
                    let (name, of) = (output + extension, Some(self.choices()));
                    if self.deliver(Reply::File { name, media_type: media_type.into(), text, of }) {
                        notice.into_iter().for_each(|notice| self.reply(Reply::FileNotice(notice)));
                    }
                }
                Finished::Refused(why) => self.reply(Reply::Refused(why)),
            }
        }
        is_done
    }

    pub(super) fn fill_cursors(&mut self, view: &View, snapshot: &mut Snapshot) {
        snapshot.cursor = self.cursors.snapshot(&self.session, &self.chosen.zone);
        if self.session.is_stale() {
            return snapshot.cursor.iter_mut().for_each(|cursor| cursor.offer.clear());
        }
        if let Some(page) =
            view.table.as_ref().and_then(|table| self.cursors.table(&self.session, table, &self.chosen.zone))
        {
            snapshot.table_failure = page.as_ref().err().cloned();
            snapshot.table = Some(page.unwrap_or_default());
            snapshot.playhead.busy |= self.cursors.is_tabling();
        }
    }
}
