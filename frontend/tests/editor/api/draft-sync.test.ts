import { beforeEach, expect, test, vi } from "vitest";
import { type Draft, isNewerThan } from "../../../src/editor/model/drafts/draft";
import { LocalDraftStorage } from "../../../src/editor/model/drafts/local-draft-storage";
import { DraftStore } from "../../../src/editor/model/drafts/draft-store";
import { ApiError } from "../../../src/editor/api/client";
import { DraftSync } from "../../../src/editor/api/draft-sync";
import * as api from "../../../src/editor/api/endpoints";
import {
  assertDefined,
  buildDelta,
  buildResult,
  buildSegment,
  createStore,
  submitText,
  typeText,
} from "../helpers";

vi.mock(import("../../../src/editor/api/endpoints"), { spy: true });

const serverDrafts = new Map<string, Draft>();
const getServerTexts = () =>
  [...serverDrafts.values()].flatMap(({ content }) => content?.text ?? []);

beforeEach(() => {
  vi.resetAllMocks();
  serverDrafts.clear();
  vi.mocked(api.listDrafts).mockImplementation(() =>
    Promise.resolve(structuredClone([...serverDrafts.values()].filter(({ content }) => content))),
  );
  vi.mocked(api.saveDraft).mockImplementation((_, draft) => {
    if (isNewerThan(draft, serverDrafts.get(draft.key))) serverDrafts.set(draft.key, draft);
    return Promise.resolve({ ...assertDefined(serverDrafts.get(draft.key)), restricted: false });
  });
});

function createStorage(): Storage {
  const items = new Map<string, string>();
  return {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => void items.set(key, value),
    removeItem: (key) => void items.delete(key),
    clear: () => items.clear(),
  };
}

function openTab(storage = createStorage(), text = "a doll barks", userId: number | null = 1) {
  const [store, line] = createStore("x");
  store.applyDelta(buildDelta(2, [buildSegment(text)]));
  const draftStore = new DraftStore(store, new LocalDraftStorage(storage, userId ?? undefined, 1));
  const draftSync = new DraftSync({ id: 1 } as api.Recording, draftStore);
  draftStore.restoreDrafts();
  const typeAndSave = (typedText: string) => {
    typeText(store, line, typedText);
    draftStore.saveDrafts();
  };
  const syncAndRestore = async () => {
    draftSync.isListStale = true;
    await draftSync.syncDrafts();
    draftStore.restoreDrafts();
  };
  const getTexts = () => store.lines.map((other) => other.text).sort();
  return { store, line, draftStore, draftSync, typeAndSave, syncAndRestore, getTexts };
}

/** Return two devices that both show the draft "a dog barks", which the first one typed. */
async function openTwoDevices(laptopStorage = createStorage()) {
  const [laptop, tablet] = [openTab(laptopStorage), openTab()];
  laptop.typeAndSave("a dog barks");
  await laptop.syncAndRestore();
  await tablet.syncAndRestore();
  return { laptop, tablet };
}

test("unsent text is restored and merged with later server changes", () => {
  const storage = createStorage();
  openTab(storage).typeAndSave("a dog barks");
  expect(openTab(storage, "a doll barked#7").line.text).toBe("a dog barked");
});

test("a queued edit is restored with its key", () => {
  const storage = createStorage();
  const { store, line, draftStore } = openTab(storage);
  const { request } = submitText(store, line, "a dog barks");
  draftStore.saveDrafts();
  expect(openTab(storage).line.lastSubmission).toEqual({ request, text: "a dog barks" });
});

test("a draft is not restored for another user", () => {
  const storage = createStorage();
  openTab(storage).typeAndSave("a dog barks");
  expect(openTab(storage, "a doll barks", 2).line.status).toBe("clean");
});

test("a guest's text moves to the account that logs in", () => {
  const storage = createStorage();
  openTab(storage, "a doll barks", null).typeAndSave("a dog barks");
  expect(openTab(storage).line.text).toBe("a dog barks");
  expect(openTab(storage, "a doll barks", null).line.status).toBe("clean");
});

test("two tabs that change the same sentence both keep their text", () => {
  const storage = createStorage();
  const firstTab = openTab(storage);
  firstTab.typeAndSave("a do barks");
  openTab(storage).typeAndSave("a dove barks");
  firstTab.typeAndSave("a dog barks");
  const { store, getTexts } = openTab(storage);
  expect(getTexts()).toEqual(["a dog barks", "a dove barks"]);
  expect(store.lines.map(({ status }) => status)).toEqual(["unsent", "orphaned"]);
});

test("no draft is stored for a line that equals the server's text", async () => {
  const storage = createStorage();
  const { typeAndSave, syncAndRestore } = openTab(storage);
  typeAndSave("a dog barks");
  typeAndSave("a doll barks");
  expect(storage.length).toBe(0);
  typeAndSave("a dove barks");
  await syncAndRestore();
  typeAndSave("a doll barks");
  await syncAndRestore();
  expect([storage.length, getServerTexts()]).toEqual([0, []]);
});

