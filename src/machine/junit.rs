//! JUnit XML: a suite for each spec, and a test for each assertion and each error.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use spoor_dsl::{Keyword, Severity};
use spoor_engine::Run;
use spoor_model::spelling::visible;

use super::{LocatedDiagnostic, Spec};
use crate::{ci_log, terminal};

struct Suite {
    path: String,
    tests: Vec<Test>,
}

struct Test {
    name: String,
    /// `None` if it passed.
    problem: Option<Problem>,
}

struct Problem {
    /// `failure`, `error` or `skipped`.
    element: &'static str,
    message: String,
    details: String,
}

pub(crate) fn report(specs: &[Spec]) -> io::Result<String> {
    let suites: Vec<_> = specs.iter().map(suite).collect();
    let total = |element| suites.iter().map(|it| it.count(element)).sum::<usize>().to_string();
    let tests: usize = suites.iter().map(|suite| suite.tests.len()).sum();
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 4);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    // The schema allows `skipped` on a suite, but not here.
    xml.create_element("testsuites")
        .with_attribute(("name", "spoor"))
        .with_attribute(("tests", &*tests.to_string()))
        .with_attribute(("failures", &*total("failure")))
        .with_attribute(("errors", &*total("error")))
        .write_inner_content(|xml| suites.iter().try_for_each(|suite| suite.write(xml)))?;
    Ok(ci_log::escape_markup(&String::from_utf8_lossy(&xml.into_inner())) + "\n")
}

fn suite(spec: &Spec) -> Suite {
    let mut errors = spec.diagnostics();
    errors.retain(|placed| placed.diagnostic.severity == Severity::Error);
    let path = spec.run().map(|run| run.program.root().path.to_string_lossy().into_owned());
    let path = path.or_else(|| errors.first().map(|error| error.path.clone())).unwrap_or_default();
    let tests = spec.run().into_iter().flat_map(assertions).chain(errors.iter().map(error));
    Suite { path, tests: tests.collect() }
}

fn assertions(run: &Run) -> impl Iterator<Item = Test> {
    let assertions =
        run.results().filter(|&(id, _)| run.program.statement(id).keyword == Keyword::Assert);
    assertions.map(|(id, outcome)| {
        let problem = match (outcome.passed(), run.failure(id)) {
            (_, Some(failure)) => {
                let details = terminal::details(&run.details(id), Some(run), 0);
                let mut details = anstream::adapter::strip_str(&details).to_string();
                details.extend(failure.hint.map(|hint| format!("hint: {hint}\n")));
                Some(Problem { element: "failure", message: failure.message, details })
            }
            (Some(_), None) => None,
            (None, None) => Some(Problem {
                element: "skipped",
                message: "not run, because of an error".into(),
                details: String::new(),
            }),
        };
        Test { name: run.heading(id, 200), problem }
    })
}

fn error(placed: &LocatedDiagnostic) -> Test {
    let message = placed.diagnostic.message.clone();
    Test {
        name: format!("{}:{}:{}", placed.path, placed.start.0, placed.start.1),
        problem: Some(Problem { element: "error", message, details: placed.text() }),
    }
}

// All text goes through `visible`, which escapes the characters that XML cannot hold.
impl Suite {
    fn count(&self, element: &str) -> usize {
        let problems = self.tests.iter().flat_map(|test| &test.problem);
        problems.filter(|problem| problem.element == element).count()
    }

    fn write(&self, xml: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let path = visible(&self.path);
        xml.create_element("testsuite")
            .with_attribute(("name", &*path))
            .with_attribute(("tests", &*self.tests.len().to_string()))
            .with_attribute(("skipped", &*self.count("skipped").to_string()))
            .with_attribute(("errors", &*self.count("error").to_string()))
            .with_attribute(("failures", &*self.count("failure").to_string()))
            .write_inner_content(|xml| self.tests.iter().try_for_each(|it| it.write(&path, xml)))?;
        Ok(())
    }
}

impl Test {
    fn write(&self, class: &str, xml: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let test = xml
            .create_element("testcase")
            .with_attributes([("name", &*visible(&self.name)), ("classname", class)]);
        let Some(Problem { element, message, details }) = &self.problem else {
            return test.write_empty().map(drop);
        };
        let details = details.split('\n').map(visible).collect::<Vec<_>>().join("\n");
        test.write_inner_content(|xml| {
            let problem =
                xml.create_element(*element).with_attribute(("message", &*visible(message)));
            problem.write_text_content(BytesText::new(&details)).map(drop)
        })?;
        Ok(())
    }
}
