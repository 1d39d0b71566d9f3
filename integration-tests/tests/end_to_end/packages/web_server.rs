//! Web servers on loopback.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use harness::{Home, Process, run, wait_for};

/// Serves `directory` over HTTP, and returns the URL. `respond` gets each request's path, the
/// file's content if it exists, and the connection.
pub fn serve_http(
    directory: PathBuf,
    respond: impl Fn(&str, Option<Vec<u8>>, &mut TcpStream) -> io::Result<()> + Send + Sync + 'static,
) -> String {
    let (listener, respond) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(respond));
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let path = head[0].split(' ').nth(1).unwrap().replace("%20", " ");
            let (content, respond) = (fs::read(directory.join(&path[1..])).ok(), respond.clone());
            thread::spawn(move || respond(&path, content, &mut stream));
        }
    });
    url
}

pub fn send_file(content: Option<Vec<u8>>, stream: &mut impl Write) -> io::Result<()> {
    let status = if content.is_some() {
        "200 OK"
    } else {
        "404 Not Found"
    };
    let content = content.unwrap_or_default();
    send_head(stream, status, content.len())?;
    stream.write_all(&content)
}

pub fn send_head(stream: &mut impl Write, status: &str, length: usize) -> io::Result<()> {
    write!(
        stream,
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
    )
}

pub fn send_redirect(stream: &mut impl Write, location: &str) -> io::Result<()> {
    send_head(stream, &format!("302 Found\r\nLocation: {location}"), 0)
}

/// Serves HTTPS with a certificate that is in the home's `certificate.pem`. Each file in `directory`
/// is a whole response. Returns the server and its URL.
pub fn serve_https(home: &Home, directory: &Path) -> (Process, String) {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE \
        -keyout tls.pem -out certificate.pem";
    run(home
        .foreign_command("openssl")
        .args(arguments.split_whitespace()))
    .success();
    let mut command = home.foreign_command("openssl");
    command
        .current_dir(directory)
        .args(["s_server", "-HTTP", "-accept", "127.0.0.1:0"]);
    command
        .arg("-cert")
        .arg(home.path("certificate.pem"))
        .arg("-key")
        .arg(home.path("tls.pem"));
    let server = Process::spawn(&mut command);
    let url = wait_for("openssl to listen", || {
        let output = server.stdout();
        let address = output
            .lines()
            .find_map(|line| line.strip_prefix("ACCEPT "))?;
        Some(format!("https://{address}"))
    });
    (server, url)
}
