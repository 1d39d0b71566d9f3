//! Server reflection, in both of its versions, since many clients know only the older.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::task::{Context, Poll};

use parking_lot::Mutex;
use tonic::codegen::BoxFuture;
use tonic::server::NamedService;
use tonic::service::RoutesBuilder;
use tonic_reflection::server::{Builder, Error};
use tower::{Service, ServiceExt};

use crate::Contract;

pub(super) type CurrentContract = Arc<dyn Fn() -> Contract + Send + Sync>;

/// Adds reflection that lists these services.
pub(super) fn add(routes: &mut RoutesBuilder, names: Vec<&'static str>, contract: CurrentContract) {
    routes.add_service(Lazy::new(&names, &contract, Builder::build_v1));
    routes.add_service(Lazy::new(&names, &contract, Builder::build_v1alpha));
}

/// Indexes a contract's descriptors at the first call about it, which keeps that work out of
/// every start.
#[derive(Clone)]
struct Lazy<S> {
    names: Arc<[&'static str]>,
    contract: CurrentContract,
    build: Build<S>,
    built: Arc<Mutex<Option<(Contract, S)>>>,
}

type Build<S> = fn(Builder<'static>) -> Result<S, Error>;

impl<S: Clone> Lazy<S> {
    fn new(names: &[&'static str], contract: &CurrentContract, build: Build<S>) -> Self {
        Self {
            names: names.into(),
            contract: Arc::clone(contract),
            build,
            built: Arc::default(),
        }
    }

    fn current(&self) -> S {
        let contract = (self.contract)();
        let mut built = self.built.lock();
        built.take_if(|(described, _)| *described != contract);
        let (_, service) = built.get_or_insert_with(|| {
            let builder = Builder::configure()
                .register_encoded_file_descriptor_set(kept(contract.reflection()))
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET);
            let builder = self
                .names
                .iter()
                .copied()
                .fold(builder, Builder::with_service_name);
            let service = (self.build)(builder).expect("the descriptors were compiled");
            (contract, service)
        });
        service.clone()
    }
}

/// tonic's service borrows its descriptors for good, so one copy of each contract's is kept.
fn kept(descriptors: Vec<u8>) -> &'static [u8] {
    static KEPT: Mutex<BTreeSet<&[u8]>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock();
    let known = kept.get(descriptors.as_slice()).copied();
    let descriptors = known.unwrap_or_else(|| descriptors.leak());
    kept.insert(descriptors);
    descriptors
}

impl<S: NamedService> NamedService for Lazy<S> {
    const NAME: &'static str = S::NAME;
}

impl<S, Request> Service<Request> for Lazy<S>
where
    S: Service<Request, Future: Send> + Clone + Send + 'static,
    Request: Send + 'static,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<S::Response, S::Error>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let lazy = self.clone();
        Box::pin(async move {
            // Indexing is slow, and the sidecar's serving thread also runs every mod's dispatches.
            let service = tokio::task::spawn_blocking(move || lazy.current()).await;
            let service = service.expect("indexing does not panic");
            service.oneshot(request).await
        })
    }
}
