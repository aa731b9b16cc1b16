// Playback of one media element: all of it, or one stretch once or over and over.

export class Player {
  /** `moved` is called on each frame of playback, and `changed` when anything else has. */
  constructor(media, { moved, changed }) {
    Object.assign(this, {
      media,
      moved,
      changed,
      source: null,
      stretch: null,
      looping: false,
      problem: "",
      failures: 0,
    });
    for (const name of ["play", "pause", "loadedmetadata", "seeked"])
      media.addEventListener(name, changed);
    media.addEventListener("play", () => this.follow());
    // A hidden tab gets no frames, but must still stop at the end of a mark.
    media.addEventListener("timeupdate", () => this.keepInStretch());
    media.addEventListener("ended", () => {
      if (this.looping) return this.play(this.stretch);
      this.stretch = null;
      changed();
    });
    media.addEventListener("error", () => this.recover());
  }

  get playing() {
    return !this.media.paused;
  }

  get loading() {
    return Boolean(this.source) && !this.media.readyState && !this.problem;
  }

  get time() {
    return this.source ? this.media.currentTime : 0;
  }

  /** Another sound of the same clip carries on from where this one is. */
  load(source, { carryOn }) {
    if (source?.url === this.source?.url && carryOn) return;
    const { time, playing } = this;
    Object.assign(this, { source, problem: "", failures: 0 }, carryOn ? {} : { stretch: null });
    this.open(source?.url, carryOn ? { time, playing } : {});
  }

  open(url, { time, playing }) {
    const { media } = this;
    if (url) media.src = url;
    else media.removeAttribute("src");
    media.load();
    if (url && time) media.currentTime = time;
    if (url && playing) this.resume();
  }

  /** Play `{start, end}` from its start. */
  play(stretch) {
    if (!this.source) return;
    this.stretch = stretch;
    this.media.currentTime = stretch?.start ?? 0;
    this.resume();
  }

  resume() {
    // It is refused when a pause or another clip comes first; real errors have their own event.
    if (this.source) this.media.play().catch(() => {});
  }

  pause() {
    this.media.pause();
  }

  seek(time) {
    if (!this.source) return;
    if (this.stretch && (!this.looping || time < this.stretch.start || time >= this.stretch.end)) {
      Object.assign(this, { stretch: null, looping: false });
    }
    this.media.currentTime = time;
    this.changed();
  }

  setSpeed(speed) {
    this.media.playbackRate = this.media.defaultPlaybackRate = speed;
  }

  follow() {
    cancelAnimationFrame(this.frame);
    if (!this.playing) return;
    this.keepInStretch();
    this.moved();
    this.frame = requestAnimationFrame(() => this.follow());
  }

  keepInStretch() {
    const { stretch, media } = this;
    if (!stretch || !this.playing || media.currentTime < stretch.end) return;
    if (!this.looping) {
      this.stretch = null;
      media.pause();
    }
    media.currentTime = this.looping ? stretch.start : stretch.end;
  }

  /** The element only says that it failed. Unless the server says why, try the next form. */
  async recover() {
    const { source, media } = this,
      url = media.src;
    if (!source) return;
    const answer = await fetch(url, { headers: { Range: "bytes=0-0" } })
      .then((response) => (response.ok ? {} : response.json()))
      .catch(() => ({ message: "The sound could not be fetched. Is the app still running?" }));
    if (url !== media.src) return;
    const fallback = source.fallback_urls[this.failures++];
    if (fallback && !answer.message) this.open(fallback, this);
    else this.problem = answer.message ?? "This browser could not play the file.";
    this.changed();
  }
}
