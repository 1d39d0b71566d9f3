// A library mod. Others list it in their dependencies, and import it as "mod:chart-math".

import type { ChartInfo } from "@outrigger/sdk";

/** A rough difficulty from a chart's description alone: its density, with holds counting extra. */
export function level({ averageNps, peakNps, holdRatio }: ChartInfo): number {
  return (0.7 * averageNps + 0.3 * peakNps) * (1 + holdRatio / 4);
}
