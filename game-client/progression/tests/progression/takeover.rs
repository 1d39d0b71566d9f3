//! Progress in two copies of a game that share a store.

use std::path::Path;
use std::sync::Arc;

use outrigger_host::DiskStore;
use outrigger_progression::{LOCAL_PLAYER, Progression, Report, parse_catalogue};
use tempfile::TempDir;

use crate::fixture::{ids, isle};

fn open_game(directory: &Path) -> Progression {
    let progression = Progression::open(Arc::new(DiskStore::open(directory).unwrap())).unwrap();
    let catalogue = parse_catalogue(&isle().to_string()).unwrap();
    progression.declare("Game", &catalogue).unwrap();
    progression
}

fn list_discoveries(progression: &Progression) -> String {
    let codex = progression
        .viewer(LOCAL_PLAYER)
        .get_codex(&Default::default());
    ids(&codex.unwrap().entries, |it| &it.key)
}

#[test]
fn the_second_copy_keeps_its_own_discoveries_and_the_firsts() {
    let directory = TempDir::new().unwrap();
    let (first, second) = (open_game(directory.path()), open_game(directory.path()));
    assert!(second.queue(Report::Discover("fox".into())));
    second.flush().unwrap_err();
    assert!(first.queue(Report::Discover("pre".into())));
    drop(first);
    second.flush().unwrap();
    assert_eq!(list_discoveries(&second), "_game/pre _game/fox");
    drop(second);
    assert_eq!(
        list_discoveries(&open_game(directory.path())),
        "_game/pre _game/fox"
    );
}

#[test]
fn a_new_player_starts_on_a_store_that_cannot_be_written() {
    let directory = TempDir::new().unwrap();
    let other_copy = DiskStore::open(&directory).unwrap();
    let game = open_game(directory.path());
    assert!(game.queue(Report::Discover("fox".into())));
    game.flush().unwrap_err();
    assert_eq!(list_discoveries(&game), "_game/fox");
    drop(other_copy);
    drop(game);
    assert_eq!(list_discoveries(&open_game(directory.path())), "_game/fox");
}
