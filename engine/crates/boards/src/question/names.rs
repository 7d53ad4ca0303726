//! What a column's name says, and new names that clash with none.

use podium_data::Field;
use podium_language::syntax::quote_name;
use podium_model::{Measure, Question, Second};

use super::derived::{Derived, expression};

/// In small letters. `durationMs` and `duration_ms` have the same.
pub fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_small) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((follows_small && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        follows_small = letter.is_lowercase();
    }
    spaced.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// What two names have in common at their start and end, and what differs: `_team`, `home` and `away`.
fn contrast<'a>(one: &'a str, other: &'a str) -> (String, &'a str, &'a str) {
    let alike = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let head = alike(&mut one.chars().zip(other.chars()));
    let (own, others) = (&one[head..], &other[head..]);
    let tail = alike(&mut own.chars().rev().zip(others.chars().rev()));
    let shared = format!("{}{}", &one[..head], &own[own.len() - tail..]);
    (shared, &own[..own.len() - tail], &others[..others.len() - tail])
}

/// `team`, for `home_team` and `away_team`.
pub fn shared_name(one: &str, other: &str) -> Option<String> {
    let shared = contrast(one, other).0.trim_matches(|it: char| !it.is_alphanumeric()).to_lowercase();
    let is_word = |name: &str| words_of(name).iter().any(|word| word.trim_end_matches(char::is_numeric) == shared);
    (is_word(one) && is_word(other)).then_some(shared)
}

/// The column that is to `column` as `other` is to `one`: `away_score`, for `home_score`.
pub fn twin<'a>(column: &str, (one, other): (&str, &str), fields: &'a [Field]) -> Option<&'a String> {
    let (_, own, others) = contrast(one, other);
    let wanted = (!own.is_empty() && column.contains(own)).then(|| column.replacen(own, others, 1))?;
    fields.iter().map(|field| &field.name).find(|name| **name == wanted)
}

/// A measure as it is named where each side has a column of its own: of `score`, for `home_score` beside `home_team`.
pub fn of_either_side(measure: &Measure, question: &Question) -> Measure {
    let mut measure = measure.clone();
    if let Some(Second::Or(other)) = &question.second
        && let Some((column, shared)) = measure.column_mut(0).zip(shared_name(&question.who, other))
    {
        let side = question.who.to_lowercase().replacen(&shared, "", 1);
        let rest = column.to_lowercase().replacen(&side, "", 1);
        if !rest.is_empty() && !side.is_empty() && rest.len() < column.len() {
            *column = rest;
        }
    }
    measure
}

/// Those that are taken, in small letters.
pub struct Names(Vec<String>);

impl Names {
    pub fn besides<'a>(taken: impl IntoIterator<Item = &'a String>) -> Self {
        Names(taken.into_iter().map(|name| name.to_lowercase()).collect())
    }

    /// Quoted where it must be.
    pub fn fresh(&mut self, wish: &str) -> String {
        let mut names = std::iter::once(wish.to_owned()).chain((2..).map(|number| format!("{wish}_{number}")));
        let name = names.find(|name| !self.0.contains(&name.to_lowercase())).unwrap_or_default();
        self.0.push(name.to_lowercase());
        quote_name(&name)
    }
}

/// A column, or what is derived from one, as the clauses of a query spell it.
pub struct Key {
    pub grouped: String,
    /// In the result.
    pub name: String,
}

impl Key {
    pub fn new(name: &str, fields: &[Field], names: &mut Names) -> Key {
        let (grouped, derived) = (expression(name, fields), Derived::named(name, fields));
        Key { name: derived.map_or_else(|| grouped.clone(), |it| names.fresh(it.function)), grouped }
    }

    pub fn selected(&self) -> String {
        if self.name == self.grouped { self.name.clone() } else { format!("{} AS {}", self.grouped, self.name) }
    }
}
