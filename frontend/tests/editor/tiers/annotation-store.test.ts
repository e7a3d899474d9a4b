import { expect, test } from "vitest";
import { AnnotationStore } from "../../../src/editor/tiers/annotation-store";
import { AnnotationDraftStorage } from "../../../src/editor/tiers/draft-storage";

function createStorage(): Storage {
  const items = new Map<string, string>();
  return {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (name) => items.get(name) ?? null,
    setItem: (name, value) => void items.set(name, value),
    removeItem: (name) => void items.delete(name),
    clear: () => items.clear(),
  };
}

const openStore = (storage: Storage) =>
  new AnnotationStore(new AnnotationDraftStorage(storage, 1, 1));
const buildAnnotation = (text: string) => ({ id: 7, tier: "ft", segment: 3, start: 0, text });

function typeText(store: AnnotationStore, text: string) {
  const field = store.getFields(3, "ft")[0] ?? expect.unreachable();
  store.setText(field, text, { start: 0, end: 1 });
  return field.draft ?? expect.unreachable();
}

test("a draft survives a reload and a conflict, until it is saved", () => {
  const storage = createStorage();
  typeText(openStore(storage), "mine");
  const store = openStore(storage);
  const draft = store.getFields(3, "ft")[0]?.draft ?? expect.unreachable();
  store.markSent(draft);
  store.applyResult(draft, { conflict: true, annotation: buildAnnotation("other") });
  expect(store.getFields(3, "ft")).toMatchObject([
    { annotation: { text: "other" }, draft: { text: "mine", hasConflict: true } },
  ]);
  store.keepDraft(draft);
  expect(draft).toMatchObject({ id: 7, baseText: "other", hasConflict: false });
  store.applyResult(draft, { conflict: false, annotation: buildAnnotation("mine") });
  expect([store.drafts.size, storage.length]).toEqual([0, 0]);
});

test("the user's own text from a lost response is no conflict", () => {
  const store = openStore(createStorage());
  store.markSent(typeText(store, "one"));
  const draft = typeText(store, "one two");
  store.markSent(draft);
  store.applyResult(draft, { conflict: true, annotation: buildAnnotation("one") });
  expect(draft).toMatchObject({ text: "one two", baseText: "one", hasConflict: false });
});

test("two tabs that continue one draft keep both texts", () => {
  const storage = createStorage();
  typeText(openStore(storage), "start");
  const tabs = [openStore(storage), openStore(storage)];
  tabs.forEach((tab, index) => typeText(tab, `tab ${index}`));
  const fields = openStore(storage).getFields(3, "ft");
  expect(fields.map(({ draft }) => draft?.text)).toEqual(["tab 0", "tab 1"]);
});
