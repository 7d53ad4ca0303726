//! Every stop of every lesson says what the engine gives there.
//!
//! A claim is a phrase with `{facts}` in it. Filled in from the engine, it must be in the stop's text, and the text may have
//! no digit outside its claims.

mod claims;
mod facts;
mod viewer;

use podium_protocol::{Example, HuntState, Moment, Stops};

use self::claims::CLAIMS;
use self::facts::Facts;
use self::viewer::Viewer;

fn filled(claim: &str, facts: &Facts) -> String {
    facts.iter().fold(claim.to_owned(), |claim, (name, value)| claim.replace(&format!("{{{name}}}"), value))
}

fn check(text: &str, claims: &[&str], facts: &Facts) -> Result<(), String> {
    let mut unclaimed = text.to_owned();
    for claim in claims {
        let phrase = filled(claim, facts);
        let is_whole = |&(at, _): &(usize, &str)| {
            !text[..at].ends_with(char::is_alphanumeric)
                && !text[at + phrase.len()..].starts_with(char::is_alphanumeric)
        };
        if phrase == *claim || text.match_indices(&phrase).find(is_whole).is_none() {
            return Err(format!("the engine says “{phrase}”"));
        }
        unclaimed = unclaimed.replacen(&phrase, "…", 1);
    }
    match claims.is_empty() || unclaimed.contains(|letter: char| letter.is_ascii_digit()) {
        true => Err(format!("nothing checks “{unclaimed}”")),
        false => Ok(()),
    }
}

fn faults(lesson: &Example, backwards: bool, go: fn(&mut Viewer, &Moment)) -> Vec<String> {
    let (_, claims) = CLAIMS.iter().find(|(id, _)| *id == lesson.id).expect("each lesson has claims");
    let Stops(stops) = Stops::of(&lesson.notes);
    assert_eq!(stops.len(), claims.len(), "{}", lesson.id);
    let mut walk = Vec::from_iter((1..).zip(stops.iter().zip(*claims)));
    if backwards {
        walk.reverse();
    }
    let mut viewer = Viewer::open(lesson);
    let faults = walk.into_iter().filter_map(|(number, (stop, claims))| {
        go(&mut viewer, &stop.moment);
        let facts = viewer.facts(lesson, &stop.moment);
        let fault = check(&stop.text, claims, &facts).err()?;
        Some(format!("{}, stop {number}: {fault}\n  {}\n  {facts:?}", lesson.id, stop.text))
    });
    faults.collect()
}

fn assert_no_faults(backwards: bool, go: fn(&mut Viewer, &Moment)) {
    let lessons = Viewer::lessons();
    assert_eq!(lessons.len(), CLAIMS.len());
    let faults = Vec::from_iter(lessons.iter().flat_map(|lesson| faults(lesson, backwards, go)));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn playing_to_each_stop_shows_what_it_says() {
    assert_no_faults(false, Viewer::play_to);
}

#[test]
fn going_back_to_each_stop_shows_what_it_says() {
    assert_no_faults(true, Viewer::jump_to);
}

#[test]
fn the_exercise_mends_the_trimmed_cache() {
    let lesson = Viewer::lessons().into_iter().find(|lesson| lesson.id == "lessons/trimmed-cache").unwrap();
    assert!(matches!(Viewer::open(&lesson).first_difference(), HuntState::Found { .. }));
    let mended = Example { program: lesson.program.replace("deleteCache(best, 2);", ""), ..lesson };
    assert_eq!(Viewer::open(&mended).first_difference(), HuntState::NotFound);
}

#[test]
fn another_program_or_another_number_is_noticed() {
    let lesson = Viewer::lessons().remove(0);
    let longer = Example { program: lesson.program.replace("10 MINUTES", "11 MINUTES"), ..lesson.clone() };
    assert!(!faults(&longer, false, Viewer::jump_to).is_empty());
    for (old, new) in [("coffee has 1", "coffee has 12"), ("So far", "After 7 orders")] {
        let mut reworded = lesson.clone();
        reworded.notes[0].text = reworded.notes[0].text.replace(old, new);
        assert_eq!(faults(&reworded, false, Viewer::jump_to).len(), 1, "{new}");
    }
}
