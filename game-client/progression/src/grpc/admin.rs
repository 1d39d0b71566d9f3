//! The service `ProgressionAdmin`: the game's powers, behind the game's key.

use outrigger_proto::Refusal;
use outrigger_proto::check::checked;
use outrigger_proto::v1::{self, progression_admin_server::ProgressionAdmin};
use outrigger_proto_progression::Report;
use tonic::{Request, Response, Status};

use super::{ADMIN_HEADER, blocking, secret};
use crate::progression::hash;
use crate::{Error, LOCAL_PLAYER, Progression};

pub struct Service {
    progression: Progression,
    key_hash: String,
}

impl Service {
    pub fn new(progression: Progression, key: &str) -> Self {
        Self {
            progression,
            key_hash: hash(key),
        }
    }

    async fn answer<In: Send + 'static, Out: Send + 'static>(
        &self,
        request: Request<In>,
        work: fn(&Progression, In) -> Result<Out, Error>,
    ) -> Result<Response<Out>, Status> {
        let key = secret(&request, ADMIN_HEADER).filter(|key| !key.is_empty());
        if key.is_none_or(|key| hash(key) != self.key_hash) {
            let advice = format!("send \"{ADMIN_HEADER}: KEY\", with the game's admin key");
            return Err(Status::permission_denied(advice));
        }
        let progression = self.progression.clone();
        blocking(move || work(&progression, request.into_inner())).await
    }
}

#[tonic::async_trait]
impl ProgressionAdmin for Service {
    async fn admit(
        &self,
        request: Request<v1::AdmitRequest>,
    ) -> Result<Response<v1::AdmitResponse>, Status> {
        self.answer(request, |progression, request| {
            progression.name_player(&request.player, &request.name)?;
            let credential = progression.issue_credential(&request.player)?;
            Ok(v1::AdmitResponse { credential })
        })
        .await
    }

    async fn set_operator(
        &self,
        request: Request<v1::SetOperatorRequest>,
    ) -> Result<Response<v1::SetOperatorResponse>, Status> {
        self.answer(request, |progression, request| {
            progression.set_operator(&checked(&request)?.player, request.operator)?;
            Ok(v1::SetOperatorResponse {})
        })
        .await
    }

    async fn report(
        &self,
        request: Request<v1::ReportRequest>,
    ) -> Result<Response<v1::ReportResponse>, Status> {
        self.answer(request, report).await
    }
}

fn report(
    progression: &Progression,
    request: v1::ReportRequest,
) -> Result<v1::ReportResponse, Error> {
    let request = checked(&request)?;
    let reports = request.calls.iter().enumerate().map(|(index, call)| {
        let report = call.call.as_ref().and_then(Report::from_call);
        let problem = "must be a progression call other than register";
        report.ok_or_else(|| Refusal::new("", problem).at(index))
    });
    let player = match request.player.as_str() {
        "" => LOCAL_PLAYER,
        player => player,
    };
    let reports = reports.collect::<Result<Vec<_>, _>>().map_err(Error::from);
    reports
        .and_then(|reports| progression.report(player, &request.catalogue, &reports))
        .map_err(|error| match error {
            Error::Invalid(refusal) => refusal.within("calls").into(),
            other => other,
        })?;
    progression.flush()?;
    Ok(v1::ReportResponse {})
}
