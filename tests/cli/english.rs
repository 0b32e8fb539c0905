//! Formulae in words, as a list of rules shows them.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

/// Deadlines, values, counts and named steps.
const MEASURED: &str = r#"
G(request -> F[..20s] reply)
G(reply -> O[..1m] request)
G(retry -> since(error) >= 13s)
G(error -> !F[..9s] retry)
G(error -> G[..9s] !retry)
F(request & !F[..20s] reply)
F[..2d] approve
!F[..2d] approve
G(pay & amount > 5000 -> O approve)
!(pay & amount > 5000) W approve
!(amount > 5000) W approve
F((GetCart | AddItem) & duration > 0.1)
G(pay -> amount <= 5000)
G !(serial < previous(serial))
G !(serial - previous(serial) > 15)
G(approve -> who != previous(who, at: submit))
G(open as s -> F(close & fd == s.fd))
G(open as s -> F[..2m](close & fd == s.fd))
F(close as s & !O(open & fd == s.fd))
G(count(login, within: 1m) <= 5)
F(count(retry) >= 3)
F(count(true) >= 20)
G(failed as s -> count(failed & address == s.address, within: 1m) <= 5)
G(sum(amount, within: 1h) <= 900)
G(last -> sum(paid) >= max(fine))
G(count(retry) <= count(error))
G(elapsed() <= 2h)
F(pay & elapsed() > 3d)
G(request & host == "eu" -> F[..20s] reply)
Amount > 5000 & G !"Expert review"
Channel == "web" -> G(a -> F b)
Age > 70 & F(CRP > 200) | F(count(Leucocytes) >= 4)
F has(reason)
"#;

/// The negations of such rules.
const DENIED: &str = r#"
!G(request -> F[..20s] reply)
!G(retry -> since(error) >= 13s)
!G(approve -> who != previous(who, at: submit))
!G(open as s -> F(close & fd == s.fd))
!G(count(login, within: 1m) <= 5)
!F(count(retry) >= 3)
!F(pay & elapsed() > 3d)
!F(a & X b)
G !has(reason)
F(serial < previous(serial))
!G(last -> sum(paid) >= max(fine))
"#;

/// Several rules in one.
const JOINED: &str = r#"
G(approve -> who != previous(who, at: submit)) & G(elapsed() <= 2h)
G(retry -> since(error) >= 13s) | F[..2d] approve
Age > 70 & Channel == "web" & F a & F b & G !c & G !d
F a | F b | F c
G(Amount > 5000 & !"Expert review")
G !(x > 1 & y > 2 | a)
G(count(retry) > 3 -> F alarm)
"#;

/// Operators that are nested in similar operators.
const NESTED: &str = r#"
X X a
X N X a
N N a
X(a & X(b & X c))
F(a & X(b & X c))
F(a & X F(b & X F c))
F(a & X X b)
F X X a
X G !a
X X X true
N N false
G(a -> X X b)
G(a -> Y Y b)
G(a -> X N b)
G(a -> X !b)
F G F(a & X b)
a W (b W c)
"#;

#[test]
fn the_shapes_that_are_learned_read_well() {
    let read = |formula: &str| {
        let sandbox = Sandbox::with(&[("words.spoor", &format!("show [{formula}]"))]);
        let shown = sandbox.run("spoor run words.spoor").ends_with(0).stdout;
        // The words are the last line before the count of assertions.
        let words = shown.lines().rev().filter(|line| !line.is_empty()).nth(1).unwrap();
        format!("{formula}\n  {}\n", words.trim())
    };
    let group = |lines: &str| lines.trim().lines().map(read).collect::<String>();
    let page = [MEASURED, DENIED, JOINED, NESTED].map(group).join("\n");
    assert_snapshot!(page);
}
