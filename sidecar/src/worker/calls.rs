//! Admits a mod's calls: applies the quotas, assigns numbers, and adds them to the transaction.

use std::sync::Arc;

use outrigger_proto::check::{Caller, CheckedCall, Declarations, LiveValues};
use outrigger_proto::contract::Entry;
use outrigger_proto::limits::{CALL_BYTES, CALL_OVERHEAD_BYTES, PENDING_PER_MOD, SETUP_BYTES};
use outrigger_proto::v1::NumberedCall;
use outrigger_proto::v1::call::Call;

use super::api_error::ApiError;
use super::data::{ModData, Store};
use super::events::EventBatch;
use super::handlers::Running;
use super::io::WorkerIo;
use super::queries::PendingQueries;
use super::rules::Rules;
use super::transaction::Transaction;
use super::validation::{Phase, RawCall, Validator};
use crate::kits;
use crate::mods::{FileReader, ModSource};

const STORAGE_CALL: &str = "storage.set";
const SAVE_CALL: &str = "save.set";
const VALUES_CALL: &str = "values.set";
/// The game and the sidecar together hold about this much per byte of a call made in `setup`, and
/// per JSON object in it.
const HELD_BYTES_PER_BYTE: usize = 2;
const HELD_BYTES_PER_OBJECT: usize = 96;

pub struct Calls {
    pub validator: Validator,
    pub setup_calls: Vec<NumberedCall>,
    pub queries: PendingQueries,
    pub filter: kits::CallFilter,
    uses_save: bool,
    setup_usage: SetupUsage,
    values: LiveValues,
    /// The calls that an event will answer, with their numbers.
    pending_requests: Vec<(Arc<Entry>, u64)>,
    last_request_id: u64,
    last_write_id: u64,
}

/// The reply to an accepted call.
#[derive(serde::Serialize)]
pub struct CallReply {
    /// The function's number, for encoded calls.
    number: u32,
    /// The call's request id or write id.
    id: Option<u64>,
    /// How many bytes and calls of this function cannot exceed a quota, so the worker may send them
    /// without waiting for a reply. `None` is unlimited.
    credit: Option<(usize, usize)>,
}

/// An admitted call.
pub struct Admitted {
    entry: Arc<Entry>,
    id: Option<u64>,
}

/// The size of the calls that `setup` has made.
#[derive(Clone, Copy)]
struct SetupUsage {
    bytes: usize,
    held_bytes: usize,
    max_held_mb: usize,
}

impl Calls {
    pub fn new(caller: Caller, source: Arc<ModSource>, memory_mb: u32) -> Self {
        Self {
            uses_save: source.uses_save(),
            validator: Validator {
                phase: Phase::Load,
                caller: caller.into(),
                source,
                declarations: Declarations::default(),
                rules: Rules::default(),
            },
            setup_calls: Vec::new(),
            queries: PendingQueries::default(),
            filter: kits::CallFilter::default(),
            setup_usage: SetupUsage {
                bytes: 0,
                held_bytes: 0,
                max_held_mb: memory_mb as usize,
            },
            values: LiveValues::default(),
            pending_requests: Vec::new(),
            last_request_id: 0,
            last_write_id: 0,
        }
    }

    /// Returns the maximum size of the next call, with its files.
    pub fn get_max_call_bytes(&self) -> usize {
        match self.validator.phase {
            Phase::Setup => SETUP_BYTES - self.setup_usage.bytes,
            _ => CALL_BYTES,
        }
    }

    /// Estimates the memory that the game and the sidecar hold for the calls of `setup`.
    pub fn estimate_held_bytes(&self) -> usize {
        (self.setup_usage.held_bytes).max(kits::held_bytes(&self.validator.declarations))
    }

