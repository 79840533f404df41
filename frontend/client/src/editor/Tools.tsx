import "../styles/editor.css";
import type { Assist } from "../assist/useAssist";
import { Action } from "../ui/Action";
import { canFinish, type Mode, type Outline } from "./outline";

export type Aids = { snaps: boolean; follows: boolean };

type Props = {
  outline: Outline;
  onChange: (outline: Outline) => void;
  onFinish: () => void;
  /** Absent where there are no neighbours. */
  aids?: Aids;
  onAids: (aids: Aids) => void;
  assist?: Assist;
  disabled?: boolean;
};

const MODES: [mode: Mode, key: string, title: string][] = [
  ["add", "A", "Add"],
  ["cut", "X", "Cut"],
  ["redraw", "R", "Redraw"],
  ["erase", "E", "Erase"],
];
const encloses = (mode: Mode) => mode === "add" || mode === "cut";

/** A button for each of the editor's keys, since a tablet has none. */
export function Tools({ outline, onChange, onFinish, aids, onAids, assist, disabled }: Props) {
  const { parts, open } = outline;
  const isBarred = (mode: Mode) =>
    mode !== outline.mode &&
    (!parts.length || (open.length > 0 && !(encloses(mode) && encloses(outline.mode))));
  const hasNoLine = disabled || !open.length;
  function choose(mode: Mode) {
    assist?.putDown();
    if (mode !== outline.mode) onChange({ ...outline, mode });
  }
  return (
    <section class="toolbar tools" aria-label="Drawing tools">
      {assist?.tools}
      <div>
        {assist && <small>By hand</small>}
        {MODES.map(([mode, key, title]) => (
          <Action
            key={mode}
            keys={[key]}
            pressed={mode === outline.mode && !assist?.isAiming}
            disabled={disabled || isBarred(mode)}
            onPress={() => choose(mode)}
          >
            {title}
          </Action>
        ))}
      </div>
      <div>
        <Action keys={["Enter"]} disabled={disabled || !canFinish(outline)} onPress={onFinish}>
          Finish
        </Action>
        <Action
          keys={["Delete", "Backspace"]}
          repeats
          disabled={hasNoLine}
          onPress={() => onChange({ ...outline, open: open.slice(0, -1) })}
        >
          Back
        </Action>
        {/* Esc belongs to the tool, which first cancels a gesture under way. */}
        <button
          type="button"
          disabled={hasNoLine}
          onClick={() => onChange({ ...outline, open: [] })}
        >
          <span>Drop</span>
          <kbd aria-hidden="true">Esc</kbd>
        </button>
      </div>
      {aids && (
        <div>
          <Action
            keys={["S"]}
            pressed={aids.snaps}
            disabled={disabled}
            onPress={() => onAids({ ...aids, snaps: !aids.snaps })}
          >
            Snap
          </Action>
          <Action
            keys={["W"]}
            pressed={aids.snaps && aids.follows}
            disabled={disabled || !aids.snaps}
            onPress={() => onAids({ ...aids, follows: !aids.follows })}
          >
            Follow
          </Action>
        </div>
      )}
    </section>
  );
}
