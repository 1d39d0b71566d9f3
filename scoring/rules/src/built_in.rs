//! The built-in judgements, in the form that mods use for theirs.

use std::sync::LazyLock;

use crate::{
    Calculator, Curve, HoldRule, Judgement, JudgementSpec, Matching, MineRule, Rounding, TierSpec,
};

/// The id of the judgement in force until the player chooses another.
pub const DEFAULT_JUDGEMENT: &str = "osu-v1";

/// Etterna's judges and their timing scales.
const WIFE_JUDGES: [(u8, f64); 6] = [
    (4, 1.0),
    (5, 0.84),
    (6, 0.66),
    (7, 0.5),
    (8, 0.33),
    (9, 0.2),
];
const STABLE_TIERS: [&str; 6] = ["MAX", "300", "200", "100", "50", "Miss"];
const LAZER_TIERS: [&str; 6] = ["Perfect", "Great", "Good", "Ok", "Meh", "Miss"];

static BUILT_IN: LazyLock<Vec<Judgement>> = LazyLock::new(|| {
    let osu = [osu_v1(), osu_v2(), osu_lazer()];
    let mut all = Vec::from(osu.map(|spec| checked(spec, Some(Calculator::Osu))));
    for (judge, scale) in WIFE_JUDGES {
        all.push(checked(
            wife3(judge, scale),
            (judge == 4).then_some(Calculator::Etterna),
        ));
    }
    all.push(checked(quaver(), None));
    all
});

static LAZER_CLASSIC: LazyLock<Judgement> = LazyLock::new(|| {
    let mut spec = osu_lazer();
    spec.name = "osu!lazer Classic".to_owned();
    spec.tiers[0] = TierSpec::new(LAZER_TIERS[0], 16.0, 305.0);
    checked(spec, Some(Calculator::Osu))
});

impl Judgement {
    /// Every built-in judgement, the default first.
    pub fn built_ins() -> &'static [Judgement] {
        &BUILT_IN
    }

    /// The built-in judgement with this id.
    pub fn built_in(id: &str) -> Option<&'static Judgement> {
        BUILT_IN.iter().find(|judgement| judgement.id() == id)
    }

    /// `osu-lazer` as lazer's Classic mod changes it, for replays played that way.
    pub fn lazer_classic() -> &'static Judgement {
        &LAZER_CLASSIC
    }
}

impl Default for Judgement {
    fn default() -> Self {
        BUILT_IN[0].clone()
    }
}

fn checked(spec: JudgementSpec, standard_for: Option<Calculator>) -> Judgement {
    let mut judgement = Judgement::new(spec).expect("built-in judgements are valid");
    judgement.standard_for = standard_for;
    judgement
}

/// The tiers below the best, which narrow by 3 ms for each point of overall difficulty.
fn osu_tiers(names: [&str; 6], best: TierSpec) -> Vec<TierSpec> {
    let rest = [
        (64.0, 300.0),
        (97.0, 200.0),
        (127.0, 100.0),
        (151.0, 50.0),
        (188.0, 0.0),
    ];
    let rest = names[1..]
        .iter()
        .zip(rest)
        .map(|(name, (window, weight))| TierSpec {
            window_od10: Some(window - 30.0),
            ..TierSpec::new(name, window, weight)
        });
    [best].into_iter().chain(rest).collect()
}

fn score_v2_tiers(names: [&str; 6]) -> Vec<TierSpec> {
    let best = TierSpec {
        window_od5: Some(19.4),
        window_od10: Some(13.9),
        ..TierSpec::new(names[0], 22.4, 305.0)
    };
    osu_tiers(names, best)
}

fn osu_stable(id: &str, name: &str, tiers: Vec<TierSpec>, holds: HoldRule) -> JudgementSpec {
    JudgementSpec {
        matching: Matching::EarliestLocked,
        holds,
        rounding: Rounding::Floor,
        late_tier: Some("100".to_owned()),
        late_exclusive: true,
        calculator: Some(Calculator::Osu),
        ..JudgementSpec::new(id, name, tiers)
    }
}

fn osu_v1() -> JudgementSpec {
    let tiers = osu_tiers(STABLE_TIERS, TierSpec::new(STABLE_TIERS[0], 16.0, 300.0));
    let holds = HoldRule::Combined {
        leniency: vec![1.2, 1.1],
        broken_tier: Some("200".to_owned()),
        combo_tick_ms: Some(100.0),
    };
    osu_stable(DEFAULT_JUDGEMENT, "osu! ScoreV1", tiers, holds)
}

fn osu_v2() -> JudgementSpec {
    let holds = HoldRule::SeparateStable {
        release_scale: 1.5,
        broken_tier: None,
    };
    osu_stable(
        "osu-v2",
        "osu! ScoreV2",
        score_v2_tiers(STABLE_TIERS),
        holds,
    )
}

fn osu_lazer() -> JudgementSpec {
    JudgementSpec {
        matching: Matching::EarliestUntilNext,
        holds: HoldRule::Separate {
            release_scale: 1.5,
            broken_tier: None,
        },
        rounding: Rounding::FloorPlusHalf,
        calculator: Some(Calculator::Osu),
        ..JudgementSpec::new("osu-lazer", "osu!lazer", score_v2_tiers(LAZER_TIERS))
    }
}

fn wife3(judge: u8, scale: f64) -> JudgementSpec {
    let tier = |name, window, breaks_combo| TierSpec {
        weight: None,
        breaks_combo,
        ..TierSpec::new(name, window, 0.0)
    };
    let tiers = vec![
        tier("Marvelous", 22.5 * scale, false),
        tier("Perfect", 45.0 * scale, false),
        tier("Great", 90.0 * scale, false),
        tier("Good", 135.0 * scale, true),
        tier("Bad", 180.0, true),
    ];
    JudgementSpec {
        curve: Some(Curve::Wife3 { scale }),
        matching: Matching::Nearest,
        holds: HoldRule::Sustain {
            grace_ms: 250.0,
            roll_grace_ms: 500.0,
            drop_weight: -4.5,
        },
        mines: Some(MineRule {
            window: 75.0,
            weight: -7.0,
            counts_as_miss: false,
        }),
        calculator: Some(Calculator::Etterna),
        ..JudgementSpec::new(
            &format!("wife3-j{judge}"),
            &format!("Wife3 J{judge}"),
            tiers,
        )
    }
}

fn quaver() -> JudgementSpec {
    let tiers = vec![
        TierSpec::new("Marvelous", 18.0, 100.0),
        TierSpec::new("Perfect", 43.0, 98.25),
        TierSpec::new("Great", 76.0, 65.0),
        TierSpec::new("Good", 106.0, 25.0),
        TierSpec::new("Okay", 127.0, -100.0),
        TierSpec::new("Miss", 164.0, -50.0),
    ];
    JudgementSpec {
        holds: HoldRule::SingleRelease {
            release_scale: 1.5,
            worst_tier: Some("Good".to_owned()),
        },
        mines: Some(MineRule {
            window: 18.0,
            weight: 0.0,
            counts_as_miss: true,
        }),
        late_exclusive: true,
        ..JudgementSpec::new("quaver", "Quaver Standard", tiers)
    }
}
