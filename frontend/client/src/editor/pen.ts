// The polygon tool: click to place vertices, drag to trace, and drag a finished outline to mend it.

import simplify from "simplify-js";
import { snapped } from "../geometry/borders";
import { boundsOf, clampTo, distance, nearestOnEdge, type Point } from "../geometry/plane";
import { placeNear, vertexNear, type Place } from "../geometry/rings";
import type { Pointer } from "../viewer/viewer";
import { finished, followed, withoutVertices, withVertex } from "./outline";
import type { Outline, Setting } from "./outline";
import type { Tool } from "./tool";

type Placing = { is: "placing"; preview: Outline; stroke: Point[] };
type Moving = { is: "moving"; preview: Outline; place: Place; grabbedAt: Point; to?: Point };
type Erasing = { is: "erasing"; preview: Outline; last: Point; isSweep: boolean };
export type PenGesture = Placing | Moving | Erasing;

// As shares of the reach, so that they are constant on screen.
const CLICK_WOBBLE = 0.5;
const DOUBLE_CLICK_DRIFT = 0.2;
const GRAB_WOBBLE = 0.2;
const EDGE_REACH = 0.75;
const TRACE_TOLERANCE = 0.08;
/** As a share of the open line's size. */
const REACH_IN_LINE = 0.15;

/** The reach for finishing a line. It shrinks with a small one, whose points lie close together. */
function finishingReach({ open }: Outline, { reach }: Pointer) {
  const { width, height } = boundsOf(open);
  return Math.min(reach, Math.max(width, height) * REACH_IN_LINE);
}

export const closesAt = (outline: Outline, pointer: Pointer) =>
  outline.mode !== "redraw" &&
  outline.open.length >= 3 &&
  distance(pointer.at, outline.open[0]!) <= finishingReach(outline, pointer);

/** What a press here would take hold of. Only while adding does an edge yield a new vertex. */
export function handleAt({ parts, open, mode }: Outline, { at, reach }: Pointer) {
  if (open.length || mode === "redraw") return undefined;
  return placeNear(parts.flat(), at, reach, mode === "add" ? reach * EDGE_REACH : 0);
}

/** Where a click would put its vertex, if not under the pointer. */
export function landing(outline: Outline, { at, reach }: Pointer, { borders }: Setting) {
  const startsStretch = outline.mode === "redraw" && !outline.open.length;
  const onOutline = startsStretch ? placeNear(outline.parts.flat(), at, reach)?.at : undefined;
  return onOutline ?? snapped(borders, at, reach);
}

/** What a click would add to the line: its vertex, after those of any border that it follows. */
export function clickedOn(outline: Outline, pointer: Pointer, setting: Setting): Point[] {
  const to = landing(outline, pointer, setting) ?? pointer.at;
  return [...followed(outline, to, setting), to];
}

/** Delete the vertex under the pointer, if there is one. */
export function removedAt(outline: Outline, { at, reach }: Pointer): Outline {
  const found = vertexNear([outline.open, ...outline.parts.flat()], at, reach);
  return found ? withoutVertices(outline, (vertex) => vertex === found.at) : outline;
}

const extended = (outline: Outline, points: Point[]): Outline => ({
  ...outline,
  open: [...outline.open, ...points],
});

function press(outline: Outline, pointer: Pointer, setting: Setting): PenGesture {
  const { at } = pointer;
  if (outline.mode === "erase") {
    return { is: "erasing", last: at, isSweep: false, preview: removedAt(outline, pointer) };
  }
  const place = handleAt(outline, pointer);
  if (place) {
    const preview = place.isVertex ? outline : withVertex(outline, place, place.at);
    return { is: "moving", place, grabbedAt: at, preview };
  }
  const preview = extended(outline, clickedOn(outline, pointer, setting));
  return { is: "placing", stroke: [at], preview };
}

function trace(gesture: Placing, { at, reach }: Pointer): Placing {
  const isStillAClick =
    gesture.stroke.length === 1 && distance(at, gesture.stroke[0]!) < reach * CLICK_WOBBLE;
  if (isStillAClick) return gesture;
  return { ...gesture, stroke: [...gesture.stroke, at], preview: extended(gesture.preview, [at]) };
}

function drag(outline: Outline, gesture: Moving, { at, reach }: Pointer, setting: Setting): Moving {
  const { place, grabbedAt } = gesture;
  if (!gesture.to && distance(at, grabbedAt) < reach * GRAB_WOBBLE) return gesture;
  const free: Point = [place.at[0] + at[0] - grabbedAt[0], place.at[1] + at[1] - grabbedAt[1]];
  const aimed = snapped(setting.borders, free, reach) ?? free;
  const to = setting.keepsOutside ? aimed : clampTo(aimed, setting.photo);
  return { ...gesture, to, preview: withVertex(outline, place, to) };
}

function sweep(gesture: Erasing, { at, reach }: Pointer): Erasing {
  const { last, preview, isSweep } = gesture;
  if (!isSweep && distance(at, last) < reach * CLICK_WOBBLE) return gesture;
  const isSwept = (vertex: Point) => distance(vertex, nearestOnEdge(vertex, [last, at])) <= reach;
  const swept = preview.parts.flat(2).some(isSwept) ? withoutVertices(preview, isSwept) : preview;
  return { is: "erasing", last: at, isSweep: true, preview: swept };
}

function endClick(outline: Outline, gesture: Placing, pointer: Pointer, setting: Setting) {
  const [last, placed] = [outline.open.at(-1), gesture.preview.open.at(-1)!];
  const gap = last ? distance(last, placed) : Infinity;
  const isSecondClick =
    pointer.isDouble && gap <= finishingReach(outline, pointer) * DOUBLE_CLICK_DRIFT;
  if (isSecondClick || closesAt(outline, pointer)) return finished(outline, setting);
  return gap > 0 ? gesture.preview : outline;
}

function endTrace(gesture: Placing, pointer: Pointer, setting: Setting) {
  const { preview, stroke } = gesture;
  const { at, reach } = pointer;
  const thinned = simplify(
    preview.open.slice(-stroke.length).map(([x, y]) => ({ x, y })),
    reach * TRACE_TOLERANCE,
    true,
  ).map(({ x, y }): Point => [x, y]);
  const rejoins = preview.mode === "redraw" && placeNear(preview.parts.flat(), at, reach)?.at;
  const end = rejoins || snapped(setting.borders, at, reach) || thinned.at(-1)!;
  const open = [...preview.open.slice(0, -stroke.length), ...thinned.with(-1, end)];
  const traced = { ...preview, open };
  return rejoins || closesAt(traced, pointer) ? finished(traced, setting) : traced;
}

export const pen =
  (setting: Setting): Tool<Outline, PenGesture> =>
  (outline, gesture, input) => {
    switch (input.kind) {
      case "cancel":
        return {};
      case "remove":
        return gesture ? { gesture } : { commit: removedAt(outline, input) };
      case "down":
        return { gesture: press(outline, input, setting) };
      case "move":
        if (gesture?.is === "placing") return { gesture: trace(gesture, input) };
        if (gesture?.is === "erasing") return { gesture: sweep(gesture, input) };
        return { gesture: gesture && drag(outline, gesture, input, setting) };
      case "up":
        if (gesture?.is !== "placing") return { commit: gesture?.preview };
        if (gesture.stroke.length > 1) return { commit: endTrace(gesture, input, setting) };
        return { commit: endClick(outline, gesture, input, setting) };
    }
  };
