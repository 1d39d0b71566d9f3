//! Progression in the real game: mods fill it, and grpcurl and HTTP read it.

mod bots;
mod claims;
mod examples;
mod leaks;
mod operator;
mod owners;
mod plans;
mod redelivery;
mod shares;

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use harness::{Finished, Home, Launch, Mod, Role, Server, repository, run, wait_for};
use serde_json::{Value, json};

/// A game that serves its screens, and somebody who calls it.
struct Caller<'a> {
    game: &'a Server,
    /// None for the local player.
    credential: Option<String>,
}

fn example(id: &str) -> Mod {
    Mod::from_folder(&repository().join("sdk-ts/examples").join(id))
}

fn launch(home: &Home) -> Launch {
    home.game().args(&["--http", "127.0.0.1:0"])
}

fn grpcurl(game: &Server, header: Option<String>, method: &str, request: &Value) -> Finished {
    let request = request.to_string();
    let mut flags = vec!["-emit-defaults", "-d", &request];
    flags.extend(header.iter().flat_map(|header| ["-H", header]));
    run(&mut game
        .grpcurl(Role::Game)
        .command(&flags, &[&format!("outrigger.v1.{method}")]))
}

/// Calls `ProgressionAdmin` with the game's key.
#[track_caller]
fn admin(game: &Server, method: &str, request: Value) -> Value {
    let read = || fs::read_to_string(game.run_dir().join("admin.key")).ok();
    let key = wait_for("the admin key", || read().filter(|key| !key.is_empty()));
    let header = format!("outrigger-admin: {key}");
    grpcurl(
        game,
        Some(header),
        &format!("ProgressionAdmin/{method}"),
        &request,
    )
    .json()
}

/// Sees a play through at a thousand times its speed.
fn play(game: &Server, mut request: Value) {
    (request["speed"], request["wait"]) = (1000.into(), true.into());
    grpcurl(game, None, "Game/Play", &request).success();
}

/// The values of one field of a list, separated by spaces.
fn column(list: &Value, field: &str) -> String {
    let values = list.as_array().unwrap().iter();
    let values = values.map(|item| item[field].as_str().unwrap());
    values.collect::<Vec<_>>().join(" ")
}

impl<'a> Caller<'a> {
    fn local(game: &'a Server) -> Self {
        Self {
            game,
            credential: None,
        }
    }

    fn admitted(game: &'a Server, player: &str) -> Self {
        let answer = admin(game, "Admit", json!({ "player": player }));
        Self {
            game,
            credential: answer["credential"].as_str().map(String::from),
        }
    }

    fn header(&self) -> Option<String> {
        self.credential
            .as_ref()
            .map(|it| format!("outrigger-player: {it}"))
    }

    fn call(&self, method: &str, request: Value) -> Finished {
        grpcurl(
            self.game,
            self.header(),
            &format!("Progression/{method}"),
            &request,
        )
    }

    fn statistic(&self, key: &str) -> u64 {
        let page = self.call("ListStatistics", json!({})).json();
        let mut statistics = page["statistics"].as_array().unwrap().iter();
        let statistic = statistics.find(|it| it["key"] == key).expect(key);
        statistic["value"].as_str().unwrap().parse().unwrap()
    }

    /// The status and body of a page, or of a form when there are fields to post.
    fn fetch(&self, target: &str, form: Option<&str>) -> (u16, String) {
        let announced = self.game.wait_log(&["the screen is at"]);
        let host = announced.split('/').nth(2).unwrap();
        let secret = announced.trim_end().rsplit('?').next().unwrap();
        let joint = if target.contains('?') { '&' } else { '?' };
        let credential = self
            .credential
            .as_ref()
            .map(|it| format!("&credential={it}"));
        let (method, body) = form.map_or(("GET", ""), |fields| ("POST", fields));
        let mut stream = TcpStream::connect(host).unwrap();
        write!(
            stream,
            "{method} {target}{joint}{secret}{} HTTP/1.0\r\nHost: {host}\r\nContent-Length: {}\r\n\
             Content-Type: application/x-www-form-urlencoded\r\n\r\n{body}",
            credential.unwrap_or_default(),
            body.len(),
        )
        .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (
            head.split(' ').nth(1).unwrap().parse().unwrap(),
            body.to_owned(),
        )
    }
}
