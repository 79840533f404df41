import type { Answer, Reason, Task } from "../../api/types";
import { pointFor, pointFrom } from "../../geometry/coco";
import type { Point } from "../../geometry/plane";

/**
 * A tile's draft. `reasons` and `points` are those of the stage's own screen, so that they carry over
 * between the two. `passes` is true for a good mask or an absent category.
 */
export type Verdict = { passes?: boolean; reasons?: Reason[]; points?: Point[] };

/** Nothing, until the worker has said all that the answer needs. */
export function answerOf({ view }: Task, verdict: Verdict): Answer | undefined {
  const { passes, reasons = [], points: [at] = [] } = verdict;
  if (view.stage === "verify") {
    if (reasons.length) return { stage: "verify", approve: false, reasons };
    return passes ? { stage: "verify", approve: true } : undefined;
  }
  const mustPoint = view.stage === "negative" && view.point_out;
  if (mustPoint && at) return { stage: "negative", present: true, at: pointFor(at) };
  if (passes === undefined || (mustPoint && !passes)) return undefined;
  return { stage: "negative", present: !passes };
}

export function verdictOf(answer: Answer): Verdict {
  if (answer.stage === "verify") return { passes: answer.approve, reasons: answer.reasons ?? [] };
  if (answer.stage !== "negative") return {};
  return { passes: !answer.present, points: answer.at ? [pointFrom(answer.at)] : [] };
}

export const fails = ({ passes, reasons, points }: Verdict) =>
  passes === false || Boolean(reasons?.length || points?.length);
