import { requireElement } from "../../common/dom";
import type { EditorContext } from "../context";
import { type Direction, findNextRange, findTextMatches, getSeekTime } from "../model/navigation";
import type { TranscriptLine } from "../model/transcript-line";

/** Open the bar that searches the whole transcript. The DOM has only the lines in the viewport. */
export function openFindBar(context: EditorContext): void {
  const { view, store, player, playbackTracker } = context;
  const form = requireElement("#find-bar", HTMLFormElement);
  const input = requireElement("input", HTMLInputElement, form);
  const countOutput = requireElement("output", HTMLOutputElement, form);
  const findMatches = (line: TranscriptLine) => findTextMatches(line.text, input.value);

  /** With `includeCurrent`, a match at the start of the selection counts as the next one. */
  function goToMatch(direction: Direction, { includeCurrent = false } = {}) {
    const [selection] = view.selectedRanges;
    if (!selection) return;
    const origin = includeCurrent ? { ...selection, to: selection.from } : selection;
    const match = findNextRange(store.lines, origin, direction, findMatches);
    const count = store.lines.reduce((sum, line) => sum + findMatches(line).length, 0);
    const format = ngettext("%(count)s match", "%(count)s matches", count);
    countOutput.value = input.value.trim() && interpolate(format, { count }, true);
    view.searchMatch = match;
    view.setSelection(match?.line ?? selection.line, match ?? selection);
    if (!match) return;
    playbackTracker.scrollToLine(match.line, match.from);
    player.seekTo(getSeekTime(match));
    // The seek may have moved the caret.
    view.setSelection(match.line, match);
  }

  function closeFindBar() {
    form.hidden = true;
    view.searchMatch = undefined;
    context.commitChanges();
    view.focus();
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    goToMatch(1);
  };
  form.onkeydown = (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    closeFindBar();
  };
  input.oninput = () => goToMatch(1, { includeCurrent: true });
  requireElement("[name=previous]", HTMLButtonElement, form).onclick = () => goToMatch(-1);
  requireElement("[name=close]", HTMLButtonElement, form).onclick = closeFindBar;
  form.hidden = false;
  player.pause();
  input.focus();
  input.select();
}
