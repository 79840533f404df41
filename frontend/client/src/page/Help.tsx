import { Dialog } from "../ui/Dialog";
import { keyLabel } from "../ui/keys";

const SHORTCUTS: Record<string, [keys: string, meaning: string][]> = {
  Looking: [
    ["Wheel", "Zoom about the pointer"],
    ["Space+drag", "Move the photo (or the middle button, or the arrow keys)"],
    ["F", "Fit the whole photo"],
    ["O", "Frame the object"],
    ["H", "Hide or show masks and marks"],
  ],
  Drawing: [
    ["Click", "Place a point, or add one on an edge"],
    ["Drag", "Trace a border, or move a point"],
    ["Enter", "Close the outline (or click its first point)"],
    ["Right-click", "Delete a point (or Alt+click)"],
    ["Backspace", "Take back the last point"],
    ["Escape", "Drop the unfinished outline"],
    ["A", "Add a part or an area"],
    ["X", "Cut a hole or an area"],
  ],
  Answering: [
    ["Ctrl+Z", "Undo"],
    ["Ctrl+Shift+Z", "Redo"],
    ["Ctrl+Enter", "Submit"],
    ["Ctrl+.", "Skip, leaving the task to others"],
    ["!", "Flag a problem for the lead"],
  ],
};

export function Help({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Mouse and keys" onClose={onClose}>
      <div class="shortcuts">
        {Object.entries(SHORTCUTS).map(([group, shortcuts]) => (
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
