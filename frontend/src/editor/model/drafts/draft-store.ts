import { generateUuid } from "../../../common/uuid";
import { isRestricted } from "../restrictions";
import type { TranscriptLine } from "../transcript-line";
import type { TranscriptStore } from "../transcript-store";
import { type Draft, isNewerThan } from "./draft";
import type { LocalDraftStorage } from "./local-draft-storage";
import { parseLineState, serializeLineState } from "./serialization";

/** Links a line to the drafts that it shows. */
interface Binding {
  /** More than one where several tabs stored the same text. */
  drafts: Draft[];
  /** The key of the draft that this tab created, the only one that it writes new versions of. */
  ownedKey: string | undefined;
  changeCount: number;
  resultStates: string;
}

const getResultStates = (line: TranscriptLine) =>
  line.submissions.map(({ result }) => result?.state).join();

/** Keeps the transcript's unsaved lines, localStorage and the server's drafts consistent. */
export class DraftStore {
  /** The newest known version of each draft, by key. */
  private readonly drafts = new Map<string, Draft>();
  private readonly bindings = new Map<TranscriptLine, Binding>();
  /** Drafts that the server has acknowledged. */
  private readonly acknowledgedDrafts = new WeakSet<Draft>();
  /** Drafts that localStorage has not stored yet. */
  private readonly unpersistedDrafts = new Set<Draft>();
  /** Keys that this tab created and has never uploaded. Deleting one needs no tombstone. */
  private readonly unpublishedKeys = new Set<string>();
  private hasRedactedDrafts = false;

  constructor(
    private readonly transcript: TranscriptStore,
    private readonly storage: LocalDraftStorage,
  ) {
    for (const draft of storage.readDrafts()) this.drafts.set(draft.key, draft);
  }

  /** Whether closing the tab would lose text: neither localStorage nor the server has it. */
  get hasVolatileText(): boolean {
    return [...this.unpersistedDrafts].some((draft) => draft.content && this.isPending(draft));
  }

  /** Whether a restriction has hidden some of this user's unsaved text. */
  get hasRestrictedDrafts(): boolean {
    return (
      this.hasRedactedDrafts || [...this.drafts.values()].some((draft) => this.isHidden(draft))
    );
  }

  /** Return the drafts to upload. Tombstones are last, so a replacement is stored first. */
  getPendingDrafts(): Draft[] {
    const pending = [...this.drafts.values()].filter((draft) => this.isPending(draft));
    return pending.sort((a, b) => Number(!a.content) - Number(!b.content));
  }

  isPending(draft: Draft): boolean {
    return this.drafts.get(draft.key) === draft && !this.acknowledgedDrafts.has(draft);
  }

  /** Call before an upload of `draft`, which may reach the server even if it fails. */
  markPublished(draft: Draft): void {
    this.unpublishedKeys.delete(draft.key);
  }

  /** Merge the server's state of one draft. `restoreDrafts` then shows the result. */
  mergeServerDraft(serverDraft: Draft, isRedacted = false): void {
    const { key, version } = serverDraft;
    const localDraft = this.drafts.get(key);
    if (isRedacted) {
      this.hasRedactedDrafts = true;
      // The server holds the text until the restriction is lifted, and then lists it again.
      if (localDraft && localDraft.version <= version) this.drafts.delete(key);
    } else if (isNewerThan(serverDraft, localDraft)) {
      this.drafts.set(key, serverDraft);
      this.acknowledgedDrafts.add(serverDraft);
    } else if (localDraft && !isNewerThan(localDraft, serverDraft))
      this.acknowledgedDrafts.add(localDraft);
    if (!serverDraft.content) this.storage.removeDraft(key, version);
  }

  /** Merge the server's full list. A draft that it lacks is uploaded again, to learn its state. */
  mergeServerList(serverDrafts: readonly Draft[]): void {
    for (const draft of this.drafts.values())
      if (draft.content) this.acknowledgedDrafts.delete(draft);
    for (const draft of serverDrafts) this.mergeServerDraft(draft);
  }

