// What the server would make of an outline. check.cases.json holds this and `make_shape` together.

import Flatbush from "flatbush";
import { clippedTo, repaired } from "./clip";
import {
  boundsOf,
  crossingsAt,
  edgesOf,
  isWithin,
  type Part,
  type Point,
  type Size,
} from "./plane";
import { areaOf, lengthOf } from "./rings";

export const MAX_VERTICES = 20_000;
export const MAX_LENGTH = 1_000_000;
const MOST_CROSSINGS_SHOWN = 50;
/** In square pixels: more than rounding the coordinates can account for. */
const NOTICEABLE_AREA = 0.5;

export type Limits = {
  photo: Size;
  /** The least that the outline's longer side may measure. */
  smallest?: number;
  /** Keep what lies past the photo's border. */
  keepsOutside?: boolean;
};
export type Refusal = "no_pixel" | "too_small" | "too_many_points" | "too_long";
export type Verdict = {
  /** What to send: the server stores these as they are. */
  parts: Part[];
  /** How they differ from what was drawn. */
  change?: "repaired" | "clipped";
  crossings: Point[];
  refusal?: Refusal;
};

type Edge = [Point, Point];

const side = ([[ax, ay], [bx, by]]: Edge, [x, y]: Point) =>
  (bx - ax) * (y - ay) - (by - ay) * (x - ax);

function crossing(one: Edge, other: Edge): Point | undefined {
  const [[ax, ay], [bx, by]] = one;
  const [before, after] = [side(other, one[0]), side(other, one[1])];
  if (before * after >= 0 || side(one, other[0]) * side(one, other[1]) >= 0) return undefined;
  const share = before / (before - after);
  return [ax + share * (bx - ax), ay + share * (by - ay)];
}

const cornersOf = ([[ax, ay], [bx, by]]: Edge) =>
  [Math.min(ax, bx), Math.min(ay, by), Math.max(ax, bx), Math.max(ay, by)] as const;

function crossingsIn(parts: Part[]): Point[] {
  const edges = parts.flat().flatMap(edgesOf);
  const index = new Flatbush(edges.length);
  for (const edge of edges) index.add(...cornersOf(edge));
  index.finish();
  const found: Point[] = [];
  for (const [number, edge] of edges.entries()) {
    for (const other of index.search(...cornersOf(edge))) {
      const point = other > number && crossing(edge, edges[other]!);
      if (point && found.push(point) === MOST_CROSSINGS_SHOWN) return found;
    }
  }
  return found;
}

/** COCO moves vertices to fifths of a pixel, and fills the pixels whose centres are inside. */
function coversAPixel(parts: Part[]): boolean {
  const fifths = (value: number) => Math.round(value * 5) / 5;
  const rings = parts.flat().map((ring) => ring.map(([x, y]): Point => [fifths(x), fifths(y)]));
  const edges = rings.flatMap(edgesOf);
  const { y: top, height } = boundsOf(rings.flat());
  for (let y = Math.floor(top) + 0.5; y < top + height; y++) {
    const columns = crossingsAt(edges, y).map(Math.round);
    if (columns.some((column, index) => index % 2 && column > columns[index - 1]!)) return true;
  }
  return false;
}

function refusalOf(parts: Part[], { photo, smallest = 0, keepsOutside }: Limits) {
  const rings = parts.flat();
  const points = rings.flat();
  if (points.length > MAX_VERTICES) return "too_many_points";
  if (rings.reduce((sum, ring) => sum + lengthOf([...ring, ring[0]!]), 0) > MAX_LENGTH)
    return "too_long";
  if (!coversAPixel(keepsOutside ? clippedTo(parts, photo) : parts)) return "no_pixel";
  const { width, height } = boundsOf(points);
  return Math.round(Math.max(width, height) * 100) / 100 < smallest ? "too_small" : undefined;
}

export function check(drawn: Part[], limits: Limits): Verdict {
  if (!drawn.length) return { parts: [], crossings: [], refusal: "no_pixel" };
  const crossings = crossingsIn(drawn);
  const whole = repaired(drawn);
  // A part that lies wholly inside another crosses nothing, but counts twice in the area.
  const isBroken =
    crossings.length > 0 || Math.abs(areaOf(whole) - areaOf(drawn)) > NOTICEABLE_AREA;
  const sticksOut =
    !limits.keepsOutside && drawn.flat(2).some((point) => !isWithin(point, limits.photo));
  const parts = sticksOut ? clippedTo(whole, limits.photo) : isBroken ? whole : drawn;
  const change = isBroken ? "repaired" : sticksOut ? "clipped" : undefined;
  return { parts, change, crossings, refusal: refusalOf(parts, limits) };
}
