//! What a host says about its data, and how sources are grouped into inputs.

use std::sync::Arc;

use super::arrival::Arrival;
use super::clock::WallTime;
use super::guess::{self, Company};
use crate::settings::{Mode, Settings, Timeline};
use podium_data::Field;
use podium_data::diagnostic::find_named;
use podium_formats::{
    Bytes, Description, Guess, Options, TimeColumn, TypedTable, Unpivot, find_column, takes_declared_names,
};
use podium_language::plan::InputUse;
use podium_model::FeedMessage;

/// Chosen by the host.
pub type SourceId = u32;

#[derive(Clone)]
pub struct SourceSpec {
    pub id: SourceId,
    /// Files that feed one input are read as one table, with the first one's options. Empty for data that has no
    /// input yet.
    pub input: String,
    /// Such as the file's name.
    pub label: String,
    pub data: Data,
    /// A source is read again only when its id, its options, its arrival or this text change.
    pub content: String,
    /// The session fills in what follows from the program and from its own settings.
    pub options: Options,
    /// For a file whose rows are to play as they come, like a feed's, and not in time order: the time of day.
    pub arrived_at: Option<WallTime>,
    /// Of a file or a table that has no `arrived_at`.
    pub arrival: Arrival,
}

#[derive(Clone)]
pub enum Data {
    /// `None` if the host no longer has the bytes, which matters only if they must be read.
    File(Option<Arc<dyn Bytes>>),
    Table(Arc<dyn TypedTable>),
    Feed(FeedSettings),
}

#[derive(Clone, Default)]
pub struct FeedSettings {
    /// An event that repeats a value of this column is dropped.
    pub id_column: Option<String>,
    /// All its messages, if it gets no others.
    pub messages: Option<Vec<FeedMessage>>,
    /// If each message is the whole answer to a poll.
    pub polled: Option<super::polls::Polled>,
}

impl SourceSpec {
    pub fn new(id: SourceId, input: &str, label: &str, data: Data, options: Options) -> Self {
        SourceSpec {
            id,
            input: input.into(),
            label: label.into(),
            data,
            content: String::new(),
            options,
            arrived_at: None,
            arrival: Arrival::ByTime,
        }
    }
}

/// Everything that decides the rows of one track. While it stays the same, they are not read again.
#[derive(Clone)]
pub struct Recipe {
    pub input: String,
    /// One table, one feed, or any number of files.
    pub sources: Vec<SourceSpec>,
    /// The first source's, with what the program says of the input.
    pub options: Options,
    /// If it is untimed, it then plays before the other untimed inputs.
    pub is_looked_up: bool,
}

impl Recipe {
    /// For a source that is read by itself. `timeline` takes the place of the one in the settings.
    pub fn new(source: SourceSpec, inputs: &[InputUse], settings: &Settings, timeline: Timeline) -> Recipe {
        Recipe::among(Company::ALONE, source, inputs, settings, timeline)
    }

    fn among(
        company: Company,
        source: SourceSpec,
        inputs: &[InputUse],
        settings: &Settings,
        timeline: Timeline,
    ) -> Recipe {
        let (used, mut options) = (use_of(&source, inputs), source.options.clone());
        let is_feed = matches!(source.data, Data::Feed(_));
        options.declared = used.map(InputUse::declared).unwrap_or_default();
        options.declared_for = used.filter(|_| !options.declared.is_empty()).map(|used| used.name.clone());
        options.max_file_bytes = settings.max_file_bytes.filter(|_| !is_feed);
        // A cursor has no clock, so a time column must not cost it a row unless a person has named that column.
        let is_for_cursors = !is_feed && used.is_some_and(|used| used.is_cursor);
        if is_for_cursors && !matches!(options.time, TimeColumn::Named(_)) {
            options.time = TimeColumn::None;
        }
        // A cursor copies a table as it stands.
        if is_for_cursors && options.unpivot == Unpivot::IfWide {
            options.unpivot = Unpivot::No;
        }
        options.keeps_spellings = is_for_cursors && settings.mode == Mode::Seekable;
        let time = used.map(|used| used.time);
        options.guess = match (&options.time, &source.data) {
            // To play a file as a feed is to ask for its times.
            (TimeColumn::Pick, Data::File(_)) if source.arrived_at.is_some() => {
                guess::for_file(time, company, Timeline::Needed)
            }
            (TimeColumn::Pick, Data::File(_)) => guess::for_file(time, company, timeline),
            (TimeColumn::Pick, Data::Feed(_)) => guess::for_feed(time, timeline),
            _ => Guess::default(),
        };
        let is_looked_up = time.is_some_and(|time| time.is_looked_up);
        Recipe { input: source.input.clone(), sources: vec![source], options, is_looked_up }
    }

