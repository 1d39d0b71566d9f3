//! An engine for the sidecar's workers, with `deno_runtime` linked in.
//!
//! It does what `deno run` does for the arguments that the sidecar passes, and no more. The pipe
//! protocol and all that mods see are in `sdk-ts/runtime`, which it is given as JavaScript.

mod arguments;
mod loader;

use std::process::{self, ExitCode};
use std::rc::Rc;
use std::sync::Arc;

use deno_core::anyhow::Result;
use deno_resolver::npm::{DenoInNpmPackageChecker, NpmResolver};
use deno_runtime::deno_fs::RealFs;
use deno_runtime::deno_permissions::{
    Permissions, PermissionsContainer, RuntimePermissionDescriptorParser,
};
use deno_runtime::deno_web::BlobStore;
use deno_runtime::worker::{MainWorker, WorkerOptions, WorkerServiceOptions};
use sys_traits::impls::RealSys;

use crate::arguments::Arguments;
use crate::loader::Loader;

/// Both are written by `examples/snapshot.rs`.
const SNAPSHOT: &[u8] = include_bytes!(concat!(
    env!("OUTRIGGER_SNAPSHOT", "build this with `make embedded`"),
    "/heap.bin"
));
static LAZY_SCRIPTS: &[(&str, &str)] =
    &include!(concat!(env!("OUTRIGGER_SNAPSHOT"), "/scripts.rs"));

type Services = WorkerServiceOptions<DenoInNpmPackageChecker, NpmResolver<RealSys>, RealSys>;

fn main() -> ExitCode {
    #[cfg(feature = "quickjs")]
    share_no_bytecode();
    let arguments = match Arguments::parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            eprintln!("error: {error}\n{}", arguments::USAGE);
            return ExitCode::from(2);
        }
    };
    match deno_runtime::tokio_util::create_basic_runtime().block_on(run(arguments)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(arguments: Arguments) -> Result<()> {
    // The first item stands for the program's name. QuickJS passes over flags that only tune V8.
    deno_core::v8_set_flags([vec![String::new()], arguments.v8_flags].concat());
    let parser = Arc::new(RuntimePermissionDescriptorParser::new(RealSys));
    let granted = Permissions::from_options(parser.as_ref(), &arguments.permissions)?;
    let permissions = PermissionsContainer::new(parser, granted);
    let loader = Rc::new(Loader::new(&arguments.import_map, permissions.clone())?);

    let options = WorkerOptions {
        startup_snapshot: Some(SNAPSHOT),
        residual_lazy_js_sources: LAZY_SCRIPTS,
        skip_op_registration: true,
        ..Default::default()
    };
    let services = services(loader.clone(), permissions);
    let mut worker = MainWorker::bootstrap_from_options(&arguments.entry, services, options);
    // QuickJS would stop the script without saying why. The sidecar looks for these words.
    worker.js_runtime.add_near_heap_limit_callback(|_, _| {
        eprintln!("error: out of memory");
        process::exit(1)
    });
    worker.execute_main_module(&arguments.entry).await?;
    loader.start_checking();
    loop {
        worker.run_event_loop(false).await?;
        if !worker.dispatch_beforeunload_event()? {
            return Ok(());
        }
    }
}

fn services(module_loader: Rc<Loader>, permissions: PermissionsContainer) -> Services {
    Services {
        module_loader,
        permissions,
        fs: Arc::new(RealFs),
        blob_store: BlobStore::default_arc(),
        broadcast_channel: Default::default(),
        feature_checker: Default::default(),
        fetch_dns_resolver: Default::default(),
        bundle_provider: None,
        compiled_wasm_module_store: None,
        deno_rt_native_addon_loader: None,
        node_services: None,
        npm_process_state_provider: None,
        root_cert_store_provider: None,
        shared_array_buffer_store: None,
        v8_code_cache: None,
    }
}

/// QuickJS would keep bytecode in one folder for all workers, where one could plant code for another.
#[cfg(feature = "quickjs")]
#[allow(unsafe_code)]
fn share_no_bytecode() {
    // SAFETY: no other thread has started yet.
    unsafe { std::env::set_var("V82JSC_NO_BC_CACHE", "1") };
}
