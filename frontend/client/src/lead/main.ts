import { submit } from "./forms";
import { keepFresh } from "./live";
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
function showPickedRules(people: HTMLInputElement): void {
  const picks = people.dataset.picks!.split(" ");
  const picked = picks[Math.min(Number(people.value), picks.length) - 1];
  for (const card of document.querySelectorAll<HTMLElement>("[data-rules]")) {
    card.ariaCurrent = String(card.dataset.rules === picked);
    card.querySelector<HTMLElement>(".badge")!.hidden = card.dataset.rules !== picked;
  }
}

const people = document.querySelector<HTMLInputElement>("[data-picks]");
if (people) {
  showPickedRules(people);
  people.addEventListener("input", () => showPickedRules(people));
}

const uploader = document.querySelector<HTMLElement>("[data-upload]");
if (uploader) startUploader(uploader);

keepFresh();
