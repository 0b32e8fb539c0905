//! Decides whether one name is probably a misspelling of another.

use unicode_normalization::UnicodeNormalization;

/// The minimum number of letters for typo detection. A shorter name is too often one edit from an
/// unrelated word.
const LETTERS: usize = 4;

/// A name without its letter case, accents and punctuation.
pub(super) struct Folded {
    /// Each letter and digit, and whether it starts a word.
    chars: Vec<(char, bool)>,
    /// The name's runs of digits, which distinguish `v1.10` from `v11.0`. This is `None` if the
    /// name has a comma, because a comma may only group digits, as in `1,250`.
    numbers: Option<String>,
}

impl Folded {
    pub(super) fn new(name: &str) -> Self {
        let is_accent = |c: &char| ('\u{300}'..='\u{36F}').contains(c);
        let (mut chars, mut numbers, mut before) = (Vec::new(), String::new(), ' ');
        let mut rest = name.nfkd().filter(|c| !is_accent(c)).peekable();
        while let Some(c) = rest.next() {
            // A sign is part of the name, and not punctuation: `A+`, `A-` and `-5`.
            let is_sign = matches!(c, '+' | '-')
                && match rest.peek() {
                    Some(next) => before == ' ' && next.is_numeric(),
                    None => before.is_alphanumeric() || before == c,
                };
            // The scripts from U+2E80 on use one character for a whole word or syllable.
            let starts_word = c >= '\u{2E80}'
                || !before.is_alphabetic()
                || before.is_lowercase() && c.is_uppercase();
            if c.is_alphanumeric() || is_sign {
                chars.extend(c.to_lowercase().map(|c| (c, starts_word)));
            }
            if c.is_numeric() {
                numbers.extend((!before.is_numeric()).then_some(' ').into_iter().chain([c]));
            }
            before = c;
        }
        Self { chars, numbers: (!name.contains(',')).then_some(numbers) }
    }

    /// The folded text, which is equal for all names that are [the same](Self::is_same).
    pub(super) fn text(&self) -> String {
        self.chars.iter().map(|&(c, _)| c).collect()
    }

    /// Whether the two names differ only in letter case, accents and punctuation.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let numbers = self.numbers.as_ref().zip(other.numbers.as_ref());
        !self.chars.is_empty()
            && self.chars.iter().map(|it| it.0).eq(other.chars.iter().map(|it| it.0))
            && numbers.is_none_or(|(ours, theirs)| ours == theirs)
    }

    /// Whether one letter inside a word was added, dropped or changed, or two letters were swapped.
    /// Changing a digit or a word's first letter gives a different name, and is not a typo:
    /// `http_500`, `block`, `"Release E"`.
    pub(super) fn is_one_typo_from(&self, other: &Self) -> bool {
        let letters = |name: &Self| name.chars.iter().filter(|it| it.0.is_alphabetic()).count();
        let (mut ours, mut theirs) = (&self.chars[..], &other.chars[..]);
        while let ([a, our_rest @ ..], [b, their_rest @ ..]) = (ours, theirs)
            && a.0 == b.0
        {
            (ours, theirs) = (our_rest, their_rest);
        }
        while let ([our_rest @ .., a], [their_rest @ .., b]) = (ours, theirs)
            && a.0 == b.0
        {
            (ours, theirs) = (our_rest, their_rest);
        }
        let is_inside = |&(c, starts_word): &(char, bool)| c.is_alphabetic() && !starts_word;
        let is_typo = match (ours, theirs) {
            ([one], []) | ([], [one]) => is_inside(one),
            ([one], [other]) => is_inside(one) && is_inside(other),
            ([a, b], [c, d]) => (a.0, b.0) == (d.0, c.0) && is_inside(b) && a.0.is_alphabetic(),
            _ => false,
        };
        is_typo && letters(self).min(letters(other)) >= LETTERS
    }
}

/// The first of `candidates` that is near `name`. A candidate that differs only in letter case,
/// accents or punctuation is preferred to a typo.
pub(super) fn find_near<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let (folded, mut typo) = (Folded::new(name), None);
    for candidate in candidates {
        let other = Folded::new(candidate);
        if folded.is_same(&other) {
            return Some(candidate);
        }
        typo = typo.or_else(|| folded.is_one_typo_from(&other).then_some(candidate));
    }
    typo
}

#[cfg(test)]
mod tests {
    use super::find_near;

    fn are_near(one: &str, other: &str) -> bool {
        let [there, back] =
            [(one, other), (other, one)].map(|(a, b)| find_near(a, [b].into_iter()));
        assert_eq!(there.is_some(), back.is_some(), "{one} and {other}");
        there.is_some()
    }

    #[test]
    fn typos_and_other_spellings_are_near() {
        for (one, other) in [
            ("Submit", "SUBMIT"),
            ("Submit", "Sumbit"),
            ("request", "reqest"),
            ("request", "erquest"),
            ("request", "reqiest"),
            ("lock", "locks"),
            ("lock", "llock"),
            ("ok", "OK."),
            ("Créer", "creer"),
            ("Cre\u{301}er", "Créer"),
            ("ER Triage", "er_triage"),
            ("e-mail", "email"),
            ("Release A", "Relase A"),
            ("http_500", "HTTP500"),
            ("$1,250.50", "$1250.50"),
        ] {
            assert!(are_near(one, other), "{one} and {other}");
        }
    }

    #[test]
    fn names_that_only_look_alike_are_not() {
        for (one, other) in [
            ("lock", "unlock"),
            ("lock", "block"),
            ("door lock", "door block"),
            ("started", "restarted"),
            ("getUser", "setUser"),
            ("fail", "mail"),
            ("http_200", "http_500"),
            ("step", "step2"),
            ("step_12", "step_21"),
            ("v1.10", "v11.0"),
            ("Release A", "Release E"),
            ("Release", "Release E"),
            ("planA", "planB"),
            ("A_ACCEPTED", "O_ACCEPTED"),
            ("订单已付", "订单未付"),
            ("ack", "ask"),
            ("p", "q"),
            ("+", "-"),
            ("rated A+", "rated A-"),
            ("C", "C++"),
            ("5", "-5"),
            ("request", "rqeets"),
        ] {
            assert!(!are_near(one, other), "{one} and {other}");
        }
    }
}
