// Turns the mouse, a finger or the keys into clicks and boxes for the model.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { boundsOf, clampTo, distance, isWithin } from "../geometry/plane";
import type { Box, Point, Size } from "../geometry/plane";
import { useKeys } from "../ui/keys";
import { toImage } from "../viewer/camera";
import { halo, square } from "../viewer/paint";
import type { Input, Painter } from "../viewer/viewer";
import type { Click } from "./guide";

export type Aim = "include" | "exclude" | "box";

/** In screen pixels. */
const KEY_STEP = 12;
const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export function useAiming(
  aim: Aim | undefined,
  photo: Size,
  onClick: (click: Click) => void,
  onBox: (box: Box) => void,
) {
  const pressed = useRef<Point>();
  /** Tells a double click, which counts once, from two quick taps. */
  const lifted = useRef<Point>();
  /** The first corner of a box that is made with two clicks. */
  const corner = useRef<Point>();
  const view = useRef<{ middle: Point; scale: number }>({ middle: [0, 0], scale: 1 });
  const [cursor, setCursor] = useState<Point>();
  const [, repaint] = useState({});
  const boxBetween = (from: Point, to: Point) =>
    boundsOf([clampTo(from, photo), clampTo(to, photo)]);

  function endBox(from: Point, to: Point) {
    corner.current = undefined;
    const box = boxBetween(from, to);
    if (Math.min(box.width, box.height) >= 1) onBox(box);
  }

  function click(at: Point, include = aim === "include") {
    if (isWithin(at, photo)) onClick({ at, include });
  }

  function place(at: Point) {
    if (aim !== "box") click(at);
    else if (corner.current) endBox(corner.current, at);
    else corner.current = at;
  }

  function onInput(input: Input) {
    if (input.kind === "move") return setCursor(undefined);
    const from = pressed.current;
    pressed.current = input.kind === "down" ? input.at : undefined;
    if (input.kind === "remove") click(input.at, false);
    if (input.kind === "up" && from) {
      const isNear = (at?: Point) => at && distance(at, input.at) <= input.reach;
      if (!isNear(from)) endBox(from, input.at);
      else if (!input.isDouble || !isNear(lifted.current)) place(from);
      lifted.current = input.at;
    }
    repaint({});
  }

  useLayoutEffect(() => {
    pressed.current = corner.current = undefined;
    if (!aim) return setCursor(undefined);
    function move(event: KeyboardEvent) {
      const way = ARROWS[event.key];
      if (!way || !event.shiftKey || (event.target as Element).matches("input, dialog *")) return;
      // Comes before the photo's own arrow keys, which then leave the event alone.
      event.preventDefault();
      const { middle, scale } = view.current;
      const step = KEY_STEP / scale;
      setCursor(([x, y] = middle) => clampTo([x + way[0] * step, y + way[1] * step], photo));
    }
    addEventListener("keydown", move, true);
    return () => removeEventListener("keydown", move, true);
  }, [aim]);
  useKeys(["Enter"], aim && cursor && (() => (place(cursor), repaint({}))));

  const paint: Painter = (pen, camera, pointer) => {
    const { clientWidth, clientHeight } = pen.canvas;
    view.current = {
      middle: toImage(camera, [clientWidth / 2, clientHeight / 2]),
      scale: camera.scale,
    };
    const [from, to] = [corner.current ?? pressed.current, cursor ?? pointer?.at];
    if (from && to) square(boxBetween(from, to))(pen, camera);
    for (const at of [corner.current, cursor]) if (at) halo(at, "white", 7)(pen, camera);
  };
  return { onInput, paint };
}
