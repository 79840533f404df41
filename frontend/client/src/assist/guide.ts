// What the worker has told the model, as a draft keeps it.

import type { Assistance } from "../api/types";
import type { Box, Part, Point } from "../geometry/plane";

export type Click = { at: Point; include: boolean };
/** `previous` names the mask that this prompt refines. */
export type Prompt = { clicks: Click[]; box?: Box; previous?: string };
export type Candidate = { parts: Part[]; token: string };
export type Offer = { prompt: Prompt; candidates: Candidate[] };

export type Guide = {
  /** The masks to pick from. */
  offer?: Offer;
  /** What the next click adds to. */
  answered?: Prompt;
  /** Waits for its mask. A reply is taken only while its prompt is still here. */
  asked?: Prompt;
};

/** A mask of the model's, as it goes into a draft. */
export type Made = { parts: Part[]; assistance: Assistance };

export const NO_GUIDE: Guide = {};
export const NO_PROMPT: Prompt = { clicks: [] };

/** How an outline was made, once a hand has changed it to `parts`. */
export const afterHand = (assistance: Assistance | undefined, parts: Part[]): Assistance =>
  assistance && parts.length ? "edited" : null;
