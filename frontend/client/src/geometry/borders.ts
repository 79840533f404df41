// The borders of neighbouring masks, to snap to and to follow.

import Flatbush from "flatbush";
import { partsFrom } from "./coco";
import type { Point, Ring } from "./plane";
import { placeNear, waysBetween } from "./rings";

/** The rings that may pass within `reach` of a point. */
export type Borders = (point: Point, reach: number) => Ring[];

/** Coordinates are kept to a hundredth of a pixel, so a point this near a border is on it. */
const ON_BORDER = 0.01;

/** Index COCO's flat rings by their bounds. A ring is unpacked when the pointer first nears it. */
export function indexBorders(flatRings: number[][]): Borders {
  if (!flatRings.length) return () => [];
  const index = new Flatbush(flatRings.length);
  for (const flat of flatRings) {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let at = 0; at < flat.length; at += 2) {
      left = Math.min(left, flat[at]!);
      right = Math.max(right, flat[at]!);
      top = Math.min(top, flat[at + 1]!);
      bottom = Math.max(bottom, flat[at + 1]!);
    }
    index.add(left, top, right, bottom);
  }
  index.finish();
  const unpacked: Ring[][] = [];
  return ([x, y], reach) =>
    index
      .search(x - reach, y - reach, x + reach, y + reach)
      .flatMap((found) => (unpacked[found] ??= partsFrom([flatRings[found]!]).flat()));
}

export const snapped = (borders: Borders | undefined, point: Point, reach: number) =>
  borders && placeNear(borders(point, reach), point, reach)?.at;

/** The vertices between two points of one border, the shorter way round. */
export function borderBetween(borders: Borders, from: Point, to: Point): Point[] {
  for (const ring of borders(from, ON_BORDER)) {
    const [start, end] = [from, to].map((point) => placeNear([ring], point, ON_BORDER));
    if (start && end) return waysBetween(start, end).shorter.slice(1, -1);
  }
  return [];
}
