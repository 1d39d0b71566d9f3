// Events in, a tab and a stage layer out.

import { defineMod, type Field, stage, storage, tabs, values } from "@outrigger/sdk";

const SHOWN_SECONDS = 0.7;
const SPECIES = ["Crab", "Jelly", "Shark", "Others"];

interface Blow {
  x: number;
  y: number;
  damage: number;
  critical: boolean;
  seconds: number;
}

const live = (key: string, label = key): Field => ({
  label,
  source: { kind: "value", key },
  decimals: 0,
});

export default defineMod({
  setup(ctx): void {
    tabs.register({
      id: "damage",
      title: "Damage",
      order: 10,
      panels: [
        {
          kind: "metrics",
          title: "This run",
          fields: [live("total", "Dealt"), live("rate", "Per second"), live("best", "Best run")],
        },
        { kind: "timeline", title: "The last minute", series: [live("trend", "Damage a second")] },
        { kind: "bars", title: "Who took it, %", max: 100, fields: SPECIES.map((it) => live(it)) },
      ],
    });
    values.set("best", storage.get<number>("best") ?? 0);

    let now = 0;
    let total = 0;
    let bySecond: number[] = [];
    let bySpecies: Record<string, number> = {};
    let blows: Blow[] = [];

    ctx.on("wave.started", ({ number }) => {
      if (number === 1) [now, total, bySecond, bySpecies, blows] = [0, 0, [], {}, []];
    });
    ctx.on("enemy.hit", ({ enemy, damage, critical }) => {
      if (!enemy?.at) return;
      const species = SPECIES.includes(enemy.name) ? enemy.name : "Others";
      bySpecies[species] = (bySpecies[species] ?? 0) + damage;
      bySecond[Math.floor(now)] = (bySecond[Math.floor(now)] ?? 0) + damage;
      total += damage;
      // Harpoons often strike together.
      const x = Math.max(0, Math.min(1, enemy.at.x + (Math.random() - 0.5) * 0.09));
      blows.push({ x, y: enemy.at.y - Math.random() * 0.03, damage, critical, seconds: now });
    });
    ctx.on("frame.played", ({ seconds }) => {
      const isNewSecond = Math.floor(seconds) !== Math.floor(now);
      now = seconds;
      if (blows.length > 0) {
        blows = blows.filter((blow) => now - blow.seconds < SHOWN_SECONDS).slice(-64);
        draw(blows, now);
      }
      if (!isNewSecond) return;
      const whole = Array.from({ length: Math.floor(now) }, (_, at) => bySecond[at] ?? 0);
      values.set("total", total);
      values.set("rate", total / now);
      values.set("trend", whole.slice(-60));
      for (const name of SPECIES) values.set(name, 100 * (bySpecies[name] ?? 0) / (total || 1));
    });
    ctx.on("run.ended", () => {
      const best = Math.max(total, storage.get<number>("best") ?? 0);
      storage.set("best", best);
      values.set("total", total);
      values.set("best", best);
    });
  },
});

function draw(blows: Blow[], now: number): void {
  stage.draw(blows.map(({ x, y, damage, critical, seconds }) => ({
    kind: "text",
    x,
    y: Math.max(0, y - 0.04 - 0.07 * (now - seconds)),
    text: critical ? `${damage}!` : `${damage}`,
    size: critical ? 0.034 : 0.022,
    color: critical ? "#ffd166" : "#ffffff",
    // They go away by themselves when the fight pauses.
    fadeMs: 500,
  })));
}
