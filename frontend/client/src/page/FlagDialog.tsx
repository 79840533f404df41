import { useState } from "preact/hooks";
import { Dialog } from "../ui/Dialog";

const LONGEST_REASON = 500;

type Props = { onFlag: (reason: string) => void; onClose: () => void };

export function FlagDialog({ onFlag, onClose }: Props) {
  const [reason, setReason] = useState("");
  return (
    <Dialog title="Flag this task" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onClose();
          onFlag(reason.trim());
        }}
      >
        <label for="flag-reason">What is wrong with it?</label>
        <input
          id="flag-reason"
          type="text"
          autocomplete="off"
          maxLength={LONGEST_REASON}
          value={reason}
          onInput={(event) => setReason(event.currentTarget.value)}
        />
        <p class="hint">
          For a broken or upsetting photo, or an unclear definition. The task goes to the project’s
          lead.
        </p>
        <button class="primary" disabled={!reason.trim()}>
          Send to the lead
        </button>
      </form>
    </Dialog>
  );
}
