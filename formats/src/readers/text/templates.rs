//! Groups the lines of a raw log into templates, after Drain (He, Zhu, Zheng and Lyu, 2017): lines
//! of one length and with the same first words share a template if most of their words agree.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use regex::RegexSet;
use spoor_model::spelling;

use crate::cells::is_among;
use crate::error::Result;
use crate::open::{Chunk, Input, last_line_end};
use crate::schema::has_role;
use crate::survey::{LineTemplate, Survey};
use crate::time::TimeFinder;

/// Limits on the lines and bytes examined, the words per line, and the templates returned.
const LINES: usize = 200_000;
const BYTES: usize = 64 << 20;
const WORDS: usize = 24;
const TEMPLATES: usize = 200;

/// The most templates that one line is compared with.
const SIBLINGS: usize = 100;

/// A leading word that has this many values, among lines that are otherwise alike, is a variable.
const VARIETY: usize = 5;

const LEVELS: &str =
    "trace debug info notice warn warning error err fatal critical severe v d i w e f";

/// A word of a template.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Word<'a> {
    Fixed(&'a str),
    /// A variable word, with the `key=` or `key:` that it starts with, if any.
    Variable(&'a str),
}

struct Cluster<'a> {
    words: Vec<Word<'a>>,
    lines: usize,
}

pub(super) fn survey(input: &mut Input<'_>, finder: Option<&TimeFinder>) -> Result<Survey> {
    let (mut lines, mut bytes, mut is_whole) = (Vec::new(), 0, true);
    while let Some(chunk) = input.chunk(last_line_end)?.map(Chunk::uncoloured) {
        is_whole = lines.len() < LINES && bytes < BYTES;
        if !is_whole {
            break;
        }
        bytes += chunk.text()?.len();
        lines.extend(chunk.lines()?.map(|(_, text)| text.to_owned()));
    }
    let times: Vec<_> =
        lines.iter().map(|line| finder.and_then(|finder| finder.find(line))).collect();
    let mut timed = lines
        .iter()
        .zip(&times)
        .filter_map(|(line, time)| Some(line.split_at(time.clone()?.end).1));
    let first_time =
        lines.iter().zip(&times).find_map(|(line, time)| Some(line[time.clone()?].to_owned()));
    // In a log with times, a line without a time continues the previous line, as in a stack trace.
    let messages: Vec<&str> = match first_time {
        Some(_) => timed.by_ref().collect(),
        None => lines.iter().map(String::as_str).collect(),
    };
    let mut clusters = merge_varied(cluster(&messages));
    clusters.retain(|cluster| cluster.words.iter().any(|word| word.has_letters()));
    clusters.sort_by_key(|cluster| Reverse(cluster.lines));
    clusters.truncate(TEMPLATES);
    let names = names(&clusters);
    let mut named: Vec<_> = clusters.iter().zip(names).collect();
    // The first matching pattern wins, so the more specific patterns go first.
    named.sort_by_key(|(cluster, _)| Reverse((cluster.fixed().count(), cluster.words.len())));
    let template = |(cluster, name): (&Cluster<'_>, String)| LineTemplate {
        name,
        pattern: cluster.pattern(),
        lines: 0,
    };
    let templates = counted(named.into_iter().map(template).collect(), &lines);
    Ok(Survey {
        lines: lines.len(),
        is_whole,
        time: first_time.map(|time| (time, messages.len())),
        templates,
    })
}

/// Counts the lines that each template really matches first, and drops the unused templates.
fn counted(mut templates: Vec<LineTemplate>, lines: &[String]) -> Vec<LineTemplate> {
    let set = loop {
        match RegexSet::new(templates.iter().map(|template| &template.pattern)) {
            Ok(set) => break set,
            Err(_) => _ = templates.drain(..templates.len().div_ceil(4)),
        }
    };
    let firsts = lines.iter().filter_map(|line| set.matches(line).iter().next());
    firsts.for_each(|first| templates[first].lines += 1);
    templates.retain(|template| template.lines > 0);
    templates
}

