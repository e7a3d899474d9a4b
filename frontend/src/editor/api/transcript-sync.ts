import {
  isApplied,
  isInFlight,
  type Submission,
  type TranscriptLine,
} from "../model/transcript-line";
import type { ConflictOutcome, TranscriptStore } from "../model/transcript-store";
import type { EditResult } from "../model/types";
import { ApiError, isPermanentError } from "./client";
import type { DraftSync } from "./draft-sync";
import * as api from "./endpoints";
import type { OperationSync } from "./operation-sync";

const SYNC_INTERVAL_MS = 2000;
/** The transcript is polled in the first sync cycle after this interval. */
const POLL_INTERVAL_MS = 5000;
const ACCESS_DENIED_STATUSES = [401, 403, 404];

export interface SyncDelegate {
  /** Return the playback position in seconds, which the server stores as a bookmark. */
  getPlaybackTime(): number;
  isPlaying(): boolean;
  /** Resolve when the text may be changed without interrupting an IME composition. */
  waitForCompositionEnd(): Promise<void>;
  /** Load the drafts that the draft store has received into the transcript. */
  restoreDrafts(): void;
  onStateChange(): void;
  onVerdict(line: TranscriptLine, result: EditResult): void;
  onConflict(line: TranscriptLine, outcome: ConflictOutcome): void;
  onRecordingStatus(status: api.RecordingStatus): void;
  /** The transcript request failed with `httpStatus` 401, 403 or 404. */
  onAccessDenied(httpStatus: number): void;
}

/** The query of a delta request, and the client's state when it was sent. */
interface DeltaRequest {
  sinceRevision: number;
  playbackPosition: string;
  query: URLSearchParams;
  resultsAtRequest: Map<Submission, EditResult | undefined>;
}

interface FetchedDelta {
  request: DeltaRequest;
  delta: api.TranscriptResponse;
}

type Task = () => Promise<void>;
type EditOutcome = EditResult & { transcript?: api.TranscriptResponse };

/** Sends queued edits until the server has them, and fetches verdicts and transcript changes. */
export class TranscriptSync {
  private readonly taskErrors = new Map<Task, ApiError>();
  private readonly classifiedConflicts = new WeakSet<Submission>();
  private lastSentPosition: string | undefined;
  private retryTimeMs = 0;
  private lastPollTimeMs = -Infinity;
  private hasUnrestoredDrafts = false;
  /** A delta that arrived with a verdict, and replaces the next poll's request. */
  private prefetchedDelta: FetchedDelta | undefined;

  /** Send the queued operations, edits, dismissals and drafts. */
  readonly scheduleSend = this.createRetryingTask(() => this.sendChanges());
  /** Fetch and apply the transcript's changes. */
  readonly schedulePoll = this.createRetryingTask(() => this.pollTranscript());
  private readonly scheduleVerdictPoll = this.createRetryingTask(() => this.pollPendingEdits());

  constructor(
    private readonly recording: api.Recording,
    private readonly store: TranscriptStore,
    private readonly draftSync: DraftSync,
    private readonly operationSync: OperationSync,
    private readonly delegate: SyncDelegate,
  ) {}

  /** The error of a task whose last run failed. */
  get currentError(): ApiError | undefined {
    return [...this.taskErrors.values()].at(-1);
  }

  startSyncing(): void {
    const runSyncCycle = () => {
      // A hidden tab that is playing must learn of a restriction too.
      const isInUse = !document.hidden || this.delegate.isPlaying();
      const isPollDue = performance.now() > this.lastPollTimeMs + POLL_INTERVAL_MS;
      if (isInUse && (this.currentError || isPollDue)) this.schedulePoll();
      this.scheduleSend();
      this.scheduleVerdictPoll();
    };
    setInterval(runSyncCycle, SYNC_INTERVAL_MS);
    const resumeSyncing = () => {
      this.draftSync.isListStale = true;
      runSyncCycle();
    };
    addEventListener("online", resumeSyncing);
    addEventListener("focus", resumeSyncing);
    document.addEventListener("visibilitychange", () =>
      document.hidden ? this.draftSync.flushUploads() : resumeSyncing(),
    );
    runSyncCycle();
  }

  async disputeSubmission(line: TranscriptLine, submission: Submission): Promise<void> {
    await this.applyResult(line, submission, await api.disputeEdit(submission.request.key));
  }

