//! Checks a worker's `setup` again, so that it applies in one step or not at all.

use std::collections::BTreeSet;
use std::sync::Arc;

use outrigger_proto::check::{Caller, CheckedCall, Declarations};
use outrigger_proto::limits::SETUP_BYTES;
use outrigger_proto::rule::Rule;
use outrigger_proto::{Refusal, v1};
use prost::Message;

use super::calls::{CallDecoder, DecodedCall};
use crate::gameplay::{ContentEntriesBuilder, ModGameplay};
use crate::message::ModCall;

/// The decoded size of all of a commit's calls. The sidecar's own limit is lower.
const MAX_EXPANDED_BYTES: usize = 4 * SETUP_BYTES;

pub struct CheckedCommit {
    pub caller: Caller,
    pub fingerprint: String,
    pub encoded_bytes: usize,
    pub declarations: Declarations,
    /// The language that `declarations` is in, if it has translations.
    pub language: Option<String>,
    /// The kits that it declares something to.
    pub kits: BTreeSet<String>,
    /// What it declares through the game's own contract.
    pub game_declarations: Arc<[Arc<ModCall>]>,
    /// The calls that declare nothing.
    pub calls: Vec<DecodedCall>,
    pub is_content_only: bool,
    pub save_epoch: u64,
    pub hooks: Vec<u32>,
}

#[derive(Debug, thiserror::Error)]
pub enum CommitError {
    #[error("it could not be fetched: {0}")]
    Download(String),
    #[error("it must be at most {SETUP_BYTES} bytes")]
    TooLarge,
    #[error("its decoded size must be at most {MAX_EXPANDED_BYTES} bytes")]
    TooCostly,
    #[error(transparent)]
    Malformed(#[from] prost::DecodeError),
    #[error(transparent)]
    Invalid(#[from] Refusal),
    #[error("{0}: {1}")]
    InvalidCall(String, Refusal),
}

impl CheckedCommit {
    pub fn new(
        commit: v1::Commit,
        caller: Caller,
        language: &str,
        decoder: &CallDecoder,
    ) -> Result<(Self, ModGameplay), CommitError> {
        let (encoded_bytes, mut expanded_bytes) = (commit.encoded_len(), 0);
        let (mut declarations, mut kits) = (Declarations::default(), BTreeSet::new());
        let (mut game_declarations, mut calls) = (Vec::new(), Vec::new());
        let mut entries = ContentEntriesBuilder::new(&caller.mod_id, decoder.formats);
        let mut rules = Vec::new();
        for v1::NumberedCall { number, call } in commit.calls {
            let call = CheckedCall::from_wire(&caller.contract, &call.unwrap_or_default())?;
            expanded_bytes += call.expanded_bytes();
            if expanded_bytes > MAX_EXPANDED_BYTES {
                return Err(CommitError::TooCostly);
            }
            (declarations.accept_in_setup(&caller, &call))
                .map_err(|refusal| CommitError::InvalidCall(call.name().to_owned(), refusal))?;
            if !call.is_declaration() {
                calls.push(decoder.decode_call(&caller.mod_id, number, call)?);
            } else if !call.entry().sdk.key.is_empty() {
                entries.push_call(&call);
            } else if call.entry().is_own() {
                game_declarations.push(Arc::new(ModCall::from_checked(
                    &caller.mod_id,
                    &call,
                    decoder.formats,
                )));
            } else if call.name() == "content.patch" {
                entries.push_patch(&caller.contract, &call)?;
            } else if call.name() == "rules.register" {
                let declaration = v1::RuleDeclaration::decode(&call.envelope().payload[..])?;
                rules.push(Rule::new(&caller.contract, &declaration)?);
            } else {
                kits.insert(call.entry().sdk.kit.clone());
            }
        }
        let language = declarations.has_translations().then(|| language.to_owned());
        if let Some(language) = &language {
            declarations = declarations.in_language(&caller, language);
        }
        let entries = Arc::new(entries.finish());
        let checked = Self {
            caller,
            fingerprint: commit.fingerprint,
            encoded_bytes,
            declarations,
            language,
            kits,
            game_declarations: game_declarations.into(),
            calls,
            is_content_only: commit.is_content_only,
            save_epoch: commit.save_epoch,
            hooks: commit.hooks,
        };
        Ok((checked, ModGameplay { entries, rules }))
    }
}
