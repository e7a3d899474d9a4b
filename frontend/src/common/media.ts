const MAX_POLL_INTERVAL_MS = 100;
const TOLERANCE_MS = 2;

/**
 * Run `callback` when `audio` reaches `time` (seconds), and return a function that cancels it.
 * This uses a timer because `timeupdate` fires only at 4 Hz, so the next word would be audible.
 */
export function scheduleAtMediaTime(
  audio: HTMLMediaElement,
  time: number,
  callback: () => void,
): () => void {
  let timerId = 0;
  const checkTime = () => {
    const remainingMs = ((time - audio.currentTime) / audio.playbackRate) * 1000;
    if (!audio.seeking && (remainingMs <= TOLERANCE_MS || audio.ended)) callback();
    else timerId = window.setTimeout(checkTime, Math.min(remainingMs, MAX_POLL_INTERVAL_MS));
  };
  timerId = window.setTimeout(checkTime);
  return () => clearTimeout(timerId);
}
