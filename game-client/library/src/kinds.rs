//! The library's kinds of journal.

use outrigger_host::journal::Kind;
use outrigger_scoring::formats::Format;

/// Raise it when records or the index change.
const LAYOUT: u32 = 2;

/// It also rises whenever any format comes to be read differently. A library of an
/// earlier version has its files read again.
pub const VERSION: u32 = {
    let (mut version, mut place) = (LAYOUT, 0);
    while place < Format::ALL.len() {
        version += Format::ALL[place].reading_version() - 1;
        place += 1;
    }
    version
};

pub const ORIGINALS: Kind = Kind {
    magic: b"ORoriginals\n",
    version: VERSION,
};

/// Its version stands for the whole index: sled's rows and the packed forms.
pub const PACKED: Kind = Kind {
    magic: b"ORpacked\0\0\0\n",
    version: VERSION,
};

pub const BACKUP: Kind = Kind {
    magic: b"ORbackup\0\0\0\n",
    version: VERSION,
};
