import { createElement, requireElement } from "../../common/dom";
import { getPrimaryAction } from "../commands/editing";
import { getUnresolvedLines } from "../commands/navigation";
import type { EditorContext } from "../context";
import type { PrimaryAction } from "../model/primary-action";
import { getDuration } from "../model/time-ranges";
import { isChecked } from "../model/words";

/** Renders the editor's state in the player bar's buttons and the notices above the transcript. */
export class StatusPanel {
  private readonly syncWarning = requireElement("#sync-warning", HTMLElement);
  private readonly unresolvedButton = getCommandButton("next-unresolved");
  private readonly discardButton = getCommandButton("discard-changes");
  private readonly undoButton = getCommandButton("undo-operation");
  private readonly primaryLabel = requireElement("#primary-action-label", HTMLElement);
  private readonly transcriptNotice = requireElement("#transcript-notice", HTMLElement);
  private readonly loginLink = createElement("a", {}, gettext("Log in again"));
  /** The revision for which the progress bar was last computed. */
  private progressRevision = -1;

  constructor(private readonly context: EditorContext) {
    const { player, recording } = context;
    this.loginLink.href = recording.urls.login;
    player.addEventListener("statechange", () => this.renderPlaybackButtons());
    player.audio.addEventListener("error", () => {
      const message = gettext("The sound could not be loaded. Press Play to try again.");
      context.showMessage(message, "error");
    });
  }

  render(): void {
    this.renderEditButtons();
    this.renderSyncWarning();
    this.renderNotices();
    if (this.progressRevision !== this.context.store.revision) this.renderProgress();
  }

  private renderPlaybackButtons(): void {
    const { isPlaying, isLooping } = this.context.player;
    const playButton = getCommandButton("toggle-playback");
    const playLabel = requireElement("span", HTMLElement, playButton);
    playButton.classList.toggle("playing", isPlaying);
    updateText(playLabel, isPlaying ? gettext("Pause") : gettext("Play"));
    getCommandButton("toggle-loop").ariaPressed = String(isLooping);
  }

  private renderEditButtons(): void {
    const labels: Record<PrimaryAction, string> = {
      save: gettext("Save correction"),
      confirm: gettext("Sentence is right"),
      "confirm-selection": gettext("Selection is right"),
      resolve: gettext("Choose a text"),
      play: gettext("Play the sentence"),
      next: gettext("Next sentence"),
    };
    updateText(this.primaryLabel, labels[getPrimaryAction(this.context)]);

    const { currentLine } = this.context.view;
    const isEmptyNewLine = currentLine?.segment.id === null && currentLine.status === "clean";
    this.discardButton.hidden = currentLine?.status !== "unsent" && !isEmptyNewLine;

    this.undoButton.hidden = !this.context.lastOperation;

    const count = getUnresolvedLines(this.context).filter((line) => line !== currentLine).length;
    const format = ngettext("%(count)s sentence needs you", "%(count)s sentences need you", count);
    this.unresolvedButton.hidden = !count;
    updateText(this.unresolvedButton, interpolate(format, { count }, true));
  }

  private renderNotices(): void {
    const { recording, store, isUnavailable } = this.context;
    const isEmpty = isUnavailable || !store.lines.length;
    const importStatus = recording.state === "ready" ? "" : recording.status;
    updateText(this.transcriptNotice, importStatus || (isEmpty ? this.getEmptyMessage() : ""));
    this.transcriptNotice.classList.toggle("error", recording.state === "failed");
    const page = requireElement(".editor-page", HTMLElement);
    page.classList.toggle("no-text", isEmpty);
    page.classList.toggle("no-audio", isUnavailable || !recording.urls.audio);
    page.classList.toggle("read-only", !recording.can_edit);
    updateText(requireElement("#read-only-notice span", HTMLElement), recording.cannot_edit);
    requireElement("#read-only-notice", HTMLElement).hidden = !recording.cannot_edit;
  }

  private getEmptyMessage(): string {
    const { isUnavailable, store } = this.context;
    if (isUnavailable) return gettext("This recording is no longer available.");
    return store.restrictedRanges.length
      ? gettext("This passage is restricted, and can have no text.")
      : gettext("No speech has been found here yet.");
  }

  private renderSyncWarning(): void {
    const { syncWarning } = this;
    const text = this.getSyncWarningText();
    if (syncWarning.dataset.text === text) return;
    syncWarning.dataset.text = text;
    syncWarning.replaceChildren(...(text ? [text] : []));
    if (this.context.sync.currentError?.status === 401) syncWarning.append(" ", this.loginLink);
  }

  /** Return the most severe warning that applies, or an empty string. */
  private getSyncWarningText(): string {
    const { sync, store, draftStore, draftSync } = this.context;
    if (draftStore.hasVolatileText) {
      return gettext("This browser has no room for unsent text. Save it before you leave.");
    }
    const error = sync.currentError;
    // For a guest, the error says why a login is needed.
    if (error?.status === 401 && this.context.recording.user) {
      return gettext("You have been logged out. Your text is kept here.");
    }
    if (error?.status === 503) {
      return `${error.message} ${gettext("Your text is kept here, and will be sent again.")}`;
    }
    if (error && (error.status === 0 || error.status >= 500)) {
      return gettext("No connection. Your text is kept here, and will be sent when it is back.");
    }
    if (error) return error.message;
    const { uploadError } = draftSync;
    if (uploadError) {
      return `${gettext("Some unsaved text is kept only in this browser.")} ${uploadError}`;
    }
    const delayReason = [...store.trackedLines]
      .map((line) => line.lastSubmission?.result?.waiting)
      .find(Boolean);
    if (!delayReason) return "";
    return `${gettext("Your corrections are saved and wait to be checked.")} ${delayReason}`;
  }

  private renderProgress(): void {
    const { store } = this.context;
    this.progressRevision = store.revision;
    let [checkedSeconds, totalSeconds] = [0, 0];
    for (const { segment } of store.lines) {
      const { words } = segment;
      const duration = getDuration(segment);
      totalSeconds += duration;
      checkedSeconds += (duration * words.filter(isChecked).length) / (words.length || 1);
    }
    const percent = Math.floor((100 * checkedSeconds) / (totalSeconds || 1) + 1e-6);
    const params = { percent: formatPercent(percent) };
    const label = interpolate(gettext("%(percent)s checked"), params, true);
    requireElement("#checked-progress progress", HTMLProgressElement).value = percent;
    updateText(requireElement("#checked-progress span", HTMLElement), label);
  }
}

function getCommandButton(commandName: string): HTMLButtonElement {
  return requireElement(`#player-bar [data-command=${commandName}]`, HTMLButtonElement);
}

/** Skip unchanged text, since screen readers announce every write to a live region. */
function updateText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

function formatPercent(percent: number): string {
  return (percent / 100).toLocaleString(document.documentElement.lang, { style: "percent" });
}
