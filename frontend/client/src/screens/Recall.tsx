import { useMemo } from "preact/hooks";
import { Action } from "../ui/Action";
import { layers, seriesColour } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import { Name, Panel, shownMask, sizeGauge, SizeRule, type ScreenProps } from "./screen";

export function RecallScreen({ task, view, picture, submit }: ScreenProps<"recall">) {
  const count = view.masks.length;
  const still = useMemo(
    () =>
      layers(
        ...view.masks.map((mask, index) =>
          shownMask(mask, { colour: seriesColour(index), opacity: 0.45 }),
        ),
      ),
    [],
  );
  const answer = (
    <>
      <Action keys={["Y"]} onPress={() => submit({ stage: "recall", complete: false })}>
        Yes, at least one has no mask
      </Action>
      <Action keys={["N"]} onPress={() => submit({ stage: "recall", complete: true })}>
        No, every one has a mask
      </Action>
    </>
  );
  return (
    <>
      <Photo picture={picture} still={still} live={sizeGauge(task)} />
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
          <li>Count those that are partly hidden, far away or cut off by the photo’s edge.</li>
          <SizeRule task={task} />
          <li>How well the masks are drawn does not matter here.</li>
        </ul>
      </Panel>
    </>
  );
}
