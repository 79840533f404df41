import { describe, expect, test } from "vitest";
import { indexBorders } from "../geometry/borders";
import { contains, type Point } from "../geometry/plane";
import { areaOf } from "../geometry/rings";
import { EMPTY_OUTLINE, type Outline } from "./outline";
import { pen } from "./pen";
import { Hand } from "./testing";

const photo = { width: 640, height: 480 };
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

const blank = () => new Hand(pen({ photo }), EMPTY_OUTLINE);
const around = (hand: ReturnType<typeof blank>, ring: Point[]) => hand.click(...ring, ring[0]!);
const withSquare = () => around(blank(), SQUARE);

describe("drawing", () => {
  test("a click on the first vertex closes the ring", () => {
    expect(ringsOf(withSquare().draft)).toEqual([SQUARE]);
    expect(withSquare().draft.open).toEqual([]);
  });

  test("so does a double click", () => {
    const last = SQUARE[3]!;
    const hand = blank()
      .click(...SQUARE)
      .send("down", last)
      .send("up", last, true);
    expect(ringsOf(hand.draft)).toEqual([SQUARE]);
  });

  test("two single clicks do not, however close", () => {
    const [x, y] = SQUARE[3]!;
    const { open } = blank().click(...SQUARE, [x, y], [x + 0.5, y]).draft;
    expect(open).toEqual([...SQUARE, [x + 0.5, y]]);
  });

  test("points that lie close together do not finish a small object early", () => {
    const small: Point[] = [
      [50, 50],
      [52, 48],
      [54, 48],
      [56, 50],
      [58, 56],
      [50, 58],
      [48, 54],
    ];
    expect(blank().click(...small).draft.open).toEqual(small);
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
    const hand = new Hand(pen({ photo }), {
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
    const hand = new Hand(pen({ photo }), { ...withSquare().draft, mode: "cut" });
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

const inMode = (mode: Outline["mode"]) => new Hand(pen({ photo }), { ...withSquare().draft, mode });

describe("redrawing and erasing", () => {
  test("a traced stretch replaces the shorter way between its ends, in one undo step", () => {
    const hand = inMode("redraw").drag([200, 102], [250, 200], [298, 200]);
    expect(hand.draft.parts.flat(2)).not.toContainEqual([300, 100]);
    expect(areaOf(hand.draft.parts)).toBe(40_000 - 7_500);
    expect(hand.history.past).toHaveLength(1);
  });

  test.each([
    [150, 250],
    [250, 150],
  ])("clicks from %i to %i on one edge add a bump", (from, to) => {
    const end: Point = [to, 100];
    const hand = inMode("redraw")
      .click([from, 100], [200, 50], end)
      .send("down", end)
      .send("up", end, true);
    expect(areaOf(hand.draft.parts)).toBe(40_000 + 2_500);
  });

  test("a sweep erases the vertices that it passes, and one that misses is no step", () => {
    expect(inMode("erase").drag([50, 150], [150, 50]).draft.parts.flat(2)).toHaveLength(3);
    expect(inMode("erase").drag([10, 10], [50, 10]).history.past).toEqual([]);
  });
});

describe("beside a neighbour", () => {
  // Its left side is a zigzag, and its hole hangs on a bridge from (500, 100).
  const ZIGZAG: Point[] = [
    [300, 100],
    [310.25, 150],
    [305.25, 175],
    [300.25, 200],
    [300, 300],
  ];
  const hole = [500, 100, 450, 150, 450, 200, 400, 150, 450, 150, 500, 100];
  const borders = indexBorders([[...ZIGZAG.flat(), 500, 300, ...hole]]);
  const beside = (follows = true) => new Hand(pen({ photo, borders, follows }), EMPTY_OUTLINE);

  test("clicks snap to vertices, then to edges, but not to a bridge", () => {
    const { open } = beside(false).click([303, 103], [400, 296], [475, 127]).draft;
    expect(open).toEqual([
      [300, 100],
      [400, 300],
      [475, 127],
    ]);
  });

  test("two clicks on its border take exactly its vertices, either way", () => {
    expect(beside().click([298, 99], [298, 302]).draft.open).toEqual(ZIGZAG);
    expect(beside().click([298, 302], [298, 99]).draft.open).toEqual(ZIGZAG.toReversed());
  });

  test("so does the closing edge", () => {
    const { parts } = around(beside(), [
      [298, 99],
      [100, 200],
      [298, 302],
    ]).draft;
    expect(parts.flat(2).toSorted()).toEqual([[100, 200], ...ZIGZAG].toSorted());
  });

  test("a dragged vertex snaps too", () => {
    const hand = around(beside(), [
      [50, 50],
      [150, 50],
      [150, 150],
    ]).drag([150, 150], [307, 148]);
    expect(hand.draft.parts.flat(2)).toContainEqual([310.25, 150]);
  });
});

test("an outline can be kept past the photo's border", () => {
  const hand = new Hand(pen({ photo, keepsOutside: true }), EMPTY_OUTLINE);
  around(hand, [
    [-100, 100],
    [100, 100],
    [100, 300],
  ]).drag([100, 100], [100, -50]);
  expect(ringsOf(hand.draft)).toEqual([
    [
      [-100, 100],
      [100, -50],
      [100, 300],
    ],
  ]);
});
