/** Keeps a page current by fetching it again and swapping in its `[data-live]` parts. */

const EVERY_MS = 3000;
const LONGEST_MS = 15_000;
// On a project so large that the page is slow, polls thin out.
const REST_PER_WORK = 40;
const shown = new Map<string, string>();
let latest = 0;

export async function refresh(): Promise<void> {
  const turn = ++latest;
  const response = await fetch(location.href);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn !== latest) return;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh || fresh.outerHTML === shown.get(part.id)) continue;
    shown.set(part.id, fresh.outerHTML);
    const focused = counterpartOfFocus(part, fresh);
    part.replaceWith(fresh);
    focused?.focus({ preventScroll: true });
  }
}

/** Someone on the keyboard keeps their place, even when controls come or go above it. */
function counterpartOfFocus(part: Element, fresh: Element): HTMLElement | undefined {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement)) return undefined;
  const alike = (within: Element) =>
    controlsIn(within).filter((control) => targetOf(control) === targetOf(focused));
  return (
    alike(fresh)[alike(part).indexOf(focused)] ??
    controlsIn(fresh)[controlsIn(part).indexOf(focused)]
  );
}

function targetOf(control: HTMLElement): string | null | undefined {
  return control.getAttribute("href") ?? control.closest("form")?.getAttribute("action");
}

function controlsIn(part: Element): HTMLElement[] {
  return [...part.querySelectorAll<HTMLElement>("a, button, input")];
}

/** Polls for as long as a part says `data-live="poll"`. */
export function keepFresh(): void {
  for (const part of document.querySelectorAll("[data-live]")) shown.set(part.id, part.outerHTML);
  const poll = async () => {
    const started = performance.now();
    // A failed poll leaves the page as it is, and the next one tries again.
    if (!document.hidden && document.querySelector("[data-live=poll]"))
      await refresh().catch(() => {});
    const rest = REST_PER_WORK * (performance.now() - started);
    setTimeout(poll, Math.min(Math.max(EVERY_MS, rest), LONGEST_MS));
  };
  setTimeout(poll, EVERY_MS);
}
