//! Walking along a lesson's stops.

use podium_protocol::*;

fn at(events: u64, clock: Millis) -> Position {
    Position { events, clock: Some(clock) }
}

fn note(position: Position) -> Note {
    Note {
        moment: Moment { position, ..Moment::default() },
        text: "Look.".into(),
        has_captions: false,
        prediction: None,
    }
}

fn cursor(output: &str, fetched: u64) -> CursorPlace {
    CursorPlace { output: Some(output.into()), fetched: Some(fetched) }
}

fn cursor_note(output: &str, fetched: u64) -> Note {
    Note {
        moment: Moment { position: at(2, 20.0), tab: Tab::Cursors, cursor: cursor(output, fetched) },
        ..note(at(0, 0.0))
    }
}

#[test]
fn an_answer_is_a_stop_of_its_own() {
    let prediction = Prediction { question: "Who?".into(), answer: "Ada.".into(), moment: note(at(2, 20.0)).moment };
    let Stops(stops) = Stops::of(&[Note { prediction: Some(prediction), ..note(at(1, 10.0)) }, note(at(3, 30.0))]);
    let seen = Vec::from_iter(stops.iter().map(|it| (it.note, it.moment.position.events, &*it.text, it.is_answer)));
    assert_eq!(seen, [(0, 1, "Look.", false), (0, 2, "Ada.", true), (1, 3, "Look.", false)]);
}

#[test]
fn a_replay_meets_stops_in_the_order_of_time() {
    let stops = Stops::of(&[note(at(5, 50.0)), note(at(3, 30.0)), note(at(4, 30.0)), cursor_note("c", 1)]);
    assert_eq!(stops.met_between(Position::default(), at(9, 90.0), 0), Some(1));
    assert_eq!(stops.met_between(Position::default(), at(2, 29.0), 0), None);
    assert_eq!(stops.met_between(at(3, 30.0), at(3, 30.0), 1), None, "it leaves the stop that it starts from");
    assert_eq!(stops.met_between(at(3, 30.0), at(9, 90.0), 1), Some(2), "a late event does not move the clock");
    assert_eq!(stops.met_between(at(4, 50.0), at(9, 90.0), 0), None, "the data has lost an event");
    assert_eq!(stops.met_between(at(4, 49.0), at(5, 50.0), 2), Some(0));
    assert_eq!(stops.met_between(at(9, 90.0), at(3, 30.0), 0), Some(1), "it has started again");
}

#[test]
fn of_stops_at_one_moment_the_current_or_the_next_is_taken() {
    let notes = [note(at(1, 10.0)), note(at(1, 10.0)), note(at(2, 20.0)), note(at(1, 10.0)), note(at(3, 30.0))];
    let showing = |current| Stops::of(&notes).showing(&notes[0].moment, current);
    assert_eq!([0, 1, 2, 4].map(showing), [0, 1, 3, 3].map(Some));
    assert_eq!(Stops::of(&notes).showing(&Moment { tab: Tab::Plan, ..notes[0].moment.clone() }, 0), None);
}

#[test]
fn a_cursor_meets_only_its_own_stops() {
    let stops = Stops::of(&[cursor_note("a", 7), cursor_note("b", 3), cursor_note("a", 4)]);
    let met = |fetched, rows| stops.met_in_fetching(&cursor("a", fetched), rows, 0);
    assert_eq!([met(2, 1), met(2, 10), met(4, 3), met(7, 10)], [None, Some(2), Some(0), None]);
}

#[test]
fn a_new_note_follows_the_one_in_view_if_time_allows() {
    let notes = [note(at(1, 10.0)), note(at(1, 10.0)), note(at(3, 30.0))];
    let place = |note: Note, in_view| place_for_note(&notes, &note.moment, in_view);
    assert_eq!(place(note(at(1, 10.0)), 0), 1);
    assert_eq!(place(note(at(2, 20.0)), 0), 2);
    assert_eq!(place(note(at(0, 5.0)), 2), 0);
    assert_eq!(place(cursor_note("c", 1), 2), 3);
    assert_eq!(place_for_note(&[], &notes[0].moment, 0), 0);
}
