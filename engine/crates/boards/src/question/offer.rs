//! What can be asked of the loaded data.

use podium_data::words::duration;
use podium_data::{Micros, Type};
use podium_model::{InputOffer, Measure, Offer, Question, Second};
use podium_runtime::Session;

use super::derived::Derived;
use super::ideas::WINDOWS;
use super::profile::Profile;
use super::shapes::LEAST_MONTH;
use crate::show;

/// For each input that has a name.
pub fn offers(session: &Session) -> Offer {
    let named = session.loaded().filter(|(track, _)| !track.input.is_empty());
    Offer { inputs: named.filter_map(|(track, loaded)| offer(&Profile::of(track, &loaded.description))).collect() }
}

/// Adds what a question derives from a column, in case other rows of the data made that look suitable.
pub fn keep_offering(offer: &mut Offer, question: &Question, session: &Session) {
    let input = offer.inputs.iter_mut().find(|input| input.name == question.input);
    let Some((input, (track, _))) = input.zip(session.loaded().find(|(track, _)| track.input == question.input)) else {
        return;
    };
    let keys = [&question.who].into_iter().chain(question.second.as_ref().map(Second::column));
    let others =
        question.for_each.iter().chain(&question.colour_by).chain(question.filters.iter().map(|it| &it.column));
    for name in keys.chain(others).cloned().chain(question.measures().flat_map(Measure::columns)) {
        if !input.columns.contains(&name) && Derived::named(&name, track.fields()).is_some() {
            input.columns.push(name);
        }
    }
}

fn offer(profile: &Profile) -> Option<InputOffer> {
    profile.keys.first()?;
    let (table, window, (ideas, opening)) = (profile.table, profile.usual_window(), profile.ideas());
    let is_amount = |ty: Type| ty.is_number() || ty == Type::Interval;
    let other_numbers = table.fields.iter().filter(|it| is_amount(it.ty) && !profile.figures.contains(&it.name));
    let span = profile.times.as_ref().and_then(|times| Some(times.last()? - times.first()?)).unwrap_or(0);
    let near = |length: &Micros| window.is_none_or(|window| (window / 400..window * 400).contains(length));
    // 30 days would hold one month's row or two, and 90 days three or four.
    let is_monthly = profile.steps().is_some_and(|(shortest, _)| shortest >= LEAST_MONTH);
    let windows = WINDOWS
        .into_iter()
        .filter(|&length| !is_monthly || length >= 365 * show::DAY)
        .filter(near)
        .filter(|&length| window.is_some() || table.times.is_some() && (span / 400..span * 4).contains(&length));
    Some(InputOffer {
        name: profile.input.to_owned(),
        timed: table.times.is_some(),
        columns: profile.keys.iter().map(|key| key.name.clone()).collect(),
        numbers: profile.figures.iter().chain(other_numbers.map(|field| &field.name)).cloned().collect(),
        windows: windows.map(|length| (show::to_millis(length), duration(length))).collect(),
        suggested: ideas[0].question.clone(),
        telling: profile.telling(),
        ideas,
        opening: opening as u32,
    })
}
