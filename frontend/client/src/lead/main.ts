import { submit } from "./forms";
import { keepFresh } from "./live";
import { pressByKey } from "./shortcuts";
import { toast } from "./toast";
import { startUploader } from "./upload";

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || !event.target.dataset.api) return;
  event.preventDefault();
  void submit(event.target);
});

document.addEventListener("click", (event) => {
  const field = (event.target as Element)
    .closest("[data-copy]")
    ?.parentElement?.querySelector("input");
  if (!field) return;
  field.select();
  // navigator.clipboard does not exist over plain HTTP.
  toast(document.execCommand("copy") ? "Copied." : "Press Ctrl+C to copy it.");
});

/** `data-picks` lists the rules that the server picks for 1, 2, 3… people. */
function suggestRules(people: HTMLInputElement): void {
  const picks = people.dataset.picks!.split(" ");
  const picked = picks[Math.min(Number(people.value), picks.length) - 1];
  const choice = document.querySelector<HTMLInputElement>(`[name=rules][value="${picked}"]`);
  if (choice) choice.checked = true;
}

const people = document.querySelector<HTMLInputElement>("[data-picks]");
if (people) {
  suggestRules(people);
  people.addEventListener("input", () => suggestRules(people));
}

const uploader = document.querySelector<HTMLElement>("[data-upload]");
if (uploader) startUploader(uploader);

document.addEventListener("keydown", pressByKey);

keepFresh();
