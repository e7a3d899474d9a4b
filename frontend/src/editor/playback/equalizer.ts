import { requireElement } from "../../common/dom";
import { persistSetting } from "../../common/settings";

// `name` is the slider's name, under which its value is stored.
const BANDS = [
  { name: "bass", type: "lowshelf", frequency: 200 },
  { name: "middle", type: "peaking", frequency: 800 },
  { name: "clarity", type: "peaking", frequency: 2500 },
  { name: "treble", type: "highshelf", frequency: 5000 },
] as const;

interface AudioGraph {
  /** One for each of BANDS. */
  filters: BiquadFilterNode[];
  gainNode: GainNode;
}

/** Apply to `audio` the band gains and volume boost, in decibels, of the sliders in `form`. */
export function initEqualizer(audio: HTMLAudioElement, form: HTMLFormElement): void {
  const getSlider = (name: string) => requireElement(`[name=${name}]`, HTMLInputElement, form);
  const boostSlider = getSlider("boost");
  const sliders = [...BANDS.map((band) => getSlider(band.name)), boostSlider];
  let context: AudioContext | undefined;
  let graph: AudioGraph | undefined;

  function applyGains() {
    for (const { valueAsNumber: decibels, nextElementSibling: output } of sliders) {
      if (output) output.textContent = `${decibels > 0 ? "+" : ""}${decibels} dB`;
    }
    if (!graph) return;
    graph.filters.forEach(
      (filter, index) => (filter.gain.value = sliders[index]?.valueAsNumber ?? 0),
    );
    graph.gainNode.gain.value = 10 ** (boostSlider.valueAsNumber / 20);
  }

  // Safari starts a context only in a user gesture, also after a phone call has interrupted it.
  function startContext() {
    // Avoid Web Audio while all gains are 0, since phones mute it when the screen locks.
    const isNeeded = sliders.some((slider) => slider.valueAsNumber);
    if (isNeeded && navigator.userActivation.isActive) context ??= new AudioContext();
    if (!context || (graph && context.state === "running")) return;
    const resumedContext = context;
    // A connected element is silent until its context runs, so the connection waits for that.
    context.resume().then(
      () => {
        graph ??= createAudioGraph(resumedContext, audio);
        applyGains();
      },
      // The next gesture retries.
      () => undefined,
    );
  }

  for (const slider of sliders) persistSetting(slider, applyGains);
  form.addEventListener("input", startContext);
  audio.addEventListener("play", startContext);
  for (const type of ["click", "keydown", "touchend"]) {
    document.addEventListener(type, startContext, { capture: true });
  }
  requireElement("[name=reset-sliders]", HTMLButtonElement, form).addEventListener("click", () => {
    for (const slider of sliders) {
      slider.value = "0";
      slider.dispatchEvent(new Event("input"));
    }
  });
}

function createAudioGraph(context: AudioContext, audio: HTMLAudioElement): AudioGraph {
  const filters = BANDS.map(
    ({ type, frequency }) => new BiquadFilterNode(context, { type, frequency, Q: 0.9 }),
  );
  const gainNode = new GainNode(context);
  const limiter = new DynamicsCompressorNode(context, { threshold: -3, knee: 0, ratio: 20 });
  let lastNode: AudioNode = context.createMediaElementSource(audio);
  for (const node of [...filters, gainNode, limiter, context.destination]) {
    lastNode = lastNode.connect(node);
  }
  return { filters, gainNode };
}
