//! What is remembered of a player. A fact replaces the one with its subject.

use serde::{Deserialize, Serialize};

/// One stored value. Ids are kept as text, so progress outlives any change to
/// a catalogue, and its absence. A `catalogue`, and a key's first part, is an
/// [owner](super::IndexedCatalogue::owner).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Fact {
    Profile(Profile),
    /// The least state version. A catalogue's [`Changed`](Self::Changed) may be above it.
    StateVersion(u64),
    /// The state version of a catalogue's last discovery or change of currency.
    Changed {
        catalogue: String,
        version: u64,
    },
    /// The keys of the feats on the passport.
    Pinned(Vec<String>),
    Paid {
        idempotency_key: String,
        receipt: Receipt,
    },
    Marked {
        catalogue: String,
        mark: Mark,
        id: String,
        at_ms: i64,
        /// Orders the history, whatever the clock did.
        order: u64,
    },
    Counted {
        catalogue: String,
        counter: Counter,
        id: String,
        value: u64,
    },
    Explored {
        catalogue: String,
        map: String,
        cell: Cell,
        color: String,
    },
    Stood {
        catalogue: String,
        map: String,
        cell: Cell,
    },
    Chose {
        catalogue: String,
        category: String,
        choice: Choice,
    },
}

/// Who a player is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Profile {
    pub name: String,
    pub since_ms: Option<i64>,
    pub operator: bool,
    pub credential_hash: Option<String>,
}

/// Something that happens to an id once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mark {
    Entry,
    Feat,
    Aptitude,
    Recipe,
    Plan,
    Moment,
    /// Its id is `<set>/<quest>`.
    Claim,
}

/// A kind of number kept by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Counter {
    Statistic,
    Skill,
    Currency,
}

/// A place on a map, ordered as text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    pub y: u32,
    pub x: u32,
}

/// A category's favourite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Choice {
    pub entry: Option<String>,
    /// When the cooldown began. Clearing the entry keeps it.
    pub chosen_at_ms: Option<i64>,
}

/// The first answer to a claim, kept whole so that a retry gets the same one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Receipt {
    pub quest: String,
    pub reward: Vec<Sum>,
    pub wallet: Vec<Sum>,
    pub state_version: u64,
}

/// An amount of a currency on a receipt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sum {
    pub currency: String,
    pub name: String,
    pub amount: u64,
}

impl Fact {
    /// What the fact is about, unique within a player's record.
    pub fn subject(&self) -> String {
        match self {
            Self::Profile(_) => "profile".to_owned(),
            Self::StateVersion(_) => "version".to_owned(),
            Self::Changed { catalogue, .. } => format!("in/{catalogue}/version"),
            Self::Pinned(_) => "pinned".to_owned(),
            Self::Paid {
                idempotency_key, ..
            } => format!("paid/{idempotency_key}"),
            Self::Marked {
                catalogue,
                mark,
                id,
                ..
            } => format!("in/{catalogue}/{}/{id}", mark.name()),
            Self::Counted {
                catalogue,
                counter,
                id,
                ..
            } => format!("in/{catalogue}/{}/{id}", counter.name()),
            Self::Explored {
                catalogue,
                map,
                cell: Cell { x, y },
                ..
            } => format!("in/{catalogue}/cell/{map}/{y}/{x}"),
            Self::Stood { catalogue, map, .. } => format!("in/{catalogue}/position/{map}"),
            Self::Chose {
                catalogue,
                category,
                ..
            } => format!("in/{catalogue}/favourite/{category}"),
        }
    }

    /// How the subject of every fact within one catalogue starts.
    pub fn subjects_in(catalogue: &str) -> String {
        format!("in/{catalogue}/")
    }

    /// Whether it can change on every hit, and so is not worth a write of its own.
    pub fn is_frequent(&self) -> bool {
        matches!(
            self,
            Self::Counted { .. } | Self::Explored { .. } | Self::Stood { .. }
        )
    }
}

impl Mark {
    pub const COUNT: usize = Self::Claim as usize + 1;

    fn name(self) -> &'static str {
        match self {
            Self::Entry => "entry",
            Self::Feat => "feat",
            Self::Aptitude => "aptitude",
            Self::Recipe => "recipe",
            Self::Plan => "plan",
            Self::Moment => "moment",
            Self::Claim => "claim",
        }
    }
}

impl Counter {
    pub const COUNT: usize = Self::Currency as usize + 1;

    fn name(self) -> &'static str {
        match self {
            Self::Statistic => "statistic",
            Self::Skill => "skill",
            Self::Currency => "currency",
        }
    }
}
