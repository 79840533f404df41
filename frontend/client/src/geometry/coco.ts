// Between the API's flat x, y lists and rings of points.

import { edgesOf, type Box, type Part, type Point, type Ring } from "./plane";
import { signedArea } from "./rings";

export const ringsFrom = (flatRings: number[][]): Ring[] =>
  flatRings.map((flat) =>
    Array.from({ length: flat.length / 2 }, (_, index) => [flat[2 * index]!, flat[2 * index + 1]!]),
  );

const rounded = (value: number) => Math.round(value * 100) / 100;

export const flatParts = (parts: Part[]): number[][][] =>
  parts.map((part) => part.map((ring) => ring.flat().map(rounded)));

/** One number for a point, exact to a hundredth of a pixel. */
const keyOf = ([x, y]: Point) => Math.round(x * 100) * 2 ** 26 + Math.round(y * 100);

/** Split a ring wherever it returns to a vertex. A bridge, walked once each way, leaves no loop. */
function loopsOf(ring: Ring): Ring[] {
  const [loops, walked, positions] = [[] as Ring[], [] as Ring, new Map<number, number>()];
  for (const point of ring) {
    const position = positions.get(keyOf(point));
    if (position !== undefined) {
      loops.push(walked.splice(position));
      for (const passed of loops.at(-1)!) positions.delete(keyOf(passed));
    }
    positions.set(keyOf(point), walked.push(point) - 1);
  }
  return [walked, ...loops].filter((loop) => loop.length >= 3);
}

/** A stored mask as the editor holds it, with exactly its vertices and holes as rings of their own. */
export const partsFrom = (flatRings: number[][]): Part[] =>
  ringsFrom(flatRings).flatMap((ring) => {
    const [outer, ...rest] = loopsOf(ring).toSorted(
      (a, b) => Math.abs(signedArea(b)) - Math.abs(signedArea(a)),
    );
    if (!outer) return [];
    const winding = signedArea(outer);
    const isHole = (loop: Ring) => signedArea(loop) * winding < 0;
    const lobes = rest.filter((loop) => !isHole(loop)).map((loop) => [loop]);
    return [[outer, ...rest.filter(isHole)], ...lobes];
  });

/** A ring's real border, without the bridges to its holes. */
export const borderOf = (ring: Ring): [Point, Point][] => loopsOf(ring).flatMap(edgesOf);

export const pointFrom = ({ x, y }: { x: number; y: number }): Point => [x, y];

export const pointFor = ([x, y]: Point) => ({ x: rounded(x), y: rounded(y) });

type FlatBox = [x: number, y: number, width: number, height: number];

export const boxFrom = ([x = 0, y = 0, width = 0, height = 0]: number[]): Box => ({
  x,
  y,
  width,
  height,
});

/** The corners are rounded, so a box that ends at the photo's border still does. */
export function boxFor({ x, y, width, height }: Box): FlatBox {
  const [left, top] = [rounded(x), rounded(y)];
  return [left, top, rounded(rounded(x + width) - left), rounded(rounded(y + height) - top)];
}
