//! Starts installs, from the index or from an upload, and shows their progress and result.

use std::io::{self, Write};
use std::time::Duration;

use axum::Form;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use maud::{Markup, html};
use outrigger_host::Error;
use outrigger_host::v1::{
    BlockedUpdate, GameState, InstallPhase, InstallProgress, InstallRequest, PackageChange,
};
use serde::Deserialize;
use tempfile::TempPath;
use tokio::runtime::Handle;
use tokio_stream::StreamExt;

use super::ModManager;
use crate::screen::icons::{self, icon};
use crate::screen::select::View;
use crate::screen::{Done, Screen};

/// As much as a packed mod may expand to.
const MAX_UPLOAD_BYTES: usize = 1 << 30;
const SNAPSHOT_TIMEOUT: Duration = Duration::from_secs(2);

/// The sidecar's process id and the install's id, since each sidecar counts from the start.
type InstallKey = (u32, u32);

/// What the screen adds to `GameState.install`.
#[derive(Default)]
pub struct Installs {
    /// The last install that a page started, which `force_install` repeats.
    last: Option<(InstallKey, Job)>,
    dismissed: Option<InstallKey>,
}

struct Job {
    request: InstallRequest,
    upload: Option<Upload>,
}

struct Upload {
    /// Dropping it deletes the file.
    path: TempPath,
    /// The file's name on the player's side.
    name: String,
}

impl ModManager {
    /// Hides the result of the last install, unless it is still running.
    pub fn dismiss_install(&self, state: &GameState) {
        if let Some(progress) = state.install.as_ref().filter(|it| !is_running(it)) {
            *self.installs.lock() = Installs {
                last: None,
                dismissed: Some(get_key(state, progress)),
            };
        }
    }
}

impl View<'_> {
    pub(super) fn render_install_status(&self) -> Markup {
        let state = &self.snapshot.state;
        let installs = self.screen.mod_manager.installs.lock();
        let shown = state.install.as_ref().map(|it| (get_key(state, it), it));
        let shown = shown.filter(|(key, _)| Some(*key) != installs.dismissed);
        html! {
            div #install-status aria-live="polite" {
                @if let Some((key, progress)) = shown {
                    @let job = installs.last.as_ref().filter(|it| it.0 == key).map(|it| &it.1);
                    section.panel.banner.failed[progress.phase() == InstallPhase::Failed] {
                        div { (self.render_progress(progress, job)) }
                        @if !is_running(progress) {
                            form method="post" action="/mods/install/dismiss" {
                                button.quiet aria-label=(self.text.get("dialog.close")) { (icon(icons::CROSS)) }
                            }
                        }
                    }
                }
            }
        }
    }

    /// Installs or updates a mod from the index. An empty `mod_id` updates all.
    pub(super) fn render_install_button(&self, mod_id: &str, label: &str) -> Markup {
        let is_busy = self.snapshot.state.install.as_ref().is_some_and(is_running);
        html! {
            form.install method="post" action="/mods/install" {
                // Unlike a disabled button, it keeps the focus.
                button name="mod_id" value=(mod_id) aria-disabled=[is_busy.then_some("true")] {
                    (icon(icons::DOWNLOAD)) (label)
                }
            }
        }
    }

    pub(super) fn render_change(&self, change: &PackageChange) -> Markup {
        html! {
            li {
                strong { (change.name) } " "
                @if !change.previous_version.is_empty() { (change.previous_version) " → " }
                (change.version) " "
                span.signature title=(change.publisher_key) { (self.render_signature(&change.publisher_key)) }
                (self.render_new_permissions(change))
            }
        }
    }

    pub(super) fn render_new_permissions(&self, change: &PackageChange) -> Markup {
        let permissions = self.describe_permissions(&change.new_permissions);
        html! {
            @if !permissions.is_empty() {
                p.warn { (self.text.fill("manager.new-permissions", &[("permissions", &permissions)])) }
            }
        }
    }

    pub(super) fn render_blocked_update(&self, blocked: &BlockedUpdate) -> Markup {
        let name = self.get_name_or_id(&blocked.id);
        let title = (self.text).fill(
            "manager.update-blocked",
            &[("name", &name), ("version", &blocked.version)],
        );
        html! { div.notice.caution { strong { (title) } p { (blocked.reason) } } }
    }

    /// The index can name any permission, and this game has a label for one.
    pub(super) fn describe_permissions(&self, permissions: &[String]) -> String {
        let labels = permissions
            .iter()
            .map(|permission| match permission.as_str() {
                "stage" => self.text.get("mods.stage"),
                other => other,
            });
        labels.collect::<Vec<_>>().join(", ")
    }

    pub(super) fn format_size(&self, bytes: f64) -> String {
        match bytes < 1e6 {
            true => (self.text).fill("manager.kilobytes", &[("size", &(bytes / 1e3).ceil())]),
            false => (self.text).fill(
                "manager.megabytes",
                &[("size", &format!("{:.1}", bytes / 1e6))],
            ),
        }
    }

    fn render_progress(&self, progress: &InstallProgress, job: Option<&Job>) -> Markup {
        let phase = match progress.phase() {
            InstallPhase::Downloading => "downloading",
            InstallPhase::Unpacking if !progress.mod_id.is_empty() => "unpacking",
            InstallPhase::Done if progress.changes.is_empty() => "unchanged",
            InstallPhase::Done => "done",
            InstallPhase::Failed => "failed",
            _ => "preparing",
        };
        let change = progress.changes.iter().find(|it| it.id == progress.mod_id);
        let name = change.map_or(&progress.mod_id, |it| &it.name);
        let title = (self.text).fill(&format!("manager.phase.{phase}"), &[("name", name)]);
        let (downloaded_bytes, total_bytes) = (progress.downloaded_bytes, progress.total_bytes);
        let error = match job.and_then(|it| it.upload.as_ref()) {
            Some(Upload { path, name }) => {
                let temporary_name = path.file_name().unwrap_or_default().to_string_lossy();
                progress.error.replace(&*temporary_name, name)
            }
            None => progress.error.clone(),
        };
        html! {
            h2 { (title) }
            @match progress.phase() {
                InstallPhase::Done => {
                    ul { @for change in &progress.changes { (self.render_change(change)) } }
                    @for blocked in &progress.blocked { (self.render_blocked_update(blocked)) }
                }
                InstallPhase::Failed => {
                    p.cause { (error) }
                    @if progress.needs_force && job.is_some() {
                        form method="post" action="/mods/install/force" {
                            button.danger { (self.text.get("manager.force")) }
                        }
                    }
                }
                _ if total_bytes > 0.0 => div aria-live="off" {
                    progress aria-label=(title) value=(downloaded_bytes) max=(total_bytes) {}
                    p.muted { (self.format_size(downloaded_bytes)) " / " (self.format_size(total_bytes)) }
                },
                _ => progress aria-label=(title) {},
            }
        }
    }
}

