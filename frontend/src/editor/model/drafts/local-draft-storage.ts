import { type Draft, isNewerThan } from "./draft";
import { parseLineState, serializeLineState } from "./serialization";

const GUEST_ID = 0;

/**
 * One user's drafts of one recording in localStorage. An item is named `PREFIX VERSION:KEY`, so a
 * tab that deletes one version never removes a later version that another tab has written. Its
 * value is the serialized `LineState`, or empty for a tombstone.
 */
export class LocalDraftStorage {
  private readonly prefix: string;

  constructor(
    private readonly storage: Storage,
    userId: number | undefined,
    private readonly recordingId: number,
  ) {
    this.prefix = this.getPrefix(userId ?? GUEST_ID);
    if (userId !== undefined) this.transferGuestDrafts();
  }

  /** Return the newest stored version of each draft. */
  readDrafts(): Draft[] {
    const drafts = new Map<string, Draft>();
    for (const name of this.listItemNames(this.prefix)) {
      const [version = "", key = ""] = name.slice(this.prefix.length).split(":");
      const value = this.storage.getItem(name);
      const state = value ? parseLineState(value) : undefined;
      if (!state && value !== "") continue;
      const draft = {
        key,
        version: Number(version),
        content: state ? serializeLineState(state) : null,
      };
      if (isNewerThan(draft, drafts.get(key))) drafts.set(key, draft);
    }
    return [...drafts.values()];
  }

  /** Store `draft` in place of its earlier versions. Throws if the storage quota is exceeded. */
  writeDraft(draft: Draft): void {
    const name = `${this.prefix}${draft.version}:${draft.key}`;
    this.storage.setItem(name, draft.content?.editor_state ?? "");
    this.removeDraft(draft.key, draft.version - 1);
  }

  /** Remove the items of `key` up to and including `maxVersion`. */
  removeDraft(key: string, maxVersion: number): void {
    for (const name of this.listItemNames(this.prefix)) {
      const version = Number.parseInt(name.slice(this.prefix.length));
      if (name.endsWith(`:${key}`) && version <= maxVersion) this.storage.removeItem(name);
    }
  }

  private getPrefix(userId: number): string {
    return `doslova:work:${userId}:${this.recordingId}:`;
  }

  private listItemNames(prefix: string): string[] {
    const { storage } = this;
    const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "");
    return names.filter((name) => name.startsWith(prefix));
  }

  /** The server gives a guest's drafts to the account that logs in; do the same here. */
  private transferGuestDrafts(): void {
    const guestPrefix = this.getPrefix(GUEST_ID);
    try {
      for (const name of this.listItemNames(guestPrefix)) {
        const value = this.storage.getItem(name) ?? "";
        this.storage.setItem(name.replace(guestPrefix, this.prefix), value);
        this.storage.removeItem(name);
      }
    } catch {
      // The quota is exceeded. The remaining items are transferred on a later visit.
    }
  }
}
