//! The comparisons on attributes that the searches start with.

use hashbrown::HashMap;
use spoor_model::{Comparison, Formula, Literal, Relation, TraceSet, Value, spelling};

use super::Error;
use super::meter::Meter;
use super::score::{Counts, LabelCode};
use super::thresholds::roundest;

/// An attribute gets thresholds that cut its values into this many even parts, and two more.
const QUANTILES: usize = 4;
/// The most values of one attribute that are tested for.
const VALUES: usize = 16;

/// The attributes that `names` stand for.
pub(super) fn named(
    names: &[String],
    positives: &TraceSet,
    negatives: &TraceSet,
) -> Result<Vec<String>, Error> {
    let mut known: Vec<_> =
        positives.attribute_names().chain(negatives.attribute_names()).collect();
    known.sort_unstable();
    known.dedup();
    let spellings = |name: &str| [positives, negatives].map(|set| Some(set.column(name)?.name()));
    if let Some(name) = names.iter().find(|name| *name != "all" && spellings(name) == [None; 2]) {
        let spell = |name: &str| spelling::name(name).into_owned();
        return Err(Error::UnknownAttribute {
            name: spell(name),
            known: known.into_iter().map(spell).collect(),
        });
    }
    known.retain(|known| {
        names.iter().any(|name| name == "all" || spellings(name).contains(&Some(known)))
    });
    Ok(known.into_iter().map(str::to_owned).collect())
}

/// By attribute, each of its values with the traces that have it.
fn holders(traces: &TraceSet) -> HashMap<&str, HashMap<Value<'_>, Vec<usize>>> {
    let mut by_attribute: HashMap<_, HashMap<_, Vec<_>>> = HashMap::new();
    for trace in traces.iter() {
        for (name, value) in trace.steps().flat_map(|it| it.attributes()).chain(trace.attributes())
        {
            let holders = by_attribute.entry(name).or_default().entry(value).or_default();
            if holders.last() != Some(&trace.index()) {
                holders.push(trace.index());
            }
        }
    }
    by_attribute
}

pub(super) fn comparison(attribute: &str, relation: Relation, literal: Literal) -> Formula {
    Formula::comparison(Comparison { attribute: attribute.to_owned(), relation, literal })
}

/// Thresholds for the attributes that are mostly numbers, and tests of equality for the others.
/// The positive `traces` come first. Once the budget is overdue, any comparisons so far will do.
pub(super) fn comparisons(traces: &TraceSet, names: &[String], meter: &Meter<'_>) -> Vec<Formula> {
    let positives = traces.iter().filter(|trace| trace.label() == Some(true)).count();
    let code = LabelCode::new(Counts { positives, negatives: traces.len() - positives }, None);
    let (mut holders, mut comparisons) = (holders(traces), Vec::new());
    for name in names {
        if !comparisons.is_empty() && meter.budget.is_overdue() {
            break;
        }
        let mut values = Vec::from_iter(holders.remove(name.as_str()).unwrap_or_default());
        values.sort_by_cached_key(|&(value, _)| value.text());
        let mut numbers: Vec<(f64, usize)> = Vec::new();
        let (mut texts, column) = (Vec::new(), traces.column(name));
        for (value, traces) in &values {
            match column.and_then(|column| column.float(*value)) {
                Some(number) => numbers.extend(traces.iter().map(|&trace| (number, trace))),
                None => texts.push((value.text(), traces)),
            }
        }
        numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
        for cut in cuts(&numbers, &code) {
            let relations = [Relation::Greater, Relation::AtMost];
            comparisons.extend(
                relations.map(|relation| comparison(name, relation, Literal::from_f64(cut))),
            );
        }

        // A value that only one trace has is a name, and says nothing of other traces.
        texts.retain(|(_, traces)| traces.len() > 1 || values.len() <= VALUES);
        let bits = |traces: &[usize]| {
            let positives = traces.partition_point(|&trace| trace < code.all.positives);
            code.apart_bits(Counts { positives, negatives: traces.len() - positives })
        };
        texts.sort_by(|a, b| bits(a.1).total_cmp(&bits(b.1)));
        for (text, _) in texts.into_iter().take(VALUES) {
            let literal =
                text.parse().map_or_else(|_| Literal::Text(text.to_string()), Literal::Truth);
            comparisons.push(comparison(name, Relation::Equal, literal));
        }
    }
    comparisons
}

/// Quantiles of the sorted `numbers`, and the cuts that best split the classes by each trace's
/// smallest and by its largest value.
fn cuts(numbers: &[(f64, usize)], code: &LabelCode) -> Vec<f64> {
    let groups: Vec<_> = numbers.chunk_by(|a, b| a.0 == b.0).collect();
    let most_telling = |order: &mut dyn Iterator<Item = usize>| {
        let (mut is_seen, mut seen) = (vec![false; code.all.sum()], Counts::default());
        let scored = order.map(|group| {
            for &(_, trace) in groups[group] {
                if !std::mem::replace(&mut is_seen[trace], true) {
                    *if trace < code.all.positives {
                        &mut seen.positives
                    } else {
                        &mut seen.negatives
                    } += 1;
                }
            }
            (group, code.apart_bits(seen))
        });
        scored.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(group, _)| group)
    };
    // Each cut comes after the group with this index.
    let mut cuts: Vec<_> = most_telling(&mut (0..groups.len())).into_iter().collect();
    cuts.extend(most_telling(&mut (1..groups.len()).rev()).map(|group| group - 1));
    for part in (1..QUANTILES).filter(|_| !numbers.is_empty()) {
        let quantile = numbers[part * numbers.len() / QUANTILES].0;
        cuts.push(groups.partition_point(|group| group[0].0 < quantile).saturating_sub(1));
    }
    cuts.sort_unstable();
    cuts.dedup();
    let between = |cut: usize| Some(roundest(groups[cut][0].0, groups.get(cut + 1)?[0].0));
    cuts.into_iter().filter_map(between).collect()
}
