// Rules as data: the game judges and scrolls by them natively, with no call to the mod.

import { defineMod, judgements, scrollSpeed } from "@outrigger/sdk";

export default defineMod({
  setup(): void {
    judgements.register({
      id: "tournament",
      name: "Tournament",
      tiers: [
        { name: "Flawless", window: 12 },
        { name: "Clean", window: 30 },
        { name: "Loose", window: 60 },
        { name: "Sloppy", window: 110, breaksCombo: true },
      ],
      // With a curve, every millisecond counts, and the tiers only name the hits.
      curve: {
        kind: "linear",
        points: [
          { offsetMs: 5, weight: 100 },
          { offsetMs: 30, weight: 85 },
          { offsetMs: 110, weight: 0 },
        ],
      },
      holds: { kind: "separate", releaseScale: 1.5 },
      mines: { window: 60, weight: -100 },
    });

    // Notes move as they would at this tempo with four beats on screen, like StepMania's C-mod.
    const point = (bpm: number): { setting: number; travelMs: number } => ({
      setting: bpm,
      travelMs: 4 * 60_000 / bpm,
    });
    scrollSpeed.register({
      id: "constant-bpm",
      name: "Constant BPM",
      default: 400,
      points: [point(100), point(1200)],
    });
  },
});
