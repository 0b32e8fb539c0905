//! The part of a trace around one step.

use spoor_model::Trace;

use super::one_line;

/// The most characters of one step.
const STEP_WIDTH: usize = 60;

/// Steps in the syntax of a spec, without times. An ellipsis replaces omitted steps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Excerpt {
    pub before: String,
    /// The highlighted step. It is empty if no step is highlighted.
    pub marked: String,
    pub after: String,
}

impl Excerpt {
    /// About `width` characters around `step`, or from the start if there is no such step.
    pub fn new(trace: Trace<'_>, step: Option<usize>, width: usize) -> Self {
        if trace.is_empty() {
            return Self { before: "ends".into(), ..Self::default() };
        }
        let spell = |index| one_line(&trace.step(index).to_string(), STEP_WIDTH);
        let centre = step.map_or(0, |step| step.min(trace.len() - 1));
        let (mut before, mut middle, mut after) = (String::new(), spell(centre), String::new());
        let (mut first, mut end) = (centre, centre + 1);
        while (first > 0 || end < trace.len())
            && [&before, &middle, &after].map(|part| part.chars().count()).iter().sum::<usize>()
                < width
        {
            if first > 0 && (end == trace.len() || before.len() <= after.len()) {
                first -= 1;
                before = format!("{}; {before}", spell(first));
            } else {
                after += &format!("; {}", spell(end));
                end += 1;
            }
        }
        if first > 0 {
            before.insert_str(0, "…; ");
        }
        if end < trace.len() {
            after += "; …";
        }
        if step != Some(centre) {
            before += &std::mem::take(&mut middle);
        }
        Self { before, marked: middle, after }
    }
}
