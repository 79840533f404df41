import type { Input } from "../viewer/viewer";

/** A gesture under way carries a preview of the draft. Dropping the gesture rolls it back. */
export type Gesture<Draft> = { preview: Draft };

/** The gesture that goes on, if any, and the draft to commit as one undo step, if any. */
export type Step<Draft, G> = { gesture?: G; commit?: Draft };

/** A tool is a pure state machine. */
export type Tool<Draft, G extends Gesture<Draft>> = (
  draft: Draft,
  gesture: G | undefined,
  input: Input,
) => Step<Draft, G>;
