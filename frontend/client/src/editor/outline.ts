// The outline being drawn, and the edits that tools make to it.

import { difference, intersection, union } from "../geometry/clip";
import { edgesOf, nearest, nearestOnEdge } from "../geometry/plane";
import type { Part, Point, Ring, Size } from "../geometry/plane";

export type Outline = {
  parts: Part[];
  /** The unfinished ring. */
  open: Point[];
  /** Whether closing a ring adds its area or cuts it out. */
  mode: "add" | "cut";
};
export type Vertex = { part: number; ring: number; index: number; at: Point };

export const EMPTY_OUTLINE: Outline = { parts: [], open: [], mode: "add" };

/** Every way of finishing a ring ends here: crossings are resolved and the result fits the photo. */
export function closed(outline: Outline, { width, height }: Size): Outline {
  if (outline.open.length < 3) return outline;
  const combine = outline.mode === "add" ? union : difference;
  const photo: Ring = [
    [0, 0],
    [width, 0],
    [width, height],
    [0, height],
  ];
  const parts = intersection(combine(outline.parts, outline.open), photo);
  return { parts, open: [], mode: parts.length ? outline.mode : "add" };
}

function places({ parts }: Outline, pointsOf: (ring: Ring) => Point[]): Vertex[] {
  return parts.flatMap((rings, part) =>
    rings.flatMap((points, ring) =>
      pointsOf(points).map((at, index) => ({ part, ring, index, at })),
    ),
  );
}

export function vertexNear(outline: Outline, point: Point, reach: number) {
  return nearest(
    places(outline, (ring) => ring),
    point,
    reach,
  );
}

/** Where a new vertex would go on the nearest edge. */
export function insertionNear(outline: Outline, point: Point, reach: number): Vertex | undefined {
  const onEdges = places(outline, (ring) =>
    edgesOf(ring).map((edge) => nearestOnEdge(point, edge)),
  );
  const found = nearest(onEdges, point, reach);
  return found && { ...found, index: found.index + 1 };
}

function withRing(outline: Outline, { part, ring }: Vertex, edit: (ring: Ring) => Ring): Outline {
  const rings = outline.parts[part]!;
  return { ...outline, parts: outline.parts.with(part, rings.with(ring, edit(rings[ring]!))) };
}

export const moved = (outline: Outline, vertex: Vertex, to: Point) =>
  withRing(outline, vertex, (ring) => ring.with(vertex.index, to));

export const inserted = (outline: Outline, vertex: Vertex) =>
  withRing(outline, vertex, (ring) => ring.toSpliced(vertex.index, 0, vertex.at));

/** A ring left with under three vertices goes, and an outer ring takes its holes along. */
export function removed(outline: Outline, vertex: Vertex): Outline {
  const parts = withRing(outline, vertex, (ring) => ring.toSpliced(vertex.index, 1))
    .parts.filter(([outer]) => outer!.length >= 3)
    .map((rings) => rings.filter((ring) => ring.length >= 3));
  return { ...outline, parts, mode: parts.length ? outline.mode : "add" };
}
