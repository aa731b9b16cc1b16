// Times a redraw from inside the page: from the last key or click to the first frame painted after
// the script has finished and the main area has changed for the last time. The floor is held to its
// chart alone, since a bare page's script ends well after that is drawn.
(() => {
  const QUIET_MS = 350;
  let acted = 0, changed = 0, ran = false;

  for (const type of ["keydown", "pointerup"]) {
    addEventListener(type, (event) => { acted = event.timeStamp; ran = false; }, true);
  }
  const running = () => !document.querySelector('[data-test-script-state="notRunning"]');
  const note = () => requestAnimationFrame(() => { changed = performance.now(); });
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };

  new MutationObserver((records) => {
    ran ||= running();
    const within = (node, selector) => (node.closest ? node : node.parentElement)?.closest(selector);
    const matters = ({ target, attributeName }) => window.isFloor
      ? within(target, ".js-plotly-plot")
      : attributeName === "data-test-script-state" ||
        // A table's text for screen readers is updated on a timer, long after its canvas is drawn.
        (within(target, '[data-testid="stMainBlockContainer"]') && !within(target, "canvas"));
    if (records.some(matters)) note();
  }).observe(document, everything);

  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    new MutationObserver(note).observe(root, everything);
    return root;
  };

  // Resolves to seconds, or to null if the control asked nothing of the server.
  window.redrawTime = () => new Promise((resolve) => {
    const timer = setInterval(() => {
      if (running() || performance.now() - Math.max(changed, acted) < QUIET_MS) return;
      clearInterval(timer);
      resolve(ran ? (changed - acted) / 1000 : null);
    }, 50);
  });
})();
