import type { DraftSync } from "./api/draft-sync";
import type { Recording } from "./api/endpoints";
import type { OperationSync } from "./api/operation-sync";
import type { TranscriptSync } from "./api/transcript-sync";
import type { DraftStore } from "./model/drafts/draft-store";
import type { Operation } from "./model/operations";
import type { TranscriptLine } from "./model/transcript-line";
import type { TranscriptStore } from "./model/transcript-store";
import type { TextRange } from "./model/types";
import type { Player } from "./playback/player";
import type { Waveform } from "./playback/waveform";
import type { PlaybackTracker } from "./view/playback-tracker";
import type { TranscriptView } from "./view/transcript-view";

export type Severity = "info" | "success" | "warning" | "error";

/** What commands and panels may use of the editor. `EditorController` implements it. */
export interface EditorContext {
  readonly recording: Recording;
  readonly store: TranscriptStore;
  readonly draftStore: DraftStore;
  readonly sync: TranscriptSync;
  readonly draftSync: DraftSync;
  readonly operationSync: OperationSync;
  readonly player: Player;
  readonly waveform: Waveform;
  readonly view: TranscriptView;
  readonly playbackTracker: PlaybackTracker;
  /** The recording was withdrawn, or is no longer shared with this user. */
  readonly isUnavailable: boolean;
  /** A line that the caret entered as a side effect. Enter plays it instead of confirming it. */
  unplayedLine: TranscriptLine | undefined;
  /** The structure operation that Undo reverses. Typing or saving clears it. */
  lastOperation: Operation | undefined;

  /** Save the drafts and render the editor, after a change to `store` other than typing. */
  commitChanges(options?: { undoable?: boolean }): void;
  /** Select `range` in `line`, or its start, and scroll it into view. */
  goToLine(line: TranscriptLine, range?: TextRange, options?: { forTyping?: boolean }): void;
  /** Show a temporary message above the player bar. An empty `text` clears it. */
  showMessage(text: string, severity?: Severity): void;
  /** Render the buttons and notices, after a change that affects nothing else. */
  renderStatus(): void;
}
