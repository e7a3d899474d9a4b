import { requireElement } from "../../common/dom";
import type { Player } from "../playback/player";
import { ChunkFeed, fetchSuccessfully, type VideoStatus } from "./chunk-feed";
import { followAudio } from "./follow-audio";

const COLLAPSED_STORAGE_KEY = "doslova:video-collapsed";
const STATUS_POLL_INTERVAL_MS = 5000;

/** Shows the video at the player's time. It is silent: the audio element is the only clock. */
export class VideoPanel {
  private readonly video: HTMLVideoElement;
  private readonly notice: HTMLElement;
  private readonly toggleButton: HTMLButtonElement;
  private readonly url: string;
  private status: VideoStatus | undefined;
  private feed: ChunkFeed | undefined;
  /** Loading stops after an error, until the next status arrives. */
  private hasError = false;
  private isCollapsed = false;
  private pollTimerId = 0;

  constructor(
    private readonly element: HTMLElement,
    private readonly player: Player,
    private readonly storage: Storage | null = localStorage,
  ) {
    this.video = requireElement("video", HTMLVideoElement, element);
    this.notice = requireElement("p", HTMLElement, element);
    this.toggleButton = requireElement("button", HTMLButtonElement, element);
    this.url = element.dataset.url ?? "";
    const update = () => this.update();
    player.addEventListener("timeupdate", update);
    for (const type of ["playing", "waiting", "seeked", "ratechange"]) {
      player.audio.addEventListener(type, update);
    }
    // The editor reloads the audio when a restriction changes, and unloads it on losing access.
    for (const type of ["emptied", "loadstart"]) {
      player.audio.addEventListener(type, () => this.reload());
    }
    this.video.addEventListener("seeked", update);
    this.video.addEventListener("error", () => this.handleError());
    document.addEventListener("visibilitychange", update);
    this.toggleButton.addEventListener("mousedown", (event) => event.preventDefault());
    this.toggleButton.addEventListener("click", () => this.toggleCollapsed());
    this.setCollapsed(!!storage?.getItem(COLLAPSED_STORAGE_KEY));
    void this.pollStatus();
  }

  private toggleCollapsed(): void {
    this.setCollapsed(!this.isCollapsed);
    if (this.isCollapsed) this.storage?.setItem(COLLAPSED_STORAGE_KEY, "yes");
    else this.storage?.removeItem(COLLAPSED_STORAGE_KEY);
  }

  private setCollapsed(isCollapsed: boolean): void {
    this.isCollapsed = isCollapsed;
    this.element.classList.toggle("collapsed", isCollapsed);
    this.toggleButton.textContent = isCollapsed ? gettext("Show video") : gettext("Hide video");
    this.update();
  }

  private closeFeed(): void {
    this.feed?.close();
    this.feed = undefined;
  }

  private reload(): void {
    this.closeFeed();
    void this.pollStatus();
    this.update();
  }

  private async pollStatus(): Promise<void> {
    try {
      this.status = (await (await fetchSuccessfully(this.url)).json()) as VideoStatus;
      this.hasError = false;
    } catch {
      this.handleError();
      return;
    }
    const { state } = this.status;
    this.element.hidden = state === "none" || state === "unknown";
    if (state === "unknown" || state === "preparing") this.schedulePoll();
    this.update();
  }

  private schedulePoll(): void {
    clearTimeout(this.pollTimerId);
    this.pollTimerId = window.setTimeout(() => void this.pollStatus(), STATUS_POLL_INTERVAL_MS);
  }

  private handleError(): void {
    if (this.video.error) this.closeFeed();
    this.hasError = true;
    if (this.hasAudio) this.schedulePoll();
    this.update();
  }

  private get hasAudio(): boolean {
    return !!this.player.audio.getAttribute("src");
  }

  private update(): void {
    const { video, element } = this;
    const isActive = !element.hidden && !this.isCollapsed && !document.hidden && this.hasAudio;
    const notice = isActive ? this.loadChunks() : "";
    const hasPicture = notice === undefined;
    if (hasPicture) followAudio(video, this.player.audio);
    else video.pause();
    // A frame from another time would be misleading.
    video.classList.toggle("stale", !hasPicture);
    if (this.notice.textContent !== (notice ?? "")) this.notice.textContent = notice ?? "";
  }

  /** Load the current chunk and then the next. Return a notice unless the current one is loaded. */
  private loadChunks(): string | undefined {
    const { status, hasError, player } = this;
    const errorNotice = hasError ? gettext("The video could not be loaded.") : "";
    if (!status) return errorNotice;
    const time = Math.min(player.currentTime, player.duration - 0.001);
    const index = Math.max(0, Math.floor(time / status.chunk_seconds));
    if (index >= status.chunk_count) {
      return status.state === "failed"
        ? gettext("The video could not be prepared.")
        : gettext("The video is being prepared. You can work with the sound meanwhile.");
    }
    if (hasError && !this.feed) return errorNotice;
    const feed = (this.feed ??= ChunkFeed.create(this.video, this.url, status));
    if (!feed) return gettext("This browser cannot show the video.");
    const missingIndex = [index, index + 1].find(
      (candidate) => candidate < status.chunk_count && !feed.hasChunk(candidate),
    );
    if (missingIndex !== undefined && !feed.isLoading && !hasError) {
      feed.loadChunk(missingIndex).then(
        () => this.update(),
        () => feed === this.feed && this.handleError(),
      );
    }
    return missingIndex === index ? errorNotice : undefined;
  }
}
