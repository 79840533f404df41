import { useEffect, useRef, useState } from "preact/hooks";
import type { Session } from "../session/session";

const REST_MS = 10_000;

/** What the worker has earned. It is fetched only after answers are saved, and at most once per rest. */
export function Earnings({ session, home }: { session: Session; home: string }) {
  const [pay, setPay] = useState({ earned: "", rate: "" });
  const askedAt = useRef(-REST_MS);
  useEffect(() => {
    const timer = setTimeout(
      () => {
        askedAt.current = performance.now();
        // The session reports any trouble with the server.
        fetch(`/api${home}earnings/`)
          .then(async (response) => response.ok && setPay(await response.json()))
          .catch(() => {});
      },
      askedAt.current + REST_MS - performance.now(),
    );
    return () => clearTimeout(timer);
  }, [session.outbox.saved]);
  return pay.earned ? (
    <span class="hint" title={pay.rate}>
      Earned <b>{pay.earned}</b>
    </span>
  ) : null;
}
