import { idsOf } from "./hand";
import { assignmentsIn } from "./outbox";
import type { Session } from "./session";
import { Stopwatch } from "./stopwatch";

/** Tell the session what happens around it: activity, the connection, and other tabs. */
export function followBrowser(session: Session) {
  const { drafts, outbox, line } = session;
  for (const activity of ["pointermove", "pointerdown", "keydown", "wheel"]) {
    addEventListener(activity, () => session.noteActivity(), { passive: true, capture: true });
  }
  addEventListener("online", () => line.call());
  addEventListener("offline", () => line.call());

  function leave() {
    session.stopwatch.stop();
    session.noteTime();
    session.release();
    outbox.sendOff();
  }
  addEventListener("pagehide", () => {
    leave();
    session.giveBack();
  });
  // A tablet may close a hidden page without a word.
  addEventListener("visibilitychange", () => {
    if (document.hidden) leave();
    else void line.call();
  });
  addEventListener("beforeunload", (event) => {
    const wouldLose = drafts.values.overflow.size + outbox.parcels.overflow.size > 0;
    if (wouldLose) event.preventDefault();
  });

  // Tabs are given the same tasks, so each follows what the others do with them.
  addEventListener("storage", ({ key, newValue }) => {
    const drafted = drafts.values.nameIn(key);
    if (outbox.parcels.nameIn(key)) {
      if (newValue) session.withdraw(assignmentsIn(JSON.parse(newValue).delivery));
      else void line.call();
    } else if (drafted && idsOf(session.shown).includes(drafted)) {
      session.revision++;
      session.stopwatch = new Stopwatch(drafts.secondsOn(session.shown));
      session.onChange();
    }
  });
}
