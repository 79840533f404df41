import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Api } from "../api/client";
import type { Assistance, Task } from "../api/types";
import type { Outline } from "../editor/outline";
import { Action } from "../ui/Action";
import { useKeys } from "../ui/keys";
import { layers } from "../viewer/paint";
import type { Picture } from "../viewer/picture";
import { Candidates } from "./Candidates";
import { NO_PROMPT, type Candidate, type Click, type Guide, type Made, type Prompt } from "./guide";
import { ask } from "./model";
import { paintCandidate, paintPrompt } from "./paintGuide";
import { statusOf, type Trouble } from "./status";
import { useAiming, type Aim } from "./useAiming";
import { useOpening } from "./useOpening";

type Options = {
  task: Task;
  api: Api;
  picture: Picture;
  /** What marks the object. Without it, the worker's first click or box starts a region. */
  mark?: Prompt;
  guide: Guide;
  outline: Outline;
  assistance: Assistance | undefined;
  /** Put the guide in the draft, with a mask if there is one. A reply shares its click's undo step. */
  save: (guide: Guide, made: Made | undefined, isSameStep: boolean) => void;
  disabled?: boolean;
};

const AIMS: [aim: Aim, key: string, title: string][] = [
  ["include", "I", "Include"],
  ["exclude", "Q", "Exclude"],
  ["box", "B", "Box"],
];

/** The model's help with an outline, if the task has it. Give it to `useOutlineEditor`. */
export function useAssist(options: Options) {
  const { task, api, picture, mark, guide, outline, assistance, save, disabled } = options;
  const latest = useRef(options);
  latest.current = options;
  const [chosenAim, setAim] = useState<Aim>();
  const [trouble, setTrouble] = useState<Trouble>();
  const [pointed, setPointed] = useState<number>();
  const opening = useOpening(api, task, Boolean(task.assist && mark));
  const offer =
    guide.offer ?? (mark && opening.candidates && { prompt: mark, candidates: opening.candidates });
  const prompt = guide.asked ?? guide.answered ?? mark;
  const isBarred = disabled || outline.open.length > 0;
  // There is nothing to exclude from a region that is yet to be started.
  const aim = isBarred ? undefined : chosenAim === "exclude" && !prompt ? "include" : chosenAim;

  function take(asked: Prompt, candidates: Candidate[]) {
    const now = latest.current;
    const [best] = candidates;
    const isFirstClick = !mark && !asked.box && asked.clicks.length === 1;
    if (!best) {
      setTrouble("nothing");
      dropAsked();
    } else if (isFirstClick) {
      now.save({ offer: { prompt: asked, candidates }, answered: asked }, undefined, true);
    } else {
      const next = { offer: now.guide.offer, answered: { ...asked, previous: best.token } };
      now.save(next, { parts: best.parts, assistance: "refined" }, true);
    }
  }

  function dropAsked() {
    const now = latest.current;
    if (now.guide.asked) now.save({ ...now.guide, asked: undefined }, undefined, true);
  }

  useLayoutEffect(() => {
    const { asked } = guide;
    if (!asked) return;
    const asking = new AbortController();
    setTrouble(undefined);
    ask(api, task, asked, asking.signal).then(
      (candidates) => asking.signal.aborted || take(asked, candidates),
      () => {
        if (asking.signal.aborted) return;
        setTrouble("down");
        setAim(undefined);
        dropAsked();
      },
    );
    return () => asking.abort();
  }, [guide.asked]);

  function pick({ parts, token }: Candidate) {
    const answered = { ...offer!.prompt, previous: token };
    setPointed(undefined);
    if (trouble === "nothing") setTrouble(undefined);
    save({ offer, answered }, { parts, assistance: "picked" }, false);
  }

  const request = (asked: Prompt) => save({ ...guide, asked }, undefined, false);
  function addClick(click: Click) {
    const before = prompt ?? NO_PROMPT;
    if (prompt || click.include) request({ ...before, clicks: [...before.clicks, click] });
  }
  const aiming = useAiming(aim, picture, addClick, (box) =>
    // In a scene, each box starts a region of its own.
    mark
      ? request({ clicks: mark.clicks, box })
      : save({ asked: { clicks: [], box } }, undefined, false),
  );
  useKeys(["Escape"], aim && (() => setAim(undefined)));
  if (!task.assist) return undefined;

  const hasMask = mark ? outline.parts.length > 0 : Boolean(guide.answered?.previous);
  const candidates = offer?.candidates ?? [];
  const shown = candidates.map(
    (candidate, index) =>
      (pointed === index || (!hasMask && !isBarred && !candidates[pointed ?? -1])) &&
      paintCandidate(candidate, index, pointed === index),
  );
  const status = statusOf({
    trouble: trouble ?? (opening.isDown && !guide.answered ? "down" : undefined),
    isWaiting: Boolean(guide.asked || (mark && !offer && !hasMask && !opening.isDown)),
    offered: offer?.candidates.length,
    made: hasMask ? (assistance ?? "by_hand") : undefined,
    isRegion: !mark,
    aim,
  });

  return {
    /** The model's tools have the pointer. */
    isAiming: Boolean(aim),
    /** A right-click excludes. */
    isRefining: Boolean(aim && prompt),
    putDown: () => setAim(undefined),
    /** The worker has begun something by hand, which no reply may now disturb. */
    giveWay: dropAsked,
    onInput: aiming.onInput,
    paint: layers(...shown, (aim || guide.asked) && prompt && paintPrompt(prompt), aiming.paint),
    tools: (
      <div>
        <small>Model</small>
        {AIMS.map(([each, key, title]) => (
          <Action
            key={each}
            keys={[key]}
            pressed={each === aim}
            disabled={isBarred || (each === "exclude" && !prompt)}
            onPress={() => setAim(each)}
          >
            {title}
          </Action>
        ))}
      </div>
    ),
    panel: !disabled && (
      <Candidates
        picture={picture}
        candidates={mark || offer ? candidates : undefined}
        picked={assistance === "picked" ? guide.answered?.previous : undefined}
        status={status}
        onPick={pick}
        onPoint={setPointed}
      />
    ),
  };
}

export type Assist = NonNullable<ReturnType<typeof useAssist>>;
