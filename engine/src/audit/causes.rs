//! Compares the events and attributes that a formula names with the data, and writes a warning for
//! each probable mistake.

use hashbrown::{HashMap, HashSet};
use spoor_dsl::{Diagnostic, Fix, Program, StatementId, nearest};
use spoor_model::spelling::{name as spelt, quoted};
use spoor_model::{Formula, Literal, Node, Relation};

use super::data::{Data, ValueMatch};
use super::mentions::{Atom, Mention};
use super::near::find_near;
use super::requirements::Requirement;
use super::shapes;
use crate::rule::Rule;
use crate::session::Session;

/// The maximum number of doubts of each kind about one formula. The search for a similar name is
/// slow on large data.
const MAX_DOUBTS: usize = 20;

/// The maximum number of characters of a value that a message quotes.
const QUOTED_CHARACTERS: usize = 40;

/// A probable mistake that could let an assertion pass without checking much.
#[derive(Clone, Debug)]
pub struct Doubt {
    /// The warning at the position of the mistake. Its message states the cause.
    pub warning: Diagnostic,
    /// The name or value that a `known` statement could list to dismiss the doubt.
    pub name: Option<String>,
    pub(crate) statement: StatementId,
    /// Whether the `ignore_case` option of `load` would resolve the doubt.
    pub(super) is_letter_case: bool,
    /// Whether the doubt is only that the data lacks something, which later lines of a log could
    /// supply.
    pub(crate) rests_on_absence: bool,
}

pub(super) struct Inspector<'a, 's> {
    pub(super) session: &'a mut Session<'s>,
    pub(super) program: &'a Program,
    pub(super) data: &'a Data,
    pub(super) known: &'a HashSet<String>,
    pub(super) mentions: &'a [Mention],
}

impl Inspector<'_, '_> {
    /// Checks each name and value on its own.
    pub(super) fn names(&mut self) -> Vec<Doubt> {
        let mentions = self.mentions;
        let named: HashSet<&str> = mentions.iter().flat_map(Mention::names).collect();
        let doubts = mentions.iter().filter_map(|mention| match &mention.atom {
            Atom::Event(name) => self.event(mention, name, &named),
            Atom::Threshold(test) => self.odd_values(mention, test, mention.span),
            Atom::Value(node, Requirement::Spelling) if !self.is_misspelt(node.attribute()?) => {
                None
            }
            Atom::Value(node, requirement) => {
                let (name, needs_value) = (node.attribute()?, *requirement >= Requirement::Numbers);
                let doubt = self.attribute(mention, name, needs_value, &named);
                doubt.or_else(|| self.unfit_values(mention, name, *requirement))
            }
            Atom::Comparison(test, right) => {
                let needs_value = !matches!(test.literal, Literal::Text(_));
                self.attribute(mention, &test.attribute, needs_value, &named).or_else(
                    || match &test.literal {
                        Literal::Text(text) => self.text(mention, test, (text, *right), &named),
                        _ => self.odd_values(mention, test, *right),
                    },
                )
            }
        });
        doubts.take(MAX_DOUBTS).collect()
    }

    /// Checks how `rules` combine their names. If `is_claim`, the rules are evaluated at a trace's
    /// first step. If `is_question`, their trigger selects the steps to measure.
    pub(super) fn shapes(
        &mut self,
        rules: &[Rule],
        is_claim: bool,
        is_question: bool,
    ) -> Vec<Doubt> {
        let written = self.mentions.iter().filter(|it| !matches!(it.atom, Atom::Threshold(_)));
        let written: HashMap<Node, &Mention> = written.rev().map(|it| (it.node(), it)).collect();
        let has_comparison = written.keys().any(|node| node.attribute().is_some());
        let mut doubts = Vec::new();
        for rule in rules.iter().filter(|_| !written.is_empty()) {
            if has_comparison {
                let misplaced = self.misplaced_attributes(&rule.formula, &written);
                doubts.extend(misplaced.into_iter().map(Doubt::of_absence));
            }
            if has_comparison && is_claim {
                let at_start = shapes::comparisons_at_start(&rule.formula);
                doubts.extend(
                    at_start
                        .filter_map(|node| self.missing_at_first_step(written.get(node)?))
                        .map(Doubt::of_absence),
                );
            }
            let mut is_absent = |node: &Node| written.contains_key(node) && self.is_absent(node);
            let mut absent = shapes::absent_in_conditions(&rule.formula, &mut is_absent);
            let triggers = rule.trigger.iter().chain(&rule.inner_triggers);
            absent.extend(triggers.filter_map(|it| shapes::absent_in(it, &mut is_absent)));
            let never = if is_question { "this holds at no step" } else { "the rule never fires" };
            doubts.extend(
                absent
                    .into_iter()
                    .take(MAX_DOUBTS)
                    .map(|it| self.absence_doubt(never, written[it]).of_absence()),
            );
            if doubts.len() >= MAX_DOUBTS {
                break;
            }
        }
        doubts
    }

