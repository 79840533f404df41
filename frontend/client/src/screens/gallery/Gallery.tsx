import { useEffect, useRef, useState } from "preact/hooks";
import type { Answer, Task } from "../../api/types";
import type { Session } from "../../session/session";
import { Action } from "../../ui/Action";
import { useKeys } from "../../ui/keys";
import { Name, Panel } from "../screen";
import { Reasons } from "../Verify";
import { Enlarged } from "./Enlarged";
import { cropOf, Tile } from "./Tile";
import { answerOf, fails, verdictOf, type Verdict } from "./verdicts";

const WORDS = {
  verify: { pass: "Good", fail: "Reject", rest: "The rest are good" },
  negative: { pass: "None", fail: "Has one", rest: "The rest have none" },
};

type Props = { session: Session; task: Task; tasks: Task[] };

/** Stage 4 or 6, for several tasks of one category at once. Every tile needs a verdict. */
export function Gallery({ session, task, tasks }: Props) {
  const [enlarged, setEnlarged] = useState(false);
  const [seen, setSeen] = useState<Task[]>([]);
  const ahead = session.hand.next();
  useEffect(() => {
    if (ahead.length > 1) for (const each of ahead) new Image().src = cropOf(each).url;
  }, [ahead.at(-1)?.assignment]);

  function close(answer?: Answer) {
    if (answer) session.slot(task).write(verdictOf(answer));
    setEnlarged(false);
  }
  return enlarged ? (
    <Enlarged key={task.assignment} session={session} task={task} onClose={close} />
  ) : (
    <Grid
      session={session}
      task={task}
      tasks={tasks}
      seen={seen}
      onSeen={(each) => setSeen((before) => [...before, each])}
      onEnlarge={() => setEnlarged(true)}
    />
  );
}

type GridProps = Props & {
  /** The tiles whose pictures have loaded. */
  seen: Task[];
  onSeen: (task: Task) => void;
  onEnlarge: () => void;
};

function Grid({ session, task, tasks, seen, onSeen, onEnlarge }: GridProps) {
  const [bare, setBare] = useState(false);
  const grid = useRef<HTMLOListElement>(null);
  const isMasks = task.view.stage === "verify";
  const words = isMasks ? WORDS.verify : WORDS.negative;
  const verdicts = tasks.map((each) => (session.slot(each).read() ?? {}) as Verdict);
  const answers = tasks.flatMap((each, at) => answerOf(each, verdicts[at]!) ?? []);
  const untouched = tasks.filter((_, at) => !verdicts[at]!.passes && !fails(verdicts[at]!));
  const index = tasks.indexOf(task);

  const select = (at: number) => session.enter({ is: "gallery", tasks, task: tasks[at] ?? task });
  function record(at: number, verdict: Verdict, thenSelect = at) {
    session.slot(tasks[at]!).write(verdict);
    select(thenSelect);
  }
  function enlarge(at: number) {
    select(at);
    onEnlarge();
  }
  function judge(at: number, passes: boolean, moveOn = false) {
    const verdict = passes ? { passes } : { ...verdicts[at], passes };
    const isWhole = answerOf(tasks[at]!, verdict);
    record(at, verdict, moveOn && isWhole ? at + 1 : at);
    if (!isWhole && !isMasks) onEnlarge();
  }
  function passRest() {
    for (const each of untouched) session.slot(each).write({ passes: true });
    select(index);
  }

  const columns = () => getComputedStyle(grid.current!).gridTemplateColumns.split(" ").length;
  useKeys(["ArrowLeft"], () => select(index - 1), true);
  useKeys(["ArrowRight"], () => select(index + 1), true);
  useKeys(["ArrowUp"], () => select(index - columns()), true);
  useKeys(["ArrowDown"], () => select(index + columns()), true);
  // As on the stage's own screen, Y answers yes: a mask is good, or a category is present.
  const isSeen = seen.includes(task);
  useKeys(["Y"], isSeen ? () => judge(index, isMasks, true) : undefined);
  useKeys(["N"], isSeen ? () => judge(index, !isMasks, true) : undefined);

  const left = tasks.length - answers.length;
  const answer = (
    <>
      {isMasks && (
        <div class="reasons" role="group" aria-label="Reasons to reject">
          <h2>Reject number {index + 1} because</h2>
          <Reasons
            reasons={verdicts[index]!.reasons ?? []}
            onChange={(reasons) => record(index, { reasons })}
          />
        </div>
      )}
      <Action
        keys={["A"]}
        disabled={!untouched.length || !untouched.every((each) => seen.includes(each))}
        onPress={passRest}
      >
        {words.rest}
      </Action>
      <Action
        look="primary"
        keys={["Ctrl+Enter"]}
        disabled={left > 0}
        onPress={() => session.answer(...answers)}
      >
        {left ? `${left} still to judge` : `Submit ${tasks.length} answers`}
      </Action>
    </>
  );
  const name = <Name task={task} />;

  return (
    <>
      <section class="photo" aria-label="Gallery">
        <div class="toolbar">
          <Action keys={["G"]} onPress={() => session.useGalleries(false)}>
            One by one
          </Action>
          <span class="spacer" />
          {isMasks && (
            <Action keys={["H"]} pressed={bare} onPress={() => setBare(!bare)}>
              Bare photos
            </Action>
          )}
          <Action keys={["E", "Enter"]} onPress={onEnlarge}>
            Enlarge number {index + 1}
          </Action>
        </div>
        <ol ref={grid} class="gallery" data-bare={bare}>
          {tasks.map((each, at) => (
            <Tile
              key={each.assignment}
              task={each}
              number={at + 1}
              verdict={verdicts[at]!}
              words={words}
              selected={at === index}
              seen={seen.includes(each)}
              onSeen={() => onSeen(each)}
              onEnlarge={() => enlarge(at)}
              onJudge={(passes) => judge(at, passes)}
            />
          ))}
        </ol>
      </section>
      <Panel
        question={
          isMasks ? (
            <>Is each a good mask of the marked {name}?</>
          ) : (
            <>Is there any {name} in each photo?</>
          )
        }
        category={task.category}
        answer={answer}
      >
        <ul class="instructions">
          {isMasks ? (
            <li>
              A <b>good</b> mask covers all that is visible of the object and little else.
            </li>
          ) : (
            <li>
              <b>“None” means certainly none</b>, however small or hidden. If something might be
              one, answer “Has one”.
            </li>
          )}
          <li>
            <b>Click a photo to enlarge it</b>
            {isMasks ? " when in doubt." : " wherever one could hide."}
          </li>
          <li>
            The arrow keys choose a photo, and <kbd>Y</kbd> or <kbd>N</kbd> answers for it.
          </li>
        </ul>
      </Panel>
    </>
  );
}
