// The stretch of the clip that is in view, and where a time falls in it.

import { clamp } from "./format.js";

const NARROWEST_SECONDS = 0.2;
const THINNEST_PIXELS = 1.5;
const TICK_PIXELS = 70;
const TICK_STEPS = [
  0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600,
];

export class Viewport {
  constructor(duration = 1, width = 1) {
    Object.assign(this, { duration, width, start: 0, end: duration });
  }

  get length() {
    return this.end - this.start;
  }

  get zoomed() {
    return this.length < this.duration - 1e-6;
  }

  x(time) {
    return ((time - this.start) / this.length) * this.width;
  }

  time(x) {
    return this.start + (x / this.width) * this.length;
  }

  holds(time) {
    return this.start <= time && time <= this.end;
  }

  /** An interval's left and right pixels: never too thin to see, and null when out of view. */
  pixels(start, end) {
    if (end < this.start || start > this.end) return null;
    const left = Math.max(this.x(start), -8);
    return [left, clamp(this.x(end), left + THINNEST_PIXELS, this.width + 8)];
  }

  show(start, end) {
    const length = Math.min(Math.max(end - start, NARROWEST_SECONDS), this.duration);
    this.start = clamp((start + end - length) / 2, 0, this.duration - length);
    this.end = this.start + length;
  }

  pan(seconds) {
    this.show(this.start + seconds, this.end + seconds);
  }

  zoom(factor, around) {
    const scale = Math.max(1 / factor, NARROWEST_SECONDS / this.length);
    this.show(around - (around - this.start) * scale, around + (this.end - around) * scale);
  }

  /** Round times, and how many decimal places tell them apart. */
  ticks() {
    const least = (this.length * TICK_PIXELS) / this.width;
    const step = TICK_STEPS.find((seconds) => seconds >= least) ?? 3600 * Math.ceil(least / 3600);
    const times = [];
    for (let n = Math.ceil(this.start / step - 1e-9); n * step <= this.end + 1e-9; n++)
      times.push(n * step);
    return { times, places: step < 0.1 ? 2 : step < 1 ? 1 : 0 };
  }
}
