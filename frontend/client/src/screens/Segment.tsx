import { useMemo, useState } from "preact/hooks";
import type { Task } from "../api/types";
import { closed, EMPTY_OUTLINE, type Outline } from "../editor/outline";
import { UndoButtons, useDraft } from "../editor/useDraft";
import { useOutlineEditor } from "../editor/useOutlineEditor";
import { flatParts, pointFrom } from "../geometry/coco";
import { boundsOf, contains, type Part } from "../geometry/plane";
import { Action } from "../ui/Action";
import { COLOURS, layers, target } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import type { Input } from "../viewer/viewer";
import { maskAt, ObjectionButtons, ObjectionDetails, type Objection } from "./objections";
import { RUBRIC } from "./rubric";
import {
  aroundMask,
  aroundPoint,
  Name,
  Panel,
  shownMask,
  sizeGauge,
  type ScreenProps,
} from "./screen";

type Draft = { outline: Outline; crowd: boolean; objection: Objection | null };

const BLANK: Draft = { outline: EMPTY_OUTLINE, crowd: false, objection: null };

/** Why the server would refuse these parts. */
function faultOf(parts: Part[], { smallest_object }: Task) {
  if (!parts.length) return "The outline encloses no part of the photo.";
  const { width, height } = boundsOf(parts.flat(2));
  if (Math.max(width, height) >= smallest_object) return undefined;
  return `This is under ${smallest_object} pixels across. Answer “Too small” instead.`;
}

export function SegmentScreen({ task, view, picture, slot, api, submit }: ScreenProps<"segment">) {
  const { draft, change, undoing } = useDraft(slot, BLANK);
  const { outline, crowd, objection } = draft;
  // The outline waits untouched while an objection is chosen.
  const editor = useOutlineEditor(objection ? EMPTY_OUTLINE : outline, picture, (next) =>
    change({ outline: next }),
  );
  const [refused, setRefused] = useState<{ outline: Outline; fault: string }>();
  const marked = pointFrom(view.marked);
  const picked = objection?.kind === "already_outlined" ? objection.mask : undefined;

  const still = useMemo(
    () =>
      layers(
        ...view.others.map((other) =>
          shownMask(
            other,
            other.label === picked
              ? { colour: COLOURS.own, opacity: 0.4 }
              : { colour: COLOURS.other },
          ),
        ),
        view.rejected &&
          shownMask(view.rejected.mask, { colour: COLOURS.rejected, opacity: 0, dashed: true }),

        target(marked),
      ),
    [picked],
  );

  function pickMask(input: Input) {
    const mask = input.kind === "down" && maskAt(view.others, input.at);
    if (mask) change({ objection: { kind: "already_outlined", mask: mask.label } });
  }

  function send() {
    if (objection) return submit({ stage: "segment", result: objection });
    const { parts } = closed(outline, picture);
    const fault = faultOf(parts, task);
    if (fault) return setRefused({ outline, fault });
    submit({ stage: "segment", result: { kind: "outline", parts: flatParts(parts), crowd } });
  }

  const isMeasuring = objection
    ? objection.kind === "too_small"
    : !outline.parts.length && !outline.open.length;
  const missesMark =
    outline.parts.length > 0 && !outline.open.length && !contains(outline.parts.flat(), marked);
  const warning =
    refused?.outline === outline
      ? refused.fault
      : missesMark && "The yellow ring is outside your outline. Is this the right object?";
  const objecting = {
    task,
    view,
    api,
    objection,
    onChange: (next: Objection | null) => change({ objection: next }),
  };

  const answer = (
    <>
      {warning && !objection && (
        <p class="warning" role="alert">
          {warning}
        </p>
      )}
      <div class="pair">
        <ObjectionButtons {...objecting} />
        {objection ? (
          <Action
            key="back"
            look="choice"
            keys={["Escape"]}
            onPress={() => change({ objection: null })}
          >
            Back to drawing
          </Action>
        ) : (
          <Action
            key="crowd"
            look="choice"
            keys={["C"]}
            pressed={crowd}
            onPress={() => change({ crowd: !crowd })}
          >
            Crowd region
          </Action>
        )}
      </div>
      <Action
        look="primary"
        keys={["Ctrl+Enter"]}
        disabled={!objection && !outline.parts.length && outline.open.length < 3}
        onPress={send}
      >
        {objection ? "Submit without an outline" : crowd ? "Submit crowd region" : "Submit outline"}
      </Action>
    </>
  );

  return (
    <>
      <Photo
        picture={picture}
        focus={
          view.rejected ? aroundMask(view.rejected.mask, marked) : aroundPoint(marked, picture)
        }
        still={still}
        live={layers(editor.paint, isMeasuring && sizeGauge(task))}
        onInput={objection ? (picked ? pickMask : undefined) : editor.onInput}
      >
        {!objection && editor.buttons}
        <UndoButtons {...undoing} />
      </Photo>
      <Panel
        question={
          <>
            Outline the ringed <Name task={task} />
          </>
        }
        category={task.category}
        answer={answer}
      >
        <ObjectionDetails {...objecting} />
        {!objection && view.rejected && (
          <div class="warning">
            The dashed red outline was rejected.
            {view.rejected.reasons.map((reason) => (
              <p key={reason}>
                <b>{RUBRIC[reason].title}:</b> {RUBRIC[reason].test.toLowerCase()}.
              </p>
            ))}
          </div>
        )}
        {!objection && (
          <ul class="instructions">
            <li>
              <b>Click along its edge</b>, or drag to trace. Press <kbd>Enter</kbd> to close, then
              drag any point or edge to mend it.
            </li>
            <li>
              Take in <b>all that is visible</b> of it, thin parts too, and no background or shadow.
            </li>
            <li>
              Go around whatever is in front. Draw again for a separate piece, and use <b>Cut</b>{" "}
              for a hole.
            </li>
            <li>Zoom in and follow the curves closely.</li>
            <li>
              <b>One object only.</b> Outline a pile too dense to separate as a crowd region.
            </li>
            {task.smallest_object > 0 && (
              <li>If it fits inside the dashed square at your pointer, it is too small.</li>
            )}
            {view.others.length > 0 && <li>Purple masks are already drawn.</li>}
          </ul>
        )}
      </Panel>
    </>
  );
}
