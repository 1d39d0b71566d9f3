//! The `Tabs` service.

use tonic::{Request, Response};

use super::api::{Answer, Api, Updates};
use crate::control::Control;
use outrigger_proto::v1::{self, tabs_server::Tabs};

#[tonic::async_trait]
impl Tabs for Api {
    type WatchStream = Updates<v1::ResolvedTabs>;

    async fn list(&self, _: Request<v1::ListTabsRequest>) -> Answer<v1::TabList> {
        Ok(Response::new(self.control.snapshot().list_tabs()))
    }

    async fn resolve(&self, _: Request<v1::ResolveTabsRequest>) -> Answer<v1::ResolvedTabs> {
        Ok(Response::new((*self.control.snapshot().tabs).clone()))
    }

    async fn act(&self, request: Request<v1::ActRequest>) -> Answer<v1::ActResponse> {
        let act =
            move |control: &Control| control.act(request.get_ref()).map(|()| v1::ActResponse {});
        self.call_blocking(act).await
    }

    async fn get_image(&self, request: Request<v1::ImageRequest>) -> Answer<v1::Image> {
        (self.call_blocking(move |control| control.image(&request.get_ref().key))).await
    }

    async fn take_file(&self, request: Request<v1::TakeFileRequest>) -> Answer<v1::TextFile> {
        (self.call_blocking(move |control| control.take_file(request.get_ref().id))).await
    }

    async fn watch(&self, _: Request<v1::WatchTabsRequest>) -> Answer<Self::WatchStream> {
        Ok(self.stream_updates(|snapshot| &snapshot.tabs))
    }
}
