import "./palette.css";
import { createButton, createElement, requireElement } from "../../common/dom";
import type { Recording } from "../api/endpoints";
import type { EditorContext } from "../context";
import { type Alphabet, collectCharacters } from "./alphabet";
import { Palette } from "./palette";
import { buildVerificationNotice } from "./verification-notice";

const SHORTCUT_KEY = "F4";

/** Add the palette of special characters, and the notice of what verification ignores. */
export function installPalette({ recording, store, view }: EditorContext): void {
  const { alphabet, collection } = recording as Recording & {
    alphabet: Alphabet;
    collection: string;
  };
  if (alphabet.warns_of_tone) {
    requireElement("#read-only-notice", HTMLElement).after(buildVerificationNotice(alphabet));
  }
  const texts = store.lines.map((line) => line.text);
  const characters = collectCharacters(alphabet.characters, texts);
  if (!characters.length) return;

  const palette = new Palette(view, characters);
  const storageKey = `doslova:palette:${collection}`;
  const toggleButton = createButton(
    "",
    () => saveVisibility(Boolean(palette.element.hidden)),
    "edit-only",
  );
  const setVisibility = (isVisible: boolean) => {
    palette.element.hidden = !isVisible;
    toggleButton.setAttribute("aria-expanded", String(isVisible));
  };
  const saveVisibility = (isVisible: boolean) => {
    setVisibility(isVisible);
    localStorage.setItem(storageKey, String(isVisible));
  };
  // A listed language has a keyboard layout, so its palette starts closed.
  const storedValue = localStorage.getItem(storageKey);
  setVisibility(storedValue ? storedValue === "true" : alphabet.characters.length > 0);

  const decorations = [
    createElement("span", { className: "icon palette-icon" }, "ɛ"),
    createElement("kbd", {}, SHORTCUT_KEY),
  ] as const;
  for (const element of decorations) element.setAttribute("aria-hidden", "true");
  toggleButton.append(decorations[0], gettext("Special letters"), decorations[1]);
  requireElement("#tools [data-command=open-find]", HTMLElement).after(toggleButton);
  requireElement("#waveform", HTMLElement).before(palette.element);

  document.addEventListener("keydown", (event) => {
    const hasModifier = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (event.key !== SHORTCUT_KEY || hasModifier || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    setVisibility(true);
    palette.toggleFocus();
  });
}
