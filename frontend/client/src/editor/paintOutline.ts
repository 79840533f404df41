import { COLOURS, dot, pathThrough, shape } from "../viewer/paint";
import type { Painter } from "../viewer/viewer";
import type { Outline } from "./outline";
import { closesAt, handleAt, type PenGesture } from "./pen";

/** The outline with its handles, and a hint of what the next press would do. */
export function paintOutline(outline: Outline, gesture?: PenGesture): Painter {
  const rings = outline.parts.flat();
  const path = new Path2D();
  for (const ring of rings) path.addPath(pathThrough(ring, true));
  const colour = outline.mode === "add" ? COLOURS.own : COLOURS.rejected;
  const traced = gesture?.is === "placing" ? gesture.stroke.length - 1 : 0;
  const placed = outline.open.slice(0, outline.open.length - traced);

  return (pen, camera, pointer) => {
    shape([path], path, { colour: COLOURS.own })(pen, camera);
    for (const vertex of rings.flat()) dot(pen, camera, vertex, 2.5, "white");

    const line = pointer && outline.open.length ? [...outline.open, pointer.at] : outline.open;
    shape([pathThrough(line, true)], pathThrough(line), { colour, opacity: 0.1 })(pen, camera);
    for (const vertex of placed) dot(pen, camera, vertex, 2.5, colour);
    const closing = pointer && closesAt(outline, pointer);
    if (outline.open[0]) dot(pen, camera, outline.open[0], closing ? 8 : 5, "white");

    const handle = pointer && !gesture && handleAt(outline, pointer);
    if (handle) dot(pen, camera, handle.vertex.at, 5, handle.isNew ? COLOURS.own : "white");
  };
}
