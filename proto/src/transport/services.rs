//! The gRPC services and single methods of one server.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;

use tonic::body::Body;
use tonic::server::{Grpc, NamedService};
use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tonic_health::ServingStatus;
use tonic_prost::ProstCodec;
use tower::{Service, service_fn};

use super::reflection;
use crate::Contract;

/// The services of one server. Reflection and health are added to them.
#[derive(Default)]
pub struct Services {
    routes: Routes,
    names: Vec<&'static str>,
    contract: Option<reflection::CurrentContract>,
    /// The name and content of each file that [`restore`](Self::restore) was given.
    pub(super) restored: Vec<(String, String)>,
}

impl Services {
    /// Adds a generated server, such as `ModsServer::new(…)`.
    pub fn add<S>(&mut self, service: S)
    where
        S: Service<http::Request<Body>, Response = http::Response<Body>, Error = Infallible>,
        S: NamedService + Clone + Send + Sync + 'static,
        S::Future: Send + 'static,
    {
        self.routes = std::mem::take(&mut self.routes).add_service(service);
        self.insert_name(S::NAME);
    }

    /// Adds one unary method, named as `package.Service/Method`. It takes precedence over a
    /// method of that name in a generated server. `handler` runs on a thread where it may block.
    ///
    /// # Panics
    /// If `name` has no `/`, or was added in this way before.
    pub fn add_method<I, O, E>(
        &mut self,
        name: &'static str,
        handler: impl Fn(I) -> Result<O, E> + Send + Sync + 'static,
    ) where
        I: prost::Message + Default + 'static,
        O: prost::Message + 'static,
        E: Into<Status>,
    {
        let (service_name, _) = (name.split_once('/'))
            .unwrap_or_else(|| panic!("method name {name:?} must be package.Service/Method"));
        self.insert_name(service_name);
        let handler = Arc::new(handler);
        let unary = service_fn(move |request: Request<I>| {
            let handler = Arc::clone(&handler);
            run_blocking(move || handler(request.into_inner()).map_err(Into::into))
        });
        let route = service_fn(move |request: http::Request<_>| {
            let unary = unary.clone();
            async move {
                let mut grpc = Grpc::new(ProstCodec::<O, I>::default());
                Ok::<_, Infallible>(grpc.unary(unary, request).await)
            }
        });
        let router = self.routes.axum_router_mut();
        *router = std::mem::take(router).route_service(&format!("/{name}"), route);
    }

    /// Makes reflection describe the contract that `get_contract` returns at each request.
    #[doc(hidden)]
    pub fn describe(&mut self, get_contract: impl Fn() -> Contract + Send + Sync + 'static) {
        self.contract = Some(Arc::new(get_contract));
    }

    /// Has a private file of the run directory written again if the directory is deleted.
    #[doc(hidden)]
    pub fn restore(&mut self, name: &str, text: &str) {
        self.restored.push((name.to_owned(), text.to_owned()));
    }

    /// The services added so far, which a client can call in process, with no transport.
    #[doc(hidden)]
    pub fn clone_routes(&self) -> Routes {
        self.routes.clone()
    }

    pub(super) async fn into_routes(mut self) -> Routes {
        let (reporter, health) = tonic_health::server::health_reporter();
        for name in &self.names {
            (reporter.set_service_status(name, ServingStatus::Serving)).await;
        }
        self.add(health);
        let contract = self.contract.unwrap_or_else(|| Arc::new(Contract::default));
        let mut routes = self.routes.into();
        reflection::add(&mut routes, self.names, contract);
        routes.routes()
    }

    fn insert_name(&mut self, service_name: &'static str) {
        if !self.names.contains(&service_name) {
            self.names.push(service_name);
        }
    }
}

impl fmt::Debug for Services {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Services")
            .field(&self.names)
            .finish()
    }
}

/// Runs a gRPC handler on the runtime's blocking pool. A panic becomes `INTERNAL`.
pub async fn run_blocking<O: Send + 'static>(
    handler: impl FnOnce() -> Result<O, Status> + Send + 'static,
) -> Result<Response<O>, Status> {
    match tokio::task::spawn_blocking(handler).await {
        Ok(result) => result.map(Response::new),
        Err(error) => Err(Status::internal(error.to_string())),
    }
}