  /** Record the user's changes to the transcript. */
  saveDrafts(): void {
    const { transcript, bindings } = this;
    this.unbindUnloadedLines();
    for (const line of new Set([...bindings.keys(), ...transcript.trackedLines])) {
      const binding = bindings.get(line);
      if (!transcript.trackedLines.has(line) || line.status === "clean") {
        for (const draft of binding?.drafts ?? []) this.deleteDraft(draft);
        bindings.delete(line);
      } else if (this.hasChanged(line, binding)) this.saveLine(line, binding);
    }
    this.persistDrafts();
  }

  /** Show the known drafts in the transcript, newest first, in place of outdated ones. */
  restoreDrafts(): void {
    const { transcript, bindings } = this;
    this.saveDrafts();
    for (const [line, binding] of bindings) {
      binding.drafts = binding.drafts.filter((draft) => this.drafts.get(draft.key) === draft);
      if (!binding.drafts.length) transcript.unloadLine(line);
    }
    this.unbindUnloadedLines();
    const boundDrafts = new Set([...bindings.values()].flatMap(({ drafts }) => drafts));
    for (const draft of [...this.drafts.values()].sort((a, b) => b.version - a.version)) {
      if (!draft.content || boundDrafts.has(draft) || this.isHidden(draft)) continue;
      const state = parseLineState(draft.content.editor_state);
      if (!state) continue;
      const lines = transcript.restoreLines(state);
      this.unbindUnloadedLines();
      for (const line of lines) {
        (bindings.get(line) ?? this.bindLine(line, [])).drafts.push(draft);
        // Each part of a split line needs a draft of its own.
        if (lines.length > 1) transcript.markChanged(line);
      }
    }
  }

  private unbindUnloadedLines(): void {
    for (const line of this.transcript.unloadedLines) this.bindings.delete(line);
    this.transcript.unloadedLines.clear();
  }

  private isHidden({ content }: Draft): boolean {
    return !!content && isRestricted(content.time_ranges, this.transcript.restrictedRanges);
  }

  // Other users' edits are merged again on restore, and must not make a new version: that would
  // revive a draft that was deleted on another device.
  private hasChanged(line: TranscriptLine, binding: Binding | undefined): boolean {
    if (!binding) return line.changeCount > 0;
    if (binding.changeCount !== line.changeCount) return true;
    return !!binding.ownedKey && binding.resultStates !== getResultStates(line);
  }

  private saveLine(line: TranscriptLine, binding: Binding | undefined): void {
    const previousDrafts = binding?.drafts ?? [];
    const previous = previousDrafts.find(({ key }) => key === binding?.ownedKey);
    const draft = {
      key: previous?.key ?? generateUuid(),
      version: Math.max(Date.now(), (previous?.version ?? 0) + 1),
      content: serializeLineState(line),
    };
    if (!previous) this.unpublishedKeys.add(draft.key);
    this.putDraft(draft);
    for (const replaced of previousDrafts) if (replaced !== previous) this.deleteDraft(replaced);
    this.bindLine(line, [draft], draft.key);
  }

  private bindLine(line: TranscriptLine, drafts: Draft[], ownedKey?: string): Binding {
    const { changeCount } = line;
    const binding = { drafts, ownedKey, changeCount, resultStates: getResultStates(line) };
    this.bindings.set(line, binding);
    return binding;
  }

  private deleteDraft({ key, version }: Draft): void {
    if (!this.unpublishedKeys.delete(key)) return this.putDraft({ key, version, content: null });
    this.drafts.delete(key);
    this.storage.removeDraft(key, version);
  }

  private putDraft(draft: Draft): void {
    if (!isNewerThan(draft, this.drafts.get(draft.key))) return;
    this.drafts.set(draft.key, draft);
    this.unpersistedDrafts.add(draft);
  }

  private persistDrafts(): void {
    for (const draft of this.unpersistedDrafts) {
      try {
        if (this.isPending(draft)) this.storage.writeDraft(draft);
        this.unpersistedDrafts.delete(draft);
      } catch {
        // The quota is exceeded. Stop, or a tombstone would erase the text that this replaces.
        return;
      }
    }
  }
}
