import { EditorView } from "@codemirror/view";
import { requireElement } from "../../common/dom";
import { persistSetting } from "../../common/settings";
import { generateUuid } from "../../common/uuid";
import { DraftSync } from "../api/draft-sync";
import * as api from "../api/endpoints";
import { OperationSync } from "../api/operation-sync";
import { TranscriptSync } from "../api/transcript-sync";
import { showSelectionLimitWarning } from "../commands/editing";
import { moveSegment } from "../commands/structure";
import type { EditorContext, Severity } from "../context";
import { DraftStore } from "../model/drafts/draft-store";
import { LocalDraftStorage } from "../model/drafts/local-draft-storage";
import { getSeekTime, type LineRange } from "../model/navigation";
import type { Operation } from "../model/operations";
import type { TranscriptLine } from "../model/transcript-line";
import { TranscriptStore } from "../model/transcript-store";
import type { TextRange } from "../model/types";
import { MessageToast } from "../panels/message-toast";
import { StatusPanel } from "../panels/status-panel";
import { createVerdictCard } from "../panels/verdict-card";
import { WordPanel } from "../panels/word-panel";
import { Player } from "../playback/player";
import { Waveform } from "../playback/waveform";
import { PlaybackTracker } from "../view/playback-tracker";
import { type SelectionSource, TranscriptView } from "../view/transcript-view";
import { type Commands, createCommands } from "./command-registry";
import { bindControls } from "./controls";
import { handleShortcut } from "./shortcuts";

const TYPING_IDLE_MS = 1500;
const LINE_END_TOLERANCE_SECONDS = 0.2;

/** Creates the editor's components, and routes the events between them. */
export class EditorController implements EditorContext {
  readonly store = new TranscriptStore();
  readonly draftStore: DraftStore;
  readonly sync: TranscriptSync;
  readonly draftSync: DraftSync;
  readonly operationSync: OperationSync;
  readonly player: Player;
  readonly waveform: Waveform;
  readonly view: TranscriptView;
  readonly playbackTracker: PlaybackTracker;
  isUnavailable = false;
  unplayedLine: TranscriptLine | undefined;
  lastOperation: Operation | undefined;
  private readonly toast = new MessageToast(this);
  private readonly wordPanel = new WordPanel(this);
  private readonly statusPanel: StatusPanel;
  private readonly commands: Commands;
  /** Playback during typing: "hold" pauses until a save, "pause" until idle, and "play" never. */
  private readonly typingModeSelect = requireElement("[name=typing]", HTMLSelectElement);
  private typingTimerId = 0;
  private hasReportedRestrictedDrafts = false;
  private renderedRevision = -1;
  /** The restricted ranges, as JSON, that apply to the loaded audio. */
  private audioRestrictions: string | undefined;

  constructor(readonly recording: api.Recording) {
    const { store } = this;
    const playerBar = requireElement("#player-bar", HTMLElement);
    const storage = new LocalDraftStorage(localStorage, recording.user?.id, recording.id);
    this.draftStore = new DraftStore(store, storage);
    this.draftSync = new DraftSync(recording, this.draftStore);
    this.operationSync = new OperationSync(recording, store, localStorage, {
      waitForCompositionEnd: () => this.view.waitForCompositionEnd(),
      onOperationResult: (operation, error) => this.handleOperationResult(operation, error),
    });
    this.player = new Player(requireElement("audio", HTMLAudioElement), recording.duration ?? 0);
    this.view = this.createView();
    this.playbackTracker = new PlaybackTracker(this.view, store, this.player, playerBar);
    this.waveform = new Waveform(this.player, store, () => this.renderStatus());
    this.statusPanel = new StatusPanel(this);
    this.sync = this.createSync();
    this.commands = createCommands(this, this.wordPanel);
    persistSetting(this.typingModeSelect);
    addEventListener("beforeunload", (event) => {
      if (this.draftStore.hasVolatileText || this.operationSync.hasVolatileOperations)
        event.preventDefault();
    });
    this.player.addEventListener("timeupdate", () => this.updateUnplayedLine());
    this.loadAudio();
    bindControls(this, this.commands);
  }

