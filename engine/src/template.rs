//! Templates are formulae with parameters. This module substitutes their arguments.
//!
//! In a template's formula, each parameter is a placeholder: a proposition with a name that no data
//! has, or a negative end of a bound. An argument is interpreted separately at each use of its
//! parameter, so `fd` can become an event in one place and an attribute in another.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use spoor_dsl::{Distance, Number, bound_between};
use spoor_model::{
    Arena, Bound, Calendar, EvalError, Formula, Literal, Measure, Node, NodeId, Role, Term,
    check_pattern, fresh_name, spelling,
};

use crate::fault::Fault;
use crate::rule::Template;

/// The first character of a placeholder's name. It is a Unicode noncharacter, which no real name
/// contains.
const PLACEHOLDER_MARK: char = '\u{FFFF}';

/// An argument in a call of a template.
#[derive(Clone, Copy)]
pub(crate) struct Argument {
    /// The argument's node. For a word or a string, this is the proposition with that name.
    pub(crate) node: NodeId,
    pub(crate) written: Written,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Written {
    /// A name that is not declared.
    Word,
    String,
    Other,
}

/// The index of an argument that does not suit its parameter, and the error.
pub(crate) type ArgumentError = (usize, Fault);

/// A template with its arguments substituted.
pub(crate) struct Instance {
    pub(crate) root: NodeId,
    pub(crate) trigger: Option<NodeId>,
    /// For each argument, true if it was used as a formula somewhere, or was not used at all.
    pub(crate) are_formulae: Vec<bool>,
}

struct Substitution<'a> {
    template: &'a Template,
    arena: &'a mut Arena,
    arguments: &'a [Argument],
    /// Fresh names for the template's named steps whose names also occur in an argument.
    renamed: HashMap<Arc<str>, Arc<str>>,
    /// For each argument, whether it was used as a formula, and whether it was used as anything
    /// else.
    uses: Vec<[bool; 2]>,
}

impl Template {
    /// The name of the placeholder proposition for the parameter at `index`.
    pub(crate) fn placeholder(index: usize) -> String {
        format!("{PLACEHOLDER_MARK}{index}")
    }

    /// The placeholder for the parameter at `index`, where it is an end of a bound.
    pub(crate) fn open_end(index: usize) -> Distance {
        (Measure::Steps, -1 - index as i64)
    }

    pub(crate) fn instantiate(
        &self,
        arena: &mut Arena,
        arguments: &[Argument],
    ) -> Result<Instance, ArgumentError> {
        let mut substitution = Substitution::new(self, arena, arguments);
        let root = substitution.apply(&self.rule.formula)?;
        let trigger = self.rule.trigger.as_ref().map(|it| substitution.apply(it)).transpose()?;
        let are_formulae =
            substitution.uses.iter().map(|&[formula, other]| formula || !other).collect();
        Ok(Instance { root, trigger, are_formulae })
    }

    /// Replaces the placeholders in `formula`, which is part of this template, with the parameters'
    /// names. Returns `None` if a parameter is used as a bound, a pattern or a date.
    pub fn with_names(&self, formula: &Formula) -> Option<Formula> {
        let mut arena = Arena::new();
        let word =
            |name: &String| Argument { node: arena.proposition(name), written: Written::Word };
        let words: Vec<_> = self.parameters.iter().map(word).collect();
        let root = Substitution::new(self, &mut arena, &words).apply(formula).ok()?;
        Some(arena.extract(root))
    }

    /// The template's whole formula, after [`Self::with_names`].
    pub fn formula(&self) -> Option<Formula> {
        self.with_names(&self.rule.formula)
    }

    /// The template's formula as Spoor prints it, or else its source text.
    pub fn text(&self) -> String {
        self.formula().map_or_else(|| self.source.clone(), |formula| formula.to_string())
    }

    /// The template's [`Self::reading`] for these events, safe to print.
    pub(crate) fn reading_of(&self, events: &[impl AsRef<str>]) -> Option<String> {
        let names: Vec<_> = events.iter().map(|it| spelling::name(it.as_ref()).into()).collect();
        self.reading(&names).map(|text| spelling::visible(&text))
    }

    /// The template's documentation with `arguments` in place of the parameters. Returns `None`
    /// unless the documentation names every parameter.
    pub fn reading(&self, arguments: &[String]) -> Option<String> {
        let text = self.documentation.as_ref()?;
        let argument =
            |word: &str| arguments.get(self.parameters.iter().position(|name| name == word)?);
        let parts = text.split('`').enumerate();
        let filled = parts.map(|(index, part)| {
            argument(part).filter(|_| index % 2 == 1).map_or(part, String::as_str)
        });
        self.parameters
            .iter()
            .all(|name| text.contains(&format!("`{name}`")))
            .then(|| filled.collect())
    }
}

/// Builds a bound from its ends, either of which may be a parameter's placeholder.
pub(crate) fn bound(low: Option<Distance>, high: Option<Distance>) -> Result<Bound, &'static str> {
    let (open, given): (Vec<_>, Vec<_>) = low.into_iter().chain(high).partition(|end| end.1 < 0);
    if open.is_empty() {
        return bound_between(low, high);
    }
    let measure = given.first().map_or(Measure::Steps, |end| end.0);
    Ok(Bound { measure, low: low.map_or(0, |end| end.1), high: high.map(|end| end.1) })
}

/// Whether an end of the node's bound is still a placeholder, so that the node cannot be evaluated.
pub(crate) fn has_open_bound(node: &Node) -> bool {
    node.bound().is_some_and(|bound| bound.low < 0 || bound.high.is_some_and(|high| high < 0))
}

