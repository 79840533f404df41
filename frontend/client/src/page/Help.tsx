import { Dialog } from "../ui/Dialog";
import { keyLabel } from "../ui/keys";

const WITH_MODEL = "With the model";
const SHORTCUTS: Record<string, [keys: string, meaning: string][]> = {
  Looking: [
    ["Wheel", "Zoom about the pointer"],
    ["Space+drag", "Move the photo (or the middle button, or the arrow keys)"],
    ["F", "Fit the whole photo"],
    ["O", "Frame the object"],
    ["H", "Hide or show masks and marks"],
    ["V", "Opacity, brightness and contrast"],
    ["Pinch", "Zoom, on a trackpad or a touch screen"],
    ["Two fingers", "Move the photo"],
  ],
  Drawing: [
    ["Click", "Place a point, or add one on an edge"],
    ["Drag", "Trace a border, or move a point"],
    ["Enter", "Finish the line (or double-click)"],
    ["Delete", "Delete the point under the pointer (or right-click)"],
    ["Backspace", "Take back the last point"],
    ["Escape", "Drop the unfinished outline"],
    ["A", "Add a part or an area"],
    ["X", "Cut a hole or an area"],
    ["R", "Redraw a stretch of the outline"],
    ["E", "Erase points"],
    ["S", "Snap to other masks (hold Shift not to)"],
    ["W", "Follow their borders between clicks"],
  ],
  [WITH_MODEL]: [
    ["1", "Pick the first suggestion (2 and 3 the others)"],
    ["I", "Include: click what is missing"],
    ["Q", "Exclude: click what does not belong (or right-click)"],
    ["B", "Box: drag around the object"],
    ["Shift+arrows", "Aim without a mouse, then Enter clicks"],
    ["A", "Go back to drawing by hand (or Esc)"],
  ],
  Scenes: [
    ["J", "Choose the next region (K the one before)"],
    ["Right-click", "Choose the region under the pointer"],
    ["[", "Move it nearer"],
    ["]", "Move it further back"],
    ["T", "Thing or stuff"],
    ["M", "Mend the region just drawn"],
    ["N", "Go on to a new region"],
    [".", "Peel a layer away (the comma puts it back)"],
    ["L", "Show what is unlabelled"],
  ],
  Answering: [
    ["Ctrl+Z", "Undo"],
    ["Ctrl+Shift+Z", "Redo"],
    ["Ctrl+Enter", "Submit"],
    ["G", "Switch between a gallery and one by one"],
    ["U", "Take back the answer just submitted"],
    ["Ctrl+.", "Skip, leaving the task to others"],
    ["!", "Flag a problem for the lead"],
  ],
};

export function Help({ hasModel, onClose }: { hasModel?: boolean; onClose: () => void }) {
  const groups = Object.entries(SHORTCUTS).filter(([group]) => hasModel || group !== WITH_MODEL);
  return (
    <Dialog title="Mouse and keys" onClose={onClose}>
      <div class="shortcuts">
        {groups.map(([group, shortcuts]) => (
          <section key={group}>
            <h3>{group}</h3>
            <dl>
              {shortcuts.map(([keys, meaning]) => (
                <div key={keys}>
                  <dt>
                    <kbd>{keyLabel(keys)}</kbd>
                  </dt>
                  <dd>{meaning}</dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