  async loadTranscript(): Promise<void> {
    const [transcript] = await Promise.all([
      api.getTranscript(this.recording.id),
      this.draftSync.syncDrafts(),
    ]);
    this.handleRecordingStatus(transcript);
    this.store.applyDelta(transcript);
    this.restoreDrafts();
    this.store.loadOpenEdits(transcript.edits);
    this.commitChanges();
    this.sync.startSyncing();
  }

  commitChanges({ undoable = false } = {}): void {
    const { store, view } = this;
    store.clearAppliedSubmissions();
    this.draftStore.saveDrafts();
    view.render({ undoable });
    view.setEditable(this.recording.can_edit && store.lines.length > 0);
    this.renderStatus();
    if (this.renderedRevision === store.revision) return;
    this.renderedRevision = store.revision;
    this.waveform.render();
    this.playbackTracker.refreshHighlight();
    this.wordPanel.render();
  }

  goToLine(line: TranscriptLine, range?: TextRange, { forTyping = !line.text } = {}): void {
    this.waveform.setSelection(undefined);
    this.view.setSelection(line, range);
    this.view.focus({ forTyping });
    this.playbackTracker.scrollToLine(line, range?.from);
  }

  showMessage(text: string, severity?: Severity): void {
    this.toast.showMessage(text, severity);
  }

  renderStatus(): void {
    this.statusPanel.render();
    const { recording, view } = this;
    const line = recording.can_edit && recording.user ? view.currentLine : undefined;
    this.waveform.edgeHandles.setRange(
      line?.segment.id ? line.segment : undefined,
      (range) => line && moveSegment(this, line, range),
    );
  }

  private createView(): TranscriptView {
    return new TranscriptView(
      requireElement("#editor", HTMLElement),
      this.store,
      {
        createVerdictCard: (line) => createVerdictCard(this, line),
        handleKeyDown: (event) => handleShortcut(this.commands, event),
        onInput: () => this.handleInput(),
        onInputRejected: () => showSelectionLimitWarning(this),
        onSelectionChange: (source) => this.handleSelectionChange(source),
        onTap: (caret) => this.handleTextClick(caret),
        onCurrentLineRemoved: (newLine) => (this.unplayedLine = newLine),
      },
      [
        EditorView.contentAttributes.of(({ state }) => ({
          "aria-label": gettext("Transcript"),
          lang: this.recording.language,
          inputmode: state.readOnly ? "none" : "text",
          enterkeyhint: "done",
        })),
      ],
    );
  }

  private createSync(): TranscriptSync {
    return new TranscriptSync(this.recording, this.store, this.draftSync, this.operationSync, {
      getPlaybackTime: () => this.player.currentTime,
      isPlaying: () => this.player.isPlaying,
      waitForCompositionEnd: () => this.view.waitForCompositionEnd(),
      restoreDrafts: () => this.restoreDrafts(),
      onStateChange: () => this.commitChanges(),
      onVerdict: (line, result) => this.toast.announceVerdict(line, result),
      onConflict: (line, outcome) => this.toast.announceConflict(line, outcome),
      onRecordingStatus: (status) => this.handleRecordingStatus(status),
      onAccessDenied: (httpStatus) => this.handleAccessDenied(httpStatus),
    });
  }

  private handleOperationResult(operation: Operation, error: string): void {
    const { request, isCancelled, revision } = operation;
    if (error) this.showMessage(error, "error");
    else if (isCancelled) this.showMessage(gettext("Undone."));
    else if (revision && ["retime", "realign"].includes(request.kind)) {
      this.showMessage(gettext("The sentence is aligned again."), "success");
    }
    if (!revision && operation === this.lastOperation) this.lastOperation = undefined;
    this.commitChanges();
    this.sync.schedulePoll();
  }