test("text that release 0.1.0 stored is restored and uploaded", async () => {
  const storage = createStorage();
  const segment = buildSegment("a doll barks");
  const words = segment.words.map(({ noSpaceBefore, ...word }) => ({
    ...word,
    glued: noSpaceBefore,
  }));
  const storedState = { segment: { ...segment, words }, text: "a dog barks", attempts: [] };
  storage.setItem(
    "doslova:work:1:1:1798761600000:7d444840-9dc0-41d1-8245-5ffdce74fad2",
    JSON.stringify({ ...storedState, clash: false, stray: false }),
  );
  const { line, syncAndRestore } = openTab(storage);
  await syncAndRestore();
  expect([line.status, line.text]).toEqual(["unsent", "a dog barks"]);
  expect(getServerTexts()).toEqual(["a dog barks"]);
});

test("a draft continues on another device, and replaces its earlier version", async () => {
  const { laptop, tablet } = await openTwoDevices();
  expect(tablet.line.text).toBe("a dog barks");
  tablet.typeAndSave("a dog barked");
  await tablet.syncAndRestore();
  await laptop.syncAndRestore();
  expect([laptop.getTexts(), getServerTexts()]).toEqual([["a dog barked"], ["a dog barked"]]);
});

test("two devices that continue the same draft both keep their text", async () => {
  const { laptop, tablet } = await openTwoDevices();
  laptop.typeAndSave("a dog growls");
  tablet.typeAndSave("a dog barked");
  for (const device of [tablet, laptop, tablet]) await device.syncAndRestore();
  const expectedTexts = ["a dog barked", "a dog growls"];
  expect([laptop.getTexts(), tablet.getTexts()]).toEqual([expectedTexts, expectedTexts]);
});

test("a draft discarded on one device does not return from another", async () => {
  const laptopStorage = createStorage();
  const { laptop, tablet } = await openTwoDevices(laptopStorage);
  tablet.store.discardChanges(tablet.line);
  tablet.draftStore.saveDrafts();
  await tablet.syncAndRestore();

  laptop.store.applyDelta(buildDelta(3, [buildSegment("a doll barked#7")]));
  laptop.draftStore.saveDrafts();
  const reopenedTab = openTab(laptopStorage);
  for (const tab of [reopenedTab, laptop]) await tab.syncAndRestore();
  expect([reopenedTab.line.status, laptop.line.status]).toEqual(["clean", "clean"]);
  expect([getServerTexts(), laptopStorage.length]).toEqual([[], 0]);
});

test("a draft discarded offline stays discarded after a reload", async () => {
  const storage = createStorage();
  const { laptop } = await openTwoDevices(storage);
  laptop.typeAndSave("a doll barks");
  const reopenedTab = openTab(storage);
  await reopenedTab.syncAndRestore();
  expect([reopenedTab.line.status, getServerTexts()]).toEqual(["clean", []]);
});

test("a failed upload is retried, and a draft that the server lost is uploaded again", async () => {
  const { typeAndSave, syncAndRestore } = openTab();
  typeAndSave("a dog barks");
  vi.mocked(api.saveDraft).mockRejectedValueOnce(new ApiError(0, "offline"));
  await syncAndRestore();
  expect(getServerTexts()).toEqual([]);
  await syncAndRestore();
  expect(getServerTexts()).toEqual(["a dog barks"]);
  serverDrafts.clear();
  await syncAndRestore();
  expect(getServerTexts()).toEqual(["a dog barks"]);
});

test("a rejected draft stays in the browser, with the server's error message", async () => {
  const { line, typeAndSave, syncAndRestore, draftSync } = openTab();
  typeAndSave("a dog barks");
  vi.mocked(api.saveDraft).mockRejectedValueOnce(new ApiError(400, "Too many."));
  await syncAndRestore();
  expect([line.text, draftSync.uploadError]).toEqual(["a dog barks", "Too many."]);
});

test("text that localStorage rejects is volatile until the server has it", async () => {
  const storage = createStorage();
  storage.setItem = () => {
    throw new Error("QuotaExceededError");
  };
  const { draftStore, typeAndSave, syncAndRestore } = openTab(storage);
  typeAndSave("a dog barks");
  expect(draftStore.hasVolatileText).toBe(true);
  await syncAndRestore();
  expect(draftStore.hasVolatileText).toBe(false);
});

test("a rejected edit and the text typed after it share one line on another device", async () => {
  const [laptop, tablet] = [openTab(), openTab()];
  const submission = submitText(laptop.store, laptop.line, "a cat barks");
  submission.result = buildResult("rejected");
  laptop.typeAndSave("a cat barked");
  await laptop.syncAndRestore();
  tablet.store.loadOpenEdits([{ ...submission.request, ...submission.result }]);
  await tablet.syncAndRestore();
  expect([tablet.getTexts(), getServerTexts()]).toEqual([["a cat barked"], ["a cat barked"]]);
});

test("a restriction hides a draft until it is lifted", () => {
  const { store, draftStore, typeAndSave, getTexts } = openTab();
  typeAndSave("a dog barks");
  store.applyDelta({ ...buildDelta(3, [], [1]), restricted: [{ start: 0, end: 3 }] });
  draftStore.restoreDrafts();
  expect([getTexts(), draftStore.hasRestrictedDrafts]).toEqual([[], true]);
  store.applyDelta(buildDelta(4, [buildSegment("a doll barks")]));
  draftStore.restoreDrafts();
  expect(getTexts()).toEqual(["a dog barks"]);
});
