import { useMemo } from "preact/hooks";
import type { Reason } from "../api/types";
import { useDraft } from "../editor/useDraft";
import { pointFrom } from "../geometry/coco";
import { Action } from "../ui/Action";
import { COLOURS, layers } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import { REASONS, RUBRIC } from "./rubric";
import { aroundMask, markedAs, marking, Name, Panel, shownMask, type ScreenProps } from "./screen";

type ReasonsProps = { reasons: Reason[]; onChange: (reasons: Reason[]) => void };

export function Reasons({ reasons, onChange }: ReasonsProps) {
  const toggle = (toggled: Reason) =>
    onChange(REASONS.filter((reason) => reasons.includes(reason) !== (reason === toggled)));
  return (
    <>
      {REASONS.map((reason, index) => (
        <Action
          key={reason}
          look="choice"
          keys={[`${index + 1}`]}
          pressed={reasons.includes(reason)}
          onPress={() => toggle(reason)}
        >
          <b>{RUBRIC[reason].title}</b>
          <small>{RUBRIC[reason].test}</small>
        </Action>
      ))}
    </>
  );
}

export function VerifyScreen(props: ScreenProps<"verify">) {
  const { task, view, picture, slot, submit, toGallery } = props;
  const { draft, change } = useDraft<{ reasons: Reason[] }>(slot, { reasons: [] });
  const { reasons } = draft;
  const marked = pointFrom(view.marked);
  const still = useMemo(
    () => layers(shownMask(view.mask, { colour: COLOURS.own }), marking(view)),
    [view],
  );

  const answer = (
    <>
      <Action
        look="primary"
        keys={["Y"]}
        disabled={reasons.length > 0}
        onPress={() => submit({ stage: "verify", approve: true })}
      >
        Approve
      </Action>
      <Reasons reasons={reasons} onChange={(next) => change({ reasons: next })} />
      <Action
        look={reasons.length ? "primary" : undefined}
        keys={["N", "Enter", "Ctrl+Enter"]}
        disabled={!reasons.length}
        onPress={() => submit({ stage: "verify", approve: false, reasons })}
      >
        {reasons.length ? "Reject" : "Pick a reason to reject"}
      </Action>
    </>
  );

  return (
    <>
      <Photo picture={picture} focus={aroundMask(view.mask, marked)} still={still}>
        {toGallery}
      </Photo>
      <Panel
        question={
          <>
            Is this a good mask of the {markedAs(view)} <Name task={task} />?
          </>
        }
        category={task.category}
        answer={answer}
      >
        {view.mask.crowd && (
          <p class="warning">
            This is a crowd region: one outline around a pile. If its objects can be told apart, it
            merges objects.
          </p>
        )}
        <ul class="instructions">
          <li>
            <b>Approve</b> if it covers all that is visible of the object and little else.
          </li>
          <li>
            Forgive a wobble of a pixel or two, stray hairs and tiny gaps. Reject a fault that you
            can see without zooming further.
          </li>
        </ul>
      </Panel>
    </>
  );
}
