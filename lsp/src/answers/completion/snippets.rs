//! Whole statements with fields to fill in, which are offered where a statement starts.

use super::Completion;
use crate::answers::Class;

/// Each snippet's label, its description, and its text in the protocol's snippet syntax.
const SNIPPETS: &[(&str, &str, &str)] = &[
    ("traces block", "Typed-in traces", "traces ${1:good} {\n\t${2:req}; ${3:grant}$0\n}"),
    ("traces load", "Traces from a file", "traces ${1:log} = load(\"${2:log.csv}\")"),
    (
        "formula response",
        "Each request is answered",
        "formula ${1:served} = G(${2:req} -> F ${3:grant})",
    ),
    (
        "formula deadline",
        "Each request is answered in time",
        "formula ${1:prompt} = G(${2:req} -> F[..${3:1h}] ${4:grant})",
    ),
    (
        "formula preceded",
        "Each reply follows a recent request",
        "formula ${1:asked} = G(${2:reply} -> O[..${3:5s}] ${4:request})",
    ),
    (
        "formula same id",
        "The same id is closed",
        "formula ${1:closed} = G(${2:open} as ${3:o} -> F(${4:close} & ${5:fd} == $3.$5))",
    ),
    (
        "formula four eyes",
        "Four eyes: someone else approves",
        "formula ${1:four_eyes} = G(${2:approve} -> ${3:who} != previous($3, at: ${4:submit}))",
    ),
    ("formula rises", "A value rises", "formula ${1:rising} = G !(${2:offset} <= previous($2))"),
    (
        "formula totals",
        "Totals add up",
        "formula ${1:settled} = G(last -> sum(${2:paid}) >= ${3|max,sum|}(${4:fine}))",
    ),
    (
        "formula learn",
        "Learn a formula",
        "formula ${1:guess} = learn(${2:good}, against: ${3:bad})",
    ),
    ("rules mine", "Mine rules", "rules ${1:habits} = mine(${2:log})"),
    ("automaton learn", "Learn an automaton", "automaton ${1:fitted} = learn(${2:log})"),
    (
        "automaton block",
        "Timed automaton",
        "automaton ${1:shop} {\n\tstart ${2:home}\n\t$2 -> $2 on ${3:view} prob ${4:0.7} mean ${5:8s}\n\t$2 ends prob ${6:0.3} mean ${7:20s}\n}",
    ),
    (
        "let delays",
        "The time from one event to another",
        "let ${1:waits} = delays(${2:log}, from: ${3:req}, to: ${4:grant})",
    ),
    (
        "let values",
        "The values of an attribute",
        "let ${1:amounts} = values(${2:log}, ${3:amount})",
    ),
    (
        "show share by",
        "The share for each month",
        "show share(${1:log}, ${2:served}, by: ${3:month(time())})",
    ),
    (
        "show changes",
        "What differs between two logs",
        "show changes(${1:today}, against: ${2:yesterday})",
    ),
    (
        "traces before",
        "Each trace before an event",
        "traces ${1:early} = before(${2:log}, ${3:outcome})",
    ),
    ("known name", "Names that are meant as written", "known ${1:timeout}"),
    (
        "assert satisfies",
        "Assert a formula of every trace",
        "assert ${1:log} ${2|satisfies,violates|} ${3:served}",
    ),
    (
        "assert share",
        "Assert a formula of most traces",
        "assert share(${1:log}, ${2:served}) >= ${3:95%}",
    ),
    (
        "assert percentile",
        "Assert a percentile",
        "assert percentile(${1:waits}, ${2:99%}) < ${3:2s}",
    ),
    (
        "assert rate",
        "Assert a rate for each key",
        "assert (${1:log} by ${2:address}) satisfies G(count(${3:failed}, within: ${4:1m}) <= ${5:5})",
    ),
];

pub(super) fn statements() -> impl Iterator<Item = Completion> {
    SNIPPETS.iter().map(|&(label, description, snippet)| Completion {
        snippet: Some(snippet),
        ..Completion::new(label, Class::Keyword).detail(description)
    })
}
