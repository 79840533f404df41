// Stage 3's reasons not to outline the marked object.

import { useMemo } from "preact/hooks";
import type { Api } from "../api/client";
import type { SegmentResult, ShownMask, Task, ViewOf } from "../api/types";
import { pointFrom, ringsFrom } from "../geometry/coco";
import { contains, type Point } from "../geometry/plane";
import { Action } from "../ui/Action";
import { CategoryPicker } from "../vocabulary/CategoryPicker";
import { useVocabulary } from "../vocabulary/useVocabulary";

export type Objection = Exclude<SegmentResult, { kind: "outline" }>;

type Props = {
  task: Task;
  view: ViewOf<"segment">;
  api: Api;
  objection: Objection | null;
  onChange: (objection: Objection | null) => void;
};

export const maskAt = (masks: ShownMask[], point: Point) =>
  masks.find(({ rings }) => contains(ringsFrom(rings), point));

export function ObjectionButtons({ task, view, objection, onChange }: Props) {
  const likeliest = useMemo(
    () => maskAt(view.others, pointFrom(view.marked)) ?? view.others[0],
    [view],
  );
  const button = (key: string, title: string, offered: Objection) => {
    const pressed = objection?.kind === offered.kind;
    return (
      <Action
        look="choice"
        keys={[key]}
        pressed={pressed}
        onPress={() => onChange(pressed ? null : offered)}
      >
        {title}
      </Action>
    );
  };
  return (
    <>
      {button("N", "Not this category", { kind: "wrong_category" })}
      {likeliest &&
        button("D", "Already outlined", { kind: "already_outlined", mask: likeliest.label })}
      {task.smallest_object > 0 && button("T", "Too small", { kind: "too_small" })}
    </>
  );
}

export function ObjectionDetails(props: Props) {
  const { task, view, objection, onChange } = props;
  switch (objection?.kind) {
    case "too_small":
      return (
        <p>
          An object is too small if it fits inside the dashed square at your pointer, which is{" "}
          {task.smallest_object} pixels across. If any of it reaches further, outline it.
        </p>
      );
    case "already_outlined": {
      const index = view.others.findIndex(({ label }) => label === objection.mask);
      const next = view.others[(index + 1) % view.others.length]!;
      return (
        <>
          <p>
            The blue mask should be the one that covers the marked object. Click another mask to
            pick it instead.
          </p>
          {view.others.length > 1 && (
            <Action keys={["M"]} onPress={() => onChange({ ...objection, mask: next.label })}>
              Next mask
            </Action>
          )}
        </>
      );
    }
    case "wrong_category":
      return <RightCategory {...props} named={objection.category} />;
    default:
      return null;
  }
}

function RightCategory({ task, api, named, onChange }: Props & { named?: number | null }) {
  const vocabulary = useVocabulary(api);
  if (!vocabulary) return <p class="hint">Loading the categories…</p>;
  if (named) {
    return (
      <>
        <p>
          You named it <b>{vocabulary.nameOf(named)}</b>.
        </p>
        <Action onPress={() => onChange({ kind: "wrong_category" })}>Change the name</Action>
      </>
    );
  }
  return (
    <CategoryPicker
      label="What is it instead? (optional)"
      search={vocabulary.search}
      barred={({ id }) => id === task.category?.id && "The category that was asked for"}
      onPick={({ id }) => onChange({ kind: "wrong_category", category: id })}
    />
  );
}
