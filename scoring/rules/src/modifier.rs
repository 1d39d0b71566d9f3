//! Chart modifiers, built from a closed set of operations.

use serde::{Deserialize, Serialize};

use crate::check::{self, Checked, RuleError, refuse};

/// The most columns in a chart.
pub const MAX_KEYS: u8 = 18;

/// A chart modifier that has passed its checks. It serialises whole, as its
/// spec, so a play that used it can be judged after its mod is gone.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "ModifierSpec", into = "ModifierSpec")]
pub struct Modifier(ModifierSpec);

/// A chart modifier before it is checked.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ModifierSpec {
    /// 1 to 64 lower-case letters, digits, `-` and `_`.
    pub id: String,
    /// What the player sees, 1 to 64 characters.
    pub name: String,
    /// 1 to 8 steps, applied in order.
    pub operations: Vec<Operation>,
}

/// One step of a modifier.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
#[non_exhaustive]
pub enum Operation {
    /// Flips the columns left to right.
    Mirror {},
    /// Moves the notes of column `i` to `columns[i]`. A chart with another
    /// number of columns is left as it is.
    Permute {
        /// Each number from 0 up to the list's length, once.
        columns: Vec<u32>,
    },
    /// Rearranges whole columns, the same way for the same seed and key count.
    Shuffle {
        /// Any number.
        #[serde(default)]
        seed: u32,
    },
    /// Turns holds and rolls into taps.
    HoldsToTaps {},
    /// Stretches each tap toward the next note of its column.
    TapsToHolds {
        /// Chart time left free before that note; 100 by default.
        #[serde(default = "default_length_ms")]
        gap_ms: u32,
        /// A tap with less room than this stays a tap; 100 by default.
        #[serde(default = "default_length_ms")]
        min_length_ms: u32,
    },
}

fn default_length_ms() -> u32 {
    100
}

impl Modifier {
    /// Checks `spec`, and reports the first field that is wrong.
    pub fn new(spec: ModifierSpec) -> Result<Self, RuleError> {
        check::id("id", &spec.id)?;
        check::text("name", &spec.name, 64)?;
        check::count("operations", spec.operations.len(), 1..=8, "operations")?;
        for (index, operation) in spec.operations.iter().enumerate() {
            check_operation(&format!("operations[{index}]"), operation)?;
        }
        Ok(Self(spec))
    }

    /// The built-in mirror.
    pub fn mirror() -> Self {
        Self::built_in("mirror", "Mirror", Operation::Mirror {})
    }

    /// The built-in shuffle of columns. It is not osu!'s Random.
    pub fn shuffle(seed: u32) -> Self {
        Self::built_in("shuffle", "Shuffle", Operation::Shuffle { seed })
    }

    /// The built-in conversion of holds to taps, which is also lazer's Hold Off.
    pub fn holds_to_taps() -> Self {
        Self::built_in("holds-to-taps", "Holds to taps", Operation::HoldsToTaps {})
    }

    fn built_in(id: &str, name: &str, operation: Operation) -> Self {
        Self(ModifierSpec {
            id: id.to_owned(),
            name: name.to_owned(),
            operations: vec![operation],
        })
    }

    /// The id, unique among one mod's modifiers.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// What the player sees.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The steps, in order.
    pub fn operations(&self) -> &[Operation] {
        &self.0.operations
    }

    /// The data that it was built from.
    pub fn spec(&self) -> &ModifierSpec {
        &self.0
    }
}

impl TryFrom<ModifierSpec> for Modifier {
    type Error = RuleError;

    fn try_from(spec: ModifierSpec) -> Result<Self, RuleError> {
        Self::new(spec)
    }
}

impl From<Modifier> for ModifierSpec {
    fn from(modifier: Modifier) -> Self {
        modifier.0
    }
}

fn check_operation(path: &str, operation: &Operation) -> Checked {
    match operation {
        Operation::Mirror {} | Operation::Shuffle { .. } | Operation::HoldsToTaps {} => Ok(()),
        Operation::TapsToHolds {
            gap_ms,
            min_length_ms,
        } => {
            check::number(&format!("{path}.gapMs"), f64::from(*gap_ms), 1.0..=10_000.0)?;
            check::number(
                &format!("{path}.minLengthMs"),
                f64::from(*min_length_ms),
                1.0..=10_000.0,
            )
        }
        Operation::Permute { columns } => {
            let path = format!("{path}.columns");
            check::count(&path, columns.len(), 1..=MAX_KEYS.into(), "columns")?;
            let last = (columns.len() - 1) as f64;
            for (index, column) in columns.iter().enumerate() {
                let path = format!("{path}[{index}]");
                check::number(&path, f64::from(*column), 0.0..=last)?;
                if columns[..index].contains(column) {
                    return refuse(&path, format!("must be unique, got {column} again"));
                }
            }
            Ok(())
        }
    }
}
