//! The `Saves` service.

use std::time::Duration;

use outrigger_proto::check::checked;
use outrigger_proto::v1;
use outrigger_proto::v1::saves_server::{Saves, SavesServer};
use tonic::Request;

use super::api::{Answer, Api};
use crate::saves::MAX_BLOB_BYTES;

pub fn create_server(api: Api) -> SavesServer<Api> {
    // Slightly more, so that the blob's own check names the limit.
    SavesServer::new(api).max_decoding_message_size(MAX_BLOB_BYTES + 1024)
}

#[tonic::async_trait]
impl Saves for Api {
    async fn new_save(&self, request: Request<v1::NewSaveRequest>) -> Answer<v1::NewSaveResponse> {
        let seed = request.get_ref().seed;
        self.call_blocking(move |control| control.new_save(seed).map(|()| v1::NewSaveResponse {}))
            .await
    }

    async fn export(&self, request: Request<v1::ExportSaveRequest>) -> Answer<v1::ExportedSave> {
        let timeout_ms = checked(request.get_ref())?.timeout_ms();
        let timeout = Duration::from_millis(timeout_ms.into());
        self.call_blocking(move |control| control.export_save(timeout))
            .await
    }

    async fn load(&self, request: Request<v1::LoadSaveRequest>) -> Answer<v1::SaveReport> {
        self.call_blocking(move |control| control.load_save(&request.get_ref().data))
            .await
    }

    async fn inspect(&self, request: Request<v1::LoadSaveRequest>) -> Answer<v1::SaveReport> {
        self.call_blocking(move |control| control.inspect_save(&request.get_ref().data))
            .await
    }
}
