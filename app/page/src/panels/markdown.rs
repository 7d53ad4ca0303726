//! A board as a Markdown table.

use leptos::prelude::*;

use super::shown::Shown;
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
    /// Of the rows that the page has, as of `moment`. It says how many more there are.
    pub fn markdown(self, moment: &str) -> String {
        let Some(boards) = self.boards.get() else { return String::new() };
        let (headings, source) = (self.headings().get(), self.look.read().source.clone());
        let about = [self.subtitle().get(), moment.to_owned()].into_iter().filter(|words| !words.is_empty());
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
