//! The game outlives any sidecar, and says what became of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use outrigger_host::Play;
use outrigger_host::v1::SidecarState;
use tempfile::TempDir;
use tonic::Status;

use crate::rig::*;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn builder(run_dir: &Path) -> Builder {
    Host::builder()
        .run_dir(run_dir)
        .mods_dir(run_dir)
        .store(std::sync::Arc::new(outrigger_host::MemoryStore::default()))
        .logger(Log::default().logger())
}

fn quarantine(control: &Control) -> v1::SidecarStatus {
    let now = control.wait_for(DEADLINE, |now| {
        sidecar_status(now).state() == SidecarState::Quarantined
    });
    sidecar_status(&now.expect("it is quarantined")).clone()
}

fn break_session(rig: &Rig) {
    rig.link
        .to_game
        .send(Err(Status::internal("out of luck")))
        .unwrap();
}

#[test]
fn a_new_session_starts_from_empty_lists_and_is_told_everything() {
    let mut rig = Rig::new(&["a", "q"]);
    let before = rig.commit("a", 9, vec![tab("t", 0)]);
    let fault = Some(v1::Fault {
        message: "threw".into(),
        ..Default::default()
    });
    rig.list(vec![
        info("a"),
        v1::ModInfo {
            state: v1::ModState::Quarantined.into(),
            fingerprint: "f".into(),
            fault: fault.clone(),
            ..info("q")
        },
    ]);
    rig.control.select(1, None).unwrap();
    rig.game
        .start_play(&Arc::new(Play::new(1, 1.0, &before.rules.judgement, 5.0)));
    rig.game.end_frame();
    rig.until(|now| now.state.playing.is_some());
    rig.sync();

    break_session(&rig);
    rig.until(|now| now.tabs.tabs.is_empty() && now.tabs.revision > before.tabs.revision);
    rig.next_session(&["a", "q"]);
    assert_eq!(
        rig.heard(),
        [
            "settings.changed",
            "chart 1",
            "chart.selected",
            "play.start"
        ]
    );
    let record = &rig.hello.records[0];
    assert_eq!(
        (record.quarantined_fingerprint.as_str(), &record.fault),
        ("f", &fault)
    );
    let after = rig.commit("a", 1, vec![tab("t", 0)]);
    let status = sidecar_status(&after);
    assert_eq!(
        (keys(&after), status.state(), status.restarts),
        (vec!["a/t"], SidecarState::Running, 1)
    );
    assert!(status.fault.contains("out of luck"));

    break_session(&rig);
    rig.next_session(&[]);
    assert_eq!(
        rig.hello.records[0].quarantined_fingerprint, "",
        "it ran since"
    );
}

#[test]
fn the_third_fault_quarantines_the_sidecar_until_a_retry() {
    let mut rig = Rig::new(&[]);
    for _ in 0..2 {
        break_session(&rig);
        rig.next_session(&[]);
    }
    break_session(&rig);
    assert!(
        quarantine(&rig.control)
            .fault
            .contains("after 3 faults it is quarantined")
    );
    assert!(rig.sidecar.sessions.try_recv().is_err());
    rig.control.select(1, None).unwrap();
    rig.until(|now| now.leaderboard.is_some());

    rig.control.retry("").unwrap();
    rig.next_session(&[]);
    assert_eq!(sidecar_status(&rig.sync()).state(), SidecarState::Running);
}

#[test]
fn a_hung_sidecar_is_found_only_once_it_has_work() {
    let timeout = Duration::from_secs(2);
    let mut rig = Rig::with(&[], Arc::default(), |builder| builder.hang_timeout(timeout));
    // The pings for the start of the session stop by themselves.
    eventually(|| rig.link.from_game.recv_timeout(timeout).is_err());
    rig.sidecar.script.is_reading.send_replace(false);
    assert!(
        rig.control
            .wait_for(timeout * 3 / 2, |now| !sidecar_status(now).fault.is_empty())
            .is_none()
    );

    rig.game.hit(v1::Hit::default());
    rig.game.end_frame();
    rig.log.find("the sidecar hung");
    rig.sidecar.script.is_reading.send_replace(true);
    rig.next_session(&[]);
}

