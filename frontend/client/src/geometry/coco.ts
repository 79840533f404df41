// Between the API's flat x, y lists and rings of points.

import { edgesOf, type Part, type Point, type Ring } from "./plane";

export const ringsFrom = (flatRings: number[][]): Ring[] =>
  flatRings.map((flat) =>
    Array.from({ length: flat.length / 2 }, (_, index) => [flat[2 * index]!, flat[2 * index + 1]!]),
  );

const rounded = (value: number) => Math.round(value * 100) / 100;

export const flatParts = (parts: Part[]): number[][][] =>
  parts.map((part) => part.map((ring) => ring.flat().map(rounded)));

/** A ring's real border. A bridge to a hole is walked once each way, and is left out. */
export function borderOf(ring: Ring): [Point, Point][] {
  const edges = edgesOf(ring);
  const walked = new Set(edges.map(([from, to]) => `${from} ${to}`));
  return edges.filter(([from, to]) => !walked.has(`${to} ${from}`));
}

export const pointFrom = ({ x, y }: { x: number; y: number }): Point => [x, y];

export const pointFor = ([x, y]: Point) => ({ x: rounded(x), y: rounded(y) });
