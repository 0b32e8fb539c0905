//! Access by key to the JSON objects that exporters write.

use std::borrow::Cow;

use spoor_model::limits;

use super::value::{Kind, Members, Value};
use crate::error::Result;

/// A JSON object. A null member counts as missing, and unknown members are ignored.
#[derive(Default)]
pub(crate) struct Object<'v>(pub(crate) Members<'v>);

impl<'v> Object<'v> {
    pub(crate) fn new(value: Value<'v>) -> Result<Self> {
        value.members().map(Self)
    }

    /// Finds a member, ignoring letter case and underscores: `traceId`, `trace_id`, `TraceID`.
    pub(crate) fn get(&self, name: &str) -> Option<Value<'v>> {
        let is_named = |key: &str| {
            let letters =
                key.bytes().filter(|&byte| byte != b'_').map(|it| it.to_ascii_lowercase());
            key == name || letters.eq(name.bytes().map(|byte| byte.to_ascii_lowercase()))
        };
        self.0
            .iter()
            .find(|(key, value)| is_named(key) && value.kind() != Kind::Null)
            .map(|it| it.1)
    }

    pub(crate) fn has(&self, name: &str, kind: Kind) -> bool {
        self.get(name).is_some_and(|value| value.kind() == kind)
    }

    /// The member's text, or an empty text if the member is missing.
    pub(crate) fn text(&self, name: &str) -> Cow<'v, str> {
        self.get(name).map_or("".into(), Value::text)
    }

    /// The member as an object, or an empty object if the member is missing.
    pub(crate) fn object(&self, name: &str) -> Result<Self> {
        self.get(name).map_or(Ok(Self::default()), Self::new)
    }

    /// Calls `each` with every object in the list `name`, and with its line.
    pub(crate) fn each(
        &self,
        name: &str,
        mut each: impl FnMut(Self, u32) -> Result<()>,
    ) -> Result<()> {
        let Some(list) = self.get(name) else { return Ok(()) };
        list.each_element(|value| {
            let line = value.line();
            each(Self::new(value)?, line).map_err(|error| error.at(line))
        })
    }

    /// Maps every object in the list `name` with `read`.
    pub(crate) fn list<T>(
        &self,
        name: &str,
        mut read: impl FnMut(Self, u32) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(name, |object, line| read(object, line).map(|item| all.push(item)))?;
        Ok(all)
    }

    /// The first object in the list `name`, or else an empty object.
    pub(crate) fn first_in(&self, name: &str) -> Self {
        self.get(name)
            .and_then(Value::first)
            .and_then(|first| Self::new(first).ok())
            .unwrap_or_default()
    }
}

/// Flattens nested objects, and calls `each` with every name and value: `{"user": {"id": 7}}` gives
/// `user.id`. An object that is nested too deeply stays one value.
#[inline]
pub(crate) fn flatten<'v>(
    prefix: &str,
    members: &[(Cow<'v, str>, Value<'v>)],
    each: &mut impl FnMut(&str, Value<'v>) -> Result<()>,
) -> Result<()> {
    fn within<'v>(
        name: &str,
        object: Value<'v>,
        depth: usize,
        each: &mut dyn FnMut(&str, Value<'v>) -> Result<()>,
    ) -> Result<()> {
        if object.kind() != Kind::Object || depth == 8 || name.len() >= limits::COLUMN_NAME_BYTES {
            return each(name, object);
        }
        let members = object.members()?;
        members
            .iter()
            .try_for_each(|(key, value)| within(&format!("{name}.{key}"), *value, depth + 1, each))
    }
    members.iter().try_for_each(|(key, value)| {
        match prefix.is_empty() && value.kind() != Kind::Object {
            true => each(key, *value),
            false => within(&format!("{prefix}{key}"), *value, 0, each),
        }
    })
}
