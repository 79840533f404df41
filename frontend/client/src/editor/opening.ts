import {
  distance,
  squareAround,
  wholeBox,
  type Box,
  type Point,
  type Size,
} from "../geometry/plane";

const NEIGHBOURS_CONSULTED = 5;
/** The mark may be at one end of the object, and the object larger than its neighbours. */
const SIDE_IN_NEIGHBOURS = 5;
const LEAST_SHARE_OF_PHOTO = 0.3;

/**
 * What to show of an object of which only a point is known. The nearest masks of its category, as
 * COCO boxes, hint at its size. Without any, it may fill the photo.
 */
export function openingView(marked: Point, boxes: number[][], photo: Size): Box {
  const sides = boxes
    .map(([x = 0, y = 0, width = 0, height = 0]) => ({
      gap: distance(marked, [x + width / 2, y + height / 2]),
      side: Math.max(width, height),
    }))
    .toSorted((a, b) => a.gap - b.gap)
    .slice(0, NEIGHBOURS_CONSULTED)
    .map(({ side }) => side * SIDE_IN_NEIGHBOURS);
  const least = Math.max(photo.width, photo.height) * LEAST_SHARE_OF_PHOTO;
  // One neighbour alone is too often a distant or half-hidden one.
  if (sides.length < 2) return wholeBox(photo);
  return squareAround(marked, Math.max(least, ...sides));
}