  private async sendChanges(): Promise<void> {
    if (Date.now() < this.retryTimeMs) throw this.currentError ?? new ApiError(429, "");
    const { operationSync } = this;
    if (operationSync.hasUnfinishedOperations) {
      await this.assertSameUser();
      await operationSync.sendOperations();
    }
    for (const [line, submission] of this.getSubmissions()) {
      if (submission.result || operationSync.isBlocked(submission.request)) continue;
      await this.assertSameUser();
      await this.requestResult(line, submission, (query) =>
        api.submitEdit(this.recording.id, submission.request, query),
      );
      this.scheduleVerdictPoll();
    }
    for (const editKey of this.store.discardedEditKeys) {
      await api.dismissEdit(editKey).catch((error: unknown) => {
        if (!isPermanentError(error)) throw error;
      });
      this.store.discardedEditKeys.delete(editKey);
    }
    // Not concurrently with an edit: each of a guest's first requests would create its own guest.
    if (await this.draftSync.syncDrafts()) {
      // A draft is restored after a poll, since it may be based on a newer revision than the store.
      this.hasUnrestoredDrafts = true;
      this.schedulePoll();
    }
  }

  private async pollPendingEdits(): Promise<void> {
    for (const [line, submission] of this.getSubmissions()) {
      if (submission.result?.state !== "pending") continue;
      await this.requestResult(line, submission, (query) =>
        api.pollEdit(submission.request.key, query),
      );
    }
  }

  private async pollTranscript(): Promise<void> {
    const { store, delegate } = this;
    const hadUnrestoredDrafts = this.hasUnrestoredDrafts;
    const { request, delta } = await this.fetchDelta().catch((error: unknown) => {
      if (error instanceof ApiError && ACCESS_DENIED_STATUSES.includes(error.status)) {
        delegate.onAccessDenied(error.status);
      }
      throw error;
    });
    const { resultsAtRequest } = request;
    delegate.onRecordingStatus(delta);
    this.lastSentPosition = request.playbackPosition;
    this.lastPollTimeMs = performance.now();

    for (const [line, submission] of this.getSubmissions()) {
      // `delta.edits` may be older than a result that arrived during the request.
      if (!submission.result || resultsAtRequest.get(submission) !== submission.result) continue;
      const openEdit = delta.edits.find((edit) => edit.key === submission.request.key);
      if (openEdit) await this.applyResult(line, submission, openEdit);
      else if (submission === line.lastSubmission) await this.refreshClosedEdit(line, submission);
    }
    const hasSpeakerChanges = JSON.stringify(delta.speakers) !== JSON.stringify(store.speakers);
    const hasUserState = delta.edits.length > 0 || resultsAtRequest.size > 0 || hadUnrestoredDrafts;
    if (delta.revision === store.revision && !hasSpeakerChanges && !hasUserState) return;
    await delegate.waitForCompositionEnd();
    if (hadUnrestoredDrafts) this.hasUnrestoredDrafts = false;
    store.applyDelta(delta);
    delegate.restoreDrafts();
    store.loadOpenEdits(delta.edits);
    this.classifyConflicts(request);
    delegate.onStateChange();
  }

  private classifyConflicts({ resultsAtRequest }: DeltaRequest): void {
    for (const [line, submission] of this.getSubmissions()) {
      // Only a delta requested after the result is certain to contain the conflicting change.
      const isConflict = resultsAtRequest.get(submission)?.state === "conflict";
      if (!isConflict || submission !== line.lastSubmission || line.isOrphaned) continue;
      const outcome = this.store.classifyConflict(line);
      if (outcome !== "conflict" || !this.classifiedConflicts.has(submission)) {
        this.delegate.onConflict(line, outcome);
      }
      this.classifiedConflicts.add(submission);
    }
  }

  /** Fetch an edit that is no longer open: approved, dismissed elsewhere, or inaccessible. */
  private async refreshClosedEdit(line: TranscriptLine, submission: Submission): Promise<void> {
    if (isInFlight(submission) || submission.result?.isRequestError) return;
    const result = await api.pollEdit(submission.request.key).catch(convertErrorToResult);
    await this.delegate.waitForCompositionEnd();
    if (result.isRequestError || submission !== line.lastSubmission) return;
    if (result.state === submission.result?.state) line.clearSubmissions();
    else await this.applyResult(line, submission, result);
  }

