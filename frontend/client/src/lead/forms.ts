/**
 * Sends forms to the REST API, so that pages have no write path of their own.
 *
 * `data-api` is the method, and `action` the route. `data-confirm` asks first. On success the page goes to
 * `data-then`, or else refreshes its live parts and says `data-done`. Both can quote the reply, as in `{id}`.
 * A form is emptied after a POST, unless it has `data-keep`.
 * A field with `data-reply` shows that part of the reply.
 */

import { call, messageOf, type Reply } from "./api";
import { refresh } from "./live";
import { toast } from "./toast";

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

export async function submit(form: HTMLFormElement): Promise<void> {
  const { api = "POST", confirm: question, then, done } = form.dataset;
  if (form.ariaBusy || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  form.querySelector("[role=alert]")?.remove();
  try {
    const body = form.enctype === "multipart/form-data" ? new FormData(form) : valuesOf(form);
    const reply = await call(api, form.action, body);
    if (then) return location.assign(quote(then, reply));
    if (api === "POST" && !("keep" in form.dataset)) form.reset();
    reveal(reply);
    await refresh().catch(() => location.reload());
    if (done) toast(quote(done, reply));
  } catch (error) {
    const alert = Object.assign(document.createElement("p"), {
      className: "notice bad",
      role: "alert",
    });
    alert.textContent = messageOf(error);
    form.append(alert);
    alert.scrollIntoView({ block: "nearest" });
  } finally {
    form.ariaBusy = null;
  }
}

/** A field named `a.b` goes to `{a: {b: …}}`. */
function valuesOf(form: HTMLFormElement): Reply {
  const values: Reply = {};
  for (const field of form.querySelectorAll<Field>(
    "[name]:not([type=radio]), [type=radio]:checked",
  )) {
    const [name = "", inner] = field.name.split(".");
    const group = inner ? ((values[name] ??= {}) as Reply) : values;
    group[inner ?? name] = valueOf(field);
  }
  return values;
}

function valueOf(field: Field): unknown {
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked;
  if (field.type === "number") return field.value ? Number(field.value) : undefined;
  if (field.dataset.as === "json") return field.value ? JSON.parse(field.value) : undefined;
  if (field.dataset.as === "lines") return field.value.split("\n").filter((line) => line.trim());
  return field.value;
}

function quote(text: string, reply: Reply): string {
  return text.replace(/\{(\w+)\}/g, (_, key: string) => String(reply[key]));
}

function reveal(reply: Reply): void {
  for (const field of document.querySelectorAll<HTMLInputElement>("[data-reply]")) {
    const value = reply[field.dataset.reply ?? ""];
    if (typeof value !== "string") continue;
    field.value = value;
    field.closest("[hidden]")?.removeAttribute("hidden");
    field.select();
  }
}
