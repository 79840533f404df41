import type { Verdict } from "../geometry/check";
import type { Part, Point } from "../geometry/plane";
import { toScreen } from "../viewer/camera";
import { COLOURS, cross, dot, halo, layers, pathAround, pathThrough, shape } from "../viewer/paint";
import type { Painter } from "../viewer/viewer";
import { stretchUnder, type Outline, type Setting } from "./outline";
import { clickedOn, closesAt, handleAt, landing, type PenGesture } from "./pen";

// In screen pixels. Detail finer than this is left out, which keeps huge outlines smooth.
const LINE_DETAIL = 1;
const HANDLE_SPACING = 7;

function spaced(points: Point[], gap: number): Point[] {
  let last: Point = [Infinity, Infinity];
  return points.filter((point) => {
    const isApart = Math.abs(point[0] - last[0]) >= gap || Math.abs(point[1] - last[1]) >= gap;
    if (isApart) last = point;
    return isApart;
  });
}

const pathOf = (parts: Part[], scale: number) =>
  pathAround(parts.flat().map((ring) => spaced(ring, LINE_DETAIL / scale)));

const handles =
  (points: Point[], colour: string): Painter =>
  (pen, camera) => {
    const { clientWidth, clientHeight } = pen.canvas;
    const inView = spaced(points, HANDLE_SPACING / camera.scale)
      .map((point) => toScreen(camera, point))
      .filter(([x, y]) => x > -3 && y > -3 && x < clientWidth + 3 && y < clientHeight + 3);
    pen.fillStyle = COLOURS.casing;
    for (const [x, y] of inView) pen.fillRect(x - 3, y - 3, 6, 6);
    pen.fillStyle = colour;
    for (const [x, y] of inView) pen.fillRect(x - 2, y - 2, 4, 4);
  };

/** The line is as drawn, and the shading is what would be saved. */
const finishedParts =
  (parts: Part[], verdict?: Verdict): Painter =>
  (pen, camera) => {
    const border = pathOf(parts, camera.scale);
    const area = verdict?.change ? pathOf(verdict.parts, camera.scale) : border;
    const colour = verdict?.refusal ? COLOURS.rejected : COLOURS.own;
    layers(
      shape([area], border, { colour, width: 1.5 }),
      handles(parts.flat(2), "white"),
      ...(verdict?.crossings ?? []).map(cross),
    )(pen, camera);
  };

const openLine =
  (outline: Outline, setting: Setting, gesture?: PenGesture): Painter =>
  (pen, camera, pointer) => {
    const { open, mode, parts } = outline;
    const closing = pointer && closesAt(outline, pointer);
    const aim = closing ? { at: open[0]!, reach: 0.01 } : pointer;
    const line = aim && !gesture ? [...open, ...clickedOn(outline, aim, setting)] : open;
    const colour = { add: COLOURS.own, redraw: COLOURS.right }[mode as string] ?? COLOURS.rejected;
    const traced = gesture?.is === "placing" ? gesture.stroke.length - 1 : 0;
    const going = mode === "redraw" && pathThrough(stretchUnder(parts, line).shorter);
    const areas = going ? [] : [pathThrough(line, true)];
    layers(
      going && shape([], going, { colour: COLOURS.rejected, width: 2.5 }),
      shape(areas, pathThrough(line), { colour, opacity: 0.1, width: 1.5 }),
      handles(open.slice(0, open.length - traced), colour),
    )(pen, camera);
    dot(pen, camera, open[0]!, closing ? 8 : 4, "white");
  };

/** What the next press would take hold of, or where it would land. */
const hint =
  (outline: Outline, setting: Setting): Painter =>
  (pen, camera, pointer) => {
    if (!pointer) return;
    const handle = handleAt(outline, pointer);
    const erases = outline.mode === "erase";
    if (handle) {
      const colour = erases ? COLOURS.rejected : handle.isVertex ? "white" : COLOURS.own;
      return dot(pen, camera, handle.at, 5, colour);
    }
    const lands = !erases && landing(outline, pointer, setting);
    if (lands) halo(lands, "white", 6)(pen, camera);
  };

export const paintOutline = (
  outline: Outline,
  setting: Setting,
  verdict: Verdict,
  gesture?: PenGesture,
): Painter =>
  layers(
    // The verdict is on the outline as it was before the gesture.
    finishedParts(outline.parts, gesture && gesture.is !== "placing" ? undefined : verdict),
    outline.open.length > 0 && openLine(outline, setting, gesture),
    !gesture && hint(outline, setting),
  );
