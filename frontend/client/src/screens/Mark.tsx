import { pins } from "../editor/pins";
import { UndoButtons, useDraft } from "../editor/useDraft";
import { useTool } from "../editor/useTool";
import { pointFor, pointFrom } from "../geometry/coco";
import type { Point } from "../geometry/plane";
import { Action } from "../ui/Action";
import { COLOURS, layers, pin, target } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import { MarkInTurn } from "./MarkInTurn";
import { Name, Panel, sizeGauge, SizeRule, type ScreenProps } from "./screen";

type Draft = { fits: boolean; points: Point[] };

export const MarkScreen = (props: ScreenProps<"mark">) =>
  props.view.so_far ? <MarkInTurn {...props} /> : <MarkAlone {...props} />;

function MarkAlone({ task, view, picture, slot, submit }: ScreenProps<"mark">) {
  const spotted = pointFrom(view.spotted);
  const { draft, change, undoing } = useDraft<Draft>(slot, { fits: false, points: [spotted] });
  const { shown, onInput } = useTool(pins(picture), draft.points, (points) => change({ points }));
  const count = draft.points.length;
  const marks = layers(...shown.map((point) => pin(point, COLOURS.own)), sizeGauge(task));

  return (
    <>
      <Photo
        picture={picture}
        live={draft.fits ? marks : target(spotted)}
        onInput={draft.fits ? onInput : undefined}
      >
        <UndoButtons {...undoing} />
      </Photo>
      {draft.fits ? (
        <Panel
          question={
            <>
              Click every <Name task={task} />
            </>
          }
          category={task.category}
          answer={
            <Action
              look="primary"
              keys={["Ctrl+Enter"]}
              disabled={!count && !task.smallest_object}
              onPress={() =>
                submit({
                  stage: "mark",
                  fits: true,
                  points: draft.points.map(pointFor),
                  disputed: null,
                })
              }
            >
              Submit {count} {count === 1 ? "mark" : "marks"}
            </Action>
          }
        >
          <ul class="instructions">
            <li>
              Put <b>one dot on each</b>, on a visible part near its middle. The first is placed for
              you.
            </li>
            <li>Count those that are partly hidden, far away or cut off by the photo’s edge.</li>
            <li>For a pile too dense to tell apart, one dot is enough.</li>
            <SizeRule task={task} />
            <li>Click a dot to remove it, or drag it to move it.</li>
          </ul>
        </Panel>
      ) : (
        <Panel
          question={
            <>
              Does <Name task={task} /> describe the ringed object?
            </>
          }
          category={task.category}
          answer={
            <>
              <Action keys={["Y"]} onPress={() => change({ fits: true })}>
                Yes, it fits
              </Action>
              <Action
                keys={["N"]}
                onPress={() => submit({ stage: "mark", fits: false, disputed: null })}
              >
                No, it is something else
              </Action>
            </>
          }
        >
          <ul class="instructions">
            <li>
              Look at the object under the <b>yellow ring</b>.
            </li>
            <li>Go by the definition, since a name can mean several things.</li>
            <li>If it fits, you will mark the others like it next.</li>
          </ul>
        </Panel>
      )}
    </>
  );
}
