//! The calls that outlive their worker: entries of content, patches and rules.

use outrigger_proto::Contract;
use outrigger_proto::check::CheckedCall;
use outrigger_proto::v1::NumberedCall;

use crate::mods::ModSource;

pub const PATCH_CALL: &str = "content.patch";
pub const RULE_CALL: &str = "rules.register";
pub const RULE_UPDATE_CALL: &str = "rules.update";

/// Returns the calls for the files that the manifest lists in `content` and `patches`.
pub fn list_content_calls(source: &ModSource) -> Vec<NumberedCall> {
    let to_numbered = |call: &CheckedCall| NumberedCall {
        number: 0,
        call: Some(call.envelope().clone()),
    };
    source.content_calls().iter().map(to_numbered).collect()
}

/// Whether `call` declares an entry of content, a patch or a rule, or updates a rule.
pub fn is_content_call(contract: &Contract, call: &NumberedCall) -> bool {
    let entry = (call.call.as_ref()).and_then(|call| contract.calls().at(call.number));
    entry.is_some_and(|entry| {
        !entry.sdk.key.is_empty()
            || [PATCH_CALL, RULE_CALL, RULE_UPDATE_CALL].contains(&entry.name())
    })
}
