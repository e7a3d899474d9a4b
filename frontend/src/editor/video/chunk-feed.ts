/** The response of `/r/ID/video`. */
export interface VideoStatus {
  state: "none" | "unknown" | "preparing" | "ready" | "failed";
  /** The chunks with lower indexes can be requested. */
  chunk_count: number;
  chunk_seconds: number;
  media_type: string;
}

const REQUEST_TIMEOUT_MS = 30_000;
const BUFFER_TOLERANCE_SECONDS = 0.2;
/** Longer than any recording. */
const MAX_DURATION_SECONDS = 25 * 3600;

/** An iPhone has only `ManagedMediaSource`, and only from iOS 17.1. */
const { MediaSource: StandardMediaSource, ManagedMediaSource } = globalThis as Partial<
  Record<"MediaSource" | "ManagedMediaSource", typeof MediaSource>
>;
const MediaSourceClass = StandardMediaSource ?? ManagedMediaSource;

/** Fetch `url`. Throws unless the response is successful. */
export async function fetchSuccessfully(url: string): Promise<Response> {
  const response = await fetch(url, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
  if (!response.ok) throw new Error(`GET ${url} returned status ${response.status}.`);
  return response;
}

const waitForEvent = (target: EventTarget, type: string) =>
  new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

/** Loads chunks into a video element, with Media Source Extensions. */
export class ChunkFeed {
  /** Whether a call of `loadChunk` is in progress. */
  isLoading = false;
  private sourceBuffer: SourceBuffer | undefined;
  private readonly opened: Promise<unknown>;

  /** Return undefined if the browser cannot play `status.media_type`. */
  static create(video: HTMLVideoElement, url: string, status: VideoStatus): ChunkFeed | undefined {
    if (!MediaSourceClass?.isTypeSupported(status.media_type)) return undefined;
    return new ChunkFeed(video, url, status, new MediaSourceClass());
  }

  private constructor(
    private readonly video: HTMLVideoElement,
    private readonly url: string,
    private readonly format: Pick<VideoStatus, "chunk_seconds" | "media_type">,
    private readonly mediaSource: MediaSource,
  ) {
    this.opened = waitForEvent(mediaSource, "sourceopen");
    // A ManagedMediaSource does not open unless AirPlay is disabled.
    video.disableRemotePlayback = true;
    video.src = URL.createObjectURL(mediaSource);
  }

  /** The browser may evict a chunk at any time, so this asks it. */
  hasChunk(index: number): boolean {
    const { buffered } = this.video;
    const start = index * this.format.chunk_seconds + BUFFER_TOLERANCE_SECONDS;
    const end = (index + 1) * this.format.chunk_seconds - BUFFER_TOLERANCE_SECONDS;
    return Array.from({ length: buffered.length }).some(
      (_, range) => buffered.start(range) <= start && end <= buffered.end(range),
    );
  }

  async loadChunk(index: number): Promise<void> {
    this.isLoading = true;
    try {
      const data = await (await fetchSuccessfully(`${this.url}/${index}`)).arrayBuffer();
      await this.opened;
      const sourceBuffer = (this.sourceBuffer ??= this.createSourceBuffer());
      sourceBuffer.timestampOffset = index * this.format.chunk_seconds;
      sourceBuffer.appendBuffer(data);
      await waitForEvent(sourceBuffer, "updateend");
      if (!this.hasChunk(index)) throw new Error(`The browser did not buffer chunk ${index}.`);
    } finally {
      this.isLoading = false;
    }
  }

  /** Discard every loaded frame, including the one on screen. */
  close(): void {
    URL.revokeObjectURL(this.video.src);
    this.video.removeAttribute("src");
    this.video.load();
  }

  private createSourceBuffer(): SourceBuffer {
    // Without a finite duration, a browser treats the video as a live stream.
    this.mediaSource.duration = MAX_DURATION_SECONDS;
    return this.mediaSource.addSourceBuffer(this.format.media_type);
  }
}
