import type { Draft } from "../model/drafts/draft";
import type { DraftStore } from "../model/drafts/draft-store";
import { ApiError, isPermanentError } from "./client";
import * as api from "./endpoints";

/** Uploads this tab's drafts, and downloads those of the user's other tabs and devices. */
export class DraftSync {
  /** Set to download the server's list in the next `syncDrafts`. */
  isListStale = true;
  /** The server's error message for each draft that it will not store. */
  private uploadErrors = new WeakMap<Draft, string>();
  private retryTimeMs = 0;
  private hasUploaded = false;

  constructor(
    private readonly recording: api.Recording,
    private readonly store: DraftStore,
  ) {}

  /** Why some unsaved text is stored only in this browser. */
  get uploadError(): string | undefined {
    const drafts = this.store.getPendingDrafts().filter(({ content }) => content);
    return drafts.map((draft) => this.uploadErrors.get(draft)).find(Boolean);
  }

  /** Return whether the transcript may need an update. A later call retries a transient error. */
  async syncDrafts(): Promise<boolean> {
    if (Date.now() < this.retryTimeMs) return false;
    let hasChanges = false;
    try {
      if (this.isListStale) {
        this.isListStale = false;
        this.store.mergeServerList(await api.listDrafts(this.recording));
        this.uploadErrors = new WeakMap();
        hasChanges = true;
      }
      for (const draft of this.store.getPendingDrafts()) {
        hasChanges = (await this.uploadDraft(draft)) || hasChanges;
      }
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.isListStale = true;
      this.retryTimeMs = Date.now() + error.retryAfterSeconds * 1000;
    }
    return hasChanges;
  }

  /** Start all pending uploads at once, since the page may be closing. */
  flushUploads(): void {
    // Concurrent first requests of a guest would each create a separate guest account.
    if (!this.recording.user && !this.hasUploaded) return;
    for (const draft of this.store.getPendingDrafts()) {
      // A failed upload remains pending.
      this.uploadDraft(draft, true).catch(() => undefined);
    }
  }

  /** Return whether the server's state differs from `draft`. */
  private async uploadDraft(draft: Draft, keepalive = false): Promise<boolean> {
    const { store, recording } = this;
    if (!store.isPending(draft) || this.uploadErrors.has(draft)) return false;
    store.markPublished(draft);
    try {
      const serverDraft = await api.saveDraft(recording, draft, keepalive);
      this.hasUploaded = true;
      store.mergeServerDraft(serverDraft, serverDraft.restricted);
      return serverDraft.version !== draft.version || !serverDraft.content !== !draft.content;
    } catch (error) {
      if (!isPermanentError(error)) throw error;
      this.uploadErrors.set(draft, error.message);
      return true;
    }
  }
}
