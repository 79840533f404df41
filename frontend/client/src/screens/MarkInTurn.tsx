import { isAmong, review, type Review } from "../editor/review";
import { UndoButtons, useDraft } from "../editor/useDraft";
import { useTool } from "../editor/useTool";
import { pointFor, pointFrom } from "../geometry/coco";
import { Action } from "../ui/Action";
import { COLOURS, cross, layers, pin, square, target } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import { Legend, Name, Panel, sizeGauge, SizeRule, type ScreenProps } from "./screen";

/** Stage 2 when each worker checks the points of those before. */
export function MarkInTurn({ task, view, picture, slot, submit }: ScreenProps<"mark">) {
  const soFar = view.so_far ?? [];
  const given = soFar.map(pointFrom);
  // The rules can change under a stored draft, so this one shares no field with independent marking.
  const { draft, change, undoing } = useDraft<Review>(slot, { added: [], disputed: [] });
  const { shown, gesture, onInput } = useTool(review(given, picture), draft, change);
  const points = draft.added.map(pointFor);
  const disputed = soFar.filter((point) => isAmong(draft.disputed, pointFrom(point)));
  const allDisputed = disputed.length === soFar.length;
  const changes = [
    points.length > 0 && `${points.length} added`,
    disputed.length > 0 && `${disputed.length} disputed`,
  ].filter(Boolean);

  const marks = layers(
    target(pointFrom(view.spotted)),
    ...given.map((point) =>
      isAmong(shown.disputed, point) ? cross(point) : pin(point, COLOURS.given),
    ),
    ...shown.added.map((point) => pin(point, COLOURS.own)),
    gesture?.box ? square(gesture.box) : sizeGauge(task),
  );
  const answer = (
    <>
      <Action
        look="primary"
        keys={["Y", "Ctrl+Enter"]}
        disabled={allDisputed && !points.length && !task.smallest_object}
        onPress={() => submit({ stage: "mark", fits: true, points, disputed })}
      >
        {changes.length ? `Submit: ${changes.join(", ")}` : "All correct, none missing"}
      </Action>
      <Action
        keys={["N"]}
        disabled={points.length > 0}
        onPress={() => submit({ stage: "mark", fits: false, disputed: [] })}
      >
        The ringed object is something else
      </Action>
    </>
  );

  return (
    <>
      <Photo picture={picture} live={marks} onInput={onInput}>
        <Action
          keys={["X"]}
          disabled={!soFar.length}
          pressed={allDisputed && soFar.length > 0}
          onPress={() => change({ disputed: allDisputed ? [] : given })}
        >
          Dispute all
        </Action>
        <UndoButtons {...undoing} />
      </Photo>
      <Panel
        question={
          <>
            Does every <Name task={task} /> have one dot?
          </>
        }
        category={task.category}
        answer={answer}
      >
        <ul class="instructions">
          <li>
            First check that the <b>ringed object</b> fits the definition.
          </li>
          <li>
            <b>Click each one that has no dot</b>, even if it is partly hidden, far away or cut off.
            For a pile too dense to tell apart, one dot is enough.
          </li>
          <li>
            <b>Click a wrong dot</b> to dispute it: one on something else, or a second on the same
            object. Drag a box to dispute many.
          </li>
          <SizeRule task={task} />
        </ul>
        <Legend
          entries={[
            [COLOURS.given, `Marked so far (${soFar.length - disputed.length})`],
            [COLOURS.own, `Added by you (${points.length})`],
            [COLOURS.rejected, `Crossed out as disputed (${disputed.length})`],
          ]}
        />
      </Panel>
    </>
  );
}
