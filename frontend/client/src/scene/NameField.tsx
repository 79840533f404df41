import type { Ref } from "preact";
import { useId, useState } from "preact/hooks";

export type Suggestion = { name: string; stuff?: boolean; detail: string };

type Props = {
  field: Ref<HTMLInputElement>;
  name: string;
  suggest: (typed: string) => Suggestion[];
  /** `isFirst` is true for the first letter since the field took the focus. */
  onType: (name: string, isFirst: boolean) => void;
  onDone: (picked?: Suggestion) => void;
};

const LONGEST_NAME = 100;

/** Free text. Enter keeps what was typed, unless a suggestion was chosen with the arrow keys. */
export function NameField({ field, name, suggest, onType, onDone }: Props) {
  const id = useId();
  const [state, setState] = useState<"idle" | "focused" | "typing">("idle");
  const [active, setActive] = useState(-1);
  const matches = state === "idle" ? [] : suggest(name);

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    if (event.key === "ArrowDown") setActive(Math.min(active + 1, matches.length - 1));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, -1));
    else if (event.key === "Enter") onDone(matches[active]);
    else if (event.key === "Escape") (event.target as HTMLElement).blur();
    else return;
    event.preventDefault();
  }

  return (
    <div class="picker floating">
      <input
        ref={field}
        type="text"
        role="combobox"
        aria-label="Name the region"
        placeholder="Name it, then press Enter"
        autocomplete="off"
        spellcheck={false}
        maxLength={LONGEST_NAME}
        aria-autocomplete="list"
        aria-expanded={matches.length > 0}
        aria-controls={id}
        aria-activedescendant={matches[active] ? `${id}-${active}` : undefined}
        value={name}
        onFocus={() => setState("focused")}
        onBlur={() => setState("idle")}
        onInput={(event) => {
          onType(event.currentTarget.value, state !== "typing");
          setState("typing");
          setActive(-1);
        }}
        onKeyDown={onKeyDown}
      />
      <ul id={id} role="listbox" aria-label="Suggested names" hidden={!matches.length}>
        {matches.map((match, index) => (
          <li
            key={match.name}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => onDone(match)}
          >
            <b>{match.name}</b>
            <small>{match.detail}</small>
          </li>
        ))}
      </ul>
    </div>
  );
}
