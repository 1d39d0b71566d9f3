//! Windows has no `fork`, and no handle of Outrigger's is inheritable.

use std::ops::{Deref, DerefMut};

/// On Unix, a file, pipe or socket that is closed in the child of any `fork`.
#[derive(Debug)]
pub struct CloseOnFork<T>(T);

impl<T> CloseOnFork<T> {
    /// Wraps `inner`.
    pub fn new(inner: T) -> Self {
        Self(inner)
    }
}

impl CloseOnFork<()> {
    /// Returns `None`: there is nothing to register.
    pub fn find_open_file(_: &std::path::Path) -> Option<Self> {
        None
    }
}

impl<T> Deref for CloseOnFork<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for CloseOnFork<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
