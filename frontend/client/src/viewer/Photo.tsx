import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Box } from "../geometry/plane";
import "../styles/viewer.css";
import { Action } from "../ui/Action";
import { useKeys } from "../ui/keys";
import { DisplayMenu } from "./DisplayMenu";
import type { Picture } from "./picture";
import { Viewer, type Input, type Painter } from "./viewer";

type Props = {
  picture: Picture;
  /** Where the object is: the viewer opens there. */
  focus?: Box;
  /** Screen pixels to leave around the photo, for outlines that run past it. */
  margin?: number;
  /** Cached between frames, so keep it the same function while it draws the same thing. */
  still?: Painter;
  live?: Painter;
  onInput?: (input: Input) => void;
  /** The screen's own toolbar buttons. */
  children?: ComponentChildren;
};

const ZOOM_STEP = 1.5;
const PAN_STEP = 80;

export function Photo({ picture, focus, margin, still, live, onInput, children }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const viewer = useRef<Viewer>();
  const [hidden, setHidden] = useState(false);
  const [, rerender] = useState({});

  useLayoutEffect(() => {
    viewer.current = new Viewer(host.current!, picture.source, picture, focus, margin);
    return () => viewer.current!.destroy();
  }, [picture]);

  useLayoutEffect(() => {
    viewer.current!.show(hidden ? undefined : still, hidden ? undefined : live);
    viewer.current!.onInput =
      onInput &&
      ((input) => {
        // Nobody should edit what they cannot see: the first press brings it back.
        if (!hidden) onInput(input);
        else if (input.kind === "down") setHidden(false);
      });
  });

  useKeys(["ArrowLeft"], () => viewer.current!.pan([PAN_STEP, 0]), true);
  useKeys(["ArrowRight"], () => viewer.current!.pan([-PAN_STEP, 0]), true);
  useKeys(["ArrowUp"], () => viewer.current!.pan([0, PAN_STEP]), true);
  useKeys(["ArrowDown"], () => viewer.current!.pan([0, -PAN_STEP]), true);

  return (
    <section class="photo" aria-label="Photo">
      <div class="toolbar">
        {children}
        <span class="spacer" />
        {(still || live) && (
          <Action keys={["H"]} pressed={hidden} onPress={() => setHidden(!hidden)}>
            Bare photo
          </Action>
        )}
        {focus && (
          <Action keys={["O"]} onPress={() => viewer.current!.frame(focus)}>
            Object
          </Action>
        )}
        <DisplayMenu onChange={() => rerender({})} />
        <Action keys={["F"]} onPress={() => viewer.current!.frame()}>
          Fit
        </Action>
        <Action
          keys={["-"]}
          label="Zoom out"
          repeats
          onPress={() => viewer.current!.zoom(1 / ZOOM_STEP)}
        />
        <Action
          keys={["+", "="]}
          label="Zoom in"
          repeats
          onPress={() => viewer.current!.zoom(ZOOM_STEP)}
        />
      </div>
      <div
        ref={host}
        class="viewer"
        data-tool={Boolean(onInput)}
        role="img"
        aria-label="The photo to annotate"
      />
    </section>
  );
}
