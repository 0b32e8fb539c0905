//! The value of an attribute.

use std::borrow::Cow;
use std::fmt;

use crate::number::Fixed;

/// Two values are equal if they are written the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    /// A short, plain decimal number.
    Number(Fixed),
    /// Any other value. It may still be read as a number later: `007`, `1e3`, `12 kg`.
    Text(&'a str),
}

impl<'a> Value<'a> {
    /// The value as it is written.
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Number(number) => number.to_string().into(),
            Self::Text(text) => text.into(),
        }
    }
}

impl<'a, S: AsRef<str> + ?Sized> From<&'a S> for Value<'a> {
    #[inline]
    fn from(text: &'a S) -> Self {
        Fixed::parse(text.as_ref()).map_or(Self::Text(text.as_ref()), Self::Number)
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.text())
    }
}