#[derive(Deserialize)]
pub struct InstallFields {
    mod_id: String,
}

pub async fn install_from_index(
    State(screen): State<Screen>,
    Form(InstallFields { mod_id }): Form<InstallFields>,
) -> Done {
    let request = InstallRequest {
        update_all: mod_id.is_empty(),
        mod_id,
        ..InstallRequest::default()
    };
    let job = Job {
        request,
        upload: None,
    };
    screen.act_with_cause(|screen| start_job(screen, job)).await
}

#[derive(Deserialize)]
pub struct UploadQuery {
    name: String,
}

/// The request's body is the archive.
pub async fn install_upload(
    State(screen): State<Screen>,
    Query(UploadQuery { name }): Query<UploadQuery>,
    body: Body,
) -> Done {
    let install = move |screen: &Screen| {
        let path = save_body(body)
            .map_err(|error| Error::Unavailable(format!("cannot receive {name}: {error}")))?;
        let request = InstallRequest {
            path: path.to_string_lossy().into_owned(),
            ..InstallRequest::default()
        };
        let upload = Some(Upload { path, name });
        start_job(screen, Job { request, upload })
    };
    screen.act_with_cause(install).await
}

pub async fn force_install(State(screen): State<Screen>) -> Done {
    let install = |screen: &Screen| {
        let last = screen.mod_manager.installs.lock().last.take();
        let (_, mut job) =
            last.ok_or_else(|| Error::NotFound("no install to repeat".to_owned()))?;
        job.request.force = true;
        start_job(screen, job)
    };
    screen.act_with_cause(install).await
}

pub async fn dismiss_result(State(screen): State<Screen>) -> Done {
    let state = &screen.control.snapshot().state;
    screen.mod_manager.dismiss_install(state);
    screen.changes.send_replace(());
    Ok(StatusCode::NO_CONTENT)
}

/// Runs one install at a time, because the next one deletes the upload of the last.
fn start_job(screen: &Screen, mut job: Job) -> Result<(), Error> {
    let control = &screen.control;
    if control
        .snapshot()
        .state
        .install
        .as_ref()
        .is_some_and(is_running)
    {
        return Err(Error::Unavailable(
            screen.get_text().get("manager.busy").to_owned(),
        ));
    }
    job.request.background = true;
    let started = control.install_mods(job.request.clone())?;
    let key = get_key(&control.snapshot().state, &started);
    screen.mod_manager.installs.lock().last = Some((key, job));
    control.wait_for(SNAPSHOT_TIMEOUT, |snapshot| {
        (snapshot.state.install.as_ref()).is_some_and(|it| it.install_id >= started.install_id)
    });
    Ok(())
}

/// Blocks until `body` is in a temporary file.
fn save_body(body: Body) -> io::Result<TempPath> {
    let mut file = tempfile::NamedTempFile::with_suffix(".zip")?;
    let (mut chunks, mut size_bytes) = (body.into_data_stream(), 0);
    while let Some(chunk) = Handle::current().block_on(chunks.next()) {
        let chunk = chunk.map_err(io::Error::other)?;
        size_bytes += chunk.len();
        if size_bytes > MAX_UPLOAD_BYTES {
            let message = format!("it must be at most {MAX_UPLOAD_BYTES} bytes");
            return Err(io::Error::other(message));
        }
        file.write_all(&chunk)?;
    }
    Ok(file.into_temp_path())
}

fn get_key(state: &GameState, progress: &InstallProgress) -> InstallKey {
    (
        state.sidecar.as_ref().map_or(0, |it| it.pid),
        progress.install_id,
    )
}

fn is_running(progress: &InstallProgress) -> bool {
    !matches!(progress.phase(), InstallPhase::Done | InstallPhase::Failed)
}
