import { scheduleAtMediaTime } from "../../common/media";
import type { TimeRange } from "../model/types";

const RESUME_REWIND_SECONDS = 1.5;
const RANGE_END_TOLERANCE_SECONDS = 0.05;
const LOOP_DELAY_MS = 700;

/**
 * Wraps an audio element with range playback and looping. It dispatches "timeupdate" whenever the
 * time changes (each frame during playback), "seek" on a seek or play, and "statechange" otherwise.
 */
export class Player extends EventTarget {
  /** Also true during the delay between two iterations of a loop. */
  isPlaying = false;
  /** The range at whose end playback stops or loops. */
  activeRange: TimeRange | undefined;
  isLooping = false;
  private isPausedForTyping = false;
  private shouldRewind = false;
  private animationFrameId = 0;
  private cancelTimer: () => void = () => undefined;

  constructor(
    readonly audio: HTMLAudioElement,
    public duration: number,
  ) {
    super();
    // Headphone buttons and the system's media keys act on the element directly.
    audio.addEventListener("play", () => !audio.paused && this.setPlaying(true));
    audio.addEventListener("pause", () => {
      const rangeEnd = this.activeRange?.end ?? Infinity;
      const isAtEnd = audio.ended || this.currentTime >= rangeEnd - RANGE_END_TOLERANCE_SECONDS;
      if (audio.paused && !(this.isLooping && isAtEnd)) this.setPlaying(false);
    });
    audio.addEventListener("error", () => this.setPlaying(false));
    audio.addEventListener("timeupdate", () => this.emitEvent("timeupdate"));
  }

  get currentTime(): number {
    return this.audio.currentTime;
  }

  /** Seek to `time` in seconds, and clear the active range unless it contains `time`. */
  seekTo(time: number): void {
    const range = this.activeRange;
    if (range && (time < range.start || time >= range.end)) this.setActiveRange(undefined, false);
    this.setCurrentTime(time);
    if (this.isPlaying) this.startPlayback();
    this.emitEvent("seek");
  }

  play(): void {
    const { start, end } = this.activeRange ?? { start: 0, end: Infinity };
    if (this.audio.ended || this.currentTime >= end) this.setCurrentTime(start);
    else if (this.shouldRewind) {
      this.setCurrentTime(Math.max(start, this.currentTime - RESUME_REWIND_SECONDS));
    }
    this.startPlayback();
    this.emitEvent("seek");
  }

  pause(): void {
    this.isPausedForTyping = false;
    this.cancelTimer();
    this.audio.pause();
    this.shouldRewind ||= this.isPlaying;
    this.setPlaying(false);
  }

  togglePlayback(): void {
    if (this.isPlaying) this.pause();
    else this.play();
  }

  pauseForTyping(): void {
    if (!this.isPlaying) return;
    this.pause();
    this.isPausedForTyping = true;
  }

  /** Resume only if `pauseForTyping` paused playback. */
  resumeAfterTyping(): void {
    if (this.isPausedForTyping) this.play();
  }

  playRange({ start, end }: TimeRange, isLooping = false): void {
    this.setActiveRange({ start, end }, isLooping);
    this.setCurrentTime(start);
    this.play();
  }

  /** Drop all buffered audio and load `url`, or nothing if it is empty. The time is retained. */
  setSource(url: string): void {
    const { audio, currentTime, isPlaying } = this;
    this.cancelTimer();
    if (url) audio.src = url;
    else audio.removeAttribute("src");
    audio.load();
    audio.currentTime = currentTime;
    if (isPlaying && url) this.startPlayback();
    else this.setPlaying(false);
  }

  /** Clear the active range, so that playback continues past its end. */
  stopLooping(): void {
    this.setActiveRange(undefined, false);
    if (this.isPlaying) this.startPlayback();
  }

  private startPlayback(): void {
    const { audio, activeRange: range, currentTime } = this;
    if (!audio.getAttribute("src")) return;
    if (audio.error) {
      audio.load();
      this.setCurrentTime(currentTime);
    }
    this.cancelTimer();
    if (range) {
      this.cancelTimer = scheduleAtMediaTime(audio, range.end, () => this.handleRangeEnd(range));
    }
    this.isPausedForTyping = this.shouldRewind = false;
    this.setPlaying(true);
    // The browser's autoplay policy may reject this before the first click on the page.
    audio.play().catch(() => audio.paused && this.setPlaying(false));
  }

  private handleRangeEnd(range: TimeRange): void {
    this.audio.pause();
    if (this.isLooping) {
      const timerId = setTimeout(() => {
        this.setCurrentTime(range.start);
        this.startPlayback();
      }, LOOP_DELAY_MS);
      this.cancelTimer = () => clearTimeout(timerId);
    } else {
      this.setActiveRange(undefined, false);
      this.setPlaying(false);
    }
  }

  private setCurrentTime(time: number): void {
    this.audio.currentTime = Math.max(0, Math.min(time, this.duration || time));
    this.shouldRewind = false;
    this.emitEvent("timeupdate");
  }

  private setActiveRange(range: TimeRange | undefined, isLooping: boolean): void {
    this.cancelTimer();
    this.activeRange = range;
    this.isLooping = isLooping;
    this.emitEvent("statechange");
  }

  private setPlaying(isPlaying: boolean): void {
    this.isPlaying = isPlaying;
    cancelAnimationFrame(this.animationFrameId);
    const handleFrame = () => {
      if (this.isPlaying) this.animationFrameId = requestAnimationFrame(handleFrame);
      this.emitEvent("timeupdate");
    };
    handleFrame();
    this.emitEvent("statechange");
  }

  private emitEvent(type: "timeupdate" | "seek" | "statechange"): void {
    this.dispatchEvent(new Event(type));
  }
}
