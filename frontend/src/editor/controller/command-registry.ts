import { requireElement } from "../../common/dom";
import { addSegment, discardLineChanges, runPrimaryAction } from "../commands/editing";
import { goToUncertainWords, goToUnresolvedLine } from "../commands/navigation";
import { replaySelection, stepPlaybackSpeed, toggleLoop } from "../commands/playback";
import { joinWithPreviousSegment, splitSegment, undoLastOperation } from "../commands/structure";
import type { EditorContext } from "../context";
import { openDownloadDialog } from "../panels/download-dialog";
import { openFindBar } from "../panels/find-bar";
import { openSpeakerDialog } from "../panels/speaker-dialog";
import { openTimingDialog } from "../panels/timing-dialog";
import type { WordPanel } from "../panels/word-panel";

const SKIP_SECONDS = 3;

export type Commands = ReturnType<typeof createCommands>;
export type CommandName = keyof Commands;

/** Return the commands that a shortcut or a button's `data-command` can name. */
export function createCommands(context: EditorContext, wordPanel: WordPanel) {
  const { player, view } = context;
  return {
    "toggle-playback": () => player.togglePlayback(),
    "skip-backward": () => player.seekTo(player.currentTime - SKIP_SECONDS),
    "skip-forward": () => player.seekTo(player.currentTime + SKIP_SECONDS),
    "decrease-speed": () => stepPlaybackSpeed(-1),
    "increase-speed": () => stepPlaybackSpeed(1),
    "replay-selection": () => replaySelection(context),
    "toggle-loop": () => toggleLoop(context),
    "primary-action": () => runPrimaryAction(context),
    "save-and-confirm": () => runPrimaryAction(context, { saveAndConfirm: true }),
    "discard-changes": () => view.currentLine && discardLineChanges(context, view.currentLine),
    "add-segment": () => addSegment(context),
    "split-segment": () => splitSegment(context),
    "join-segments": () => joinWithPreviousSegment(context),
    "open-timing": () => openTimingDialog(context),
    "undo-operation": () => undoLastOperation(context),
    "next-uncertain": () => goToUncertainWords(context, 1),
    "previous-uncertain": () => goToUncertainWords(context, -1),
    "next-unresolved": () => goToUnresolvedLine(context),
    "toggle-word-panel": () => wordPanel.toggleVisibility(),
    "open-speakers": () => openSpeakerDialog(context),
    "open-find": () => openFindBar(context),
    "open-download": () => openDownloadDialog(context),
    "open-audio-settings": () => openDialog("#audio-settings-dialog"),
    "open-guide": () => openDialog("#guide-dialog"),
    "open-help": () => openDialog("#help-dialog"),
  } satisfies Record<string, () => void>;
}

function openDialog(selector: string): void {
  requireElement(selector, HTMLDialogElement).showModal();
}