    /// One for each input, in the order of their first sources.
    pub fn group(sources: &[SourceSpec], inputs: &[InputUse], settings: &Settings) -> Vec<Recipe> {
        let meant = |name: &str| {
            find_named(name, inputs, |it| &it.name).pop().map_or(name.to_lowercase(), |it| it.name.clone())
        };
        let roles: Vec<_> = sources.iter().map(|source| use_of(source, inputs).map(|used| used.time.role)).collect();
        let mut recipes: Vec<Recipe> = Vec::new();
        for (place, source) in sources.iter().enumerate() {
            match recipes.iter_mut().find(|recipe| meant(&recipe.input) == meant(&source.input)) {
                Some(recipe) => recipe.sources.push(source.clone()),
                None => {
                    let company = Company::of(place, &roles);
                    recipes.push(Recipe::among(company, source.clone(), inputs, settings, settings.timeline));
                }
            }
        }
        recipes
    }

    pub fn first(&self) -> &SourceSpec {
        &self.sources[0]
    }

    /// For messages: the file, if there is just one.
    pub fn label(&self) -> &str {
        if let [only] = &self.sources[..] { &only.label } else { &self.input }
    }

    pub fn has_source(&self, id: SourceId) -> bool {
        self.sources.iter().any(|source| source.id == id)
    }

    fn has_same_data(&self, other: &Recipe) -> bool {
        let same = |(a, b): (&SourceSpec, &SourceSpec)| {
            (a.id, &a.content, &a.options, a.arrival) == (b.id, &b.content, &b.options, b.arrival)
        };
        self.sources.len() == other.sources.len()
            && self.sources.iter().zip(&other.sources).all(same)
            && self.options.time == other.options.time
            && self.options.unpivot == other.options.unpivot
            && self.options.keeps_spellings == other.options.keeps_spellings
    }

    pub fn is_same(&self, other: &Recipe) -> bool {
        let (own, others) = (&self.options, &other.options);
        self.has_same_data(other) && own.declared == others.declared && own.guess == others.guess
    }

    /// Whether the rows read for `earlier`, which `read` describes, are as good as reading again.
    pub fn is_met_by(&self, earlier: &Recipe, read: &Description) -> bool {
        let (Options { declared, guess, .. }, fields) = (&self.options, &read.fields);
        let is_typed = earlier.options.declared.is_empty()
            && declared.iter().all(|field| fields.contains(field) && read.doubts.iter().all(|it| it.0 != field.name));
        // A misspelt column is the program's mistake, and no reason to read a file at each keystroke.
        let is_missing = |field: &Field| find_column(&field.name, fields.iter().map(|found| &found.name)).is_none();
        let is_misspelt =
            !read.omits_columns && !takes_declared_names(fields, declared) && declared.iter().any(is_missing);
        let is_timed_alike = read.picked.as_ref().is_none_or(|picked| guess.reads_like(earlier.options.guess, picked));
        let is_feed = matches!(self.first().data, Data::Feed(_));
        // A feed's inferred types may yet change, and declared ones may not.
        self.is_same(earlier)
            || self.has_same_data(earlier)
                && !is_feed
                && (is_misspelt || is_timed_alike && (is_typed || *declared == earlier.options.declared))
    }
}

fn use_of<'a>(source: &SourceSpec, inputs: &'a [InputUse]) -> Option<&'a InputUse> {
    find_named(&source.input, inputs, |input| &input.name).pop()
}
