//! From a row of the board to a condition on the input that it comes from.

use podium_data::Value;
use podium_data::zones::TimeZone;
use podium_language::plan::Plan;
use podium_model::Chip;
use podium_model::words::spaced;

use super::leaderboard::Board;
use super::origins::{Origins, text_of};
use super::standings::Standing;

impl Board {
    pub(super) fn chip(&self, row: &Standing, zone: &TimeZone) -> Option<Chip> {
        let (Origins { input, ways }, mut plan) = (self.origins.as_ref()?, Plan::clone(&self.plan));
        let columns: Vec<usize> = self.layout.named_by().collect();
        // A key that is a constant in each part of a union, such as a column's name, only says which part it is.
        let is_constant = |at: usize| ways.len() > 1 && ways.iter().all(|way| plan.exprs.as_literal(way[at]).is_some());
        let (labels, keys): (Vec<usize>, Vec<usize>) = (0..columns.len()).partition(|&at| is_constant(at));
        let mut alternatives = Vec::new();
        for way in ways {
            if labels.iter().any(|&at| plan.exprs.as_literal(way[at]) != Some(&row.values[columns[at]])) {
                continue;
            }
            let mut tests = Vec::new();
            for &at in &keys {
                let test = match &row.values[columns[at]] {
                    Value::Null => plan.exprs.call("is_null", &[way[at]]),
                    value => {
                        let literal = plan.exprs.literal(value.clone());
                        plan.exprs.call("=", &[way[at], literal])
                    }
                };
                tests.push(text_of(&plan, test.ok()?));
            }
            alternatives.push(tests.join(" AND "));
        }
        // A text that long has been cut.
        alternatives.iter().all(|text| !text.is_empty() && !text.ends_with('…')).then_some(())?;
        let label = |places: &[usize]| {
            self.layout.label_of(&row.values, &Vec::from_iter(places.iter().map(|&at| columns[at])), zone)
        };
        let headings = keys.iter().map(|&at| spaced(&plan.outputs[self.layout.rows].fields[columns[at]].name));
        Some(Chip {
            tile: None,
            heading: self.layout.heading(&plan),
            key: row.key.clone(),
            subject: if labels.is_empty() { headings.collect::<Vec<_>>().join(" · ") } else { label(&labels) },
            value: label(&keys),
            input: plan.inputs[*input].name.clone(),
            condition: Some(alternatives.join(" OR ")).filter(|text| !text.is_empty())?,
            excludes: false,
        })
    }
}
