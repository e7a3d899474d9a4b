import { ApiError, isPermanentError } from "../api/client";
import type { EditorContext } from "../context";
import type { AnnotationStore } from "./annotation-store";
import { getAnnotationUpdates, saveAnnotation } from "./api";
import type { AnnotationDraft } from "./draft-storage";

const POLL_INTERVAL_MS = 6000;
/** For a recording without tiers, where the only possible update is a new tier. */
const IDLE_POLL_INTERVAL_MS = 60_000;

/** Sends drafts and fetches updates, one request at a time so that responses stay in order. */
export class AnnotationSync {
  /** The last request failed in a way that a retry can fix. */
  failure: ApiError | undefined;
  private timerId = 0;
  private isRunning = false;
  /** The delay that was requested during the current run. */
  private requestedDelayMs: number | undefined;

  constructor(
    private readonly context: EditorContext,
    private readonly store: AnnotationStore,
    private readonly onChange: () => void,
  ) {
    addEventListener("online", () => this.scheduleSync());
    document.addEventListener("visibilitychange", () => this.scheduleSync());
  }

  scheduleSync(delayMs = 0): void {
    clearTimeout(this.timerId);
    if (this.isRunning) this.requestedDelayMs = delayMs;
    else this.timerId = window.setTimeout(() => void this.runSync(), delayMs);
  }

  private async runSync(): Promise<void> {
    const { store } = this;
    this.isRunning = true;
    try {
      // The fetch comes first: without the tiers' labels, a draft that fails to send has no field.
      if (!document.hidden) {
        store.applyUpdates(await getAnnotationUpdates(this.context.recording.id, store.version));
      }
      for (const draft of [...store.drafts]) await this.sendDraft(draft);
      this.failure = undefined;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.failure = error;
    } finally {
      const isActive = store.labels.length || store.drafts.size || this.failure?.isTransient;
      const pollDelayMs = isActive ? POLL_INTERVAL_MS : IDLE_POLL_INTERVAL_MS;
      this.isRunning = false;
      this.scheduleSync(this.requestedDelayMs ?? pollDelayMs);
      this.requestedDelayMs = undefined;
      this.onChange();
    }
  }

  private async sendDraft(draft: AnnotationDraft): Promise<void> {
    const { store, context } = this;
    const isBlocked = draft.hasConflict || store.errors.has(draft);
    if (isBlocked || !store.drafts.has(draft) || context.store.isRangeRestricted(draft)) return;
    const { id, segment, tier, baseText } = draft;
    const edit = { id, segment, tier, text: store.markSent(draft), base_text: baseText };
    try {
      store.applyResult(draft, await saveAnnotation(context.recording.id, edit));
    } catch (error) {
      if (!isPermanentError(error)) throw error;
      store.errors.set(draft, error.message);
    }
    this.onChange();
  }
}
