import type { Operation } from "../model/operations";
import type { TranscriptStore } from "../model/transcript-store";
import type { EditRequest } from "../model/types";
import { isPermanentError } from "./client";
import * as api from "./endpoints";

export interface OperationDelegate {
  waitForCompositionEnd(): Promise<void>;
  /** The server has finished with `operation`. `error` is empty unless it failed. */
  onOperationResult(operation: Operation, error: string): void;
}

/** Sends the user's structure operations in order, and keeps them in localStorage until then. */
export class OperationSync {
  private readonly prefix: string;
  private readonly unstoredOperations = new WeakSet<Operation>();

  constructor(
    private readonly recording: api.Recording,
    private readonly store: TranscriptStore,
    private readonly storage: Storage,
    private readonly delegate: OperationDelegate,
  ) {
    this.prefix = `doslova:operation:${recording.user?.id ?? 0}:${recording.id}:`;
    store.server.operations = Object.keys(storage)
      .filter((name) => name.startsWith(this.prefix))
      .map((name) => JSON.parse(storage.getItem(name) ?? "") as Operation)
      .sort((a, b) => a.created - b.created);
  }

  get hasUnfinishedOperations(): boolean {
    return this.store.server.operations.some(isUnfinished);
  }

  /** Whether closing the tab would lose an operation. */
  get hasVolatileOperations(): boolean {
    const { operations } = this.store.server;
    return operations.some((item) => isUnfinished(item) && this.unstoredOperations.has(item));
  }

  /** Whether `request` must wait, because its segment is about to get other times. */
  isBlocked({ segment }: EditRequest): boolean {
    return this.store.server.operations.some(
      (operation) =>
        isUnfinished(operation) &&
        ["retime", "realign"].includes(operation.request.kind) &&
        operation.request.segment === segment,
    );
  }

  /** Call after adding or cancelling `operation`. */
  saveOperation(operation: Operation): void {
    try {
      this.storage.setItem(this.prefix + operation.request.key, JSON.stringify(operation));
    } catch {
      // The quota is exceeded.
      this.unstoredOperations.add(operation);
    }
  }

  /** Stop at an operation that is pending on the server, since later ones may depend on it. */
  async sendOperations(): Promise<void> {
    const { server } = this.store;
    for (let operation; (operation = server.operations.find(isUnfinished));) {
      const { isCancelled } = operation;
      const result = await this.requestResult(operation);
      if (result.state === "pending") return;
      await this.delegate.waitForCompositionEnd();
      if (isCancelled !== operation.isCancelled) continue;
      this.storage.removeItem(this.prefix + operation.request.key);
      if (result.revision && !isCancelled) operation.revision = result.revision;
      else server.operations = server.operations.filter((other) => other !== operation);
      this.store.updatePreview();
      this.delegate.onOperationResult(operation, result.reason);
    }
  }

  private async requestResult({ request, isCancelled }: Operation): Promise<api.OperationResult> {
    const { id } = this.recording;
    try {
      if (!isCancelled) return await api.submitOperation(id, request);
      const result = await api.getOperation(id, request.key);
      if (result.revision) await api.undoChange(id, result.revision);
      return { ...result, reason: "" };
    } catch (error) {
      if (!isPermanentError(error)) throw error;
      // A cancelled operation that never reached the server needs no undo.
      const reason = isCancelled && error.status === 404 ? "" : error.message;
      return { state: "failed", reason, revision: null };
    }
  }
}

const isUnfinished = ({ revision, isCancelled }: Operation) => !!isCancelled || !revision;
