// The outline being drawn, and the edits that tools make to it.

import { borderBetween, type Borders } from "../geometry/borders";
import type { Limits } from "../geometry/check";
import { clippedTo, difference, repaired, union } from "../geometry/clip";
import { distance, type Part, type Point, type Ring } from "../geometry/plane";
import { placeNear, waysBetween, type Place } from "../geometry/rings";

export type Mode = "add" | "cut" | "redraw" | "erase";
export type Outline = {
  parts: Part[];
  /** The unfinished line. */
  open: Point[];
  /** What the line does when it is finished. In "erase" there is no line. */
  mode: Mode;
};

/** What surrounds an outline. The pen snaps to `borders`, and may follow them between clicks. */
export type Setting = Limits & { borders?: Borders; follows?: boolean };

export const EMPTY_OUTLINE: Outline = { parts: [], open: [], mode: "add" };

/** A redrawn stretch's end this near to a vertex, in pixels, is that vertex. */
const SAME_VERTEX = 0.5;

const withParts = (outline: Outline, parts: Part[]): Outline => ({
  ...outline,
  parts,
  mode: parts.length ? outline.mode : "add",
});

/** A ring left with under three vertices goes, and an outer ring takes its holes along. */
function withRings(outline: Outline, edit: (ring: Ring) => Ring): Outline {
  const parts = outline.parts
    .map((rings) => rings.map(edit))
    .filter(([outer]) => outer!.length >= 3)
    .map((rings) => rings.filter((ring) => ring.length >= 3));
  return withParts(outline, parts);
}

const withRing = (outline: Outline, old: Ring, next: Ring) =>
  withRings(outline, (ring) => (ring === old ? next : ring));

/** Move the vertex at `place`, or put a new one into the edge there. */
export const withVertex = (outline: Outline, { ring, index, isVertex }: Place, to: Point) =>
  withRing(outline, ring, isVertex ? ring.with(index, to) : ring.toSpliced(index + 1, 0, to));

export const withoutVertices = (outline: Outline, goes: (vertex: Point) => boolean) =>
  withRings({ ...outline, open: outline.open.filter((point) => !goes(point)) }, (ring) =>
    ring.filter((point) => !goes(point)),
  );

/** The neighbour's vertices that the line passes on its way to `to`. It never doubles back. */
export function followed({ open }: Outline, to: Point, { borders, follows }: Setting): Point[] {
  if (!borders || !follows || !open.length) return [];
  const way = borderBetween(borders, open.at(-1)!, to);
  const taken = new Set(open.slice(-2).map(String));
  return way.some((point) => taken.has(String(point))) ? [] : way;
}

/** The ring that `line` redraws, with the stretch that goes (shorter) and the one that stays. */
export function stretchUnder(parts: Part[], line: Point[]) {
  const start = placeNear(parts.flat(), line[0]!, SAME_VERTEX, Infinity)!;
  const end = placeNear([start.ring], line.at(-1)!, SAME_VERTEX, Infinity)!;
  return { ring: start.ring, ...waysBetween(end, start) };
}

function redrawn(outline: Outline): Part[] {
  const { ring, longer } = stretchUnder(outline.parts, outline.open);
  const ends = [longer[0]!, longer.at(-1)!];
  const line = outline.open.filter((point) =>
    ends.every((end) => distance(end, point) > SAME_VERTEX),
  );
  // A line that ends where it began marks out no stretch.
  if (distance(ends[0]!, ends[1]!) === 0) return union(repaired(outline.parts), outline.open);
  return repaired(withRing(outline, ring, [...line, ...longer]).parts);
}

export const canFinish = ({ open, mode }: Outline) => open.length >= (mode === "redraw" ? 2 : 3);

/** Every way of finishing a line ends here: crossings are resolved and the result fits the photo. */
export function finished(outline: Outline, setting: Setting): Outline {
  if (!canFinish(outline)) return outline;
  const { open, mode } = outline;
  const combine = mode === "cut" ? difference : union;
  const parts =
    mode === "redraw"
      ? redrawn(outline)
      : combine(repaired(outline.parts), [...open, ...followed(outline, open[0]!, setting)]);
  const kept = setting.keepsOutside ? parts : clippedTo(parts, setting.photo);
  return withParts({ ...outline, open: [] }, kept);
}
