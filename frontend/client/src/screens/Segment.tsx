import { useEffect, useMemo, useState } from "preact/hooks";
import type { Assistance } from "../api/types";
import { afterHand, NO_GUIDE, type Guide } from "../assist/guide";
import { useAssist } from "../assist/useAssist";
import { openingView } from "../editor/opening";
import { canFinish, EMPTY_OUTLINE, type Outline } from "../editor/outline";
import { UndoButtons, useDraft } from "../editor/useDraft";
import { useOutlineEditor } from "../editor/useOutlineEditor";
import { boxFrom, flatParts, partsFrom, pointFrom } from "../geometry/coco";
import { contains } from "../geometry/plane";
import { Action } from "../ui/Action";
import { Warning } from "../ui/Warning";
import { COLOURS, layers, pin } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import type { Input } from "../viewer/viewer";
import { maskAt, ObjectionButtons, ObjectionDetails, type Objection } from "./objections";
import { OutlineInstructions } from "./OutlineInstructions";
import { RUBRIC } from "./rubric";
import {
  aroundBox,
  aroundMask,
  aroundPoint,
  markedAs,
  marking,
  Name,
  Panel,
  shownMask,
  sizeGauge,
  type ScreenProps,
} from "./screen";

type Draft = {
  outline: Outline;
  crowd: boolean;
  objection: Objection | null;
  guide: Guide;
  assistance: Assistance;
};

const BLANK: Draft = {
  outline: EMPTY_OUTLINE,
  crowd: false,
  objection: null,
  guide: NO_GUIDE,
  assistance: null,
};

export function SegmentScreen({ task, view, picture, slot, api, submit }: ScreenProps<"segment">) {
  const { draft, change, amend, undoing } = useDraft(slot, BLANK);
  const { outline, crowd, objection, guide, assistance } = draft;
  const marked = pointFrom(view.marked);
  const neighbours = useMemo(() => view.others.flatMap(({ rings }) => rings), [view.others]);
  const assist = useAssist({
    task,
    api,
    picture,
    guide,
    outline,
    assistance,
    mark: view.box
      ? { clicks: [], box: boxFrom(view.box) }
      : { clicks: [{ at: marked, include: true }] },
    save: (next, made, isSameStep) =>
      (isSameStep ? amend : change)({
        guide: next,
        ...(made && {
          outline: {
            ...outline,
            parts: made.parts,
            open: [],
            mode: made.assistance === "picked" ? "add" : outline.mode,
          },
          assistance: made.assistance,
        }),
      }),
    disabled: objection !== null,
  });
  const editor = useOutlineEditor(outline, draw, {
    photo: picture,
    smallest: task.smallest_object,
    neighbours,
    // The outline waits untouched while an objection is chosen.
    disabled: objection !== null,
    assist,
  });
  const isDrawing = !objection && (outline.parts.length > 0 || outline.open.length > 0);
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
      ),
    [picked, view],
  );

  // The photo opens wide enough for an object of unknown size. After that, “Object” goes closer.
  const [hasOpened, setHasOpened] = useState(false);
  useEffect(() => setHasOpened(true), []);
  const focus = useMemo(() => {
    const rings = hasOpened ? flatParts(outline.parts).flat() : [];
    if (rings.length) return aroundMask({ rings, label: "", bbox: [], crowd }, marked);
    if (view.box) return aroundBox(view.box);
    if (view.rejected) return aroundMask(view.rejected.mask, marked);
    if (hasOpened) return aroundPoint(marked, picture);
    return openingView(
      marked,
      view.others.map(({ bbox }) => bbox),
      picture,
    );
  }, [hasOpened, outline.parts]);

  function draw(next: Outline) {
    if (next.parts === outline.parts) return change({ outline: next });
    change({
      outline: next,
      assistance: afterHand(assistance, next.parts),
      guide: next.parts.length ? { ...guide, asked: undefined } : NO_GUIDE,
    });
  }

  function startFromRejected() {
    const { rings, crowd: wasCrowd } = view.rejected!.mask;
    change({
      outline: { ...EMPTY_OUTLINE, parts: partsFrom(rings) },
      crowd: wasCrowd,
      guide: NO_GUIDE,
      assistance: null,
    });
  }

  function pickMask(input: Input) {
    const mask = input.kind === "down" && maskAt(view.others, input.at);
    if (mask) change({ objection: { kind: "already_outlined", mask: mask.label } });
  }

  function send() {
    if (objection) return submit({ stage: "segment", result: objection });
    const parts = editor.result();
    if (!parts) return;
    // Submitting finishes an open line, which is a change by hand.
    const made = canFinish(outline) ? afterHand(assistance, parts) : assistance;
    submit({
      stage: "segment",
      result: { kind: "outline", parts: flatParts(parts), crowd, assistance: made },
    });
  }

  // The ring would hide the edge of a small object.
  const marker = isDrawing && !view.box ? pin(marked, COLOURS.target) : marking(view);
  const isMeasuring = objection ? objection.kind === "too_small" : !isDrawing;
  const coversMark = useMemo(() => contains(outline.parts.flat(), marked), [outline.parts]);
  // A box’s centre need not lie on its object.
  const missesMark = !view.box && outline.parts.length > 0 && !outline.open.length && !coversMark;
  const warning =
    editor.warning ??
    (missesMark && "The yellow dot is outside your outline. Is this the right object?");
  const objecting = {
    task,
    view,
    api,
    objection,
    onChange: (next: Objection | null) => change({ objection: next }),
  };

  const answer = (
    <>
      {assist?.panel}
      {warning && !objection && <Warning>{warning}</Warning>}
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
        disabled={!objection && editor.isEmpty}
        onPress={send}
      >
        {objection ? "Submit without an outline" : crowd ? "Submit crowd region" : "Submit outline"}
      </Action>
    </>
  );

  return (
    <>
      {editor.tools}
      <Photo
        picture={picture}
        focus={focus}
        still={still}
        live={layers(marker, !objection && editor.paint, isMeasuring && sizeGauge(task))}
        onInput={objection ? (picked ? pickMask : undefined) : editor.onInput}
      >
        <UndoButtons {...undoing} />
      </Photo>
      <Panel
        question={
          <>
            Outline the {markedAs(view)} <Name task={task} />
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
        {!objection && view.rejected && (
          <Action keys={["M"]} onPress={startFromRejected}>
            Mend the rejected outline
          </Action>
        )}
        {!objection && (
          <OutlineInstructions task={task} view={view} mode={outline.mode} assist={assist} />
        )}
      </Panel>
    </>
  );
}
