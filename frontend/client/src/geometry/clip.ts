// Boolean operations on areas. Results have no crossings.

import {
  booleanOpWithPolyTree,
  ClipType,
  FillRule,
  PolyTree64,
  type PolyPath64,
} from "clipper2-ts";
import type { Part, Ring } from "./plane";

/** Clipper is exact because it works in integers: here, hundredths of a pixel. */
const GRID = 100;

const toPath = (ring: Ring) =>
  ring.map(([x, y]) => ({ x: Math.round(x * GRID), y: Math.round(y * GRID) }));
const toRing = (node: PolyPath64): Ring => node.polygon!.map(({ x, y }) => [x / GRID, y / GRID]);
const childrenOf = (node: PolyPath64) =>
  Array.from({ length: node.count }, (_, index) => node.child(index));

/** The tree's levels alternate between outer rings and holes. */
const partsIn = (node: PolyPath64): Part[] =>
  childrenOf(node).flatMap((outer) => {
    const holes = childrenOf(outer);
    return [[outer, ...holes].map(toRing), ...holes.flatMap(partsIn)];
  });

const operation = (type: ClipType) => (parts: Part[], ring: Ring) => {
  const tree = new PolyTree64();
  booleanOpWithPolyTree(type, parts.flat().map(toPath), [toPath(ring)], tree, FillRule.NonZero);
  return partsIn(tree);
};

export const union = operation(ClipType.Union);
export const difference = operation(ClipType.Difference);
export const intersection = operation(ClipType.Intersection);
