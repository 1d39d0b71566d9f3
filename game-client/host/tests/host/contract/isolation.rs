//! Work whose size one mod chooses runs off the bridge and the render thread, and only when its
//! inputs change.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use outrigger_host::Element;
use prost::bytes::{Buf, BufMut};
use prost::encoding::{DecodeContext, WireType};
use v1::resolved_panel::Content;

use super::*;

fn set_value(key: &str, value: Value) -> v1::Call {
    call("values.set", json!({ "key": key, "value": value }))
}

fn declare_counter() -> v1::Call {
    let source = json!({ "kind": "value", "key": "count" });
    tab_of("counter", 0, json!([metrics(&[source])]))
}

fn declare_plot() -> v1::Call {
    let series = json!([{ "label": "Points", "value": "points" }]);
    let plot = json!({ "kind": "plot", "title": "Plot", "style": "scatter", "series": series });
    tab_of("plot", 1, json!([plot]))
}

fn get_series(snapshot: &Snapshot) -> &v1::ResolvedPoints {
    match &snapshot.tab("heavy/plot").unwrap().panels[0].content {
        Some(Content::Plot(plot)) => &plot.series[0],
        other => panic!("expected a plot, got {other:?}"),
    }
}

#[test]
fn a_large_plot_delays_no_other_mod_and_is_rendered_once() {
    let (gate, render_count) = (Arc::<Gate>::default(), Arc::<AtomicUsize>::default());
    let (callback_gate, callback_count) = (Arc::clone(&gate), Arc::clone(&render_count));
    let render = move |element: Element| -> outrigger_host::SnapshotPart {
        if let Element::Panel(panel) = element
            && let Some(Content::Plot(plot)) = &panel.content
            && !plot.series[0].points.is_empty()
        {
            callback_gate.pass();
            callback_count.fetch_add(1, SeqCst);
        }
        Arc::new(())
    };
    let mods = ["healthy", "heavy"];
    let mut rig = Rig::with(&mods, Arc::default(), |it| it.render_elements(render));
    rig.commit("healthy", 1, vec![declare_counter()]);

    let closed = gate.close();
    let points = set_value("points", vec![0.5; 20_000].into());
    let snapshot = rig.commit("heavy", 1, vec![declare_plot(), points]);
    assert_eq!(
        get_series(&snapshot).availability(),
        v1::Availability::Pending
    );
    eventually(|| gate.waiting.load(SeqCst) == 1);
    rig.call("healthy", 0, set_value("count", 1.into()));
    assert_eq!(texts(&rig.sync().tabs), ["1"]);
    drop(closed);

    let before = rig.until(|snapshot| get_series(snapshot).points.len() == 20_000);
    rig.call("healthy", 0, set_value("count", 2.into()));
    rig.call("heavy", 0, set_value("unrelated", 3.into()));
    let after = rig.sync();
    assert_eq!(texts(&after.tabs), ["2"]);
    assert!(std::ptr::eq(get_series(&before), get_series(&after)));
    assert!(Arc::ptr_eq(
        &before.rendered_panels()[1],
        &after.rendered_panels()[1]
    ));
    assert_eq!(render_count.load(SeqCst), 1);
}

static DECODE_GATE: std::sync::LazyLock<Arc<Gate>> = std::sync::LazyLock::new(Arc::default);

/// As `Any`, but decoding a large call waits at `DECODE_GATE`.
#[derive(Debug, Default)]
struct GatedCall(Any);

impl prost::Message for GatedCall {
    fn encode_raw(&self, buffer: &mut impl BufMut) {
        self.0.encode_raw(buffer);
    }

    fn merge_field(
        &mut self,
        number: u32,
        wire_type: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), prost::DecodeError> {
        if buffer.remaining() > 100_000 {
            DECODE_GATE.pass();
        }
        self.0.merge_field(number, wire_type, buffer, context)
    }

    fn encoded_len(&self) -> usize {
        self.0.encoded_len()
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

fn spawn_named(name_bytes: usize) -> Any {
    let (name, health) = ("x".repeat(name_bytes), 1);
    let field = Some(SPAWN(Enemy { name, health }));
    Any { field }
}

#[test]
fn a_large_call_delays_no_other_mod_and_stays_in_order() {
    let set_up = |builder: Builder| builder.contract(contract()).calls::<GatedCall>();
    let mut rig = Rig::with(&["healthy", "heavy"], Arc::default(), set_up);
    for mod_id in ["healthy", "heavy"] {
        rig.commit(mod_id, 1, vec![]);
    }
    let closed = DECODE_GATE.close();
    call_game(&rig, "heavy", 0, &spawn_named(200_000));
    call_game(&rig, "heavy", 0, &spawn_named(1));
    rig.say(ToGame::Withdraw("heavy".to_owned()));
    eventually(|| DECODE_GATE.waiting.load(SeqCst) == 1);
    call_game(&rig, "healthy", 0, &spawn_named(1));
    assert_eq!(next_call(&mut rig).mod_id, "healthy");
    drop(closed);
    let is_large = [(); 2].map(|()| next_call(&mut rig).argument.bytes().len() > 100_000);
    assert_eq!(is_large, [true, false]);
}

#[test]
fn a_loop_that_polls_until_none_gets_a_bounded_number_of_bytes() {
    let mods = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let mut rig = arena(&mods);
    for mod_id in mods {
        call_game(&rig, mod_id, 0, &spawn_named(600_000));
    }
    rig.sync();
    let counts = [(); 5].map(|()| std::iter::from_fn(|| rig.game.poll()).count());
    assert_eq!(counts, [2, 2, 2, 2, 0]);
}
