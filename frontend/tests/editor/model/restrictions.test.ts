import { expect, test } from "vitest";
import { findMarkerAnchor } from "../../../src/editor/model/restrictions";
import { buildDelta, buildSegment, createStore } from "../helpers";

test.each([
  ["before the first line", 0, 4, { lineIndex: 0 }],
  ["between two words", 7, 8, { lineIndex: 0, offset: 3 }],
  ["between two lines", 12, 15, { lineIndex: 1 }],
  ["after the last line", 30, 40, { lineIndex: 2 }],
])("a restriction's marker is %s", (_, start, end, expectedAnchor) => {
  const [store] = createStore("x", "next");
  const first = buildSegment("a b restricted d", 1, 5);
  first.words.splice(2, 1);
  store.applyDelta(buildDelta(2, [first]));
  expect(findMarkerAnchor(store.lines, { start, end })).toEqual(expectedAnchor);
});

test("a gap for new speech ends at a restriction", () => {
  const [store] = createStore("one", "three");
  store.applyDelta({ ...buildDelta(2, []), restricted: [{ start: 10, end: 15 }] });
  expect([store.findGapAtTime(5, 60), store.findGapAtTime(12, 60)]).toEqual([
    { start: 1, end: 10 },
    undefined,
  ]);
});
