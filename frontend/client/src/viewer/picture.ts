import type { Box, Size } from "../geometry/plane";

/** `source` may have fewer pixels than the photo. The viewer then fetches detail from `url`. */
export type Picture = Size & { source: CanvasImageSource; url?: string };

/** The longest sides that the server offers. */
const SIZES = [400, 800, 1200, 1600, 2400, 4000];
/** A first copy any larger would keep the worker waiting for what a zoom fetches anyway. */
const LARGEST_FIRST_COPY = 2400;

export const sizeFor = (pixels: number) => SIZES.find((size) => size >= pixels) ?? SIZES.at(-1)!;

async function decoded(url: string, signal?: AbortSignal): Promise<ImageBitmap> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`The photo did not load (${response.status}).`);
  return createImageBitmap(await response.blob());
}

/** Fetch and decode a copy of the photo that is large enough to fill the window. */
export async function loadPicture(image: Size & { url: string }): Promise<Picture> {
  const { url, width, height } = image;
  const longest = Math.max(width, height);
  const shown = longest * Math.min(innerWidth / width, innerHeight / height) * devicePixelRatio;
  const size = sizeFor(Math.min(shown, LARGEST_FIRST_COPY));
  return {
    url,
    width,
    height,
    source: await decoded(longest > size ? `${url}?size=${size}` : url),
  };
}

/** A piece of the photo, whose box is in whole pixels and within the photo. */
export const loadPiece = (url: string, box: Box, size: number, signal?: AbortSignal) =>
  decoded(`${url}?size=${size}&crop=${[box.x, box.y, box.width, box.height]}`, signal);
