import { type ChangeSpec, EditorSelection, EditorState } from "@codemirror/state";

/** Each line is a segment, so typing, pasting and deleting never add or remove a line break. */
export const lineBreakFilter = EditorState.transactionFilter.of((transaction) => {
  const { doc } = transaction.startState;
  const changeSpecs: ChangeSpec[] = [];
  const caretPositions: number[] = [];
  transaction.changes.iterChanges((from, to, _, __, insertedText) => {
    const [firstLine, lastLine] = [doc.lineAt(from), doc.lineAt(to)];
    const insert = insertedText
      .toString()
      .replace(/^\n+|\n+$/g, "")
      .replace(/\s*\n\s*/g, " ");
    changeSpecs.push({ from, to: Math.min(to, firstLine.to), insert });
    for (let lineNumber = firstLine.number + 1; lineNumber <= lastLine.number; lineNumber++) {
      const line = doc.line(lineNumber);
      changeSpecs.push({ from: line.from, to: Math.min(to, line.to) });
    }
    const changesLineBreaks = insertedText.lines > 1 || firstLine.number < lastLine.number;
    if (changesLineBreaks) caretPositions.push(from + insert.length);
  });
  const [caretPosition] = caretPositions;
  if (caretPosition === undefined) return transaction;
  const changes = transaction.startState.changes(changeSpecs);
  if (changes.empty) return [];
  return { changes, selection: EditorSelection.cursor(caretPosition), userEvent: "input" };
});