fn cluster<'a>(messages: &[&'a str]) -> Vec<Cluster<'a>> {
    let has_source = |message: &&&str| source_end(&tokens(message)).is_some();
    let has_sources =
        2 * messages.iter().take(1_000).filter(has_source).count() > messages.len().min(1_000);
    let (mut clusters, mut groups) = (Vec::<Cluster<'_>>::new(), HashMap::<_, Vec<usize>>::new());
    for message in messages {
        let tokens = tokens(message);
        let is_heading = |token: &&&str| {
            let bare = token.trim_matches(|c: char| !c.is_alphanumeric());
            bare.is_empty()
                || is_among(bare, LEVELS)
                || token.starts_with('[')
                || token.contains(char::is_numeric)
        };
        // The message keeps at least the last word that can name it, as in `speed:3 14`.
        let last = || tokens.iter().rposition(|token| Word::new(token).has_letters()).unwrap_or(0);
        let headings = || tokens.iter().take(last()).take_while(is_heading).count();
        let start = source_end(&tokens).filter(|_| has_sources).unwrap_or_else(headings);
        let words: Vec<_> =
            tokens[start..].iter().take(WORDS).map(|token| Word::new(token)).collect();
        let group = groups
            .entry((words.len(), [words.first().copied(), words.get(1).copied()]))
            .or_default();
        let best = group.iter().map(|&index| (clusters[index].agreement(&words), index)).max();
        match best.filter(|&(agreed, _)| 10 * agreed >= 7 * words.len()) {
            Some((_, index)) => clusters[index].add(&words, 1),
            None if group.len() >= SIBLINGS => {}
            None => {
                group.push(clusters.len());
                clusters.push(Cluster { words, lines: 1 });
            }
        }
    }
    clusters
}

