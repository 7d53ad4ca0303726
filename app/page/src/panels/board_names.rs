//! Names that are too long for their column, cut so that what tells them apart stays.

/// Of a start that is left out, this much stays, to say what kind of name it is.
const HEAD: usize = 14;
const SHORTEST_ROOM: usize = 10;

/// `room` is in characters. Where the end is all that has to go, the browser cuts it.
pub fn shortened<'a>(name: &str, rivals: impl Iterator<Item = &'a str>, room: usize) -> String {
    let letters: Vec<char> = name.chars().collect();
    if letters.len() <= room || room < SHORTEST_ROOM {
        return name.into();
    }
    let alike = |rival: &str| letters.iter().zip(rival.chars()).take_while(|(a, b)| **a == *b).count();
    let shared = rivals.filter(|rival| *rival != name).map(alike).max().unwrap_or(0).min(letters.len() - 1);
    let head = HEAD.min(room / 3);
    let last_fit = letters.len() - (room - head - 1);
    // A path, a class or an address is told by its end, and a sentence by where it parts from its like.
    let from = match letters.contains(&' ') {
        true if shared + 6 < room => return name.into(),
        true => shared.min(last_fit),
        false if (head..last_fit).contains(&shared) && shared + 6 >= room => shared,
        false => last_fit,
    };
    let is_break = |at: &usize| !letters[*at].is_alphanumeric();
    let start = match from == last_fit && shared >= last_fit || shared < from {
        true => (from..letters.len().min(from + 8)).find(|at| is_break(at) && (shared < from || *at <= shared)),
        false => (from.saturating_sub(8).max(head + 1)..=from).rfind(is_break),
    };
    letters[..head].iter().chain(&['…']).chain(&letters[start.unwrap_or(from).max(head)..]).collect()
}
