//! The service `Progression`.

use std::pin::Pin;

use outrigger_proto::v1::{self, progression_server};
use tokio_stream::{Stream, StreamExt};
use tonic::{Request, Response, Status};

use super::{PLAYER_HEADER, blocking, secret};
use crate::{Error, Progression, Viewer};

pub struct Service(pub Progression);

impl Service {
    fn viewer<T>(&self, request: &Request<T>) -> Result<Viewer, Error> {
        self.0.authenticate(secret(request, PLAYER_HEADER))
    }
}

/// Answers each unary call with the [`Viewer`] method of the same name.
macro_rules! serve {
    ($($call:ident($request:ident) -> $answer:ident;)*) => {
        #[tonic::async_trait]
        impl progression_server::Progression for Service {
            $(async fn $call(
                &self,
                request: Request<v1::$request>,
            ) -> Result<Response<v1::$answer>, Status> {
                let viewer = self.viewer(&request)?;
                blocking(move || viewer.$call(request.get_ref())).await
            })*

            type WatchStream = Pin<Box<dyn Stream<Item = Result<v1::CodexNotice, Status>> + Send>>;

            async fn watch(
                &self,
                request: Request<v1::OverviewRequest>,
            ) -> Result<Response<Self::WatchStream>, Status> {
                let notices = self.viewer(&request)?.watch(request.get_ref())?;
                Ok(Response::new(Box::pin(notices.map(|notice| Ok(notice?)))))
            }
        }
    };
}

serve! {
    get_overview(OverviewRequest) -> CodexOverview;
    get_codex(CodexRequest) -> CodexPage;
    get_entry(CodexItemRequest) -> EntryPage;
    search(CodexSearchRequest) -> CodexSearchPage;
    list_recipes(RecipesRequest) -> RecipePage;
    list_quests(CodexListRequest) -> QuestPage;
    list_feats(CodexListRequest) -> FeatPage;
    list_statistics(CodexListRequest) -> StatisticPage;
    list_skills(CodexListRequest) -> SkillPage;
    list_aptitudes(CodexListRequest) -> AptitudePage;
    list_plans(CodexListRequest) -> PlanPage;
    get_plan(CodexItemRequest) -> PlanDetails;
    get_plan_picture(CodexItemRequest) -> PlanPicture;
    download_plan(CodexItemRequest) -> PlanFile;
    list_history(CodexListRequest) -> HistoryPage;
    list_maps(CodexListRequest) -> AtlasPage;
    get_map(CodexItemRequest) -> MapPicture;
    get_minimap(CodexItemRequest) -> MapPicture;
    get_passport(PassportRequest) -> Passport;
    claim(ClaimRequest) -> ClaimReceipt;
    pin_feat(PinFeatRequest) -> Passport;
    set_favourite(SetFavouriteRequest) -> Passport;
}
