//! Calls gRPC methods by name: the game's inside its process, and the sidecar's over its socket.

use std::path::{Path, PathBuf};
use std::time::Duration;

use outrigger_proto::transport::{NamedMethod, Role, connect};
use prost::bytes::{Buf, BufMut, Bytes};
use tokio::sync::{mpsc, oneshot};
use tonic::body::Body;
use tonic::client::{Grpc, GrpcService};
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::metadata::MetadataMap;
use tonic::service::Routes;
use tonic::{Request, Status};

use crate::error::Error;

/// The same as for a call over the socket.
const CALL_TIMEOUT: Duration = Duration::from_secs(60);

type SpawnCall = Box<dyn FnOnce(MethodClient) + Send>;

/// Runs gRPC clients on the server's runtime.
#[derive(Clone, Debug)]
pub struct LocalClient(mpsc::UnboundedSender<SpawnCall>);

/// The server's end of a [`LocalClient`]. Only the game adds to its queue, so it has no bound.
pub struct LocalCalls {
    receiver: mpsc::UnboundedReceiver<SpawnCall>,
    run_directory: PathBuf,
}

/// Makes calls with encoded messages, on the server's runtime.
#[derive(Clone, Debug)]
pub struct MethodClient {
    routes: Routes,
    run_directory: PathBuf,
}

/// Passes encoded messages through unchanged.
struct RawCodec;

impl LocalClient {
    pub(crate) fn new(run_directory: &Path) -> (Self, LocalCalls) {
        let (sender, receiver) = mpsc::unbounded_channel();
        let calls = LocalCalls {
            receiver,
            run_directory: run_directory.to_owned(),
        };
        (Self(sender), calls)
    }

    /// Returns at once. Calls are first polled in the order in which they are spawned.
    pub fn spawn_call<F>(
        &self,
        call: impl FnOnce(MethodClient) -> F + Send + 'static,
    ) -> Result<(), Error>
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let spawn_call: SpawnCall = Box::new(move |client| drop(tokio::spawn(call(client))));
        self.0.send(spawn_call).or(Err(Error::Stopped))
    }

    /// Blocks until `call` has finished.
    pub fn run_call<F>(
        &self,
        call: impl FnOnce(MethodClient) -> F + Send + 'static,
    ) -> Result<F::Output, Error>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let (sender, receiver) = oneshot::channel();
        self.spawn_call(|client| async move { drop(sender.send(call(client).await)) })?;
        receiver.blocking_recv().or(Err(Error::Stopped))
    }
}

impl LocalCalls {
    pub(super) async fn serve(mut self, routes: Routes) {
        let client = MethodClient {
            routes,
            run_directory: self.run_directory,
        };
        while let Some(spawn_call) = self.receiver.recv().await {
            spawn_call(client.clone());
        }
    }
}

impl MethodClient {
    /// Returns the encoded result of `method`. Only the game's services receive `metadata`.
    pub async fn call(
        self,
        method: &NamedMethod,
        metadata: MetadataMap,
        request: Vec<u8>,
    ) -> tonic::Result<Bytes> {
        let response = async move {
            let mut request = Request::new(request);
            if !method.is_on_sidecar() {
                *request.metadata_mut() = metadata;
                return send_request(self.routes, method, request).await;
            }
            match connect(&self.run_directory, Role::Sidecar).await {
                Ok(connection) => send_request(connection, method, request).await,
                Err(error) => Err(Status::unavailable(error.to_string())),
            }
        };
        // The sidecar has its own timeouts for an install.
        if method.is_install() {
            return response.await;
        }
        let response = tokio::time::timeout(CALL_TIMEOUT, response).await;
        response.unwrap_or_else(|elapsed| Err(Status::deadline_exceeded(elapsed.to_string())))
    }
}

async fn send_request<T>(
    channel: T,
    method: &NamedMethod,
    request: Request<Vec<u8>>,
) -> tonic::Result<Bytes>
where
    T: GrpcService<Body>,
    T::ResponseBody: tonic::codegen::Body<Error: Into<tonic::codegen::StdError>> + Send + 'static,
{
    let mut client = Grpc::new(channel).max_decoding_message_size(usize::MAX);
    (client.ready().await).map_err(|error| Status::from_error(error.into()))?;
    let service = method.descriptor.parent_service().full_name();
    let path = format!("/{service}/{}", method.descriptor.name());
    let path = path.parse().expect("protobuf names are valid in a path");
    // On the wire, a unary response is a stream of one message.
    let response = client.server_streaming(request, path, RawCodec);
    let (mut stream, mut last) = (response.await?.into_inner(), None);
    while let Some(message) = stream.message().await? {
        last = Some(message);
    }
    last.ok_or_else(|| Status::internal("the response has no message"))
}

impl Codec for RawCodec {
    type Encode = Vec<u8>;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for RawCodec {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, message: Vec<u8>, output: &mut EncodeBuf) -> tonic::Result<()> {
        output.put_slice(&message);
        Ok(())
    }
}

impl Decoder for RawCodec {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, input: &mut DecodeBuf) -> tonic::Result<Option<Bytes>> {
        Ok(Some(input.copy_to_bytes(input.remaining())))
    }
}
