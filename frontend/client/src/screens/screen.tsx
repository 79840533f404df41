// What every stage's screen is given, and the pieces they share.

import type { ComponentChildren } from "preact";
import type { Api } from "../api/client";
import type { Answer, Category, ShownMask, Stage, Task, ViewOf } from "../api/types";
import { boxFrom, pointFrom, ringsFrom } from "../geometry/coco";
import { boundsOf, boxRing, grown, squareAround, type Box, type Point } from "../geometry/plane";
import type { Slot } from "../session/storage";
import { COLOURS, mask, square, target, withHoles, type Style } from "../viewer/paint";
import type { Picture } from "../viewer/picture";
import type { Painter } from "../viewer/viewer";
import { Definition } from "../vocabulary/Definition";
import { spaced } from "../vocabulary/search";

export type ScreenProps<S extends Stage> = {
  task: Task;
  view: ViewOf<S>;
  picture: Picture;
  /** Where the screen keeps its draft. */
  slot: Slot<unknown>;
  api: Api;
  /** At a stage with galleries, the toolbar button that leads to one. */
  toGallery?: ComponentChildren;
  submit: (answer: Extract<Answer, { stage: S }>) => void;
};

type PanelProps = {
  question: ComponentChildren;
  category: Category | null;
  /** The controls that answer the question. They stay in view while the rest scrolls. */
  answer: ComponentChildren;
  children: ComponentChildren;
};

export function Panel({ question, category, answer, children }: PanelProps) {
  return (
    <div class="panel">
      <section class="brief" aria-label="Instructions" tabIndex={0}>
        <h1>{question}</h1>
        {category && <Definition category={category} />}
        {children}
      </section>
      <section class="answer" aria-label="Your answer">
        {answer}
      </section>
    </div>
  );
}

/** What the colours on the photo mean. An entry with no meaning is left out. */
export const Legend = ({ entries }: { entries: [colour: string, meaning?: string | false][] }) => (
  <ul class="legend" aria-label="Legend">
    {entries.map(
      ([colour, meaning]) =>
        meaning && (
          <li key={colour}>
            <svg viewBox="0 0 14 14" aria-hidden="true">
              <circle cx="7" cy="7" r="6" fill={colour} stroke="currentColor" />
            </svg>
            {meaning}
          </li>
        ),
    )}
  </ul>
);

export const Name = ({ task }: { task: Task }) => <em>{spaced(task.category?.name ?? "")}</em>;

/** The instruction that goes with `sizeGauge`. */
export const SizeRule = ({ task }: { task: Task }) =>
  task.smallest_object > 0 && (
    <li>
      Ignore objects that fit inside the dashed square at your pointer ({task.smallest_object}{" "}
      pixels).
    </li>
  );

/** A square of the project's smallest size that follows the pointer. */
export const sizeGauge =
  ({ smallest_object: side }: Task): Painter =>
  (pen, camera, pointer) => {
    if (side && pointer) square(squareAround(pointer.at, side))(pen, camera);
  };

export const shownMask = ({ rings, crowd }: ShownMask, style: Style) =>
  mask(ringsFrom(rings), { dashed: crowd, ...style });

/** How much of the photo's shorter side to show around a point, when the object's size is unknown. */
const SHARE_AROUND_POINT = 0.7;
const CONTEXT_AROUND_MASK = 0.25;

export const aroundPoint = (point: Point, { width, height }: Picture): Box =>
  squareAround(point, Math.min(width, height) * SHARE_AROUND_POINT);

/** The mask and its marked point, with enough around them to see a missing part. */
export const aroundMask = ({ rings }: ShownMask, marked: Point): Box =>
  grown(boundsOf([marked, ...ringsFrom(rings).flat()]), CONTEXT_AROUND_MASK);

export const aroundBox = (box: number[]) => grown(boxFrom(box), CONTEXT_AROUND_MASK);

export const shownBox = (box: number[], style: Style) => withHoles([boxRing(boxFrom(box))], style);

type Marked = ViewOf<"segment" | "verify">;

/** What points out the object in question: its box, or else a ring. */
export const marking = ({ marked, box }: Marked) =>
  box
    ? shownBox(box, { colour: COLOURS.target, opacity: 0, dashed: true })
    : target(pointFrom(marked));

export const markedAs = ({ box }: Marked) => (box ? "boxed" : "ringed");
