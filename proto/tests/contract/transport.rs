//! Servers and clients on real sockets.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::time::Duration;

use outrigger_proto::transport::{
    Connection, Listener, MAX_CONNECTIONS, Role, Services, Transport, connect,
};
use tempfile::tempdir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

fn serve(run_dir: &Path, transport: Transport) {
    let listener = Listener::bind(run_dir, Role::Game, transport).unwrap();
    tokio::spawn(listener.serve(Services::default()));
}

/// Fails the test instead of hanging it.
async fn with_timeout<T>(future: impl Future<Output = T>) -> T {
    let result = tokio::time::timeout(Duration::from_secs(90), future).await;
    result.expect("timed out")
}

async fn wait_until(condition: impl Fn() -> bool) {
    with_timeout(async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    })
    .await;
}

async fn connect_health_client(run_dir: &Path) -> HealthClient<Connection> {
    HealthClient::new(with_timeout(connect(run_dir, Role::Game)).await.unwrap())
}

async fn health(run_dir: &Path) -> Code {
    let mut client = connect_health_client(run_dir).await;
    let answer = with_timeout(client.check(HealthCheckRequest::default())).await;
    answer.map_or_else(|status| status.code(), |_| Code::Ok)
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o7777
}

#[tokio::test]
async fn what_a_dead_server_left_is_replaced() {
    let run_dir = tempdir().unwrap();
    drop(UnixListener::bind(Role::Game.socket(run_dir.path())).unwrap());
    fs::write(run_dir.path().join("game.address"), "stale").unwrap();
    serve(run_dir.path(), Transport::Socket);
    assert_eq!(health(run_dir.path()).await, Code::Ok);
}

#[tokio::test]
async fn the_older_reflection_answers_too() {
    use tonic_reflection::pb::v1alpha as pb;
    let run_dir = tempdir().unwrap();
    serve(run_dir.path(), Transport::Socket);
    let connection = connect(run_dir.path(), Role::Game).await.unwrap();
    let list = pb::server_reflection_request::MessageRequest::ListServices(String::new());
    let request = tokio_stream::once(pb::ServerReflectionRequest {
        message_request: Some(list),
        ..Default::default()
    });
    let mut client = pb::server_reflection_client::ServerReflectionClient::new(connection);
    let mut answers = with_timeout(client.server_reflection_info(request))
        .await
        .unwrap();
    let answer = with_timeout(answers.get_mut().message()).await.unwrap();
    assert!(format!("{answer:?}").contains("grpc.health.v1.Health"));
}