#[test]
fn a_sidecar_that_cannot_start_is_explained_with_its_evidence() {
    let cases = [
        (
            "missing",
            &[
                "missing: No such file",
                "OUTRIGGER_SIDECAR",
                "the game runs without mods",
            ][..],
        ),
        ("Cargo.toml", &["Cargo.toml (mode 6", "Permission denied"]),
        (
            "tests/host/sidecars/failing",
            &[
                "ended while starting",
                "exit status: 3",
                "it said: no engine for serve --child",
            ],
        ),
    ];
    for (path, evidence) in cases {
        let run_dir = TempDir::new().unwrap();
        let (host, _game) = builder(run_dir.path())
            .sidecar(fixture(path))
            .start()
            .unwrap();
        let fault = quarantine(host.control()).fault;
        assert!(
            evidence.iter().all(|words| fault.contains(words)),
            "{fault}"
        );
    }
}

#[test]
fn a_sidecar_that_never_listens_is_killed() {
    let (run_dir, log) = (TempDir::new().unwrap(), Log::default());
    let builder = builder(run_dir.path())
        .sidecar(fixture("tests/host/sidecars/deaf"))
        .logger(log.logger());
    let _started = builder
        .hang_timeout(Duration::from_millis(100))
        .start()
        .unwrap();
    let account = log.find("it said: pid ");
    assert!(
        account.contains("did not listen within") && account.contains("was killed by the game"),
        "{account}"
    );
    let pid = rustix::process::Pid::from_raw(account.rsplit(' ').next().unwrap().parse().unwrap());
    assert_eq!(
        rustix::process::test_kill_process(pid.unwrap()),
        Err(rustix::io::Errno::SRCH)
    );
}

#[test]
fn another_version_is_not_tried_again() {
    let run_dir = TempDir::new().unwrap();
    let sidecar = Sidecar::start(run_dir.path());
    *sidecar.script.refusal.lock().unwrap() = Some(Status::failed_precondition("it speaks 2"));
    let (host, _game) = builder(run_dir.path())
        .sidecar(fixture("missing"))
        .start()
        .unwrap();
    let status = quarantine(host.control());
    assert!(
        status.fault.contains("speaks protocol 1 (it speaks 2)"),
        "{}",
        status.fault
    );
    assert_eq!(status.restarts, 0);
}

#[test]
fn a_second_game_is_refused_and_a_dead_ones_socket_is_reused() {
    let folder = TempDir::new().unwrap();
    let run_dir = folder.path().join(if cfg!(target_os = "linux") {
        "long".repeat(50)
    } else {
        "short".to_owned()
    });
    std::fs::create_dir(&run_dir).unwrap();
    std::fs::write(run_dir.join("game.sock"), "").unwrap();
    let (host, _game) = builder(&run_dir).attach_only().start().unwrap();
    let refusal = builder(&run_dir).start().err().unwrap().to_string();
    assert!(
        refusal.contains("another game is using the run directory"),
        "{refusal}"
    );

    let sidecar = Sidecar::start(&run_dir);
    sidecar
        .sessions
        .recv_timeout(DEADLINE)
        .expect("a sidecar that comes later is found");
    drop(host);
    assert!(!run_dir.join("game.sock").exists());
}

#[test]
fn retries_and_costs_go_to_the_sidecar() {
    let rig = Rig::new(&["a"]);
    rig.control.retry("a").unwrap();
    eventually(|| *rig.sidecar.script.reloaded.lock().unwrap() == ["a"]);
    eventually(|| {
        rig.control
            .mod_costs()
            .is_ok_and(|costs| costs["a"].handler_runs == 7)
    });
    assert!(rig.control.retry("b").is_err());
}
