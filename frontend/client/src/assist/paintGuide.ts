import { toScreen } from "../viewer/camera";
import { COLOURS, dot, layers, seriesColour, square, withHoles } from "../viewer/paint";
import type { Painter } from "../viewer/viewer";
import type { Candidate, Click, Prompt } from "./guide";

/** A plus or a minus, so that colour alone need not tell them apart. */
const paintClick =
  ({ at, include }: Click): Painter =>
  (pen, camera) => {
    dot(pen, camera, at, 6, include ? COLOURS.right : COLOURS.rejected);
    const [x, y] = toScreen(camera, at);
    pen.fillStyle = "black";
    pen.fillRect(x - 4, y - 1, 8, 2);
    if (include) pen.fillRect(x - 1, y - 4, 2, 8);
  };

export const paintPrompt = ({ clicks, box }: Prompt) =>
  layers(box && square(box), ...clicks.map(paintClick));

export const paintCandidate = ({ parts }: Candidate, index: number, isFilled: boolean) =>
  withHoles(parts.flat(), {
    colour: seriesColour(index),
    opacity: isFilled ? 0.3 : 0,
    dashed: !isFilled,
    width: 1.5,
  });
