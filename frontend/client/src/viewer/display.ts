/** How this worker likes photos shown. The numbers are factors, so 1 changes nothing. */
export type Display = {
  opacity: number;
  brightness: number;
  contrast: number;
  scrolling: "auto" | "zoom" | "pan";
};

export const USUAL: Display = { opacity: 1, brightness: 1, contrast: 1, scrolling: "auto" };
const KEY = "crowdmask:display";

let current: Display | undefined;

export const display = (): Display =>
  (current ??= { ...USUAL, ...JSON.parse(localStorage.getItem(KEY) ?? "{}") } as Display);

export function adjustDisplay(changes: Partial<Display>) {
  current = { ...display(), ...changes };
  localStorage.setItem(KEY, JSON.stringify(current));
}

/** Brightness and contrast, as a CSS filter. */
export function photoFilter(): string {
  const { brightness, contrast } = display();
  return brightness === 1 && contrast === 1
    ? "none"
    : `brightness(${brightness}) contrast(${contrast})`;
}
