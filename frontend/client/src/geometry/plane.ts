// Plain geometry. Coordinates are continuous pixels of the upright image unless a name says otherwise.

export type Point = [x: number, y: number];
export type Ring = Point[];
/** An outer ring, then its holes. */
export type Part = Ring[];
export type Size = { width: number; height: number };
export type Box = Size & { x: number; y: number };

export const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export const clamp = (value: number, low: number, high: number) =>
  Math.min(Math.max(value, low), high);

export const clampTo = ([x, y]: Point, size: Size): Point => [
  clamp(x, 0, size.width),
  clamp(y, 0, size.height),
];

export const isWithin = (point: Point, size: Size) => distance(point, clampTo(point, size)) === 0;

export const edgesOf = (ring: Ring): [Point, Point][] =>
  ring.map((point, index) => [point, ring[(index + 1) % ring.length]!]);

export function nearestOnEdge(point: Point, [from, to]: [Point, Point]): Point {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const along = ((point[0] - from[0]) * dx + (point[1] - from[1]) * dy) / (dx * dx + dy * dy || 1);
  const share = clamp(along, 0, 1);
  return [from[0] + share * dx, from[1] + share * dy];
}

/** The candidate closest to `point`, if one is within `reach`. */
export function nearest<T extends { at: Point }>(candidates: T[], point: Point, reach: number) {
  let best: T | undefined;
  for (const candidate of candidates) {
    const gap = distance(candidate.at, point);
    if (gap <= reach) [best, reach] = [candidate, gap];
  }
  return best;
}

/** The x of each place where the edges cross a level line, from left to right. */
export const crossingsAt = (edges: [Point, Point][], y: number) =>
  edges
    .filter(([from, to]) => from[1] > y !== to[1] > y)
    .map(([[ax, ay], [bx, by]]) => ax + ((y - ay) / (by - ay)) * (bx - ax))
    .toSorted((a, b) => a - b);

/** By the even-odd rule, so holes count as outside whether they are bridged or separate rings. */
export const contains = (rings: Ring[], [x, y]: Point) =>
  crossingsAt(rings.flatMap(edgesOf), y).filter((crossing) => x < crossing).length % 2 === 1;

export const wholeBox = ({ width, height }: Size): Box => ({ x: 0, y: 0, width, height });

export function boundsOf(points: Point[]): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    [left, right] = [Math.min(left, x), Math.max(right, x)];
    [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

export const squareAround = ([x, y]: Point, side: number): Box => ({
  x: x - side / 2,
  y: y - side / 2,
  width: side,
  height: side,
});

export const boxRing = ({ x, y, width, height }: Box): Ring => [
  [x, y],
  [x + width, y],
  [x + width, y + height],
  [x, y + height],
];

/** With a margin all round, as a share of its longer side. */
export function grown({ x, y, width, height }: Box, share: number): Box {
  const margin = Math.max(width, height) * share;
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}
