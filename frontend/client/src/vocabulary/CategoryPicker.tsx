import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Category } from "../api/types";
import { Propose } from "./Propose";
import { spaced, type Match } from "./search";

type Props = {
  label: string;
  search: (typed: string, limit: number) => Match[];
  /** Why a category cannot be picked here, if it cannot. */
  barred: (category: Category) => string | false;
  onPick: (category: Category) => void;
  /** Given where a name that matches nothing can be proposed to the lead. */
  onPropose?: (name: string) => Promise<void>;
};

const MOST_MATCHES = 30;

export function CategoryPicker({ label, search, barred, onPick, onPropose }: Props) {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  // Nothing is chosen until the worker types or moves, so a stray Enter picks nothing.
  const [active, setActive] = useState(-1);
  const matches = search(typed, MOST_MATCHES);

  useLayoutEffect(() => input.current!.focus(), []);
  useLayoutEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active, typed]);

  function pick(match?: Match) {
    if (match && !barred(match.category)) onPick(match.category);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    if (step !== undefined) setActive((active + step) % matches.length || 0);
    else if (event.key === "Enter") pick(matches[active]);
    else return;
    event.preventDefault();
  }

  return (
    <div class="picker">
      <label for={id}>{label}</label>
      <input
        ref={input}
        id={id}
        type="text"
        role="combobox"
        placeholder="Type a name or a description"
        autocomplete="off"
        spellcheck={false}
        aria-autocomplete="list"
        aria-expanded={matches.length > 0}
        aria-controls={`${id}-matches`}
        aria-activedescendant={matches[active] ? `${id}-${active}` : undefined}
        value={typed}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
      />
      <ul
        id={`${id}-matches`}
        role="listbox"
        aria-label="Matching categories"
        hidden={!matches.length}
      >
        {matches.map(({ category, synonym }, index) => (
          <li
            key={category.id}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            aria-disabled={Boolean(barred(category))}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => pick(matches[index])}
          >
            <b>{spaced(category.name)}</b>
            {synonym && ` or ${spaced(synonym)}`}
            <small>{barred(category) || category.definition}</small>
          </li>
        ))}
      </ul>
      <p class="hint" role="status">
        {matches.length ? (
          <>
            <kbd>↑</kbd> <kbd>↓</kbd> choose, <kbd>Enter</kbd> picks, <kbd>Esc</kbd> cancels
          </>
        ) : (
          <>
            No category matches. Try another word, or press <kbd>Esc</kbd> to leave it out.
          </>
        )}
      </p>
      {onPropose && typed.trim() && !matches.length && (
        <Propose key={typed} name={typed} send={onPropose} />
      )}
    </div>
  );
}
