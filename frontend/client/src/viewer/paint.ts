// What the screens draw over a photo. Every line has a dark casing, so it shows on any background.

import simplify from "simplify-js";
import { borderOf } from "../geometry/coco";
import { boundsOf, type Box, type Point, type Ring } from "../geometry/plane";
import { toScreen, type Camera } from "./camera";
import { display } from "./display";
import type { Painter } from "./viewer";

export const COLOURS = {
  own: "#22e3ff",
  target: "#ffd60a",
  other: "#c9a2ff",
  given: "#ff8fd8",
  right: "#6dff57",
  rejected: "#ff6b6b",
  casing: "#000000b0",
};
const SERIES = ["#22e3ff", "#ff8fd8", "#9dff57", "#ffb347", "#c9a2ff", "#fff06b"];
export const seriesColour = (index: number) => SERIES[index % SERIES.length]!;

/** Vertices that move a line by less than this share of a screen pixel are not drawn. */
const UNSEEN = 0.25;
const LINE_REACH = 8;

type Pen = CanvasRenderingContext2D;
export type Style = { colour: string; opacity?: number; dashed?: boolean; width?: number };

/** Painters in order from bottom to top; falsy entries are left out. */
export function layers(...painters: (Painter | false | null | undefined)[]): Painter {
  const parts = painters.filter((painter): painter is Painter => Boolean(painter));
  const all: Painter = (...scene) => parts.forEach((paint) => paint(...scene));
  return Object.assign(all, { parts });
}

export function pathThrough(points: Point[], closed = false): Path2D {
  const path = new Path2D();
  for (const point of points) path.lineTo(...point);
  if (closed) path.closePath();
  return path;
}

export function pathAround(rings: Ring[]): Path2D {
  const path = new Path2D();
  for (const ring of rings) path.addPath(pathThrough(ring, true));
  return path;
}

/** Fill and stroke paths given in image coordinates, with lines of a constant width on screen. */
export function shape(areas: Path2D[], border: Path2D, style: Style): Painter {
  const { width = 2 } = style;
  return (pen, { scale, x, y }) => {
    pen.save();
    pen.transform(scale, 0, 0, scale, x, y);
    pen.fillStyle = style.colour;
    pen.globalAlpha = Math.min(1, (style.opacity ?? 0.2) * display().opacity);
    for (const area of areas) pen.fill(area, "evenodd");
    pen.globalAlpha = 1;
    if (style.dashed) pen.setLineDash([5 / scale, 6 / scale]);
    pen.strokeStyle = COLOURS.casing;
    pen.lineWidth = (width + 1.5) / scale;
    pen.stroke(border);
    pen.strokeStyle = style.colour;
    pen.lineWidth = width / scale;
    pen.stroke(border);
    pen.restore();
  };
}

/** Only a ring that comes back to a point can have a bridge. A false alarm merely costs time. */
const mayHaveBridge = (ring: Ring) =>
  new Set(ring.map(([x, y]) => x * 40_009 + y)).size < ring.length;

function maskShape(rings: Ring[], style: Style, tolerance: number): Painter {
  const border = new Path2D();
  const areas = rings.map((ring) => {
    if (!mayHaveBridge(ring)) {
      const corners = simplify(
        ring.map(([x, y]) => ({ x, y })),
        tolerance,
        true,
      );
      const path = pathThrough(
        corners.map(({ x, y }) => [x, y]),
        true,
      );
      border.addPath(path);
      return path;
    }
    let last: Point | undefined;
    for (const [from, to] of borderOf(ring)) {
      if (from !== last) border.moveTo(...from);
      border.lineTo(...(last = to));
    }
    return pathThrough(ring, true);
  });
  return shape(areas, border, style);
}

function isInView(box: Box, { canvas }: Pen, camera: Camera) {
  const [left, top] = toScreen(camera, [box.x, box.y]);
  const [right, bottom] = toScreen(camera, [box.x + box.width, box.y + box.height]);
  // A canvas has the screen's density, or else one pixel for each CSS pixel.
  const density = Math.min(1, devicePixelRatio);
  const isBefore = Math.min(right, bottom) < -LINE_REACH;
  return (
    !isBefore && Math.max(left - canvas.width / density, top - canvas.height / density) < LINE_REACH
  );
}

