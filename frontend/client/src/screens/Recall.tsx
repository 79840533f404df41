import { useMemo } from "preact/hooks";
import { layers, seriesColour } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import { usePointing } from "./pointing";
import { Name, Panel, shownMask, sizeGauge, SizeRule, type ScreenProps } from "./screen";

const MOST_MISSING = 30;

export function RecallScreen(props: ScreenProps<"recall">) {
  const { task, view, picture, submit } = props;
  const count = view.masks.length;
  const still = useMemo(
    () =>
      layers(
        ...view.masks.map((mask, index) =>
          shownMask(mask, { colour: seriesColour(index), opacity: 0.45 }),
        ),
      ),
    [view],
  );
  const { answer, paint, onInput, buttons } = usePointing(props, {
    yes: "Yes, at least one has no mask",
    no: "No, every one has a mask",
    prompt: "First click each one that has no mask.",
    most: MOST_MISSING,
    onYes: (missing) => submit({ stage: "recall", complete: false, missing }),
    onNo: () => submit({ stage: "recall", complete: true }),
  });
  return (
    <>
      <Photo
        picture={picture}
        still={still}
        live={layers(paint, sizeGauge(task))}
        onInput={onInput}
      >
        {buttons}
      </Photo>
      <Panel
        question={
          <>
            Does any <Name task={task} /> still lack a mask?
          </>
        }
        category={task.category}
        answer={answer}
      >
        <ul class="instructions">
          <li>
            The photo has {count} coloured {count === 1 ? "mask" : "masks"}.{" "}
            <b>Search the whole photo</b> for one that was missed.
          </li>
          {view.point_out && (
            <li>
              <b>Click each one</b> that you find, then answer “Yes”. Click the ring’s middle to
              take it back.
            </li>
          )}
          <li>Count those that are partly hidden, far away or cut off by the photo’s edge.</li>
          <SizeRule task={task} />
          <li>How well the masks are drawn does not matter here.</li>
        </ul>
      </Panel>
    </>
  );
}
