// The box tool: drag to draw, drag a corner to resize, drag an edge to move, right-click to delete.

import { boundsOf, boxRing, clamp, clampTo, distance } from "../geometry/plane";
import type { Box, Point, Size } from "../geometry/plane";
import { placeNear } from "../geometry/rings";
import type { Pointer } from "../viewer/viewer";
import type { Tool } from "./tool";

export type BoxGesture = {
  index: number;
  from: Point;
  /** The corner that stays. Without one, the whole box moves. */
  anchor?: Point;
  preview: Box[];
};

/** The box whose border is under the pointer. Its inside stays free, to draw another there. */
export function gripAt(boxes: Box[], { at, reach }: Pointer) {
  const rings = boxes.map(boxRing);
  const place = placeNear(rings, at, reach);
  if (!place) return undefined;
  const anchor = place.isVertex ? place.ring[(place.index + 2) % 4] : undefined;
  return { index: rings.indexOf(place.ring), anchor };
}

/** The box that is gripped, or else the latest one around the pointer. */
export function boxAt(boxes: Box[], pointer: Pointer): number {
  const [x, y] = pointer.at;
  const isAround = (box: Box) =>
    x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
  return gripAt(boxes, pointer)?.index ?? boxes.findLastIndex(isAround);
}

const shifted = (box: Box, from: Point, to: Point, photo: Size): Box => ({
  ...box,
  x: clamp(box.x + to[0] - from[0], 0, photo.width - box.width),
  y: clamp(box.y + to[1] - from[1], 0, photo.height - box.height),
});

export const boxing =
  (photo: Size): Tool<Box[], BoxGesture> =>
  (boxes, gesture, input) => {
    switch (input.kind) {
      case "cancel":
        return {};
      case "remove": {
        const index = boxAt(boxes, input);
        return index < 0 ? {} : { commit: boxes.toSpliced(index, 1) };
      }
      case "down": {
        const fresh = { index: boxes.length, anchor: clampTo(input.at, photo) };
        return { gesture: { ...(gripAt(boxes, input) ?? fresh), from: input.at, preview: boxes } };
      }
      case "move": {
        if (!gesture) return {};
        const { index, from, anchor, preview } = gesture;
        if (preview === boxes && distance(from, input.at) < input.reach / 2) return { gesture };
        const box = anchor
          ? boundsOf([anchor, clampTo(input.at, photo)])
          : shifted(boxes[index]!, from, input.at, photo);
        return { gesture: { ...gesture, preview: boxes.toSpliced(index, 1, box) } };
      }
      case "up": {
        const box = gesture?.preview[gesture.index];
        return box && Math.min(box.width, box.height) >= 1 ? { commit: gesture.preview } : {};
      }
    }
  };
