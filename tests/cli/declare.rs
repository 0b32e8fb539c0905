//! The conditions in `.decl` files, compared with a direct implementation of their definition.

use std::fmt::Write;

use spoor_model::rng::Rng;

use crate::sandbox::Sandbox;

#[derive(Clone, Copy)]
struct Event {
    activity: &'static str,
    minute: usize,
    x: Option<usize>,
    y: Option<usize>,
}

/// A condition, and whether an activation and a target meet it.
type Condition = (&'static str, fn(Event, Event) -> bool);

const NONE: Condition = ("", |_, _| true);
const SAME: Condition = ("same x", |a, t| both(a.x, t.x, |a, t| a == t));
const DIFFERENT: Condition = ("different as", |a, t| both(a.y, t.y, |a, t| a != t));

const ACTIVATIONS: [Condition; 4] = [
    NONE,
    NONE,
    ("A.x > 0", |a, _| a.x > Some(0)),
    ("A.x <= A.as", |a, _| both(a.x, a.y, |x, y| x <= y)),
];

const TARGETS: [Condition; 7] = [
    NONE,
    SAME,
    DIFFERENT,
    ("T.x > 0", |_, t| t.x > Some(0)),
    ("T.x >= A.as", |a, t| both(t.x, a.y, |x, y| x >= y)),
    ("(T.x + 1) * 2 > A.x * 3", |a, t| both(t.x, a.x, |t, a| (t + 1) * 2 > a * 3)),
    ("not (same x) or A.as = 1", |a, t| !SAME.1(a, t) || a.y == Some(1)),
];

fn both(a: Option<usize>, b: Option<usize>, test: fn(usize, usize) -> bool) -> bool {
    a.zip(b).is_some_and(|(a, b)| test(a, b))
}

const WITH_TARGET: &str = "Responded Existence, Response, Alternate Response, Chain Response, \
    Precedence, Alternate Precedence, Chain Precedence, Not Responded Existence, Not Response, \
    Not Precedence, Not Chain Response, Not Chain Precedence";
const MUTUAL: &str = "Co-Existence, Succession, Alternate Succession, Chain Succession, \
    Not Co-Existence, Not Succession, Not Chain Succession";
const COUNTING: &str = "Existence1, Existence2, Existence4, Absence1, Absence2, Exactly1, Exactly3";

#[derive(Clone, Copy)]
struct Constraint<'a> {
    template: &'a str,
    activities: [&'static str; 2],
    activation: Condition,
    target: Condition,
    minutes: Option<(usize, usize)>,
}

impl Constraint<'_> {
    fn line(&self) -> String {
        let Self { template, activities: [a, b], activation, target, minutes } = *self;
        let time = minutes.map_or_else(String::new, |(low, high)| format!("{low},{high},m"));
        match COUNTING.contains(template) {
            true => format!("{template}[{a}] |{} |{time}\n", activation.0),
            false => format!("{template}[{a}, {b}] |{} |{} |{time}\n", activation.0, target.0),
        }
    }

    fn is_in_time(&self, a: Event, b: Event) -> bool {
        self.minutes.is_none_or(|(low, high)| (low..=high).contains(&a.minute.abs_diff(b.minute)))
    }

    /// Whether each activation is fulfilled. Without a target, the whole trace is the only
    /// activation.
    fn outcomes(&self, trace: &[Event]) -> Vec<bool> {
        let (template, [a, b]) = (self.template, self.activities);
        let count = |activity| {
            let fits = |it: Event| self.activation.1(it, it) && self.is_in_time(trace[0], it);
            trace.iter().filter(|it| it.activity == activity && fits(**it)).count()
        };
        let halves = |word, halves: [(&str, [&'static str; 2]); 2]| {
            let outcomes = halves.map(|(half, activities)| {
                let template = &template.replace(word, half);
                Constraint { template, activities, ..*self }.outcomes(trace)
            });
            outcomes.concat()
        };
        let (title, last) = template.split_at(template.len() - 1);
        match (title, last.parse::<usize>()) {
            ("Existence", Ok(n)) => vec![count(a) >= n],
            ("Absence", Ok(n)) => vec![count(a) < n],
            ("Exactly", Ok(n)) => vec![count(a) == n],
            _ if template == "Choice" => vec![count(a) + count(b) > 0],
            _ if template == "Exclusive Choice" => vec![(count(a) > 0) != (count(b) > 0)],
            _ if template.ends_with("Succession") => {
                halves("Succession", [("Response", [a, b]), ("Precedence", [a, b])])
            }
            _ if template.ends_with("Co-Existence") => {
                halves("Co-", [("Responded ", [a, b]), ("Responded ", [b, a])])
            }
            _ => self.outcomes_with_target(trace),
        }
    }

    fn outcomes_with_target(&self, trace: &[Event]) -> Vec<bool> {
        let (template, [a, b]) = (self.template, self.activities);
        let (own, other) = if template.ends_with("Precedence") { (b, a) } else { (a, b) };
        let fires = |i: usize| trace[i].activity == own && self.activation.1(trace[i], trace[i]);
        let reaches = |i: usize, j: usize| match template {
            "Response" => i <= j,
            "Precedence" => j <= i,
            "Not Response" => i < j,
            "Not Precedence" => j < i,
            "Alternate Response" => i < j && !(i + 1..j).any(fires),
            "Alternate Precedence" => j <= i && !(j..i).any(fires),
            "Chain Response" | "Not Chain Response" => j == i + 1,
            "Chain Precedence" | "Not Chain Precedence" => j + 1 == i,
            _ => true,
        };
        let has_target = |i: usize| {
            let fits = |it: Event| self.target.1(trace[i], it) && self.is_in_time(trace[i], it);
            (0..trace.len()).any(|j| reaches(i, j) && trace[j].activity == other && fits(trace[j]))
        };
        let activations = (0..trace.len()).filter(|&i| fires(i));
        activations.map(|i| has_target(i) != template.starts_with("Not ")).collect()
    }
}

fn random_trace(rng: &mut Rng) -> Vec<Event> {
    let (mut minute, values) = (0, [None, Some(0), Some(1), Some(1), Some(2)]);
    let events = (0..=rng.below(7)).map(|_| {
        minute += rng.below(3);
        let activity = rng.pick(&["O", "O", "S", "S", "c"]);
        Event { activity, minute, x: rng.pick(&values), y: rng.pick(&values) }
    });
    events.collect()
}

/// The activities are `O` and `S`, and an attribute is `as`, as these are also words of a spec.
#[test]
fn conditions_give_the_verdicts_of_their_definition() {
    let mut rng = Rng::new(1);
    let traces: Vec<_> = (0..150).map(|_| random_trace(&mut rng)).collect();
    let mut log = String::from("case,activity,timestamp,x,as\n");
    for (case, trace) in traces.iter().enumerate() {
        for Event { activity, minute, x, y } in trace {
            let [x, y] = [x, y].map(|it| it.map_or_else(String::new, |it| it.to_string()));
            writeln!(log, "{case},{activity},2024-01-01 10:{minute:02}:00,{x},{y}").unwrap();
        }
    }
    let mut constraints = Vec::new();
    for (templates, activations, targets) in [
        (WITH_TARGET, &ACTIVATIONS[..], &TARGETS[..]),
        (MUTUAL, &[NONE], &[NONE, SAME, DIFFERENT]),
        (COUNTING, &ACTIVATIONS, &[NONE]),
        ("Choice, Exclusive Choice", &ACTIVATIONS, &[NONE]),
    ] {
        for template in templates.split(", ") {
            for activities in [["O", "S"], ["O", "O"]] {
                for minutes in [None, Some((0, 0)), Some((0, 2)), Some((2, 3))] {
                    constraints.extend(targets.iter().map(|&target| {
                        let activation = rng.pick(activations);
                        Constraint { template, activities, activation, target, minutes }
                    }));
                }
            }
        }
    }
    let model: String = constraints.iter().map(Constraint::line).collect();
    let sandbox = Sandbox::with(&[("log.csv", &log), ("model.decl", &model)]);
    let ran = sandbox.run("spoor eval log.csv --formulas model.decl --format json").json();
    for (index, constraint) in constraints.iter().enumerate() {
        let (result, line) = (&ran["results"][index], constraint.line());
        let outcomes: Vec<_> = traces.iter().map(|trace| constraint.outcomes(trace)).collect();
        let verdicts: Vec<_> = outcomes.iter().map(|it| !it.contains(&false)).collect();
        assert_eq!(result["verdicts"], serde_json::json!(verdicts), "{line}");
        if !COUNTING.contains(constraint.template) {
            let vacuous = outcomes.iter().filter(|it| it.is_empty()).count();
            assert_eq!(result["vacuous"], vacuous, "{line}");
        }
    }
}

#[test]
fn a_model_is_read_with_any_line_ends_and_an_empty_one_is_no_pass() {
    let spec = "traces t { a }\nrules r = load(\"model.decl\")\nassert t satisfies r\n";
    let run = |model: &str| {
        Sandbox::with(&[("model.decl", model), ("spec.spoor", spec)]).run("spoor run spec.spoor")
    };
    for end in ["\n", "\r\n", "\r"] {
        let model = ["activity a", "activity b", "Response[a, b] | | |", ""].join(end);
        run(&model).ends_with(1).says("a at step 1 is never followed by b");
    }
    for model in ["", "activity a\n"] {
        run(model).ends_with(1).says("not checked: the model has no constraints");
    }
}
