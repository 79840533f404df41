import { useMemo } from "preact/hooks";
import type { Api } from "../api/client";
import type { Lesson } from "../api/types";
import { pointFrom } from "../geometry/coco";
import type { Attempt } from "../session/state";
import { Action } from "../ui/Action";
import { caption, COLOURS, halo, layers, pin } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import { useVocabulary } from "../vocabulary/useVocabulary";
import { aroundMask, Legend, Name, Panel, shownMask } from "./screen";
import { shownScene, toldAnswer, toldView } from "./telling";

type Props = { lesson: Lesson; attempt: Attempt; api: Api; onDone: () => void };

/** The right answer to a practice task, over the worker's own. */
export function LessonScreen({ lesson, attempt: { task, picture, answer }, api, onDone }: Props) {
  const { view } = task;
  const vocabulary = useVocabulary(api);
  const nameOf = (id: number) => vocabulary?.nameOf(id) ?? "…";
  const asked = useMemo(() => toldView(view, nameOf, picture), [vocabulary]);
  const own = toldAnswer(answer, view, nameOf);
  const right = toldAnswer(lesson.solution, view, nameOf);
  const [ownPoints, rightPoints] = [own.points ?? [], right.points ?? []];

  // A right outline is among the lesson's masks.
  const still = useMemo(
    () =>
      layers(
        asked.paint,
        right.scene && shownScene(right.scene, picture),
        own.outline,
        ...lesson.masks.map((mask) => shownMask(mask, { colour: COLOURS.right, opacity: 0.12 })),
        ...ownPoints.map(({ at, name }) => pin(at, COLOURS.own, name)),
        ...rightPoints.map(({ at, name }) =>
          layers(halo(at, COLOURS.right), !!name && caption(at, COLOURS.right, name, -26)),
        ),
      ),
    [vocabulary],
  );
  const outlined = lesson.masks[0] ?? (view.stage === "verify" ? view.mask : undefined);
  const focus =
    outlined && "marked" in view ? aroundMask(outlined, pointFrom(view.marked)) : undefined;

  return (
    <>
      <Photo picture={picture} focus={focus} still={still} />
      <Panel
        question={
          <span class={lesson.right ? "right" : "wrong"} role="status">
            {lesson.right ? "✓ Good answer" : "✗ Not quite"}
          </span>
        }
        category={null}
        answer={
          <Action look="primary" keys={["Enter"]} onPress={onDone}>
            Go on
          </Action>
        }
      >
        <p>{lesson.why}</p>
        <dl class="comparison">
          {task.category && (
            <>
              <dt>Category</dt>
              <dd>
                <Name task={task} />
                <p class="hint">{task.category.definition}</p>
              </dd>
            </>
          )}
          <dt>Your answer</dt>
          <dd>{own.words}</dd>
          <dt>Right answer</dt>
          <dd>{right.outline && view.stage === "segment" ? "The green outline" : right.words}</dd>
        </dl>
        <Legend
          entries={[
            [COLOURS.right, lesson.masks.length + rightPoints.length > 0 && "The right answer"],
            [COLOURS.own, Boolean(own.outline || ownPoints.length) && "Yours"],
            [COLOURS.other, asked.legend],
          ]}
        />
        {right.scene && (
          <p class="hint">The named regions in other colours are the right answer.</p>
        )}
        <p class="hint">This was practice. It does not count for or against you.</p>
      </Panel>
    </>
  );
}
