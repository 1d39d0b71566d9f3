//! Calls gRPC methods by name on the host's own threads, and collects their results for a frame.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, mpsc};
use std::time::{Duration, Instant};

use godot::prelude::*;
use outrigger_host::LocalClient;
use outrigger_proto::Refusal;
use outrigger_proto::schema::built_in_message;
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::transport::NamedMethod;
use prost::bytes::Bytes;
use tokio::sync::Mutex;
use tonic::Status;
use tonic::metadata::MetadataMap;

use crate::codec::{Access, Codec};
use crate::error::Result;
use crate::request::{Completion, OutriggerResult};

/// How long stopping waits for the game's own services, so that a last change is not lost.
const STOP_TIMEOUT: Duration = Duration::from_secs(2);

static METHODS: LazyLock<Vec<NamedMethod>> = LazyLock::new(NamedMethod::list_core);

type Response = (u64, tonic::Result<Bytes>);

pub enum Request {
    Fields(Variant),
    Encoded(Vec<u8>),
}

pub struct ControlCalls {
    client: LocalClient,
    /// One fair lock for each of the game's services, so that its calls take effect in order.
    queues: HashMap<&'static str, Arc<Mutex<()>>>,
    pending: HashMap<u64, (&'static NamedMethod, Completion)>,
    last_id: u64,
    sender: mpsc::Sender<Response>,
    receiver: mpsc::Receiver<Response>,
}

impl ControlCalls {
    pub fn new(client: LocalClient) -> Self {
        // Parsing the descriptors at the first call would delay a frame.
        LazyLock::force(&METHODS);
        let (sender, receiver) = mpsc::channel();
        Self {
            client,
            queues: HashMap::new(),
            pending: HashMap::new(),
            last_id: 0,
            sender,
            receiver,
        }
    }

    pub fn start_call(
        &mut self,
        codec: &mut Codec,
        name: &str,
        request: Request,
    ) -> Result<Signal> {
        let method = METHODS.iter().find(|it| it.has_name(name)).ok_or_else(|| {
            let known = METHODS.iter().map(|it| it.name.as_str());
            Refusal::new("", unknown_name("method", name, known))
        })?;
        let encoded = match request {
            Request::Encoded(encoded) => encoded,
            Request::Fields(fields) => {
                let (schema, mut encoded) = (
                    built_in_message(method.descriptor.input().name()),
                    Vec::new(),
                );
                codec.encode(schema, &fields, &mut encoded)?;
                encoded
            }
        };

        // A search or an install may wait for the network, so the sidecar's calls are concurrent.
        let service = method.name.split_once('/').unwrap_or_default().0;
        let queue =
            (!method.is_on_sidecar()).then(|| Arc::clone(self.queues.entry(service).or_default()));
        self.last_id += 1;
        let (id, sender) = (self.last_id, self.sender.clone());
        self.client.spawn_call(move |client| async move {
            let _guard = match &queue {
                Some(queue) => Some(queue.lock().await),
                None => None,
            };
            let _ = sender.send((id, client.call(method, MetadataMap::new(), encoded).await));
        })?;
        let completion = Completion::new();
        let signal = completion.get_signal();
        self.pending.insert(id, (method, completion));
        Ok(signal)
    }

    pub fn take_results(&mut self, codec: &mut Codec) -> Vec<(Completion, Variant)> {
        let responses = Vec::from_iter(self.receiver.try_iter()).into_iter();
        responses
            .filter_map(|it| self.convert_response(codec, it))
            .collect()
    }

    /// Returns a result for every pending call.
    pub fn stop(mut self, codec: &mut Codec) -> Vec<(Completion, Variant)> {
        let (deadline, mut results) = (Instant::now() + STOP_TIMEOUT, Vec::new());
        while self.pending.values().any(|it| !it.0.is_on_sidecar())
            && let Ok(response) =
                (self.receiver).recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            results.extend(self.convert_response(codec, response));
        }
        for (_, completion) in self.pending.into_values() {
            let status = Status::unavailable("the host has stopped");
            results.push((
                completion,
                OutriggerResult::create(Err(status)).to_variant(),
            ));
        }
        results
    }

    fn convert_response(
        &mut self,
        codec: &mut Codec,
        (id, response): Response,
    ) -> Option<(Completion, Variant)> {
        let (method, completion) = self.pending.remove(&id)?;
        let schema = built_in_message(method.descriptor.output().name());
        let value = response.map(|encoded| codec.decode(schema, &encoded, Access::Mutable));
        Some((completion, OutriggerResult::create(value).to_variant()))
    }
}