#[tokio::test]
async fn a_live_server_is_not_replaced() {
    let run_dir = tempdir().unwrap();
    serve(run_dir.path(), Transport::Socket);
    let error = Listener::bind(run_dir.path(), Role::Game, Transport::Socket)
        .err()
        .unwrap();
    assert!(
        error.to_string().starts_with("another game is using"),
        "{error}"
    );
    assert_eq!(health(run_dir.path()).await, Code::Ok);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_run_directory_may_be_longer_than_a_socket_address() {
    let parent = tempdir().unwrap();
    let run_dir = parent.path().join("long".repeat(50));
    serve(&run_dir, Transport::Socket);
    assert!(run_dir.join("game.sock").exists());
    assert_eq!(health(&run_dir).await, Code::Ok);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_address_of_a_long_run_directory_can_be_dialled_even_after_it_is_deleted() {
    let parent = tempdir().unwrap();
    let run_dir = parent.path().join("long".repeat(50));
    let listener = Listener::bind(&run_dir, Role::Game, Transport::Socket).unwrap();
    let path = listener.address().replace("unix://", "");
    tokio::spawn(listener.serve(Services::default()));
    tokio::net::UnixStream::connect(&path).await.unwrap();

    fs::remove_dir_all(&run_dir).unwrap();
    wait_until(|| run_dir.join("game.sock").exists()).await;
    tokio::net::UnixStream::connect(&path).await.unwrap();
}

#[tokio::test]
async fn a_run_directory_comes_back_when_lost_long_after_the_start() {
    let losses: [fn(&std::path::Path); 2] = [
        |above| fs::remove_dir_all(above.join("run")).unwrap(),
        |above| fs::rename(above, above.with_file_name("elsewhere")).unwrap(),
    ];
    let parents = losses.map(|_| tempdir().unwrap());
    let aboves = parents.each_ref().map(|it| it.path().join("above"));
    for above in &aboves {
        serve(&above.join("run"), Transport::Socket);
    }
    let pause = |ms| tokio::time::sleep(std::time::Duration::from_millis(ms));
    pause(1500).await;
    for (lose, above) in losses.iter().zip(&aboves) {
        lose(above);
    }
    wait_until(|| aboves.iter().all(|it| it.join("run/game.sock").exists())).await;
}

#[tokio::test]
async fn the_run_directory_is_closed_to_other_users() {
    let run_dir = tempdir().unwrap();
    fs::set_permissions(run_dir.path(), Permissions::from_mode(0o777)).unwrap();
    serve(run_dir.path(), Transport::Socket);
    assert_eq!(mode(run_dir.path()), 0o700);
    assert_eq!(mode(&Role::Game.socket(run_dir.path())), 0o600);
}

#[test]
fn a_shared_folder_is_refused_and_left_as_it_was() {
    let shared = tempdir().unwrap();
    fs::set_permissions(shared.path(), Permissions::from_mode(0o1777)).unwrap();
    let error = Listener::bind(shared.path(), Role::Game, Transport::Socket)
        .err()
        .unwrap();
    assert!(
        error.to_string().contains("name a folder of your own"),
        "{error}"
    );
    assert_eq!(mode(shared.path()), 0o1777);
}

#[tokio::test]
async fn tcp_needs_the_token() {
    let run_dir = tempdir().unwrap();
    serve(run_dir.path(), Transport::Tcp(0));
    assert_eq!(health(run_dir.path()).await, Code::Ok);

    let file = run_dir.path().join("game.token");
    assert_eq!(mode(&file), 0o600);
    let token = fs::read_to_string(&file).unwrap();
    for wrong in ["", &token[1..], &"0".repeat(token.len())] {
        fs::write(&file, wrong).unwrap();
        assert_eq!(health(run_dir.path()).await, Code::Unauthenticated);
    }
}

#[tokio::test]
async fn a_server_that_stops_removes_its_socket_and_a_client_says_so() {
    let run_dir = tempdir().unwrap();
    drop(Listener::bind(run_dir.path(), Role::Sidecar, Transport::Socket).unwrap());
    assert!(!Role::Sidecar.socket(run_dir.path()).exists());
    let error = connect(run_dir.path(), Role::Sidecar)
        .await
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with(&format!(
            "no sidecar answers in {}",
            run_dir.path().display()
        )),
        "{error}"
    );
}

async fn connect_without_token(run_dir: &Path) -> TcpStream {
    let address = fs::read_to_string(run_dir.join("game.address")).unwrap();
    with_timeout(TcpStream::connect(address)).await.unwrap()
}

async fn wait_until_closed(mut connection: TcpStream) {
    let _ = with_timeout(connection.read_to_end(&mut Vec::new())).await;
}

#[tokio::test]
async fn connections_without_a_token_time_out_and_an_authenticated_one_stays_open() {
    let run_dir = tempdir().unwrap();
    serve(run_dir.path(), Transport::Tcp(0));
    let mut client = connect_health_client(run_dir.path()).await;
    let watch = with_timeout(client.watch(HealthCheckRequest::default())).await;
    let mut watch = watch.unwrap().into_inner();
    with_timeout(watch.message()).await.unwrap();

    let silent = connect_without_token(run_dir.path()).await;
    let mut after_handshake = connect_without_token(run_dir.path()).await;
    let preface = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
    after_handshake.write_all(preface).await.unwrap();
    tokio::time::sleep(Duration::from_secs(1)).await;
    tokio::time::pause();
    wait_until_closed(silent).await;
    wait_until_closed(after_handshake).await;
    let next = tokio::time::timeout(Duration::from_secs(600), watch.message()).await;
    assert!(next.is_err(), "the stream ended: {next:?}");
}

#[tokio::test]
async fn idle_connections_give_way_to_a_client_with_the_token() {
    let run_dir = tempdir().unwrap();
    serve(run_dir.path(), Transport::Tcp(0));
    let mut idle = Vec::new();
    for _ in 0..MAX_CONNECTIONS + 50 {
        idle.push(connect_without_token(run_dir.path()).await);
    }
    assert_eq!(health(run_dir.path()).await, Code::Ok);
    let mut open_count = 0;
    for mut connection in idle {
        let mut received = Vec::new();
        let read = connection.read_to_end(&mut received);
        let is_open = tokio::time::timeout(Duration::from_millis(1), read)
            .await
            .is_err();
        open_count += usize::from(is_open);
    }
    assert!(open_count <= MAX_CONNECTIONS, "{open_count} are open");
}

#[tokio::test]
async fn a_connection_past_the_limit_is_refused_until_another_closes() {
    let run_dir = tempdir().unwrap();
    serve(run_dir.path(), Transport::Socket);
    let mut clients = Vec::new();
    for _ in 0..MAX_CONNECTIONS {
        let mut client = connect_health_client(run_dir.path()).await;
        let answer = with_timeout(client.check(HealthCheckRequest::default())).await;
        answer.unwrap();
        clients.push(client);
    }
    assert_ne!(health(run_dir.path()).await, Code::Ok);
    clients.pop();
    assert_eq!(health(run_dir.path()).await, Code::Ok);
}
