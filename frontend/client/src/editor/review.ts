// Checking others' points: click to add one, click one to dispute it, drag a box to dispute many.

import { boundsOf, distance, isWithin } from "../geometry/plane";
import type { Box, Point, Size } from "../geometry/plane";
import type { Pointer } from "../viewer/viewer";
import { pinNear } from "./pins";
import type { Tool } from "./tool";

/** Disputed points are kept by value, since the given ones may have changed after a reload. */
export type Review = { added: Point[]; disputed: Point[] };
export type ReviewGesture = { from: Point; box?: Box; preview: Review };

export const isAmong = (points: Point[], point: Point) =>
  points.some((other) => distance(other, point) === 0);

function clicked(given: Point[], { added, disputed }: Review, pointer: Pointer) {
  const index = pinNear([...added, ...given], pointer);
  if (index === undefined) return undefined;
  const hit = given[index - added.length];
  if (!hit) return { added: added.toSpliced(index, 1), disputed };
  return { added, disputed: given.filter((each) => isAmong(disputed, each) !== (each === hit)) };
}

function swept(given: Point[], before: Review, box: Box): Review {
  const isInside = ([x, y]: Point) => isWithin([x - box.x, y - box.y], box);
  return {
    added: before.added.filter((point) => !isInside(point)),
    disputed: given.filter((point) => isInside(point) || isAmong(before.disputed, point)),
  };
}

export const review =
  (given: Point[], photo: Size): Tool<Review, ReviewGesture> =>
  (draft, gesture, input) => {
    switch (input.kind) {
      case "cancel":
        return {};
      case "remove":
        return { commit: clicked(given, draft, input) };
      case "down": {
        const from = input.at;
        const placed = isWithin(from, photo) ? { ...draft, added: [...draft.added, from] } : draft;
        return { gesture: { from, preview: clicked(given, draft, input) ?? placed } };
      }
      case "move": {
        if (!gesture) return {};
        if (!gesture.box && distance(input.at, gesture.from) < input.reach) return { gesture };
        const box = boundsOf([gesture.from, input.at]);
        return { gesture: { ...gesture, box, preview: swept(given, draft, box) } };
      }
      case "up":
        return { commit: gesture?.preview };
    }
  };
