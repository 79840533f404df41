// A scene's regions, nearest first, and what follows from their order.

import type { Assistance } from "../api/types";
import { clippedTo, repaired, wholeOf, within, without } from "../geometry/clip";
import { boundsOf, contains, crossingsAt, distance, edgesOf } from "../geometry/plane";
import type { Part, Point, Size } from "../geometry/plane";
import { areaOf, edgeNear } from "../geometry/rings";

export type Region = {
  /** Stays with a region when it moves in the list, and gives it its colour. */
  key: number;
  name: string;
  stuff: boolean;
  /** The whole of it, hidden parts included. */
  parts: Part[];
  /** An accepted visible mask. Whatever lies outside it is hidden. */
  seen?: Part[];
  /** The server’s label for that mask. */
  source?: string | null;
  assistance?: Assistance;
};

export type Layer = { region: Region; visible: Part[]; hidden: Part[]; hiddenShare: number };

/** In square pixels: less than this is rounding along a shared edge. */
const LEAST_OVERLAP = 2;
const LABEL_ROWS = 9;

export function layersOf(regions: Region[], photo: Size) {
  let unlabelled = wholeOf(photo);
  const layers = regions.map((region): Layer => {
    const whole = clippedTo(repaired(region.parts), photo);
    const uncovered = within(whole, unlabelled);
    const visible = region.seen ? within(uncovered, region.seen) : uncovered;
    const hidden = without(whole, visible);
    unlabelled = without(unlabelled, whole);
    return { region, visible, hidden, hiddenShare: areaOf(hidden) / (areaOf(whole) || 1) };
  });
  return { layers, unlabelled, coverage: 1 - areaOf(unlabelled) / (photo.width * photo.height) };
}

/** Smaller in front. Regions that it overlaps count first, since only they show the order. */
export function placed(regions: Region[], region: Region): Region[] {
  const area = areaOf(region.parts);
  const isLarger = (other: Region) => areaOf(other.parts) > area;
  const overlaps = (other: Region) => areaOf(within(region.parts, other.parts)) >= LEAST_OVERLAP;
  const hidden = regions.findIndex((other) => isLarger(other) && overlaps(other));
  const occluder = regions.slice(0, hidden < 0 ? undefined : hidden).findLastIndex(overlaps);
  const index = regions.findIndex((other, at) => at > occluder && isLarger(other));
  return regions.toSpliced(index < 0 ? regions.length : index, 0, region);
}

export function moved(regions: Region[], key: number, to: number): Region[] {
  const from = regions.findIndex((region) => region.key === key);
  return regions.toSpliced(from, 1).toSpliced(to, 0, regions[from]!);
}

export const regionAt = (regions: Region[], point: Point) =>
  regions.find(({ parts }) => contains(parts.flat(), point));

/** A place for a name: well inside the area, however it is bent or split. */
export function middleOf(parts: Part[]): Point | undefined {
  const rings = parts.flat();
  const edges = rings.flatMap(edgesOf);
  const { y: top, height } = boundsOf(rings.flat());
  let best: { at: Point; room: number } | undefined;
  for (let row = 1; row <= LABEL_ROWS; row++) {
    const y = top + (height * row) / (LABEL_ROWS + 1);
    const crossings = crossingsAt(edges, y);
    for (let index = 1; index < crossings.length; index += 2) {
      const at: Point = [(crossings[index - 1]! + crossings[index]!) / 2, y];
      const room = distance(at, edgeNear(rings, at, Infinity)!.at);
      if (!best || room > best.room) best = { at, room };
    }
  }
  return best?.at;
}
