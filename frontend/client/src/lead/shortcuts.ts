/** A key presses the control that names it in `aria-keyshortcuts`. */
export function pressByKey(event: KeyboardEvent): void {
  const typing = (event.target as Element).closest("input:not([type=checkbox]), textarea, select");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // While a form is being sent, the page still shows what was just decided.
  if (document.querySelector("form[aria-busy]")) return;
  const key = CSS.escape(event.key.toUpperCase());
  document.querySelector<HTMLElement>(`[aria-keyshortcuts="${key}"]`)?.click();
}
