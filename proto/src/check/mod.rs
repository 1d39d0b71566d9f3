//! Every check of what a mod sends. The sidecar runs them so that a bad call
//! throws at once; the game runs them again because it trusts no peer.
//!
//! A call first becomes a [`CheckedCall`], which has the right types and
//! bounds. [`Declarations`] then checks it against its caller and against what
//! the mod declared before. [`LiveValues`] and [`ModStorage`] keep the quotas.
//! A kit adds its own checks by implementing [`KitDeclarations`].

mod bounds;
mod call;
mod declarations;
mod image;
mod kit;
mod lists;
mod message;
mod options;
mod panels;
mod quotas;
mod refusal;
mod scalars;
mod text_file;

pub(crate) use self::bounds::{
    allowed_numbers, check_fit, check_integer, check_number, check_text, describe_bounds,
};
pub use self::call::{Caller, CheckedCall};
pub use self::declarations::Declarations;
pub use self::image::Images;
pub use self::kit::{KitChecks, KitDeclarations};
pub use self::lists::{check_unique, create_duplicate_error, push_unique};
pub use self::message::{check_json_value, checked};
pub(crate) use self::message::{given_twice, may_be_absent};
pub use self::options::check_range;
pub use self::quotas::{LiveValues, ModStorage};
pub(crate) use self::refusal::Failure;
pub use self::refusal::{Refusal, quote};
pub(crate) use self::scalars::ScalarChecks;

/// Refuses what cannot be a mod's id. An id names files and is a prefix of
/// keys, so it has one letter case and no separator.
pub fn check_mod_id(id: &str) -> Result<(), Refusal> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    if id.len() <= 64
        && id.starts_with(is_plain)
        && id.chars().all(|c| is_plain(c) || "-_.".contains(c))
    {
        return Ok(());
    }
    let rule = "1 to 64 lower-case letters, digits, \"-\", \"_\" and \".\", starting with a letter or digit";
    Err(Refusal::new(
        "id",
        format!("must be {rule}, got {}", quote(id)),
    ))
}
