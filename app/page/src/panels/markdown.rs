//! A board as a Markdown table.

use leptos::prelude::*;
use podium_protocol::Chip;

use super::shown::Shown;
use crate::state::App;
use crate::ui::grouped;

/// With a backslash before whatever could start a link, a tag, emphasis, a formula or another cell.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in text.char_indices() {
        let starts_link =
            letter == ':' && text[at..].starts_with("://") || letter == '.' && text[..at].ends_with("www");
        escaped.extend((starts_link || "\\`*_[]<>|&~$#!@".contains(letter)).then_some('\\'));
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}

fn line<'a>(cells: impl IntoIterator<Item = &'a str>) -> String {
    format!("| {} |\n", Vec::from_iter(cells.into_iter().map(escaped)).join(" | "))
}

impl Shown {
    /// Of the rows that the page has. It says how many more there are.
    pub fn markdown(self, app: App) -> String {
        let Some(boards) = self.boards.get() else { return String::new() };
        let (headings, source) = (self.headings().get(), self.look.read().source.clone());
        let (dashboard, snapshot) = (app.tiles.dashboard.read(), app.frames.snapshot.read());
        let is_idle = |chip: &Chip| snapshot.idle_chips.iter().any(|(condition, _)| *condition == chip.condition);
        let filters = dashboard.chips.iter().filter(|it| !is_idle(it) && !it.spares(self.tile.get(), &boards.who));
        let about = [self.subtitle().get(), app.replay.playhead.read().label.clone()].into_iter();
        let about = about.chain(filters.map(Chip::words)).filter(|words| !words.is_empty());
        let mut text =
            format!("**{}**\n\n{}\n", escaped(self.title().get().trim()), escaped(&Vec::from_iter(about).join(" · ")));
        for board in &boards.boards {
            if !board.title.is_empty() {
                text += &format!("\n**{}**\n", escaped(board.title.trim()));
            }
            let (face, others) = (self.dress(&boards, board), headings.others.iter().map(String::as_str));
            text += &format!("\n{}", line(["Rank", &headings.who, &headings.measure].into_iter().chain(others)));
            text += &format!("| ---: | --- | ---: |{}\n", " ---: |".repeat(headings.others.len()));
            for row in &face.rows {
                let others = row.others.iter().map(|other| other.text.as_str());
                text += &line([&*grouped(row.rank), &row.who, &row.value.text].into_iter().chain(others));
            }
            text.extend(face.rest.map(|rest| line(["", "All others", &rest.text])));
            let unsent = face.row_count.saturating_sub(face.rows.len() as u32);
            text.extend((unsent > 0).then(|| format!("\nand {} more\n", grouped(unsent))));
        }
        let unsent = boards.board_count.saturating_sub(boards.boards.len() as u32);
        text.extend((unsent > 0).then(|| format!("\nMore boards are left out: {}.\n", grouped(unsent))));
        text.extend(boards.caption.remarks.iter().map(|remark| format!("\n{}\n", escaped(remark))));
        text.extend((!source.is_empty()).then(|| format!("\nSource: {}\n", escaped(&source))));
        text
    }
}
