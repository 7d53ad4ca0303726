//! What changed between two looks at the board: a mark for each row that moved, and a sentence that says why.

use std::collections::{HashMap, HashSet, VecDeque};

use podium_data::Value;
use podium_data::words::grouped;
use podium_data::zones::TimeZone;
use podium_model::{Millis, Movement};
use podium_runtime::{Position, Store};

use super::layout::Layout;
use super::leaderboard::Board;
use super::standings::{Standing, Standings, pick};
use super::trace::{self, Traffic};
use crate::show;

/// How long a mark stays while playing. When stepping, it stays until the next step.
const MARK_MS: Millis = 2500.0;
const SENTENCES_KEPT: usize = 12;
/// At high speed more changes than anyone can read fall in one frame, and only the highest are told.
const SENTENCES_AT_ONCE: usize = 4;
const PLACES_TOLD: usize = 50;
const MOST_ROWS_READ: usize = 100_000;

#[derive(Default)]
pub struct Commentary {
    last: Option<(Position, Vec<Standings>)>,
    /// By key: the rank before the row began to move, if it was on the board, and when it began.
    marks: HashMap<String, (Option<u32>, Millis)>,
    pub sentences: VecDeque<String>,
}

/// A row that moved, and the rows that it changed places with.
struct Move<'a> {
    kind: Kind,
    row: &'a Standing,
    rivals: Vec<&'a Standing>,
    board: &'a Standings,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Passed,
    FellBehind,
    Entered,
    Vanished,
}

impl Commentary {
    pub fn movement(&self, row: &Standing) -> Movement {
        match self.marks.get(&row.key) {
            Some((None, _)) => Movement::New,
            Some(&(Some(old), _)) if old > row.rank => Movement::Up(old - row.rank),
            Some(&(Some(old), _)) if old < row.rank => Movement::Down(row.rank - old),
            _ => Movement::None,
        }
    }

    /// Takes a new look. Sentences need `explained`, and `playing_at` is the time of day if the replay is playing.
    pub fn observe(
        &mut self,
        board: &Board,
        explained: Option<(&Store, &TimeZone)>,
        (position, boards): (Position, Vec<Standings>),
        playing_at: Option<Millis>,
    ) {
        if let Some(now) = playing_at {
            self.marks.retain(|_, (_, moved_at)| now - *moved_at < MARK_MS);
        }
        match self.last.take() {
            Some((before, old)) if before < position => {
                if playing_at.is_none() {
                    self.marks.clear();
                }
                let mut moves = Vec::new();
                for new in &boards {
                    let old = old.iter().find(|old| old.partition == new.partition);
                    self.mark(old, new, playing_at.unwrap_or(0.0));
                    moves.extend(moves_between(old, new));
                }
                moves.truncate(2 * SENTENCES_AT_ONCE);
                let told = explained
                    .map(|(store, zone)| tell(moves, board, store, zone, [before, position]))
                    .unwrap_or_default();
                told.into_iter().take(SENTENCES_AT_ONCE).rev().for_each(|sentence| self.sentences.push_front(sentence));
                self.sentences.truncate(SENTENCES_KEPT);
            }
            Some((before, _)) if before > position => *self = Commentary::default(),
            _ => {}
        }
        self.last = Some((position, boards));
    }

    fn mark(&mut self, old: Option<&Standings>, new: &Standings, now: Millis) {
        let ranks =
            |rows: &'_ [Standing]| rows.iter().map(|row| (row.key.clone(), row.rank)).collect::<HashMap<_, _>>();
        let [above, below] = old.map_or_else(Default::default, |old| [ranks(&old.rows), ranks(&old.runners_up)]);
        let rows = new.rows.iter().map(|row| (row, above.get(&row.key)));
        let runners_up =
            new.runners_up.iter().filter_map(|row| Some((row, Some(above.get(&row.key).or(below.get(&row.key))?))));
        for (row, before) in rows.chain(runners_up).filter(|(row, before)| *before != Some(&row.rank)) {
            // Moves in quick succession add up to one mark.
            if self.marks.get(&row.key).is_none_or(|(_, began)| now - began > MARK_MS / 2.0) {
                self.marks.insert(row.key.clone(), (before.copied(), now));
            }
        }
    }

    /// The row with this key at the last look.
    pub fn standing(&self, key: &str) -> Option<&Standing> {
        let boards = self.last.iter().flat_map(|(_, boards)| boards);
        boards.flat_map(|board| board.rows.iter().chain(&board.runners_up)).find(|row| row.key == key)
    }
}

