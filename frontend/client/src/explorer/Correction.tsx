// A lead mends one outline, in the editor that workers use.

import { render } from "preact";
import { useMemo, useState } from "preact/hooks";
import { EMPTY_OUTLINE } from "../editor/outline";
import { UndoButtons, useDraft } from "../editor/useDraft";
import { useOutlineEditor } from "../editor/useOutlineEditor";
import { flatParts, partsFrom, ringsFrom } from "../geometry/coco";
import type { Point, Size } from "../geometry/plane";
import { call, messageOf } from "../lead/api";
import { aroundBox, Panel } from "../screens/screen";
import { Shelf } from "../session/storage";
import { Action } from "../ui/Action";
import { Warning } from "../ui/Warning";
import { COLOURS, layers, mask, target } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import { loadPicture, type Picture } from "../viewer/picture";

type Subject = {
  category: string;
  image: Size & { url: string };
  box: number[];
  marked: Point;
  rings: number[][];
  crowd: boolean;
  /** A scene's region, whose outline takes in its hidden parts. */
  whole: boolean;
  others: number[][][];
  saveTo: string;
  back: string;
  masks: string;
};

const ROOM_OUTSIDE = 80;

function Correction({ subject, picture }: { subject: Subject; picture: Picture }) {
  const slot = useMemo(() => new Shelf("correction:").slot(location.href), []);
  const outline = useMemo(() => ({ ...EMPTY_OUTLINE, parts: partsFrom(subject.rings) }), []);
  const { draft, change, undoing } = useDraft(slot, { outline, crowd: subject.crowd });
  const [why, setWhy] = useState("");
  const [failure, setFailure] = useState<string>();
  const [isSaving, setSaving] = useState(false);
  const editor = useOutlineEditor(draft.outline, (next) => change({ outline: next }), {
    photo: picture,
    keepsOutside: subject.whole,
    neighbours: useMemo(() => subject.others.flat(), []),
  });
  const still = useMemo(
    () => layers(...subject.others.map((each) => mask(ringsFrom(each), { colour: COLOURS.other }))),
    [],
  );

  function leave(to: string) {
    slot.clear();
    location.replace(to);
  }

  async function save() {
    const parts = editor.result();
    if (!parts) return;
    setSaving(true);
    try {
      const body = { parts: flatParts(parts), crowd: draft.crowd, why };
      const saved = await call<{ mask: number }>("PUT", subject.saveTo, body);
      leave(`${subject.masks}${saved.mask}/`);
    } catch (error) {
      setFailure(messageOf(error));
      setSaving(false);
    }
  }

  const warning = editor.warning ?? failure;
  const answer = (
    <>
      {warning && <Warning>{warning}</Warning>}
      <input
        type="text"
        aria-label="Why"
        placeholder="Why (for the log)"
        maxLength={500}
        value={why}
        onInput={(event) => setWhy(event.currentTarget.value)}
      />
      <div class="pair">
        <Action look="choice" onPress={() => leave(subject.back)}>
          Cancel
        </Action>
        <Action
          look="choice"
          keys={["C"]}
          pressed={draft.crowd}
          disabled={subject.whole}
          onPress={() => change({ crowd: !draft.crowd })}
        >
          Crowd region
        </Action>
      </div>
      <Action
        look="primary"
        keys={["Ctrl+Enter"]}
        disabled={editor.isEmpty || isSaving}
        onPress={() => void save()}
      >
        Save the outline
      </Action>
    </>
  );

  return (
    <main>
      {editor.tools}
      <Photo
        picture={picture}
        focus={useMemo(() => aroundBox(subject.box), [])}
        margin={subject.whole ? ROOM_OUTSIDE : undefined}
        still={still}
        live={layers(editor.isEmpty && target(subject.marked), editor.paint)}
        onInput={editor.onInput}
      >
        <UndoButtons {...undoing} />
      </Photo>
      <Panel question={`Correct the ${subject.category}`} category={null} answer={answer}>
        <ul class="instructions">
          <li>
            <b>Drag a point or an edge</b> to move it. Draw around an area to add it, or use{" "}
            <b>Cut</b> to take one away.
          </li>
          <li>
            Outline {subject.whole ? "all of it, hidden parts too" : "what is visible of it"}.
          </li>
          <li>Your outline goes into the dataset with no vote.</li>
        </ul>
      </Panel>
    </main>
  );
}

export async function startCorrection(root: HTMLElement, subject: Subject): Promise<void> {
  try {
    render(<Correction subject={subject} picture={await loadPicture(subject.image)} />, root);
  } catch (error) {
    render(<p role="alert">{messageOf(error)} Reload the page to try again.</p>, root);
  }
}