    /// Validates and admits a call. Also returns the bytes that count against the call rate, which
    /// include those of files that were read for a rejected call.
    pub async fn submit(
        &mut self,
        call: RawCall,
        running: &Running,
        transaction: &mut Transaction<'_>,
        io: &mut impl WorkerIo,
    ) -> (Result<Admitted, ApiError>, usize) {
        let frame = call.as_bytes();
        let frame_bytes = frame.len();
        // The frame is tested by itself first, since parsing it takes several times its size.
        let setup_usage = (self.validator.phase == Phase::Setup).then(|| {
            let object_count = frame.iter().filter(|&&byte| byte == b'{').count();
            let object_bytes = object_count * HELD_BYTES_PER_OBJECT;
            (self.setup_usage, object_bytes)
        });
        let add_usage = move |call: Option<&CheckedCall>| {
            let usage = setup_usage.map(|it| it.0.add_call(frame_bytes, it.1, call));
            usage.transpose()
        };
        if let Err(error) = add_usage(None) {
            return (Err(error), 0);
        }
        let max_file_bytes = self.get_max_call_bytes().saturating_sub(frame_bytes);
        let source = self.validator.source.clone();
        let files = Arc::new(FileReader::new(source, max_file_bytes));
        let check_size = move |call: &CheckedCall| add_usage(Some(call)).map(drop);
        let validation = self.validator.validate(call, files.clone(), check_size);
        let call = match validation.await {
            Ok(call) => call,
            Err(error) => return (Err(error), frame_bytes + files.count_read_bytes()),
        };

        // Nothing awaits from here on, so a call is never partly admitted.
        let cost_bytes = call.envelope().payload.len().max(call.expanded_bytes());
        let cost_bytes = cost_bytes + CALL_OVERHEAD_BYTES;
        let mut rate_bytes = measure_call(frame_bytes, &call);
        transaction.reserve(cost_bytes, io);
        let id = match self.assign_id(&call, running, transaction, io) {
            Ok(id) => id,
            Err(error) => return (Err(error.in_function(call.name())), rate_bytes),
        };
        if let Some(number) = id {
            let numbered = NumberedCall {
                number,
                call: Some(call.envelope().clone()),
            };
            if let Ok(Some(usage)) = add_usage(Some(&call)) {
                // `SetupUsage` limits these in place of the rate.
                (self.setup_usage, rate_bytes) = (usage, 0);
                self.setup_calls.push(numbered);
            } else {
                transaction.add_call(numbered, cost_bytes);
            }
        }
        let entry = call.entry().clone();
        (Ok(Admitted { entry, id }), rate_bytes)
    }

    pub fn create_reply(&self, Admitted { entry, id }: Admitted, data: &ModData) -> CallReply {
        let sdk = &entry.sdk;
        let credit = match entry.name() {
            STORAGE_CALL => Some(data.storage.room()),
            SAVE_CALL => Some(data.save.room()),
            VALUES_CALL => Some(self.values.get_free_capacity()),
            _ if sdk.numbered || !sdk.answered_by.is_empty() => Some((0, 0)),
            _ => (!sdk.in_answer_to.is_empty()).then_some((0, 0)),
        };
        CallReply {
            number: entry.number,
            id: id.filter(|&id| id > 0),
            credit,
        }
    }

    /// Fails for `save` if the bundler did not see the mod import it, since the supervisor has then
    /// not loaded it.
    pub fn check_store(&self, store: Store) -> Result<(), ApiError> {
        match store == Store::Save && !self.uses_save {
            true => Err(ApiError::SaveNotImported),
            false => Ok(()),
        }
    }

    /// Releases the permit of the request that the first event of `batch` answers.
    pub fn complete_request(&mut self, batch: &EventBatch, io: &mut impl WorkerIo) {
        let is_answered = |(call, id): &(Arc<Entry>, u64)| {
            call.sdk.answered_by == batch.first_entry().name()
                && batch.first().get_request_id() == Some(*id)
        };
        if let Some(index) = self.pending_requests.iter().position(is_answered) {
            io.release_request_permit(self.pending_requests.remove(index).0.number);
        }
    }

