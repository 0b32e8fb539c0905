//! Completion in the lines of a `traces` or `automaton` block.

use std::collections::BTreeSet;

use spoor_dsl::{Keyword, Kind, Token};
use spoor_model::{Binary, spelling};

use super::{Completion, data};
use crate::answers::cursor::Cursor;
use crate::answers::{Class, glossary};
use crate::workspace::View;

const ARROW: Kind = Kind::Binary(Binary::Implies);

pub(super) fn complete(view: &View, cursor: &Cursor<'_>) -> Vec<Completion> {
    let lines: Vec<_> =
        cursor.before[cursor.open[0] + 1..].split(|(kind, _)| *kind == Kind::Newline).collect();
    match (cursor.keyword(), cursor.innermost(), cursor.previous()) {
        (Some(Keyword::Automaton), ..) => edge(view, cursor, &lines),
        (_, Some(Kind::OpenParen), Some(Kind::OpenParen | Kind::Comma)) => {
            data::attributes(view, cursor)
        }
        (_, Some(Kind::OpenParen), _) | (.., Some(Kind::After | Kind::Number)) => Vec::new(),
        (
            ..,
            Some(Kind::Name | Kind::String | Kind::Ends | Kind::CloseParen | Kind::CloseBrace),
        ) => {
            vec![Completion::word(Kind::After)]
        }
        _ => {
            let mut entries = steps(view, cursor, &lines);
            entries.push(Completion::word(Kind::Ends));
            entries
        }
    }
}

/// The propositions in the data and in the block's `lines`. The tokens are searched because a block
/// with an unfinished line gives no data.
fn steps(view: &View, cursor: &Cursor<'_>, lines: &[&[Token]]) -> Vec<Completion> {
    let mut names = data::propositions(view);
    // The word being typed also parses as a step, so it is offered only if something else has it.
    if !data::is_step_elsewhere(view, cursor) {
        names.remove(cursor.file.slice(cursor.word));
    }
    for line in lines {
        let is_step = |&index: &usize| {
            let before = line[..index].last().map(|&(kind, span)| (kind, cursor.file.slice(span)));
            let names_trace = line
                .get(index + 1)
                .is_some_and(|(kind, _)| matches!(kind, Kind::Colon | Kind::OpenParen));
            line[index].0 == Kind::Name
                && match before {
                    Some((_, "on")) => true,
                    _ if cursor.keyword() == Some(Keyword::Automaton) => false,
                    Some((Kind::Semicolon, _)) => true,
                    _ => {
                        !names_trace
                            && !line[..index].iter().any(|(kind, _)| *kind == Kind::OpenParen)
                    }
                }
        };
        names.extend((0..line.len()).filter(is_step).map(|index| cursor.file.slice(line[index].1)));
    }
    let entry =
        |name| Completion::datum(cursor, name, spelling::name(name).into(), Class::Proposition);
    names.into_iter().map(entry).collect()
}

fn edge(view: &View, cursor: &Cursor<'_>, lines: &[&[Token]]) -> Vec<Completion> {
    let line = lines.last().copied().unwrap_or_default();
    let texts: Vec<_> = line.iter().map(|&(_, span)| cursor.file.slice(span)).collect();
    let word =
        |word: &str| Completion::new(word, Class::Keyword).documented(glossary::edge_word(word));
    let families = || ["exponential", "gamma", "lognormal", "fixed", "instant"].map(word).into();
    match (texts.as_slice(), line) {
        ([], _) => states(cursor, lines)
            .into_iter()
            .chain(["start", "clock", "symbols", "count"].map(word))
            .collect(),
        (["start"], _) | (_, [_, (ARROW, _)]) => states(cursor, lines),
        (["clock"], _) => Vec::new(),
        (["count", rest @ ..], _) if !matches!(rest, ["->" | "=>" | "ends", ..]) => match rest {
            [] | [.., "==" | "<=" | ">=" | "+" | "*" | "," | "{"] => steps(view, cursor, lines),
            [_] | ["{", .., "}"] if !line.iter().any(|it| matches!(it.0, Kind::Relation(_))) => {
                ["==", "<=", ">="].map(|it| Completion::new(it, Class::Operator)).into()
            }
            [.., "prob"] | [.., "prob", _] => Vec::new(),
            _ => vec![word("prob")],
        },
        ([.., "prob", _, "wait"], _) => families(),
        ([.., last], _)
            if texts.contains(&"wait")
                && last.ends_with('%')
                && !texts.ends_with(&["prob", last]) =>
        {
            families()
        }
        ([.., "(", _, ":", _, ","], _) => Vec::new(),
        (["symbols"] | [_, _, _, "on"] | [.., "," | "{"], _) => steps(view, cursor, lines),
        ([_], _) => vec![Completion::new("->", Class::Operator), Completion::word(Kind::Ends)],
        (_, [_, (ARROW, _), _]) => vec![word("on")],
        ([_, "ends"] | [_, _, _, "on", _] | [_, _, _, "on", .., "}"], _) => vec![word("prob")],
        ([.., "prob", _], _) => vec![word("mean"), word("wait")],
        _ => Vec::new(),
    }
}

/// The names of the states that the block's `lines` mention.
fn states(cursor: &Cursor<'_>, lines: &[&[Token]]) -> Vec<Completion> {
    let spans = lines.iter().flat_map(|line| match **line {
        [(_, from), (ARROW, _), (_, to), ..] => vec![from, to],
        [(_, from), (ARROW | Kind::Ends, _), ..] => vec![from],
        [(_, first), (_, state)] if cursor.file.slice(first) == "start" => vec![state],
        _ => Vec::new(),
    });
    let names: BTreeSet<_> = spans.map(|span| cursor.file.slice(span)).collect();
    names.into_iter().map(|name| Completion::new(name, Class::Member).detail("state")).collect()
}
