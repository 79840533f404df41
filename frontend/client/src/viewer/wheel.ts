import type { Point } from "../geometry/plane";
import { display } from "./display";

const LINE_PIXELS = 33;
/** A wheel's notch is at least this long, whereas a swipe starts with a few pixels. */
const NOTCH_PIXELS = 40;
/** On a Mac, a slow notch is this odd length. */
const MAC_NOTCH = 4.000244140625;
const BURST_GAP_MS = 250;

/** Tells a wheel, which zooms, from two fingers on a trackpad, which pan. Browsers do not say which. */
export class Scrolling {
  private lastAt = -Infinity;
  private isSwipe = false;

  read(event: WheelEvent): { zoom: number } | { pan: Point } {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    const isSmall = unit === 1 && Math.abs(dy) < NOTCH_PIXELS;
    // A pinch arrives as a wheel with Ctrl held, in much smaller steps.
    if (event.ctrlKey || event.metaKey) return { zoom: Math.exp(-dy * (isSmall ? 0.01 : 0.002)) };

    // A swipe speeds up, so it is judged by its start.
    if (dx || event.timeStamp - this.lastAt > BURST_GAP_MS) {
      this.isSwipe = dx !== 0 || (isSmall && dy % MAC_NOTCH !== 0);
    }
    this.lastAt = event.timeStamp;
    const { scrolling } = display();
    const pans = scrolling === "auto" ? this.isSwipe : scrolling === "pan";
    return pans ? { pan: [-dx, -dy] } : { zoom: Math.exp(-dy * 0.002) };
  }
}
