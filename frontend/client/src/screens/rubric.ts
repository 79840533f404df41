import type { Reason } from "../api/types";

/** Why a mask is rejected, in the order of their keys. Drawers and judges read the same words. */
export const RUBRIC: Record<Reason, { title: string; test: string }> = {
  spill: { title: "Spills over", test: "Takes in background, shadow or other things" },
  missing_part: { title: "Misses a part", test: "Leaves out a visible leg, handle or piece" },
  coarse: { title: "Too coarse", test: "Straight lines cut across curves and corners" },
  merged: { title: "Merges objects", test: "Covers two or more that can be told apart" },
  wrong_object: { title: "Wrong object", test: "Not the marked object, or not this category" },
};

export const REASONS = Object.keys(RUBRIC) as Reason[];
