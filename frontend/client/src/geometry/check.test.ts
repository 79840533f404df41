import { expect, test } from "vitest";
import { check, MAX_LENGTH, MAX_VERTICES } from "./check";
import shared from "./check.cases.json";
import { ringsFrom } from "./coco";
import type { Point } from "./plane";
import { areaOf } from "./rings";

const { photo } = shared;
const checked = (flat: number[], limits = {}) => check([ringsFrom([flat])], { photo, ...limits });

test.each(shared.cases)("$name: $verdict, as on the server", ({ parts, verdict, area }) => {
  const found = check(parts.map(ringsFrom), { photo });
  expect(found.refusal ? "refused" : found.change ? "changed" : "kept").toBe(verdict);
  if (area) expect(areaOf(found.parts)).toBeCloseTo(area, 0);
});

test("the limits are the server's", () => {
  expect([MAX_VERTICES, MAX_LENGTH]).toEqual([shared.max_vertices, shared.max_length]);
  const stairs = Array.from({ length: MAX_VERTICES }, (_, step): Point => [
    step >> 1,
    (step + 1) >> 1,
  ]);
  const wide = { photo: { width: MAX_VERTICES, height: MAX_VERTICES } };
  const corner: Point = [MAX_VERTICES, 0];
  expect(check([[[...stairs.slice(0, -1), corner]]], wide).refusal).toBeUndefined();
  expect(check([[[...stairs, corner]]], wide).refusal).toBe("too_many_points");
});

test("a crossing is located", () => {
  expect(checked([0, 0, 20, 20, 20, 0, 0, 20]).crossings).toEqual([[10, 10]]);
});

test("the smallest size is measured inside the photo, unless the outside is kept", () => {
  const flat = [-50, 0, 9, 0, 9, 9, -50, 9];
  expect(checked(flat, { smallest: 9 }).refusal).toBeUndefined();
  expect(checked(flat, { smallest: 10 }).refusal).toBe("too_small");
  expect(checked(flat, { smallest: 10, keepsOutside: true })).toEqual({
    parts: [ringsFrom([flat])],
    crossings: [],
  });
});
