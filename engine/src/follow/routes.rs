//! Finds the assertions that can be followed, and the selections between each assertion and its
//! log. This reads no data.

use hashbrown::HashSet;
use spoor_dsl::syntax::{Body, ExprId, ExprKind};
use spoor_dsl::{FileId, Function, Keyword, Meaning, Program, StatementId, Verb};

/// An expression in a statement.
pub(super) type Site = (StatementId, ExprId);

/// An assertion whose traces are derived from a log by selections alone.
pub(super) struct Route {
    pub(super) assertion: StatementId,
    pub(super) load: Site,
    /// The selections in the order in which they apply, each with its formula or its keys.
    pub(super) selections: Vec<(SelectionKind, Site)>,
    pub(super) is_ongoing: bool,
    pub(super) rules: ExprId,
    pub(super) wanted: bool,
}

#[derive(Clone, Copy)]
pub(super) enum SelectionKind {
    Where,
    Without,
    Before,
    By,
}

/// The routes of the root file. Also returns each of its other assertions and `show` statements,
/// with the reason why it cannot be followed.
pub(super) fn routes(program: &Program) -> (Vec<Route>, Vec<(StatementId, String)>) {
    let (mut routes, mut others) = (Vec::new(), Vec::new());
    for (id, statement) in program.statements(FileId::ROOT) {
        let found = match statement.body {
            Body::Assert {
                left,
                right: Some((verb @ (Verb::Satisfies | Verb::Violates), rules)),
            } => route(program, id, left, rules, verb == Verb::Satisfies),
            Body::Assert { right: Some(_), .. } => {
                Err("it is about formulae, and reads no log".into())
            }
            Body::Assert { .. } => Err("it is a claim about a whole log".into()),
            _ if statement.keyword == Keyword::Show => Err("only assertions are followed".into()),
            _ => continue,
        };
        match found {
            Ok(route) => routes.push(route),
            Err(why) => others.push((id, why)),
        }
    }
    let mut set_aside =
        |routes: &mut Vec<Route>, why: &str, is_finished: &dyn Fn(&Route) -> bool| {
            others.extend(
                routes.extract_if(.., |it| is_finished(it)).map(|it| (it.assertion, why.into())),
            );
        };
    let learns_from_itself =
        |it: &Route| loads_under(program, it.formulae().collect()).contains(&it.load);
    set_aside(
        &mut routes,
        "its rules are learned from the whole of its own log",
        &learns_from_itself,
    );
    let finished = loads_under(program, routes.iter().flat_map(Route::formulae).collect());
    let why =
        "another assertion's rules are learned from its log, which therefore counts as finished";
    set_aside(&mut routes, why, &|it| finished.contains(&it.load));
    others.sort();
    (routes, others)
}

impl Route {
    pub(super) fn formulae(&self) -> impl Iterator<Item = Site> {
        self.selections.iter().map(|it| it.1).chain([(self.assertion, self.rules)])
    }
}

fn route(
    program: &Program,
    assertion: StatementId,
    traces: ExprId,
    rules: ExprId,
    wanted: bool,
) -> Result<Route, String> {
    let (mut site, mut selections, mut is_ongoing) = ((assertion, traces), Vec::new(), false);
    loop {
        let (id, expr) = site;
        let mut select = |kind, traces, by| {
            selections.insert(0, (kind, (id, by)));
            (id, traces)
        };
        site = match (&program.statement(id).exprs[expr].kind, program.checked(id).meanings[expr]) {
            (&ExprKind::Where(traces, formula), _) => select(SelectionKind::Where, traces, formula),
            (&ExprKind::Without(traces, formula), _) => {
                select(SelectionKind::Without, traces, formula)
            }
            (&ExprKind::By(traces, keys), _) => select(SelectionKind::By, traces, keys),
            (_, Meaning::Declaration(declaration)) => match program.statement(declaration).body {
                Body::Value(value) => (declaration, value),
                _ => return Err("its traces are typed in, and come from no log".into()),
            },
            (ExprKind::Call(_, arguments), Meaning::Builtin(Function::Before)) => {
                select(SelectionKind::Before, arguments[0].value, arguments[1].value)
            }
            (ExprKind::Call(_, arguments), Meaning::Builtin(Function::Ongoing)) => {
                is_ongoing = true;
                (id, arguments[0].value)
            }
            (_, Meaning::Builtin(Function::Load)) => {
                return Ok(Route { assertion, load: site, selections, is_ongoing, rules, wanted });
            }
            (ExprKind::Call(name, _), _) => {
                return Err(format!("`{}` needs all its traces at once", name.text));
            }
            _ => return Err("its traces come from no log".into()),
        };
    }
}

/// The `load`s that these expressions depend on.
pub(super) fn loads_under(program: &Program, mut pending: Vec<Site>) -> HashSet<Site> {
    let (mut loads, mut seen) = (HashSet::new(), HashSet::new());
    while let Some((id, expr)) = pending.pop() {
        let operands = program.statement(id).exprs[expr].kind.operands();
        pending.extend(operands.into_iter().map(|operand| (id, operand)));
        match program.checked(id).meanings[expr] {
            Meaning::Builtin(Function::Load) => _ = loads.insert((id, expr)),
            Meaning::Declaration(other) if seen.insert(other) => {
                match program.statement(other).body {
                    Body::Value(value) | Body::Formula { body: value, .. } => {
                        pending.push((other, value))
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    loads
}
