// The polygon tool: click to place vertices, drag to trace, and drag a finished outline to mend it.

import simplify from "simplify-js";
import { clampTo, distance, nearest, type Point, type Size } from "../geometry/plane";
import type { Pointer } from "../viewer/viewer";
import { closed, inserted, insertionNear, moved, removed, vertexNear } from "./outline";
import type { Outline, Vertex } from "./outline";
import type { Step, Tool } from "./tool";

type Placing = { is: "placing"; preview: Outline; stroke: Point[] };
type Moving = { is: "moving"; preview: Outline; vertex: Vertex; grabbedAt: Point };
export type PenGesture = Placing | Moving;
type PenStep = Step<Outline, PenGesture>;

// As shares of the reach, so that they are constant on screen.
const CLICK_WOBBLE = 0.5;
const DOUBLE_CLICK_DRIFT = 0.25;
const TRACE_TOLERANCE = 0.12;

export const closesAt = ({ open }: Outline, { at, reach }: Pointer) =>
  open.length >= 3 && distance(at, open[0]!) <= reach;

/** What a press here would take hold of. While cutting, a press on an edge starts the cut. */
export function handleAt(outline: Outline, { at, reach }: Pointer) {
  if (outline.open.length) return undefined;
  const vertex = vertexNear(outline, at, reach);
  if (vertex) return { vertex, isNew: false };
  const insertion = outline.mode === "add" && insertionNear(outline, at, reach * 0.75);
  return insertion ? { vertex: insertion, isNew: true } : undefined;
}

const extended = (outline: Outline, points: Point[]): Outline => ({
  ...outline,
  open: [...outline.open, ...points],
});

function press(outline: Outline, pointer: Pointer): PenGesture {
  const handle = handleAt(outline, pointer);
  if (!handle) {
    return { is: "placing", stroke: [pointer.at], preview: extended(outline, [pointer.at]) };
  }
  const preview = handle.isNew ? inserted(outline, handle.vertex) : outline;
  return { is: "moving", vertex: handle.vertex, grabbedAt: pointer.at, preview };
}

function trace(outline: Outline, gesture: Placing, { at, reach }: Pointer): Placing {
  const isStillAClick =
    gesture.stroke.length === 1 && distance(at, gesture.stroke[0]!) < reach * CLICK_WOBBLE;
  if (isStillAClick) return gesture;
  const stroke = [...gesture.stroke, at];
  return { is: "placing", stroke, preview: extended(outline, stroke) };
}

function drag(gesture: Moving, { at }: Pointer, photo: Size): Moving {
  const { vertex, grabbedAt } = gesture;
  const to: Point = [vertex.at[0] + at[0] - grabbedAt[0], vertex.at[1] + at[1] - grabbedAt[1]];
  return { ...gesture, preview: moved(gesture.preview, vertex, clampTo(to, photo)) };
}

function place(outline: Outline, { stroke }: Placing, pointer: Pointer, photo: Size): Outline {
  if (stroke.length === 1) {
    if (closesAt(outline, pointer)) return closed(outline, photo);
    const last = outline.open.at(-1);
    const isSecondClick = last && distance(last, pointer.at) < pointer.reach * DOUBLE_CLICK_DRIFT;
    return isSecondClick ? closed(outline, photo) : extended(outline, stroke);
  }
  const points = simplify(
    stroke.map(([x, y]) => ({ x, y })),
    pointer.reach * TRACE_TOLERANCE,
    true,
  );
  const traced = extended(
    outline,
    points.map(({ x, y }) => [x, y]),
  );
  return closesAt(traced, pointer) ? closed(traced, photo) : traced;
}

function remove(outline: Outline, { at, reach }: Pointer): PenStep {
  const unfinished = nearest(
    outline.open.map((point, index) => ({ at: point, index })),
    at,
    reach,
  );
  if (unfinished)
    return { commit: { ...outline, open: outline.open.toSpliced(unfinished.index, 1) } };
  const vertex = vertexNear(outline, at, reach);
  return { commit: vertex && removed(outline, vertex) };
}

export const pen =
  (photo: Size): Tool<Outline, PenGesture> =>
  (outline, gesture, input) => {
    switch (input.kind) {
      case "cancel":
        return {};
      case "remove":
        return gesture ? { gesture } : remove(outline, input);
      case "down":
        return { gesture: press(outline, input) };
      case "move":
        if (gesture?.is === "placing") return { gesture: trace(outline, gesture, input) };
        return { gesture: gesture && drag(gesture, input, photo) };
      case "up":
        if (gesture?.is === "placing") return { commit: place(outline, gesture, input, photo) };
        return { commit: gesture?.preview };
    }
  };
