import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Api } from "../api/client";
import type { Category, Example } from "../api/types";
import { Crop } from "../ui/Crop";
import { spaced } from "./search";

const MOST_EXAMPLES = 4;
const FRESH_MS = 300_000;

export const ApiContext = createContext<Api | undefined>(undefined);

const known = new Map<number, { examples: Example[]; at: number }>();

function useExamples(category: number): Example[] {
  const api = useContext(ApiContext);
  const [, setLoaded] = useState<Example[]>();
  useEffect(() => {
    if (Date.now() - (known.get(category)?.at ?? 0) < FRESH_MS) return;
    api?.examples(category).then(
      (examples) => {
        known.set(category, { examples, at: Date.now() });
        setLoaded(examples);
      },
      // The task can be done without them, and the next one asks again.
      () => {},
    );
  }, [category]);
  return known.get(category)?.examples.slice(0, MOST_EXAMPLES) ?? [];
}

/** What a category means: its definition, the lead's notes, and masks that were accepted. */
export function Definition({ category }: { category: Category }) {
  const { name, definition, notes } = category;
  const synonyms = category.synonyms.map(spaced).filter((word) => word !== spaced(name));
  const examples = useExamples(category.id);
  if (!definition && !notes && !synonyms.length && !examples.length) return null;
  return (
    <div class="definition">
      {definition && <p>{definition}</p>}
      {synonyms.length > 0 && <p class="synonyms">Also called {synonyms.join(", ")}</p>}
      {notes && (
        <p class="notes">
          <b>From the lead:</b> {notes}
        </p>
      )}
      {examples.length > 0 && (
        <figure>
          <figcaption>Examples from this project</figcaption>
          <div class="examples">
            {examples.map(({ url, box: [x = 0, y = 0, width = 1, height = 1], rings }) => (
              <Crop key={url} url={url} box={{ x, y, width, height }} rings={rings} />
            ))}
          </div>
        </figure>
      )}
    </div>
  );
}