  private getSubmissions(): [TranscriptLine, Submission][] {
    return [...this.store.trackedLines].flatMap((line) =>
      line.submissions.map((submission): [TranscriptLine, Submission] => [line, submission]),
    );
  }

  private buildDeltaRequest(): DeltaRequest {
    const sinceRevision = this.store.revision;
    const query = new URLSearchParams({ since: String(sinceRevision) });
    const playbackPosition = this.delegate.getPlaybackTime().toFixed(1);
    if (playbackPosition !== this.lastSentPosition) query.set("position", playbackPosition);
    const resultsAtRequest = new Map(
      this.getSubmissions().map(([, submission]) => [submission, submission.result]),
    );
    return { sinceRevision, playbackPosition, query, resultsAtRequest };
  }

  private async fetchDelta(): Promise<FetchedDelta> {
    const { prefetchedDelta } = this;
    this.prefetchedDelta = undefined;
    if (prefetchedDelta?.request.sinceRevision === this.store.revision) return prefetchedDelta;
    const request = this.buildDeltaRequest();
    return { request, delta: await api.getTranscript(this.recording.id, request.query) };
  }

  private async requestResult(
    line: TranscriptLine,
    submission: Submission,
    sendRequest: (query: URLSearchParams) => Promise<api.EditResponse>,
  ): Promise<void> {
    const request = this.buildDeltaRequest();
    const outcome: EditOutcome = await sendRequest(request.query).catch(convertErrorToResult);
    const delta = outcome.transcript;
    await this.applyResult(line, submission, outcome, delta && { request, delta });
  }

  /** After a session has expired, the next login in this browser may be another user's. */
  private async assertSameUser(): Promise<void> {
    if (this.currentError?.status !== 401) return;
    const { user } = await api.getRecording(this.recording.id);
    if (user?.id !== this.recording.user?.id) throw this.currentError;
  }

  private async applyResult(
    line: TranscriptLine,
    submission: Submission,
    result: EditResult,
    prefetchedDelta?: FetchedDelta,
  ): Promise<void> {
    await this.delegate.waitForCompositionEnd();
    const previous = submission.result;
    // A long poll can return after a faster request has delivered the verdict.
    if (previous && previous.state !== "pending" && result.state === "pending") return;
    if (previous?.state === result.state && previous.waiting === result.waiting) return;
    const { state, waiting, reason, problem, revision, isRequestError } = result;
    submission.result = { state, waiting, reason, problem, revision, isRequestError };
    const isVerdict = state !== "pending" && state !== "conflict";
    if (isVerdict && submission === line.lastSubmission) this.delegate.onVerdict(line, result);
    if (isApplied(submission) || state === "conflict") {
      this.prefetchedDelta = prefetchedDelta;
      this.schedulePoll();
    }
    this.delegate.onStateChange();
  }

  /**
   * Return a function that runs `task`, never concurrently: calls during a run coalesce into one
   * more run. An `ApiError` is kept in `taskErrors` until a later run succeeds.
   */
  private createRetryingTask(task: Task): () => void {
    let requestedRunCount = 0;
    const runTask = async () => {
      const previousError = this.currentError;
      try {
        await task();
        this.taskErrors.delete(task);
      } catch (error) {
        if (!(error instanceof ApiError)) reportError(error);
        else if (this.taskErrors.get(task) !== error) {
          this.taskErrors.set(task, error);
          const retryTimeMs = Date.now() + error.retryAfterSeconds * 1000;
          this.retryTimeMs = Math.max(this.retryTimeMs, retryTimeMs);
        }
      }
      if (previousError !== this.currentError) this.delegate.onStateChange();
      requestedRunCount = requestedRunCount > 1 && !this.taskErrors.has(task) ? 1 : 0;
      if (requestedRunCount) await runTask();
    };
    return () => {
      if (++requestedRunCount === 1) void runTask();
    };
  }
}

/** Convert a permanent API error to a failed result, shown like a verdict. Rethrow others. */
function convertErrorToResult(error: unknown): EditResult {
  if (!isPermanentError(error)) throw error;
  return {
    state: "failed",
    waiting: "",
    reason: error.message,
    problem: null,
    revision: null,
    isRequestError: true,
  };
}
