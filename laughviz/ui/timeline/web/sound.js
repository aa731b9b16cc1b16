// The waveform or spectrogram of what is in view. The server draws only that window, so a long
// recording is never loaded whole; the last picture is stretched until the next arrives.

import { clamp } from "./format.js";

const SETTLE_MS = 90;
const MOST_COLUMNS = 2048;

export class SoundPicture {
  constructor(canvas, failed) {
    Object.assign(this, { canvas, failed, mode: "waveform", tile: null, wanted: "" });
  }

  draw(source, view) {
    const url = source?.[`${this.mode}_url`];
    if (this.tile?.url !== url) this.tile = null;
    if (!url) return this.stop();
    const columns = clamp(Math.round(view.width * devicePixelRatio), 1, MOST_COLUMNS);
    const wanted = `${url}?start=${view.start.toFixed(4)}&end=${view.end.toFixed(4)}&columns=${columns}`;
    if (wanted !== this.wanted) {
      this.stop();
      this.wanted = wanted;
      const tile = { url, start: view.start, end: view.end };
      this.timer = setTimeout(() => this.fetch(tile, view), this.tile ? SETTLE_MS : 0);
    }
    this.paint(view);
  }

  stop() {
    clearTimeout(this.timer);
    this.request?.abort();
    this.wanted = "";
  }

  async fetch(tile, view) {
    const { signal } = (this.request = new AbortController());
    try {
      const response = await fetch(this.wanted, { signal });
      if (!response.ok) return this.failed((await response.json()).message);
      const picture =
        this.mode === "waveform"
          ? { shape: await response.json() }
          : { image: await createImageBitmap(await response.blob()) };
      if (signal.aborted) return;
      this.tile = { ...tile, ...picture };
      this.paint(view);
    } catch {
      if (!signal.aborted) this.failed("The sound could not be fetched. Is the app still running?");
    }
  }

  paint(view) {
    const { canvas, tile } = this,
      pen = canvas.getContext("2d");
    canvas.width = view.width * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    canvas.dataset.shows = tile ? this.mode : "";
    if (!tile) return;
    const left = view.x(tile.start) * devicePixelRatio,
      width = view.x(tile.end) * devicePixelRatio - left;
    if (tile.image) return pen.drawImage(tile.image, left, 0, width, canvas.height);
    const { low, high, rms, peak } = tile.shape,
      middle = canvas.height / 2;
    const scale = (middle - 1) / (peak || 1),
      step = width / low.length;
    pen.fillStyle = getComputedStyle(canvas).color;
    for (const [above, below, opacity] of [
      [high, low, 0.33],
      [rms, rms.map((level) => -level), 0.5],
    ]) {
      pen.globalAlpha = opacity;
      pen.beginPath();
      above.forEach((level, n) =>
        pen.lineTo(left + (n + 0.5) * step, middle - level * scale - 0.5),
      );
      for (let n = below.length; n--;)
        pen.lineTo(left + (n + 0.5) * step, middle - below[n] * scale + 0.5);
      pen.fill();
    }
  }
}
