import { requireElement } from "../../common/dom";
import { formatTimestamp } from "../../common/timestamps";
import type { EditorContext, Severity } from "../context";
import type { TranscriptLine } from "../model/transcript-line";
import type { ConflictOutcome } from "../model/transcript-store";
import type { EditResult } from "../model/types";

const MESSAGE_DURATION_MS = 8000;

/** The temporary message above the player bar. It is a live region for screen readers. */
export class MessageToast {
  private readonly element = requireElement("#toast", HTMLElement);
  private timerId = 0;

  constructor(private readonly context: EditorContext) {}

  showMessage(text: string, severity: Severity = "info"): void {
    const { element } = this;
    element.textContent = text;
    element.dataset.severity = severity;
    element.classList.remove("visually-hidden");
    clearTimeout(this.timerId);
    this.timerId = window.setTimeout(() => (element.textContent = ""), MESSAGE_DURATION_MS);
  }

  announceVerdict(line: TranscriptLine, { state, reason }: EditResult): void {
    if (state === "accepted") {
      this.showMessage(
        formatLineMessage(gettext("Accepted at %(time)s. Thank you!"), line),
        "success",
      );
    } else if (state === "flagged") {
      this.showMessage(
        formatLineMessage(gettext("Saved and flagged at %(time)s."), line),
        "warning",
      );
    } else if (state === "disputed") {
      this.showMessage(gettext("Sent to a reviewer."));
    } else {
      const summary = formatLineMessage(gettext("Not saved at %(time)s."), line);
      this.showMessage(`${summary} ${reason}`, "error");
    }
    // A visible line shows its verdict itself, so only screen readers need the message.
    const { store, playbackTracker } = this.context;
    const isLineVisible = store.lines.includes(line) && playbackTracker.isLineVisible(line);
    this.element.classList.toggle("visually-hidden", isLineVisible);
  }

  announceConflict(line: TranscriptLine, outcome: ConflictOutcome): void {
    const formats: Record<ConflictOutcome, string> = {
      conflict: gettext("Conflict at %(time)s."),
      identical: gettext("Somebody else corrected the sentence at %(time)s first."),
      merged: gettext("Somebody else changed the sentence at %(time)s too. Save yours again."),
    };
    const severity = outcome === "identical" ? "info" : "warning";
    this.showMessage(formatLineMessage(formats[outcome], line), severity);
  }
}

function formatLineMessage(format: string, line: TranscriptLine): string {
  return interpolate(format, { time: formatTimestamp(line.segment.start) }, true);
}
