import { useRef } from "preact/hooks";
import { boxAt, boxing, gripAt } from "../editor/boxes";
import { UndoButtons, useDraft } from "../editor/useDraft";
import { useTool } from "../editor/useTool";
import { boxFor } from "../geometry/coco";
import { boxRing, type Box } from "../geometry/plane";
import { Action } from "../ui/Action";
import { useKeys } from "../ui/keys";
import { Warning } from "../ui/Warning";
import { COLOURS, dot, layers, pathThrough, pin, shape, withHoles } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import type { Painter, Pointer } from "../viewer/viewer";
import { Panel, type ScreenProps } from "./screen";

const MOST_BOXES = 50;

/** Lines across the photo, to set a corner level with an object's far ends. */
const crosshair =
  ({ width, height }: { width: number; height: number }): Painter =>
  (pen, camera, pointer) => {
    if (!pointer) return;
    const [x, y] = pointer.at;
    const lines = pathThrough([
      [0, y],
      [width, y],
    ]);
    lines.moveTo(x, 0);
    lines.lineTo(x, height);
    shape([], lines, { colour: "white", dashed: true, width: 1 })(pen, camera);
  };

export function BoxScreen({ picture, slot, submit }: ScreenProps<"box">) {
  const { draft, change, undoing } = useDraft<{ boxes: Box[] }>(slot, { boxes: [] });
  const { boxes } = draft;
  const tool = useTool(boxing(picture), boxes, (next) => change({ boxes: next }));
  const hovering = useRef<Pointer>();
  const remove = (index: number) => index >= 0 && change({ boxes: boxes.toSpliced(index, 1) });
  useKeys(["Delete", "Backspace"], () => {
    const pointed = hovering.current ? boxAt(boxes, hovering.current) : -1;
    remove(pointed < 0 ? boxes.length - 1 : pointed);
  });

  const live: Painter = (pen, camera, pointer) => {
    hovering.current = pointer;
    const held = tool.gesture?.index ?? (pointer && gripAt(boxes, pointer)?.index);
    if (held === undefined) crosshair(picture)(pen, camera, pointer);
    for (const [index, box] of tool.shown.entries()) {
      const ring = boxRing(box);
      const colour = index === held ? "white" : COLOURS.own;
      layers(withHoles([ring], { colour, opacity: 0.08 }), pin(ring[0]!, colour, `${index + 1}`))(
        pen,
        camera,
      );
      for (const corner of ring) dot(pen, camera, corner, 5, colour);
    }
  };

  const answer = (
    <>
      {boxes.length > MOST_BOXES && <Warning>Keep the {MOST_BOXES} that stand out most.</Warning>}
      <Action
        keys={["N"]}
        disabled={boxes.length > 0}
        onPress={() => submit({ stage: "box", boxes: [] })}
      >
        Nothing stands out
      </Action>
      <Action
        look="primary"
        keys={["Ctrl+Enter"]}
        disabled={!boxes.length || boxes.length > MOST_BOXES}
        onPress={() => submit({ stage: "box", boxes: boxes.map(boxFor) })}
      >
        {boxes.length > 1 ? `Submit ${boxes.length} boxes` : "Submit box"}
      </Action>
    </>
  );

  return (
    <>
      <Photo picture={picture} live={live} onInput={tool.onInput}>
        <UndoButtons {...undoing} />
      </Photo>
      <Panel question="What stands out in this photo?" category={null} answer={answer}>
        <ul class="instructions">
          <li>
            <b>Drag a tight box</b> around each object that catches your eye at first glance.
          </li>
          <li>One box for each object. Most photos have one or two, and some have none.</li>
          <li>Drag a corner to resize a box, or an edge to move it. Right-click deletes it.</li>
        </ul>
        {boxes.length > 0 && (
          <ul class="chips" aria-label="Your boxes">
            {boxes.map((_, index) => (
              <li key={index}>
                Box {index + 1}
                <Action
                  look="quiet"
                  label={`Delete box ${index + 1}`}
                  onPress={() => remove(index)}
                >
                  <span aria-hidden="true">×</span>
                </Action>
              </li>
            ))}
          </ul>
        )}
      </Panel>
    </>
  );
}