/** A stored mask: COCO rings, whose holes hang on bridges. It costs nothing until it is in view. */
export function mask(rings: Ring[], style: Style): Painter {
  let box: Box | undefined;
  let made: { tolerance: number; paint: Painter } | undefined;
  return (pen, camera) => {
    if (!isInView((box ??= boundsOf(rings.flat())), pen, camera)) return;
    const tolerance = UNSEEN / 2 ** Math.ceil(Math.log2(camera.scale * devicePixelRatio));
    if (made?.tolerance !== tolerance)
      made = { tolerance, paint: maskShape(rings, style, tolerance) };
    made.paint(pen, camera);
  };
}

/** One part of an outline as it is drawn: an outer ring, then its holes. */
export function withHoles(rings: Ring[], style: Style): Painter {
  const path = pathAround(rings);
  return shape([path], path, style);
}

export function square({ x, y, width, height }: Box): Painter {
  const path = new Path2D();
  path.rect(x, y, width, height);
  return shape([], path, { colour: "white", dashed: true, width: 1.5 });
}

export function dot(pen: Pen, camera: Camera, at: Point, radius: number, colour: string) {
  pen.beginPath();
  pen.arc(...toScreen(camera, at), radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.strokeStyle = COLOURS.casing;
  pen.lineWidth = 3;
  pen.stroke();
  pen.fill();
}

/** Writes `text` on a dark plate, whose left edge follows from its width. */
function plate(
  pen: Pen,
  text: string,
  colour: string,
  y: number,
  leftFor: (width: number) => number,
) {
  pen.font = "600 13px system-ui, sans-serif";
  const width = pen.measureText(text).width + 10;
  const left = leftFor(width);
  pen.beginPath();
  pen.roundRect(left, y - 10, width, 20, 4);
  pen.fillStyle = COLOURS.casing;
  pen.fill();
  pen.fillStyle = colour;
  pen.fillText(text, left + 5, y + 4.5);
}

export function pin(at: Point, colour: string, label?: string): Painter {
  return (pen, camera) => {
    dot(pen, camera, at, 5, colour);
    if (!label) return;
    const [x, y] = toScreen(camera, at);
    plate(pen, label, colour, y, (width) =>
      x + 9 + width > pen.canvas.clientWidth ? x - 9 - width : x + 9,
    );
  };
}

/** Text centred on a point, or `down` screen pixels below it. */
export function caption(at: Point, colour: string, text: string, down = 0): Painter {
  return (pen, camera) => {
    const [x, y] = toScreen(camera, at);
    plate(pen, text, colour, y + down, (width) => x - width / 2);
  };
}

/** A disputed point. */
export function cross([x, y]: Point): Painter {
  return (pen, camera) => {
    const arm = 7 / camera.scale;
    const path = new Path2D();
    for (const slope of [1, -1]) {
      path.moveTo(x - arm, y - slope * arm);
      path.lineTo(x + arm, y + slope * arm);
    }
    shape([], path, { colour: "black", width: 5 })(pen, camera);
    shape([], path, { colour: COLOURS.rejected, width: 3 })(pen, camera);
  };
}

/** An open ring, through which a pin still shows. */
export function halo(at: Point, colour: string, radius = 11): Painter {
  return (pen, camera) => {
    const ring = new Path2D();
    ring.arc(...at, radius / camera.scale, 0, 2 * Math.PI);
    shape([], ring, { colour: "black", width: 6 })(pen, camera);
    shape([], ring, { colour, width: 3.5 })(pen, camera);
  };
}

/** The object in question: an open ring, so that a tiny object still shows inside it. */
export const target = (at: Point): Painter =>
  layers(halo(at, COLOURS.target, 18), (pen, camera) => dot(pen, camera, at, 2.5, COLOURS.target));
