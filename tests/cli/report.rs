//! `spoor report`: where the page goes, and how the command ends.

use crate::sandbox::Sandbox;

const PENDING: &str = "traces t { req; busy }\nassert t satisfies G(req -> F grant)\n";

#[test]
fn the_page_goes_beside_the_spec_or_where_it_is_told() {
    let sandbox = Sandbox::with(&[("specs/a.spoor", "traces t { a }\nassert t satisfies a\n")]);
    sandbox.run("spoor report specs/a.spoor").ends_with(0).says("wrote specs/a.html");
    sandbox.run("spoor report specs/a.spoor --output b.html").ends_with(0);
    let page = sandbox.read("specs/a.html");
    assert!(page.starts_with("<!DOCTYPE html>") && page.contains("1 assertion passed"));
    assert_eq!(sandbox.read("b.html"), page);
    assert_eq!(sandbox.run("spoor report specs/a.spoor -o -").ends_with(0).stdout, page);
    sandbox.run("spoor report - < specs/a.spoor").ends_with(0).says("</html>");
    assert_eq!(sandbox.files(), ["b.html", "specs/a.html", "specs/a.spoor"]);
}

#[test]
fn failures_and_errors_are_on_the_page_and_in_the_status() {
    let sandbox = Sandbox::with(&[("a.spoor", PENDING), ("b.spoor", "show nothing(1)\n")]);
    sandbox.run("spoor report a.spoor").ends_with(1);
    assert!(sandbox.read("a.html").contains("1 assertion failed"));
    sandbox.run("spoor report a.spoor --allow-pending").ends_with(0);
    assert!(sandbox.read("a.html").contains("(1 pending)"));
    sandbox.run("spoor report b.spoor").ends_with(2).says("there is no function");
    assert!(sandbox.read("b.html").contains("there is no function"));
}

#[test]
fn nothing_is_written_if_the_page_has_no_place() {
    let sandbox = Sandbox::with(&[("a.spoor", PENDING), ("b.html", PENDING)]);
    sandbox.run("spoor report a.spoor -o a.spoor").ends_with(2).says("cannot write a `.spoor`");
    sandbox.run("spoor report b.html").ends_with(2).says("will not write over it");
    sandbox.run("spoor report a.spoor -o no/a.html").ends_with(2).says("cannot write it");
    sandbox.run("spoor report missing.spoor").ends_with(2);
    assert_eq!(sandbox.files(), ["a.spoor", "b.html"]);
    assert_eq!([sandbox.read("a.spoor"), sandbox.read("b.html")], [PENDING; 2]);
}
