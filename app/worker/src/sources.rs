//! The page's sources, as a session takes them.

use std::sync::Arc;

use podium_boards::show;
use podium_data::{Field, Type};
use podium_formats::{Bytes, Header, Options, Unpivot};
use podium_protocol::{FeedKind, Millis, Order, Origin, ReadOptions, Source, TimeColumn};
use podium_runtime::{Arrival, Data, FeedSettings, Polled, SourceSpec, WallTime};

use crate::examples;
use crate::generator::Clicks;

/// Files that share an input are read with the options of the first, so it takes the latest time of them all.
pub fn opened_at(source: &Source, all: &[Source], unknown: Millis) -> Millis {
    let times = all.iter().filter(|other| other.input == source.input).filter_map(|other| other.options.opened_at);
    times.reduce(Millis::max).unwrap_or(unknown)
}

pub fn spec(source: &Source, bytes: Option<Arc<dyn Bytes>>, opened_at: Millis) -> SourceSpec {
    // A file whose bytes come later is other content, and is read then.
    let content = serde_json::to_string(&(&source.origin, bytes.is_some())).expect("an origin is plain data");
    let data = match &source.origin {
        Origin::File => Data::File(bytes),
        Origin::Missing(_) => Data::File(None),
        Origin::Bundled(name) => Data::File(examples::file(name).map(|text| Arc::new(text) as _)),
        Origin::Generator(settings) => Data::Table(Arc::new(Clicks::new(settings.clone()))),
        Origin::Feed(feed) => Data::Feed(FeedSettings {
            id_column: feed.id_column.clone(),
            messages: (feed.kind == FeedKind::Typed).then(|| feed.typed.clone()),
            polled: match feed.kind {
                FeedKind::PolledEvents(_) => Some(Polled::Events),
                FeedKind::PolledSnapshots(_) => Some(Polled::Snapshots),
                FeedKind::WebSocket | FeedKind::ServerSentEvents | FeedKind::Typed => None,
            },
        }),
    };
    let arrival = match source.options.order {
        Order::ByTime => Arrival::ByTime,
        Order::AsArrived => Arrival::AsWritten,
        Order::Delayed { percent, by } => Arrival::Delayed { percent, by: show::to_micros(by) },
    };
    SourceSpec {
        content,
        arrival,
        ..SourceSpec::new(source.id, &source.input, &source.label, data, options(&source.options, opened_at))
    }
}

fn type_named(name: &str) -> Option<Type> {
    if let Some((precision, scale)) = name.strip_prefix("decimal(").and_then(|it| it.strip_suffix(')')?.split_once(','))
    {
        let (precision, scale) = (precision.parse().ok()?, scale.parse().ok()?);
        return ((1..=38).contains(&precision) && scale <= precision).then_some(Type::Decimal { precision, scale });
    }
    let types = [Type::Text, Type::Int, Type::Float, Type::Bool, Type::Time, Type::Interval];
    types.into_iter().find(|known| known.to_string() == name)
}

fn options(chosen: &ReadOptions, opened_at: Millis) -> Options {
    let field = |(name, ty): &(String, String)| Some(Field::new(name, type_named(ty)?));
    let order = chosen.day_first.map(|day_first| if day_first { "day-first" } else { "month-first" });
    Options {
        time: match &chosen.time {
            TimeColumn::Guess => podium_formats::TimeColumn::Pick,
            TimeColumn::None => podium_formats::TimeColumn::None,
            TimeColumn::Named(name) => podium_formats::TimeColumn::Named(name.clone()),
        },
        overrides: chosen.types.iter().filter_map(field).collect(),
        encoding: chosen.encoding.clone(),
        timezone: chosen.zone.clone(),
        time_format: chosen.time_format.clone().or(order.map(str::to_owned)),
        decimal_mark: chosen.decimal_mark,
        separator: chosen.separator,
        header: Header::from_line(chosen.header_line.map(u64::from)),
        pattern: chosen.pattern.clone(),
        year: chosen.year,
        now: Some(WallTime::from_millis(opened_at).0),
        sheet: chosen.sheet.clone(),
        unpivot: match chosen.unpivot {
            podium_protocol::Unpivot::No => Unpivot::No,
            podium_protocol::Unpivot::Guess => Unpivot::IfWide,
            podium_protocol::Unpivot::Yes => Unpivot::Yes,
        },
        ..Options::default()
    }
}
