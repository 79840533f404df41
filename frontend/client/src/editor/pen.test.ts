import { describe, expect, test } from "vitest";
import { contains, type Point } from "../geometry/plane";
import { EMPTY_OUTLINE, type Outline } from "./outline";
import { pen } from "./pen";
import { Hand } from "./testing";

const SQUARE: Point[] = [
  [100, 100],
  [300, 100],
  [300, 300],
  [100, 300],
];

/** Where a ring starts is of no account, so compare rings from their least vertex on. */
const ringsOf = ({ parts }: Outline) =>
  parts.flat().map((ring) => {
    const first = ring.indexOf(ring.toSorted((a, b) => a[0] - b[0] || a[1] - b[1])[0]!);
    return [...ring.slice(first), ...ring.slice(0, first)];
  });

const blank = () => new Hand(pen({ width: 640, height: 480 }), EMPTY_OUTLINE);
const around = (hand: ReturnType<typeof blank>, ring: Point[]) => hand.click(...ring, ring[0]!);
const withSquare = () => around(blank(), SQUARE);

describe("drawing", () => {
  test("a click on the first vertex closes the ring", () => {
    expect(ringsOf(withSquare().draft)).toEqual([SQUARE]);
    expect(withSquare().draft.open).toEqual([]);
  });

  test("so does a double click", () => {
    expect(ringsOf(blank().click(...SQUARE, SQUARE[3]!).draft)).toEqual([SQUARE]);
  });

  test("a slightly shaky click places one vertex", () => {
    expect(blank().drag([50, 50], [51, 52]).draft.open).toEqual([[50, 50]]);
  });

  test("a traced loop is thinned, closed, and one undo step", () => {
    const circle = Array.from({ length: 401 }, (_, step): Point => {
      const angle = (step / 200) * Math.PI;
      return [200 + 100 * Math.cos(angle), 200 + 100 * Math.sin(angle)];
    });
    const hand = blank().drag(...circle);
    expect(hand.draft.parts[0]![0]!.length).toBeGreaterThan(20);
    expect(hand.draft.parts[0]![0]!.length).toBeLessThan(70);
    expect(hand.history.past).toEqual([EMPTY_OUTLINE]);
  });

  test("a ring is clipped at the photo's edge", () => {
    const hand = around(blank(), [
      [-100, 100],
      [100, 100],
      [100, 300],
    ]);
    expect(ringsOf(hand.draft)).toEqual([
      [
        [0, 100],
        [100, 100],
        [100, 300],
        [0, 200],
      ],
    ]);
  });

  test("a ring that crosses itself keeps both lobes", () => {
    const hand = around(blank(), [
      [100, 100],
      [300, 300],
      [300, 100],
      [100, 300],
    ]);
    expect(hand.draft.parts).toHaveLength(2);
  });

  test("a ring with no area leaves nothing", () => {
    expect(
      around(blank(), [
        [10, 10],
        [50, 50],
        [90, 90],
      ]).draft,
    ).toEqual(EMPTY_OUTLINE);
  });

  test("a separate ring is a new part, and an overlapping one joins its part", () => {
    expect(
      around(withSquare(), [
        [400, 100],
        [500, 100],
        [500, 200],
      ]).draft.parts,
    ).toHaveLength(2);
    expect(
      around(withSquare(), [
        [200, 200],
        [500, 100],
        [500, 200],
      ]).draft.parts,
    ).toHaveLength(1);
  });

  test("an island drawn inside a hole is a part of its own", () => {
    const hole = [
      [130, 130],
      [130, 270],
      [270, 270],
      [270, 130],
    ] satisfies Point[];
    const hand = new Hand(pen({ width: 640, height: 480 }), {
      ...EMPTY_OUTLINE,
      parts: [[SQUARE, hole]],
    });
    const { parts } = around(hand, [
      [160, 160],
      [240, 160],
      [200, 240],
    ]).draft;
    expect(parts.map((rings) => rings.length)).toEqual([2, 1]);
  });

  test("cutting inside a part makes a hole", () => {
    const hand = new Hand(pen({ width: 640, height: 480 }), { ...withSquare().draft, mode: "cut" });
    const [part] = around(hand, [
      [150, 150],
      [250, 150],
      [200, 250],
    ]).draft.parts;
    expect(contains(part!, [200, 180])).toBe(false);
    expect(contains(part!, [120, 120])).toBe(true);
  });
});

describe("mending", () => {
  test("a dragged vertex follows the pointer without jumping to it, in one undo step", () => {
    const hand = withSquare();
    const steps = hand.history.past.length;
    hand.drag([103, 100], [80, 80], [53, 60]);
    expect(hand.draft.parts.flat(2)).toContainEqual([50, 60]);
    expect(hand.history.past).toHaveLength(steps + 1);
  });

  test("a vertex stops at the photo's edge", () => {
    expect(withSquare().drag([100, 100], [-40, 90]).draft.parts.flat(2)).toContainEqual([0, 90]);
  });

  test("dragging an edge inserts a vertex", () => {
    const hand = withSquare().drag([200, 100], [200, 50]);
    expect(ringsOf(hand.draft)).toEqual([SQUARE.toSpliced(1, 0, [200, 50])]);
  });

  test("cancelling rolls the gesture back", () => {
    const hand = withSquare();
    const before = hand.history;
    hand
      .send("down", [200, 100])
      .send("move", [200, 20])
      .send("cancel", [0, 0])
      .send("up", [200, 20]);
    expect(hand.history).toBe(before);
  });

  test("a part goes when it has under three vertices", () => {
    const hand = withSquare().send("remove", [100, 100]);
    expect(ringsOf(hand.draft)).toEqual([[SQUARE[3], SQUARE[1], SQUARE[2]]]);
    expect(hand.send("remove", [300, 100]).draft.parts).toEqual([]);
  });
});
