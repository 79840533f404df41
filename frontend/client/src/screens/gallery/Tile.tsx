import { useEffect, useMemo, useState } from "preact/hooks";
import type { Task } from "../../api/types";
import { boxFrom, pointFrom } from "../../geometry/coco";
import { boxRing, clamp, wholeBox, type Box, type Point } from "../../geometry/plane";
import { Action } from "../../ui/Action";
import { Crop } from "../../ui/Crop";
import { RUBRIC } from "../rubric";
import { aroundMask } from "../screen";
import { answerOf, fails, type Verdict } from "./verdicts";

/** A whole photo is searched for small objects, so it needs more pixels than a crop. */
const SIZE = { crop: 400, whole: 800 };
/** A closer crop of a tiny object would show a blur with no context. */
const LEAST_SIDE = 48;
const RETRY_MS = 3_000;

/** The part of the photo that a tile shows, and where to get it. */
export function cropOf({ view, image }: Task): { url: string; box: Box } {
  if (view.stage !== "verify") {
    return {
      url: `${image.url}?size=${SIZE.whole}`,
      box: wholeBox(image),
    };
  }
  const around = aroundMask(view.mask, pointFrom(view.marked));
  const side = Math.ceil(Math.max(around.width, around.height, LEAST_SIDE));
  const [width, height] = [Math.min(side, image.width), Math.min(side, image.height)];
  const x = clamp(Math.round(around.x + (around.width - width) / 2), 0, image.width - width);
  const y = clamp(Math.round(around.y + (around.height - height) / 2), 0, image.height - height);
  return {
    url: `${image.url}?size=${SIZE.crop}&crop=${x},${y},${width},${height}`,
    box: { x, y, width, height },
  };
}

type Props = {
  task: Task;
  number: number;
  verdict: Verdict;
  words: { pass: string; fail: string };
  selected: boolean;
  seen: boolean;
  onSeen: () => void;
  onEnlarge: () => void;
  onJudge: (passes: boolean) => void;
};

export function Tile(props: Props) {
  const { task, number, verdict, words, selected, seen, onSeen, onEnlarge, onJudge } = props;
  const { view } = task;
  const crop = useMemo(() => cropOf(task), [task]);
  const [failed, setFailed] = useState(false);
  useEffect(() => {
    const timer = failed ? setTimeout(() => setFailed(false), RETRY_MS) : undefined;
    return () => clearTimeout(timer);
  }, [failed]);

  const failing = fails(verdict);
  const passing = !failing && verdict.passes === true;
  const lacking = view.stage === "verify" ? "Pick a reason" : "Enlarge and click it";
  const note = !answerOf(task, verdict)
    ? failing && lacking
    : verdict.reasons?.map((reason) => RUBRIC[reason].title).join(", ");
  const boxed = view.stage === "verify" && view.box;
  const ringed: Point | undefined =
    view.stage === "verify" ? pointFrom(view.marked) : verdict.points?.[0];
  const radius = Math.max(crop.box.width, crop.box.height) / 28;
  return (
    <li
      class="tile"
      aria-current={selected}
      data-assignment={task.assignment}
      data-verdict={failing ? "fail" : passing ? "pass" : undefined}
    >
      <Action label={failed ? undefined : `Enlarge number ${number}`} onPress={onEnlarge}>
        {failed ? (
          "The photo did not load"
        ) : (
          <Crop
            {...crop}
            rings={view.stage === "verify" ? view.mask.rings : undefined}
            onLoad={onSeen}
            onError={() => setFailed(true)}
          >
            {boxed && <path class="boxed" d={`M${boxRing(boxFrom(boxed)).join("L")}Z`} />}
            {ringed && !boxed && <circle cx={ringed[0]} cy={ringed[1]} r={radius} />}
          </Crop>
        )}
      </Action>
      <span class="tag">
        {number}
        {view.stage === "verify" && view.mask.crowd && " · crowd region"}
      </span>
      {note && <span class="tag note">{note}</span>}
      <div role="group" aria-label={`Number ${number}`}>
        <Action pressed={passing} disabled={!seen} onPress={() => onJudge(true)}>
          {words.pass}
        </Action>
        <Action pressed={failing} disabled={!seen} onPress={() => onJudge(false)}>
          {words.fail}
        </Action>
      </div>
    </li>
  );
}