    /// Finds an event that `by` drops entirely, because none of its steps has one of the `keys`
    /// that the traces were split by.
    pub(super) fn dropped_by_split<'k>(
        &mut self,
        mut keys: impl Iterator<Item = &'k String>,
    ) -> Option<Doubt> {
        keys.find_map(|key| {
            let coverage = self.data.coverage(self.session, key);
            let is_on_steps = !coverage.has_trace && !coverage.events.is_empty();
            self.mentions.iter().filter(|_| is_on_steps).find_map(|mention| {
                let Atom::Event(name) = &mention.atom else { return None };
                let is_kept = coverage.events.iter().any(|it| self.data.are_one_event(name, it));
                if is_kept || !self.data.has_event(name) || self.known.contains(&**name) {
                    return None;
                }
                let (event, key) = (spelt(name), spelt(key));
                let cause = format!(
                    "no `{event}` step has the attribute `{key}`, so `by` leaves them all out"
                );
                let hint = "give those steps that attribute, or relate the steps with `as`";
                let warning = Diagnostic::warning(mention.span, cause).hint(hint);
                Some(Doubt::new(mention, name, warning).of_absence())
            })
        })
    }

    /// Whether the data lacks `attribute`, but has an attribute with a similar name.
    fn is_misspelt(&self, attribute: &str) -> bool {
        !self.data.has_attribute(attribute)
            && find_near(attribute, self.data.attributes()).is_some()
    }

    fn event(&mut self, mention: &Mention, name: &str, named: &HashSet<&str>) -> Option<Doubt> {
        if self.known.contains(name) {
            return None;
        }
        if !self.data.has_event(name) {
            if self.data.has_truth(self.session, name) {
                let cause = format!("`{}` is an attribute, and not an event", spelt(name));
                let test = format!("({} == true)", self.program.spell(name));
                let warning = Diagnostic::warning(mention.span, cause);
                return Some(Doubt::new(mention, name, warning.suggest(Some(test))));
            }
            let near = self.data.near_event(self.session, name)?;
            let cause =
                format!("the data has no event `{}`, but has `{}`", spelt(name), spelt(&near));
            let warning = Diagnostic::warning(mention.span, cause);
            return Some(Doubt::new(
                mention,
                name,
                warning.suggest(Some(self.program.spell(&near))),
            ));
        }
        // If the formula names every spelling, its author knows about them all.
        let other = self.data.other_spellings(name).find(|other| !named.contains(other))?;
        let cause = format!("the data spells `{}` also as `{}`", spelt(name), spelt(other));
        let both = format!("({} | {})", self.program.spell(name), self.program.spell(other));
        let is_letter_case = name.to_lowercase() == other.to_lowercase();
        let hint = match is_letter_case {
            true => "if they are one event, give `load` the option `ignore_case: true`".into(),
            false => format!("if they are one event, write `{both}`"),
        };
        let warning = Diagnostic::warning(mention.span, cause).hint(hint);
        let warning = warning.fix(Fix::replace(mention.span, both));
        Some(Doubt { is_letter_case, ..Doubt::new(mention, name, warning) })
    }

    /// Checks an attribute that a formula reads. If it `needs_value`, markers for missing values,
    /// such as `NA`, do not count as values.
    fn attribute(
        &mut self,
        mention: &Mention,
        attribute: &str,
        needs_value: bool,
        named: &HashSet<&str>,
    ) -> Option<Doubt> {
        let shown = spelt(attribute);
        if self.known.contains(attribute) {
            return None;
        }
        let warning = |cause: String| Diagnostic::warning(mention.span, cause);
        let presence = self.data.presence(self.session, attribute);
        let warning = if !presence.has_any {
            // The name may be a text value whose quotes were forgotten.
            let mut others = self.mentions.iter().filter(|it| it.statement == mention.statement);
            let is_value = matches!(mention.atom, Atom::Value(..))
                && others.any(|it| {
                    let of = it
                        .node()
                        .attribute()
                        .map(|it| self.data.find_value(self.session, it, attribute));
                    matches!(of.as_deref(), Some(ValueMatch::Exact(_)))
                });
            let near = nearest(attribute, self.data.attributes()).map(|it| self.program.spell(it));
            let term =
                ["time", "activity", "case"].contains(&attribute).then(|| format!("{attribute}()"));
            warning(format!("no trace has the attribute `{shown}`"))
                .suggest(is_value.then(|| quoted(attribute)).or(term).or(near))
        } else if needs_value && !presence.has_present {
            warning(format!("every value of `{shown}` is marked as missing"))
        } else {
            let case_variant = Option::clone(&self.data.case_variant(self.session, attribute));
            let case_variant =
                case_variant.filter(|case_variant| !named.contains(case_variant.as_str()))?;
            warning(format!(
                "the data spells the attribute `{shown}` also as `{}`",
                spelt(&case_variant)
            ))
            .hint("if they are one attribute, compare both, joined with `|`")
        };
        let rests_on_absence = !presence.has_present && !self.is_misspelt(attribute);
        Some(Doubt { rests_on_absence, ..Doubt::new(mention, attribute, warning) })
    }

    /// Checks a comparison that reads only first steps. It gets a doubt if no first step has its
    /// attribute.
    fn missing_at_first_step(&mut self, mention: &Mention) -> Option<Doubt> {
        let node = mention.node();
        let attribute = node.attribute()?;
        let coverage = self.data.coverage(self.session, attribute);
        if coverage.has_trace || coverage.has_first_step || self.known.contains(attribute) {
            return None;
        }
        let cause = format!(
            "this reads only first steps, and none has the attribute `{}`, which is on `{}`",
            spelt(attribute),
            spelt(coverage.events.first()?)
        );
        let hint = "to look at every step, put the condition inside `G(…)` or `F(…)`";
        Some(Doubt::new(mention, attribute, Diagnostic::warning(mention.span, cause).hint(hint)))
    }

    /// Finds comparisons that apply only to events whose steps never have the compared attribute.
    fn misplaced_attributes(
        &mut self,
        formula: &Formula,
        written: &HashMap<Node, &Mention>,
    ) -> Vec<Doubt> {
        let doubt = |(test, events): (u32, Vec<u32>)| {
            let (attribute, mention) = (formula[test].attribute()?, written.get(&formula[test])?);
            let coverage = self.data.coverage(self.session, attribute);
            let names = events.iter().filter_map(|&id| match &formula[id] {
                Node::Proposition(name) if self.data.has_event(name) => Some(&**name),
                _ => None,
            });
            let names: Vec<_> = names.collect();
            let carries =
                |name: &&str| coverage.events.iter().any(|it| self.data.are_one_event(name, it));
            if coverage.has_trace || self.known.contains(attribute) || names.iter().any(carries) {
                return None;
            }
            let (event, carrier) = (spelt(names.first()?), spelt(coverage.events.first()?));
            let cause = format!(
                "no `{event}` step has the attribute `{}`, which is on `{carrier}`",
                spelt(attribute)
            );
            let hint = "to read it at another step, name that with `as`, or use `previous`";
            Some(Doubt::new(
                mention,
                attribute,
                Diagnostic::warning(mention.span, cause).hint(hint),
            ))
        };
        shapes::comparisons_at_events(formula)
            .into_iter()
            .filter_map(doubt)
            .take(MAX_DOUBTS)
            .collect()
    }

    /// Whether `node` names an event, an attribute or a text value that the data lacks and that is
    /// not declared `known`.
    fn is_absent(&mut self, node: &Node) -> bool {
        match node {
            Node::Proposition(name) => !self.known.contains(&**name) && !self.data.has_event(name),
            Node::Comparison(test) => match (test.relation, &test.literal) {
                (Relation::Equal, Literal::Text(text)) => {
                    !self.known.contains(text.as_str())
                        && self.data.has_attribute(&test.attribute)
                        && !matches!(
                            *self.data.find_value(self.session, &test.attribute, text),
                            ValueMatch::Exact(_)
                        )
                }
                _ => false,
            },
            _ => node
                .attribute()
                .is_some_and(|name| !self.known.contains(name) && !self.data.has_attribute(name)),
        }
    }

    /// The doubt about a name or value that the data lacks. The `effect` starts the message.
    fn absence_doubt(&self, effect: &str, mention: &Mention) -> Doubt {
        let warning = |span, why| Diagnostic::warning(span, format!("{effect}, as {why}"));
        match &mention.atom {
            Atom::Event(name) => {
                let near = nearest(name, self.data.events()).map(|near| self.program.spell(near));
                let why = format!("the data has no event `{}`", spelt(name));
                Doubt::new(mention, name, warning(mention.span, why).suggest(near))
            }
            Atom::Comparison(test, right) => {
                let Literal::Text(text) = &test.literal else {
                    unreachable!("only a text is absent")
                };
                let why = format!("`{}` is never {}", spelt(&test.attribute), brief(text));
                Doubt::new(mention, text, warning(*right, why))
            }
            Atom::Value(node, _) => {
                let name = node.attribute().unwrap_or_default();
                let why = format!("no trace has the attribute `{}`", spelt(name));
                Doubt::new(mention, name, warning(mention.span, why))
            }
            Atom::Threshold(_) => unreachable!("a threshold is never absent"),
        }
    }
}

impl Doubt {
    pub(super) fn new(mention: &Mention, name: &str, warning: Diagnostic) -> Self {
        Self { name: Some(name.into()), ..Self::about(mention.statement, warning) }
    }

    pub(super) fn about(statement: StatementId, warning: Diagnostic) -> Self {
        Self {
            warning: warning.in_file(statement.file),
            name: None,
            statement,
            is_letter_case: false,
            rests_on_absence: false,
        }
    }

    pub(super) fn of_absence(self) -> Self {
        Self { rests_on_absence: true, ..self }
    }

    pub fn cause(&self) -> &str {
        &self.warning.message
    }
}

pub(super) fn brief(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARACTERS) {
        Some((cut, _)) => quoted(&format!("{}…", &text[..cut])),
        None => quoted(text),
    }
}