/// Merges clusters that differ only in one of their first two words, if that word has many values.
fn merge_varied(mut clusters: Vec<Cluster<'_>>) -> Vec<Cluster<'_>> {
    for place in 0..2 {
        let mut alike = HashMap::<_, Vec<usize>>::new();
        for (index, cluster) in clusters.iter().enumerate().filter(|(_, it)| it.fixed().count() > 2)
        {
            let mut rest = cluster.words.clone();
            rest[place] = Word::Variable("");
            alike.entry(rest).or_default().push(index);
        }
        for (words, indices) in alike.into_iter().filter(|(_, indices)| indices.len() >= VARIETY) {
            let lines =
                indices.iter().map(|&index| std::mem::take(&mut clusters[index].lines)).sum();
            clusters[indices[0]] = Cluster { words, lines };
        }
        clusters.retain(|cluster| cluster.lines > 0);
    }
    clusters
}

/// Splits off a message's first words. Some logs separate their fields with bars.
fn tokens(message: &str) -> Vec<&str> {
    let message = message
        .strip_prefix('|')
        .map_or(message, |rest| rest.splitn(3, '|').last().unwrap_or(rest));
    message.split_ascii_whitespace().take(2 * WORDS).collect()
}

/// Where the message starts after a heading such as `host sshd[7]:` or `INFO [main] Server -`.
fn source_end(tokens: &[&str]) -> Option<usize> {
    let heading = &tokens[..tokens.len().saturating_sub(1).min(10)];
    let mut depth = 0isize;
    let ends = |(index, token): (usize, &&str)| {
        depth += token.matches('[').count() as isize - token.matches(']').count() as isize;
        depth <= 0 && index > 0 && (token.ends_with(':') || *token == "-")
    };
    heading.iter().enumerate().position(ends).map(|last| last + 1)
}

/// Names each cluster after its first few fixed words, with more words if the name is taken.
fn names(clusters: &[Cluster<'_>]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |cluster: &Cluster<'_>| {
        let words: Vec<_> =
            cluster.fixed().flat_map(letters).filter(|word| word.len() > 1).take(6).collect();
        let words = if words.is_empty() { vec!["line".into()] } else { words };
        let longer = (words.len().min(3)..=words.len()).map(|count| words[..count].join("_"));
        let numbered =
            (2..).map(|number| format!("{}_{number}", words[..words.len().min(3)].join("_")));
        let is_free = |name: &String| spelling::is_plain(name) && taken.insert(name.clone());
        longer.chain(numbered).find(is_free).unwrap_or_default()
    };
    clusters.iter().map(name).collect()
}

/// The runs of letters in `text`, in lower case.
fn letters(text: &str) -> impl DoubleEndedIterator<Item = String> {
    let runs = text.split(|c: char| !c.is_alphabetic()).filter(|run| !run.is_empty());
    runs.map(|run| {
        run.chars().take(24).flat_map(char::to_lowercase).filter(|c| c.is_alphabetic()).collect()
    })
}

impl<'a> Word<'a> {
    fn new(token: &'a str) -> Self {
        let is_variable =
            |text: &str| text.contains(|c: char| c.is_ascii_digit() || c == '/' || c.is_control());
        let colon = || token.find(':').filter(|_| is_variable(token));
        match token.find('=').or_else(colon).map(|at| &token[..=at]) {
            Some(key) if !is_variable(key) && key.len() < token.len() && key.len() <= 60 => {
                Self::Variable(key)
            }
            _ if is_variable(token) || token.len() > 60 => Self::Variable(""),
            _ => Self::Fixed(token),
        }
    }

    /// The fixed part of the word.
    fn text(self) -> &'a str {
        let (Self::Fixed(text) | Self::Variable(text)) = self;
        text
    }

    fn has_letters(self) -> bool {
        self.text().contains(char::is_alphabetic)
    }
}

impl<'a> Cluster<'a> {
    fn fixed(&self) -> impl Iterator<Item = &'a str> {
        self.words.iter().map(|word| word.text()).filter(|text| !text.is_empty())
    }

    fn agreement(&self, words: &[Word<'a>]) -> usize {
        self.words
            .iter()
            .zip(words)
            .filter(|&(ours, theirs)| ours == theirs || *ours == Word::Variable(""))
            .count()
    }

    fn add(&mut self, words: &[Word<'a>], lines: usize) {
        let differing = self.words.iter_mut().zip(words).filter(|(ours, theirs)| *ours != *theirs);
        differing.for_each(|(ours, _)| *ours = Word::Variable(""));
        self.lines += lines;
    }

    /// Builds the regular expression. A variable becomes a named group if its key or the word
    /// before it supplies a name.
    fn pattern(&self) -> String {
        let (mut parts, mut taken, mut before) = (Vec::new(), HashSet::new(), "");
        for &word in &self.words {
            let text = word.text();
            let mut part = escaped(text);
            if let Word::Variable(key) = word {
                let name = letters(if key.is_empty() { before } else { key }).next_back();
                let name = name.map(|name| if has_role(&name) { name + "_value" } else { name });
                part += &match name.filter(|name| name.is_ascii() && taken.insert(name.clone())) {
                    Some(name) => format!(r"(?<{name}>\S+)"),
                    None => r"\S+".into(),
                };
            }
            before = if word == Word::Fixed(text) { text } else { "" };
            parts.push(part);
        }
        let pattern = parts.join(r"\s+");
        let start =
            if pattern.starts_with(|c: char| c.is_ascii_alphabetic()) && self.words.len() == 1 {
                r"\b"
            } else {
                ""
            };
        format!("{start}{}", pattern.trim_start_matches(r"\S+\s+").trim_end_matches(r"\s+\S+"))
    }
}

/// Escapes `text` for a regular expression that is printable and can be put in single quotes.
fn escaped(text: &str) -> String {
    let spell = |c: char| match c {
        _ if c == '\'' || spelling::is_control(c) => format!(r"\x{{{:X}}}", u32::from(c)),
        '-' | '#' | '&' | '~' => c.into(),
        _ => regex::escape(c.encode_utf8(&mut [0; 4])),
    };
    text.chars().map(spell).collect()
}
