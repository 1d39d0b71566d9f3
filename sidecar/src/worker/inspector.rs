//! Lets this user's debugger reach one mod at an address that outlasts its reloads.
//!
//! Each worker listens on a port of its own, since the old one runs until the new one commits.
//! Anybody can connect to that port, but the engine answers only at a secret path, which it tells
//! the sidecar alone.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Context;
use outrigger_proto::v1::Budgets;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use crate::os;

const MAX_REQUEST_BYTES: u64 = 16 << 10;

#[derive(Clone, Debug)]
pub struct Inspector {
    pub mod_id: String,
    pub address: SocketAddr,
    /// Each worker waits for a debugger, and pauses before `setup`.
    pub breaks: bool,
    /// The mod's live workers, oldest first.
    targets: watch::Sender<Vec<Target>>,
}

#[derive(Clone, Debug)]
struct Target {
    port: u16,
    /// Once the engine has told it.
    secret: Option<String>,
}

/// One worker's port. Debuggers are led to it until it is dropped or a newer one opens.
pub struct DebugPort {
    pub number: u16,
    inspector: Inspector,
}

impl Inspector {
    /// Listens on this port of 127.0.0.1.
    pub async fn listen(mod_id: &str, port: u16, breaks: bool) -> anyhow::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener.with_context(|| {
            format!(
                "cannot listen for a debugger on port {port}; name another, as in --inspect=9230"
            )
        })?;
        let inspector = Self {
            mod_id: mod_id.to_owned(),
            address: listener.local_addr()?,
            breaks,
            targets: watch::Sender::default(),
        };
        let serving = inspector.clone();
        tokio::spawn(async move {
            while let Ok((debugger, peer)) = listener.accept().await {
                tokio::spawn(serving.clone().serve(debugger, peer));
            }
        });
        Ok(inspector)
    }

    pub(super) fn open_port(&self) -> io::Result<DebugPort> {
        let free = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = free.local_addr()?.port();
        let target = Target { port, secret: None };
        self.targets.send_modify(|targets| targets.push(target));
        Ok(DebugPort {
            number: port,
            inspector: self.clone(),
        })
    }

    async fn serve(self, mut debugger: TcpStream, peer: SocketAddr) -> io::Result<()> {
        let address = self.address;
        let is_own = tokio::task::spawn_blocking(move || os::is_own_connection(peer, address));
        let is_own = is_own.await?;
        let request = Request::read(&mut debugger).await?;
        // A page of another site can make its own name lead to this address.
        if !is_own || !request.is_for_loopback {
            let refusal = json!("Only the user who started Outrigger may debug, at 127.0.0.1.");
            return answer(debugger, "403 Forbidden", refusal).await;
        }
        let newest = self.targets.borrow().last().cloned();
        let ready = newest.and_then(|target| Some((target.port, target.secret?)));
        match (request.path.split('?').next(), ready) {
            (Some("/json" | "/json/list"), ready) => {
                let listed = ready.map(|(_, secret)| self.describe(&secret));
                answer(debugger, "200 OK", Value::from_iter(listed)).await
            }
            (Some("/json/version"), _) => {
                let version = json!({ "Browser": "Deno/2", "Protocol-Version": "1.3" });
                answer(debugger, "200 OK", version).await
            }
            (_, Some((port, _))) => self.relay(debugger, &request.bytes, port).await,
            (_, None) => Ok(()),
        }
    }

    fn describe(&self, secret: &str) -> Value {
        let socket = format!("{}/{secret}", self.address);
        let tools = "devtools://devtools/bundled/js_app.html?experiments=true&v8only=true";
        json!({
            "id": secret,
            "type": "node",
            "title": self.mod_id,
            "description": "An Outrigger mod",
            "url": "file://",
            "devtoolsFrontendUrl": format!("{tools}&ws={socket}"),
            "webSocketDebuggerUrl": format!("ws://{socket}"),
        })
    }

    /// Hangs up when a newer worker starts, which resumes the old one and has the debugger come back.
    async fn relay(&self, mut debugger: TcpStream, request: &[u8], port: u16) -> io::Result<()> {
        let mut targets = self.targets.subscribe();
        let mut worker = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
        worker.set_nodelay(true)?;
        debugger.set_nodelay(true)?;
        worker.write_all(request).await?;
        tokio::select! {
            _ = tokio::io::copy_bidirectional(&mut debugger, &mut worker) => {}
            _ = targets.wait_for(|all| all.last().is_none_or(|newest| newest.port != port)) => {}
        }
        Ok(())
    }
}

/// The HTTP request that opens a connection.
struct Request {
    bytes: Vec<u8>,
    path: String,
    is_for_loopback: bool,
}

impl Request {
    async fn read(debugger: &mut TcpStream) -> io::Result<Self> {
        let (mut bytes, mut rest) = (Vec::new(), debugger.take(MAX_REQUEST_BYTES));
        while rest.read_buf(&mut bytes).await? > 0 {
            let mut headers = [httparse::EMPTY_HEADER; 64];
            let mut head = httparse::Request::new(&mut headers);
            if head.parse(&bytes).map_err(io::Error::other)?.is_partial() {
                continue;
            }
            let mut headers = head.headers.iter();
            let host = headers.find(|header| header.name.eq_ignore_ascii_case("host"));
            let name = host.and_then(|host| host.value.split(|&byte| byte == b':').next());
            return Ok(Self {
                is_for_loopback: matches!(name, None | Some(b"localhost" | b"127.0.0.1")),
                path: head.path.unwrap_or_default().to_owned(),
                bytes,
            });
        }
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

async fn answer(mut debugger: TcpStream, status: &str, body: Value) -> io::Result<()> {
    let body = body.to_string();
    let headers = "Content-Type: application/json\r\nConnection: close";
    let length = body.len();
    let text = format!("HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}");
    debugger.write_all(text.as_bytes()).await
}

impl DebugPort {
    pub fn engine_flags(&self) -> [String; 2] {
        let wait = if self.inspector.breaks { "-wait" } else { "" };
        [
            format!("--inspect{wait}=127.0.0.1:{}", self.number),
            "--inspect-publish-uid=stderr".to_owned(),
        ]
    }

    pub fn runtime_argument(&self) -> &'static str {
        if self.inspector.breaks {
            "break"
        } else {
            "inspect"
        }
    }

    /// Finds the secret among the lines of the engine's standard error. True for its line.
    pub fn secret_finder(&self) -> impl Fn(&str) -> bool + use<> {
        let (port, targets) = (self.number, self.inspector.targets.clone());
        let opening = format!("Debugger listening on ws://127.0.0.1:{port}/");
        move |line| {
            let Some(secret) = line.trim().strip_prefix(&opening) else {
                return false;
            };
            targets.send_modify(|targets| {
                for target in targets.iter_mut().filter(|target| target.port == port) {
                    target.secret.get_or_insert(secret.to_owned());
                }
            });
            true
        }
    }
}

impl Drop for DebugPort {
    fn drop(&mut self) {
        let targets = &self.inspector.targets;
        targets.send_modify(|targets| targets.retain(|target| target.port != self.number));
    }
}

/// A mod may stand at a breakpoint for any length of time.
pub(super) fn without_time_limits(budgets: &Budgets) -> Budgets {
    let endless = Some(f64::MAX);
    Budgets {
        handler_cpu_ms: endless,
        handler_wall_ms: endless,
        setup_ms: endless,
        rating_ms: endless,
        sustained_cores: endless,
        ..*budgets
    }
}
