//! Mods' rules on the game thread, against the same functions in embedded Lua.

use std::hint::black_box;

use mlua::{Function, Lua};
use outrigger_host::GameThread;
use outrigger_proto::rule::MAX_COST_PER_NAME;
use prost::Message;

use crate::c_game::CGame;
use crate::rig;
use crate::table::{self, Samples, interleaved};
use crate::world::{self, Hit, Rules};

const APPLICATIONS: usize = 200;
/// One call from Rust for both rules, and no new table: the least work that Lua can do.
const LUA_RULES: &str = r#"
    local factor = 2
    local rules = {
      function(hit) if hit.kind == "fire" then hit.amount = hit.amount * factor end end,
      function(hit) hit.amount = hit.amount + 5 end,
    }
    local hit = {}
    return function(kind, amount, critical)
      hit.kind, hit.amount, hit.critical = kind, amount, critical
      for index = 1, #rules do rules[index](hit) end
      return hit.amount, hit.critical
    end"#;

/// Takes a hit's kind and amount, and returns the new amount.
pub type Apply<'a> = Box<dyn FnMut(&str, f64) -> f64 + 'a>;

pub fn run() {
    let home = world::create_home();
    let (_host, mut game) = world::start_until_ready(world::create_builder(&home));
    let mut c_game = CGame::start(&home, Some(&world::get_contract_path()));
    let lua = Lua::new();
    let mut contenders = [bind_game(&mut game), bind_lua(&lua), bind_c(&mut c_game)];
    let totals = contenders.each_mut().map(apply_to_frame);
    assert_eq!(totals, [totals[1]; 3]);
    let allocations = allocation_counter::measure(|| {
        black_box(apply_to_frame(&mut contenders[0]));
    });
    let samples = interleaved(20, &mut contenders, |apply| {
        Samples::of(200, |_| apply_to_frame(apply)).0
    });

    table::timings_header();
    table::timing("200 applications of two stacked rules", &samples[0]);
    table::timing(
        "The same in Lua 5.4 through mlua, with one call and a reused table",
        &samples[1],
    );
    table::timing("The same through C, with protobuf", &samples[2]);
    time_costliest_chain();
    table::targets_header();
    table::at_most(
        "Rules in half of Lua's time",
        samples[0].median(),
        samples[1].median(),
        0.5,
    );
    table::at_most(
        "Through C: 2× Rust's time",
        samples[2].median(),
        samples[0].median(),
        2.0,
    );
    table::target(
        "No allocation",
        allocations.count_total,
        allocations.count_total == 0,
    );
}

/// Remainders of numbers with distant exponents are the slowest operation for their cost.
fn time_costliest_chain() {
    let terms =
        Vec::from_iter((1..=15).map(|term| format!("1.{term}e308 % (hit.amount * 3e-300)")))
            .join(" + ");
    let rule = format!(r#"ctx.rule("damage.taken", (hit) => ({{ critical: {terms} > 0 }}));"#);
    let home = rig::home_with(1, &rule.repeat(MAX_COST_PER_NAME / 1024));
    let (_host, mut game) = world::start_until_ready(world::create_builder(&home));
    let mut apply = bind_game(&mut game);
    table::timing(
        "One application of a chain at the cost limit",
        &Samples::of(500, |_| apply("fire", 7.0)),
    );
}

pub fn apply_to_frame(apply: &mut Apply) -> f64 {
    let kinds = ["fire", "ice", "blunt"].into_iter().cycle();
    (kinds.zip(0..APPLICATIONS))
        .map(|(kind, index)| apply(black_box(kind), index as f64))
        .sum()
}

pub fn bind_game(game: &mut GameThread) -> Apply<'_> {
    let mut rules = Rules::default();
    Box::new(move |kind, amount| {
        let hit = rules.damage_taken.get_or_insert_default();
        kind.clone_into(&mut hit.kind);
        hit.amount = amount;
        game.apply(&mut rules).unwrap();
        rules.damage_taken.as_ref().unwrap().amount
    })
}

/// Includes what a C game does too: encoding the hit, and decoding the result.
fn bind_c(game: &mut CGame) -> Apply<'_> {
    let (mut hit, mut encoded) = (Hit::default(), Vec::new());
    Box::new(move |kind, amount| {
        kind.clone_into(&mut hit.kind);
        hit.amount = amount;
        encoded.clear();
        hit.encode_raw(&mut encoded);
        hit.merge(game.apply_protobuf(c"damage.taken", &encoded))
            .unwrap();
        hit.amount
    })
}

fn bind_lua(lua: &Lua) -> Apply<'_> {
    let apply: Function = lua.load(LUA_RULES).eval().unwrap();
    Box::new(move |kind, amount| apply.call::<(f64, bool)>((kind, amount, false)).unwrap().0)
}