  private restoreDrafts(): void {
    this.draftStore.restoreDrafts();
    const { hasRestrictedDrafts } = this.draftStore;
    if (hasRestrictedDrafts && !this.hasReportedRestrictedDrafts) {
      const message = gettext(
        "Your unsaved text in a restricted passage is put aside until the restriction is lifted.",
      );
      this.showMessage(message, "warning");
    }
    this.hasReportedRestrictedDrafts = hasRestrictedDrafts;
  }

  /** Clear `unplayedLine` when playback reaches its end. */
  private updateUnplayedLine(): void {
    const { unplayedLine, player } = this;
    if (!unplayedLine || !player.isPlaying) return;
    const secondsFromEnd = Math.abs(player.currentTime - unplayedLine.segment.end);
    if (secondsFromEnd > LINE_END_TOLERANCE_SECONDS) return;
    this.unplayedLine = undefined;
    this.renderStatus();
  }

  private handleInput(): void {
    const { player, view } = this;
    const typingMode = this.typingModeSelect.value;
    this.unplayedLine = this.lastOperation = undefined;
    this.draftStore.saveDrafts();
    this.playbackTracker.suspendAutoScroll();
    if (typingMode !== "play") player.pauseForTyping();
    clearTimeout(this.typingTimerId);
    if (typingMode === "pause") {
      this.typingTimerId = window.setTimeout(() => player.resumeAfterTyping(), TYPING_IDLE_MS);
    }
    this.renderStatus();
    if (view.currentLine?.hasEditState && !view.isComposing) view.render();
  }

  private handleSelectionChange(source: SelectionSource): void {
    if (source !== "program") {
      this.unplayedLine = undefined;
      this.waveform.setSelection(undefined);
    }
    const [range] = this.view.selectedRanges;
    if (source === "pointer" && range) this.handleTextClick(range);
    this.renderStatus();
    this.wordPanel.render();
  }

  private handleTextClick(range: LineRange): void {
    this.playbackTracker.suspendAutoScroll();
    // Dragging selects words. Only the initial press, which has an empty range, seeks.
    if (range.from === range.to) this.player.seekTo(getSeekTime(range));
  }

  /** Load the audio and its peaks, and reload them whenever the restricted ranges have changed. */
  private loadAudio(): void {
    const { urls, duration, restricted } = this.recording;
    const { player } = this;
    player.duration = duration ?? 0;
    const restrictions = JSON.stringify(restricted);
    if (!urls.audio || restrictions === this.audioRestrictions) return;
    // A browser reuses buffered audio for a URL that it has played, regardless of Cache-Control.
    if (this.audioRestrictions !== undefined || !player.audio.getAttribute("src")) {
      player.setSource(`${urls.audio}?v=${generateUuid()}`);
    }
    this.audioRestrictions = restrictions;
    this.waveform.loadPeaks(urls.peaks).catch(() => {
      this.showMessage(gettext("The waveform could not be loaded."), "warning");
    });
  }

  private handleAccessDenied(httpStatus: number): void {
    // After a session expires the text stays visible, but new restrictions cannot be fetched.
    this.isUnavailable = httpStatus !== 401 || !this.recording.user;
    if (this.audioRestrictions !== undefined) this.player.setSource("");
    this.audioRestrictions = undefined;
  }

  private handleRecordingStatus({ state, status, restricted }: api.RecordingStatus): void {
    const { recording } = this;
    if (JSON.stringify(restricted) !== JSON.stringify(recording.restricted)) {
      this.draftSync.isListStale = true;
    }
    recording.restricted = restricted;
    this.isUnavailable = false;
    this.loadAudio();
    if (state === recording.state && status === recording.status) return;
    api.getRecording(recording.id).then(
      (updatedRecording) => {
        Object.assign(recording, updatedRecording, { user: recording.user });
        this.loadAudio();
        this.commitChanges();
      },
      // The next poll finds the same difference and retries.
      () => undefined,
    );
  }
}