/// Builds the text literal for a string in this `role`. Fails if a pattern or a date is invalid.
pub(crate) fn text(text: &str, role: Role) -> Result<Node, Fault> {
    match role {
        Role::Pattern => check_pattern(text)?,
        Role::Date if Calendar::default().instant(text).is_none() => {
            return Err(EvalError::BadDate(spelling::quoted(text)).into());
        }
        _ => {}
    }
    Ok(Node::Term(Term::Literal(Literal::Text(text.into()).into())))
}

/// If `node` is a placeholder, the index of its parameter.
fn parameter(node: &Node) -> Option<usize> {
    let Node::Proposition(name) = node else { return None };
    name.strip_prefix(PLACEHOLDER_MARK)?.parse().ok()
}

fn step_name(node: &Node) -> Option<&Arc<str>> {
    match node {
        Node::Named(name, ..) | Node::Term(Term::Attribute { step: Some(name), .. }) => Some(name),
        _ => None,
    }
}

impl<'a> Substitution<'a> {
    fn new(template: &'a Template, arena: &'a mut Arena, arguments: &'a [Argument]) -> Self {
        let formulae = [&template.rule.formula].into_iter().chain(&template.rule.trigger);
        let own: Vec<_> = formulae.flat_map(Formula::nodes).filter_map(step_name).collect();
        let roots: Vec<_> =
            arguments.iter().filter(|_| !own.is_empty()).map(|it| it.node).collect();
        let (given, _) = arena.extract_all(&roots);
        let given: HashSet<_> = given.iter().filter_map(step_name).collect();
        let mut taken: HashSet<Arc<str>> = given.iter().chain(&own).map(|&it| it.clone()).collect();
        let mut renamed = HashMap::new();
        for &name in own.iter().filter(|&name| given.contains(name)) {
            let new = renamed
                .entry(name.clone())
                .or_insert_with(|| fresh_name(name, |it| taken.contains(it)));
            taken.insert(new.clone());
        }
        Self { template, arena, arguments, renamed, uses: vec![[false; 2]; arguments.len()] }
    }

    fn apply(&mut self, formula: &Formula) -> Result<NodeId, ArgumentError> {
        let mut ids: Vec<NodeId> = Vec::with_capacity(formula.nodes().len());
        for node in formula.nodes() {
            let mut mismatch = None;
            let mut filled = node.map_by_role(|operand, role| match parameter(&formula[operand]) {
                Some(index) => self.read(index, role).unwrap_or_else(|fault| {
                    mismatch.get_or_insert((index, fault));
                    0
                }),
                None => ids[operand as usize],
            });
            mismatch.map_or(Ok(()), Err)?;
            if let Some(bound) = node.bound().filter(|_| has_open_bound(node)) {
                filled = filled.with_bound(self.bound(bound)?);
            }
            if let Node::Named(name, ..) | Node::Term(Term::Attribute { step: Some(name), .. }) =
                &mut filled
            {
                *name = self.renamed.get(name).unwrap_or(name).clone();
            }
            ids.push(self.arena.add(filled));
        }
        match parameter(&formula[formula.root()]) {
            Some(index) => self.read(index, Role::Formula).map_err(|fault| (index, fault)),
            None => Ok(ids[formula.root() as usize]),
        }
    }

    /// Converts the argument at `index` to the node that a parameter in this `role` needs.
    fn read(&mut self, index: usize, role: Role) -> Result<NodeId, Fault> {
        let Argument { node: id, written } = self.arguments[index];
        let node = &self.arena[id];
        self.uses[index][usize::from(role != Role::Formula)] = true;
        let literal = |literal: Literal| Node::Term(Term::Literal(literal.into()));
        let read = match (role, node, written) {
            _ if parameter(node).is_some() => return Ok(id),
            (Role::Term | Role::Compared, Node::Term(_), _) => return Ok(id),
            (Role::Formula, Node::Term(_), _) => return Err(self.mismatch(index, "a formula")),
            (Role::Formula, ..) => return Ok(id),
            (
                Role::Compared | Role::Pattern | Role::Date,
                Node::Proposition(name),
                Written::String,
            ) => text(name, role)?,
            (Role::Pattern | Role::Date, ..) => return Err(self.mismatch(index, "a string")),
            (_, Node::Proposition(name), Written::Word | Written::String) => {
                Node::Term(Term::Attribute { step: None, name: name.clone() })
            }
            (Role::Compared, Node::True | Node::False, _) => {
                literal(Literal::Truth(*node == Node::True))
            }
            _ => return Err(self.mismatch(index, "a value")),
        };
        Ok(self.arena.add(read))
    }

    fn bound(&mut self, open: Bound) -> Result<Bound, ArgumentError> {
        let mut last = 0;
        let mut end = |end: i64| {
            let Ok(index) = usize::try_from(-1 - end) else { return Ok((open.measure, end)) };
            (last, self.uses[index][1]) = (index, true);
            let node = &self.arena[self.arguments[index].node];
            let number = match node {
                Node::Term(Term::Literal(literal)) => literal.to_string().parse::<Number>().ok(),
                _ => None,
            };
            let distance = number.map(|number| number.distance().map_err(Fault::new));
            (parameter(node).map(|outer| Ok(Template::open_end(outer))).or(distance))
                .unwrap_or_else(|| Err(self.mismatch(index, "a bound such as 5 or 1.5h")))
                .map_err(|fault| (index, fault))
        };
        let low = Some(open.low).filter(|&low| low != 0).map(&mut end).transpose()?;
        let high = open.high.map(&mut end).transpose()?;
        bound(low, high).map_err(|cause| (last, Fault::new(cause)))
    }

    fn mismatch(&self, index: usize, wanted: &str) -> Fault {
        let Template { name, parameters, .. } = self.template;
        Fault::new(format!("expected {wanted}"))
            .hint(format!("that is how `{name}` uses its parameter `{}`", parameters[index]))
    }
}
