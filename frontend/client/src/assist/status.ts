import type { Assistance } from "../api/types";
import type { Aim } from "./useAiming";

export type Trouble = "down" | "nothing";

type Situation = {
  trouble?: Trouble;
  isWaiting: boolean;
  /** How many candidates there are to pick from, once that is known. */
  offered?: number;
  /** How the outline in hand was made, if there is one. */
  made?: NonNullable<Assistance> | "by_hand";
  isRegion: boolean;
  aim?: Aim;
};

const AIMING: Record<Aim, string> = {
  include: "Click what is missing, and right-click what does not belong.",
  exclude: "Click what does not belong.",
  box: "Drag a tight box around it.",
};

/** One line on what the model is doing, or on what to do next. */
export function statusOf({ trouble, isWaiting, offered, made, isRegion, aim }: Situation): string {
  if (isWaiting) return "The model is looking… You can draw by hand meanwhile.";
  if (trouble === "down") return "The model is not answering. Go on by hand.";
  if (trouble === "nothing") return "The model found nothing there. Try a box, or draw by hand.";
  if (made && isRegion) {
    if (aim === "box")
      return "Another box starts the next region. Add (A) draws this one’s hidden part.";
    return aim
      ? "Clicks refine this region. Add (A) draws its hidden part, and N starts the next."
      : "Draw around its hidden part, overlapping the rest. N starts the next region.";
  }
  if (made === "edited" || made === "by_hand") {
    return aim
      ? "The model’s next mask replaces what you drew by hand. Undo brings it back."
      : "Check its edge and submit.";
  }
  if (aim && (made || !isRegion)) return `${AIMING[aim]} Add (A) goes back to drawing by hand.`;
  if (made) return "Check its edge and submit. Or mend it: Include, Exclude, Box, or by hand.";
  if (offered) return "Pick the suggestion that fits best, or draw by hand.";
  if (!isRegion) return "The model has no suggestion. Try Box (B), or draw by hand.";
  if (aim) return aim === "box" ? AIMING.box : "Click an object, or drag a box around it.";
  return "To let the model start a region, choose Include (I) and click it, or Box (B).";
}
