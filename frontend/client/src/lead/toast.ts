let timer: number | undefined;

export function toast(message: string): void {
  const box = document.querySelector(".toast");
  if (!box) return;
  box.textContent = message;
  clearTimeout(timer);
  timer = window.setTimeout(() => (box.textContent = ""), 6000);
}