    /// Applies the quotas. Returns the call's id, which is 0 if nothing answers the call, or `None`
    /// if the call is not to be sent.
    fn assign_id(
        &mut self,
        call: &CheckedCall,
        running: &Running,
        transaction: &mut Transaction,
        io: &mut impl WorkerIo,
    ) -> Result<Option<u64>, ApiError> {
        let (entry, handler) = (call.entry(), running.handler());
        let (sdk, event) = (&entry.sdk, handler.and_then(|it| it.event()));
        if !sdk.in_answer_to.is_empty() && event.is_none_or(|it| it.name() != sdk.in_answer_to) {
            return Err(ApiError::WrongTrigger(sdk.in_answer_to.clone()));
        }
        let request_id = self.last_request_id + 1;
        if entry.answer.is_some() {
            let origin = running.create_origin(&self.filter);
            self.queries.add(request_id, entry.clone(), origin)?;
        } else if kits::is_suppressible(entry) && running.is_suppressed(&self.filter) {
            return Ok(None);
        } else if !sdk.answered_by.is_empty() {
            let pending = self.pending_requests.iter();
            let pending_count = pending.filter(|it| it.0.number == entry.number).count();
            if pending_count >= PENDING_PER_MOD || !io.acquire_request_permit(entry.number) {
                return Ok(None);
            }
            self.pending_requests.push((entry.clone(), request_id));
        } else if !sdk.numbered {
            let has_quota = [STORAGE_CALL, SAVE_CALL, VALUES_CALL].contains(&entry.name());
            match has_quota.then(|| call.built_in()).flatten() {
                Some(Call::StorageWrite(write)) => {
                    transaction.write_value(Store::Storage, write)?;
                    self.last_write_id += 1;
                    return Ok(Some(self.last_write_id));
                }
                Some(Call::SaveWrite(write)) => {
                    self.check_store(Store::Save)?;
                    transaction.write_value(Store::Save, write)?;
                }
                Some(Call::ValuesSet(update)) => self.values.set(update)?,
                _ => {}
            }
            return Ok(Some(0));
        }
        self.last_request_id = request_id;
        Ok(Some(request_id))
    }
}

impl SetupUsage {
    /// Returns the usage with one more call, which is `None` until it has been parsed.
    fn add_call(
        self,
        frame_bytes: usize,
        object_bytes: usize,
        call: Option<&CheckedCall>,
    ) -> Result<Self, ApiError> {
        let input_bytes = frame_bytes + call.map_or(0, |call| call.files().bytes);
        let encoded_bytes = call.map_or(0, |call| call.envelope().payload.len());
        let bytes = self.bytes + input_bytes.max(encoded_bytes);
        if bytes > SETUP_BYTES {
            return Err(ApiError::CallTooLarge(bytes));
        }
        let expanded_bytes = call.map_or(0, |call| measure_call(frame_bytes, call));
        let held_bytes = self.held_bytes
            + (input_bytes * HELD_BYTES_PER_BYTE + object_bytes)
                .max(expanded_bytes * HELD_BYTES_PER_BYTE);
        let (held_mb, max_mb) = (held_bytes.div_ceil(1 << 20), self.max_held_mb);
        if held_mb > max_mb {
            return Err(ApiError::DeclarationsTooLarge { held_mb, max_mb });
        }
        Ok(Self {
            bytes,
            held_bytes,
            ..self
        })
    }
}

/// Returns the largest size that a call has on its way. Only a game-defined call is expanded to
/// JSON or structs for the game.
fn measure_call(frame_bytes: usize, call: &CheckedCall) -> usize {
    let expanded_bytes = match call.entry().is_own() {
        true => call.expanded_bytes(),
        false => call.envelope().payload.len(),
    };
    expanded_bytes.max(frame_bytes + call.files().bytes)
}
