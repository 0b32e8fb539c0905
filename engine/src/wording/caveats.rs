//! Describes what the learner did not search, and which names leak the label.

use spoor_learner::formula::{Candidate, Leak};
use spoor_model::{Formula, spelling};

use super::detail::Detail;
use super::rates::{brief_fit, joined};
use crate::Learning;

/// Says which times and attributes the traces have but the learner did not search. It leaves out
/// those that an option excluded.
pub(super) fn unsearched_note(Learning { learned, sample, options }: &Learning) -> Option<String> {
    let classes = [&sample.positives, &sample.negatives];
    let is_default = |name| options.list(name).is_none();
    let mut names: Vec<_> = classes.iter().flat_map(|set| set.attribute_names()).collect();
    names
        .retain(|name| is_default("attributes") && !learned.attributes.iter().any(|it| it == name));
    names.sort_unstable();
    names.dedup();
    let lacks_times =
        is_default("timing") && !learned.timing && classes.iter().any(|set| set.is_timed());
    if learned.network.is_some() || names.is_empty() && !lacks_times {
        return None;
    } else if !is_default("operators") || sample.sources[0].operators.is_some() {
        return Some("with `operators`, times and attributes are searched only if `timing` and `attributes` ask for them".into());
    }
    Some(joined([
        lacks_times.then(|| "no deadlines were tried, as some steps have no time".into()),
        (!names.is_empty())
            .then(|| format!("not searched, unless named in `attributes`: {}", name_list(&names))),
    ]))
}

/// `a, b and c`
fn name_list(names: &[impl AsRef<str>]) -> String {
    let names: Vec<_> =
        names.iter().map(|it| spelling::visible(&spelling::name(it.as_ref()))).collect();
    match &names[..] {
        [first @ .., last] if (1..4).contains(&first.len()) => {
            format!("{} and {last}", first.join(", "))
        }
        [_, _, ..] => format!("{} and {} more", names[..3].join(", "), names.len() - 3),
        _ => names.concat(),
    }
}

/// Names the events and attributes that leak the label, with the verb: `status and fail give`.
pub(super) fn leak_subject(leak: &Leak) -> String {
    let names = [&leak.events[..], &leak.attributes].concat();
    format!("{} {}", name_list(&names), if names.len() == 1 { "gives" } else { "give" })
}

/// Describes the best rule that does not use the events and attributes that leak the label.
pub(super) fn without_leak(
    leak: &Leak,
    best: &Formula,
    spell: &dyn Fn(&Formula) -> String,
) -> Vec<Detail> {
    let is_one = leak.events.len() + leak.attributes.len() == 1;
    let (records, it) =
        if is_one { ("it only records", "it") } else { ("they only record", "them") };
    let lead = format!("{} the label away. If {records} the outcome,", leak_subject(leak));
    let Some(Candidate { formula, confusion, .. }) = &leak.rest else {
        return vec![Detail::Note(format!("{lead} no rule was found without {it}"))];
    };
    if formula == best {
        return vec![Detail::Note(format!(
            "{} the label away, but this rule does without {it}",
            leak_subject(leak)
        ))];
    }
    let held_out = leak.holdout.map(|confusion| format!("held out: {}", brief_fit(&confusion)));
    vec![
        Detail::Note(format!("{lead} this is the best rule without {it}:")),
        Detail::Code { code: spell(formula), note: joined([Some(brief_fit(confusion)), held_out]) },
    ]
}
