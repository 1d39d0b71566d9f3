//! Outside Linux, a folder is looked at instead of watched.

use std::path::Path;

pub(crate) enum RemovalWatch {}

impl RemovalWatch {
    pub fn on(_: &Path) -> Option<Self> {
        None
    }

    pub async fn fired(self) {}
}
