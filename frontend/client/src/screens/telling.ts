// Any stage's question and answers, in words and on the photo, for a lesson.

import type { Answer, ShownMask, Task } from "../api/types";
import { isAmong } from "../editor/review";
import { pointFrom, ringsFrom } from "../geometry/coco";
import type { Point } from "../geometry/plane";
import { COLOURS, layers, target, withHoles } from "../viewer/paint";
import type { Painter } from "../viewer/viewer";
import { namedMasks } from "./Look";
import { namedPins, type NameOf } from "./naming";
import { RUBRIC } from "./rubric";
import { shownMask } from "./screen";

type View = Task["view"];
type Told = { words: string; points?: { at: Point; name?: string }[]; outline?: Painter };

const unnamed = (points: { x: number; y: number }[] = []) =>
  points.map((point) => ({ at: pointFrom(point) }));

/** What the task showed, and what the legend calls it. */
export function toldView(view: View, nameOf: NameOf): { paint?: Painter; legend?: string | false } {
  const masks = (all: ShownMask[]) =>
    layers(...all.map((each) => shownMask(each, { colour: COLOURS.other })));
  const drawn = (all: unknown[]) => all.length > 0 && "Masks already drawn";
  switch (view.stage) {
    case "spot":
      return {
        paint: namedPins(view.spotted, COLOURS.other, nameOf),
        legend: view.spotted.length > 0 && "Already spotted",
      };
    case "mark":
      return { paint: target(pointFrom(view.spotted)) };
    case "segment":
      return {
        paint: layers(masks(view.others), target(pointFrom(view.marked))),
        legend: drawn(view.others),
      };
    case "verify":
      return {
        paint: layers(masks([view.mask]), target(pointFrom(view.marked))),
        legend: "The mask that you judged",
      };
    case "recall":
      return { paint: masks(view.masks), legend: drawn(view.masks) };
    case "negative":
      return {};
    case "look":
      return { paint: namedMasks(view, nameOf, COLOURS.other), legend: drawn(view.masks) };
  }
}

export function toldAnswer(answer: Answer, view: View, nameOf: NameOf): Told {
  switch (answer.stage) {
    case "spot":
    case "look": {
      const points = answer.spots.map(({ at, category }) => ({
        at: pointFrom(at),
        name: nameOf(category),
      }));
      return { words: points.map(({ name }) => name).join(", ") || "Nothing more", points };
    }
    case "mark": {
      if (!answer.fits) return { words: "It is something else" };
      const disputed = answer.disputed?.map(pointFrom);
      const soFar = (disputed && view.stage === "mark" && view.so_far) || [];
      const kept = soFar.filter((point) => !isAmong(disputed ?? [], pointFrom(point)));
      const points = unnamed([...kept, ...(answer.points ?? [])]);
      return { words: `${points.length} ${points.length === 1 ? "object" : "objects"}`, points };
    }
    case "segment": {
      const { result } = answer;
      if (result.kind === "too_small") return { words: "Too small" };
      if (result.kind === "already_outlined") return { words: "Already outlined" };
      if (result.kind === "wrong_category") {
        return {
          words: `Not this category${result.category ? `: ${nameOf(result.category)}` : ""}`,
        };
      }
      const style = { colour: COLOURS.own, opacity: 0.3 };
      const parts = result.parts.map((part) => withHoles(ringsFrom(part), style));
      return {
        words: result.crowd ? "A crowd region" : "The blue outline",
        outline: layers(...parts),
      };
    }
    case "verify": {
      const reasons = answer.reasons?.map((reason) => RUBRIC[reason].title.toLowerCase());
      return { words: answer.approve ? "Approve" : `Reject: ${reasons?.join(", ")}` };
    }
    case "recall":
      return {
        words: answer.complete ? "Every one has a mask" : "At least one has no mask",
        points: unnamed(answer.missing),
      };
    case "negative":
      return {
        words: answer.present ? "There is at least one" : "There is none",
        points: unnamed(answer.at ? [answer.at] : []),
      };
  }
}
