import { generateUuid } from "../../../common/uuid";

const GUEST_ID = 0;

/** One user's drafts of one kind for one recording, each in its own localStorage item. */
export class KeyedDraftStorage<Draft extends { key: string }> {
  private readonly prefixes: string[];
  /** By draft key: the item's name, and the value that this tab last read or wrote. */
  private readonly items = new Map<string, { name: string; value: string }>();

  constructor(
    private readonly storage: Storage,
    userId: number | undefined,
    recordingId: number,
    kind: string,
  ) {
    // A guest's drafts pass to the account that logs in.
    this.prefixes = [userId ?? GUEST_ID, GUEST_ID].map(
      (id) => `doslova:${kind}:${id}:${recordingId}:`,
    );
  }

  readDrafts(): Draft[] {
    const { storage } = this;
    const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "");
    return names
      .filter((name) => this.prefixes.some((prefix) => name.startsWith(prefix)))
      .map((name) => {
        const value = storage.getItem(name) ?? "";
        const draft = JSON.parse(value) as Draft;
        this.items.set(draft.key, { name, value });
        return draft;
      });
  }

  /** Store `draft`, and return false if the storage quota is exceeded. */
  writeDraft(draft: Draft): boolean {
    let item = this.items.get(draft.key);
    // If another tab has changed the item, its text stays and this tab uses a new item.
    if (!item || !this.isUnchanged(item)) {
      draft.key = generateUuid();
      item = undefined;
    }
    const name = item?.name ?? `${this.prefixes[0] ?? ""}${draft.key}`;
    const value = JSON.stringify(draft);
    try {
      this.storage.setItem(name, value);
    } catch {
      return false;
    }
    this.items.set(draft.key, { name, value });
    return true;
  }

  removeDraft({ key }: Draft): void {
    const item = this.items.get(key);
    if (item && this.isUnchanged(item)) this.storage.removeItem(item.name);
    this.items.delete(key);
  }

  private isUnchanged({ name, value }: { name: string; value: string }): boolean {
    return this.storage.getItem(name) === value;
  }
}
