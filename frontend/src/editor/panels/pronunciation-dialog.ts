import { requireElement } from "../../common/dom";
import { submitLine } from "../commands/editing";
import { playWithPadding } from "../commands/playback";
import type { EditorContext } from "../context";
import type { TranscriptLine } from "../model/transcript-line";
import type { WordSpan } from "../model/types";

/**
 * Ask for a respelling of `occurrence`, and submit `line` with it.
 * `span` locates the word if the line's last submission does not already cover it.
 */
export function openPronunciationDialog(
  context: EditorContext,
  line: TranscriptLine,
  occurrence: string,
  suggestion: string,
  span?: WordSpan,
): void {
  const dialog = requireElement("#pronunciation-dialog", HTMLDialogElement);
  const input = requireElement("[name=respelling]", HTMLInputElement, dialog);
  const playButton = requireElement("[name=play]", HTMLButtonElement, dialog);
  const word = span && line.segment.words[span.startIndex];
  const timeRange = word ?? line.lastSubmission?.result?.problem ?? line.segment;
  requireElement("bdi", HTMLElement, dialog).textContent = occurrence;
  input.value = line.lastSubmission?.request.sounds_like[occurrence] ?? suggestion;
  playButton.onclick = () => playWithPadding(context, timeRange);
  requireElement("form", HTMLFormElement, dialog).onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    submitLine(context, line, span ? [span] : [], { [occurrence]: input.value.trim() });
    context.view.focus();
  };
  dialog.showModal();
  input.select();
}
