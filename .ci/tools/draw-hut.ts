// Makes the schematic of the block-world example:
//
//   deno run .ci/tools/draw-hut.ts > sdk-ts/examples/block-world/hut.litematic

const [WIDTH, HEIGHT, DEPTH] = [13, 9, 11];
const PALETTE = [
  "air",
  "water",
  "sand",
  "jungle_planks",
  "moss_block",
  "terracotta",
  "lantern",
  "jungle_fence",
];
const BITS = 3n;

function blockAt(x: number, y: number, z: number): string {
  const fromCentre = Math.max(Math.abs(x - 5), Math.abs(z - 5));
  const isCorner = Math.abs(x - 5) === 2 && Math.abs(z - 5) === 2;
  const isJetty = x > 7 && z >= 5 && z <= 6;
  if (y === 0) return x + Math.abs(z - 5) / 2 > 9 ? "sand" : "water";
  if (y === 1) return isCorner || (isJetty && x % 2 === 0) ? "jungle_planks" : "air";
  if (y === 2) return fromCentre <= 2 || isJetty ? "jungle_planks" : "air";
  if (x === 4 && z === 4) return "terracotta";
  if (y === 3 && x === 12 && z === 6) return "lantern";
  if (y === 3 && isJetty && z === 5 && x > 9) return "jungle_fence";
  if (y <= 4) return fromCentre === 2 && !(x === 7 && z === 5) ? "jungle_planks" : "air";
  return fromCentre === 8 - y ? "moss_block" : "air";
}

/** An NBT value: the number of its type, and its bytes. */
type Tag = [type: number, bytes: number[]];

function bigEndian(value: bigint | number, length: number): number[] {
  const byte = (at: number) => Number(BigInt(value) >> BigInt(8 * (length - 1 - at)) & 255n);
  return Array.from({ length }, (_, at) => byte(at));
}

const int = (value: number): Tag => [3, bigEndian(value, 4)];
const long = (value: number): Tag => [4, bigEndian(value, 8)];
const text = (
  value: string,
): Tag => [8, [...bigEndian(value.length, 2), ...new TextEncoder().encode(value)]];
const list = (
  items: Tag[],
): Tag => [9, [10, ...bigEndian(items.length, 4), ...items.flatMap((item) => item[1])]];
const named = (name: string, [type, bytes]: Tag): number[] => [type, ...text(name)[1], ...bytes];
const compound = (
  fields: Record<string, Tag>,
): Tag => [10, [...Object.entries(fields).flatMap((field) => named(...field)), 0]];
const vector = (x: number, y: number, z: number): Tag =>
  compound({ x: int(x), y: int(y), z: int(z) });

const states = Array.from({ length: WIDTH * HEIGHT * DEPTH }, (_, at) => {
  const row = Math.floor(at / WIDTH);
  return PALETTE.indexOf(blockAt(at % WIDTH, Math.floor(row / DEPTH), row % DEPTH));
});
const packed = states.reduceRight((bits, state) => bits << BITS | BigInt(state), 0n);
const longs = Array.from(
  { length: Math.ceil(states.length * Number(BITS) / 64) },
  (_, at) => bigEndian(packed >> BigInt(64 * at), 8),
);

const root = compound({
  Version: int(6),
  MinecraftDataVersion: int(3465),
  Metadata: compound({
    Name: text("Stilt hut"),
    Author: text("Outrigger"),
    Description: text("Dry at the highest tide."),
    RegionCount: int(1),
    TotalVolume: int(states.length),
    TotalBlocks: int(states.filter((state) => state > 0).length),
    TimeCreated: long(0),
    TimeModified: long(0),
    EnclosingSize: vector(WIDTH, HEIGHT, DEPTH),
  }),
  Regions: compound({
    Hut: compound({
      Position: vector(0, 0, 0),
      Size: vector(WIDTH, HEIGHT, DEPTH),
      BlockStatePalette: list(PALETTE.map((id) => compound({ Name: text(`minecraft:${id}`) }))),
      BlockStates: [12, [...bigEndian(longs.length, 4), ...longs.flat()]],
      Entities: list([]),
      TileEntities: list([]),
      PendingBlockTicks: list([]),
      PendingFluidTicks: list([]),
    }),
  }),
});
const nbt = new Blob([new Uint8Array(named("", root))]).stream();
await nbt.pipeThrough(new CompressionStream("gzip")).pipeTo(Deno.stdout.writable);
