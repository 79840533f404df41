// Measuring rings, and finding places on them.

import { distance, nearestOnEdge, type Part, type Point, type Ring } from "./plane";

/** A place on `ring`: at vertex `index`, or on the edge that leaves it. */
export type Place = { ring: Ring; index: number; at: Point; isVertex: boolean };

export function signedArea(ring: Ring): number {
  let [twice, before] = [0, ring.at(-1)!];
  for (const point of ring) {
    twice += before[0] * point[1] - point[0] * before[1];
    before = point;
  }
  return twice / 2;
}

export const areaOf = (parts: Part[]) =>
  parts
    .flatMap((rings) => rings.map((ring, index) => (index ? -1 : 1) * Math.abs(signedArea(ring))))
    .reduce((sum, area) => sum + area, 0);

export const lengthOf = (line: Point[]) =>
  line.reduce((sum, point, index) => sum + (index && distance(line[index - 1]!, point)), 0);

export function vertexNear(rings: Ring[], point: Point, reach: number): Place | undefined {
  let best: Place | undefined;
  for (const ring of rings) {
    ring.forEach((at, index) => {
      if (Math.abs(at[0] - point[0]) > reach) return;
      const gap = distance(at, point);
      if (gap <= reach) [best, reach] = [{ ring, index, at, isVertex: true }, gap];
    });
  }
  return best;
}

export function edgeNear(rings: Ring[], point: Point, reach: number): Place | undefined {
  let best: Place | undefined;
  for (const ring of rings) {
    ring.forEach((from, index) => {
      const to = ring[(index + 1) % ring.length]!;
      if (Math.min(from[0], to[0]) > point[0] + reach) return;
      if (Math.max(from[0], to[0]) < point[0] - reach) return;
      const at = nearestOnEdge(point, [from, to]);
      const gap = distance(at, point);
      if (gap <= reach) [best, reach] = [{ ring, index, at, isVertex: false }, gap];
    });
  }
  return best;
}

/** A vertex within reach, or else the nearest place on an edge. */
export const placeNear = (rings: Ring[], point: Point, reach: number, edgeReach = reach) =>
  vertexNear(rings, point, reach) ?? edgeNear(rings, point, edgeReach);

/** The way along a ring in its own direction, with both ends. */
function onward(from: Place, to: Place): Point[] {
  const { ring, index } = from;
  const isBehind =
    to.index === index && distance(ring[index]!, to.at) < distance(ring[index]!, from.at);
  const count = isBehind ? ring.length : (to.index - index + ring.length) % ring.length;
  const passed = Array.from(
    { length: count },
    (_, step) => ring[(index + 1 + step) % ring.length]!,
  );
  const isNoEnd = (point: Point) => distance(point, from.at) > 0 && distance(point, to.at) > 0;
  return [from.at, ...passed.filter(isNoEnd), to.at];
}

/** Both ways between two places on one ring, with their ends. */
export function waysBetween(from: Place, to: Place): { shorter: Point[]; longer: Point[] } {
  const [one, other] = [onward(from, to), onward(to, from).toReversed()];
  return lengthOf(one) <= lengthOf(other)
    ? { shorter: one, longer: other }
    : { shorter: other, longer: one };
}
