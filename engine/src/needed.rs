//! Which columns of a log to decode while it is read.

use std::sync::Arc;

/// The attributes to decode while a log is read, by the names that formulae use. Any other
/// attribute is decoded on first use, which takes another pass over the file.
#[derive(Clone, Debug)]
pub enum Needed {
    All,
    Only(Arc<[String]>),
}

impl Needed {
    pub fn none() -> Self {
        Self::Only(Arc::default())
    }

    /// The name `all` selects every attribute, as it does in the `attributes` option of `learn`.
    pub fn of<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Self {
        let names: Arc<[String]> = names.into_iter().map(Into::into).collect();
        if names.iter().any(|name| name == "all") { Self::All } else { Self::Only(names) }
    }
}
