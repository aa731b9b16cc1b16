// Times as text, and the two ways in which anything gets into the page.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** 7.85, or 1:07.85 and 1:01:07.85 in a clip that is long enough to need them. */
export function clock(time, duration, places = 2) {
  const rounded = Number(time.toFixed(places));
  if (duration < 100) return rounded.toFixed(places);
  const seconds = (rounded % 60).toFixed(places).padStart(places ? places + 3 : 2, "0");
  const minutes = Math.floor(rounded / 60);
  if (duration < 3600) return `${minutes}:${seconds}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${seconds}`;
}

export const unit = (duration) => (duration < 100 ? " s" : "");

export const signed = (seconds) =>
  `${seconds < -0.005 ? "−" : "+"}${Math.abs(seconds).toFixed(2)} s`;

/** Users' text goes through here. SVG is written as markup, and holds only numbers and our words. */
export function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

export function setMarkup(svg, markup) {
  if (svg.drawn !== markup) svg.innerHTML = svg.drawn = markup;
}

export const path = (className, outline, more = "") =>
  outline ? `<path class="${className}" d="${outline}" ${more}/>` : "";

/** The outline of a bar, with round corners where there is room for them. */
export function box(left, right, top, height, radius = 2.5) {
  const x = left.toFixed(1),
    r = Math.min(radius, height / 3);
  if (!r || right - left < 3 * r) return `M${x} ${top}H${right.toFixed(1)}v${height}H${x}z`;
  const turn = (dx, dy) => `a${r} ${r} 0 0 1 ${dx * r} ${dy * r}`;
  return (
    `M${x} ${top + r}${turn(1, -1)}H${(right - r).toFixed(1)}${turn(1, 1)}` +
    `v${height - 2 * r}${turn(-1, 1)}H${(left + r).toFixed(1)}${turn(-1, -1)}z`
  );
}
