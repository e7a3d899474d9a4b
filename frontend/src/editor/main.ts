import "./styles/editor.css";
import { requireElement } from "../common/dom";
import { ApiError } from "./api/client";
import type { Recording } from "./api/endpoints";
import { EditorController } from "./controller/editor-controller";
import { locateWords } from "./model/diff";
import { installNotes } from "./notes/install";
import { installPalette } from "./palette/install";
import type { Player } from "./playback/player";
import { installSuggestions } from "./suggestions/install";
import { installTiers } from "./tiers/install";
import { installVideo } from "./video/install";

const LOAD_RETRY_DELAY_MS = 3000;
const URL_UPDATE_INTERVAL_MS = 1000;

const recordingJson = requireElement("#recording-data", HTMLElement).textContent;
const recording = JSON.parse(recordingJson) as Recording;
const query = new URLSearchParams(location.search);
const requestedTime = Number(query.get("t") ?? recording.position);
const startTime = requestedTime > 0 ? Math.min(requestedTime, recording.duration ?? 0) : 0;

history.scrollRestoration = "manual";
const controller = new EditorController(recording);
controller.player.seekTo(startTime);
if (query.has("play")) controller.player.play();
syncTimeToUrl(controller.player);
void loadEditor();

async function loadEditor(): Promise<void> {
  try {
    await controller.loadTranscript();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    requireElement("#transcript-notice", HTMLElement).textContent = error.message;
    if (error.isTransient) setTimeout(() => void loadEditor(), LOAD_RETRY_DELAY_MS);
    return;
  }
  installVideo(controller);
  installTiers(controller);
  installPalette(controller);
  installSuggestions(controller);
  setInitialSelection(Number(query.get("word")));
  installNotes(controller, query.has("chapters"));
}

/** Put the caret at the word that a search hit links to, or else in the line at the playhead. */
function setInitialSelection(wordId: number): void {
  const { store, view, playbackTracker, player } = controller;
  const line =
    store.lines.find(({ segment }) => segment.words.some(({ id }) => id === wordId)) ??
    store.getLineAtTime(player.currentTime);
  if (!line) return;
  const { words } = line.segment;
  const wordRange = locateWords(words, line.text)[words.findIndex(({ id }) => id === wordId)];
  view.searchMatch = wordRange && { line, ...wordRange };
  view.setSelection(line, wordRange && { from: wordRange.from, to: wordRange.from });
  if (startTime) playbackTracker.scrollToLine(line, wordRange?.from);
  view.focus();
}

/** Keep the playback time in the URL, so that a bookmark, reload or shared link restores it. */
function syncTimeToUrl(player: Player): void {
  let timerId = 0;
  const updateUrl = () => {
    timerId = 0;
    history.replaceState(null, "", `?t=${Number(player.currentTime.toFixed(1))}`);
  };
  // Safari rejects more than a few history updates per second.
  player.addEventListener("timeupdate", () => {
    timerId ||= window.setTimeout(updateUrl, URL_UPDATE_INTERVAL_MS);
  });
}
