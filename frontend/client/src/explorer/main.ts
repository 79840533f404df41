/** Ticks masks or images by mouse or keyboard, and hands their ids to the form of acts. */

const form = document.querySelector<HTMLFormElement>("form.acts");
const boxes = () => [...document.querySelectorAll<HTMLInputElement>("[data-pick]")];
/** Where a run made with Shift begins. */
let anchor: HTMLInputElement | undefined;

function showSelection(): void {
  if (!form || !("selection" in form.dataset)) return;
  const ids = boxes().flatMap((box) => (box.checked ? Number(box.dataset.pick) : []));
  form.querySelector<HTMLInputElement>("[data-as=json]")!.value = JSON.stringify(ids);
  const count = ids.length ? `${ids.length} selected` : "Select all";
  form.querySelector("[data-count]")!.textContent = count;
  const all = form.querySelector<HTMLInputElement>("[data-all]")!;
  all.checked = ids.length > 0 && ids.length === boxes().length;
  all.indeterminate = ids.length > 0 && !all.checked;
  for (const button of form.querySelectorAll<HTMLButtonElement>("button[value]"))
    button.disabled = !ids.length;
}

function tickRun(from: HTMLInputElement, to: HTMLInputElement, checked: boolean): void {
  const ends = [boxes().indexOf(from), boxes().indexOf(to)];
  for (const box of boxes().slice(Math.min(...ends), Math.max(...ends) + 1)) box.checked = checked;
}

document.addEventListener("click", ({ target, shiftKey }) => {
  const button = (target as Element).closest<HTMLButtonElement>("form.acts button[value]");
  if (button && form) {
    form.querySelector<HTMLInputElement>("[name=act]")!.value = button.value;
    form.dataset.confirm = button.dataset.ask ?? "";
  }
  if (!(target instanceof HTMLInputElement)) return;
  if ("all" in target.dataset) for (const box of boxes()) box.checked = target.checked;
  if ("pick" in target.dataset) {
    if (shiftKey && anchor?.isConnected) tickRun(anchor, target, target.checked);
    anchor = target;
  }
  showSelection();
});

document.addEventListener("keydown", (event) => {
  const all = boxes();
  const here = event.target as HTMLInputElement;
  const index = all.indexOf(here);
  if (!all.length || event.altKey || event.metaKey || event.ctrlKey) return;
  if (index < 0) {
    if (here === document.body && event.key === "ArrowRight") all[0]!.focus();
    return;
  }
  if (event.key === "Enter") here.parentElement!.querySelector("a")!.click();
  const top = all[0]!.getBoundingClientRect().top;
  const row = all.filter((box) => box.getBoundingClientRect().top === top).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row }[event.key];
  const next = step && all[index + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (event.shiftKey) tickRun(here, next, true);
  showSelection();
});

// After an act the form is emptied, and so is the selection.
form?.addEventListener("reset", () => {
  for (const box of boxes()) box.checked = false;
  setTimeout(showSelection);
});
// Going back restores the ticks.
addEventListener("pageshow", showSelection);
