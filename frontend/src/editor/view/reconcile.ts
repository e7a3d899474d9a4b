import type { Text } from "@codemirror/state";
import { computeTextChanges, type TextChange } from "../model/diff";

/**
 * Return the changes that make `doc`, which has a line for each of `oldLines`, show `newLines`.
 * Lines are compared by identity. Those in both arrays must be in the same order.
 */
export function reconcileLines<Line extends { text: string }>(
  doc: Text,
  oldLines: readonly Line[],
  newLines: readonly Line[],
): TextChange[] {
  const newIndexes = new Map(newLines.map((line, index) => [line, index]));
  const changes: TextChange[] = [];
  // The end position of the last retained line, and the index after it in each array.
  let [retainedEnd, oldCursor, newCursor] = [0, 0, 0];

  /** Replace the lines between the cursors and these indexes, which end at position `to`. */
  const replaceLines = (to: number, oldIndex: number, newIndex: number, isAtEnd: boolean) => {
    if (oldIndex === oldCursor && newIndex === newCursor) return;
    const texts = newLines.slice(newCursor, newIndex).map((line) => line.text);
    const insert = [...(newCursor ? [""] : []), ...texts, ...(isAtEnd ? [] : [""])].join("\n");
    // Retain the first line break, so that a caret next to it stays in its line.
    const retainedLength = newCursor && to > retainedEnd && insert ? 1 : 0;
    changes.push({ from: retainedEnd + retainedLength, to, insert: insert.slice(retainedLength) });
  };

  let lineStart = 0;
  const docLines = doc.iterLines();
  oldLines.forEach((line, oldIndex) => {
    const oldText = docLines.next().value;
    const newIndex = newIndexes.get(line);
    if (newIndex !== undefined) {
      replaceLines(lineStart, oldIndex, newIndex, false);
      const lineChanges = oldText === line.text ? [] : computeTextChanges(oldText, line.text);
      for (const { from, to, insert } of lineChanges) {
        changes.push({ from: lineStart + from, to: lineStart + to, insert });
      }
      retainedEnd = lineStart + oldText.length;
      [oldCursor, newCursor] = [oldIndex + 1, newIndex + 1];
    }
    lineStart += oldText.length + 1;
  });
  replaceLines(doc.length, oldLines.length, newLines.length, true);
  return changes;
}
