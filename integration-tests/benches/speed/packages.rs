//! Packing, installing and ordering mods, against a plain zip library.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use harness::Home;
use outrigger_host::Snapshot;
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::rig;
use crate::table::{self, Samples, interleaved, timed};
use crate::world;

const ROUNDS: usize = 3;
/// An install flushes what it writes, and verifies it. The baseline does neither.
const UNZIP: &str = "Unzipping, with no flush";

pub fn run() {
    let [packing, installing] = table::transpose([50, 500].map(time_large_mod));
    table::start_comparisons("A mod of 50 and 500 files of 16 KiB");
    table::compare("`outrigger pack --key`", "Zipping them", 3.0, packing);
    table::compare("`outrigger install --index`", UNZIP, 3.0, installing);
    let [installing, ordering] = table::transpose([25, 250].map(time_many_mods));
    table::start_comparisons("25 and 250 mods with 6 relations each");
    table::compare("`outrigger install --index`", UNZIP, 3.0, installing);
    let work = "`set_load_order`, to the snapshot";
    table::compare(work, "`save_profile`", 3.0, ordering);
}

fn time_large_mod(file_count: usize) -> [[Duration; 2]; 2] {
    let home = Home::new();
    let manifest = json!({ "id": "m0", "name": "M", "version": "1.0.0", "apiVersion": 1 });
    let mut files = vec![
        ("mod.json".to_owned(), manifest.to_string()),
        (
            "main.ts".to_owned(),
            "export default { setup() {} };".to_owned(),
        ),
    ];
    let mut random = fastrand::Rng::with_seed(0);
    files.extend((0..file_count).map(|index| {
        let text = String::from_iter((0..16 << 10).map(|_| random.digit(16)));
        (format!("data/{index}.txt"), text)
    }));
    for (name, text) in &files {
        home.write(&format!("source/{name}"), text);
    }
    run_command(&home, "keygen key");
    let packing = compare_times(
        |_| run_command(&home, "pack source --key key --output site/"),
        |_| write_zip(&home, "plain.zip", &files),
    );
    let installing = time_install(&home);
    rig::remove_files(&home.path(""));
    [packing, installing]
}

/// The mods' dependencies form a binary tree, whose root is `m0`.
fn time_many_mods(mod_count: usize) -> [[Duration; 2]; 2] {
    let home = Home::new();
    fs::create_dir(home.path("site")).unwrap();
    for index in 0..mod_count {
        let list_ids = |first: usize, count: usize| {
            (first..mod_count.min(first + count)).map(|other| format!("m{other}"))
        };
        let dependencies = list_ids(2 * index + 1, 2).map(|id| (id, json!("^1")));
        let manifest = json!({
            "id": format!("m{index}"), "name": "M", "version": "1.0.0", "apiVersion": 1,
            "dependencies": serde_json::Map::from_iter(dependencies),
            "loadAfter": Vec::from_iter(list_ids(index + 10, 4)),
            "content": { "items.register": ["items.json"] },
        });
        let item = json!({ "id": format!("i{index}"), "name": "I", "damage": 1, "weight": 1 });
        let files = [("mod.json", manifest), ("items.json", item)];
        let files = files.map(|(name, value)| (name.to_owned(), value.to_string()));
        write_zip(&home, &format!("site/m{index}.zip"), &files);
    }
    let installing = time_install(&home);

    let builder = world::create_builder(&home).mods_dir(home.path("installed-0"));
    let (host, _game) = world::start_until_ready(builder);
    let list_ids =
        |snapshot: &Snapshot| Vec::from_iter(rig::mods(snapshot).map(|it| it.id.clone()));
    let control = host.control();
    let samples = interleaved(21, &mut [true, false], |&mut is_reordering| {
        let previous = list_ids(&control.snapshot());
        assert_eq!(previous.len(), mod_count);
        let reversed = Vec::from_iter(previous.iter().rev().cloned());
        let (time, ()) = timed(|| {
            if is_reordering {
                control.set_load_order(reversed).unwrap();
                rig::wait_without_fault(&host, |snapshot| list_ids(snapshot) != previous);
            } else {
                control.save_profile("profile").unwrap();
            }
        });
        vec![time]
    });
    drop(host);
    rig::remove_files(&home.path(""));
    [installing, [0, 1].map(|index| samples[index].median())]
}

/// Indexes `site`, and installs `m0` from it.
fn time_install(home: &Home) -> [Duration; 2] {
    let entries = fs::read_dir(home.path("site")).unwrap();
    let archives = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    run_command(home, "index site");
    compare_times(
        |round| {
            run_command(
                home,
                &format!("install m0 --index site --mods installed-{round}"),
            )
        },
        |round| {
            for (index, path) in archives.iter().enumerate() {
                let mut archive = ZipArchive::new(File::open(path).unwrap()).unwrap();
                let directory = home.path(&format!("unzipped-{round}/{index}"));
                archive.extract(directory).unwrap();
            }
        },
    )
}

/// Returns the medians of `work` and `baseline`, which take turns and receive the round's index.
fn compare_times(work: impl Fn(usize), baseline: impl Fn(usize)) -> [Duration; 2] {
    let rounds = (0..ROUNDS).map(|round| (timed(|| work(round)).0, timed(|| baseline(round)).0));
    let (times, baseline_times) = rounds.unzip();
    [times, baseline_times].map(|times| Samples(times).median())
}

fn write_zip(home: &Home, path: &str, files: &[(String, String)]) {
    let mut writer = ZipWriter::new(File::create(home.path(path)).unwrap());
    for (name, text) in files {
        (writer.start_file(name.as_str(), SimpleFileOptions::default())).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap();
}

fn run_command(home: &Home, line: &str) {
    rig::run_to_end(home.command("outrigger").args(line.split(' ')));
}
