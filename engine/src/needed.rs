//! Which columns of a log to decode while it is read.

use std::sync::Arc;

/// The attributes that will be read, as formulae name them. Any other stays in its file until it is
/// used, which then takes one more pass.
#[derive(Clone, Debug)]
pub enum Needed {
    All,
    Only(Arc<[String]>),
}

impl Needed {
    pub fn none() -> Self {
        Self::Only(Arc::default())
    }

    /// `all` stands for every attribute, as it does in the `attributes` option of `learn`.
    pub fn of<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Self {
        let names: Arc<[String]> = names.into_iter().map(Into::into).collect();
        if names.iter().any(|name| name == "all") { Self::All } else { Self::Only(names) }
    }
}
