//! `outrigger_control`: calls a unary gRPC method by name, with JSON in and out.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use outrigger_host::{Host, LocalClient};
use outrigger_proto::Contract;
use outrigger_proto::os::run_on_isolated_thread;
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::transport::NamedMethod;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, SerializeOptions};
use tonic::metadata::MetadataMap;
use tonic::{Code, Status};

use crate::boundary::{Failure, Result};

thread_local! {
    static RETURNED: RefCell<CString> = RefCell::default();
}

/// Calls the game's services in process, and `Mods` on the sidecar.
pub struct MethodCaller {
    client: LocalClient,
    contract: Contract,
    /// Sent with each call to the game's services.
    metadata: MetadataMap,
    methods: OnceLock<Vec<NamedMethod>>,
}

/// Why `outrigger_control` failed.
#[derive(Debug, thiserror::Error)]
enum ControlError {
    #[error("{0}")]
    UnknownMethod(String),
    #[error("{method}: {cause}")]
    InvalidRequest {
        method: String,
        cause: serde_json::Error,
    },
    #[error("{method}: {:?}: {}", status.code(), status.message())]
    Status { method: String, status: Status },
}

impl ControlError {
    fn into_failure(self) -> Failure {
        let is_unavailable = match &self {
            // A snapshot can list a button, an image or a file offer that is gone.
            Self::Status { method, status } if status.code() == Code::NotFound => {
                ["Tabs/Act", "Tabs/GetImage", "Tabs/TakeFile"]
                    .iter()
                    .any(|name| method.ends_with(name))
            }
            Self::Status { status, .. } => status.code() == Code::Unavailable,
            _ => false,
        };
        match is_unavailable {
            true => Failure::Unavailable(self.to_string()),
            false => self.into(),
        }
    }
}

impl MethodCaller {
    pub fn new(host: &Host, metadata: MetadataMap) -> Self {
        Self {
            client: host.get_local_client(),
            contract: host.control().contract().clone(),
            metadata,
            methods: OnceLock::new(),
        }
    }

    /// The returned string is valid until this thread's next call.
    pub fn call(&self, name: &str, json: &str) -> Result<*const c_char> {
        let response = run_on_isolated_thread(|| {
            write(
                &self
                    .call_method(name, json)
                    .map_err(ControlError::into_failure)?,
            )
        })??;
        Ok(RETURNED.with_borrow_mut(|returned| {
            *returned = response;
            returned.as_ptr()
        }))
    }

    fn call_method(
        &self,
        name: &str,
        json: &str,
    ) -> std::result::Result<DynamicMessage, ControlError> {
        let method = self.find_method(name)?.clone();
        let message = read(method.descriptor.input(), json).map_err(|cause| {
            ControlError::InvalidRequest {
                method: name.to_owned(),
                cause,
            }
        })?;
        let (output, metadata) = (method.descriptor.output(), self.metadata.clone());
        let response = self.client.run_call(|client| async move {
            client
                .call(&method, metadata, message.encode_to_vec())
                .await
        });
        let response = response
            .map_err(Status::from)
            .flatten()
            .and_then(|encoded| {
                DynamicMessage::decode(output, encoded)
                    .map_err(|it| Status::internal(it.to_string()))
            });
        response.map_err(|status| ControlError::Status {
            method: name.to_owned(),
            status,
        })
    }

    fn find_method(&self, name: &str) -> std::result::Result<&NamedMethod, ControlError> {
        // Reflection omits the methods of the kits that the game lacks.
        let methods = self.methods.get_or_init(|| {
            let pool = DescriptorPool::decode(self.contract.reflection().as_slice());
            NamedMethod::list(&pool.expect("reflection serves valid descriptors"))
        });
        methods.iter().find(|it| it.has_name(name)).ok_or_else(|| {
            let known = methods.iter().map(|it| it.name.as_str());
            ControlError::UnknownMethod(unknown_name("unary method", name, known))
        })
    }
}

fn read(descriptor: MessageDescriptor, json: &str) -> serde_json::Result<DynamicMessage> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let message = DynamicMessage::deserialize(descriptor, &mut reader)?;
    reader.end().map(|()| message)
}

fn write(message: &DynamicMessage) -> Result<CString> {
    let mut writer = serde_json::Serializer::new(Vec::new());
    let with_zeros = SerializeOptions::new().skip_default_fields(false);
    message.serialize_with_options(&mut writer, &with_zeros)?;
    Ok(CString::new(writer.into_inner())?)
}
