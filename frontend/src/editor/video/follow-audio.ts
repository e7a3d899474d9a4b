/** During playback, a larger drift is corrected by a seek, and a smaller one by the speed. */
const MAX_PLAYING_DRIFT_SECONDS = 0.4;
const MAX_PAUSED_DRIFT_SECONDS = 0.02;
/** A change of speed can drop a frame, so correction starts and stops at different drifts. */
const CORRECTION_START_SECONDS = 0.06;
const CORRECTION_STOP_SECONDS = 0.02;
const CORRECTION_RATIO = 0.2;

/** Bring `video` closer to the time, speed and state of `audio`. Call it whenever they change. */
export function followAudio(video: HTMLMediaElement, audio: HTMLMediaElement): void {
  const isPlaying = !audio.paused && audio.readyState >= audio.HAVE_FUTURE_DATA;
  if (!isPlaying) video.pause();
  // In Low Power Mode iOS rejects this, and the seeks below show a few frames per second.
  else if (video.paused) video.play().catch(() => undefined);
  if (video.seeking) return;

  const { playbackRate, currentTime } = audio;
  const drift = video.currentTime - currentTime;
  const maxDrift = isPlaying ? MAX_PLAYING_DRIFT_SECONDS * playbackRate : MAX_PAUSED_DRIFT_SECONDS;
  const isCorrecting = video.playbackRate !== playbackRate;
  const tolerance = isCorrecting ? CORRECTION_STOP_SECONDS : CORRECTION_START_SECONDS;
  let rate = playbackRate;
  if (Math.abs(drift) > maxDrift) video.currentTime = currentTime;
  else if (Math.abs(drift) > tolerance) rate *= 1 - Math.sign(drift) * CORRECTION_RATIO;
  if (video.playbackRate !== rate) video.playbackRate = rate;
}
