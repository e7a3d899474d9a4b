import { requireElement } from "../../common/dom";
import { persistSetting } from "../../common/settings";
import type { EditorContext } from "../context";
import { initEqualizer } from "../playback/equalizer";
import type { CommandName, Commands } from "./command-registry";
import { handleShortcut, IS_APPLE_PLATFORM } from "./shortcuts";
import { initToolsMenu } from "./tools-menu";
import { observeViewport } from "./viewport";

const WELCOME_DISMISSED_STORAGE_KEY = "doslova:welcomed";
/** The `keyCode` of a key that an input method has processed. */
const IME_KEY_CODE = 229;

/** Attach the event listeners of the page's buttons, shortcuts and settings. */
export function bindControls(context: EditorContext, commands: Commands): void {
  bindShortcuts(context, commands);
  bindButtons(context, commands);
  bindAudioSettings(context.player.audio);
  initWelcomeCard(context);
  initToolsMenu();
  observeViewport(context.view);
}

/** On iOS and Android, CodeMirror lets the native Enter pass and then dispatches a copy of it. */
function bindShortcuts({ view }: EditorContext, commands: Commands): void {
  const { contentDOM } = view.editorView;
  document.addEventListener("keydown", (event) => {
    if (event.target !== contentDOM) handleShortcut(commands, event);
  });
  // The copy lacks `repeat`, so an auto-repeated Enter must not reach CodeMirror.
  const ignoreRepeatedEnter = (event: KeyboardEvent) => {
    if (event.target !== contentDOM || event.key !== "Enter" || !event.repeat) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("keydown", ignoreRepeatedEnter, { capture: true });
  // Safari dispatches the key that ends a composition after its end, with `isComposing` false.
  const ignoreCompositionKey = (event: KeyboardEvent) => {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- No other property marks it.
    const isFromIme = event.keyCode === IME_KEY_CODE;
    if (isFromIme && ["Enter", "Escape"].includes(event.key)) event.stopImmediatePropagation();
  };
  document.addEventListener("keydown", ignoreCompositionKey, { capture: true });
  if (IS_APPLE_PLATFORM) {
    for (const keyLabel of document.querySelectorAll<HTMLElement>("kbd[data-apple-label]")) {
      keyLabel.textContent = keyLabel.dataset.appleLabel ?? "";
    }
  }
}

function bindButtons({ view }: EditorContext, commands: Commands): void {
  // A click must not take the focus from the transcript, or a tablet's keyboard would close.
  const preventFocusChange = (event: Event) => event.preventDefault();
  for (const button of document.querySelectorAll<HTMLElement>("[data-command]")) {
    button.addEventListener("mousedown", preventFocusChange);
    button.addEventListener("click", () => commands[button.dataset.command as CommandName]());
  }
  // A composition outlasts a click that leaves the focus, and would hold back every verdict.
  const commitComposition = ({ target }: MouseEvent) => {
    if (!view.isComposing || !(target instanceof Element && target.closest("button"))) return;
    view.editorView.contentDOM.blur();
    view.editorView.focus();
  };
  document.addEventListener("click", commitComposition, { capture: true });
  requireElement("#waveform", HTMLElement).addEventListener("mousedown", preventFocusChange);
  for (const closeButton of document.querySelectorAll("dialog [name=close]")) {
    closeButton.addEventListener("click", () => closeButton.closest("dialog")?.close());
  }
}

function bindAudioSettings(audio: HTMLAudioElement): void {
  const speedSelect = requireElement("[name=speed]", HTMLSelectElement);
  persistSetting(speedSelect, () => {
    audio.playbackRate = audio.defaultPlaybackRate = Number(speedSelect.value);
  });
  initEqualizer(audio, requireElement("#audio-settings-dialog form", HTMLFormElement));
}

function initWelcomeCard({ recording, view }: EditorContext): void {
  const card = requireElement("#welcome", HTMLElement);
  card.hidden = !recording.can_edit || localStorage.getItem(WELCOME_DISMISSED_STORAGE_KEY) !== null;
  requireElement("button", HTMLButtonElement, card).addEventListener("click", () => {
    card.hidden = true;
    view.focus();
    localStorage.setItem(WELCOME_DISMISSED_STORAGE_KEY, "yes");
  });
}
