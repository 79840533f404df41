import { useLayoutEffect, useState } from "preact/hooks";
import type { Api } from "../api/client";
import type { Category } from "../api/types";
import { searchOver, spaced } from "./search";

const RETRY_MS = 2_000;

function indexed(categories: Category[], version: number) {
  const byId = new Map(categories.map((category) => [category.id, category]));
  return {
    version,
    categories,
    search: searchOver(categories),
    nameOf: (id: number) => spaced(byId.get(id)?.name ?? "another category"),
  };
}

let cached: ReturnType<typeof indexed> | undefined;

/** The project's categories, shared between tasks until a task names a newer version or none. */
export function useVocabulary(api: Api, version?: number) {
  const [vocabulary, setVocabulary] = useState(cached);
  const [attempt, setAttempt] = useState(0);
  useLayoutEffect(() => {
    if (cached && version !== undefined && cached.version >= version) return;
    let timer: ReturnType<typeof setTimeout>;
    api.categories().then(
      (categories) => setVocabulary((cached = indexed(categories, version ?? 0))),
      () => (timer = setTimeout(() => setAttempt(attempt + 1), RETRY_MS)),
    );
    return () => clearTimeout(timer);
  }, [attempt]);
  return vocabulary;
}
