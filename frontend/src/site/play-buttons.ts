import { scheduleAtMediaTime } from "../common/media";

/** Make a button play the URL in `data-play` from `data-start` to `data-end`, one at a time. */
export function initPlayButtons(): void {
  const audio = new Audio();
  let activeButton: HTMLElement | undefined;
  let cancelScheduledStop: (() => void) | undefined;

  function stopPlayback() {
    cancelScheduledStop?.();
    audio.pause();
    activeButton?.setAttribute("aria-pressed", "false");
    activeButton = undefined;
  }

  function handleAudioError() {
    activeButton?.setAttribute("title", gettext("The sound could not be loaded."));
    activeButton?.classList.add("failed");
    stopPlayback();
  }

  function startPlayback(button: HTMLElement) {
    const { play: url = "", start, end } = button.dataset;
    if (audio.error || audio.getAttribute("src") !== url) audio.src = url;
    audio.currentTime = Number(start ?? 0);
    activeButton = button;
    button.classList.remove("failed");
    button.removeAttribute("title");
    button.setAttribute("aria-pressed", "true");
    cancelScheduledStop = scheduleAtMediaTime(audio, Number(end ?? Infinity), stopPlayback);
    // A pause during loading also rejects the promise. A real failure fires the `error` event.
    audio.play().catch(() => undefined);
  }

  audio.addEventListener("error", handleAudioError);
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest<HTMLElement>("[data-play]");
    if (!button) return;
    const wasActive = button === activeButton;
    stopPlayback();
    if (!wasActive) startPlayback(button);
  });
}
