import { EditorState, Text } from "@codemirror/state";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { lineBreakFilter } from "../../../src/editor/view/line-break-filter";
import { reconcileLines } from "../../../src/editor/view/reconcile";
import { sentenceArbitrary } from "../helpers";

function applyEdit(from: number, to: number, insert: string) {
  const state = EditorState.create({ doc: "one\ntwo\nthree", extensions: lineBreakFilter });
  return state.update({ changes: { from, to, insert } }).state.doc.toString();
}

test("Backspace at the start of a line joins nothing", () => {
  expect(applyEdit(3, 4, "")).toBe("one\ntwo\nthree");
});

test("pasted lines become one", () => {
  expect(applyEdit(4, 7, "a \r\nb\n")).toBe("one\na b\nthree");
});

test("typing over several lines empties them and keeps them", () => {
  expect(applyEdit(1, 10, "x")).toBe("ox\n\nree");
});

test("reconciling makes the document match any change of lines", async () => {
  const lineArbitrary = fc.record({
    oldText: sentenceArbitrary,
    text: sentenceArbitrary,
    isInOld: fc.boolean(),
    isInNew: fc.boolean(),
  });
  await fc.assert(
    fc.property(fc.array(lineArbitrary, { maxLength: 6 }), (lines) => {
      const [oldLines, newLines] = [
        lines.filter(({ isInOld }) => isInOld),
        lines.filter(({ isInNew }) => isInNew),
      ];
      const doc = Text.of(oldLines.length ? oldLines.map(({ oldText }) => oldText) : [""]);
      const changes = EditorState.create({ doc }).changes(reconcileLines(doc, oldLines, newLines));
      expect(changes.apply(doc).toString()).toBe(newLines.map(({ text }) => text).join("\n"));
    }),
  );
});
