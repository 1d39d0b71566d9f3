//! The `Library` gRPC service.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use outrigger_host::{Library, LibraryError};
use outrigger_proto::v1;
use outrigger_proto::v1::library_server::{self, LibraryServer};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status};

use crate::error::Error;
use crate::library::SledLibrary;

/// Keeps a message of charts or plays well under a client's usual limit of 4 MiB.
const PAGE: usize = 500;

type Answers<T> = ReceiverStream<Result<T, Status>>;
type Streamed<T> = Result<Response<Answers<T>>, Status>;
/// Sends one answer, and says to stop if the client has gone.
type Reply<'a, T> = &'a dyn Fn(T) -> ControlFlow<()>;

/// What [`SledLibrary::grpc_service`] serves.
pub struct LibraryService(Arc<SledLibrary>);

impl SledLibrary {
    /// The `Library` service, for a game to add to its own.
    pub fn grpc_service(self: &Arc<Self>) -> LibraryServer<LibraryService> {
        LibraryServer::new(LibraryService(self.clone()))
    }
}

#[tonic::async_trait]
impl library_server::Library for LibraryService {
    type ImportStream = Answers<v1::ImportProgress>;
    type ChartsStream = Answers<v1::LibraryCharts>;
    type PlaysStream = Answers<v1::LibraryPlays>;
    type ExportStream = Answers<v1::ExportReport>;
    type BackupStream = Answers<v1::BackupReport>;
    type RemoveStream = Answers<v1::RemovalReport>;
    type RebuildStream = Answers<v1::RebuildReport>;

    async fn import(&self, request: Request<v1::ImportRequest>) -> Streamed<v1::ImportProgress> {
        let paths = request.into_inner().paths.into_iter();
        let paths = paths.map(|path| absolute("paths", path));
        let paths: Vec<PathBuf> = paths.collect::<Result<_, _>>()?;
        if paths.is_empty() {
            return Err(Status::invalid_argument("paths: name a file or a folder"));
        }
        self.stream(move |library, reply| {
            library.import(&paths, &mut |progress| reply(progress.clone()))?;
            Ok(ControlFlow::Continue(()))
        })
    }

    async fn charts(&self, _: Request<v1::LibraryChartsRequest>) -> Streamed<v1::LibraryCharts> {
        self.stream(|library, reply| {
            let charts = library.charts().map_err(status)?;
            let mut pages = charts.chunks(PAGE).map(<[_]>::to_vec);
            Ok(pages.try_for_each(|charts| reply(v1::LibraryCharts { charts })))
        })
    }

    async fn get_chart(
        &self,
        request: Request<v1::LibraryChartRequest>,
    ) -> Result<Response<v1::Chart>, Status> {
        let library = self.0.clone();
        let chart = spawn_blocking(move || library.chart(request.get_ref().chart_id)).await;
        let chart = chart.map_err(|error| Status::internal(error.to_string()))?;
        chart.map(Response::new).map_err(status)
    }

    async fn plays(&self, request: Request<v1::LibraryChartRequest>) -> Streamed<v1::LibraryPlays> {
        self.stream(move |library, reply| {
            let plays = library.plays(request.get_ref().chart_id)?;
            let mut pages = plays.chunks(PAGE).map(<[_]>::to_vec);
            Ok(pages.try_for_each(|plays| reply(v1::LibraryPlays { plays })))
        })
    }

    async fn export(&self, request: Request<v1::ExportRequest>) -> Streamed<v1::ExportReport> {
        let request = request.into_inner();
        let folder = absolute("folder", request.folder)?;
        self.stream(move |library, reply| {
            let report = library.export(&folder, &request.chart_ids, &request.replay_ids)?;
            Ok(reply(report))
        })
    }

    async fn backup(&self, request: Request<v1::BackupRequest>) -> Streamed<v1::BackupReport> {
        let file = absolute("file", request.into_inner().file)?;
        self.stream(move |library, reply| Ok(reply(library.backup(&file)?)))
    }

    async fn remove(&self, request: Request<v1::RemoveRequest>) -> Streamed<v1::RemovalReport> {
        let request = request.into_inner();
        if request == v1::RemoveRequest::default() {
            return Err(Status::invalid_argument("name chart_ids or replay_ids"));
        }
        self.stream(move |library, reply| {
            Ok(reply(
                library.remove(&request.chart_ids, &request.replay_ids)?,
            ))
        })
    }

    async fn rebuild(&self, _: Request<v1::RebuildRequest>) -> Streamed<v1::RebuildReport> {
        self.stream(|library, reply| Ok(reply(library.rebuild()?)))
    }
}

impl LibraryService {
    /// Runs blocking work off the server's thread, and streams what it replies.
    fn stream<T: Send + 'static>(
        &self,
        work: impl FnOnce(&SledLibrary, Reply<T>) -> Result<ControlFlow<()>, Status> + Send + 'static,
    ) -> Streamed<T> {
        let (sender, answers) = mpsc::channel(4);
        let library = self.0.clone();
        spawn_blocking(move || {
            let reply = |answer| match sender.blocking_send(Ok(answer)) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            };
            if let Err(status) = work(&library, &reply) {
                let _ = sender.blocking_send(Err(status));
            }
        });
        Ok(Response::new(answers.into()))
    }
}

/// The client cannot know the game's working directory.
fn absolute(field: &str, path: String) -> Result<PathBuf, Status> {
    let path = PathBuf::from(path);
    if path.is_absolute() {
        return Ok(path);
    }
    let message = format!("{field}: {path:?} is not an absolute path");
    Err(Status::invalid_argument(message))
}

fn status(error: LibraryError) -> Status {
    match error {
        LibraryError::UnknownChart(_) => Status::not_found(error.to_string()),
        _ => Status::unavailable(error.to_string()),
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::UnknownChart(_) | Error::UnknownReplay(_) => Self::not_found(message),
            Error::Exists(_) | Error::Occupied(_) => Self::already_exists(message),
            Error::DiskFull(_) => Self::resource_exhausted(message),
            Error::Damaged { .. } | Error::Index(_) => Self::data_loss(message),
            _ => Self::failed_precondition(message),
        }
    }
}
