//! Between the latest format and the live types. Every field and variant is named, so a change to a live type stops
//! the build here until someone has decided how it is stored.

use super::latest as stored;
use crate as live;
use crate::Tab;

/// `From` in both directions, for a pair of types whose parts have the same names. A field marked `each` is a list
/// of such types, and one marked `optional` an option.
macro_rules! both_ways {
    ($($kind:ident $name:ident $parts:tt)*) => {$(
        one_way!($kind stored live $name $parts);
        one_way!($kind live stored $name $parts);
    )*};
}

macro_rules! one_way {
    (struct $from:ident $to:ident $name:ident { $($field:ident $(: $mark:ident)?),* }) => {
        impl From<$from::$name> for $to::$name {
            fn from($from::$name { $($field),* }: $from::$name) -> Self {
                Self { $($field: one_way!($field $($mark)?)),* }
            }
        }
    };
    (enum $from:ident $to:ident $name:ident { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* }) => {
        impl From<$from::$name> for $to::$name {
            fn from(value: $from::$name) -> Self {
                match value {$(
                    $from::$name::$variant $(($($item),*))? $({ $($field),* })? => {
                        Self::$variant $(($($item.into()),*))? $({ $($field),* })?
                    }
                )*}
            }
        }
    };
    ($value:ident) => { $value.into() };
    ($value:ident each) => { $value.into_iter().map(Into::into).collect() };
    ($value:ident optional) => { $value.map(Into::into) };
}

both_ways! {
    struct Workspace { program, imports, question: optional, dashboard, sources: each, notes: each, view }
    struct Note { moment, text, has_captions, prediction: optional }
    struct Prediction { question, answer, moment }
    struct Moment { position, tab, cursor }
    struct Settings { board, zone, speed, tab, place, cursor }
    struct CursorPlace { output, fetched }
    enum Speed { Times(times), Fastest }
    struct Place { position, playing }
    struct Position { events, clock }

    struct Dashboard { tiles: each, chips: each, range }
    struct Tile { id, output, question: optional, kind, width, height, look }
    enum TileKind { Ranking, Total, Series, Rows }
    struct Look { title, subtitle, source, format: optional, colour_by, has_trends, has_runners_up, hides_empty }
    enum Format { Plain, Short, Share, Percent, Money(sign), Bytes, Milliseconds, Seconds }
    struct Chip { tile, heading, key, subject, value, input, condition, excludes }

    struct Question {
        input, top, who, second: optional, measure, period, for_each, filters: each, ties,
        is_lowest_first, versus, beside: each, has_others, colour_by
    }
    enum Second { And(column), Or(column) }
    enum Versus { Nothing, Rise, FirstSeen, Difference(columns) }
    enum Measure {
        Count, Sum(column), SumOfProduct(left, right), Average(column), Maximum(column),
        Minimum(column), Latest(column), Share(condition, least), Percentile { column, percent }, Distinct(column)
    }
    enum Period { Sliding(length), LastRows(rows), Calendar(unit), AllTime }
    enum CalendarUnit { Minute, Hour, Day, Week, Month, Year }
    struct Filter { column, test, value }
    enum Test { Is, IsNot, IsOneOf, Below, AtMost, Above, AtLeast, Contains, IsEmpty, IsNotEmpty }
    enum Ties { Broken, Shared, Dense }

    struct Source { id, input, label, origin, options }
    enum Origin { File, Missing(bytes), Bundled(name), Generator(generator), Feed(feed) }
    struct Generator { seed, events_per_minute, skew, bursts: each }
    struct Burst { user, at }
    struct Feed { kind, address, id_column, event_name, typed: each, headers, subscription }
    enum FeedKind { WebSocket, ServerSentEvents, Typed, PolledEvents(seconds), PolledSnapshots(seconds) }
    struct ReadOptions {
        time, types, encoding, day_first, zone, time_format, separator, decimal_mark, header_line,
        pattern, year, opened_at, sheet, unpivot, order, fetched_from
    }
    enum Order { ByTime, AsArrived, Delayed { percent, by } }
    enum Unpivot { No, Guess, Yes }
    enum TimeColumn { Guess, None, Named(column) }
}

// Only typed events are stored with a workspace, and they have no ids.
impl From<live::FeedMessage> for stored::FeedMessage {
    fn from(live::FeedMessage { text, received, id: _ }: live::FeedMessage) -> Self {
        Self { text, received }
    }
}

impl From<stored::FeedMessage> for live::FeedMessage {
    fn from(stored::FeedMessage { text, received }: stored::FeedMessage) -> Self {
        Self::new(text, received)
    }
}

impl From<Tab> for stored::TabName {
    fn from(tab: Tab) -> Self {
        let name = match tab {
            Tab::Leaderboard => "Leaderboard",
            Tab::Totals => "Totals",
            Tab::Compare => "Compare",
            Tab::Changes => "Changes",
            Tab::Cursors => "Merge & join",
            Tab::Tables => "Tables",
            Tab::Plan => "Plan",
        };
        Self(name.into())
    }
}

impl From<stored::TabName> for Tab {
    fn from(name: stored::TabName) -> Self {
        match name.0.as_str() {
            "Totals" => Tab::Totals,
            "Compare" => Tab::Compare,
            "Changes" => Tab::Changes,
            "Merge & join" => Tab::Cursors,
            "Tables" => Tab::Tables,
            "Plan" => Tab::Plan,
            _ => Tab::Leaderboard,
        }
    }
}
