// Seek the timeline's player to 3.6 s and play: when does the click sound, and which frame shows?
async () => {
  const until = async (condition) => {
    const deadline = performance.now() + 60000;
    while (!condition()) {
      if (performance.now() > deadline) throw Error(`Never: ${condition}`);
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
    return condition();
  };
  const timeline = await until(() =>
    [...document.querySelectorAll("div")]
      .map((host) => host.shadowRoot?.querySelector(".timeline"))
      .find(Boolean),
  );
  const media = timeline.querySelector("video");
  await until(() => media.readyState || timeline.textContent.includes("could not"));
  if (!media.readyState) throw Error(timeline.querySelector(".status").textContent);

  const graph = new AudioContext(),
    ear = new AnalyserNode(graph, { fftSize: 32768 });
  graph.createMediaElementSource(media).connect(ear).connect(graph.destination);
  media.currentTime = 3.6;
  await until(() => !media.seeking && media.readyState > 1);
  await media.play();

  const samples = new Float32Array(ear.fftSize),
    pen = document.createElement("canvas").getContext("2d"),
    found = { click: null, pictureAhead: null };
  await until(() => {
    const time = media.currentTime;
    ear.getFloatTimeDomainData(samples);
    const loud = samples.findIndex((sample) => Math.abs(sample) > 0.2);
    if (loud >= 0) found.click ??= time - (samples.length - loud) / graph.sampleRate;
    if (media.videoWidth && time > 4 && time < 4.9) {
      pen.drawImage(media, 0, 0); // a frame's grey is 50 times its time
      found.pictureAhead ??= pen.getImageData(9, 9, 1, 1).data[0] / 50 - time;
    }
    return time > 4.9 || media.ended;
  });
  return found;
}
