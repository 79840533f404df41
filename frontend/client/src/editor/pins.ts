// The marking tool: click to add a point, click a point to remove it, drag a point to move it.

import { clampTo, distance, isWithin, nearest, type Point, type Size } from "../geometry/plane";
import type { Pointer } from "../viewer/viewer";
import type { Tool } from "./tool";

export type PinGesture = {
  is: "pressing" | "moving";
  index: number;
  from: Point;
  preview: Point[];
};

export const pinNear = (points: Point[], { at, reach }: Pointer) =>
  nearest(
    points.map((point, index) => ({ at: point, index })),
    at,
    reach,
  )?.index;

export const pins =
  (photo: Size): Tool<Point[], PinGesture> =>
  (points, gesture, input) => {
    switch (input.kind) {
      case "cancel":
        return {};
      case "remove": {
        const index = pinNear(points, input);
        return index === undefined ? {} : { commit: points.toSpliced(index, 1) };
      }
      case "down": {
        const [index, from] = [pinNear(points, input), input.at];
        if (index !== undefined)
          return { gesture: { is: "pressing", index, from, preview: points } };
        if (!isWithin(from, photo)) return {};
        return {
          gesture: { is: "moving", index: points.length, from, preview: [...points, from] },
        };
      }
      case "move": {
        if (!gesture) return {};
        const isStillAClick =
          gesture.is === "pressing" && distance(input.at, gesture.from) < input.reach / 2;
        if (isStillAClick) return { gesture };
        const preview = gesture.preview.with(gesture.index, clampTo(input.at, photo));
        return { gesture: { ...gesture, is: "moving", preview } };
      }
      case "up":
        return {
          commit:
            gesture?.is === "pressing" ? points.toSpliced(gesture.index, 1) : gesture?.preview,
        };
    }
  };
