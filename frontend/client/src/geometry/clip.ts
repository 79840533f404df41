// Boolean operations on areas. Results have no crossings.

import {
  booleanOpWithPolyTree,
  ClipType,
  FillRule,
  PolyTree64,
  type PolyPath64,
} from "clipper2-ts";
import { boxRing, wholeBox, type Part, type Ring, type Size } from "./plane";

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

function combined(type: ClipType, rings: Ring[], others: Ring[], rule = FillRule.NonZero) {
  const tree = new PolyTree64();
  booleanOpWithPolyTree(type, rings.map(toPath), others.map(toPath), tree, rule);
  return partsIn(tree);
}

const filled = (ring: Ring) => combined(ClipType.Union, [ring], [], FillRule.EvenOdd).flat();

/** As on the server: rings fill by the even-odd rule, holes cut their own part, and parts unite. */
export function repaired(parts: Part[]): Part[] {
  const pieces = parts.flatMap(([outer, ...holes]) =>
    combined(ClipType.Difference, filled(outer!), holes.flatMap(filled)),
  );
  return parts.length > 1 ? combined(ClipType.Union, pieces.flat(), []) : pieces;
}

// These take parts whose holes wind against their outer rings, as `repaired` gives them.

export const union = (parts: Part[], ring: Ring) => combined(ClipType.Union, parts.flat(), [ring]);

export const difference = (parts: Part[], ring: Ring) =>
  combined(ClipType.Difference, parts.flat(), [ring]);

export const without = (parts: Part[], others: Part[]) =>
  combined(ClipType.Difference, parts.flat(), others.flat());

export const within = (parts: Part[], others: Part[]) =>
  combined(ClipType.Intersection, parts.flat(), others.flat());

export const wholeOf = (photo: Size): Part[] => [[boxRing(wholeBox(photo))]];

export const clippedTo = (parts: Part[], photo: Size) => within(parts, wholeOf(photo));
