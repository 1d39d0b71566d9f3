//! `outrigger.v1.Mods`.

use std::time::Duration;

use outrigger_proto::sdk::unknown_name;
use outrigger_proto::v1::mods_server::Mods;
use outrigger_proto::v1::{
    AnswerRequest, AnswerResponse, ApplyRulesRequest, ApplyRulesResponse, AskRequest, AskResponse,
    CheckUpdatesRequest, CheckUpdatesResponse, ContentList, EmitRequest, EmitResponse,
    InstallProgress, InstallRequest, ListContentRequest, ListModsRequest, LogLevel, LogLine,
    LogsRequest, ModList, ReloadRequest, SearchRequest, SearchResponse, SetEnabledRequest,
    TraceEntry, TraceRequest, UninstallRequest,
};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::BroadcastStream;
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Result, Status};

use super::{packages, tester};
use crate::supervisor::{Sidecar, Supervisor};

/// Longer than the budgets let a start take, unless a debugger holds it.
const START_TIMEOUT: Duration = Duration::from_secs(30);
const GAME_TIMEOUT: Duration = Duration::from_secs(10);

#[tonic::async_trait]
impl Mods for Sidecar {
    type InstallStream = BoxStream<InstallProgress>;
    type LogsStream = BoxStream<LogLine>;
    type TraceStream = BoxStream<TraceEntry>;

    async fn list(&self, _: Request<ListModsRequest>) -> Result<Response<ModList>> {
        Ok(Response::new(self.lock().list_mods(true)))
    }

    async fn emit(&self, request: Request<EmitRequest>) -> Result<Response<EmitResponse>> {
        let EmitRequest { event, mod_id } = request.into_inner();
        let example =
            r#"event: is required, such as {"event": {"settingsChanged": {"language": "fr"}}}"#;
        let event = event.filter(|event| event.number != 0);
        let event = event.ok_or_else(|| Status::invalid_argument(example))?;
        let mod_id = self.parse_mod_filter(&mod_id)?;
        let listeners = self.lock().emit(&event, mod_id)? as u32;
        Ok(Response::new(EmitResponse { listeners }))
    }

    async fn ask(&self, request: Request<AskRequest>) -> Result<Response<AskResponse>> {
        tester::ask_hook(self, request.into_inner()).await
    }

    async fn answer(&self, request: Request<AnswerRequest>) -> Result<Response<AnswerResponse>> {
        tester::answer_queries(self, request.into_inner()).map(Response::new)
    }

    async fn list_content(
        &self,
        request: Request<ListContentRequest>,
    ) -> Result<Response<ContentList>> {
        tester::list_content(self, request.into_inner().name).await
    }

    async fn apply_rules(
        &self,
        request: Request<ApplyRulesRequest>,
    ) -> Result<Response<ApplyRulesResponse>> {
        tester::apply_rules(self, request.into_inner()).await
    }

    async fn trace(&self, request: Request<TraceRequest>) -> Result<Response<Self::TraceStream>> {
        self.parse_mod_filter(&request.get_ref().mod_id)?;
        let entries = tester::stream_trace(self, request.into_inner())?;
        Ok(Response::new(Box::pin(entries)))
    }

    async fn logs(&self, request: Request<LogsRequest>) -> Result<Response<Self::LogsStream>> {
        let LogsRequest { mod_id, follow } = request.into_inner();
        self.parse_mod_filter(&mod_id)?;
        let logs = self.lock().logs().clone();
        let recent = tokio_stream::iter(logs.list_recent()).map(Ok);
        let is_shown = move |line: &Result<LogLine, _>| {
            line.as_ref()
                .map_or(true, |line| mod_id.is_empty() || line.mod_id == mod_id)
        };
        if !follow {
            return Ok(Response::new(Box::pin(
                recent.filter(is_shown).filter_map(|line| line.ok().map(Ok)),
            )));
        }
        let lines = recent
            .chain(BroadcastStream::new(logs.subscribe()))
            .filter(is_shown);
        let or_gap = |line: Result<LogLine, _>| {
            Ok(line.unwrap_or_else(|gap| {
                LogLine::new("", LogLevel::Warn, format!("lines were skipped: {gap}"))
            }))
        };
        Ok(Response::new(Box::pin(lines.map(or_gap))))
    }

    async fn reload(&self, request: Request<ReloadRequest>) -> Result<Response<ModList>> {
        self.rescan_and_bundle().await;
        let mod_id = self.parse_mod_filter(&request.get_ref().mod_id)?;
        self.lock().reload(mod_id);
        self.list_when_settled().await
    }

    async fn search(&self, request: Request<SearchRequest>) -> Result<Response<SearchResponse>> {
        packages::search(self, request.into_inner())
            .await
            .map(Response::new)
    }

    async fn install(
        &self,
        request: Request<InstallRequest>,
    ) -> Result<Response<Self::InstallStream>> {
        packages::start_install(self, request.into_inner()).map(Response::new)
    }

    async fn uninstall(&self, request: Request<UninstallRequest>) -> Result<Response<ModList>> {
        packages::uninstall(self, request.into_inner()).await?;
        Ok(Response::new(self.lock().list_mods(true)))
    }

    async fn check_updates(
        &self,
        _: Request<CheckUpdatesRequest>,
    ) -> Result<Response<CheckUpdatesResponse>> {
        packages::check_updates(self).await.map(Response::new)
    }

    async fn set_enabled(&self, request: Request<SetEnabledRequest>) -> Result<Response<ModList>> {
        let request = request.into_inner();
        self.parse_mod_filter(&request.mod_id)?
            .ok_or_else(|| Status::invalid_argument("modId: is required"))?;
        self.lock().set_enabled(request.clone());
        if !self
            .wait_until(GAME_TIMEOUT, |state| {
                state.is_enabled(&request.mod_id) == request.enabled
            })
            .await
        {
            return Err(Status::deadline_exceeded(
                "the attached game did not make the change",
            ));
        }
        self.list_when_settled().await
    }
}

impl Sidecar {
    /// An empty id stands for every mod.
    fn parse_mod_filter<'a>(&self, mod_id: &'a str) -> Result<Option<&'a str>, Status> {
        let supervisor = self.lock();
        let ids = supervisor.iter_mods().map(|found| found.id.as_str());
        match mod_id {
            "" => Ok(None),
            _ if ids.clone().any(|id| id == mod_id) => Ok(Some(mod_id)),
            _ => Err(Status::not_found(unknown_name("mod", mod_id, ids))),
        }
    }

    async fn list_when_settled(&self) -> Result<Response<ModList>> {
        self.wait_until(START_TIMEOUT, Supervisor::is_settled).await;
        Ok(Response::new(self.lock().list_mods(true)))
    }
}
