import { useLayoutEffect, useState } from "preact/hooks";
import type { Api } from "../api/client";
import type { Task } from "../api/types";
import type { Candidate } from "./guide";
import { openingCandidates } from "./model";

const RETRY_MS = 5_000;

/** The candidates that a task opens with. A model that is down is asked again now and then. */
export function useOpening(api: Api, task: Task, isWanted: boolean) {
  const [opening, setOpening] = useState<{ candidates?: Candidate[]; isDown?: boolean }>({});
  useLayoutEffect(() => {
    if (!isWanted) return;
    let isOpen = true;
    async function load() {
      if (!isOpen) return;
      try {
        setOpening({ candidates: await openingCandidates(api, task) });
      } catch {
        setOpening({ isDown: true });
        setTimeout(load, RETRY_MS);
      }
    }
    void load();
    return () => void (isOpen = false);
  }, [isWanted]);
  return opening;
}
