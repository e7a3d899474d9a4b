/** The buttons and keys that choose a suggestion, and the typing of it. */
import { isolateHistory } from "@codemirror/commands";
import { createButton, createElement } from "../../common/dom";
import type { EditorContext } from "../context";
import type { LineRange } from "../model/navigation";

/**
 * Return the digit of a Control+digit press. It is Control on a Mac too, where Command+digit is
 * Safari's. The physical key counts, since some layouts have accented letters on the digit row.
 */
export function getShortcutDigit(event: KeyboardEvent): number | undefined {
  if (!event.ctrlKey || event.altKey || event.metaKey || event.shiftKey) return undefined;
  const digit = /^Digit([1-5])$/.exec(event.code)?.[1];
  return digit ? Number(digit) : undefined;
}

/** `shortcut` has the syntax of `aria-keyshortcuts`. */
export function createShortcutButton(
  label: string,
  onClick: () => void,
  shortcut = "",
): HTMLButtonElement {
  const button = createButton("", onClick);
  // Taking the focus from the transcript would close a tablet's keyboard.
  button.onmousedown = (event) => event.preventDefault();
  button.append(createElement("bdi", {}, label));
  if (shortcut) {
    button.setAttribute("aria-keyshortcuts", shortcut);
    const hint = createElement("kbd", {}, shortcut.replace("Control", "Ctrl"));
    hint.setAttribute("aria-hidden", "true");
    button.append(hint);
  }
  return button;
}

/** Replace `range` with `text` as if the user had typed it, as one step of the undo history. */
export function typeText({ view }: EditorContext, range: LineRange, text: string): void {
  const from = view.getDocumentPosition(range.line, range.from);
  view.editorView.dispatch({
    changes: { from, to: from + range.to - range.from, insert: text },
    selection: { anchor: from + text.length },
    annotations: isolateHistory.of("full"),
    userEvent: "input.complete",
  });
}