fn moves_between<'a>(old: Option<&'a Standings>, new: &'a Standings) -> Vec<Move<'a>> {
    let listed = |board: &'a Standings| board.rows.iter().chain(&board.runners_up);
    let old_rows: Vec<&Standing> = old.into_iter().flat_map(listed).collect();
    let old_places: HashMap<&str, usize> = old_rows.iter().zip(0..).map(|(row, place)| (&*row.key, place)).collect();
    let new_places: HashMap<&str, usize> = listed(new).zip(0..).map(|(row, place)| (&*row.key, place)).collect();
    let old_kept = old.map_or(0, |old| old.rows.len());
    // A row that is no longer listed has sunk out of sight, unless every row is listed.
    let is_all_listed = new_places.len() >= new.all.rows;

    let mut moves = Vec::new();
    for (place, row) in new.rows.iter().enumerate().take(PLACES_TOLD) {
        let was = old_places.get(&*row.key).copied().unwrap_or(usize::MAX);
        let is_passed = |rival: &&Standing| match new_places.get(&*rival.key) {
            Some(&now) => now > place,
            None => !is_all_listed,
        };
        let rivals: Vec<_> = old_rows.iter().copied().take(was.min(old_kept)).filter(is_passed).collect();
        if !rivals.is_empty() {
            moves.push(Move { kind: Kind::Passed, row, rivals, board: new });
        } else if was >= old_kept {
            moves.push(Move { kind: Kind::Entered, row, rivals, board: new });
        }
    }
    let gone = old_rows
        .into_iter()
        .take(old_kept.min(PLACES_TOLD))
        .filter(|row| is_all_listed && !new_places.contains_key(&*row.key));
    moves.extend(gone.map(|row| Move { kind: Kind::Vanished, row, rivals: Vec::new(), board: new }));
    moves
}

fn tell(moves: Vec<Move>, board: &Board, store: &Store, zone: &TimeZone, between: [Position; 2]) -> Vec<String> {
    let layout = &board.layout;
    let mut seen = HashSet::new();
    let cast = moves.iter().flat_map(|it| std::iter::once(it.row).chain(it.rivals.first().copied()));
    let cast: Vec<&Standing> = cast.filter(|row| seen.insert(&row.key)).collect();
    let keys: Vec<Vec<Value>> = cast.iter().map(|row| pick(&row.values, &layout.key_columns())).collect();
    let paths = board.paths.as_ref().filter(|_| !keys.is_empty());
    let counts = paths.and_then(|paths| trace::traffic(&board.plan, paths, store, between, &keys, MOST_ROWS_READ));
    let traffic = |row: &Standing| Some(counts.as_ref()?[cast.iter().position(|known| known.key == row.key)?]);

    // Where one row drops past several that stood still, that is one thing that happened, and to that row.
    let mut told: Vec<Move> = Vec::new();
    for next in moves {
        let stood_still = next.kind == Kind::Passed && traffic(next.row) == Some(Traffic::default());
        let Some(&faller) = next.rivals.first().filter(|_| stood_still && next.rivals.len() == 1) else {
            told.push(next);
            continue;
        };
        match told.iter_mut().find(|known| known.kind == Kind::FellBehind && known.row.key == faller.key) {
            Some(known) => known.rivals.push(next.row),
            None => told.push(Move { kind: Kind::FellBehind, row: faller, rivals: vec![next.row], ..next }),
        }
    }
    told.iter().map(|it| sentence(it, layout, zone, &traffic)).collect()
}

fn sentence(it: &Move, layout: &Layout, zone: &TimeZone, traffic: &dyn Fn(&Standing) -> Option<Traffic>) -> String {
    let name = |row: &Standing| layout.who_of(&row.values, zone);
    let rivals = match it.rivals[..] {
        [] => String::new(),
        [only] => name(only),
        [first, second] => format!("{} and {}", name(first), name(second)),
        [first, ref rest @ ..] => format!("{} and {} others", name(first), rest.len()),
    };
    let what = match it.kind {
        Kind::Passed => format!("passed {rivals}"),
        Kind::FellBehind => format!("fell behind {rivals}"),
        Kind::Entered => format!("entered at {}", it.row.rank),
        Kind::Vanished => "left the board".to_owned(),
    };
    let own = traffic(it.row).and_then(|traffic| describe(traffic, "its events"));
    let rival = it.rivals.first().and_then(|&rival| {
        describe(traffic(rival)?, &format!("{}’s{}", name(rival), if own.is_some() { "" } else { " events" }))
    });
    let why = match own.into_iter().chain(rival).collect::<Vec<_>>() {
        causes if !causes.is_empty() => format!(": {}", causes.join("; ")),
        _ if it.kind == Kind::Vanished || layout.measure.is_none() => String::new(),
        _ => format!(", with {}", show::measure(layout.measure_of(&it.row.values), zone).text),
    };
    let within = if it.board.partition.is_empty() {
        String::new()
    } else {
        format!("In {}, ", layout.title_of(&it.board.partition, zone))
    };
    format!("{within}{} {what}{why}", name(it.row))
}

fn describe(Traffic { arrived, left }: Traffic, whose: &str) -> Option<String> {
    let number = |count: u64| grouped(&count.to_string());
    match (arrived, left) {
        (0, 0) => None,
        (_, 0) => Some(format!("{} of {whose} arrived", number(arrived))),
        (0, _) => Some(format!("{} of {whose} left", number(left))),
        _ => Some(format!("{} of {whose} arrived and {} left", number(arrived), number(left))),
    }
}
