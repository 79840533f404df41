import type { Task, ViewOf } from "../api/types";
import type { Assist } from "../assist/useAssist";
import type { Mode } from "../editor/outline";

const HOW_TO: Record<Mode, [action: string, rest: string]> = {
  add: [
    "Click along its edge",
    ", or drag to trace, then Finish. Drag a point or an edge to mend it.",
  ],
  cut: ["Draw around a hole", " or an area to take away, then Finish."],
  redraw: [
    "Start on your outline",
    ", draw the better line back to it, then Finish. The red stretch goes.",
  ],
  erase: ["Click a point", " to delete it, or sweep over many."],
};

type Props = { task: Task; view: ViewOf<"segment">; mode: Mode; assist?: Assist };

export const OutlineInstructions = ({ task, view, mode, assist }: Props) => (
  <ul class="instructions">
    {!assist?.isAiming && (
      <li>
        {assist && "By hand: "}
        <b>{HOW_TO[mode][0]}</b>
        {HOW_TO[mode][1]}
      </li>
    )}
    <li>
      Take in <b>all that is visible</b> of it, thin parts too, and no background or shadow.
    </li>
    <li>
      Go around whatever is in front. Draw again for a separate piece, and use <b>Cut</b> for a
      hole.
    </li>
    <li>Zoom in and follow the curves closely.</li>
    <li>
      <b>One object only.</b> Outline a pile too dense to separate as a crowd region.
    </li>
    {task.smallest_object > 0 && (
      <li>If it fits inside the dashed square at your pointer, it is too small.</li>
    )}
    {view.others.length > 0 && (
      <li>
        Purple masks are already drawn. Click two places on the border of one to follow it, or hold{" "}
        <kbd>Shift</kbd> to draw freely.
      </li>
    )}
  </ul>
);
