// Any stage's question and answers, in words and on the photo, for a lesson.

import type { Answer, SceneRegion, ShownMask, Task } from "../api/types";
import { isAmong } from "../editor/review";
import { pointFrom, ringsFrom } from "../geometry/coco";
import type { Point, Size } from "../geometry/plane";
import { paintNames, paintScene } from "../scene/paintScene";
import { layersOf } from "../scene/regions";
import { regionsFrom } from "../scene/wire";
import { COLOURS, layers, target, withHoles } from "../viewer/paint";
import type { Painter } from "../viewer/viewer";
import { namedMasks } from "./Look";
import { namedPins, type NameOf } from "./naming";
import { pairShown, sideName } from "./Order";
import { RUBRIC } from "./rubric";
import { marking, shownBox, shownMask } from "./screen";

type View = Task["view"];
type Told = {
  words: string;
  points?: { at: Point; name?: string }[];
  /** Drawn if it is the worker's own. A right outline is among the lesson's masks. */
  outline?: Painter;
  /** Drawn if it is the right answer. */
  scene?: SceneRegion[];
};

export function shownScene(regions: SceneRegion[], photo: Size): Painter {
  const scene = layersOf(regionsFrom(regions), photo).layers;
  return layers(paintScene(scene), paintNames(scene));
}

const unnamed = (points: { x: number; y: number }[] = []) =>
  points.map((point) => ({ at: pointFrom(point) }));

/** What the task showed, and what the legend calls it. */
export function toldView(
  view: View,
  nameOf: NameOf,
  photo: Size,
): { paint?: Painter; legend?: string | false } {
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
        paint: layers(masks(view.others), marking(view)),
        legend: drawn(view.others),
      };
    case "verify":
      return {
        paint: layers(masks([view.mask]), marking(view)),
        legend: "The mask that you judged",
      };
    case "recall":
      return { paint: masks(view.masks), legend: drawn(view.masks) };
    case "negative":
    case "scene":
    case "box":
      return {};
    case "review":
      return { paint: shownScene(view.regions, photo) };
    case "order":
      return { paint: pairShown(view, photo).paint };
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
    case "scene": {
      const style = { colour: COLOURS.own, opacity: 0 };
      const parts = answer.regions.flatMap((region) => region.parts);
      return {
        words: answer.regions.map(({ name }) => name).join(", ") || "No regions",
        outline: layers(...parts.map((part) => withHoles(ringsFrom(part), style))),
        scene: answer.regions,
      };
    }
    case "review": {
      const nameAt = (index?: number | null) =>
        (view.stage === "review" && view.regions[index ?? -1]?.name) || "the whole scene";
      const noted = answer.notes?.map(({ region }) => nameAt(region)).join(", ");
      return { words: answer.accept ? "Accept" : `Return, with a note on ${noted}` };
    }
    case "order": {
      const front = answer.front && view.stage === "order" && sideName(view, answer.front);
      return { words: front ? `${front} is in front` : "Cannot tell" };
    }
    case "box": {
      const { boxes } = answer;
      if (!boxes.length) return { words: "Nothing stands out" };
      return {
        words: `${boxes.length} ${boxes.length === 1 ? "object" : "objects"}`,
        outline: layers(...boxes.map((box) => shownBox(box, { colour: COLOURS.own, opacity: 0 }))),
      };
    }
  }
}
